#include "server/state.h"

#include "base/clock.h"
#include "base/error.h"

#include <sodium.h>
#include <unistd.h>

enum { UPKEEP_MS = 100, WAITING_MS = 5, PLAYERS_BETWEEN_READS = 128 };
/* Inputs wait this long for others, since each batch costs Redis a run of the script. */
enum { FLUSH_MS = 2 };
enum { QUIET_WAIT_MS = 2000, STOP_PATIENCE_SECONDS = 10 };

static void begin_world(throng_host *host);
static void end_world(throng_host *host);

static void fail(throng_host *host)
{
    host->failed = true;
    end_world(host);
}

static void begin_again(throng_host *host)
{
    g_printerr("throng: the log has lost the world, which will start again\n");
    end_world(host);
    begin_world(host);
}

static void wake_at(uv_timer_t *timer, uv_timer_cb callback, uint64_t when_us)
{
    uint64_t now_us = clock_unix_us();
    uv_update_time(timer->loop);
    /* Never 0, with which libuv would run the timer again before it looks at any socket. */
    uv_timer_start(timer, callback, when_us > now_us ? (when_us - now_us + 999) / 1000 : 1, 0);
}

static bool recall_world(void *user, layout *plan, buffer *messages)
{
    throng_host *host = user;
    bool ok = keeper_recall(host->kept, host->game, plan, messages, &host->error);
    if (ok && messages->count)
        g_printerr("throng: %s goes on from its last save\n", host->game->name);
    return ok;
}

/* Returns false if the store will not have this world. */
static bool tend_keeper(throng_host *host)
{
    if (!director_is_in_charge(host->director)) {
        keeper_thread_stop(g_steal_pointer(&host->keeper_thread), false, NULL);
    } else if (!host->keeper_thread) {
        g_autofree char *url = host_url(host);
        host->keeper_thread = keeper_thread_start(&host->options, host->kept, url);
    }
    keeper_status status = keeper_thread_status(host->keeper_thread);
    if (status.superseded)
        host->error = status.problem;
    return !status.superseded;
}

static void on_director_timer(uv_timer_t *timer)
{
    throng_host *host = timer->data;
    director_update(host->director, clock_unix_us());
    positions_update(host);
    cockpit_update(host);
    director_state state = director_get_state(host->director);
    if (state == DIRECTOR_STANDING_BY && host->announced != state)
        g_printerr(
            "throng: the log holds a world; this director takes it over when no other is active\n");
    host->announced = state;
    if (state == DIRECTOR_LOST) {
        begin_again(host);
    } else if (state == DIRECTOR_MISMATCHED) {
        error_set(&host->error, THRONG_INVALID,
                  "the log holds a world with another schema, map or tick rate; stop it cleanly "
                  "and start with --from-save, or use another Redis database");
        fail(host);
    } else if (state == DIRECTOR_FAILED || !tend_keeper(host)) {
        fail(host);
    }
}

static void measure_usage(throng_host *host, process_usage *usage)
{
    uint64_t now_us = clock_monotonic_us();
    size_t bytes = 0;
    if (now_us - host->usage_us < STATUS_INTERVAL_US / 2)
        return;
    host->usage_us = now_us;
    uv_resident_set_memory(&bytes);
    *usage = (process_usage){(uint64_t)(clock_thread_cpu_seconds() * 1e6), bytes};
}

static void on_node_timer(uv_timer_t *timer)
{
    throng_host *host = timer->data;
    measure_usage(host, &node_get_identity(host->node)->usage);
    wake_at(timer, on_node_timer, node_update(host->node, clock_unix_us()));
    if (node_is_lost(host->node))
        begin_again(host);
}

static stopwatch_reading read_stopwatch(void)
{
    return (stopwatch_reading){clock_monotonic_us(), (uint64_t)(clock_thread_cpu_seconds() * 1e6)};
}

static void on_mirror_timer(uv_timer_t *timer)
{
    throng_host *host = timer->data;
    throng_mirror *mirror = host->mirror;
    stopwatch_reading began = read_stopwatch();
    uint64_t next_us = mirror_poll(mirror, clock_unix_us());
    if (mirror_is_beating(mirror)) {
        for (uint32_t served = 1; mirror_serve_next(mirror); served++) {
            if (served % PLAYERS_BETWEEN_READS == 0)
                udp_drain(host->udp);
        }
        stopwatch_reading ended = read_stopwatch();
        tick_stats_add(&mirror_get_status(mirror)->beats, ended.wall_us - began.wall_us,
                       ended.cpu_us - began.cpu_us, mirror_beat_was_late(mirror, clock_unix_us()));
    }
    wake_at(timer, on_mirror_timer, next_us);
    if (mirror_is_lost(mirror))
        begin_again(host);
}

static void on_news(uv_async_t *async)
{
    throng_host *host = async->data;
    if (host->mirror)
        on_mirror_timer(&host->mirror_timer);
}

static void wake_for_news(void *host)
{
    uv_async_send(&((throng_host *)host)->news);
}

static void on_flush_timer(uv_timer_t *timer)
{
    mirror_flush(((throng_host *)timer->data)->mirror);
}

static void before_waiting(uv_prepare_t *prepare)
{
    throng_host *host = prepare->data;
    unsigned dropped = host->udp ? udp_flush(host->udp) : 0;
    if (!host->mirror)
        return;
    mirror_get_status(host->mirror)->counters[DROP_UNSENT] += dropped;
    if (mirror_needs_flush(host->mirror) && !uv_is_active((uv_handle_t *)&host->flush_timer))
        uv_timer_start(&host->flush_timer, on_flush_timer, FLUSH_MS, 0);
}

static void on_upkeep_timer(uv_timer_t *timer)
{
    throng_host *host = timer->data;
    connections_upkeep(host);
    measure_usage(host, &mirror_get_status(host->mirror)->usage);
}

void host_log_game_line(uint32_t shard, uint64_t tick, const char *line)
{
    g_printerr("throng: shard %u, tick %" G_GUINT64_FORMAT ": %s\n", shard, tick, line);
}

/* Short, since operators type it. */
static process_status new_identity(const host_options *options, uint32_t bits)
{
    process_status identity = {.id = (100000 + randombytes_uniform(9900000)) | bits,
                               .pid = (uint32_t)getpid(),
                               .tag = options->tag};
    g_strlcpy(identity.region, options->region ? options->region : DEFAULT_REGION,
              sizeof identity.region);
    g_strlcpy(identity.host, g_get_host_name(), sizeof identity.host);
    return identity;
}

static bool load_game(throng_host *host, const layout *plan)
{
    const char *folder = host->options.folder ? host->options.folder : plan->folder;
    if (!host->game)
        host->game = host->own_game = game_load(folder, plan->settings, &host->error);
    return host->game &&
           (host->game->hash == plan->game_hash ||
            error_set(&host->error, THRONG_INVALID,
                      "%s has another schema, map or tick rate than the running world; "
                      "give it the director's files",
                      host->game->folder));
}

static void start_roles(throng_host *host, const layout *plan)
{
    if (host->options.node) {
        host->node = node_create(&(node_options){host->game,
                                                 host->log,
                                                 new_identity(&host->options, 0),
                                                 {host_log_game_line, &host->trail},
                                                 read_stopwatch});
        uv_timer_start(&host->node_timer, on_node_timer, 0, 0);
    }
    if (host->options.mirror) {
        connections_start(host, plan, new_identity(&host->options, MIRROR_ADDRESS_BIT),
                          host->log->open(host->log, (log_waker){wake_for_news, host}));
        uv_timer_start(&host->mirror_timer, on_mirror_timer, 0, 0);
        uv_timer_start(&host->upkeep_timer, on_upkeep_timer, UPKEEP_MS, UPKEEP_MS);
    }
}

/* A node or mirror learns its game and keys from the layout. */
static void await_layout(uv_timer_t *timer)
{
    throng_host *host = timer->data;
    log_news_list news = {0};
    layout plan = {0};
    bool lost = false;
    host->layout_link->log->poll(host->layout_link, &news);
    for (uint32_t index = 0; index < news.count; index++) {
        lost |= news.items[index].kind == NEWS_LOST;
        if (news.items[index].kind == NEWS_FRAME)
            layout_read(log_cursor(news.items[index].bytes), &plan, NULL);
    }
    if (lost) {
        begin_again(host);
    } else if (plan.shards.count && !load_game(host, &plan)) {
        fail(host);
    } else if (plan.shards.count) {
        uv_timer_stop(timer);
        host->layout_link->log->close(host->layout_link);
        host->layout_link = NULL;
        start_roles(host, &plan);
    } else if ((host->waited_ms += WAITING_MS) == QUIET_WAIT_MS) {
        g_printerr("throng: the log holds no world yet; waiting for 'throng director'\n");
    }
    log_news_release(&news);
    layout_release(&plan);
}

static void begin_world(throng_host *host)
{
    const host_options *options = &host->options;
    host->game = options->game;
    host->log =
        options->memory_log ? options->memory_log : redis_log_create(&host->loop, &options->redis);
    if (options->director) {
        director_options founding = {options->game,
                                     host->log->open(host->log, (log_waker){0}),
                                     randombytes_random(),
                                     options->zones,
                                     options->seed,
                                     .settings = options->settings,
                                     .recall = recall_world,
                                     .user = host,
                                     .is_steered = host->deck.policy.enabled};
        memcpy(founding.signing_key, options->keys.signing, sizeof founding.signing_key);
        host->director = director_create(&founding);
        cockpit_begin(host);
        uv_timer_start(&host->director_timer, on_director_timer, 0, DIRECTOR_POLL_US / 1000);
    }
    if (options->node || options->mirror) {
        host->waited_ms = 0;
        host->layout_link = host->log->open(host->log, (log_waker){0});
        host->layout_link->log->follow(host->layout_link, DIRECTOR_ADDRESS);
        uv_timer_start(&host->upkeep_timer, await_layout, 0, WAITING_MS);
    }
}

static void end_world(throng_host *host)
{
    uv_timer_stop(&host->director_timer);
    uv_timer_stop(&host->node_timer);
    uv_timer_stop(&host->mirror_timer);
    uv_timer_stop(&host->upkeep_timer);
    uv_timer_stop(&host->flush_timer);
    keeper_thread_stop(g_steal_pointer(&host->keeper_thread), false, NULL);
    if (host->mirror)
        connections_stop(host);
    g_clear_pointer(&host->node, node_destroy);
    positions_stop(host);
    cockpit_end(host);
    g_clear_pointer(&host->director, director_destroy);
    if (host->layout_link)
        host->layout_link->log->close(host->layout_link);
    if (host->log && host->log != host->options.memory_log)
        host->log->destroy(host->log);
    g_clear_pointer(&host->own_game, game_free);
    host->layout_link = NULL;
    host->log = NULL;
    host->game = NULL;
}

static void on_stop(uv_async_t *async)
{
    throng_host *host = async->data;
    if (!keeper_thread_stop(g_steal_pointer(&host->keeper_thread), true, &host->error))
        host->failed = true;
    end_world(host);
    http_server_close(host->http);
    udp_close(host->udp);
    void *handles[] = {&host->stop,        &host->news,          &host->director_timer,
                       &host->node_timer,  &host->mirror_timer,  &host->upkeep_timer,
                       &host->flush_timer, &host->before_waiting};
    for (size_t index = 0; index < COUNT_OF(handles); index++)
        uv_close(handles[index], NULL);
}

static puzzle_service *open_puzzles(const host_options *options)
{
    puzzle_service_options puzzles = {
        {options->data_folder, options->store_url, .seed = options->seed},
        options->keys.admin,
        .guests_per_second = options->game->guests ? options->game->joins_per_second : 0,
        .workers = 1};
    memcpy(puzzles.signing_key, options->keys.signing, sizeof puzzles.signing_key);
    return puzzle_service_open(&puzzles, NULL);
}

static bool open_sockets(throng_host *host, throng_error *error)
{
    const host_options *options = &host->options;
    if (options->director || options->mirror) {
        http_handlers handlers = connections_websocket_handlers(host);
        handlers.respond = routes_respond;
        handlers.router = host;
        host->http =
            http_server_open_secure(&host->loop, &options->http, &options->tls, &handlers, error);
        if (!host->http)
            return false;
        host->http_address = http_server_address(host->http);
        host->puzzles = options->director ? open_puzzles(options) : NULL;
    }
    if (options->mirror) {
        host->udp = udp_open(&host->loop, &options->udp, connections_receive_datagram, host, error);
        if (!host->udp)
            return false;
        host->udp_address = udp_address(host->udp);
    }
    return true;
}

throng_host *host_open(const host_options *options, throng_error *error)
{
    throng_host *host = g_new0(throng_host, 1);
    host->options = *options;
    host->connections = g_hash_table_new(NULL, NULL);
    uv_loop_init(&host->loop);
    uv_async_init(&host->loop, &host->stop, on_stop);
    uv_async_init(&host->loop, &host->news, on_news);
    uv_prepare_init(&host->loop, &host->before_waiting);
    uv_prepare_start(&host->before_waiting, before_waiting);
    host->stop.data = host->news.data = host->before_waiting.data = host;
    uv_timer_t *timers[] = {&host->director_timer, &host->node_timer, &host->mirror_timer,
                            &host->upkeep_timer, &host->flush_timer};
    for (size_t index = 0; index < COUNT_OF(timers); index++) {
        uv_timer_init(&host->loop, timers[index]);
        timers[index]->data = host;
    }
    if (open_sockets(host, error) &&
        (!options->director ||
         ((host->kept = keeper_open_store(options->store_url, options->data_folder, error)) &&
          cockpit_open(host, error))))
        return host;
    host_close(host, NULL);
    return NULL;
}

address host_http_address(const throng_host *host)
{
    return host->http_address;
}

char *host_url(const throng_host *host)
{
    address http = host->http_address;
    if (address_is_wildcard(&http))
        http = (address){{127, 0, 0, 1}, http.port, 4};
    return g_strdup_printf("http%s://%s/", host->options.tls.cert ? "s" : "",
                           address_format(&http).text);
}

static void *run(void *started)
{
    throng_host *host = started;
    if (host->options.node)
        host->watchdog = watchdog_start(&host->trail, &host->options);
    begin_world(host);
    uv_run(&host->loop, UV_RUN_DEFAULT);
    watchdog_stop(host->watchdog);
    return NULL;
}

void host_start(throng_host *host)
{
    host->started = pthread_create(&host->thread, NULL, run, host) == 0;
    if (!host->started) {
        error_set(&host->error, THRONG_FAILED, "cannot start a thread");
        host->failed = true;
    }
}

bool host_has_failed(throng_host *host)
{
    return host->failed;
}

/* A thread that is stuck in game code can be neither stopped nor left behind. */
static void await_thread(pthread_t thread)
{
    const struct timespec limit = {time(NULL) + STOP_PATIENCE_SECONDS};
    if (pthread_timedjoin_np(thread, NULL, &limit) == 0)
        return;
    g_printerr("throng: game code has hung; stopping without it\n");
    _exit(EXIT_FAILURE);
}

bool host_close(throng_host *host, throng_error *error)
{
    uv_async_send(&host->stop);
    if (host->started && host->options.node)
        await_thread(host->thread);
    else if (host->started)
        pthread_join(host->thread, NULL);
    else
        uv_run(&host->loop, UV_RUN_DEFAULT);
    puzzle_service_close(host->puzzles);
    cockpit_close(host);
    http_server_free(host->http);
    uv_loop_close(&host->loop);
    store_close(host->kept);
    bool ok = !host->failed;
    if (!ok && error)
        *error = host->error;
    g_hash_table_unref(host->connections);
    rate_release(&host->joins);
    g_free(host);
    return ok;
}
