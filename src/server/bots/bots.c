#include "server/bots/bots.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/random.h"
#include "c/state.h"
#include "model/game/game.h"
#include "model/wire/packet.h"
#include "platform/net/web_client.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    /* A tick is cut in this many slices, and each bot thinks in one of them. */
    SLICES = 8,
    /* This many bots look for snapshots in every slice, to time inputs finely. */
    ALWAYS_LISTENING = 64,
    JOINS_AT_ONCE = 128,
    RETRY_US = 250000,
};

typedef struct bot {
    uint32_t number;
    throng_client *client;
    void *memory;
    char *credential;
    web_request *joining;
    uint64_t next_join_us;
    bool given_up;
    throng_id avatar;
    uint64_t last_us;
    uint64_t inputs_sent, inputs_timed;
    uint64_t inputs_dropped; /* With an avatar that was lost. */
    uint32_t sent_ms[MAX_PENDING_INPUTS];
} bot;

struct throng_bots {
    bots_options options;
    throng_bot mind;
    void *module;
    bot *bots;
    CURLM *joins;
    uint32_t joins_under_way;
    uint32_t tick_us;
    bots_results results;
    pthread_t thread;
    atomic_bool stopping;
};

static void note_error(throng_bots *swarm, const char *message)
{
    if (!swarm->results.first_error.code)
        error_set(&swarm->results.first_error, THRONG_FAILED, "%s", message);
}

static void begin_join(throng_bots *swarm, bot *joiner)
{
    static const char *const names[] = {"Ash",   "Birch", "Cedar", "Elm",   "Fern", "Hazel", "Ivy",
                                        "Larch", "Moss",  "Reed",  "Rowan", "Sage", "Yew"};
    g_autofree char *name =
        g_strdup_printf("%s %u", names[joiner->number % COUNT_OF(names)], joiner->number);
    joiner->joining =
        web_request_create(swarm->options.url, "v1/join", NULL,
                           json_pack("{ss ss*}", "name", name, "credential", joiner->credential));
    curl_easy_setopt(joiner->joining->curl, CURLOPT_PRIVATE, joiner);
    curl_multi_add_handle(swarm->joins, joiner->joining->curl);
    swarm->joins_under_way++;
}

static json_t *end_request(throng_bots *swarm, bot *joiner, CURLcode result, throng_error *error)
{
    curl_multi_remove_handle(swarm->joins, joiner->joining->curl);
    swarm->joins_under_way--;
    return web_request_finish(g_steal_pointer(&joiner->joining), result, error);
}

static void finish_join(throng_bots *swarm, bot *joiner, CURLcode result, uint64_t now_us)
{
    throng_error error = {THRONG_INVALID, "the server's answer has no connect_token"};
    const char *token;
    const char *credential;
    json_t *answer = end_request(swarm, joiner, result, &error);
    if (answer &&
        !json_unpack(answer, "{ss ss}", "connect_token", &token, "credential", &credential) &&
        throng_client_connect(joiner->client, token, &error)) {
        g_free(joiner->credential);
        joiner->credential = g_strdup(credential);
    } else {
        joiner->given_up = error.code == THRONG_INVALID;
        note_error(swarm, error.message);
    }
    joiner->next_join_us = now_us + RETRY_US;
    json_decref(answer);
}

static void advance_joins(throng_bots *swarm, uint64_t now_us)
{
    int count;
    curl_multi_perform(swarm->joins, &count);
    for (const CURLMsg *done; (done = curl_multi_info_read(swarm->joins, &count));) {
        char *joiner;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &joiner);
        finish_join(swarm, (bot *)joiner, done->data.result, now_us);
    }
}

static void time_inputs(throng_bots *swarm, bot *each, uint64_t now_us)
{
    uint32_t now_ms = (uint32_t)(now_us / 1000);
    uint64_t applied =
        throng_client_count(each->client, THRONG_COUNT_INPUTS_APPLIED) + each->inputs_dropped;
    for (; each->inputs_sent < throng_client_count(each->client, THRONG_COUNT_INPUTS_SENT);
         each->inputs_sent++)
        each->sent_ms[each->inputs_sent % MAX_PENDING_INPUTS] = now_ms;
    for (; each->inputs_timed < applied; each->inputs_timed++)
        histogram_add(&swarm->results.input_latency_ms,
                      now_ms - each->sent_ms[each->inputs_timed % MAX_PENDING_INPUTS]);
}

static void note_avatar(throng_bots *swarm, bot *each)
{
    throng_id avatar = throng_client_avatar(each->client);
    if (each->avatar && avatar != each->avatar) {
        swarm->results.avatars_lost++;
        each->inputs_sent = throng_client_count(each->client, THRONG_COUNT_INPUTS_SENT);
        each->inputs_timed = each->inputs_sent;
        each->inputs_dropped =
            each->inputs_sent - throng_client_count(each->client, THRONG_COUNT_INPUTS_APPLIED);
    }
    each->avatar = avatar;
    swarm->tick_us = (uint32_t)round(throng_client_tick_seconds(each->client) * 1e6);
}

static void update(throng_bots *swarm, bot *each, bool thinks, uint64_t now_us)
{
    int32_t before = throng_client_state(each->client);
    if (before == THRONG_CLIENT_PLAYING) {
        swarm->results.seconds_played += (double)(now_us - each->last_us) * 1e-6;
        if (thinks)
            swarm->mind.think(each->client, each->memory, each->number,
                              random_stream(swarm->options.seed, each->number).state);
        while (thinks && throng_client_next_event(each->client).field)
            continue;
    }
    each->last_us = now_us;
    int32_t state = throng_client_update(each->client);
    if (state == THRONG_CLIENT_PLAYING)
        note_avatar(swarm, each);
    time_inputs(swarm, each, now_us);
    if (state >= THRONG_CLIENT_LOST && state != before) {
        note_error(swarm, throng_client_reason(each->client));
        swarm->results.reconnects += state == THRONG_CLIENT_LOST;
        each->given_up = state == THRONG_CLIENT_REFUSED;
    }
    if ((state == THRONG_CLIENT_IDLE || state == THRONG_CLIENT_LOST) && !each->joining &&
        !each->given_up && now_us >= each->next_join_us && swarm->joins_under_way < JOINS_AT_ONCE)
        begin_join(swarm, each);
}

static void *run(void *started)
{
    throng_bots *swarm = started;
    uint64_t due_us = clock_monotonic_us();
    /* A simulated link delivers only during an update. */
    uint32_t listening = link_has_faults(&swarm->options.simulated) ? UINT32_MAX : ALWAYS_LISTENING;
    for (uint32_t slice = 0; !swarm->stopping; slice = (slice + 1) % SLICES) {
        uint64_t now_us = clock_monotonic_us();
        for (uint32_t number = 0; number < swarm->options.count; number++) {
            if (number % SLICES == slice || number < listening)
                update(swarm, &swarm->bots[number], number % SLICES == slice, now_us);
        }
        if (swarm->joins_under_way)
            advance_joins(swarm, now_us);
        now_us = clock_monotonic_us();
        due_us = MAX(due_us + swarm->tick_us / SLICES, now_us - swarm->tick_us);
        if (due_us > now_us)
            g_usleep(due_us - now_us);
    }
    return NULL;
}

throng_bots *bots_start(const bots_options *options, throng_error *error)
{
    throng_bots *swarm = g_new0(throng_bots, 1);
    swarm->options = *options;
    swarm->mind = random_bot;
    if (options->module && !options->blind) {
        swarm->module = module_open(options->module, "throng_bot_module", &swarm->mind,
                                    sizeof swarm->mind, error);
        if (!swarm->module) {
            g_free(swarm);
            return NULL;
        }
    }
    swarm->tick_us = 40000;
    swarm->joins = curl_multi_init();
    swarm->bots = g_new0(bot, options->count);
    const throng_client_options client_options = {sizeof client_options, options->blind};
    for (uint32_t number = 0; number < options->count; number++) {
        throng_client *client = throng_client_create(&client_options, NULL);
        client->simulated = options->simulated;
        client->chance = random_stream(~options->seed, number);
        swarm->bots[number] = (bot){
            .number = number, .client = client, .memory = memory_new(1, swarm->mind.memory_size)};
    }
    pthread_create(&swarm->thread, NULL, run, swarm);
    return swarm;
}

static void retire(throng_bots *swarm, bot *each)
{
    bots_results *results = &swarm->results;
    bool playing = throng_client_state(each->client) == THRONG_CLIENT_PLAYING;
    results->connected += playing;
    results->errors += !playing + throng_client_count(each->client, THRONG_COUNT_MALFORMED);
    results->snapshots += throng_client_count(each->client, THRONG_COUNT_SNAPSHOTS);
    results->bytes += throng_client_count(each->client, THRONG_COUNT_BYTES);
    results->inputs += throng_client_count(each->client, THRONG_COUNT_INPUTS_APPLIED);
    results->corrections += throng_client_count(each->client, THRONG_COUNT_CORRECTIONS);
    if (each->joining)
        end_request(swarm, each, CURLE_ABORTED_BY_CALLBACK, NULL);
    throng_client_destroy(each->client);
    g_free(each->credential);
    free(each->memory);
}

void bots_finish(throng_bots *swarm, bots_results *results)
{
    swarm->stopping = true;
    pthread_join(swarm->thread, NULL);
    for (uint32_t number = 0; number < swarm->options.count; number++)
        retire(swarm, &swarm->bots[number]);
    if (results)
        *results = swarm->results;
    curl_multi_cleanup(swarm->joins);
    if (swarm->module)
        dlclose(swarm->module);
    g_free(swarm->bots);
    g_free(swarm);
}
