#include "sim/trial.h"

#include "base/error.h"
#include "sim/audit.h"
#include "sim/bugs.h"

/* The regulars come first among the stand's players. All that they see is audited. */
enum { REGULARS = 3, VISITORS = 24, STORM_STEPS = 900, MOST_HEALING_STEPS = 4000 };

typedef struct trial {
    test_stand *stand;
    world_ledger *ledger;
    rng random, deploy_random;
    harm_plan harm;
    bug_plan bugs;
    loaded_game game;
    witness witnesses[REGULARS];
    market_wealth first_wealth;
    bool has_deploys;
    uint32_t worlds;  /* That the players know of. */
    bool are_waiting; /* For every mirror to be in the last of those. */
    trial_counts *counts;
} trial;

static uint32_t draw(trial *run, uint32_t limit)
{
    return (uint32_t)random_below(&run->random, limit);
}

/* Players ---------------------------------------------------------------------------------------
 */

static void nudge(trial *run, uint32_t index)
{
    throng_client *client = run->stand->players.items[index]->client;
    throng_value_set_number(throng_client_begin_input(client, "nudge"), "number",
                            run->witnesses[index].nudges + 1);
    run->witnesses[index].nudges += throng_client_send_input(client);
}

static void come_in(trial *run, stand_player *visitor)
{
    if (visitor->wants_to_play)
        return;
    stand_restart_client(visitor);
    visitor->wants_to_play = true;
    run->counts->visits++;
}

/* A kick takes a visitor's avatar to the store, whatever is on its way to or from that. */
static void move_players(trial *run)
{
    stand_player *regular = run->stand->players.items[draw(run, REGULARS)];
    stand_player *visitor = run->stand->players.items[REGULARS + draw(run, VISITORS)];
    uint32_t roll = draw(run, 700);
    if (roll < 1) {
        stand_leave(regular);
        regular->wants_to_play = true;
    } else if (roll < 50) {
        come_in(run, visitor);
    } else if (roll < 150 && stand_keeper(run->stand)) {
        keeper_kick(stand_keeper(run->stand), visitor->ticket.account, "closing time");
    }
    if (draw(run, 2))
        nudge(run, draw(run, REGULARS));
}

static void forget_all_seen(trial *run)
{
    for (uint32_t index = 0; index < REGULARS; index++) {
        witness *seen = &run->witnesses[index];
        run->counts->inputs += seen->receipts % (1 << 16);
        free(seen->ages.entries);
        free(seen->stated.entries);
        free(seen->in_view.items);
        *seen = (witness){.nudges = run->worlds << 16, .receipts = run->worlds << 16};
    }
}

static bool follow_restore(trial *run, throng_error *violation)
{
    const test_stand *stand = run->stand;
    if (run->ledger->worlds != run->worlds) {
        if (!run->harm.is_cruel)
            return error_set(violation, THRONG_FAILED,
                             "the world went back to a save, though its writers were alive");
        run->worlds = run->ledger->worlds;
        run->counts->restores++;
        run->are_waiting = true;
        forget_all_seen(run);
        for (uint32_t index = 0; index < stand->players.count; index++)
            stand_restart_client(stand->players.items[index]);
    }
    if (!run->are_waiting)
        return true;
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        stand_process *process = stand->processes.items[index];
        const layout *plan = process->mirror     ? mirror_get_layout(process->mirror)
                             : process->director ? director_get_layout(process->director)
                                                 : &run->ledger->plan;
        if (plan->nonce != run->ledger->plan.nonce)
            return true;
    }
    run->are_waiting = false;
    for (uint32_t index = 0; index < REGULARS; index++)
        stand->players.items[index]->wants_to_play = true;
    return true;
}

/* Releases ---------------------------------------------------------------------------------------
 */

static bool deploy(trial *run, throng_error *error)
{
    static const struct {
        const char *world;
        uint32_t version;
        bool is_rollback;
    } course[] = {{"market", 1},      {"next_market", 2}, {"market", 1, true},
                  {"next_market", 3}, {"market", 4},      {"next_market", 4}};
    test_stand *stand = run->stand;
    uint32_t offered = stand->releases.count;
    if (!run->has_deploys || offered == COUNT_OF(course) || random_below(&run->deploy_random, 100))
        return true;
    g_autofree char *settings =
        g_strdup_printf("game_version=%1$u\nedition=%1$u", course[offered].version);
    loaded_game *game = game_load_bundled(course[offered].world, settings, error);
    if (!game)
        return false;
    game->directory_shards = run->game.directory_shards;
    game->build = run->game.build + offered + 1;
    bool undoes = course[offered].is_rollback && stand->running->release == offered;
    for (uint32_t index = 0; index < stand->processes.count; index++)
        stand->processes.items[index]->loading_until_us =
            stand->now_us + random_below(&run->deploy_random, 300000);
    stand_deploy(stand, game, undoes);
    return true;
}

/* Whichever runs is another build from now on, so all that crashed it is tried again. */
static void mend_builds(trial *run)
{
    run->game.build += 100;
    for (uint32_t index = 0; index < run->stand->releases.count; index++)
        ((loaded_game *)run->stand->releases.items[index])->build += 100;
}

/* Steps -----------------------------------------------------------------------------------------
 */

/* By the fastest clock that any machine may have. */
static uint64_t latest_rightful_tick(const test_stand *stand)
{
    uint64_t elapsed_us = stand->now_us - stand->founded_us;
    elapsed_us += elapsed_us * MOST_DRIFT_PPM / 1000000 + DIRECTOR_POLL_US;
    return stand->options.first_tick + elapsed_us / stand->options.game->tick_us;
}

static bool audit_keeper(const trial *run, throng_error *violation)
{
    const throng_keeper *keeper = stand_keeper(run->stand);
    return !keeper || !keeper_get_status(keeper)->torn_cuts ||
           error_set(violation, THRONG_FAILED, "the end of a tick was no cut of the world");
}

static bool step(trial *run, throng_error *violation)
{
    stand_step(run->stand);
    world_ledger *ledger = run->ledger;
    bool has_news = ledger_update(ledger);
    if (ledger->has_lost_schema)
        return error_set(violation, THRONG_FAILED, "a change of schema was undone");
    if (has_news && ledger_is_whole(ledger) &&
        !(audit_layout(&ledger->plan, violation) &&
          audit_ledger(ledger, run->stand, &run->first_wealth, violation) &&
          audit_time(ledger, latest_rightful_tick(run->stand), violation)))
        return false;
    if (!audit_keeper(run, violation) || !follow_restore(run, violation))
        return false;
    for (uint32_t index = 0; !run->are_waiting && index < REGULARS; index++) {
        audit_note_instance(ledger, &run->witnesses[index]);
        if (!audit_player(run->stand->players.items[index], &run->witnesses[index], violation))
            return false;
    }
    return true;
}

/* Every regular has had an answer to all that they sent, and to one more input sent in peace. */
static bool have_answers(trial *run, const uint32_t *sent_before)
{
    bool all_have = true;
    for (uint32_t index = 0; index < REGULARS; index++) {
        const witness *seen = &run->witnesses[index];
        uint32_t before = MAX(sent_before[index], run->worlds << 16);
        if (seen->nudges == before)
            nudge(run, index);
        all_have &= seen->receipts > before;
    }
    return all_have;
}

static const char *find_what_is_amiss(trial *run, const uint32_t *sent_before)
{
    const throng_director *director = stand_director(run->stand);
    if (run->are_waiting || !have_answers(run, sent_before))
        return "a player had no answer";
    for (uint32_t index = 0; index < VISITORS; index++)
        come_in(run, run->stand->players.items[REGULARS + index]);
    if (!director || !director_is_healthy(director) || !audit_in_step(run->ledger))
        return "a shard did not run";
    for (uint32_t index = 0; index < VISITORS; index++) {
        const throng_client *client = run->stand->players.items[REGULARS + index]->client;
        if (throng_client_state(client) != THRONG_CLIENT_PLAYING)
            return "a visitor could not come back";
    }
    return audit_nothing_is_kept(run->ledger, run->stand) ? NULL
                                                          : "the new build had not retried all";
}

/* The visitors all come back, and bring whatever the store has. */
static bool heal(trial *run, throng_error *violation)
{
    harm_end(&run->harm);
    uint32_t sent_before[REGULARS];
    for (uint32_t index = 0; index < REGULARS; index++)
        sent_before[index] = run->witnesses[index].nudges;
    const char *amiss = NULL;
    for (uint32_t steps = 0; steps < MOST_HEALING_STEPS; steps++) {
        amiss = find_what_is_amiss(run, sent_before);
        if (!amiss)
            return true;
        if (!step(run, violation))
            return false;
    }
    return error_set(violation, THRONG_FAILED, "long after healing, %s", amiss);
}

/* One run ---------------------------------------------------------------------------------------
 */

static void set_up(trial *run)
{
    test_stand *stand = run->stand;
    run->ledger = ledger_create(stand->options.game->schema, stand->log);
    run->ledger->releases = stand_finder(stand);
    ledger_update(run->ledger);
    run->worlds = run->ledger->worlds;
    forget_all_seen(run);
    run->harm = (harm_plan){.stand = stand,
                            .random = &run->random,
                            .counts = &run->counts->harm,
                            .is_cruel = draw(run, 3) == 0};
    harm_begin(&run->harm);
    run->has_deploys = random_below(&run->deploy_random, 2);
    run->bugs.harm = &run->harm;
    bugs_follow(draw(run, 2) ? &run->bugs : NULL);
    for (uint32_t index = 0; index < REGULARS + VISITORS; index++) {
        char account[16];
        g_snprintf(account, sizeof account, index < REGULARS ? "regular %u" : "visitor %u", index);
        stand_player *player = stand_join(stand, account, NULL);
        player->wants_to_play = index < REGULARS;
        harm_player(&run->harm, player);
    }
}

void trial_count_world(const test_stand *stand, const world_ledger *ledger, trial_counts *counts)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        TABLE_EACH (&ledger->shards.items[index]->table, entity) {
            if (entity->standing == ENTITY_FOLLOWED && entity->type->position)
                counts->handoffs += entity->words[HEAD_HANDOFFS];
        }
    }
    store *kept = stand->options.kept;
    store_begin(kept, STORE_READ);
    store_rows *row = STORE_QUERY(kept, "SELECT saves FROM worlds");
    counts->saves += store_next(row) ? store_integer(row, 0) : 0;
    store_abandon(kept);
}

static bool play(trial *run, throng_error *violation)
{
    set_up(run);
    bool ok = true;
    for (uint32_t steps = 0; ok && steps < STORM_STEPS; steps++) {
        harm_do(&run->harm);
        if (!run->are_waiting)
            move_players(run);
        const loaded_game *before = run->stand->running;
        ok = deploy(run, violation) && step(run, violation);
        run->counts->deploys += run->stand->running != before;
    }
    bugs_follow(NULL);
    mend_builds(run);
    ok = ok && heal(run, violation);
    trial_count_world(run->stand, run->ledger, run->counts);
    forget_all_seen(run);
    ledger_destroy(run->ledger);
    return ok;
}

bool trial_run(const loaded_game *market, uint64_t seed, sabotage fault, cluster_rule broken,
               trial_counts *counts, throng_error *violation)
{
    trial run = {.random = random_stream(seed, 1),
                 .deploy_random = random_stream(seed, 23),
                 .counts = counts};
    run.game = *market;
    run.game.directory_shards = draw(&run, 3);
    stand_options options = {.game = &run.game,
                             .log = bugs_hear,
                             .seed = seed,
                             .sabotage = fault,
                             .broken = broken,
                             .kept = stand_open_store(violation)};
    if (!options.kept)
        return false;
    /* Half the worlds are old, and see their ticks and counters pass 32 bits. */
    if (draw(&run, 2)) {
        options.first_tick = UINT32_MAX - draw(&run, 200);
        options.first_number = UINT32_MAX - draw(&run, 200);
    }
    harm_draw_cluster(&run.random, &options);
    run.stand = stand_create(&options);
    bool ok = play(&run, violation);
    stand_destroy(run.stand);
    store_close(options.kept);
    return ok;
}
