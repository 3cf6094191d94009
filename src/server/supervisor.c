#include "server/supervisor.h"

#include "base/clock.h"
#include "base/error.h"

#include <sys/wait.h>

enum { RESTART_INTERVAL_US = 1000000, CRASHED_NODE_INTERVAL_US = 100000, EXIT_MISUSED = 2 };

/* Command lines -------------------------------------------------------------------------------- */

static void add_count(GStrvBuilder *words, const char *flag, int64_t count)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, count);
    g_strv_builder_add_many(words, flag, text, NULL);
}

static void add_if_positive(GStrvBuilder *words, const char *flag, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (value > 0)
        g_strv_builder_add_many(words, flag, g_ascii_formatd(text, sizeof text, "%g", value), NULL);
}

static void add_director_flags(GStrvBuilder *words, const host_options *options)
{
    g_strv_builder_add_many(words, "director", options->game->source, NULL);
    add_count(words, "--shards", options->zones);
    add_count(words, "--seed", (int64_t)options->seed);
    if (*options->settings)
        g_strv_builder_add_many(words, "--set", options->settings, NULL);
}

static void add_mirror_flags(GStrvBuilder *words, const host_options *options)
{
    g_strv_builder_add_many(words, "mirror", "--udp", address_format(&options->udp).text, NULL);
    if (options->region)
        g_strv_builder_add_many(words, "--region", options->region, NULL);
    const link_faults *link = &options->simulated;
    add_if_positive(words, "--latency", link->least_delay_us * 2 / 1000.0);
    add_if_positive(words, "--jitter", (link->most_delay_us - link->least_delay_us) / 1000.0);
    add_if_positive(words, "--loss", link->loss * 100);
}

static void add_http_flags(GStrvBuilder *words, const host_options *options)
{
    g_strv_builder_add_many(words, "--http", address_format(&options->http).text, NULL);
    if (options->tls.cert) {
        /* Nomad starts it in a folder of its own. */
        g_autofree char *cert = g_canonicalize_filename(options->tls.cert, NULL);
        g_autofree char *key = g_canonicalize_filename(options->tls.key, NULL);
        g_strv_builder_add_many(words, "--cert", cert, "--key", key, NULL);
    }
    if (*options->advertised.host)
        g_strv_builder_add_many(words, "--advertise", options->advertised.host, NULL);
}

/* The log and the store are in the environment, so that no password shows in the list of processes.
 */
GStrv supervisor_arguments(const host_options *options, const char *const *more_flags)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (options->director)
        add_director_flags(words, options);
    else if (options->mirror)
        add_mirror_flags(words, options);
    else
        g_strv_builder_add(words, "node");
    if (options->tag)
        add_count(words, "--tag", options->tag);
    if (!options->node)
        add_http_flags(words, options);
    g_strv_builder_add_many(words, "--data", options->data_folder, NULL);
    if (more_flags)
        g_strv_builder_addv(words, (const char **)more_flags);
    return g_strv_builder_end(words);
}

/* A director reads the cluster key from its data folder, and a node must not have it. */
static GStrv environment_for(const host_options *options)
{
    GStrv environment = g_environ_unsetenv(g_get_environ(), CLUSTER_KEY_VARIABLE);
    g_autofree char *log = g_strconcat(LOCAL_LOG_SCHEME, options->local_log, NULL);
    if (*options->local_log)
        environment = g_environ_setenv(environment, "THRONG_LOG", log, TRUE);
    if (options->director)
        return environment;
    const char *variable;
    g_autofree char *key = keys_format_for(&options->keys, options->mirror, &variable);
    return g_environ_setenv(environment, variable, key, TRUE);
}

/* Starting and stopping ------------------------------------------------------------------------ */

static supervised *adopt(supervisor *all, supervised child)
{
    supervised *kept = g_memdup2(&child, sizeof child);
    *ARRAY_PUSH(*all) = kept;
    return kept;
}

static bool launch(supervised *child, throng_error *error)
{
    child->started_us = clock_monotonic_us();
    child->has_ended = !local_start(&child->process, error);
    return !child->has_ended;
}

supervised *supervisor_start_process(supervisor *all, const char *name, local_process process,
                                     throng_error *error)
{
    supervised child = {.name = name, .process = process};
    if (launch(&child, error))
        return adopt(all, child);
    local_stop(&child.process);
    return NULL;
}

supervised *supervisor_start_host(supervisor *all, const host_options *options,
                                  const char *const *more_flags, throng_error *error)
{
    const char *name = options->mirror ? "a mirror" : "a node";
    if (options->director)
        name = "a director";
    supervised *child = NULL;
    if (options->memory_log && !options->node) {
        throng_host *thread = host_open(options, error);
        if (!thread)
            return NULL;
        host_start(thread);
        child = adopt(all, (supervised){.name = name, .thread = thread});
    } else {
        local_process process = {.arguments = supervisor_arguments(options, more_flags),
                                 .environment = environment_for(options)};
        child = supervisor_start_process(all, name, process, error);
    }
    if (child) {
        child->is_node = options->node;
        child->is_director = options->director;
    }
    return child;
}

bool supervisor_stop(supervisor *all, supervised *child, throng_error *error)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < all->count; index++) {
        if (all->items[index] != child)
            all->items[kept++] = all->items[index];
    }
    all->count = kept;
    bool ok = !child->thread || host_close(child->thread, error);
    if (!local_stop(&child->process) && child->is_director)
        ok = error_set(error, THRONG_FAILED, "the director did not stop cleanly");
    g_free(child);
    return ok;
}

bool supervisor_stop_all(supervisor *all, throng_error *error)
{
    bool ok = true;
    while (all->count)
        ok &= supervisor_stop(all, all->items[all->count - 1], error);
    free(all->items);
    *all = (supervisor){0};
    return ok;
}

/* Watching ------------------------------------------------------------------------------------- */

bool supervised_has_ended(supervised *child)
{
    int status;
    if (child->thread) {
        child->has_ended = child->thread->has_failed;
    } else if (local_has_ended(&child->process, &status)) {
        child->has_ended = true;
        child->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }
    return child->has_ended;
}

static bool is_curable(const supervised *child, bool is_starting)
{
    if (child->thread || child->exit_code == EXIT_MISUSED ||
        (child->may_quit && child->exit_code == EXIT_SUCCESS))
        return false;
    /* The next node sets aside the message that crashed game code. */
    return !is_starting || (child->is_node && child->exit_code < 0);
}

supervised *supervisor_tend(supervisor *all, bool is_starting, throng_error *error)
{
    for (uint32_t index = 0; index < all->count; index++) {
        supervised *child = all->items[index];
        if (!supervised_has_ended(child))
            continue;
        if (!is_curable(child, is_starting)) {
            error_set(error, child->exit_code == EXIT_MISUSED ? THRONG_INVALID : THRONG_FAILED,
                      "%s could not run; see what it said above", child->name);
            return child;
        }
        bool has_crashed = child->is_node && child->exit_code < 0;
        if (clock_monotonic_us() <
            child->started_us + (has_crashed ? CRASHED_NODE_INTERVAL_US : RESTART_INTERVAL_US))
            continue;
        child->crashes += has_crashed;
        g_printerr("throng: %s ended; starting another\n", child->name);
        launch(child, NULL);
    }
    return NULL;
}
