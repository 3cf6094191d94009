/* A real `throng puzzle serve` under load, over loopback. */
#include "base/clock.h"
#include "base/error.h"
#include "base/histogram.h"
#include "base/progress.h"
#include "bench/catalog/catalog.h"
#include "bench/catalog/load_link.h"
#include "bench/catalog/players.h"
#include "content/catalog/player.h"
#include "platform/launch/local.h"
#include "platform/net/web_client.h"

#include <math.h>
#include <netinet/in.h>
#include <sys/epoll.h>

enum { VETERANS = 8, MOST_CLIENTS = 256, FLAT_OUT_CLIENTS = 64, COMMITTED_AT_ONCE = 20000 };
enum { START_PATIENCE_S = 120 };

#define ADMIN_KEY "bench"

/* The first few are the veterans. */
static double skill_of(uint32_t player)
{
    rng own = random_stream(1, player);
    return player < VETERANS ? 1100 + 100.0 * player : 1500 + 300 * random_normal(&own);
}

/* Gives each player a settled rating and one attempt, and each veteran thousands. */
static bool fill_players(const catalog_bench *bench, catalog *books, throng_error *error)
{
    rng random = random_stream(bench->seed, 2);
    progress bar = {"enrolling"};
    uint64_t pairs = 0;
    catalog_begin(books, STORE_WRITE);
    for (uint32_t player = 0; player < (uint32_t)bench->players; player++) {
        g_autofree char *name = g_strdup_printf("player-%u", player);
        player_record record;
        record_read(books, books->kinds, name, &record);
        if (!record.number) {
            record.skill = (glicko){skill_of(player), 80, GLICKO_NEWCOMER.volatility};
            record_enrol(books, books->kinds, name, &record);
        }
        for (int64_t had = record.attempts; had < (player < VETERANS ? bench->veteran_puzzles : 1);
             had++) {
            bench_play(bench, books, name, skill_of(player), &random);
            if (++pairs % COMMITTED_AT_ONCE != 0)
                continue;
            if (!catalog_commit(books, error))
                return false;
            catalog_begin(books, STORE_WRITE);
        }
        progress_show(&bar, (double)player / bench->players);
    }
    progress_clear(&bar);
    return catalog_commit(books, error);
}

typedef struct load_shape {
    const char *name;
    uint32_t clients;
    double rate; /* Pairs a second, begun on time whether or not earlier ones have ended; or 0. */
    uint32_t first_player, players;
} load_shape;

typedef struct load_client {
    load_link link;
    uint32_t player;
    bool is_busy, is_answering;
    uint64_t due_us;
} load_client;

typedef struct load {
    const catalog_bench *bench;
    catalog *books;
    address server;
    int events; /* An epoll. */
    rng random;
    load_client clients[MOST_CLIENTS];
    uint32_t busy;
    uint64_t begun, pairs;
    histogram latency_us;
    throng_error error;
} load;

static void send_request(load *run, load_client *client, const char *path, json_t *body)
{
    load_link_post(&client->link, path, ADMIN_KEY, body, &run->error);
}

static bool is_playing(const load *run, uint32_t player)
{
    for (const load_client *client = run->clients; client < run->clients + MOST_CLIENTS; client++) {
        if (client->is_busy && client->player == player)
            return true;
    }
    return false;
}

static void begin_pair(load *run, const load_shape *shape, uint64_t due_us)
{
    /* In turn, so that no connection stays idle. */
    load_client *client = &run->clients[run->begun % shape->clients];
    while (client->is_busy)
        client = &run->clients[(client - run->clients + 1) % shape->clients];
    uint32_t player;
    do
        player = shape->first_player + random_below(&run->random, shape->players);
    while (is_playing(run, player));
    client->player = player;
    client->due_us = due_us;
    client->is_busy = true;
    client->is_answering = false;
    send_request(
        run, client, "/v1/puzzles/next",
        json_pack("{so ss}", "player", json_sprintf("player-%u", player), "kind", "lunar"));
    run->begun++;
    run->busy++;
}

static void take_reply(load *run, load_client *client)
{
    json_auto_t *reply = NULL;
    if (!load_link_read(&client->link, &reply, &run->error) || !reply)
        return;
    uint64_t now_us = clock_monotonic_us();
    histogram_add(&run->latency_us, now_us - client->due_us);
    if (client->is_answering) {
        client->is_busy = false;
        run->pairs++;
        run->busy--;
        return;
    }
    catalog_begin(run->books, STORE_READ);
    known_puzzle puzzle = bench_look_up(run->bench, run->books, reply);
    catalog_commit(run->books, &run->error);
    g_autofree char *path = g_strconcat("/v1/puzzles/attempts/",
                                        json_string_value(json_object_get(reply, "attempt")), NULL);
    client->is_answering = true;
    client->due_us = now_us;
    send_request(run, client, path, bench_answer(&puzzle, skill_of(client->player), &run->random));
}

static void exchange(load *run)
{
    struct epoll_event ready[MOST_CLIENTS];
    int count = epoll_wait(run->events, ready, MOST_CLIENTS, 1);
    for (int index = 0; index < count; index++)
        take_reply(run, ready[index].data.ptr);
}

/* New ones for each load, since the server closes those that stay idle. */
static void connect_clients(load *run, uint32_t count)
{
    for (load_client *client = run->clients; client < run->clients + count; client++) {
        if (load_link_open(&client->link, &run->server, &run->error))
            epoll_ctl(run->events, EPOLL_CTL_ADD, client->link.socket,
                      &(struct epoll_event){EPOLLIN, {client}});
    }
}

static double cpu_seconds_of(GPid process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static json_t *measure(load *run, const load_shape *shape, double seconds, GPid server)
{
    connect_clients(run, shape->clients);
    run->begun = run->pairs = 0;
    run->latency_us = (histogram){0};
    double cpu_s = cpu_seconds_of(server);
    uint64_t start_us = clock_monotonic_us();
    uint64_t now_us = start_us;
    for (uint64_t end_us = start_us + (uint64_t)(seconds * 1e6);
         (run->busy || now_us < end_us) && !run->error.code; now_us = clock_monotonic_us()) {
        while (now_us < end_us && run->busy < MIN(shape->clients, shape->players)) {
            uint64_t due_us =
                shape->rate ? start_us + (uint64_t)(run->begun * 1e6 / shape->rate) : now_us;
            if (due_us > now_us)
                break;
            begin_pair(run, shape, due_us);
        }
        exchange(run);
    }
    for (uint32_t index = 0; index < shape->clients; index++)
        close(run->clients[index].link.socket);
    double pairs = (double)MAX(run->pairs, 1);
    return json_pack("{ss si so so si}", "load", shape->name, "pairs_per_second",
                     (int)lround(pairs * 1e6 / (double)(now_us - start_us)), "p50_ms",
                     catalog_rounded(histogram_quantile(&run->latency_us, 0.5) / 1e3), "p99_ms",
                     catalog_rounded(histogram_quantile(&run->latency_us, 0.99) / 1e3),
                     "server_cpu_us_per_pair",
                     (int)lround((cpu_seconds_of(server) - cpu_s) * 1e6 / pairs));
}

static json_t *run_loads(const catalog_bench *bench, catalog *books, const char *url, GPid server,
                         throng_error *error)
{
    uint32_t others = bench->players - VETERANS;
    const load_shape shapes[] = {
        {"steady", (uint32_t)CLAMP(bench->rate / 10, 2, MOST_CLIENTS), bench->rate, VETERANS,
         others},
        {"flat out", FLAT_OUT_CLIENTS, 0, VETERANS, others},
        {"one at a time", 1, 0, VETERANS, others},
        {"one at a time, veterans", 1, 0, 0, VETERANS},
    };
    g_autofree load *run = g_new0(load, 1);
    *run = (load){bench, books, .events = epoll_create1(EPOLL_CLOEXEC),
                  .random = random_stream(bench->seed, clock_unix_us())};
    address_parse(url, &run->server, NULL);
    json_decref(measure(run, &shapes[1], bench->seconds / 10, server));
    json_auto_t *rows = json_array();
    for (size_t index = 0; index < COUNT_OF(shapes); index++) {
        double seconds = shapes[index].clients > 1 ? bench->seconds : bench->seconds / 4;
        json_array_append_new(rows, measure(run, &shapes[index], seconds, server));
    }
    close(run->events);
    *error = run->error;
    return error->code ? NULL : json_incref(rows);
}

static char *free_address(void)
{
    struct sockaddr_in place = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe >= 0 && bind(probe, (struct sockaddr *)&place, sizeof place) == 0)
        getsockname(probe, (struct sockaddr *)&place, &(socklen_t){sizeof place});
    close(probe);
    return g_strdup_printf("127.0.0.1:%u", ntohs(place.sin_port));
}

static bool start_server(local_process *server, const char *folder, const char *url,
                         throng_error *error)
{
    g_setenv("THRONG_ADMIN_KEY", ADMIN_KEY, TRUE);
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

/* By the puzzles' own twins, and not by the key that should have prevented them. */
static json_t *count_attempts(catalog *books, throng_error *error)
{
    catalog_begin(books, STORE_READ);
    store_rows *row = STORE_QUERY(
        books->kept, "SELECT sum(times), sum(times - 1) FROM (SELECT count(*) AS times"
                     " FROM catalog_attempts a JOIN catalog_puzzles z ON z.number = a.puzzle"
                     " GROUP BY a.player, z.twin)");
    store_next(row);
    json_auto_t *counts = catalog_row_json(row, (const char *[]){"attempts", "repeats", NULL});
    return catalog_commit(books, error) ? json_incref(counts) : NULL;
}

json_t *bench_serving(const catalog_bench *bench, throng_error *error)
{
    g_autofree char *folder = g_build_filename(bench->folder, "serving", NULL);
    g_autoptr(catalog) books = bench_open_stocked(folder, bench->puzzles, bench->seed, error);
    if (!books || !fill_players(bench, books, error))
        return NULL;
    /* So that the set-up's writes are not the server's to wait for. */
    g_clear_pointer(&books, catalog_close);
    if (!(books = catalog_open(&(catalog_options){folder}, error)))
        return NULL;
    g_autofree char *url = free_address();
    local_process server = {0};
    json_auto_t *loads = start_server(&server, folder, url, error)
                             ? run_loads(bench, books, url, server.pid, error)
                             : NULL;
    local_stop(&server);
    json_t *figures = loads ? count_attempts(books, error) : NULL;
    if (figures)
        json_object_update_new(figures, json_pack("{si si si sO}", "puzzles", bench->puzzles,
                                                  "players", bench->players, "veterans_had",
                                                  bench->veteran_puzzles, "loads", loads));
    return figures;
}
