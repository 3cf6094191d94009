#include "server/hosters.h"

#include "platform/launch/local.h"
#include "platform/launch/nomad.h"

/* A thread where the log is in memory, and otherwise a process. */
typedef struct local_server {
    uint32_t hoster, tag;
    throng_host *thread;
    local_process process;
} local_server;

struct hoster_pool {
    const host_options *options;
    const steering_policy *policy;
    ARRAY(local_server) locals;
    bool is_silent[MOST_HOSTERS];
};

hoster_pool *hosters_create(const host_options *options, const steering_policy *policy)
{
    hoster_pool *pool = g_new(hoster_pool, 1);
    *pool = (hoster_pool){options, policy};
    return pool;
}

static address any_port(const hoster_pool *pool)
{
    address place = pool->options->http;
    place.port = 0;
    return place;
}

static GStrv arguments_for(const hoster_pool *pool, server_order order)
{
    const host_options *options = pool->options;
    const hoster_policy *hoster = &pool->policy->hosters[order.hoster];
    bool is_local = hoster->kind == HOSTER_LOCAL;
    bool is_mirror = tag_role(order.tag) == PROCESS_MIRROR;
    const address_text here = address_format((address[]){any_port(pool)});
    const char *advertised = hoster->advertise ? hoster->advertise
                             : is_local        ? options->advertised.host
                                               : "";
    g_autofree char *tag = g_strdup_printf("%u", order.tag);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, is_mirror ? "mirror" : "node", "--tag", tag, NULL);
    if (is_mirror)
        g_strv_builder_add_many(builder, "--region", hoster->region, "--http",
                                is_local ? here.text : "${NOMAD_ADDR_http}", "--udp",
                                is_local ? here.text : "${NOMAD_ADDR_udp}", NULL);
    else
        g_strv_builder_add_many(builder, "--data",
                                is_local ? options->data_folder : "${NOMAD_ALLOC_DIR}", NULL);
    if (is_mirror && options->tls.cert) {
        /* Nomad starts it in a folder of its own. */
        g_autofree char *cert = g_canonicalize_filename(options->tls.cert, NULL);
        g_autofree char *key = g_canonicalize_filename(options->tls.key, NULL);
        g_strv_builder_add_many(builder, "--cert", cert, "--key", key, NULL);
    }
    if (is_mirror && *advertised)
        g_strv_builder_add_many(builder, "--advertise", advertised, NULL);
    return g_strv_builder_end(builder);
}

static throng_host *start_thread(const hoster_pool *pool, server_order order, throng_error *error)
{
    host_options options = *pool->options;
    options.director = false;
    options.mirror = tag_role(order.tag) == PROCESS_MIRROR;
    options.node = !options.mirror;
    options.keys = (world_keys){0};
    options.http = options.udp = any_port(pool);
    options.advertised.http_port = 0;
    options.advertised.secure = options.tls.cert;
    options.tag = order.tag;
    options.region = pool->policy->hosters[order.hoster].region;
    throng_host *thread = host_open(&options, error);
    if (thread)
        host_start(thread);
    return thread;
}

static char *job_prefix(const hoster_pool *pool, uint32_t hoster)
{
    g_autofree char *world = g_strcanon(g_strdup(pool->options->game->name),
                                        G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
    return g_strdup_printf("throng.%s.%s.", world, pool->policy->hosters[hoster].name);
}

static char *job_id(const hoster_pool *pool, uint32_t hoster, uint32_t tag)
{
    g_autofree char *prefix = job_prefix(pool, hoster);
    return g_strdup_printf("%s%u", prefix, tag);
}

static bool start(hoster_pool *pool, server_order order, throng_error *error)
{
    const hoster_policy *hoster = &pool->policy->hosters[order.hoster];
    g_auto(GStrv) arguments = arguments_for(pool, order);
    if (hoster->kind == HOSTER_NOMAD) {
        g_autofree char *id = job_id(pool, order.hoster, order.tag);
        const char *environment[] = {"THRONG_LOG", getenv("THRONG_LOG"), NULL};
        return nomad_start(hoster->url,
                           &(nomad_job){id, hoster->datacenter, hoster->program,
                                        (const char *const *)arguments, environment,
                                        hoster->cpu_mhz, hoster->memory_mb,
                                        tag_role(order.tag) == PROCESS_MIRROR, hoster->node_pool},
                           error);
    }
    local_server *added = ARRAY_PUSH(pool->locals);
    *added = (local_server){order.hoster, order.tag};
    if (pool->options->memory_log)
        return (added->thread = start_thread(pool, order, error));
    added->process.arguments = g_steal_pointer(&arguments);
    return local_start(&added->process, error);
}

static void stop_local(hoster_pool *pool, uint32_t index)
{
    local_server *stopped = &pool->locals.items[index];
    if (stopped->thread)
        host_close(stopped->thread, NULL);
    local_stop(&stopped->process);
    *stopped = pool->locals.items[--pool->locals.count];
}

/* If Nomad does not hear of it now, a later survey finds the job, and it is stopped then. */
static void stop(hoster_pool *pool, uint32_t hoster, uint32_t tag)
{
    g_autofree char *id = job_id(pool, hoster, tag);
    if (pool->policy->hosters[hoster].kind == HOSTER_NOMAD)
        nomad_stop(pool->policy->hosters[hoster].url, id, NULL);
    for (uint32_t index = pool->locals.count; index-- > 0;) {
        if (pool->locals.items[index].tag == tag)
            stop_local(pool, index);
    }
}

static void report(hoster_round *round, uint32_t hoster, uint32_t tag, const char *failure)
{
    *ARRAY_PUSH(round->news) = (server_news){hoster, tag, g_strdup(failure)};
}

typedef struct survey {
    hoster_pool *pool;
    hoster_round *round;
    uint32_t hoster;
} survey;

static void take_job(void *user, const char *id, const char *failure)
{
    const survey *asking = user;
    guint64 tag;
    if (!strchr(id, '.') ||
        !g_ascii_string_to_unsigned(strrchr(id, '.') + 1, 10, 1, UINT32_MAX, &tag, NULL))
        return;
    report(asking->round, asking->hoster, tag, failure);
    if (failure)
        stop(asking->pool, asking->hoster, tag);
}

static void survey_nomad(hoster_pool *pool, hoster_round *round, uint32_t index)
{
    const hoster_policy *hoster = &pool->policy->hosters[index];
    g_autofree char *prefix = job_prefix(pool, index);
    throng_error error;
    double cpu_mhz;
    bool ok = nomad_list(hoster->url, prefix, take_job, &(survey){pool, round, index}, &error) &&
              nomad_measure_others(hoster->url, hoster->datacenter, hoster->node_pool, prefix,
                                   &cpu_mhz, &error);
    if (ok)
        round->others[index] = cpu_mhz / hoster->cpu_mhz;
    else if (!pool->is_silent[index])
        g_printerr("throng: hoster %s: %s\n", hoster->name, error.message);
    pool->is_silent[index] = !ok;
}

void hosters_run(hoster_pool *pool, hoster_round *round)
{
    for (uint32_t index = 0; index < round->orders.count; index++) {
        server_order order = round->orders.items[index];
        throng_error error;
        if (!order.start)
            stop(pool, order.hoster, order.tag);
        else if (!start(pool, order, &error))
            report(round, order.hoster, order.tag, error.message);
    }
    for (uint32_t index = pool->locals.count; index-- > 0;) {
        local_server *each = &pool->locals.items[index];
        bool has_ended = each->thread ? host_has_failed(each->thread)
                                      : local_has_ended(&each->process, NULL) || !each->process.pid;
        report(round, each->hoster, each->tag, has_ended ? "it has ended" : NULL);
        if (has_ended)
            stop_local(pool, index);
    }
    for (uint32_t index = 0; index < pool->policy->hoster_count; index++) {
        round->others[index] = -1;
        if (round->surveys && pool->policy->hosters[index].kind == HOSTER_NOMAD)
            survey_nomad(pool, round, index);
    }
}

void hosters_destroy(hoster_pool *pool)
{
    while (pool->locals.count)
        stop_local(pool, 0);
    free(pool->locals.items);
    g_free(pool);
}
