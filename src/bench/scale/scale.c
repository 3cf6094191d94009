#include "bench/scale/scale.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/progress.h"
#include "bench/packet_floor.h"
#include "bench/scale/members.h"
#include "bench/scale/redis_trio.h"
#include "model/wire/message.h"
#include "model/wire/ticket.h"
#include "platform/launch/local.h"

enum {
    PLAYERS_A_ZONE = 6000,
    PLAYERS_A_SHARER = 5000,
    PLAYERS_A_MIRROR = 1850,
    PLAYERS_A_KEEPER = 25000,
    LEAST_JOINS_A_SECOND = 5000,
    MOST_JOINING_SECONDS = 20,
    TICKS_A_SECOND = 25,
    CHECKING_MIRRORS = 2,
    FLOOR_PLAYERS = 1000,
};

static const double open_world_share = 0.9;
static const double square_metres_each = 250;
/* So many more accounts take turns with those who leave. */
static const double spare_share = 0.02;
static const double settling_seconds = 6, checking_seconds = 1, outage_seconds = 12,
                    patience_seconds = 30;

/* The log's servers come after the roles of process_role. */
enum { ROLE_LOG = PROCESS_KEEPER + 1, ROLE_COUNT };
static const char *const role_names[] = {"node", "mirror", "director", "keeper", "redis"};

typedef struct scale_bench {
    const scale_run *run;
    scale_setup setup;
    redis_trio redis;
    ARRAY(scale_member) members; /* The director first, and the mirrors last. */
    scale_cue cue;
    scale_travellers departures;
    GQueue away; /* Accounts. */
    uint32_t joins, wanted;
    uint64_t next_step_us; /* Of real time. */
    progress bar;
    double whole_seconds, floor_us;
} scale_bench;

/* Running -------------------------------------------------------------------------------------- */

static int joins_a_second(const scale_run *run)
{
    return MAX(LEAST_JOINS_A_SECOND, run->players / MOST_JOINING_SECONDS);
}

static scale_member *mirror_at(const scale_bench *bench, uint32_t index)
{
    return &bench->members.items[bench->members.count - bench->setup.mirrors + index];
}

/* Each mirror in turn gets one, as from the director. */
static void send_in(scale_bench *bench)
{
    for (int left = joins_a_second(bench->run) / (1000000 / SCALE_STEP_US);
         left && bench->wanted && !bench->cue.is_outage; left--) {
        *ARRAY_PUSH(mirror_at(bench, bench->joins % bench->setup.mirrors)->arrivals) =
            (scale_traveller){.session = session_after(0, bench->cue.now_us + (uint64_t)left, 0),
                              .joined_us = bench->cue.now_us,
                              .account = GPOINTER_TO_UINT(g_queue_pop_head(&bench->away))};
        bench->joins++;
        bench->wanted--;
    }
}

static void pass_on_departures(scale_bench *bench)
{
    for (uint32_t index = 0; index < bench->departures.count; index++) {
        const scale_traveller *each = &bench->departures.items[index];
        if (each->mirror) {
            uint32_t place = each->mirror - mirror_at(bench, 0)->id;
            *ARRAY_PUSH(mirror_at(bench, place)->arrivals) = *each;
        } else {
            g_queue_push_tail(&bench->away, GUINT_TO_POINTER(each->account));
            bench->wanted++;
        }
    }
    bench->departures.count = 0;
}

/* No more run at once than there are cores, so that none loses its cache in the middle of a turn.
 */
static bool cue_each(scale_bench *bench, uint32_t first, uint32_t end)
{
    uint32_t cores = g_get_num_processors();
    for (uint32_t index = first; index < end + cores; index++) {
        if (index >= first + cores &&
            !member_await(&bench->members.items[index - cores], &bench->departures))
            return false;
        if (index < end && !member_cue(&bench->members.items[index], bench->cue))
            return false;
    }
    return true;
}

/* A process that runs again at once finds its memory in the cache, as a live one does not. So a
   small world is held to real time. */
static void keep_pace(scale_bench *bench)
{
    uint64_t now_us = clock_monotonic_us();
    if (now_us < bench->next_step_us)
        g_usleep(bench->next_step_us - now_us);
    bench->next_step_us = MAX(now_us, bench->next_step_us) + SCALE_STEP_US;
}

static bool step(scale_bench *bench, throng_error *error)
{
    keep_pace(bench);
    bench->cue.now_us += SCALE_STEP_US;
    progress_show(&bench->bar, fmin((double)bench->cue.now_us / 1e6 / bench->whole_seconds, 1));
    send_in(bench);
    uint32_t first_mirror = bench->members.count - bench->setup.mirrors;
    if (!cue_each(bench, 0, first_mirror) || !cue_each(bench, first_mirror, bench->members.count))
        return error_set(error, THRONG_FAILED, "one of its processes has ended");
    pass_on_departures(bench);
    return true;
}

static bool run_for(scale_bench *bench, double seconds, throng_error *error)
{
    for (uint64_t end_us = bench->cue.now_us + (uint64_t)(seconds * 1e6);
         bench->cue.now_us < end_us;) {
        if (!step(bench, error))
            return false;
    }
    return true;
}

static uint32_t count_playing(const scale_bench *bench)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < bench->setup.mirrors; index++)
        count += mirror_at(bench, index)->totals.playing;
    return count;
}

static bool is_up(const scale_bench *bench)
{
    return bench->members.items->totals.is_ready;
}

/* Some are always between two mirrors. */
static bool is_full(const scale_bench *bench)
{
    return !bench->wanted && count_playing(bench) >= 0.98 * bench->run->players;
}

static bool run_until(scale_bench *bench, bool (*is_done)(const scale_bench *), const char *what,
                      throng_error *error)
{
    double most_seconds = patience_seconds + (double)bench->wanted / joins_a_second(bench->run);
    for (uint64_t end_us = bench->cue.now_us + (uint64_t)(most_seconds * 1e6); !is_done(bench);) {
        if (bench->cue.now_us > end_us)
            return error_set(error, THRONG_FAILED, "after %.0f virtual seconds, %s", most_seconds,
                             what);
        if (!step(bench, error))
            return false;
    }
    return true;
}

/* Measuring ------------------------------------------------------------------------------------ */

typedef struct reading {
    int role;
    scale_totals totals;
    double megabytes;
} reading;

static uint32_t count_processes(const scale_bench *bench)
{
    return bench->members.count + TRIO;
}

static reading *read_all(const scale_bench *bench)
{
    reading *all = g_new0(reading, count_processes(bench));
    for (uint32_t index = 0; index < bench->members.count; index++) {
        const scale_member *member = &bench->members.items[index];
        all[index] = (reading){(int)member->role, member->totals, process_megabytes(member->pid)};
    }
    for (int index = 0; index < TRIO; index++) {
        pid_t pid = bench->redis.servers[index].pid;
        all[bench->members.count + index] = (reading){.role = ROLE_LOG,
                                                      .totals.cpu_seconds = local_cpu_seconds(pid),
                                                      .megabytes = process_megabytes(pid)};
    }
    return all;
}

/* What the processes did between two readings, together; or at most, where a sum means nothing. */
static scale_totals sum_changes(const scale_bench *bench, const reading *before,
                                const reading *after)
{
    scale_totals sum = {0};
    for (uint32_t index = 0; index < bench->members.count; index++) {
        const scale_totals *from = &before[index].totals;
        const scale_totals *to = &after[index].totals;
        const scale_totals *last = &bench->members.items[index].totals;
        sum.snapshots += to->snapshots - from->snapshots;
        sum.datagrams += to->datagrams - from->datagrams;
        sum.bytes += to->bytes - from->bytes;
        sum.redirects += to->redirects - from->redirects;
        sum.saves += to->saves - from->saves;
        sum.saved_bytes += to->saved_bytes;
        sum.abandoned_cuts += last->abandoned_cuts;
        sum.failures += last->failures;
        sum.checked += last->checked;
        sum.mismatches += last->mismatches;
        sum.slowest_join_us = MAX(sum.slowest_join_us, to->slowest_join_us);
        sum.streams = MAX(sum.streams, to->streams);
    }
    return sum;
}

static json_t *by_role(const double *values)
{
    json_t *object = json_object();
    for (int role = 0; role < ROLE_COUNT; role++)
        json_object_set_new(object, role_names[role], json_real(round(values[role] * 1000) / 1000));
    return object;
}

typedef struct role_costs {
    double us[ROLE_COUNT], shares[ROLE_COUNT], megabytes[ROLE_COUNT], counts[ROLE_COUNT];
    double all_us; /* For a player and a tick, like the first. */
} role_costs;

static role_costs charge(const scale_bench *bench, const reading *before, const reading *after,
                         double seconds)
{
    double player_ticks = (double)bench->run->players * seconds * TICKS_A_SECOND;
    role_costs costs = {0};
    for (uint32_t index = 0; index < count_processes(bench); index++) {
        const scale_totals *from = &before[index].totals;
        const scale_totals *to = &after[index].totals;
        int role = after[index].role;
        double used = to->cpu_seconds - from->cpu_seconds +
                      (double)(to->datagrams - from->datagrams) * bench->floor_us / 1e6;
        costs.us[role] += used * 1e6 / player_ticks;
        costs.all_us += used * 1e6 / player_ticks;
        costs.shares[role] = fmax(costs.shares[role], used / seconds);
        costs.megabytes[role] = fmax(costs.megabytes[role], after[index].megabytes);
        costs.counts[role]++;
    }
    return costs;
}

static json_t *describe(scale_bench *bench, const reading *before, const reading *after,
                        double joining_seconds, throng_error *error)
{
    double seconds = bench->run->seconds;
    scale_totals sum = sum_changes(bench, before, after);
    bench->floor_us = packet_floor_us(FLOOR_PLAYERS, (uint32_t)(sum.bytes / MAX(sum.datagrams, 1)));
    if (isnan(bench->floor_us)) {
        error_set(error, THRONG_FAILED, "cannot measure the packet floor on loopback");
        return NULL;
    }
    const role_costs costs = charge(bench, before, after, seconds);
    json_t *result =
        json_pack("{si sI sI sf so so so so}", "players", bench->run->players, "processes",
                  (json_int_t)count_processes(bench), "zones", (json_int_t)bench->setup.zones,
                  "cpu_us_per_player_tick", costs.all_us, "busiest_share", by_role(costs.shares),
                  "memory_mb", by_role(costs.megabytes), "cpu_us_by_role", by_role(costs.us),
                  "processes_by_role", by_role(costs.counts));
    json_object_update_new(
        result,
        json_pack("{sf sf sf sf sf sf sI sI sI sI sI sI sI}", "packet_floor_us", bench->floor_us,
                  "snapshots_per_second", (double)sum.snapshots / seconds / bench->run->players,
                  "bytes_per_player_per_second", (double)sum.bytes / seconds / bench->run->players,
                  "joining_seconds", joining_seconds, "slowest_join_ms",
                  (double)sum.slowest_join_us / 1e3, "moves_per_player_per_hour",
                  (double)sum.redirects * 3600 / seconds / bench->run->players,
                  "most_streams_on_a_mirror", (json_int_t)sum.streams, "saves",
                  (json_int_t)sum.saves, "last_save_bytes", (json_int_t)sum.saved_bytes,
                  "saves_begun_again", (json_int_t)sum.abandoned_cuts, "failures",
                  (json_int_t)sum.failures, "updates_checked", (json_int_t)sum.checked,
                  "mismatches", (json_int_t)sum.mismatches));
    return result;
}

static json_t *measure_outage(scale_bench *bench, throng_error *error)
{
    bench->cue = (scale_cue){.now_us = bench->cue.now_us, .is_outage = true};
    if (!run_for(bench, outage_seconds, error))
        return NULL;
    bench->cue.is_outage = false;
    uint64_t opened_us = bench->cue.now_us;
    g_autofree reading *before = read_all(bench);
    if (!run_until(bench, is_full, "the players are not all back", error))
        return NULL;
    g_autofree reading *after = read_all(bench);
    double seconds = (double)(bench->cue.now_us - opened_us) / 1e6;
    const role_costs costs = charge(bench, before, after, seconds);
    return json_pack("{sf sf so}", "joining_seconds", seconds, "slowest_join_ms",
                     (double)sum_changes(bench, before, after).slowest_join_us / 1e3,
                     "busiest_share", by_role(costs.shares));
}

static json_t *measure(scale_bench *bench, throng_error *error)
{
    if (!run_until(bench, is_up, "the world has not started", error))
        return NULL;
    uint64_t opened_us = bench->cue.now_us;
    bench->wanted = (uint32_t)bench->run->players;
    if (!run_until(bench, is_full, "the players are not all in", error))
        return NULL;
    double joining_seconds = (double)(bench->cue.now_us - opened_us) / 1e6;
    bench->cue.has_churn = true;
    if (!run_for(bench, settling_seconds, error))
        return NULL;
    g_autofree reading *before = read_all(bench);
    if (!run_for(bench, bench->run->seconds, error))
        return NULL;
    g_autofree reading *after = read_all(bench);
    bench->cue.is_checking = true;
    if (!run_for(bench, checking_seconds, error))
        return NULL;
    json_auto_t *result = describe(bench, before, after, joining_seconds, error);
    if (result && bench->run->has_outage &&
        json_object_set_new(result, "after_outage", measure_outage(bench, error)))
        return NULL;
    return json_incref(result);
}

/* Setting up ----------------------------------------------------------------------------------- */

static uint32_t choose(int given, double players, double each)
{
    return given >= 0 ? (uint32_t)given : (uint32_t)ceil(players / each);
}

static void choose_counts(const scale_run *run, scale_setup *setup)
{
    setup->zones = choose(run->zones, open_world_share * run->players, PLAYERS_A_ZONE);
    setup->sharers = choose(-1, (1 - open_world_share) * run->players, PLAYERS_A_SHARER);
    setup->mirrors = choose(run->mirrors, run->players, PLAYERS_A_MIRROR);
    setup->keepers = run->keepers >= 0 ? run->keepers : run->players / PLAYERS_A_KEEPER;
    setup->nodes = setup->zones + setup->sharers;
}

static bool start_members(scale_bench *bench, throng_error *error)
{
    const scale_setup *setup = &bench->setup;
    *ARRAY_PUSH(bench->members) = (scale_member){.role = PROCESS_DIRECTOR, .id = 1};
    for (uint32_t index = 0; index < setup->keepers; index++)
        *ARRAY_PUSH(bench->members) =
            (scale_member){.role = PROCESS_KEEPER, .id = KEEPER_ADDRESS + 2 * (index + 1)};
    for (uint32_t index = 0; index < setup->nodes; index++)
        *ARRAY_PUSH(bench->members) = (scale_member){.role = PROCESS_NODE, .id = 2 + index};
    for (uint32_t index = 0; index < setup->mirrors; index++)
        *ARRAY_PUSH(bench->members) = (scale_member){.role = PROCESS_MIRROR,
                                                     .id = MIRROR_ADDRESS_BIT + 10000 + index,
                                                     .checks = index < CHECKING_MIRRORS};
    for (uint32_t index = 0; index < bench->members.count; index++) {
        if (!member_start(&bench->members.items[index], setup, error))
            return false;
    }
    return true;
}

json_t *bench_scale(const scale_run *run, throng_error *error)
{
    g_autofree char *folder = g_dir_make_tmp("throng-bench-XXXXXX", NULL);
    if (!folder) {
        error_set(error, THRONG_FAILED, "cannot make a temporary folder");
        return NULL;
    }
    double side = sqrt(open_world_share * run->players * square_metres_each);
    g_autofree char *settings = g_strdup_printf("bounds=[0, 0, %.0f, %.0f]", side, side);
    scale_bench bench = {.run = run,
                         .setup = {.folder = folder, .settings = settings},
                         .bar.label = "Measuring",
                         .whole_seconds = 2 + (double)run->players / joins_a_second(run) +
                                          settling_seconds + run->seconds + checking_seconds};
    if (run->has_outage)
        bench.whole_seconds += outage_seconds + (double)run->players / joins_a_second(run);
    choose_counts(run, &bench.setup);
    for (uint32_t account = 1; account <= run->players * (1 + spare_share); account++)
        g_queue_push_tail(&bench.away, GUINT_TO_POINTER(account));
    bool ok = redis_trio_start(&bench.redis, folder, error);
    bench.setup.log = bench.redis.address;
    json_t *result = ok && start_members(&bench, error) ? measure(&bench, error) : NULL;
    progress_clear(&bench.bar);
    for (uint32_t index = 0; index < bench.members.count; index++)
        member_stop(&bench.members.items[index]);
    redis_trio_stop(&bench.redis);
    file_remove_folder(folder);
    g_queue_clear(&bench.away);
    free(bench.members.items);
    free(bench.departures.items);
    return result;
}
