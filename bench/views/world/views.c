#include "schema.h"

#include <stdio.h>

static const float speed = 5;

typedef struct settings {
    bool jitter;
    uint32_t teams, strangers;
    float thinking;
} settings;

static const void *load(throng_loader *loader)
{
    settings *given = throng_loader_allocate(loader, sizeof *given);
    given->jitter = throng_loader_setting(loader, "jitter", 0) != 0;
    given->teams = (uint32_t)throng_loader_setting(loader, "teams", 0);
    given->strangers = (uint32_t)throng_loader_setting(loader, "strangers", 0);
    given->thinking = (float)throng_loader_setting(loader, "thinking", 0);
    return given;
}

static throng_vec3 anywhere(throng_world *world)
{
    const throng_box *bounds = throng_geometry_bounds(throng_world_geometry(world));
    return (throng_vec3){throng_random(world, bounds->min.x, bounds->max.x),
                         throng_random(world, bounds->min.y, bounds->max.y), 0};
}

static void set_out(throng_world *world, views_walker *walker)
{
    throng_vec3 waypoint = anywhere(world);
    views_walker_set_waypoint(walker, waypoint);
    views_walker_set_yaw(walker, throng_vec3_bearing(views_walker_position(walker), waypoint));
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    const settings *given = throng_assets(world);
    for (uint32_t count = 0; count < given->strangers; count++)
        set_out(world, views_walker_spawn(world, (throng_place){anywhere(world)}));
    for (uint32_t number = 0; number < given->teams; number++) {
        char name[16];
        snprintf(name, sizeof name, "%u", number);
        throng_id team = views_team_spawn(world)->id;
        throng_set_name(world, team, name);
        throng_set_seen_by(world, team, team);
    }
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    const settings *given = throng_assets(world);
    views_walker *walker = views_walker_edit(world, avatar);
    throng_teleport(world, avatar, (throng_place){anywhere(world)});
    views_walker_set_health(walker, 100);
    set_out(world, walker);
    if (!given->teams)
        return;
    char team_name[16];
    snprintf(team_name, sizeof team_name, "%u", (uint32_t)(avatar % given->teams));
    throng_id team = throng_find_name(world, team_name);
    throng_group_add(world, team, avatar);
    if (avatar / given->teams % 3 == 0)
        throng_set_seen_by(world, avatar, team);
}

/* The turns add up, with a pull back towards the waypoint so that it still arrives. */
static throng_vec3 jittered_step(throng_world *world, views_walker *walker, float stride)
{
    const float most_turn = 20 * (float)M_PI / 180;
    float yaw = views_walker_yaw(walker);
    float bearing =
        throng_vec3_bearing(views_walker_position(walker), views_walker_waypoint(walker));
    yaw += remainderf(bearing - yaw, 2 * (float)M_PI) / 10 +
           throng_random(world, -most_turn, most_turn);
    views_walker_set_yaw(walker, yaw);
    return throng_vec3_polar(yaw, stride * throng_random(world, 0.8F, 1.2F));
}

static void think(throng_world *world, const views_walker *walker, float radius)
{
    throng_id nearest[8];
    throng_query_radius(world, throng_where(world, walker->id), radius, VIEWS_WALKER, nearest, 8);
}

static void tick(throng_world *world)
{
    const settings *given = throng_assets(world);
    float stride = speed * throng_tick_seconds(world);
    VIEWS_EACH_WALKER (world, walker) {
        throng_vec3 position = views_walker_position(walker);
        throng_vec3 way = throng_vec3_sub(views_walker_waypoint(walker), position);
        float distance = throng_vec3_length(way);
        if (distance < stride * (given->jitter ? 5 : 1))
            set_out(world, walker);
        else
            views_walker_set_position(
                walker, throng_vec3_add(position, given->jitter
                                                      ? jittered_step(world, walker, stride)
                                                      : throng_vec3_scale(way, stride / distance)));
        if (throng_random_below(world, 100) == 0)
            views_walker_set_health(walker, views_walker_health(walker) + 1 +
                                                throng_random_below(world, 255));
        if (given->thinking > 0)
            think(world, walker, given->thinking);
    }
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = VIEWS_SCHEMA_HASH,
    .load = load,
    .start = start,
    .join = join,
    .tick = tick,
};
