/* A report is one JSON document, laid into the page beside the scripts that draw it. Its shape is
   in web/report/document.ts. A chart or a map is just its object in that document. */
#include "base/report.h"

#include "base/error.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <unistd.h>

extern const char report_css[], report_script[], report_chart_library[];

struct report {
    json_t *document;
};

static json_t *text_value(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return json_string(valid);
}

static json_t *number_value(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Six digits are more than a picture can show, and keep a long run's page small. Times need all. */
static json_t *numbers_value(const double *values, size_t count, bool exact)
{
    if (!values)
        return json_null();
    json_t *array = json_array();
    for (size_t index = 0; index < count; index++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, exact ? "%.17g" : "%.6g", values[index]);
        json_array_append_new(array, number_value(g_ascii_strtod(digits, NULL)));
    }
    return array;
}

static json_t *append(void *object, const char *key, json_t *item)
{
    json_array_append_new(json_object_get(object, key), item);
    return item;
}

bool report_check_path(const char *path, throng_error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, THRONG_INVALID, "%s is not a file; name one for the report", path);
    if (access(folder, W_OK) != 0)
        return error_set(error, THRONG_INVALID, "cannot write the report into %s: %s", folder,
                         g_strerror(errno));
    return true;
}

report *report_new(const char *title, const char *subtitle)
{
    report *page = g_new(report, 1);
    page->document = json_pack("{so so s[]}", "title", text_value(title), "subtitle",
                               text_value(subtitle), "blocks");
    return page;
}

bool report_write(const report *page, const char *path, throng_error *error)
{
    char *dumped = json_dumps(page->document, JSON_COMPACT | JSON_REAL_PRECISION(15));
    /* Without "<", no text in the document can end the element that holds it. */
    g_auto(GStrv) pieces = g_strsplit(dumped, "<", -1);
    g_autofree char *document = g_strjoinv("\\u003c", pieces);
    free(dumped);
    g_autofree char *title =
        g_markup_escape_text(json_string_value(json_object_get(page->document, "title")), -1);
    g_autofree char *html =
        g_strdup_printf("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                        "<title>%s</title>\n<style>%s</style>\n<body>\n"
                        "<noscript>This report needs JavaScript to draw itself.</noscript>\n"
                        "<script id=\"report\" type=\"application/json\">%s</script>\n"
                        "<script>%s</script>\n<script>%s</script>\n</html>\n",
                        title, report_css, document, report_chart_library, report_script);
    g_autoptr(GError) problem = NULL;
    if (!report_check_path(path, error))
        return false;
    return g_file_set_contents(path, html, -1, &problem) ||
           error_set(error, THRONG_FAILED, "cannot write the report: %s", problem->message);
}

json_t *report_get_document(const report *page)
{
    return json_incref(page->document);
}

void report_free(report *page)
{
    if (page)
        json_decref(page->document);
    g_free(page);
}

static json_t *add_block(report *page, const char *kind, const char *title, json_t *fields)
{
    json_object_set_new(fields, "kind", json_string(kind));
    json_object_set_new(fields, "title", text_value(title));
    return append(page->document, "blocks", fields);
}

void report_set_valid_until(report *page, double unix_seconds)
{
    double before = json_number_value(json_object_get(page->document, "validUntil"));
    json_object_set_new(page->document, "validUntil", json_real(fmax(before, unix_seconds)));
}

void report_begin_part(report *page, const char *name)
{
    add_block(page, "part", name, json_object());
}

void report_add_heading(report *page, const char *text)
{
    add_block(page, "heading", text, json_object());
}

void report_add_text(report *page, const char *text)
{
    add_block(page, "text", text, json_object());
}

void report_add_figure(report *page, const char *label, double value, const char *unit)
{
    add_block(page, "figure", label,
              json_pack("{so so}", "value", number_value(value), "unit", text_value(unit)));
}

void report_add_table(report *page, const char *title, json_t *rows)
{
    add_block(page, "table", title, json_pack("{so}", "rows", rows));
}

static json_t *axis_value(const char *label, report_scale scale)
{
    static const char *const scales[] = {"linear", "fromZero", "logarithmic", "time"};
    return json_pack("{so ss}", "label", text_value(label), "scale", scales[scale]);
}

report_chart *report_add_chart(report *page, const report_chart_options *options)
{
    json_t *chart = json_pack("{so so so sb sb s[] s[]}", "caption", text_value(options->caption),
                              "x", axis_value(options->x_label, options->x_scale), "y",
                              axis_value(options->y_label, options->y_scale), "stacked",
                              options->stacked, "wide", options->wide, "categories", "series");
    for (const char *const *name = options->categories; name && *name; name++)
        append(chart, "categories", text_value(*name));
    return (report_chart *)add_block(page, "chart", options->title, chart);
}

void report_chart_add(report_chart *chart, const report_series *series)
{
    static const char *const styles[] = {"line", "dashed", "steps", "points", "bars", "band"};
    append(chart, "series",
           json_pack("{so ss so so so}", "name", text_value(series->name), "style",
                     styles[series->style], "x", numbers_value(series->x, series->count, true), "y",
                     numbers_value(series->y, series->count, false), "high",
                     numbers_value(series->y_high, series->count, false)));
}

report_map *report_add_map(report *page, const report_map_options *options)
{
    double rate = options->frames_per_second > 0 ? options->frames_per_second : 10;
    json_t *map = json_pack("{so sf sf sf sb sn s[] s[]}", "caption", text_value(options->caption),
                            "width", options->width, "height", options->height, "framesPerSecond",
                            rate, "wide", options->wide, "heat", "marks", "frames");
    return (report_map *)add_block(page, "map", options->title, map);
}

void report_map_set_heat(report_map *map, const report_heat *heat)
{
    size_t count = (size_t)heat->columns * heat->rows;
    json_object_set_new((json_t *)map, "heat",
                        json_pack("{so si si so sf sf sb}", "unit", text_value(heat->unit),
                                  "columns", heat->columns, "rows", heat->rows, "values",
                                  numbers_value(heat->values, count, false), "low", heat->low,
                                  "high", heat->high, "logarithmic", heat->logarithmic));
}

void report_map_add(report_map *map, const report_marks *marks)
{
    static const char *const shapes[] = {"specks", "dots", "path", "segments", "boxes", "label"};
    json_t *frames = json_object_get((json_t *)map, "frames");
    json_t *latest = json_array_get(frames, json_array_size(frames) - 1);
    append(latest ? latest : (json_t *)map, "marks",
           json_pack(
               "{so ss so}", "name", text_value(marks->name), "shape", shapes[marks->shape], "xy",
               marks->count ? numbers_value(marks->xy, 2 * marks->count, false) : json_array()));
}

void report_map_begin_frame(report_map *map, const char *label)
{
    append(map, "frames", json_pack("{so s[]}", "label", text_value(label), "marks"));
}
