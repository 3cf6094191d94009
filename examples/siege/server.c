/* Red attacks from the west and blue from the east, through three gates in a wall. Everyone strikes
   the nearest enemy in reach, and the fallen start again from their own camp.

   Nothing here knows how large the crowd is. The one line that bears on it is in `input`. */
#include "schema.h"

/* A soldier looks around and strikes once in so many ticks, and they take turns at it. */
enum { TURN_TICKS = 10, NEIGHBOURS = 8, FULL_HEALTH = 100 };
static const float width = 160;
static const float height = 90;
static const float gate_spacing = 30;
static const float bot_speed = 3;
static const float player_speed = 6; /* page/game.js predicts with the same. */
static const float sight = 6;
static const float reach = 1.6F;
static const float elbow_room = 1.2F;

static const char *const army_names[] = {"red army", "blue army"};

typedef struct settings {
    uint32_t soldiers;
} settings;

static const void *load(throng_loader *loader)
{
    settings *given = throng_loader_allocate(loader, sizeof *given);
    double soldiers = throng_loader_setting(loader, "soldiers", 0);
    if (soldiers >= 0 && soldiers <= 50000)
        given->soldiers = (uint32_t)soldiers;
    else
        throng_loader_fail(loader, "soldiers is %g; use 0 to 50000", soldiers);
    return given;
}

/* Somewhere on that side's half, between these distances from the wall. */
static throng_place behind_wall(throng_world *world, siege_side side, float least, float most)
{
    float depth = throng_random(world, least, most);
    return (throng_place){.position = {width / 2 + (side == SIEGE_SIDE_RED ? -depth : depth),
                                       throng_random(world, 1, height - 1), 0}};
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    const settings *given = throng_assets(world);
    for (siege_side side = SIEGE_SIDE_RED; side <= SIEGE_SIDE_BLUE; side++) {
        siege_army *army = siege_army_spawn(world);
        siege_army_set_side(army, side);
        throng_set_name(world, army->id, army_names[side]);
        for (uint32_t count = 0; count < given->soldiers / 2; count++) {
            siege_soldier *bot = siege_soldier_spawn(world, behind_wall(world, side, 5, 75));
            siege_soldier_set_side(bot, side);
            siege_soldier_set_health(bot, FULL_HEALTH);
        }
    }
}

static bool is_player(const throng_world *world, const siege_soldier *soldier)
{
    return throng_account(world, soldier->id) != NULL;
}

/* Players start nearer the fight than bots do. */
static void start_again(throng_world *world, siege_soldier *soldier)
{
    float depth = is_player(world, soldier) ? 25 : 72;
    siege_soldier_set_health(soldier, FULL_HEALTH);
    throng_teleport(world, soldier->id,
                    behind_wall(world, siege_soldier_side(soldier), depth, depth + 6));
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    siege_soldier *soldier = siege_soldier_edit(world, avatar);
    siege_soldier_set_name(soldier, name);
    siege_soldier_set_side(soldier, throng_random_below(world, 2));
    start_again(world, soldier);
}

static void walk(throng_world *world, siege_soldier *soldier, throng_vec3 heading, float speed)
{
    float length = throng_vec3_length(heading);
    if (length == 0)
        return;
    float stride = speed * throng_tick_seconds(world);
    throng_move(world, soldier->id, throng_vec3_scale(heading, stride / fmaxf(1, length)));
    siege_soldier_set_facing(soldier, throng_vec3_bearing((throng_vec3){0}, heading));
}

static void input(throng_world *world, const throng_event *event)
{
    siege_soldier *soldier = siege_soldier_edit(world, event->to);
    if (event->type == SIEGE_STEER) {
        siege_steer steer = siege_steer_read(event);
        walk(world, soldier, (throng_vec3){steer.x, steer.y, 0}, player_speed);
    } else if (event->type == SIEGE_MARK) {
        throng_id quarry = siege_mark_read(event).soldier;
        siege_soldier_set_quarry(soldier, quarry);
        /* However far away it is, this player now gets it in every tick. */
        throng_set_important(world, soldier->id, &quarry, 1);
    }
}

/* Fighting ------------------------------------------------------------------------------------ */

static throng_vec3 unit(throng_vec3 way)
{
    return throng_vec3_scale(way, 1 / fmaxf(throng_vec3_length(way), 0.01F));
}

/* Through the nearest gate, and on to the enemy's camp. */
static throng_vec3 way_of_march(throng_vec3 here, siege_side side)
{
    float forwards = side == SIEGE_SIDE_RED ? 1 : -1;
    float to_wall = (width / 2 - here.x) * forwards;
    float gate = (floorf(here.y / gate_spacing) + 0.5F) * gate_spacing;
    if (to_wall < 0)
        return (throng_vec3){to_wall > -50 ? forwards : 0, 0, 0};
    return unit((throng_vec3){(to_wall + 6) * forwards, gate - here.y, 0});
}

static void strike(throng_world *world, siege_soldier *soldier, const siege_soldier *enemy)
{
    uint8_t damage = is_player(world, soldier) ? 50 : 4 + throng_random_below(world, 20);
    throng_send(world, soldier->id, enemy->id, siege_wound(.damage = damage));
    throng_tell_nearby(world, soldier->id, 40, siege_clash(.at = siege_soldier_position(enemy)));
}

static void take_turn(throng_world *world, siege_soldier *soldier)
{
    throng_place here = throng_where(world, soldier->id);
    throng_id near[NEIGHBOURS];
    uint32_t count = throng_query_radius(world, here, sight, SIEGE_SOLDIER, near, NEIGHBOURS);
    const siege_soldier *enemy = NULL;
    throng_vec3 push = {0};
    for (uint32_t index = 0; index < count; index++) {
        const siege_soldier *other = siege_soldier_see(world, near[index]);
        throng_vec3 away = throng_vec3_sub(here.position, siege_soldier_position(other));
        float crowding = fmaxf(1 - throng_vec3_length(away) / elbow_room, 0);
        push = throng_vec3_add(push, throng_vec3_scale(unit(away), crowding));
        if (!enemy && siege_soldier_side(other) != siege_soldier_side(soldier))
            enemy = other;
    }
    throng_vec3 way = enemy ? throng_vec3_sub(siege_soldier_position(enemy), here.position)
                            : way_of_march(here.position, siege_soldier_side(soldier));
    if (enemy && throng_vec3_length(way) < reach) {
        strike(world, soldier, enemy);
        way = throng_vec3_scale(way, 0.1F);
    }
    way = throng_vec3_scale(way, 0.7F / fmaxf(throng_vec3_length(way), 1));
    siege_soldier_set_heading(soldier, throng_vec3_add(way, throng_vec3_scale(push, 0.7F)));
}

static void tick(throng_world *world)
{
    SIEGE_EACH_SOLDIER(world, soldier)
    {
        if ((throng_tick(world) + soldier->id) % TURN_TICKS == 0)
            take_turn(world, soldier);
        if (!is_player(world, soldier))
            walk(world, soldier, siege_soldier_heading(soldier), bot_speed);
    }
}

static void take_wound(throng_world *world, siege_soldier *soldier, const throng_event *event)
{
    uint8_t health = siege_soldier_health(soldier);
    uint8_t damage = siege_wound_read(event).damage / (is_player(world, soldier) ? 4 : 1);
    if (health > damage) {
        siege_soldier_set_health(soldier, health - damage);
        return;
    }
    throng_send(world, 0, event->from, siege_killed());
    throng_send(world, 0, throng_find_name(world, army_names[siege_soldier_side(soldier)]),
                siege_fell());
    start_again(world, soldier);
}

static void event(throng_world *world, const throng_event *event)
{
    siege_soldier *soldier = siege_soldier_edit(world, event->to);
    siege_army *army = siege_army_edit(world, event->to);
    if (event->type == SIEGE_WOUND)
        take_wound(world, soldier, event);
    else if (event->type == SIEGE_KILLED)
        siege_soldier_set_kills(soldier, siege_soldier_kills(soldier) + 1);
    else if (event->type == SIEGE_FELL)
        siege_army_set_fallen(army, siege_army_fallen(army) + 1);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = SIEGE_SCHEMA_HASH,
    .load = load,
    .start = start,
    .join = join,
    .input = input,
    .event = event,
    .tick = tick,
};
