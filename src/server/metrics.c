/* /metrics, in Prometheus' text format. A director gives the whole world's, and a mirror its own.
 */
#include "server/state.h"

/* One shard or mirror. */
typedef struct source {
    char label[32];
    const tick_stats *ticks;
    const shard_status *shard;
    const process_status *mirror;
} source;

typedef ARRAY(source) source_list;

static void add_mirror(source_list *sources, const process_status *mirror)
{
    if (!mirror)
        return;
    source *added = ARRAY_PUSH(*sources);
    *added = (source){.ticks = &mirror->beats, .mirror = mirror};
    g_snprintf(added->label, sizeof added->label, "mirror=\"%u\"", mirror->id);
}

static source_list list_sources(const throng_host *host)
{
    source_list sources = {0};
    const layout *plan = host->director ? director_get_layout(host->director) : &(layout){0};
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const shard_status *shard =
            director_shard_status(host->director, &plan->shards.items[index]);
        if (!shard)
            continue;
        source *added = ARRAY_PUSH(sources);
        *added = (source){.ticks = &shard->ticks, .shard = shard};
        g_snprintf(added->label, sizeof added->label, "shard=\"%u\"", shard->id);
    }
    const process_status *own = host->mirror ? mirror_get_status(host->mirror) : NULL;
    add_mirror(&sources, own);
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        if (!own || plan->mirrors.items[index].id != own->id)
            add_mirror(&sources, director_status_of(host->director, plan->mirrors.items[index].id));
    }
    return sources;
}

typedef enum metric {
    TICK_SECONDS,
    TICK_CPU,
    LATE_TICKS,
    ENTITIES,
    HANDOFFS,
    LOG_BYTES,
    PLAYERS,
    PACKETS_SENT,
    BYTES_SENT,
    PACKETS_RECEIVED,
    BYTES_RECEIVED,
    DROPS,
    METRIC_COUNT
} metric;

static const struct {
    const char *name, *type, *help;
} metrics[METRIC_COUNT] = {
    {"tick_seconds", "histogram", "Time for a shard's tick, or a mirror's round of snapshots."},
    {"tick_cpu_seconds_total", "counter", "Processor time within those."},
    {"late_ticks_total", "counter",
     "Ticks that ended after the next was due, or followed a skipped one."},
    {"entities", "gauge", "Entities that a shard owns."},
    {"handoffs_total", "counter", "Entities that a shard handed to another, with their children."},
    {"log_appended_bytes_total", "counter", "Frames and messages that a shard appended."},
    {"players", "gauge", "Players connected to a mirror."},
    {"sent_packets_total", "counter", "Datagrams and WebSocket messages sent."},
    {"sent_bytes_total", "counter", "Their bytes."},
    {"received_packets_total", "counter", "Datagrams and WebSocket messages received."},
    {"received_bytes_total", "counter", "Their bytes."},
    {"drops_total", "counter", "Packets, snapshots and nearby events that were dropped."},
};

static void write_sample(GString *out, metric which, const char *suffix, const source *from,
                         const char *more_labels, double value)
{
    g_string_append_printf(out, "throng_%s%s{%s%s} %.15g\n", metrics[which].name, suffix,
                           from->label, more_labels, value);
}

static void write_histogram(GString *out, const source *from)
{
    for (int bucket = 0; bucket < DURATION_BUCKETS; bucket++) {
        g_autofree char *label = g_strdup_printf(",le=\"%g\"", duration_bounds_us[bucket] / 1e6);
        write_sample(out, TICK_SECONDS, "_bucket", from, label, from->ticks->wall.within[bucket]);
    }
    write_sample(out, TICK_SECONDS, "_bucket", from, ",le=\"+Inf\"", from->ticks->wall.count);
    write_sample(out, TICK_SECONDS, "_sum", from, "", from->ticks->wall.total_us / 1e6);
    write_sample(out, TICK_SECONDS, "_count", from, "", from->ticks->wall.count);
}

static void write_drops(GString *out, const source *from)
{
    static const char *const reasons[] = {"malformed",       "oversized", "replayed",
                                          "unauthenticated", "unsent",    "nearby_backlog"};
    for (size_t index = 0; index < COUNT_OF(reasons); index++) {
        g_autofree char *label = g_strdup_printf(",reason=\"%s\"", reasons[index]);
        write_sample(out, DROPS, "", from, label, from->mirror->counters[DROP_MALFORMED + index]);
    }
}

/* Not-a-number if this source has no such metric. */
static double value_of(metric which, const source *from)
{
    if (which == TICK_CPU || which == LATE_TICKS)
        return which == TICK_CPU ? from->ticks->cpu_us / 1e6 : (double)from->ticks->late;
    if (from->shard && which <= LOG_BYTES)
        return which == ENTITIES   ? from->shard->entities
               : which == HANDOFFS ? from->shard->handoffs
                                   : from->shard->bytes_appended;
    if (from->mirror && which >= PLAYERS)
        return which == PLAYERS ? from->mirror->players
                                : from->mirror->counters[COUNT_PACKETS_SENT + which - PACKETS_SENT];
    return NAN;
}

static void write_saving(GString *out, const keeper_status *status)
{
    const struct {
        const char *name, *type, *help;
        double value;
    } samples[] = {
        {"saves_total", "counter", "Saves of the world.", status->saves},
        {"save_failures_total", "counter", "Saves that the store refused.", status->failures},
        {"last_save_timestamp_seconds", "gauge", "The moment that the last save holds.",
         status->saved_us / 1e6},
    };
    for (size_t index = 0; index < COUNT_OF(samples); index++) {
        const char *name = samples[index].name;
        g_string_append_printf(out, "# HELP throng_%s %s\n# TYPE throng_%s %s\nthrong_%s %.15g\n",
                               name, samples[index].help, name, samples[index].type, name,
                               samples[index].value);
    }
}

http_response metrics_respond(throng_host *host)
{
    source_list sources = list_sources(host);
    GString *out = g_string_new(NULL);
    for (metric which = 0; which < METRIC_COUNT; which++) {
        g_string_append_printf(out, "# HELP throng_%s %s\n# TYPE throng_%s %s\n",
                               metrics[which].name, metrics[which].help, metrics[which].name,
                               metrics[which].type);
        for (uint32_t index = 0; index < sources.count; index++) {
            const source *from = &sources.items[index];
            if (which == TICK_SECONDS)
                write_histogram(out, from);
            else if (which == DROPS && from->mirror)
                write_drops(out, from);
            else if (!isnan(value_of(which, from)))
                write_sample(out, which, "", from, "", value_of(which, from));
        }
    }
    free(sources.items);
    if (host->keeper_thread)
        write_saving(out, (keeper_status[]){keeper_thread_status(host->keeper_thread)});
    return (http_response){200, "text/plain; version=0.0.4; charset=utf-8",
                           g_string_free_to_bytes(out)};
}
