#include "content/catalog/gauges.h"

http_response gauges_health(void *unused, catalog_reply stock)
{
    (void)unused;
    if (stock.status != 200)
        return http_json(stock.status, stock.body);
    json_decref(stock.body);
    return http_json(200, json_pack("{ss}", "status", "ok"));
}

static void write_heading(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP throng_puzzle_%s %s\n# TYPE throng_puzzle_%s %s\n", name,
                           help, name, type);
}

static void write_levels(GString *out, json_t *kinds, const char *name, const char *key)
{
    for (void *at = json_object_iter(kinds); at; at = json_object_iter_next(kinds, at)) {
        const json_t *levels = json_object_get(json_object_iter_value(at), "levels");
        for (size_t index = 0; index < json_array_size(levels); index++) {
            const json_t *level = json_array_get(levels, index);
            g_string_append_printf(out, "throng_puzzle_%s{kind=\"%s\",level=\"%lld\"} %lld\n", name,
                                   json_object_iter_key(at),
                                   json_integer_value(json_object_get(level, "level")),
                                   json_integer_value(json_object_get(level, key)));
        }
    }
}

static void write_meter(GString *out, const lane_meter *meter)
{
    write_heading(out, "request_seconds", "histogram", "Time from a request to its answer.");
    for (int bucket = 0; bucket < LANE_BUCKETS; bucket++)
        g_string_append_printf(out, "throng_puzzle_request_seconds_bucket{le=\"%g\"} %lu\n",
                               lane_bucket_us[bucket] / 1e6, meter->within[bucket]);
    uint64_t count = meter->count;
    g_string_append_printf(out,
                           "throng_puzzle_request_seconds_bucket{le=\"+Inf\"} %lu\n"
                           "throng_puzzle_request_seconds_sum %.6f\n"
                           "throng_puzzle_request_seconds_count %lu\n",
                           count, (double)meter->total_us / 1e6, count);
    write_heading(out, "unavailable_total", "counter", "Requests that were answered with 503.");
    g_string_append_printf(out, "throng_puzzle_unavailable_total %lu\n", meter->unavailable);
}

http_response gauges_metrics(void *meter, catalog_reply stock)
{
    static const struct {
        const char *name, *type, *key, *help;
    } by_level[] = {
        {"stock", "gauge", "stocked", "Puzzles in the catalog."},
        {"fresh_stock", "gauge", "fresh", "Puzzles that nobody has had."},
        {"served_total", "counter", "served", "Attempts begun, on all servers."},
        {"reused_total", "counter", "reused", "Attempts at a puzzle that another player had had."},
    };
    GString *out = g_string_new(NULL);
    for (size_t index = 0; stock.status == 200 && index < G_N_ELEMENTS(by_level); index++) {
        write_heading(out, by_level[index].name, by_level[index].type, by_level[index].help);
        write_levels(out, stock.body, by_level[index].name, by_level[index].key);
    }
    write_meter(out, meter);
    json_decref(stock.body);
    return (http_response){200, "text/plain; version=0.0.4; charset=utf-8",
                           g_string_free_to_bytes(out)};
}
