#include "cluster/steering/sim/fleet.h"

/* Of each step's costs. Assumed. */
static const double noise = 0.015;

static const double cell_km2 =
    (double)CROWD_SIDE_METRES * CROWD_SIDE_METRES / WORLD_CELLS / WORLD_CELLS / 1e6;
static const double view_km2 = M_PI * 0.1 * 0.1;

void fleet_add(fleet *servers, uint32_t hoster, uint32_t tag, double ready_s)
{
    uint32_t id = ++servers->last_id | (tag_role(tag) == PROCESS_MIRROR ? MIRROR_ADDRESS_BIT : 0);
    *ARRAY_PUSH(servers->servers) =
        (model_server){.tag = tag, .id = id, .hoster = hoster, .ready_s = ready_s};
}

uint32_t fleet_remove(fleet *servers, uint32_t tag)
{
    for (uint32_t index = 0; index < servers->servers.count; index++) {
        model_server removed = servers->servers.items[index];
        if (removed.tag == tag) {
            servers->servers.items[index] = servers->servers.items[--servers->servers.count];
            return removed.total;
        }
    }
    return 0;
}

model_server *fleet_find(const fleet *servers, uint32_t id)
{
    for (uint32_t index = 0; index < servers->servers.count; index++) {
        if (servers->servers.items[index].id == id)
            return &servers->servers.items[index];
    }
    return NULL;
}

void fleet_release(fleet *servers)
{
    for (uint32_t index = 0; index < servers->shard_ticks.capacity; index++)
        g_free(servers->shard_ticks.entries[index].value);
    free(servers->shard_ticks.entries);
    free(servers->servers.items);
    free(servers->out.items);
}

/* Returns the time that a tick took. */
static double add_ticks(fleet *servers, const model_server *host, tick_stats *stats, double cost_us,
                        double step_s)
{
    double ticks = step_s * 1e6 / servers->game->tick_us;
    cost_us *= 1 + noise * random_normal(&servers->random);
    double took_us = cost_us * servers->slowdown[host->hoster];
    stats->wall.count += (uint64_t)ticks;
    stats->cpu_us += (uint64_t)(cost_us * ticks);
    stats->wall.total_us += (uint64_t)(took_us * ticks);
    return took_us / 1e3;
}

/* Without borders. */
static double cell_cost_us(double players)
{
    double lone_us = model_costs.zone.player_us / model_costs.border_factor;
    double crowding_us = model_costs.zone_player_us_at_1000_a_km2 / cell_km2 / 1000;
    return players * (lone_us + crowding_us * players);
}

double fleet_log_ms(double streams, double players)
{
    return (model_costs.log.fixed_us * streams + model_costs.log.player_us * players) / 1e3;
}

static int first_row_from(float edge)
{
    return (int)ceil(
        fmin(fmax(edge * (double)WORLD_CELLS / CROWD_SIDE_METRES - 0.5, 0), WORLD_CELLS));
}

/* Adds a zone's cells to a status, and returns its cost. */
static double fill_zone(const layout *plan, const layout_shard *zone, const modelled_crowd *crowd,
                        double playing, shard_status *shard, process_status *status)
{
    uint32_t replicas = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++)
        replicas += !plan->shards.items[index].closing &&
                    rectangle_equal(plan->shards.items[index].region, zone->region);
    double cost_us = 0;
    double counted = 0;
    double own = playing / replicas;
    for (int row = first_row_from(zone->region.min_y); row < first_row_from(zone->region.max_y);
         row++) {
        for (int column = first_row_from(zone->region.min_x),
                 end = first_row_from(zone->region.max_x);
             column < end; column++) {
            double share = crowd->shares[row * WORLD_CELLS + column];
            cost_us += cell_cost_us(playing * share);
            counted += own * share;
            uint32_t whole = (uint32_t)counted - shard->connected;
            *ARRAY_PUSH(status->cells) = (cell_count){
                .cell = row * WORLD_CELLS + column, .players = whole, .entities = whole};
            shard->connected += whole;
        }
    }
    shard->cell_count = status->cells.count - shard->first_cell;
    shard->entities = shard->connected;
    shard->players = shard->connected;
    return cost_us * model_costs.border_factor / replicas;
}

/* Returns its players. */
static double run_node(fleet *servers, model_server *node, const layout *plan,
                       const modelled_crowd *crowd, double playing, double step_s,
                       process_status *status)
{
    double players = 0;
    node->busy_ms = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *planned = &plan->shards.items[index];
        if (planned->node != node->id)
            continue;
        shard_status shard = {.id = planned->id,
                              .epoch = planned->epoch,
                              .running = true,
                              .closed = planned->closing,
                              .revision = plan->revision,
                              .first_cell = status->cells.count};
        double cost_us = planned->role == SHARD_HOME || planned->role == SHARD_DIRECTORY
                             ? role_cost_us(model_costs.home, playing)
                             : model_costs.zone.fixed_us;
        if (planned->role == SHARD_ZONE && !planned->closing)
            cost_us += fill_zone(plan, planned, crowd, playing, &shard, status);
        uint64_t key = (uint64_t)planned->id << 32 | planned->epoch;
        tick_stats *ticks = id_map_get(&servers->shard_ticks, key);
        if (!ticks) {
            ticks = g_new0(tick_stats, 1);
            id_map_put(&servers->shard_ticks, key, ticks);
        }
        node->busy_ms += add_ticks(servers, node, ticks, cost_us, step_s);
        shard.ticks = *ticks;
        *ARRAY_PUSH(status->shards) = shard;
        players += shard.connected;
    }
    return players;
}

fleet_outcome fleet_work(fleet *servers, const layout *plan, const modelled_crowd *crowd,
                         double step_s)
{
    double limit_ms = servers->game->tick_us / 1e3 * servers->policy->busy;
    double playing = 0;
    for (uint32_t index = 0; index < servers->servers.count; index++)
        playing += servers->servers.items[index].total;
    double squares = 0;
    double unbordered_us = role_cost_us(model_costs.home, playing);
    for (int cell = 0; cell < WORLD_CELLS * WORLD_CELLS; cell++) {
        squares += crowd->shares[cell] * crowd->shares[cell];
        unbordered_us += cell_cost_us(playing * crowd->shares[cell]);
    }
    role_cost mirror = model_costs.mirror;
    mirror.player_us += model_costs.mirror_update_us * playing * squares / cell_km2 * view_km2;
    double capacity = (limit_ms * 1e3 - mirror.fixed_us) / mirror.player_us;
    fleet_outcome outcome = {
        .mirror_capacity = fmin(capacity, servers->policy->players_per_mirror),
        .unbordered_load =
            fmax(unbordered_us / 1e3 / limit_ms, playing / servers->policy->players_per_shard),
        .playing = playing,
        .busy_ms.keeper = role_cost_us(model_costs.keeper, playing) / 1e3,
        .busy_ms.log = fleet_log_ms(plan->shards.count + plan->mirrors.count, playing)};

    servers->out.count = 0;
    for (uint32_t index = 0; index < servers->servers.count; index++) {
        model_server *each = &servers->servers.items[index];
        if (each->ready_s > servers->now_s)
            continue;
        process_status status = {.role = tag_role(each->tag),
                                 .id = each->id,
                                 .host = "model",
                                 .tag = each->tag,
                                 .players = each->total};
        g_strlcpy(status.region, servers->policy->hosters[each->hoster].region,
                  sizeof status.region);
        double players = each->total;
        if (status.role == PROCESS_NODE)
            players = run_node(servers, each, plan, crowd, playing, step_s, &status);
        else
            each->busy_ms =
                add_ticks(servers, each, &each->beats, role_cost_us(mirror, players), step_s);
        outcome.busy_ms.nodes += status.role == PROCESS_NODE ? each->busy_ms : 0;
        outcome.busy_ms.mirrors += status.role == PROCESS_MIRROR ? each->busy_ms : 0;
        outcome.overloaded += each->busy_ms > limit_ms ? players : 0;
        status.beats = each->beats;
        status.quality = (play_quality){
            .latency_ms = 0,
            .contracts = each->total,
            .too_slow = each->busy_ms > servers->game->tick_us / 1e3 ? each->total : 0};
        status_write(&status, &servers->out);
        status_release(&status);
    }
    servers->link->log->push(servers->link, DIRECTOR_ADDRESS,
                             cursor_over(servers->out.items, servers->out.count));
    outcome.overloaded = fmin(outcome.overloaded, playing);
    return outcome;
}
