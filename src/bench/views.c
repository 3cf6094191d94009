#include "bench/views.h"

#include "base/progress.h"
#include "base/simd.h"
#include "bench/crowd.h"
#include "sim/oracle.h"

enum { WARM_TICKS = 15, CHECKED_EACH_TICK = 100 };

typedef struct views_totals {
    uint64_t bytes, updates, checked, mismatches;
} views_totals;

static void count_bytes(stand_player *to, const uint8_t *payload, size_t size)
{
    (void)payload;
    ((views_totals *)to->user)->bytes += size;
}

/* 5% are lost each way, and each player's acknowledgements take from 1 to 5 ticks. */
static void set_link_faults(test_stand *stand, views_totals *totals)
{
    for (uint32_t index = 0; index < stand->players.count; index++) {
        stand_player *player = stand->players.items[index];
        uint32_t delay_us = (1 + index % 5) * stand->options.game->tick_us;
        player->down = (link_faults){.loss = 0.05};
        player->up = (link_faults){
            .loss = 0.05, .duplication = 0, .least_delay_us = delay_us, .most_delay_us = delay_us};
        player->user = totals;
    }
    stand->wiretap = count_bytes;
}

/* Players take turns to be checked. One whose whole snapshot arrived must be exactly right. */
static void check_tick(test_stand *stand, world_ledger *ledger, uint32_t tick, views_totals *totals)
{
    ledger_update(ledger);
    for (uint32_t index = 0; index < stand->players.count; index++)
        totals->updates += throng_client_entity_count(stand->players.items[index]->client);
    for (uint32_t turn = 0; turn < MIN(CHECKED_EACH_TICK, stand->players.count); turn++) {
        stand_player *player =
            stand->players.items[(tick * CHECKED_EACH_TICK + turn) % stand->players.count];
        if (player->lost_payload)
            continue;
        totals->mismatches +=
            oracle_count_mismatches(stand->options.game, ledger, player->client, NULL);
        totals->checked += throng_client_entity_count(player->client);
    }
}

static json_t *measure(const loaded_game *game, const views_run *run)
{
    test_stand *stand =
        stand_create(&(stand_options){.game = game, .seed = run->seed, .timed = true});
    world_ledger *ledger = ledger_create(game->schema, stand->log);
    stand_process *mirror = stand->processes.items[stand->processes.count - 1];
    views_totals totals = {0};
    bench_join(stand, run->clients, false);
    set_link_faults(stand, &totals);
    stand_run_ticks(stand, WARM_TICKS);
    totals.bytes = 0;
    mirror->cpu_seconds = 0;

    progress bar = {.label = "Measuring"};
    for (int tick = 0; tick < run->ticks; tick++) {
        progress_show(&bar, (double)tick / run->ticks);
        stand_run_ticks(stand, 1);
        check_tick(stand, ledger, tick, &totals);
    }
    progress_clear(&bar);
    double updates = (double)MAX(totals.updates, 1);
    json_t *result = json_pack(
        "{si sf sb si ss sf sf sf sf sI sI}", "clients", run->clients, "side", run->side, "jitter",
        run->jitter, "teams", run->teams, "simd", simd_name(MIN(simd_best(), SIMD_AVX2)),
        "cpu_ms_per_tick", mirror->cpu_seconds * 1e3 / run->ticks, "ns_per_update",
        mirror->cpu_seconds * 1e9 / updates, "bytes_per_update", (double)totals.bytes / updates,
        "visible_per_client", updates / run->ticks / run->clients, "updates_checked",
        (json_int_t)totals.checked, "mismatches", (json_int_t)totals.mismatches);
    ledger_destroy(ledger);
    stand_destroy(stand);
    return result;
}

json_t *bench_views(const views_run *run, throng_error *error)
{
    g_autofree char *settings =
        g_strdup_printf("jitter=%d\nteams=%d\nmax_players=100000", run->jitter, run->teams);
    loaded_game *game = bench_load_game(run->side, settings, error);
    if (!game)
        return NULL;
    json_t *result = measure(game, run);
    game_free(game);
    return result;
}
