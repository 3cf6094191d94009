/* The world of the scenario that every client plays. It answers each `ask`, and a backend's orders
   send visitors in and out of an instance. Its pigeons are the crowd of bench/engines. */
#include "schema.h"

enum { EDITION = 1, METRES_A_SECOND = 6 };

static const throng_vec3 middle = {20, 20, 0};
static int pigeons;

static const void *load(throng_loader *loader)
{
    pigeons = (int)throng_loader_setting(loader, "pigeons", 0);
    return &pigeons;
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    if (area) {
        tour_statue_spawn(world, (throng_place){middle, instance});
        return;
    }
    tour_fountain_spawn(world, (throng_place){middle});
    for (int count = 0; count < pigeons; count++) {
        throng_vec3 place = {throng_random(world, 8, 32), throng_random(world, 8, 32), 0};
        tour_pigeon_spawn(world, (throng_place){place});
    }
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    tour_visitor_set_name(tour_visitor_edit(world, avatar), name);
    throng_teleport(world, avatar, (throng_place){middle});
}

static void input(throng_world *world, const throng_event *event)
{
    if (event->type == TOUR_ASK) {
        uint32_t number = tour_ask_read(event).number;
        throng_tell(world, 0, event->to, tour_echo(.number = number, .edition = EDITION));
        return;
    }
    tour_steer steer = tour_steer_read(event);
    float stride = METRES_A_SECOND * throng_tick_seconds(world);
    throng_move(world, event->to, (throng_vec3){steer.x * stride, steer.y * stride, 0});
}

static void event(throng_world *world, const throng_event *event)
{
    const char *word = tour_order_read(event).word;
    if (strcmp(word, "enter") == 0)
        throng_enter(world, event->to, "crypt", 0, middle);
    else if (strcmp(word, "return") == 0)
        throng_teleport(world, event->to, (throng_place){middle});
    else
        throng_tell(world, 0, event->to, tour_farewell());
}

static void tick(throng_world *world)
{
    TOUR_EACH_PIGEON(world, pigeon)
    {
        float facing = tour_pigeon_facing(pigeon) + throng_random(world, -0.1F, 0.3F);
        tour_pigeon_set_facing(pigeon, facing);
        throng_move(world, pigeon->id, throng_vec3_polar(facing, 0.2F));
    }
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = TOUR_SCHEMA_HASH,
    .load = load,
    .start = start,
    .join = join,
    .input = input,
    .event = event,
    .tick = tick,
};
