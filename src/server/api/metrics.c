/* /metrics. A director gives the whole world's, and a mirror its own. */
#include "platform/net/prometheus.h"
#include "server/api/parts.h"
#include "server/mirror_host.h"

/* One shard or mirror. */
typedef struct source {
    const char *kind;
    char id[12];
    const tick_stats *ticks;
    const shard_status *shard;
    const process_status *mirror;
} source;

typedef ARRAY(source) source_list;

static void add_source(source_list *sources, uint32_t id, source added)
{
    g_snprintf(added.id, sizeof added.id, "%u", id);
    *ARRAY_PUSH(*sources) = added;
}

static void add_mirror(source_list *sources, const process_status *mirror)
{
    if (mirror)
        add_source(sources, mirror->id,
                   (source){.kind = "mirror", .ticks = &mirror->beats, .mirror = mirror});
}

static source_list list_sources(const throng_host *host)
{
    source_list sources = {0};
    const process_status *own = host->mirror ? mirror_get_status(host->mirror->role) : NULL;
    add_mirror(&sources, own);
    if (!host->director || !host->director->role)
        return sources;
    const throng_director *director = host->director->role;
    const layout *plan = director_get_layout(director);
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        if (!own || plan->mirrors.items[index].id != own->id)
            add_mirror(&sources, director_status_of(director, plan->mirrors.items[index].id));
    }
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const shard_status *shard = director_shard_status(director, &plan->shards.items[index]);
        if (shard)
            add_source(&sources, shard->id,
                       (source){.kind = "shard", .ticks = &shard->ticks, .shard = shard});
    }
    return sources;
}

#define EACH_SOURCE(sources, each)                                                                 \
    for (const source *(each) = (sources)->items;                                                  \
         (each) && (each) < (sources)->items + (sources)->count; (each)++)

static void write_sample(prometheus_page *page, const source *from, double value)
{
    prometheus_sample(page, PROMETHEUS_LABELS(from->kind, from->id), value);
}

static void write_ticks(prometheus_page *page, const source_list *sources)
{
    prometheus_begin(page, "throng_tick_seconds", "histogram",
                     "Time for a shard's tick, or a mirror's round of snapshots.");
    EACH_SOURCE (sources, from)
        prometheus_durations(page, PROMETHEUS_LABELS(from->kind, from->id), &from->ticks->wall);
    prometheus_begin(page, "throng_tick_cpu_seconds_total", "counter",
                     "Processor time within those.");
    EACH_SOURCE (sources, from)
        write_sample(page, from, (double)from->ticks->cpu_us / 1e6);
    prometheus_begin(page, "throng_late_ticks_total", "counter",
                     "Ticks that ended after the next was due, or followed a skipped one.");
    EACH_SOURCE (sources, from)
        write_sample(page, from, (double)from->ticks->late);
}

static void write_shards(prometheus_page *page, const source_list *shards)
{
    prometheus_begin(page, "throng_entities", "gauge", "Entities that a shard owns.");
    EACH_SOURCE (shards, from)
        write_sample(page, from, from->shard->entities);
    prometheus_begin(page, "throng_handoffs_total", "counter",
                     "Entities that a shard handed to another, with their children.");
    EACH_SOURCE (shards, from)
        write_sample(page, from, (double)from->shard->handoffs);
    prometheus_begin(page, "throng_log_appended_bytes_total", "counter",
                     "Frames and messages that a shard appended.");
    EACH_SOURCE (shards, from)
        write_sample(page, from, (double)from->shard->bytes_appended);
}

static void write_mirrors(prometheus_page *page, const source_list *mirrors)
{
    static const char *const counts[][2] = {
        [COUNT_PACKETS_SENT] = {"throng_sent_packets_total",
                                "Datagrams and WebSocket messages sent."},
        [COUNT_BYTES_SENT] = {"throng_sent_bytes_total", "Their bytes."},
        [COUNT_PACKETS_RECEIVED] = {"throng_received_packets_total",
                                    "Datagrams and WebSocket messages received."},
        [COUNT_BYTES_RECEIVED] = {"throng_received_bytes_total", "Their bytes."},
    };
    static const char *const reasons[MIRROR_COUNTER_COUNT] = {
        [DROP_MALFORMED] = "malformed", [DROP_OVERSIZED] = "oversized",
        [DROP_REPLAYED] = "replayed",   [DROP_UNAUTHENTICATED] = "unauthenticated",
        [DROP_UNSENT] = "unsent",       [DROP_NEARBY] = "nearby_backlog",
    };
    prometheus_begin(page, "throng_players", "gauge", "Players connected to a mirror.");
    EACH_SOURCE (mirrors, from)
        write_sample(page, from, from->mirror->players);
    prometheus_begin(page, "throng_shed_ratio", "gauge",
                     "How far a mirror that is short of time has thinned its crowds, from 0 to 1.");
    EACH_SOURCE (mirrors, from)
        write_sample(page, from, from->mirror->quality.shed_percent / 100.0);
    for (size_t counter = 0; counter < COUNT_OF(counts); counter++) {
        prometheus_begin(page, counts[counter][0], "counter", counts[counter][1]);
        EACH_SOURCE (mirrors, from)
            write_sample(page, from, (double)from->mirror->counters[counter]);
    }
    prometheus_begin(page, "throng_drops_total", "counter",
                     "Packets, snapshots and nearby events that were dropped.");
    EACH_SOURCE (mirrors, from) {
        for (size_t drop = DROP_MALFORMED; drop <= DROP_NEARBY; drop++)
            prometheus_sample(page, PROMETHEUS_LABELS("mirror", from->id, "reason", reasons[drop]),
                              (double)from->mirror->counters[drop]);
    }
}

static void write_saving(prometheus_page *page, keeper_status status)
{
    prometheus_begin(page, "throng_saves_total", "counter", "Saves of the world.");
    prometheus_sample(page, NULL, (double)status.saves);
    prometheus_begin(page, "throng_save_failures_total", "counter",
                     "Saves that the store refused.");
    prometheus_sample(page, NULL, (double)status.failures);
    prometheus_begin(page, "throng_last_save_timestamp_seconds", "gauge",
                     "The moment that the last save holds.");
    prometheus_sample(page, NULL, (double)status.saved_us / 1e6);
}

http_response metrics_respond(const http_call *call)
{
    const throng_host *host = call->context;
    source_list all = list_sources(host);
    source_list shards = {0};
    source_list mirrors = {0};
    EACH_SOURCE (&all, from) {
        source_list *kind = from->shard ? &shards : &mirrors;
        *ARRAY_PUSH(*kind) = *from;
    }
    prometheus_page page = {0};
    write_ticks(&page, &all);
    write_shards(&page, &shards);
    write_mirrors(&page, &mirrors);
    if (host->director && host->director->keeper)
        write_saving(&page, keeper_thread_status(host->director->keeper));
    free(all.items);
    free(shards.items);
    free(mirrors.items);
    return prometheus_respond(&page);
}
