#include "bench/views.h"

#include "base/progress.h"
#include "base/simd.h"
#include "bench/ages.h"
#include "bench/crowd.h"
#include "sim/oracle.h"

#include <malloc.h>

enum { WARM_TICKS = 15, CHECKED_EACH_TICK = 100, SURVEYED_EACH_TICK = 10 };
/* A view with a budget has filled when it has grown by under 1% in this many ticks. */
enum { FILL_TICKS = 50 };
/* Past this many entities in all clients together, only so many clients decode. */
enum { MOST_DECODED_ENTITIES = 1200000, FEW_DECODERS = 100 };

typedef struct views_totals {
    uint64_t bytes, updates, checked, mismatches;
    uint64_t last_sent_us;
} views_totals;

typedef struct views_bench {
    const views_run *run;
    test_stand *stand;
    world_ledger *ledger;
    uint32_t decoders; /* The first so many players. The rest only acknowledge. */
    views_totals totals;
    age_survey ages;
} views_bench;

static void count_bytes(stand_player *to, const uint8_t *payload, size_t size)
{
    (void)payload;
    views_totals *totals = to->user;
    totals->bytes += size;
    totals->last_sent_us = to->stand->now_us;
}

/* 5% are lost each way, and each player's acknowledgements take from 1 to 5 ticks. */
static void set_link_faults(test_stand *stand, views_totals *totals)
{
    for (uint32_t index = 0; index < stand->players.count; index++)
        stand->players.items[index]->user = totals;
    stand->wiretap = count_bytes;
    stand_run_ticks(stand, 1);
    /* The stand's players reply as a tick ends, and their wait for that is part of the time. */
    uint32_t tick_us = stand->options.game->tick_us;
    uint32_t wait_us = (uint32_t)((stand->now_us - totals->last_sent_us) % tick_us);
    for (uint32_t index = 0; index < stand->players.count; index++) {
        stand_player *player = stand->players.items[index];
        uint32_t delay_us = (1 + index % 5) * tick_us - wait_us;
        player->down = (link_faults){.loss = 0.05};
        player->up = (link_faults){
            .loss = 0.05, .duplication = 0, .least_delay_us = delay_us, .most_delay_us = delay_us};
    }
}

static void join_all(views_bench *bench)
{
    const views_run *run = bench->run;
    double radius = bench->stand->options.game->view_radius;
    double in_view = run->clients * fmin(M_PI * radius * radius / run->side / run->side, 1);
    bool is_too_many = in_view * run->clients > MOST_DECODED_ENTITIES;
    bench->decoders = is_too_many ? FEW_DECODERS : (uint32_t)run->clients;
    bench_join(bench->stand, (uint32_t)run->clients, bench->decoders);
}

static void run_tick(views_bench *bench)
{
    stand_run_ticks(bench->stand, 1);
    ledger_update(bench->ledger);
    ages_record(&bench->ages);
}

static uint64_t count_in_view(const views_bench *bench)
{
    uint64_t count = 0;
    for (uint32_t index = 0; index < bench->decoders; index++)
        count += throng_client_entity_count(bench->stand->players.items[index]->client);
    return count;
}

static void warm_up(views_bench *bench)
{
    for (int tick = 0; tick < WARM_TICKS; tick++)
        run_tick(bench);
    for (uint64_t before = 0;
         bench->run->bandwidth && count_in_view(bench) > before + before / 100;) {
        before = count_in_view(bench);
        for (int tick = 0; tick < FILL_TICKS; tick++)
            run_tick(bench);
    }
}

/* Players take turns to be checked. With no budget, one whose whole snapshot arrived must be
   exactly right. With one, each entity must be as it once was. */
static void check_tick(views_bench *bench, uint32_t tick)
{
    const test_stand *stand = bench->stand;
    views_totals *totals = &bench->totals;
    totals->updates += count_in_view(bench) * stand->players.count / bench->decoders;
    for (uint32_t turn = 0; turn < MIN(CHECKED_EACH_TICK, bench->decoders); turn++) {
        uint32_t index = (tick * CHECKED_EACH_TICK + turn) % bench->decoders;
        stand_player *player = stand->players.items[index];
        if ((turn + tick) % (CHECKED_EACH_TICK / SURVEYED_EACH_TICK) == 0)
            ages_survey_far(&bench->ages, index);
        if (player->lost_payload)
            continue;
        ages_survey_near(&bench->ages, index);
        if (bench->run->bandwidth)
            continue;
        totals->mismatches +=
            oracle_count_mismatches(stand->options.game, bench->ledger, player->client, NULL);
        totals->checked += throng_client_entity_count(player->client);
    }
}

static double bytes_allocated(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* Ends the mirror, to see how much memory it had. */
static json_t *report(const views_bench *bench, stand_process *mirror)
{
    const views_run *run = bench->run;
    const views_totals *totals = &bench->totals;
    double seconds = mirror->cpu_seconds;
    double held = bytes_allocated();
    stand_crash(mirror);
    held -= bytes_allocated();
    double updates = (double)MAX(totals->updates, 1);
    double snapshots = (double)run->ticks * run->clients;
    double tick_ms = bench->stand->options.game->tick_us / 1e3;
    json_t *result =
        json_pack("{si sf sb si ss}", "clients", run->clients, "side", run->side, "jitter",
                  run->jitter, "teams", run->teams, "simd", simd_name(MIN(simd_best(), SIMD_AVX2)));
    json_object_set_new(result, "bandwidth",
                        run->bandwidth ? json_integer(run->bandwidth) : json_null());
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"cpu_ms_per_tick", seconds * 1e3 / run->ticks},
        {"us_per_client_per_tick", seconds * 1e6 / snapshots},
        {"ns_per_update", seconds * 1e9 / updates},
        {"bytes_per_update", (double)totals->bytes / updates},
        {"bytes_per_client_per_second", (double)totals->bytes / snapshots * 1e3 / tick_ms},
        {"kb_per_client", held / 1e3 / run->clients},
        {"visible_per_client", updates / snapshots},
        {"near_age_ticks_p99", ages_quantile(bench->ages.near, 0.99)},
        {"far_age_ms_p50", ages_quantile(bench->ages.far, 0.5) * tick_ms},
        {"far_age_ms_p999", ages_quantile(bench->ages.far, 0.999) * tick_ms},
    };
    for (size_t index = 0; index < COUNT_OF(figures); index++)
        json_object_set_new(result, figures[index].key, json_real(figures[index].value));
    uint64_t checked = totals->checked + bench->ages.checked;
    uint64_t mismatches = totals->mismatches + bench->ages.mismatches;
    json_object_set_new(result, "updates_checked", json_integer((json_int_t)checked));
    json_object_set_new(result, "mismatches", json_integer((json_int_t)mismatches));
    return result;
}

static json_t *measure(const loaded_game *game, const views_run *run)
{
    test_stand *stand =
        stand_create(&(stand_options){.game = game, .seed = run->seed, .timed = true});
    views_bench bench = {
        .run = run, .stand = stand, .ledger = ledger_create(game->schema, stand->log)};
    stand_process *mirror = stand->processes.items[stand->processes.count - 1];
    join_all(&bench);
    set_link_faults(stand, &bench.totals);
    ages_init(&bench.ages, stand, bench.ledger);
    warm_up(&bench);
    bench.totals.bytes = 0;
    mirror->cpu_seconds = 0;

    progress bar = {.label = "Measuring"};
    for (int tick = 0; tick < run->ticks; tick++) {
        progress_show(&bar, (double)tick / run->ticks);
        run_tick(&bench);
        check_tick(&bench, (uint32_t)tick);
    }
    progress_clear(&bar);
    json_t *result = report(&bench, mirror);
    ages_release(&bench.ages);
    ledger_destroy(bench.ledger);
    stand_destroy(stand);
    return result;
}

json_t *bench_views(const views_run *run, throng_error *error)
{
    g_autoptr(GString) settings = g_string_new("max_players=100000");
    g_string_append_printf(settings, "\njitter=%d\nteams=%d", run->jitter, run->teams);
    if (run->bandwidth)
        g_string_append_printf(settings, "\nbandwidth=%d", run->bandwidth);
    loaded_game *game = bench_load_game(run->side, settings->str, error);
    if (!game)
        return NULL;
    json_t *result = measure(game, run);
    game_free(game);
    return result;
}
