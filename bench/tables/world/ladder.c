/* Fills a table. Then, each second, makes `changes` puts of random rows with random scores, and
   asks for the ranks of `queries` random keys and for as many pages from random places. Each comes
   from one of 5,000 entities. Run it on one zone. */
#include "schema.h"

#include <stdio.h>

enum { CLIMBERS = 5000, MOST_UNANSWERED = 8000, SCORES = 1000000, LONGEST_TICKS = 63 };

typedef struct settings {
    uint32_t rows, changes, queries;
} settings;

static const void *load(throng_loader *loader)
{
    settings *given = throng_loader_allocate(loader, sizeof *given);
    given->rows = (uint32_t)throng_loader_setting(loader, "rows", 0);
    given->changes = (uint32_t)throng_loader_setting(loader, "changes", 0);
    given->queries = (uint32_t)throng_loader_setting(loader, "queries", 0);
    return given;
}

/* The climbers' ids follow the meter's. */
static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    const throng_place place = {.instance = instance};
    throng_set_name(world, ladder_meter_spawn(world, place)->id, "meter");
    for (int count = 0; count < CLIMBERS; count++)
        ladder_climber_spawn(world, place);
}

static void put(throng_world *world, throng_id from, uint64_t id)
{
    char name[32];
    snprintf(name, sizeof name, "climber %lu", (unsigned long)id);
    const ladder_rung row = {.id = id, .name = name, .score = throng_random_below(world, SCORES)};
    ladder_rung_put(world, from, row, throng_tick(world));
}

static throng_id any_climber(throng_world *world, const ladder_meter *meter)
{
    return meter->id + 1 + throng_random_below(world, CLIMBERS);
}

static void apply_load(throng_world *world, const ladder_meter *meter, uint64_t ticks)
{
    const settings *given = throng_assets(world);
    double seconds = (double)ticks * throng_tick_seconds(world);
    for (long count = lround(given->changes * seconds); count > 0; count--)
        put(world, any_climber(world, meter), throng_random_below(world, given->rows));
    for (long count = lround(given->queries * seconds); count > 0; count--) {
        const ladder_rung key = {.id = throng_random_below(world, given->rows)};
        ladder_rung_rank(world, any_climber(world, meter), LADDER_RUNG_INDEX_BY_SCORE, 0, key,
                         throng_tick(world));
        const ladder_rung_query query = {.index = LADDER_RUNG_INDEX_BY_SCORE,
                                         .start = LADDER_TABLE_START_AT,
                                         .row.score = throng_random_below(world, SCORES)};
        ladder_rung_find(world, any_climber(world, meter), query, throng_tick(world));
    }
}

static void tick(throng_world *world)
{
    const settings *given = throng_assets(world);
    LADDER_EACH_METER(world, meter)
    {
        uint32_t asked = ladder_meter_asked(meter);
        for (; asked < given->rows && asked - ladder_meter_filled(meter) < MOST_UNANSWERED; asked++)
            put(world, meter->id, asked);
        ladder_meter_set_asked(meter, asked);
        /* A tick that was skipped does not lighten the load. */
        if (ladder_meter_is_measuring(meter))
            apply_load(world, meter, throng_tick(world) - ladder_meter_last_tick(meter));
        ladder_meter_set_last_tick(meter, throng_tick(world));
    }
}

static uint32_t ticks_since(const throng_world *world, uint64_t tick)
{
    return (uint32_t)fmin((double)(throng_tick(world) - tick), LONGEST_TICKS);
}

static void on_answer(throng_world *world, ladder_meter *meter, const throng_event *event)
{
    ladder_rung_answer answer = ladder_rung_answer_read(event);
    uint32_t ticks = ticks_since(world, answer.tag);
    if (event->to == meter->id && answer.carries_row)
        put(world, meter->id, answer.row.id);
    else if (event->to == meter->id)
        ladder_meter_set_filled(meter, ladder_meter_filled(meter) + 1);
    else if (answer.status != LADDER_TABLE_STATUS_DONE)
        ladder_meter_set_refused(meter, ladder_meter_refused(meter) + 1);
    else if (answer.action == LADDER_TABLE_ACTION_RANK)
        ladder_meter_rank_set(meter, ticks, ladder_meter_rank_at(meter, ticks) + 1);
    else
        ladder_meter_change_set(meter, ticks, ladder_meter_change_at(meter, ticks) + 1);
}

static void on_page(throng_world *world, ladder_meter *meter, const throng_event *event)
{
    ladder_rung_page page = ladder_rung_page_read(event);
    uint32_t ticks = ticks_since(world, page.tag);
    if (page.status == LADDER_TABLE_STATUS_DONE)
        ladder_meter_page_set(meter, ticks, ladder_meter_page_at(meter, ticks) + 1);
    else
        ladder_meter_set_refused(meter, ladder_meter_refused(meter) + 1);
}

static void event(throng_world *world, const throng_event *event)
{
    ladder_meter *meter = ladder_meter_edit(world, throng_find_name(world, "meter"));
    if (!meter)
        meter = ladder_meter_edit(world, event->to);
    if (event->type == LADDER_GO)
        ladder_meter_set_is_measuring(meter, true);
    else
        (event->type == LADDER_RUNG_PAGE ? on_page : on_answer)(world, meter, event);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = LADDER_SCHEMA_HASH,
    .load = load,
    .start = start,
    .event = event,
    .tick = tick,
};
