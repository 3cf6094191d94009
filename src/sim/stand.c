#include "sim/stand_parts.h"

#include "base/clock.h"
#include "cluster/log/memory_log.h"

enum { MOST_STREAMS_LOST = 128 };

static stopwatch_reading read_stopwatch(void)
{
    uint64_t cpu_us = (uint64_t)(clock_thread_cpu_seconds() * 1e6);
    return (stopwatch_reading){.wall_us = cpu_us, .cpu_us = cpu_us};
}

store *stand_open_store(throng_error *error)
{
    const store_options options = {
        .component = "world", .migrations = keeper_migrations, .in_memory = true};
    return store_open(&options, error);
}

void stand_print_game_line(uint32_t shard, uint64_t tick, const char *line)
{
    g_printerr("shard %u, tick %" G_GUINT64_FORMAT ": %s\n", shard, tick, line);
}

static bool recall_from_store(void *user, layout *plan, saved_world *saved)
{
    stand_process *process = user;
    const loaded_game *game = game_find(releases_finder_of(process), plan->releases.running.number);
    return keeper_recall(process->stand->options.kept, game, plan, saved, NULL);
}

static bool has_other_director(const stand_process *process)
{
    for (uint32_t index = 0; index < process->stand->processes.count; index++) {
        if (process->stand->processes.items[index]->director)
            return true;
    }
    return false;
}

static void start_role(stand_process *process)
{
    stand_options *options = &process->stand->options;
    const process_status identity = {.role = process->role, .id = process->id, .host = "stand"};
    process->game = process->stand->running;
    process->loaded = process->stand->releases.count;
    if (process->role == PROCESS_NODE) {
        process->node = node_create(&(node_options){
            .game = process->game,
            .releases = releases_finder_of(process),
            .log = &process->service,
            .identity = identity,
            .hooks = {.log = options->log, .trail = &process->trail, .broken = options->broken},
            .stopwatch = options->timed ? read_stopwatch : NULL,
        });
    } else if (process->role == PROCESS_MIRROR) {
        process->mirror = mirror_create(&(mirror_options){
            .game = process->game,
            .releases = releases_finder_of(process),
            .link = slow_link_open(&process->service, (log_waker){0}),
            .identity = identity,
            .transport = players_transport,
            .least_lead_us = STAND_STEP_US,
            .first_number = options->first_number,
        });
    } else if (process->role == PROCESS_KEEPER) {
        process->deputy =
            deputy_create(process->game, &process->service, options->kept, process->id);
        process->porter = porter_create(process->game, &process->service, options->kept, &identity);
    } else {
        process->director = director_create(&(director_options){
            .game = process->game,
            .releases = releases_finder_of(process),
            .link = slow_link_open(&process->service, (log_waker){0}),
            .id = process->id,
            .zones = options->zones,
            .seed = options->seed,
            .first_tick = options->first_tick,
            .recall = options->kept ? recall_from_store : options->recall,
            .user = options->kept ? process : options->user,
            .has_company = has_other_director(process),
            .broken = options->broken,
        });
    }
}

static uint32_t next_id(test_stand *stand, process_role role)
{
    stand->last_id++;
    if (role == PROCESS_KEEPER)
        return KEEPER_ADDRESS | 1U << 30 | 2 * stand->last_id;
    return stand->last_id | (role == PROCESS_MIRROR ? MIRROR_ADDRESS_BIT : 0);
}

stand_process *stand_add(test_stand *stand, process_role role)
{
    uint32_t id = next_id(stand, role);
    stand_process *process = g_new(stand_process, 1);
    *process = (stand_process){
        .service.open = slow_link_open,
        .stand = stand,
        .role = role,
        .id = id,
        /* Its machine has been up for anything from no time to two years. */
        .monotonic_us =
            random_mix(stand->options.seed + stand->last_id) >> (18 + stand->last_id % 3 * 14),
    };
    *ARRAY_PUSH(stand->processes) = process;
    start_role(process);
    return process;
}

static void stop_role(stand_process *process)
{
    players_note_crash(process);
    g_clear_pointer(&process->keeper, keeper_destroy);
    g_clear_pointer(&process->porter, porter_destroy);
    g_clear_pointer(&process->deputy, deputy_destroy);
    g_clear_pointer(&process->director, director_destroy);
    g_clear_pointer(&process->node, node_destroy);
    g_clear_pointer(&process->mirror, mirror_destroy);
}

/* As its host does when the world has begun again, or a supervisor when it has exited. */
static void restart_role(stand_process *process)
{
    stop_role(process);
    process->id = next_id(process->stand, process->role);
    process->has_crashed = false;
    start_role(process);
}

void stand_lose_server(test_stand *stand, uint32_t server)
{
    log_link *link = stand->log->open(stand->log, (log_waker){0});
    const throng_director *director = stand_director(stand);
    if (director && stand->options.sabotage == SABOTAGE_VOID)
        link->log->enter(link, director_get_layout(director)->nonce);
    for (uint32_t stream = 0; stream < MOST_STREAMS_LOST; stream++) {
        if (slow_link_server_of(stand, stream) != server)
            continue;
        if (stand->options.sabotage == SABOTAGE_VOID)
            memory_log_lose_tail(link, stream, 3);
        else
            memory_log_lose(link, stream);
    }
    link->log->close(link);
}

void stand_crash(stand_process *process)
{
    test_stand *stand = process->stand;
    stop_role(process);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        if (stand->processes.items[index] != process)
            stand->processes.items[kept++] = stand->processes.items[index];
    }
    stand->processes.count = kept;
    g_free(process);
}

static bool is_awake(const stand_process *process)
{
    return process->stand->now_us >= process->paused_until_us;
}

uint64_t stand_clock_us(const stand_process *process)
{
    if (process->stand->options.sabotage == SABOTAGE_WALL_CLOCK)
        return process->stand->now_us + (uint64_t)process->wall_error_us;
    return process->monotonic_us;
}

uint64_t stand_world_us(const stand_process *process)
{
    return process->director ? director_world_us(process->director, stand_clock_us(process))
                             : mirror_world_us(process->mirror, stand_clock_us(process));
}

stand_process *stand_active_director(const test_stand *stand)
{
    for (uint32_t index = stand->processes.count; index-- > 0;) {
        stand_process *process = stand->processes.items[index];
        if (process->director && is_awake(process) &&
            director_get_state(process->director) == DIRECTOR_ACTIVE)
            return process;
    }
    return NULL;
}

throng_director *stand_director(const test_stand *stand)
{
    const stand_process *process = stand_active_director(stand);
    return process ? process->director : NULL;
}

throng_keeper *stand_keeper(const test_stand *stand)
{
    const stand_process *process = stand_active_director(stand);
    return process ? process->keeper : NULL;
}

stand_process *stand_node_of(const test_stand *stand, uint32_t shard)
{
    const throng_director *director = stand_director(stand);
    const layout_shard *planned =
        director ? layout_find_shard(director_get_layout(director), shard) : NULL;
    for (uint32_t index = 0; planned && index < stand->processes.count; index++) {
        if (stand->processes.items[index]->id == planned->node)
            return stand->processes.items[index];
    }
    return NULL;
}

static term_verdict claim_term(const stand_process *process, term_claim claim)
{
    test_stand *stand = process->stand;
    if (stand->options.sabotage == SABOTAGE_TERM)
        return TERM_GRANTED;
    if (stand->now_us < stand->store_down_until_us)
        return TERM_UNKNOWN;
    if (process->keeper)
        return keeper_claim_term(process->keeper, claim);
    if (!term_claim_holds(claim, stand->term))
        return TERM_REFUSED;
    stand->term = claim.epoch;
    return TERM_GRANTED;
}

static void run_director(stand_process *process)
{
    const stand_options *options = &process->stand->options;
    director_set_date(process->director,
                      process->stand->now_us +
                          (uint64_t)(options->date_offset_us + process->wall_error_us));
    director_update(process->director, stand_clock_us(process));
    if (!director_is_in_charge(process->director)) {
        g_clear_pointer(&process->keeper, keeper_destroy);
        g_clear_pointer(&process->porter, porter_destroy);
    } else if (options->kept && !process->porter) {
        process->porter = porter_create(process->game, &process->service, options->kept, NULL);
        if (!options->has_own_keeper)
            process->keeper = keeper_create(process->game, &process->service, options->kept);
    }
    if (process->keeper)
        keeper_update(process->keeper, stand_clock_us(process), process->stand->now_us);
    if (process->keeper && keeper_get_status(process->keeper)->missed_a_save)
        director_begin_again(process->director);
    term_claim claim;
    term_verdict verdict =
        director_wants_term(process->director, &claim) ? claim_term(process, claim) : TERM_UNKNOWN;
    if (verdict != TERM_UNKNOWN)
        director_take_term(process->director, claim.epoch, verdict == TERM_GRANTED);
}

static void run_node(stand_process *process)
{
    bool is_timed = process->stand->options.timed;
    process->cpu_seconds -= is_timed ? clock_thread_cpu_seconds() : 0;
    node_update(process->node, stand_clock_us(process));
    process->cpu_seconds += is_timed ? clock_thread_cpu_seconds() : 0;
}

static bool has_ended(const stand_process *process)
{
    return process->has_crashed ||
           (process->director && process->stand->releases.count &&
            director_get_state(process->director) == DIRECTOR_FAILED) ||
           (process->node && node_is_lost(process->node)) ||
           (process->mirror && mirror_is_lost(process->mirror)) ||
           (process->deputy && porter_is_lost(process->porter)) ||
           (process->keeper && keeper_get_status(process->keeper)->superseded);
}

void stand_step(test_stand *stand)
{
    stand->now_us += STAND_STEP_US;
    slow_links_advance(stand);
    releases_read_log(stand);
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        stand_process *process = stand->processes.items[index];
        process->monotonic_us += STAND_STEP_US + process->drift_ppm / (1000000 / STAND_STEP_US);
        if (has_ended(process))
            restart_role(process);
        if (is_awake(process))
            releases_tend(process);
        if (process->director && is_awake(process) && stand->now_us % DIRECTOR_POLL_US == 0)
            run_director(process);
        if (process->porter && is_awake(process))
            porter_update(process->porter, stand_clock_us(process), stand->now_us);
        if (process->deputy && is_awake(process))
            deputy_update(process->deputy, stand_clock_us(process));
        if (process->node && is_awake(process))
            run_node(process);
    }
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        if (stand->processes.items[index]->mirror && is_awake(stand->processes.items[index]))
            players_run_mirror(stand->processes.items[index]);
    }
    uint64_t into_tick_us = (stand->now_us - stand->founded_us) % stand->options.game->tick_us;
    players_advance(stand, into_tick_us < STAND_STEP_US);
}

void stand_run_ticks(test_stand *stand, uint32_t ticks)
{
    uint32_t tick_us = stand->options.game->tick_us;
    uint64_t end_us =
        stand->founded_us + ((stand->now_us - stand->founded_us) / tick_us + ticks) * tick_us;
    while (stand->now_us < end_us)
        stand_step(stand);
}

static bool is_up(const test_stand *stand)
{
    const throng_director *director = stand_director(stand);
    return director && director_is_healthy(director) &&
           director_get_layout(director)->mirrors.count == MAX(stand->options.mirrors, 1);
}

test_stand *stand_create(const stand_options *options)
{
    test_stand *stand = g_new(test_stand, 1);
    *stand = (test_stand){.options = *options,
                          .now_us = STAND_START_US,
                          .random = random_stream(options->seed, 0),
                          .log = memory_log_create(),
                          .running = options->game};
    if (options->kept)
        stand_follow_store(options->game, options->kept);
    stand_add(stand, PROCESS_DIRECTOR);
    for (uint32_t count = 0; count < MAX(options->nodes, 1); count++)
        stand_add(stand, PROCESS_NODE);
    for (uint32_t count = 0; count < MAX(options->mirrors, 1); count++)
        stand_add(stand, PROCESS_MIRROR);
    for (uint32_t count = 0; count < options->keepers; count++)
        stand_add(stand, PROCESS_KEEPER);
    while (!stand_director(stand))
        stand_step(stand);
    stand->founded_us = stand->now_us;
    while (!is_up(stand))
        stand_run_ticks(stand, 1);
    return stand;
}

void stand_destroy(test_stand *stand)
{
    while (stand->processes.count)
        stand_crash(stand->processes.items[0]);
    players_release(stand);
    slow_links_release(stand);
    releases_forget(stand);
    stand->log->destroy(stand->log);
    free(stand->processes.items);
    free(stand->batch.items);
    g_free(stand);
}
