/* Traders wander, and put gold on a few shelves or take what is there. Visitors only note their
   answers. It has no `returned`, which answers must not need. */
#include "schema.h"

#include <throng/test.h>

enum { FIRST_GOLD = 100, SHELVES = 8 };

static const void *load(throng_loader *loader)
{
    uint32_t *traders = throng_loader_allocate(loader, sizeof *traders);
    *traders = (uint32_t)throng_loader_setting(loader, "traders", 0);
    return traders;
}

static throng_place anywhere(throng_world *world)
{
    float x = throng_random(world, 0, 100);
    return (throng_place){{x, throng_random(world, 0, 100)}};
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    for (uint32_t left = *(const uint32_t *)throng_assets(world); left; left--) {
        depot_trader *trader = depot_trader_spawn(world, anywhere(world));
        depot_trader_set_gold(trader, FIRST_GOLD);
        throng_timer_start(world, trader->id, "turn", throng_random(world, 0, 1), 0.2,
                           depot_turn());
    }
}

static void take_turn(throng_world *world, depot_trader *trader)
{
    depot_crate crate = {.shelf = throng_random_below(world, SHELVES)};
    crate.gold = throng_random_below(world, depot_trader_gold(trader) + 1);
    if (throng_random_below(world, 2)) {
        depot_trader_set_gold(trader, depot_trader_gold(trader) - crate.gold);
        depot_crate_insert(world, trader->id, crate, 0);
    } else {
        depot_crate_take(world, trader->id, crate, 0);
    }
    depot_crate_find(world, trader->id, (depot_crate_query){.index = DEPOT_CRATE_INDEX_BY_GOLD}, 0);
    if (!throng_random_below(world, 4))
        throng_teleport(world, trader->id, anywhere(world));
}

/* A page that disagrees with its own count costs gold, which the invariant notices. */
static void serve_trader(throng_world *world, depot_trader *trader, const throng_event *event)
{
    if (event->type == DEPOT_TURN) {
        take_turn(world, trader);
    } else if (event->type == DEPOT_CRATE_PAGE) {
        depot_crate_page page = depot_crate_page_read(event);
        if (page.count != page.rows.count || page.count > SHELVES)
            depot_trader_set_gold(trader, depot_trader_gold(trader) + 1);
    } else if (depot_crate_answer_read(event).carries_row) {
        depot_crate_answer answer = depot_crate_answer_read(event);
        bool has_taken = answer.action == DEPOT_TABLE_ACTION_TAKE;
        depot_trader_set_gold(trader, depot_trader_gold(trader) + answer.row.gold);
        depot_trader_set_takes(trader, depot_trader_takes(trader) + has_taken);
    }
}

static void event(throng_world *world, const throng_event *event)
{
    depot_visitor *visitor = depot_visitor_edit(world, event->to);
    if (!visitor) {
        serve_trader(world, depot_trader_edit(world, event->to), event);
    } else if (event->type == DEPOT_CRATE_ANSWER) {
        depot_crate_answer answer = depot_crate_answer_read(event);
        depot_visitor_heard_add(visitor, answer.status);
        depot_visitor_set_gold(visitor, answer.row.gold);
    } else if (event->type == DEPOT_CRATE_PAGE) {
        depot_crate_page page = depot_crate_page_read(event);
        depot_visitor_heard_add(visitor, page.status);
        depot_visitor_set_gold(visitor, page.rows.items[0].gold);
        depot_visitor_set_count(visitor, page.count);
    }
}

bool throng_game_invariant(const throng_test *test)
{
    long missing = 0;
    const depot_trader *trader;
    for (uint32_t index = 0; (trader = throng_test_entity_at(test, DEPOT_TRADER, index)); index++)
        missing += FIRST_GOLD - (long)depot_trader_gold(trader);
    const throng_event *each;
    for (uint32_t index = 0; (each = throng_test_row_at(test, DEPOT_CRATE_ANSWER, index)); index++)
        missing -= depot_crate_answer_read(each).row.gold;
    for (uint32_t index = 0; (each = throng_test_event_at(test, DEPOT_CRATE_ANSWER, index));
         index++) {
        depot_crate_answer answer = depot_crate_answer_read(each);
        missing -= answer.carries_row ? answer.row.gold : 0;
    }
    return !missing || !throng_test_count(test, DEPOT_TRADER) ||
           throng_test_broken(test, "%ld gold is missing", missing);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = DEPOT_SCHEMA_HASH,
    .load = load,
    .start = start,
    .event = event,
};
