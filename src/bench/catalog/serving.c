/* A real `throng puzzle serve` under load, over loopback. */
#include "base/clock.h"
#include "base/error.h"
#include "base/progress.h"
#include "bench/catalog/load.h"
#include "content/catalog/records.h"
#include "platform/launch/local.h"
#include "platform/net/web_client.h"

#include <netinet/in.h>

enum { FLAT_OUT_CLIENTS = 64, COMMITTED_AT_ONCE = 20000, START_PATIENCE_S = 120 };

/* Gives each player a settled rating and one attempt, and each veteran thousands. */
static bool fill_players(const catalog_bench *bench, catalog *library, throng_error *error)
{
    rng random = random_stream(bench->seed, 2);
    progress bar = {"enrolling"};
    uint64_t pairs = 0;
    catalog_begin(library, STORE_WRITE);
    for (uint32_t player = 0; player < (uint32_t)bench->players; player++) {
        g_autofree char *name = g_strdup_printf("player-%u", player);
        player_record record;
        player_find(library, library->kinds, name, &record);
        if (!record.number) {
            record.skill = (glicko){.rating = bench_skill_of(player),
                                    .deviation = 80,
                                    .volatility = GLICKO_NEWCOMER.volatility};
            player_enrol(library, library->kinds, name, &record);
        }
        for (int64_t had = record.attempts; had < (player < VETERANS ? bench->veteran_puzzles : 1);
             had++) {
            bench_play(bench, library, name, bench_skill_of(player), &random);
            if (++pairs % COMMITTED_AT_ONCE != 0)
                continue;
            if (!catalog_commit(library, error))
                return false;
            catalog_begin(library, STORE_WRITE);
        }
        progress_show(&bar, (double)player / bench->players);
    }
    progress_clear(&bar);
    return catalog_commit(library, error);
}

static json_t *run_loads(load_target *target, throng_error *error)
{
    const catalog_bench *bench = target->bench;
    load_shape flat_out = {.name = "flat out",
                           .clients = FLAT_OUT_CLIENTS,
                           .first_player = VETERANS,
                           .players = bench->players - VETERANS,
                           .seconds = bench->seconds};
    load_shape steady = flat_out;
    steady.name = "steady";
    steady.clients = (uint32_t)CLAMP(bench->rate / 10, 2, LOAD_MOST_CLIENTS);
    steady.rate = bench->rate;
    load_shape alone = flat_out;
    alone.name = "one at a time";
    alone.clients = 1;
    alone.seconds = bench->seconds / 4;
    load_shape veterans = alone;
    veterans.name = "one at a time, veterans";
    veterans.first_player = 0;
    veterans.players = VETERANS;

    /* An empty journal owes the tables nothing, and would flatter the first load. This fills it. */
    json_auto_t *warm_up = load_measure(target, &flat_out, error);
    const load_shape shapes[] = {steady, flat_out, alone, veterans};
    json_auto_t *rows = json_array();
    for (size_t index = 0; warm_up && index < COUNT_OF(shapes); index++) {
        if (json_array_append_new(rows, load_measure(target, &shapes[index], error)))
            return NULL;
    }
    return warm_up ? json_incref(rows) : NULL;
}

static char *free_address(void)
{
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe >= 0 && bind(probe, (struct sockaddr *)&place, sizeof place) == 0)
        getsockname(probe, (struct sockaddr *)&place, &(socklen_t){sizeof place});
    close(probe);
    return g_strdup_printf("127.0.0.1:%u", ntohs(place.sin_port));
}

static bool start_server(local_process *server, const char *folder, const char *url,
                         throng_error *error)
{
    g_setenv("THRONG_ADMIN_KEY", BENCH_ADMIN_KEY, TRUE);
    g_unsetenv("THRONG_STORE");
    server->arguments = g_strdupv((char *[]){"puzzle", "serve", "--workers", "0", "--data",
                                             (char *)folder, "--http", (char *)url, NULL});
    if (!local_start(server, error))
        return false;
    for (int waited = 0; waited < START_PATIENCE_S * 20 && !local_has_ended(server, NULL);
         waited++) {
        json_auto_t *health = web_ask(url, "/healthz", NULL, NULL, NULL);
        if (health)
            return true;
        g_usleep(50000);
    }
    return error_set(error, THRONG_FAILED, "the server did not start");
}

/* By the puzzles' own twins, and not by the marks that should have prevented them. */
static json_t *count_attempts(catalog *library, throng_error *error)
{
    catalog_begin(library, STORE_READ);
    store_rows *row = STORE_QUERY(
        library->kept, "SELECT sum(times), sum(times - 1) FROM (SELECT count(*) AS times"
                       " FROM catalog_attempts a JOIN catalog_puzzles z ON z.number = a.puzzle"
                       " GROUP BY a.player, z.twin)");
    store_next(row);
    json_auto_t *counts = catalog_row_json(row, (const char *[]){"attempts", "repeats", NULL});
    return catalog_commit(library, error) ? json_incref(counts) : NULL;
}

json_t *bench_serving(const catalog_bench *bench, throng_error *error)
{
    g_autofree char *folder = g_build_filename(bench->folder, "serving", NULL);
    g_autoptr(catalog) library = bench_open_stocked(folder, bench->puzzles, bench->seed, error);
    if (!library || !fill_players(bench, library, error))
        return NULL;
    /* So that the set-up's writes are not the server's to wait for. */
    g_clear_pointer(&library, catalog_close);
    library = catalog_open(&(catalog_options){.folder = folder}, error);
    if (!library)
        return NULL;
    g_autofree char *url = free_address();
    local_process server = {0};
    load_target target = {.bench = bench,
                          .library = library,
                          .address = url,
                          .random = random_stream(bench->seed, clock_unix_us())};
    bool has_started = start_server(&server, folder, url, error);
    target.server = server.pid;
    json_auto_t *loads = has_started ? run_loads(&target, error) : NULL;
    local_stop(&server);
    json_t *figures = loads ? count_attempts(library, error) : NULL;
    if (figures)
        json_object_update_new(figures, json_pack("{si si si sO}", "puzzles", bench->puzzles,
                                                  "players", bench->players, "veterans_had",
                                                  bench->veteran_puzzles, "loads", loads));
    return figures;
}
