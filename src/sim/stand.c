#include "sim/stand_parts.h"

#include "base/clock.h"

static stopwatch_reading read_stopwatch(void)
{
    uint64_t cpu_us = (uint64_t)(clock_thread_cpu_seconds() * 1e6);
    return (stopwatch_reading){cpu_us, cpu_us};
}

stand_process *stand_add(test_stand *stand, process_role role)
{
    const stand_options *options = &stand->options;
    stand_process *process = *ARRAY_PUSH(stand->processes) = g_new(stand_process, 1);
    uint32_t id = ++stand->last_id | (role == PROCESS_MIRROR ? MIRROR_ADDRESS_BIT : 0);
    *process = (stand_process){{slow_link_open}, stand, role, id};
    const process_status identity = {role, id, .host = "stand"};
    if (role == PROCESS_NODE)
        process->node = node_create(&(node_options){options->game,
                                                    &process->service,
                                                    identity,
                                                    {options->log},
                                                    options->timed ? read_stopwatch : NULL});
    else if (role == PROCESS_MIRROR)
        process->mirror = mirror_create(
            &(mirror_options){options->game, slow_link_open(&process->service, (log_waker){0}),
                              identity, players_transport, options->first_number});
    else
        process->director = director_create(&(director_options){
            options->game, slow_link_open(&process->service, (log_waker){0}), id, options->zones,
            options->seed, STAND_START_US - options->first_tick * options->game->tick_us,
            .recall = options->recall, .user = options->user});
    return process;
}

void stand_crash(stand_process *process)
{
    test_stand *stand = process->stand;
    players_note_crash(process);
    director_destroy(process->director);
    node_destroy(process->node);
    mirror_destroy(process->mirror);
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

throng_director *stand_director(const test_stand *stand)
{
    for (uint32_t index = stand->processes.count; index-- > 0;) {
        const stand_process *process = stand->processes.items[index];
        if (process->director && is_awake(process) &&
            director_get_state(process->director) == DIRECTOR_ACTIVE)
            return process->director;
    }
    return NULL;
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

void stand_step(test_stand *stand)
{
    stand->now_us += STAND_STEP_US;
    slow_links_advance(stand);
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        stand_process *process = stand->processes.items[index];
        if (process->director && is_awake(process) && stand->now_us % DIRECTOR_POLL_US == 0)
            director_update(process->director, stand->now_us);
        if (process->node && is_awake(process))
            node_update(process->node, stand->now_us);
    }
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        if (stand->processes.items[index]->mirror && is_awake(stand->processes.items[index]))
            players_run_mirror(stand->processes.items[index]);
    }
    players_advance(stand, (stand->now_us - STAND_START_US) % stand->options.game->tick_us <
                               STAND_STEP_US);
}

void stand_run_ticks(test_stand *stand, uint32_t ticks)
{
    uint32_t tick_us = stand->options.game->tick_us;
    uint64_t end_us =
        STAND_START_US + ((stand->now_us - STAND_START_US) / tick_us + ticks) * tick_us;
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
    *stand = (test_stand){*options, STAND_START_US, random_stream(options->seed, 0),
                          memory_log_create()};
    stand_add(stand, PROCESS_DIRECTOR);
    for (uint32_t count = 0; count < MAX(options->nodes, 1); count++)
        stand_add(stand, PROCESS_NODE);
    for (uint32_t count = 0; count < MAX(options->mirrors, 1); count++)
        stand_add(stand, PROCESS_MIRROR);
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
    stand->log->destroy(stand->log);
    free(stand->processes.items);
    free(stand->batch.items);
    g_free(stand);
}
