#include "schema.h"

enum { PARTY_SIZE = 5, NEAR_TICKS = 25, FAR_TICKS = 250 };

static const float speed = 5;
static const float near_metres = 30;

static throng_vec3 anywhere(throng_world *world, const throng_map *map)
{
    const throng_box *bounds = throng_geometry_bounds(throng_map_geometry(map));
    return (throng_vec3){throng_random(world, bounds->min.x, bounds->max.x),
                         throng_random(world, bounds->min.y, bounds->max.y), 0};
}

static void set_out(throng_world *world, scale_walker *walker)
{
    throng_place here = throng_where(world, walker->id);
    throng_vec3 waypoint = anywhere(world, throng_map_at(world, here.instance));
    scale_walker_set_waypoint(walker, waypoint);
    scale_walker_set_yaw(walker, throng_vec3_bearing(here.position, waypoint));
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)instance;
    if (!area)
        throng_set_name(world, scale_usher_spawn(world)->id, "usher");
}

static void arrive(throng_world *world, throng_id avatar, bool is_new)
{
    throng_teleport(world, avatar, (throng_place){anywhere(world, throng_world_map(world))});
    set_out(world, scale_walker_edit(world, avatar));
    throng_send(world, avatar, throng_find_name(world, "usher"), scale_arrival(.is_new = is_new));
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    scale_walker_set_health(scale_walker_edit(world, avatar), 100);
    arrive(world, avatar, true);
}

static void rejoin(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    arrive(world, avatar, false);
}

static void input(throng_world *world, const throng_event *pulse)
{
    scale_walker *walker = scale_walker_edit(world, pulse->to);
    scale_walker_set_pulses(walker, scale_pulse_read(pulse).beat);
}

/* Of every ten new walkers, five make a party, and one goes to a hall. */
static void usher_in(throng_world *world, scale_usher *usher, const throng_event *arrival)
{
    uint32_t number = scale_usher_walkers(usher);
    bool is_new = scale_arrival_read(arrival).is_new;
    if (is_new && number % 10 == 0) {
        scale_party *party = scale_party_spawn(world);
        scale_party_set_number(party, number / 10);
        scale_usher_set_party(usher, party->id);
    }
    throng_send(
        world, usher->id, arrival->from,
        scale_directions(.party = is_new && number % 10 < PARTY_SIZE ? scale_usher_party(usher) : 0,
                         .hall = is_new && number % 10 == 9 ? number / (10 * PARTY_SIZE) + 1 : 0,
                         .pal = scale_usher_latest(usher)));
    scale_usher_set_walkers(usher, number + is_new);
    scale_usher_set_latest(usher, arrival->from);
}

static void follow_directions(throng_world *world, scale_walker *walker,
                              const throng_event *arrived)
{
    scale_directions given = scale_directions_read(arrived);
    scale_walker_set_pal(walker, given.pal);
    if (given.party)
        scale_walker_set_party(walker, given.party);
    if (given.hall)
        scale_walker_set_hall(walker, given.hall);
    throng_group_add(world, scale_walker_party(walker), walker->id);
    if (!scale_walker_hall(walker))
        return;
    throng_vec3 landing = anywhere(world, throng_area_map(world, "hall"));
    throng_enter(world, walker->id, "hall", scale_walker_hall(walker), landing);
    scale_walker_set_waypoint(walker, landing);
}

static void event(throng_world *world, const throng_event *arrived)
{
    scale_walker *walker = scale_walker_edit(world, arrived->to);
    if (arrived->type == SCALE_ARRIVAL)
        usher_in(world, scale_usher_edit(world, arrived->to), arrived);
    else if (arrived->type == SCALE_DIRECTIONS)
        follow_directions(world, walker, arrived);
    else if (arrived->type == SCALE_LETTER)
        scale_walker_set_pal(walker, scale_letter_read(arrived).pal);
}

/* Letters pass pals on, so that no shard writes to one for long. */
static void send_events(throng_world *world, const scale_walker *walker)
{
    uint64_t turn = throng_tick(world) + walker->id;
    throng_id nearest[2];
    if (turn % NEAR_TICKS == 0) {
        uint32_t count = throng_query_radius(world, throng_where(world, walker->id), near_metres,
                                             SCALE_WALKER, nearest, 2);
        throng_send(world, walker->id, count ? nearest[count - 1] : walker->id, scale_wave());
        if (turn % FAR_TICKS == 0)
            throng_send(world, walker->id, scale_walker_pal(walker),
                        scale_letter(.pal = count ? nearest[count - 1] : walker->id));
    }
}

static void tick(throng_world *world)
{
    float stride = speed * throng_tick_seconds(world);
    SCALE_EACH_WALKER(world, walker)
    {
        throng_vec3 position = scale_walker_position(walker);
        throng_vec3 way = throng_vec3_sub(scale_walker_waypoint(walker), position);
        float distance = throng_vec3_length(way);
        if (distance < stride)
            set_out(world, walker);
        else
            scale_walker_set_position(
                walker, throng_vec3_add(position, throng_vec3_scale(way, stride / distance)));
        if (throng_random_below(world, 100) == 0)
            scale_walker_set_health(walker, scale_walker_health(walker) + 1 +
                                                throng_random_below(world, 255));
        send_events(world, walker);
    }
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = SCALE_SCHEMA_HASH,
    .start = start,
    .join = join,
    .rejoin = rejoin,
    .input = input,
    .event = event,
    .tick = tick,
};
