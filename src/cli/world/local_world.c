#include "cli/world/local_world.h"

#include "base/error.h"
#include "cli/world/front.h"
#include "cli/world/link_flags.h"
#include "platform/net/web_client.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

enum { SWAP_POLL_MS = 20, SWAP_PATIENCE_MS = 10000 };

static bool is_loopback(const address *place)
{
    return place->version == 4 ? place->bytes[0] == 127
                               : memcmp(place->bytes, (uint8_t[16]){[15] = 1}, 16) == 0;
}

/* Joins tell players where to go, so on loopback any port will do. A firewall needs known ones. */
static address later_port(address first, uint32_t by)
{
    if (by)
        first.port = first.port && !is_loopback(&first) ? first.port + by : 0;
    return first;
}

static void note_address(local_world *world, const throng_host *first)
{
    world->http = host_http_address(first);
    world->url = host_url(first);
}

static bool add_host(local_world *world, host_options options, throng_error *error)
{
    options.memory_log = world->log;
    options.simulated = world->options.simulated;
    options.game = world->node_game ? world->node_game : world->options.game;
    options.data_folder = world->options.data_folder;
    options.tls = world->options.tls;
    throng_host *host = host_open(&options, error);
    if (host)
        *ARRAY_PUSH(world->hosts) = host;
    return host;
}

/* A second world would take the store over, and the first could then save nothing. */
static bool lock_data(local_world *world, throng_error *error)
{
    const host_options *options = &world->options;
    g_autofree char *name = g_uri_escape_string(options->game->name, NULL, TRUE);
    g_autofree char *path = g_strdup_printf("%s/%s.lock", options->data_folder, name);
    world->lock = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    return flock(world->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           error_set(error, THRONG_INVALID,
                     "%s is already running on %s; stop it, or give this one another --data",
                     options->game->name, options->data_folder);
}

static bool start_threads(local_world *world, throng_error *error)
{
    world->log = memory_log_create();
    /* The first mirror shares the director's port, so that a browser needs only that one. */
    host_options first = world->options;
    first.mirror = true;
    public_face later_face = first.advertised;
    later_face.http_port = 0;
    later_face.secure = first.tls.cert;
    bool ok = lock_data(world, error) && add_host(world, first, error);
    for (uint32_t index = 1; ok && index < world->mirrors; index++)
        ok = add_host(world,
                      (host_options){.mirror = true,
                                     .http = later_port(first.http, index),
                                     .udp = later_port(first.udp, index),
                                     .advertised = later_face},
                      error);
    for (uint32_t index = 0; ok && index < world->hosts.count; index++)
        host_start(world->hosts.items[index]);
    if (ok)
        note_address(world, world->hosts.items[0]);
    return ok;
}

static bool add_process(local_world *world, const char *const *arguments, throng_error *error)
{
    local_process *process = ARRAY_PUSH(world->processes);
    process->arguments = g_strdupv((char **)arguments);
    return local_start(process, error);
}

static bool add_director(local_world *world, const address *http, throng_error *error)
{
    const world_flags *flags = world->flags;
    g_autofree char *shards = g_strdup_printf("%d", flags->shards);
    g_autofree char *seed = g_strdup_printf("%" G_GINT64_FORMAT, flags->seed);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "director", world->options.game->folder, "--http",
                            address_format(http).text, "--shards", shards, "--seed", seed, "--data",
                            world->options.data_folder, NULL);
    front_flags_pass_on(&world->options, builder);
    if (world->options.is_unsteered)
        g_strv_builder_add_many(builder, "--set", "steering=false", NULL);
    for (char **setting = flags->settings; setting && *setting; setting++)
        g_strv_builder_add_many(builder, "--set", *setting, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return add_process(world, (const char *const *)arguments, error);
}

static bool start_processes(local_world *world, throng_error *error)
{
    /* Opening a host here shows whether its ports are free, and picks one if asked for port 0. */
    throng_host *trial = host_open(&(host_options){.mirror = true,
                                                   .http = world->options.http,
                                                   .udp = world->options.udp,
                                                   .tls = world->options.tls},
                                   error);
    if (!trial)
        return false;
    note_address(world, trial);
    host_close(trial, NULL);
    /* In the environment, as the log is, so that a password does not show in the list of processes.
     */
    if (world->options.store_url)
        g_setenv("THRONG_STORE", world->options.store_url, TRUE);
    bool ok = add_director(world, &world->http, error);
    for (uint32_t index = 0; ok && index < world->mirrors; index++) {
        address mirror_http = later_port(world->options.http, index + 1);
        address udp = later_port(world->options.udp, index);
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add_many(builder, "mirror", "--http", address_format(&mirror_http).text,
                                "--udp", address_format(&udp).text, NULL);
        front_flags_pass_on(&world->options, builder);
        link_flags_pass_on(&world->options.simulated, builder);
        g_auto(GStrv) arguments = g_strv_builder_end(builder);
        ok = add_process(world, (const char *const *)arguments, error);
    }
    return ok;
}

static bool add_nodes(local_world *world, throng_error *error)
{
    const char *arguments[] = {"node", "--data", world->options.data_folder, NULL};
    for (uint32_t index = 0; index < world->nodes; index++) {
        if (world->redis_url ? !add_process(world, arguments, error)
                             : !add_host(world, (host_options){.node = true}, error))
            return false;
        if (!world->redis_url)
            host_start(world->hosts.items[world->hosts.count - 1]);
    }
    return true;
}

bool local_world_start(local_world *world, throng_error *error)
{
    return (world->redis_url ? start_processes(world, error) : start_threads(world, error)) &&
           add_nodes(world, error);
}

bool local_world_tend(local_world *world)
{
    for (uint32_t index = 0; index < world->hosts.count; index++) {
        if (host_has_failed(world->hosts.items[index]))
            return false;
    }
    for (uint32_t index = 0; index < world->processes.count; index++) {
        local_process *process = &world->processes.items[index];
        int status;
        if (!local_has_ended(process, &status))
            continue;
        /* Starting it again would not cure a wrong call, or a failure from the start. */
        bool misused = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_USAGE;
        if (misused || (WIFEXITED(status) && !world->was_ready))
            return error_set(&world->failure, misused ? THRONG_INVALID : THRONG_FAILED,
                             "a %s of the cluster could not run", process->arguments[0]);
        g_printerr("throng: a %s ended; starting another\n", process->arguments[0]);
        local_start(process, NULL);
    }
    return true;
}

/* A log that was used before lists its former processes for a while, with no pid. */
static bool have_joined(const json_t *processes, uint32_t count)
{
    for (size_t index = 0; index < json_array_size(processes); index++) {
        if (!json_integer_value(json_object_get(json_array_get(processes, index), "pid")))
            return false;
    }
    return json_array_size(processes) >= count;
}

bool local_world_is_ready(local_world *world)
{
    json_t *status = web_ask(world->url, "v1/admin/status", world->options.keys.admin, NULL, NULL);
    bool joined = have_joined(json_object_get(status, "nodes"), world->nodes) &&
                  have_joined(json_object_get(status, "mirrors"), world->mirrors) &&
                  g_strcmp0(json_string_value(json_object_get(status, "director")), "active") == 0;
    json_t *health = joined ? web_ask(world->url, "healthz", NULL, NULL, NULL) : NULL;
    world->was_ready = health;
    json_decref(status);
    json_decref(health);
    return world->was_ready;
}

static json_t *list_nodes(const local_world *world)
{
    json_t *status = web_ask(world->url, "v1/admin/status", world->options.keys.admin, NULL, NULL);
    json_t *nodes = json_incref(json_object_get(status, "nodes"));
    json_decref(status);
    return nodes;
}

/* Waits until `count` nodes are not draining, and those that are have no shards. */
static bool await_nodes(const local_world *world, uint32_t count)
{
    for (int waited_ms = 0; waited_ms < SWAP_PATIENCE_MS; waited_ms += SWAP_POLL_MS) {
        json_t *nodes = list_nodes(world);
        uint32_t open = 0;
        json_int_t left = 0;
        for (size_t index = 0; index < json_array_size(nodes); index++) {
            const json_t *node = json_array_get(nodes, index);
            bool draining = json_is_true(json_object_get(node, "draining"));
            open += !draining;
            left += draining ? json_integer_value(json_object_get(node, "shards")) : 0;
        }
        json_decref(nodes);
        if (open >= count && !left)
            return true;
        g_usleep(SWAP_POLL_MS * 1000);
    }
    return false;
}

static void drain(const local_world *world, const json_t *nodes)
{
    for (size_t index = 0; index < json_array_size(nodes); index++) {
        json_t *id = json_object_get(json_array_get(nodes, index), "id");
        json_decref(web_ask(world->url, "v1/admin/drain", world->options.keys.admin,
                            json_pack("{sO}", "process", id), NULL));
    }
}

/* Stops the nodes from this index up to the newest `world->nodes`. */
static void stop_older_nodes(local_world *world, uint32_t first)
{
    uint32_t *count = world->redis_url ? &world->processes.count : &world->hosts.count;
    for (uint32_t index = first; index < first + world->nodes; index++) {
        if (world->redis_url)
            local_stop(&world->processes.items[index]);
        else
            host_close(world->hosts.items[index], NULL);
        if (index + world->nodes < *count && world->redis_url)
            world->processes.items[index] = world->processes.items[index + world->nodes];
        else if (index + world->nodes < *count)
            world->hosts.items[index] = world->hosts.items[index + world->nodes];
    }
    *count -= world->nodes;
}

/* All state is in the log, so this is no more than any other move of a shard. */
bool local_world_swap(local_world *world, loaded_game *game, throng_error *error)
{
    loaded_game *former = world->node_game;
    world->node_game = game;
    uint32_t first = world->processes.count + world->hosts.count - world->nodes;
    json_t *old_nodes = list_nodes(world);
    bool ok = add_nodes(world, error) &&
              (await_nodes(world, 2 * world->nodes) ||
               error_set(error, THRONG_FAILED, "the nodes with the new module have not joined"));
    drain(world, old_nodes);
    await_nodes(world, world->nodes);
    json_decref(old_nodes);
    stop_older_nodes(world, first);
    game_free(former);
    return ok;
}

bool local_world_stop(local_world *world, throng_error *error)
{
    bool ok = !world->failure.code;
    if (!ok)
        *error = world->failure;
    while (world->processes.count)
        local_stop(&world->processes.items[--world->processes.count]);
    while (world->hosts.count)
        ok &= host_close(world->hosts.items[--world->hosts.count], error);
    if (world->log)
        world->log->destroy(world->log);
    free(world->processes.items);
    free(world->hosts.items);
    game_free(world->node_game);
    g_free(world->url);
    if (world->lock > 0)
        close(world->lock);
    return ok;
}
