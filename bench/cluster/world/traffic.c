/* Each quarter of the world has some posts. The world goes round four phases, so that a change in
   the machine's speed touches them all: nothing; one event a tick from each quarter to each other;
   a hundred such events; and runners who jump to the next quarter. */
#include "schema.h"

#include <stdio.h>

enum { QUIET, SINGLE, HUNDRED, JUMPING, PHASES };
enum { PHASE_TICKS = 50, QUARTERS = 4, POSTS = 8, RUNNERS = 500, TICKS_A_JUMP = 5 };

typedef struct post_name {
    char text[16];
} post_name;

static post_name name_of(uint32_t number)
{
    post_name name;
    snprintf(name.text, sizeof name.text, "%u", number);
    return name;
}

static throng_place middle_of(uint32_t quarter)
{
    return (throng_place){{quarter % 2 ? 750 : 250, quarter / 2 ? 750 : 250, 0}};
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    for (uint32_t number = 0; number < QUARTERS * POSTS; number++) {
        traffic_post *post = traffic_post_spawn(world, middle_of(number / POSTS));
        traffic_post_set_number(post, number);
        throng_set_name(world, post->id, name_of(number).text);
    }
    for (uint32_t number = 0; number < RUNNERS; number++)
        traffic_runner_set_quarter(traffic_runner_spawn(world, middle_of(number % QUARTERS)),
                                   number % QUARTERS);
}

/* The posts take turns, so that no event waits for an earlier one to be confirmed. */
static void send_notes(throng_world *world, const traffic_post *post, uint32_t count)
{
    uint32_t number = traffic_post_number(post);
    if (throng_tick(world) % POSTS != number % POSTS)
        return;
    for (uint32_t step = 1; step < QUARTERS; step++) {
        throng_id to =
            throng_find_name(world, name_of((number + step * POSTS) % (QUARTERS * POSTS)).text);
        for (uint32_t note = 0; note < count; note++)
            throng_send(world, post->id, to, traffic_note(.number = note));
    }
}

static void event(throng_world *world, const throng_event *event)
{
    traffic_post *post = traffic_post_edit(world, event->to);
    traffic_post_set_taken(post, traffic_post_taken(post) + 1);
}

/* bench/cluster/real.mjs reads the lines that it logs. */
static void tick(throng_world *world)
{
    uint32_t phase = throng_tick(world) / PHASE_TICKS % PHASES;
    bool begins = throng_tick(world) % PHASE_TICKS == 0;
    TRAFFIC_EACH_POST (world, post) {
        if (begins && traffic_post_number(post) == 0)
            throng_log(world, "phase %u begins, with %u taken", phase,
                       traffic_post_taken(post) * QUARTERS * POSTS);
        if (phase == SINGLE || phase == HUNDRED)
            send_notes(world, post, phase == SINGLE ? 1 : 100);
    }
    TRAFFIC_EACH_RUNNER (world, runner) {
        if (phase != JUMPING || (throng_tick(world) + runner->id) % TICKS_A_JUMP)
            continue;
        uint32_t quarter = (traffic_runner_quarter(runner) + 1) % QUARTERS;
        traffic_runner_set_quarter(runner, quarter);
        throng_teleport(world, runner->id, middle_of(quarter));
    }
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = TRAFFIC_SCHEMA_HASH,
    .start = start,
    .event = event,
    .tick = tick,
};
