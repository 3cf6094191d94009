#include "server/host.h"

#include "base/error.h"
#include "server/connections.h"
#include "server/director_host.h"
#include "server/keeper_host.h"
#include "server/layout_watch.h"
#include "server/mirror_host.h"
#include "server/node_host.h"
#include "server/release_host.h"

#include <sodium.h>
#include <unistd.h>

enum { STOP_PATIENCE_MS = 10000 };

log_service *host_open_log(const host_options *options, uv_loop_t *loop)
{
    if (options->memory_log)
        return options->memory_log;
    return *options->local_log ? local_log_create(loop, options->local_log)
                               : redis_log_create(loop, &options->redis);
}

void host_close_log(const host_options *options, log_service *log)
{
    if (log && log != options->memory_log)
        log->destroy(log);
}

const layout *host_layout(const throng_host *host)
{
    const layout *plan = NULL;
    if (host->director && host->director->role)
        plan = director_get_layout(host->director->role);
    else if (host->mirror)
        plan = mirror_get_layout(host->mirror->role);
    return plan && plan->shards.count ? plan : NULL;
}

/* A world's roles ------------------------------------------------------------------------------ */

static bool check_cluster_key(throng_host *host, const layout *plan)
{
    return memcmp(plan->key_digest, host->options.keys.digest, sizeof plan->key_digest) == 0 ||
           error_set(&host->error, THRONG_INVALID,
                     "this mirror's cluster key is not that of the world '%s'; put signing_key of "
                     "its director's keys.json in " CLUSTER_KEY_VARIABLE
                     ", or give --cluster-key-file",
                     plan->name);
}

static void start_roles(throng_host *host)
{
    const layout *plan = host->layouts ? layout_watch_plan(host->layouts) : NULL;
    if (!plan || !host->game || host->game->release != plan->releases.running.number ||
        host->node || host->mirror || host->keeper)
        return;
    if (host->options.node)
        host->node = node_host_start(host);
    if (host->options.mirror)
        host->mirror = mirror_host_start(host, plan);
    if (host->options.keeper)
        host->keeper = keeper_host_start(host, plan);
    if (host->options.keeper && !host->keeper)
        host_fail(host);
}

/* A node or mirror finds it for itself, between two ticks. */
void host_take_release(throng_host *host, loaded_game *game)
{
    const loaded_game *former = host->game;
    host->game = game;
    if (host->director)
        director_host_take_game(host->director);
    if (host->keeper)
        keeper_host_take_game(host->keeper, game);
    game_free(former);
    start_roles(host);
}

static bool check_version(throng_host *host, const layout *plan)
{
    return plan->releases.running.number || error_set(&host->error, THRONG_INVALID, CANNOT_MIX);
}

static void on_layout(throng_host *host, const layout *plan)
{
    if (!check_version(host, plan) || (host->options.mirror && !check_cluster_key(host, plan))) {
        host_fail(host);
        return;
    }
    if (!host->director) {
        memcpy(host->router.admin_digest, plan->charter.admin_digest, KEY_DIGEST_BYTES);
        release_host_review(host->releases, plan);
    }
    start_roles(host);
}

static void begin_world(void *started)
{
    throng_host *host = started;
    host->log = host_open_log(&host->options, host->loop);
    release_host_begin(host->releases);
    if (host->director)
        director_host_begin(host->director);
    if (host->options.node || host->options.mirror || host->options.keeper)
        host->layouts = layout_watch_start(host, on_layout);
}

static void end_world(throng_host *host)
{
    g_clear_pointer(&host->mirror, mirror_host_stop);
    g_clear_pointer(&host->node, node_host_stop);
    g_clear_pointer(&host->keeper, keeper_host_stop);
    g_clear_pointer(&host->layouts, layout_watch_stop);
    if (host->director)
        director_host_end(host->director);
    release_host_end(host->releases);
    host_close_log(&host->options, g_steal_pointer(&host->log));
}

void host_fail(throng_host *host)
{
    host->has_failed = true;
    end_world(host);
}

void host_begin_again(throng_host *host)
{
    g_printerr("throng: the world has gone back to its last save; starting again\n");
    end_world(host);
    begin_world(host);
}

/* Opening and closing -------------------------------------------------------------------------- */

static bool open_sockets(throng_host *host, throng_error *error)
{
    const host_options *options = &host->options;
    if (options->director || options->mirror) {
        http_handlers handlers = connections_websocket_handlers(host);
        handlers.respond = router_respond;
        handlers.router = &host->router;
        host->http = http_server_open(host->loop, &options->http, &options->tls, &handlers, error);
        if (!host->http)
            return false;
        host->http_address = http_server_address(host->http);
    }
    if (options->mirror)
        host->udp = udp_open(host->loop, &options->udp, connections_receive_datagram, host, error);
    return !options->mirror || host->udp;
}

static void stop(void *stopped)
{
    throng_host *host = stopped;
    if (host->director && !director_host_save(host->director, &host->error))
        host->has_failed = true;
    end_world(host);
    http_server_close(host->http);
    udp_close(host->udp);
    g_clear_pointer(&host->director, director_host_close);
    release_host_close(host->releases);
    game_free(host->game);
}

throng_host *host_open(const host_options *options, throng_error *error)
{
    throng_host *host = g_new0(throng_host, 1);
    host->options = *options;
    host->thread =
        worker_create(&(worker_options){.jobs.context = host, .begin = begin_world, .end = stop});
    host->loop = worker_loop(host->thread);
    host->game = options->game ? game_share(options->game) : NULL;
    host->releases = release_host_open(host);
    /* The admin key's digest goes into the log, whose readers must not be able to try guesses. */
    crypto_kdf_derive_from_key(host->router.digest_secret, KEY_DIGEST_BYTES, 1, "throng a",
                               options->keys.signing);
    router_set_admin_key(&host->router, options->keys.admin);
    bool ok = open_sockets(host, error);
    if (ok && options->director) {
        host->director = director_host_open(host, error);
        ok = host->director != NULL;
    }
    if (!ok) {
        host_close(host, NULL);
        return NULL;
    }
    if (host->http && options->mount)
        options->mount(options->mount_context, host, &host->router);
    return host;
}

char *host_url(const throng_host *host)
{
    address http = host->http_address;
    if (address_is_wildcard(&http))
        http = (address){.bytes = {127, 0, 0, 1}, .port = http.port, .version = 4};
    return g_strdup_printf("http%s://%s/", host->options.tls.cert ? "s" : "",
                           address_format(&http).text);
}

void host_start(throng_host *host)
{
    worker_start(host->thread);
}

bool host_close(throng_host *host, throng_error *error)
{
    if (!host->options.node) {
        worker_stop(host->thread);
    } else if (!worker_stop_within(host->thread, STOP_PATIENCE_MS)) {
        /* A thread that is stuck in game code can be neither stopped nor left behind. */
        g_printerr("throng: game code has hung; stopping without it\n");
        _exit(EXIT_FAILURE);
    }
    bool ok = !host->has_failed;
    if (!ok && error)
        *error = host->error;
    rate_release(&host->joins);
    g_free(host);
    return ok;
}
