/* Costs are processor time, so that one core can stand in for many. Delays are simulated time. */
#include "bench/cluster.h"

#include "bench/crowd.h"

enum { ZONE_METRES = 1000, MEASURED_TICKS = 100, WARM_TICKS = 30, LOG_DELAY_US = 1000 };

enum { CACHE_BYTES = 32 << 20, DEPLOY_TICKS = 30, ENTITIES_A_PLAYER = 100 };

typedef struct shard_cost {
    uint32_t id, players;
    uint64_t cpu_us, ticks, bytes;
} shard_cost;

static GArray *read_costs(const test_stand *stand)
{
    const throng_director *director = stand_director(stand);
    const layout *plan = director_get_layout(director);
    GArray *costs = g_array_new(FALSE, FALSE, sizeof(shard_cost));
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const shard_status *status = director_shard_status(director, &plan->shards.items[index]);
        shard_cost cost = {.id = status->id,
                           .players = status->players,
                           .cpu_us = status->ticks.cpu_us,
                           .ticks = status->ticks.wall.count,
                           .bytes = status->bytes_appended};
        g_array_append_val(costs, cost);
    }
    return costs;
}

/* Adds the busiest shard's cost to a row, and returns it. */
static double measure_busiest(test_stand *stand, json_t *row)
{
    /* Mirrors are paused once everyone has joined, since only shards are measured. */
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        if (stand->processes.items[index]->mirror)
            stand->processes.items[index]->paused_until_us = UINT64_MAX;
    }
    stand_run_ticks(stand, WARM_TICKS);
    g_autoptr(GArray) before = read_costs(stand);
    /* Sixteen shards on one core push each other out of its cache, and one alone would not. So that
       rows can be compared, every tick starts with a cold one. */
    g_autofree uint8_t *filler = g_malloc0(CACHE_BYTES);
    for (int tick = 0; tick < MEASURED_TICKS; tick++) {
        for (size_t offset = 0; offset < CACHE_BYTES; offset += 64)
            ((volatile uint8_t *)filler)[offset]++;
        stand_run_ticks(stand, 1);
    }
    g_autoptr(GArray) after = read_costs(stand);
    double busiest_ms = 0;
    for (guint index = 0; index < after->len; index++) {
        shard_cost first = g_array_index(before, shard_cost, index);
        shard_cost last = g_array_index(after, shard_cost, index);
        double ticks = (double)(last.ticks - first.ticks);
        double tick_ms = (double)(last.cpu_us - first.cpu_us) / 1e3 / ticks;
        if (tick_ms <= busiest_ms)
            continue;
        busiest_ms = tick_ms;
        json_object_update_new(row, json_pack("{sf si sf}", "busiest_ms", tick_ms, "its_players",
                                              last.players, "its_frame_bytes",
                                              (double)(last.bytes - first.bytes) / ticks));
    }
    return busiest_ms;
}

static void add_scaling_row(json_t *rows, const loaded_game *game, uint32_t zones,
                            uint32_t replicas, uint32_t players)
{
    test_stand *stand =
        stand_create(&(stand_options){.game = game, .seed = 1, .zones = zones, .timed = true});
    uint32_t added;
    for (uint32_t count = 1; count < replicas; count++)
        director_add_replica(stand_director(stand), HOME_SHARD + 1, &added, NULL);
    bench_join(stand, players, 0);
    json_t *row = json_pack("{si si si}", "zones", zones, "replicas", replicas, "players", players);
    double busiest_ms = measure_busiest(stand, row);
    json_array_append_new(rows, row);
    double first_ms = json_real_value(json_object_get(json_array_get(rows, 0), "busiest_ms"));
    json_object_set_new(row, "ratio", json_real(busiest_ms / first_ms));
    stand_destroy(stand);
}

/* Every player sends an input each tick. Returns the most ticks that any took to show as applied.
 */
static uint64_t worst_input_ticks(test_stand *stand, uint32_t ticks)
{
    uint64_t worst = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        for (uint32_t index = 0; index < stand->players.count; index++) {
            throng_client *client = stand->players.items[index]->client;
            throng_client_begin_input(client, "pulse");
            throng_client_send_input(client);
            uint64_t waiting = throng_client_count(client, THRONG_COUNT_INPUTS_SENT) -
                               throng_client_count(client, THRONG_COUNT_INPUTS_APPLIED);
            worst = MAX(worst, waiting);
        }
        stand_run_ticks(stand, 1);
    }
    return worst;
}

static test_stand *create_small_cluster(const loaded_game *game, uint32_t zones)
{
    test_stand *stand =
        stand_create(&(stand_options){.game = game, .seed = 1, .zones = zones, .nodes = 3});
    for (uint32_t index = 0; index < stand->processes.count; index++)
        stand->processes.items[index]->log_delay_us = LOG_DELAY_US;
    bench_join(stand, 500, 0);
    worst_input_ticks(stand, WARM_TICKS);
    return stand;
}

/* Each is how much longer the worst input took than in a world of one zone. */
static json_t *measure_disturbances(const loaded_game *game)
{
    test_stand *stand = create_small_cluster(game, 1);
    uint64_t calm = worst_input_ticks(stand, MEASURED_TICKS);
    const uint32_t zone = HOME_SHARD + 1;
    uint32_t added = 0;
    director_split(stand_director(stand), zone, &added, NULL);
    uint64_t split = worst_input_ticks(stand, WARM_TICKS);
    uint64_t crossing = worst_input_ticks(stand, MEASURED_TICKS);
    director_move(stand_director(stand), added, 0, NULL);
    uint64_t move = worst_input_ticks(stand, WARM_TICKS);
    director_merge(stand_director(stand), zone, added, NULL);
    uint64_t merge = worst_input_ticks(stand, WARM_TICKS);
    stand_crash(stand_node_of(stand, zone));
    uint64_t death = worst_input_ticks(stand, MEASURED_TICKS);
    stand_destroy(stand);
    return json_pack("{si si si si sf}", "handoff_ticks", (int)(crossing - calm), "split_ticks",
                     (int)(split - calm), "merge_ticks", (int)(merge - calm), "move_ticks",
                     (int)(move - calm), "node_death_seconds",
                     (double)(death - calm) * game->tick_us * 1e-6);
}

/* The worst over some ticks: of inputs, and of the work that one node or mirror did in a tick. */
typedef struct holdup {
    uint64_t ticks;
    double node_ms, mirror_ms;
} holdup;

static holdup measure_holdup(test_stand *stand)
{
    holdup worst = {0};
    for (uint32_t tick = 0; tick < DEPLOY_TICKS; tick++) {
        for (uint32_t index = 0; index < stand->processes.count; index++)
            stand->processes.items[index]->cpu_seconds = 0;
        uint64_t ticks = worst_input_ticks(stand, 1);
        worst.ticks = MAX(worst.ticks, ticks);
        for (uint32_t index = 0; index < stand->processes.count; index++) {
            const stand_process *process = stand->processes.items[index];
            double *most = process->mirror ? &worst.mirror_ms : &worst.node_ms;
            *most = fmax(*most, process->cpu_seconds * 1e3);
        }
    }
    return worst;
}

static uint32_t count_connections(const test_stand *stand)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < stand->players.count; index++)
        count += stand->players.items[index]->connections;
    return count;
}

/* Takes the game. Work takes no simulated time, so what a node and a mirror spend is added. */
static json_t *measure_deploy(test_stand *stand, const char *change, loaded_game *game, holdup calm)
{
    uint32_t connections = count_connections(stand);
    stand_deploy(stand, game, false);
    holdup worst = measure_holdup(stand);
    if (!director_release_is_everywhere(stand_director(stand)) || stand->running != game)
        return json_pack("{ss ss}", "change", change, "error", "it did not finish");
    double ticks = (double)worst.ticks - (double)calm.ticks;
    double node_ms = fmax(0, worst.node_ms - calm.node_ms);
    double mirror_ms = fmax(0, worst.mirror_ms - calm.mirror_ms);
    return json_pack("{ss si si si sf sf sf si}", "change", change, "zones", stand->options.zones,
                     "players", stand->players.count, "added_ticks", (int)ticks, "node_ms", node_ms,
                     "mirror_ms", mirror_ms, "delay_ms",
                     ticks * game->tick_us / 1e3 + node_ms + mirror_ms, "reconnections",
                     count_connections(stand) - connections);
}

static bool add_deploy_rows(json_t *rows, uint32_t zones, uint32_t players, throng_error *error)
{
    g_autofree char *settings =
        g_strdup_printf("bounds=[0, 0, %1$f, %1$f]\nmax_players=1000000\nstrangers=%2$u",
                        ZONE_METRES * sqrt(zones), players * (ENTITIES_A_PLAYER - 1));
    loaded_game *first = game_load_bundled("views", settings, error);
    loaded_game *again = game_load_bundled("views", settings, error);
    loaded_game *next = game_load_bundled("next_views", settings, error);
    bool ok = first && again && next;
    if (ok) {
        test_stand *stand = stand_create(&(stand_options){
            first, .seed = 1, .zones = zones, .nodes = zones, .mirrors = zones / 4, .timed = true});
        for (uint32_t index = 0; index < stand->processes.count; index++)
            stand->processes.items[index]->log_delay_us = LOG_DELAY_US;
        bench_join(stand, players, 0);
        holdup calm = measure_holdup(stand);
        again->build++;
        json_array_append_new(rows, measure_deploy(stand, "code", g_steal_pointer(&again), calm));
        json_array_append_new(rows, measure_deploy(stand, "schema", g_steal_pointer(&next), calm));
        stand_destroy(stand);
    }
    game_free(first);
    game_free(again);
    game_free(next);
    return ok;
}

json_t *bench_deploys(uint32_t players, throng_error *error)
{
    json_auto_t *rows = json_array();
    bool ok =
        add_deploy_rows(rows, 4, players / 4, error) && add_deploy_rows(rows, 16, players, error);
    return ok ? json_pack("{sO}", "deploys", rows) : NULL;
}

json_t *bench_cluster(uint32_t players, throng_error *error)
{
    static const uint32_t zone_counts[] = {1, 2, 4, 16};
    json_t *result = json_pack("{s[] s[]}", "zoning", "replication");
    loaded_game *game = NULL;
    for (size_t index = 0; index < COUNT_OF(zone_counts); index++) {
        /* Views are no part of a shard's cost, so they are kept small. */
        game = bench_load_game(ZONE_METRES * sqrt(zone_counts[index]),
                               "thinking=30\nview_radius=10\nmax_players=1000000", error);
        if (game)
            add_scaling_row(json_object_get(result, "zoning"), game, zone_counts[index], 1,
                            players * zone_counts[index]);
        game_free(game);
    }
    game = bench_load_game(200, "thinking=30\nview_radius=10\nmax_players=1000000", error);
    if (!game) {
        json_decref(result);
        return NULL;
    }
    add_scaling_row(json_object_get(result, "replication"), game, 1, 1, players);
    add_scaling_row(json_object_get(result, "replication"), game, 1, 4, players);
    json_object_set_new(result, "added_input_latency", measure_disturbances(game));
    game_free(game);
    return result;
}
