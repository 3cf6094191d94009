#include "platform/net/prometheus.h"

void prometheus_begin(prometheus_page *page, const char *name, const char *type, const char *help)
{
    if (!page->text)
        page->text = g_string_new(NULL);
    page->metric = name;
    g_string_append_printf(page->text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_label(GString *labels, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(labels, "%s%s=\"%s\"", labels->len ? "," : "", name, escaped->str);
}

/* `bound` is a bucket's, or NULL. */
static void write_line(prometheus_page *page, const char *suffix, const char *const *labels,
                       const char *bound, double value)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (const char *const *pair = labels; pair && *pair; pair += 2)
        add_label(all, pair[0], pair[1]);
    if (bound)
        add_label(all, "le", bound);
    g_string_append_printf(page->text, "%s%s", page->metric, suffix);
    if (all->len)
        g_string_append_printf(page->text, "{%s}", all->str);
    g_string_append_printf(page->text, " %.15g\n", value);
}

void prometheus_sample(prometheus_page *page, const char *const *labels, double value)
{
    write_line(page, "", labels, NULL, value);
}

void prometheus_durations(prometheus_page *page, const char *const *labels,
                          const duration_histogram *durations)
{
    for (int bucket = 0; bucket < DURATION_BUCKETS; bucket++) {
        g_autofree char *bound = g_strdup_printf("%g", duration_bounds_us[bucket] / 1e6);
        write_line(page, "_bucket", labels, bound, (double)durations->within[bucket]);
    }
    write_line(page, "_bucket", labels, "+Inf", (double)durations->count);
    write_line(page, "_sum", labels, NULL, (double)durations->total_us / 1e6);
    write_line(page, "_count", labels, NULL, (double)durations->count);
}

http_response prometheus_respond(prometheus_page *page)
{
    GString *text = page->text ? g_steal_pointer(&page->text) : g_string_new(NULL);
    return (http_response){.status = 200,
                           .content_type = "text/plain; version=0.0.4; charset=utf-8",
                           .body = g_string_free_to_bytes(text)};
}
