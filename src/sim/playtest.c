#include "sim/playtest.h"

#include "base/error.h"
#include "sim/audit.h"
#include "sim/kit.h"
#include "sim/module_memory.h"
#include "sim/random_inputs.h"

enum { LEAST_HEALING_STEPS = 200, MOST_HEALING_STEPS = 4000 };

/* A hash of each type's entities and events, at each moment of a run. */
typedef struct world_trace {
    ARRAY(uint64_t) hashes;
    bool is_repeated; /* So hashes are compared, and not added. */
    uint32_t compared;
} world_trace;

typedef struct playtest {
    const playtest_plan *plan;
    throng_test *test;
    test_stand *stand;
    rng random;
    harm_plan harm;
    world_trace *trace; /* May be NULL. */
    trial_counts *counts;
} playtest;

static uint32_t draw(playtest *run, uint32_t limit)
{
    return (uint32_t)random_below(&run->random, limit);
}

/* Players ---------------------------------------------------------------------------------------
 */

static void come_in(playtest *run, stand_player *player)
{
    if (player->wants_to_play)
        return;
    stand_restart_client(player);
    g_free(player->user);
    player->user = run->plan->bot ? g_malloc0(run->plan->bot->memory_size) : NULL;
    player->wants_to_play = true;
    run->counts->visits++;
}

/* Each logs out or is kicked about every ten seconds, and is back in about one. */
static void come_or_go(playtest *run, stand_player *player)
{
    uint32_t roll = draw(run, 2000);
    if (roll < 1)
        stand_leave(player);
    else if (roll < 2 && stand_keeper(run->stand))
        keeper_kick(stand_keeper(run->stand), player->ticket.account, "kicked");
    else if (roll < 22)
        come_in(run, player);
}

static void think(playtest *run, uint32_t number)
{
    stand_player *player = run->stand->players.items[number];
    throng_client *client = player->client;
    if (!player->wants_to_play || throng_client_state(client) != THRONG_CLIENT_PLAYING)
        return;
    uint64_t seed = random_stream(~run->stand->options.seed, number).state;
    uint64_t sent = throng_client_count(client, THRONG_COUNT_INPUTS_SENT);
    if (run->plan->bot)
        run->plan->bot->think(client, player->user, number, seed);
    else
        random_inputs_send(run->plan->game, client, &run->random, seed);
    run->counts->inputs += throng_client_count(client, THRONG_COUNT_INPUTS_SENT) - sent;
    while (throng_client_next_event(client).field)
        continue;
}

/* Checks ----------------------------------------------------------------------------------------
 */

static uint64_t hash_words(uint64_t hash, const uint32_t *words, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++)
        hash = random_mix(hash + words[index] + 1);
    return hash;
}

static uint64_t hash_type(const throng_test *test, const schema_type *type)
{
    uint64_t hash = 0;
    uint32_t count = type->role == ROLE_INPUT ? 0 : throng_test_count(test, type->index);
    for (uint32_t index = 0; index < count; index++) {
        const throng_entity *entity =
            type->role == ROLE_ENTITY ? throng_test_entity_at(test, type->index, index) : NULL;
        const uint32_t *words =
            entity ? entity->words : throng_test_event_at(test, type->index, index)->words;
        hash = hash_words(hash + 1, words, type->root.words);
    }
    return hash;
}

static bool follow_trace(world_trace *trace, const throng_test *test, throng_error *violation)
{
    const schema *described = test->game.schema;
    for (uint32_t index = 0; index < described->types.count; index++) {
        uint64_t hash = hash_type(test, &described->types.items[index]);
        if (!trace->is_repeated)
            *ARRAY_PUSH(trace->hashes) = hash;
        else if (trace->compared == trace->hashes.count ||
                 trace->hashes.items[trace->compared++] != hash)
            return error_set(violation, THRONG_FAILED,
                             "played again, the seed gave another '%s': the game or its bots use "
                             "state outside entities, such as a clock, rand() or the heap",
                             described->types.items[index].root.name);
    }
    return true;
}

static bool check_memory(const playtest_plan *plan, const module_memory *before,
                         throng_error *violation)
{
    const void *changed = module_memory_find_change(before);
    if (!changed)
        return true;
    g_autofree char *name = plan->name_variable(changed);
    return error_set(violation, THRONG_FAILED,
                     "the game changed %s%s after `load`; state outside entities is not saved, "
                     "handed off or recovered, so keep it in a field",
                     name ? "its variable " : "its assets or a variable", name ? name : "");
}

/* One run ---------------------------------------------------------------------------------------
 */

static bool step(playtest *run, throng_error *violation)
{
    test_stand *stand = run->stand;
    bool is_new_tick = stand->now_us % stand->options.game->tick_us < STAND_STEP_US;
    for (uint32_t index = 0; is_new_tick && index < stand->players.count; index++)
        think(run, index);
    stand_step(stand);
    ++*run->plan->steps;
    if (!kit_follow(run->test))
        return true;
    return (kit_check(run->test, violation) &&
            (!run->trace || follow_trace(run->trace, run->test, violation))) ||
           error_prefix(violation, "tick %" G_GUINT64_FORMAT, throng_test_tick(run->test));
}

static void set_up(playtest *run)
{
    test_stand *stand = run->stand;
    run->harm = (harm_plan){.stand = stand,
                            .random = &run->random,
                            .counts = &run->counts->harm,
                            .is_cruel = draw(run, 3) == 0};
    harm_begin(&run->harm);
    for (uint32_t index = 0; index < run->plan->players; index++) {
        char account[24];
        g_snprintf(account, sizeof account, "player %u", index + 1);
        stand_player *player = stand_join(stand, account, NULL);
        harm_player(&run->harm, player);
        player->wants_to_play = false;
        come_in(run, player);
    }
}

/* All come back, so that whatever waited for them takes effect. */
static bool heal(playtest *run, throng_error *violation)
{
    test_stand *stand = run->stand;
    harm_end(&run->harm);
    uint32_t healthy_steps = 0;
    for (uint32_t steps = 0; steps < MOST_HEALING_STEPS; steps++) {
        for (uint32_t index = 0; index < stand->players.count; index++)
            come_in(run, stand->players.items[index]);
        if (!step(run, violation))
            return false;
        const throng_director *director = stand_director(stand);
        healthy_steps +=
            director && director_is_healthy(director) && audit_in_step(run->test->ledger);
        if (healthy_steps == LEAST_HEALING_STEPS)
            return true;
    }
    return error_set(violation, THRONG_FAILED, "long after healing, a shard did not run");
}

static bool play(playtest *run, throng_error *violation)
{
    set_up(run);
    uint64_t end_us = run->stand->now_us + (uint64_t)(run->plan->seconds * 1e6);
    while (run->stand->now_us < end_us) {
        harm_do(&run->harm);
        for (uint32_t index = 0; index < run->stand->players.count; index++)
            come_or_go(run, run->stand->players.items[index]);
        if (!step(run, violation))
            return false;
    }
    return heal(run, violation);
}

static bool play_seed(const playtest_plan *plan, uint64_t seed, world_trace *trace,
                      trial_counts *counts, throng_error *violation)
{
    playtest run = {
        .plan = plan, .random = random_stream(seed, 1), .trace = trace, .counts = counts};
    stand_options options = {.seed = seed, .log = plan->prints_log ? stand_print_game_line : NULL};
    harm_draw_cluster(&run.random, &options);
    run.test = kit_open(plan->game, options, violation);
    if (!run.test)
        return false;
    run.stand = run.test->stand;
    bool ok = play(&run, violation);
    trial_count_world(run.stand, run.test->ledger, counts);
    counts->restores += MAX(run.test->ledger->worlds, 1) - 1;
    for (uint32_t index = 0; index < run.stand->players.count; index++)
        g_free(run.stand->players.items[index]->user);
    kit_close(run.test);
    return ok;
}

bool playtest_run(const playtest_plan *plan, uint64_t seed, bool twice, trial_counts *counts,
                  throng_error *violation)
{
    module_memory *before = module_memory_copy(plan->game);
    world_trace trace = {0};
    bool ok = play_seed(plan, seed, twice ? &trace : NULL, counts, violation);
    /* This is the likelier cause of whatever else went wrong. */
    ok = check_memory(plan, before, violation) && ok;
    if (ok && twice) {
        playtest_plan quiet = *plan;
        quiet.prints_log = false;
        trace.is_repeated = true;
        ok = play_seed(&quiet, seed, &trace, &(trial_counts){0}, violation);
    }
    free(trace.hashes.items);
    module_memory_free(before);
    return ok;
}
