/* Capture the flag. Red holds the west and blue the east, and whoever is touched on the other
   side's half goes home. A flag is always in one place: at its base, with a player, or in an event
   between them. */
#include "schema.h"

enum { CRATES = 8, BOOTS_STEPS = 75, SHIELD_SECONDS = 3 };
static const float width = 120;
static const float height = 60;
static const float metres_a_second = 10; /* page/game.js predicts with the same. */

static const char *const team_names[] = {"", "red team", "blue team"};
static const char *const base_names[] = {"", "red base", "blue base"};

static flags_side other(flags_side side)
{
    return side == FLAGS_SIDE_RED ? FLAGS_SIDE_BLUE : FLAGS_SIDE_RED;
}

static throng_place base_of(flags_side side)
{
    return (throng_place){.position = {side == FLAGS_SIDE_RED ? 10 : width - 10, height / 2, 0}};
}

static void spawn_crate(throng_world *world)
{
    throng_place place = {0};
    do {
        place.position.x = throng_random(world, 20, width - 20);
        place.position.y = throng_random(world, 2, height - 2);
    } while (!throng_geometry_fits(throng_world_geometry(world), place.position, 1));
    flags_crate_set_item(flags_crate_spawn(world, place), throng_random_below(world, 2));
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    for (flags_side side = FLAGS_SIDE_RED; side <= FLAGS_SIDE_BLUE; side++) {
        flags_team *team = flags_team_spawn(world);
        flags_team_set_side(team, side);
        throng_set_name(world, team->id, team_names[side]);

        flags_base *base = flags_base_spawn(world, base_of(side));
        flags_base_set_side(base, side);
        flags_base_set_has_flag(base, true);
        throng_set_name(world, base->id, base_names[side]);
    }
    for (int count = 0; count < CRATES; count++)
        spawn_crate(world);
}

/* Players ------------------------------------------------------------------------------------- */

static void return_flag(throng_world *world, flags_player *player)
{
    if (!flags_player_has_flag(player))
        return;
    flags_player_set_has_flag(player, false);
    const char *base = base_names[other(flags_player_side(player))];
    throng_send(world, 0, throng_find_name(world, base), flags_flag());
}

static void go_home(throng_world *world, flags_player *player)
{
    return_flag(world, player);
    throng_place place = base_of(flags_player_side(player));
    place.position.y += throng_random(world, -20, 20);
    throng_teleport(world, player->id, place);
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    flags_player *player = flags_player_edit(world, avatar);
    flags_player_set_name(player, name);
    flags_player_set_side(player, FLAGS_SIDE_NONE);
    throng_timer_start(world, avatar, "enlist", 0, 0.2, flags_enlist());
}

/* The teams' own shard knows their sizes for sure, so it picks the side. In a world's first ticks
   this shard may not know their names yet, and the timer then tries again. */
static void enlist(throng_world *world, throng_id avatar)
{
    throng_id team = throng_find_name(world, team_names[FLAGS_SIDE_RED]);
    if (team) {
        throng_send(world, avatar, team, flags_enlist());
        throng_timer_cancel(world, avatar, "enlist");
    }
}

static void leave(throng_world *world, throng_id avatar)
{
    return_flag(world, flags_player_edit(world, avatar));
}

static void step(throng_world *world, flags_player *player, flags_steer steer)
{
    uint8_t boots_steps = flags_player_boots_steps(player);
    float stride = metres_a_second * throng_tick_seconds(world) * (boots_steps ? 1.6F : 1);
    throng_vec3 heading = {steer.x, steer.y, 0};
    throng_move(world, player->id,
                throng_vec3_scale(heading, stride / fmaxf(1, throng_vec3_length(heading))));
    if (boots_steps)
        flags_player_set_boots_steps(player, boots_steps - 1);
}

static void use(throng_world *world, flags_player *player, uint32_t slot)
{
    flags_item item = flags_player_bag_at(player, slot);
    if (!flags_player_bag_remove(player, slot))
        return;
    if (item == FLAGS_ITEM_BOOTS) {
        flags_player_set_boots_steps(player, BOOTS_STEPS);
    } else {
        flags_player_set_shielded(player, true);
        throng_timer_start(world, player->id, "shield", SHIELD_SECONDS, 0, flags_shield_ends());
    }
}

static void input(throng_world *world, const throng_event *event)
{
    flags_player *player = flags_player_edit(world, event->to);
    if (event->type == FLAGS_STEER)
        step(world, player, flags_steer_read(event));
    else if (event->type == FLAGS_USE)
        use(world, player, flags_use_read(event).slot);
}

/* The enemy may belong to another shard. Reading it is allowed, and nothing of it changes. */
static bool is_caught(throng_world *world, const flags_player *player)
{
    throng_place here = throng_where(world, player->id);
    flags_side holder = here.position.x < width / 2 ? FLAGS_SIDE_RED : FLAGS_SIDE_BLUE;
    if (holder == flags_player_side(player) || flags_player_shielded(player))
        return false;
    throng_id near[8];
    uint32_t count = throng_query_radius(world, here, 1.6F, FLAGS_PLAYER, near, 8);
    for (uint32_t index = 0; index < count; index++) {
        if (flags_player_side(flags_player_see(world, near[index])) == holder)
            return true;
    }
    return false;
}

static throng_id touched(throng_world *world, const flags_player *player, uint32_t type)
{
    throng_id found = 0;
    throng_query_radius(world, throng_where(world, player->id), 2, type, &found, 1);
    return found;
}

static void visit_base(throng_world *world, flags_player *player, const flags_base *base)
{
    flags_side side = flags_player_side(player);
    if (flags_base_side(base) != side && flags_base_has_flag(base)) {
        throng_send(world, player->id, base->id, flags_grab());
    } else if (flags_base_side(base) == side && flags_player_has_flag(player)) {
        return_flag(world, player);
        throng_send(world, 0, throng_find_name(world, team_names[side]),
                    flags_captured(.name = flags_player_name(player), .side = side));
    }
}

static void tick(throng_world *world)
{
    FLAGS_EACH_PLAYER(world, player)
    {
        if (flags_player_side(player) == FLAGS_SIDE_NONE)
            continue;
        if (is_caught(world, player))
            go_home(world, player);
        const flags_base *base = flags_base_see(world, touched(world, player, FLAGS_BASE));
        if (base)
            visit_base(world, player, base);
        if (flags_player_bag_count(player) < 3)
            throng_send(world, player->id, touched(world, player, FLAGS_CRATE), flags_grab());
    }
}

/* Events, by whom they reach ------------------------------------------------------------------ */

static void player_event(throng_world *world, flags_player *player, const throng_event *event)
{
    if (event->type == FLAGS_ENLIST) {
        enlist(world, player->id);
    } else if (event->type == FLAGS_ENLISTED) {
        flags_player_set_side(player, flags_enlisted_read(event).side);
        throng_set_group(world, player->id, event->from); /* The team sees this player's bag. */
        go_home(world, player);
    } else if (event->type == FLAGS_FLAG) {
        flags_player_set_has_flag(player, true);
    } else if (event->type == FLAGS_LOOT) {
        flags_player_bag_add(player, flags_loot_read(event).item);
    } else if (event->type == FLAGS_SHIELD_ENDS) {
        flags_player_set_shielded(player, false);
    }
}

static void base_event(throng_world *world, flags_base *base, const throng_event *event)
{
    if (event->type == FLAGS_FLAG) {
        flags_base_set_has_flag(base, true);
    } else if (event->type == FLAGS_GRAB && flags_base_has_flag(base)) {
        flags_base_set_has_flag(base, false);
        throng_send(world, base->id, event->from, flags_flag());
    }
}

static void team_event(throng_world *world, flags_team *team, const throng_event *event)
{
    if (event->type == FLAGS_ENLIST) {
        FLAGS_EACH_TEAM(world, each)
        {
            if (throng_group_size(world, each->id) < throng_group_size(world, team->id))
                team = each;
        }
        throng_group_add(world, team->id, event->from);
        throng_send(world, team->id, event->from, flags_enlisted(.side = flags_team_side(team)));
    } else if (event->type == FLAGS_CAPTURED) {
        flags_team_set_captures(team, flags_team_captures(team) + 1);
        flags_captured news = flags_captured_read(event);
        FLAGS_EACH_TEAM(world, each)
        throng_group_tell(world, 0, each->id, flags_captured(.name = news.name, .side = news.side));
    }
}

static void event(throng_world *world, const throng_event *event)
{
    flags_player *player = flags_player_edit(world, event->to);
    flags_base *base = flags_base_edit(world, event->to);
    flags_team *team = flags_team_edit(world, event->to);
    flags_crate *crate = flags_crate_edit(world, event->to);
    if (player) {
        player_event(world, player, event);
    } else if (base) {
        base_event(world, base, event);
    } else if (team) {
        team_event(world, team, event);
    } else if (crate) {
        throng_send(world, 0, event->from, flags_loot(.item = flags_crate_item(crate)));
        throng_destroy(world, crate->id);
        spawn_crate(world);
    }
}

/* A player left the world while a flag was on its way to them. */
static void returned(throng_world *world, const throng_event *event)
{
    if (event->type == FLAGS_FLAG)
        flags_base_set_has_flag(flags_base_edit(world, event->to), true);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = FLAGS_SCHEMA_HASH,
    .start = start,
    .join = join,
    .rejoin = join,
    .leave = leave,
    .input = input,
    .event = event,
    .returned = returned,
    .tick = tick,
};
