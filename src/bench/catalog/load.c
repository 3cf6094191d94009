/* A request is timed from when it was due, so a wait for a free client or for this thread counts
   against the server. The generator's own CPU time is given too, since they share the cores. */
#include "bench/catalog/load.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/histogram.h"
#include "platform/launch/local.h"

#include <curl/curl.h>
#include <math.h>
#include <sys/epoll.h>

enum { PATIENCE_S = 60 };

typedef struct load_client {
    CURL *curl;
    GString *reply;
    uint32_t player;
    bool is_busy, is_answering;
    uint64_t due_us;
} load_client;

typedef struct load {
    load_target *target;
    const load_shape *shape;
    CURLM *transfers;
    struct curl_slist *headers;
    int events; /* An epoll. */
    load_client clients[LOAD_MOST_CLIENTS];
    uint32_t busy;
    uint64_t begun, pairs;
    histogram latency_us;
    throng_error error;
} load;

static size_t keep_text(char *text, size_t size, size_t count, void *reply)
{
    g_string_append_len(reply, text, (gssize)(size * count));
    return size * count;
}

/* curl_multi_perform would visit every transfer at every turn, and cost more than the server. */
static int watch_socket(CURL *curl, curl_socket_t socket, int wanted, void *context, void *unused)
{
    (void)curl, (void)unused;
    const load *run = context;
    struct epoll_event event = {.data.fd = socket};
    event.events = (wanted & CURL_POLL_IN ? EPOLLIN : 0) | (wanted & CURL_POLL_OUT ? EPOLLOUT : 0);
    if (wanted == CURL_POLL_REMOVE)
        epoll_ctl(run->events, EPOLL_CTL_DEL, socket, NULL);
    else if (epoll_ctl(run->events, EPOLL_CTL_ADD, socket, &event) != 0)
        epoll_ctl(run->events, EPOLL_CTL_MOD, socket, &event);
    return 0;
}

static void open_client(load *run, load_client *client)
{
    client->curl = curl_easy_init();
    client->reply = g_string_new(NULL);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, run->headers);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, keep_text);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, client->reply);
    curl_easy_setopt(client->curl, CURLOPT_PRIVATE, client);
    curl_easy_setopt(client->curl, CURLOPT_PROXY, "");
    curl_easy_setopt(client->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT, (long)PATIENCE_S);
}

static load *load_open(load_target *target, const load_shape *shape)
{
    load *run = g_new0(load, 1);
    run->target = target;
    run->shape = shape;
    run->events = epoll_create1(EPOLL_CLOEXEC);
    run->headers = curl_slist_append(NULL, "Authorization: Bearer " BENCH_ADMIN_KEY);
    run->headers = curl_slist_append(run->headers, "Content-Type: application/json");
    run->transfers = curl_multi_init();
    curl_multi_setopt(run->transfers, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(run->transfers, CURLMOPT_SOCKETDATA, run);
    curl_multi_setopt(run->transfers, CURLMOPT_MAXCONNECTS, (long)shape->clients);
    for (uint32_t index = 0; index < shape->clients; index++)
        open_client(run, &run->clients[index]);
    return run;
}

static void load_close(load *run)
{
    for (uint32_t index = 0; index < run->shape->clients; index++) {
        curl_multi_remove_handle(run->transfers, run->clients[index].curl);
        curl_easy_cleanup(run->clients[index].curl);
        g_string_free(run->clients[index].reply, TRUE);
    }
    curl_multi_cleanup(run->transfers);
    curl_slist_free_all(run->headers);
    close(run->events);
    g_free(run);
}

/* Takes the reference. */
static void post(load *run, load_client *client, const char *route, const char *argument,
                 json_t *body)
{
    g_autofree char *url =
        g_strconcat("http://", run->target->address, "/v1/puzzles/", route, argument, NULL);
    g_autofree char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    g_string_truncate(client->reply, 0);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_COPYPOSTFIELDS, text);
    curl_multi_add_handle(run->transfers, client->curl);
}

static bool is_playing(const load *run, uint32_t player)
{
    for (uint32_t index = 0; index < run->shape->clients; index++) {
        if (run->clients[index].is_busy && run->clients[index].player == player)
            return true;
    }
    return false;
}

static void begin_pair(load *run, uint64_t due_us)
{
    load_client *client = run->clients;
    while (client->is_busy)
        client++;
    uint32_t player;
    do
        player = run->shape->first_player + random_below(&run->target->random, run->shape->players);
    while (is_playing(run, player));
    client->player = player;
    client->due_us = due_us;
    client->is_busy = true;
    client->is_answering = false;
    post(run, client, "next", "",
         json_pack("{so ss}", "player", json_sprintf("player-%u", player), "kind", "lunar"));
    run->begun++;
    run->busy++;
}

static void answer_offer(load *run, load_client *client)
{
    load_target *target = run->target;
    json_auto_t *offer = json_loads(client->reply->str, 0, NULL);
    catalog_begin(target->library, STORE_READ);
    known_puzzle puzzle = bench_look_up(target->bench, target->library, offer);
    catalog_commit(target->library, &run->error);
    client->is_answering = true;
    post(run, client, "attempts/", json_string_value(json_object_get(offer, "attempt")),
         bench_answer(&puzzle, bench_skill_of(client->player), &target->random));
}

static void take_reply(load *run, CURL *curl, CURLcode result)
{
    load_client *client;
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_PRIVATE, &client);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_multi_remove_handle(run->transfers, curl);
    if (result != CURLE_OK || status != 200) {
        error_set(&run->error, THRONG_FAILED, "a request failed: %s",
                  result == CURLE_OK ? client->reply->str : curl_easy_strerror(result));
        return;
    }
    uint64_t now_us = clock_monotonic_us();
    histogram_add(&run->latency_us, now_us - client->due_us);
    client->due_us = now_us;
    if (!client->is_answering) {
        answer_offer(run, client);
        return;
    }
    client->is_busy = false;
    run->pairs++;
    run->busy--;
}

static void exchange(load *run)
{
    int left;
    /* This sends the requests that were just added. */
    curl_multi_socket_action(run->transfers, CURL_SOCKET_TIMEOUT, 0, &left);
    bool has_replies = (uint32_t)left < run->busy;
    struct epoll_event ready[LOAD_MOST_CLIENTS];
    int count = epoll_wait(run->events, ready, LOAD_MOST_CLIENTS, has_replies ? 0 : 1);
    for (int index = 0; index < count; index++)
        curl_multi_socket_action(run->transfers, ready[index].data.fd, 0, &left);
    const CURLMsg *ended = curl_multi_info_read(run->transfers, &left);
    for (; ended; ended = curl_multi_info_read(run->transfers, &left))
        take_reply(run, ended->easy_handle, ended->data.result);
}

static void begin_due_pairs(load *run, uint64_t start_us, uint64_t now_us)
{
    const load_shape *shape = run->shape;
    while (run->busy < MIN(shape->clients, shape->players)) {
        uint64_t due_us = now_us;
        if (shape->rate)
            due_us = start_us + (uint64_t)((double)run->begun * 1e6 / shape->rate);
        if (due_us > now_us)
            return;
        begin_pair(run, due_us);
    }
}

json_t *load_measure(load_target *target, const load_shape *shape, throng_error *error)
{
    load *run = load_open(target, shape);
    double server_s = local_cpu_seconds(target->server);
    double own_s = clock_process_cpu_seconds();
    uint64_t start_us = clock_monotonic_us();
    uint64_t end_us = start_us + (uint64_t)(shape->seconds * 1e6);
    uint64_t now_us = start_us;
    for (; (run->busy || now_us < end_us) && !run->error.code; now_us = clock_monotonic_us()) {
        if (now_us < end_us)
            begin_due_pairs(run, start_us, now_us);
        exchange(run);
    }
    server_s = local_cpu_seconds(target->server) - server_s;
    own_s = clock_process_cpu_seconds() - own_s;
    double pairs = (double)MAX(run->pairs, 1);
    json_auto_t *row = json_pack(
        "{ss si so so si si}", "load", shape->name, "pairs_per_second",
        (int)lround(pairs * 1e6 / (double)(now_us - start_us)), "p50_ms",
        catalog_rounded((double)histogram_quantile(&run->latency_us, 0.5) / 1e3), "p99_ms",
        catalog_rounded((double)histogram_quantile(&run->latency_us, 0.99) / 1e3),
        "server_cpu_us_per_pair", (int)lround(server_s * 1e6 / pairs), "generator_cpu_us_per_pair",
        (int)lround(own_s * 1e6 / pairs));
    *error = run->error;
    load_close(run);
    return error->code ? NULL : json_incref(row);
}
