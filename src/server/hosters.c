#include "server/hosters.h"

#include "platform/launch/nomad.h"
#include "server/supervisor.h"

struct hoster_pool {
    const host_options *options;
    const steering_policy *policy;
    supervisor locals;
    bool is_silent[MOST_HOSTERS];
};

hoster_pool *hosters_create(const host_options *options, const steering_policy *policy)
{
    hoster_pool *pool = g_new(hoster_pool, 1);
    *pool = (hoster_pool){.options = options, .policy = policy};
    return pool;
}

/* Like the director's, on any free ports. */
static host_options options_for(const hoster_pool *pool, server_order order)
{
    host_options options = *pool->options;
    options.director = false;
    options.mirror = tag_role(order.tag) == PROCESS_MIRROR;
    options.node = !options.mirror;
    options.http.port = 0;
    options.udp = options.http;
    options.advertised.http_port = 0;
    options.advertised.secure = options.tls.cert;
    options.tag = order.tag;
    options.region = pool->policy->hosters[order.hoster].region;
    return options;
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

static bool start_on_nomad(const hoster_pool *pool, server_order order, host_options options,
                           const char *const *advertising, throng_error *error)
{
    const hoster_policy *hoster = &pool->policy->hosters[order.hoster];
    /* It runs on another machine. Of a flag that is given twice, the last counts. */
    *options.advertised.host = '\0';
    options.data_folder = "${NOMAD_ALLOC_DIR}";
    const char *const mirror_flags[] = {
        "--http",       "${NOMAD_ADDR_http}", "--udp", "${NOMAD_ADDR_udp}",
        advertising[0], advertising[1],       NULL};
    g_auto(GStrv) arguments = supervisor_arguments(&options, options.mirror ? mirror_flags : NULL);
    g_autofree char *id = job_id(pool, order.hoster, order.tag);
    const char *variable;
    g_autofree char *key = keys_format_for(&options.keys, options.mirror, &variable);
    const char *environment[] = {"THRONG_LOG", getenv("THRONG_LOG"), variable, key, NULL};
    const nomad_job job = {.id = id,
                           .datacenter = hoster->datacenter,
                           .node_pool = hoster->node_pool,
                           .program = hoster->program,
                           .arguments = (const char *const *)arguments,
                           .environment = environment,
                           .cpu_mhz = hoster->cpu_mhz,
                           .memory_mb = hoster->memory_mb,
                           .has_ports = options.mirror};
    return nomad_start(hoster->url, &job, error);
}

static bool start(hoster_pool *pool, server_order order, throng_error *error)
{
    const hoster_policy *hoster = &pool->policy->hosters[order.hoster];
    const host_options options = options_for(pool, order);
    const char *const advertising[] = {options.mirror && hoster->advertise ? "--advertise" : NULL,
                                       hoster->advertise, NULL};
    if (hoster->kind == HOSTER_NOMAD)
        return start_on_nomad(pool, order, options, advertising, error);
    supervised *started = supervisor_start_host(&pool->locals, &options, advertising, error);
    if (started) {
        started->hoster = order.hoster;
        started->tag = order.tag;
    }
    return started;
}

/* If Nomad does not hear of it now, a later survey finds the job, and it is stopped then. */
static void stop(hoster_pool *pool, uint32_t hoster, uint32_t tag)
{
    g_autofree char *id = job_id(pool, hoster, tag);
    if (pool->policy->hosters[hoster].kind == HOSTER_NOMAD)
        nomad_stop(pool->policy->hosters[hoster].url, id, NULL);
    for (uint32_t index = pool->locals.count; index-- > 0;) {
        if (pool->locals.items[index]->tag == tag)
            supervisor_stop(&pool->locals, pool->locals.items[index], NULL);
    }
}

static void report(hoster_round *round, uint32_t hoster, uint32_t tag, const char *failure)
{
    *ARRAY_PUSH(round->news) =
        (server_news){.hoster = hoster, .tag = tag, .failure = g_strdup(failure)};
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
        supervised *each = pool->locals.items[index];
        bool has_ended = supervised_has_ended(each);
        report(round, each->hoster, each->tag, has_ended ? "it has ended" : NULL);
        if (has_ended)
            supervisor_stop(&pool->locals, each, NULL);
    }
    for (uint32_t index = 0; index < pool->policy->hoster_count; index++) {
        round->others[index] = -1;
        if (round->surveys && pool->policy->hosters[index].kind == HOSTER_NOMAD)
            survey_nomad(pool, round, index);
    }
}

void hoster_round_release(hoster_round *round)
{
    for (uint32_t index = 0; index < round->news.count; index++)
        g_free(round->news.items[index].failure);
    free(round->news.items);
    free(round->orders.items);
}

void hosters_destroy(hoster_pool *pool)
{
    supervisor_stop_all(&pool->locals, NULL);
    g_free(pool);
}
