#include "sim/harm.h"

enum { MOST_SHARDS = 10, LONGEST_US = 2500000, LEAST_MENDING_US = 600000 };

static uint32_t draw(harm_plan *harm, uint32_t limit)
{
    return (uint32_t)random_below(harm->random, limit);
}

static stand_process *any_process(harm_plan *harm)
{
    return harm->stand->processes.items[draw(harm, harm->stand->processes.count)];
}

/* Up to an hour, either way. */
static int64_t draw_clock_error_us(harm_plan *harm)
{
    int64_t seconds = (int64_t)draw(harm, 7201) - 3600;
    return seconds * 1000000 >> draw(harm, 12);
}

static void harm_process(harm_plan *harm, stand_process *process)
{
    process->log_delay_us = draw(harm, 3) * draw(harm, 30000);
    process->push_loss = draw(harm, 3) ? 0 : 0.03;
    process->drift_ppm = (int32_t)draw(harm, 2 * MOST_DRIFT_PPM + 1) - MOST_DRIFT_PPM;
    process->wall_error_us = draw_clock_error_us(harm);
}

void harm_draw_cluster(rng *random, stand_options *options)
{
    options->zones = 1 + random_below(random, 4);
    options->nodes = 2 + random_below(random, 2);
    options->mirrors = 1U << random_below(random, 3); /* Four keep to territories. */
    options->keepers = random_below(random, 3);
    options->log_servers = 1 + random_below(random, MOST_LOG_SERVERS);
}

void harm_begin(harm_plan *harm)
{
    test_stand *stand = harm->stand;
    if (draw(harm, 2))
        stand_add(stand, PROCESS_DIRECTOR);
    for (uint32_t index = 0; index < stand->processes.count; index++)
        harm_process(harm, stand->processes.items[index]);
}

void harm_player(harm_plan *harm, stand_player *player)
{
    player->down.loss = draw(harm, 4) * 0.1;
    player->down.duplication = 0.05;
    player->down.most_delay_us = draw(harm, 120000);
    player->up = player->down;
}

/* Asks for a random change. Most make no sense for the layout of the moment, and are refused. */
static bool change_layout(harm_plan *harm, throng_director *director)
{
    const layout *plan = director_get_layout(director);
    uint32_t index = draw(harm, plan->shards.count);
    uint32_t shard = plan->shards.items[index].id;
    uint32_t next = plan->shards.items[(index + 1) % plan->shards.count].id;
    bool room = plan->shards.count < MOST_SHARDS;
    uint32_t added;
    switch (draw(harm, 8)) {
    case 0:
        return room && director_split(director, shard, &added, NULL);
    case 1:
        return room && director_add_replica(director, shard, &added, NULL);
    case 2:
        return director_merge(director, shard, next, NULL);
    case 3:
        return director_merge(director, next, shard, NULL);
    case 4:
    case 5:
        return director_remove_replica(director, shard, NULL);
    case 6:
        return director_move(director, shard, 0, NULL);
    default:
        return director_drain(director, any_process(harm)->id, NULL);
    }
}

/* Every shard runs, on a node that is alive, under a director that could refill the log. */
static bool is_mended(const test_stand *stand)
{
    const throng_director *director = stand_director(stand);
    if (!director || !director_can_act(director))
        return false;
    const layout *plan = director_get_layout(director);
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *shard = &plan->shards.items[index];
        const shard_status *status = director_shard_status(director, shard);
        if (!status || !status->running || shard->custody.holder_count ||
            !stand_node_of(stand, shard->id))
            return false;
    }
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        const stand_process *process = stand->processes.items[index];
        if (stand->now_us <
            MAX(process->paused_until_us, process->cut_off_until_us) + LEAST_MENDING_US)
            return false;
    }
    for (uint32_t server = 0; server < MOST_LOG_SERVERS; server++) {
        if (stand->now_us < stand->down_until_us[server] + LEAST_MENDING_US)
            return false;
    }
    return true;
}

static void note_mending(harm_plan *harm)
{
    uint64_t last_us = MAX(harm->crashed_us, harm->lost_us);
    if (last_us && harm->stand->now_us > last_us + LEAST_MENDING_US && is_mended(harm->stand)) {
        harm->crashed_us = 0;
        harm->lost_us = 0;
    }
}

bool harm_may_crash(const harm_plan *harm)
{
    return harm->is_cruel || (!harm->lost_us && !harm->ambush_us);
}

static void crash(harm_plan *harm, stand_process *victim)
{
    process_role role = victim->role;
    bool is_writer = role == PROCESS_NODE || role == PROCESS_DIRECTOR;
    if (is_writer && !harm_may_crash(harm))
        return;
    harm->crashed_us = is_writer ? harm->stand->now_us : harm->crashed_us;
    stand_crash(victim);
    harm_process(harm, stand_add(harm->stand, role));
    harm->counts->crashes++;
}

static void lose_log(harm_plan *harm, bool everywhere, uint32_t most_down_us)
{
    test_stand *stand = harm->stand;
    if (!harm->is_cruel && harm->crashed_us)
        return;
    uint32_t chosen = draw(harm, stand->options.log_servers);
    for (uint32_t server = 0; server < stand->options.log_servers; server++) {
        if (!everywhere && server != chosen)
            continue;
        stand_lose_server(stand, server);
        stand->down_until_us[server] = stand->now_us + draw(harm, most_down_us + 1);
    }
    harm->lost_us = stand->now_us;
    harm->counts->log_losses++;
}

/* A node, and perhaps the director, sleep until they have been replaced. They wake just as the log
   is lost, while the rest are cut off for a moment. */
static void lay_ambush(harm_plan *harm)
{
    test_stand *stand = harm->stand;
    stand_process *node = stand_node_of(stand, 1 + draw(harm, 3));
    if (harm->ambush_us || !node)
        return;
    bool with_director = draw(harm, 2);
    harm->ambush_us = stand->now_us + 1400000 + with_director * 1200000 + draw(harm, 400000);
    node->paused_until_us = harm->ambush_us;
    for (uint32_t index = 0; with_director && index < stand->processes.count; index++) {
        stand_process *process = stand->processes.items[index];
        if (process->director && process->director == stand_director(stand))
            process->paused_until_us = harm->ambush_us;
    }
    harm->counts->pauses++;
}

static void cut_off(stand_process *process, uint64_t until_us, uint32_t spared_servers)
{
    process->cut_off_until_us = until_us;
    process->spared_servers = spared_servers;
}

static void spring_ambush(harm_plan *harm)
{
    test_stand *stand = harm->stand;
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        stand_process *process = stand->processes.items[index];
        if (process->paused_until_us != harm->ambush_us && !process->mirror)
            cut_off(process, stand->now_us + 300000 + draw(harm, 900000), 0);
    }
    harm->ambush_us = 0;
    lose_log(harm, true, 0);
}

static void partition(harm_plan *harm, const stand_process *victim, uint64_t until_us)
{
    bool everyone = draw(harm, 5) == 0;
    uint32_t spared_servers = draw(harm, 2) ? 0 : draw(harm, 1 << MOST_LOG_SERVERS);
    for (uint32_t index = 0; index < harm->stand->processes.count; index++) {
        if (everyone || harm->stand->processes.items[index] == victim)
            cut_off(harm->stand->processes.items[index], until_us, spared_servers);
    }
    harm->counts->partitions++;
}

/* As after a power cut. */
static void lose_everything(harm_plan *harm)
{
    test_stand *stand = harm->stand;
    g_autoptr(GArray) roles = g_array_new(FALSE, FALSE, sizeof(process_role));
    while (stand->processes.count) {
        g_array_append_val(roles, stand->processes.items[0]->role);
        stand_crash(stand->processes.items[0]);
    }
    lose_log(harm, true, 0);
    for (guint index = 0; index < roles->len; index++)
        harm_process(harm, stand_add(stand, g_array_index(roles, process_role, index)));
}

void harm_do(harm_plan *harm)
{
    test_stand *stand = harm->stand;
    note_mending(harm);
    if (harm->ambush_us && stand->now_us >= harm->ambush_us)
        spring_ambush(harm);
    stand_process *victim = any_process(harm);
    uint64_t until_us = stand->now_us + draw(harm, LONGEST_US);
    uint32_t roll = draw(harm, 2000);
    if (roll < 6) {
        crash(harm, victim);
    } else if (roll < 10) {
        victim->paused_until_us = until_us;
        harm->counts->pauses++;
    } else if (roll < 14) {
        partition(harm, victim, until_us);
    } else if (roll < 18) {
        lose_log(harm, draw(harm, 4) == 0, draw(harm, 2) * LONGEST_US / 2);
    } else if (roll < 20) {
        lay_ambush(harm);
    } else if (roll < 22 && harm->is_cruel) {
        lose_everything(harm);
    } else if (roll < 24) {
        stand->store_down_until_us = until_us;
    } else if (roll < 32) {
        victim->wall_error_us = draw_clock_error_us(harm);
        harm->counts->clock_steps++;
    } else if (roll < 72 && stand_director(stand)) {
        harm->counts->changes += change_layout(harm, stand_director(stand));
    } else if (roll < 200 && harm->is_cruel && victim->director) {
        director_give_up(victim->director, NULL);
    }
}

void harm_end(harm_plan *harm)
{
    test_stand *stand = harm->stand;
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        stand->processes.items[index]->paused_until_us = 0;
        stand->processes.items[index]->cut_off_until_us = 0;
    }
    memset(stand->down_until_us, 0, sizeof stand->down_until_us);
    stand->store_down_until_us = 0;
    harm_process(harm, stand_add(stand, PROCESS_NODE));
    harm_process(harm, stand_add(stand, PROCESS_MIRROR));
}
