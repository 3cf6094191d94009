#include "content/catalog/service/metrics.h"

#include "platform/net/prometheus.h"

void request_meter_add(request_meter *meter, uint64_t took_us, unsigned status)
{
    pthread_mutex_lock(&meter->lock);
    duration_histogram_add(&meter->durations, took_us);
    meter->unavailable += status == 503;
    pthread_mutex_unlock(&meter->lock);
}

http_response puzzle_health_respond(request_meter *meter, catalog_reply stock)
{
    (void)meter;
    if (stock.status != 200)
        return http_json(stock.status, stock.body);
    json_decref(stock.body);
    return http_json(200, json_pack("{ss}", "status", "ok"));
}

static void write_levels(prometheus_page *page, json_t *kinds, const char *key)
{
    for (void *at = json_object_iter(kinds); at; at = json_object_iter_next(kinds, at)) {
        const json_t *levels = json_object_get(json_object_iter_value(at), "levels");
        for (size_t index = 0; index < json_array_size(levels); index++) {
            const json_t *row = json_array_get(levels, index);
            g_autofree char *level =
                g_strdup_printf("%lld", json_integer_value(json_object_get(row, "level")));
            prometheus_sample(page,
                              PROMETHEUS_LABELS("kind", json_object_iter_key(at), "level", level),
                              json_number_value(json_object_get(row, key)));
        }
    }
}

static void write_stock(prometheus_page *page, json_t *kinds)
{
    prometheus_begin(page, "throng_puzzle_stock", "gauge", "Puzzles in the catalog.");
    write_levels(page, kinds, "stocked");
    prometheus_begin(page, "throng_puzzle_fresh_stock", "gauge", "Puzzles that nobody has had.");
    write_levels(page, kinds, "fresh");
    prometheus_begin(page, "throng_puzzle_served_total", "counter",
                     "Attempts begun, on all servers.");
    write_levels(page, kinds, "served");
    prometheus_begin(page, "throng_puzzle_reused_total", "counter",
                     "Attempts at a puzzle that another player had had.");
    write_levels(page, kinds, "reused");
}

http_response puzzle_metrics_respond(request_meter *meter, catalog_reply stock)
{
    prometheus_page page = {0};
    if (stock.status == 200)
        write_stock(&page, stock.body);
    json_decref(stock.body);
    pthread_mutex_lock(&meter->lock);
    prometheus_begin(&page, "throng_puzzle_request_seconds", "histogram",
                     "Time from a request to its answer.");
    prometheus_durations(&page, NULL, &meter->durations);
    prometheus_begin(&page, "throng_puzzle_unavailable_total", "counter",
                     "Requests that were answered with 503.");
    prometheus_sample(&page, NULL, (double)meter->unavailable);
    pthread_mutex_unlock(&meter->lock);
    return prometheus_respond(&page);
}
