/* The page that `--report FILE.html` writes: text, tables, charts and maps, in the order added.
   It needs no network and no other file. Everything given is copied, and text stays text.
   Any text may be NULL, and not-a-number leaves a gap. The page holds every point, so thin a
   series of more than a few tens of thousands. tests/base/report/sample_report.c uses all of this.
 */
#pragma once

#include <throng/base.h>

#include <jansson.h>

typedef struct report report;
/* These belong to their report. */
typedef struct report_chart report_chart;
typedef struct report_map report_map;

/* Call before long work, so that a wrong path does not waste it. */
bool report_check_path(const char *path, throng_error *error);

report *report_new(const char *title, const char *subtitle);
/* Replaces the file whole, or not at all. */
bool report_write(const report *page, const char *path, throng_error *error);
/* A reference to its document, for a page that is served and draws it with web/report. */
json_t *report_get_document(const report *page);
void report_free(report *page);

/* The report looks ahead to this Unix time, and the page says so once that has passed. Of several
   times, the latest counts. */
void report_set_valid_until(report *page, double unix_seconds);

/* For a report that repeats itself, as for each of many series. All that is added from here to the
   next part belongs to this one. The page shows a table of every part's figures, and one part at a
   time. */
void report_begin_part(report *page, const char *name);
void report_add_heading(report *page, const char *text);
void report_add_text(report *page, const char *text);
/* A headline number. Those added one after another share a row. */
void report_add_figure(report *page, const char *label, double value, const char *unit);
/* An array of objects, whose keys are the columns. Takes the reference. */
void report_add_table(report *page, const char *title, json_t *rows);

typedef enum report_scale {
    REPORT_LINEAR,
    REPORT_FROM_ZERO,
    REPORT_LOGARITHMIC,
    REPORT_TIME, /* Unix seconds, shown in UTC. */
} report_scale;

typedef struct report_chart_options {
    const char *title, *caption;
    const char *x_label, *y_label;
    report_scale x_scale, y_scale;
    const char *const *categories; /* Names along x in place of numbers, ending with NULL. */
    bool stacked;
    bool wide; /* Takes a whole row. Other charts and maps stand side by side. */
} report_chart_options;

typedef enum report_style {
    REPORT_LINE,
    REPORT_DASHED,
    REPORT_STEPS,
    REPORT_POINTS,
    REPORT_BARS,
    REPORT_BAND, /* Shades from `y` up to `y_high`. */
} report_style;

typedef struct report_series {
    const char *name; /* Series of the same name have the same colour throughout a report. */
    report_style style;
    size_t count;
    const double *x; /* NULL counts from 0, or follows the categories. */
    const double *y, *y_high;
} report_series;

report_chart *report_add_chart(report *page, const report_chart_options *options);
void report_chart_add(report_chart *chart, const report_series *series);

/* A picture of the plane from (0, 0) at the bottom left to (width, height). */
typedef struct report_map_options {
    const char *title, *caption;
    double width, height;
    double frames_per_second; /* For a map with frames; 0 means 10. */
    bool wide;
} report_map_options;

/* A grid of values that colours the whole map. */
typedef struct report_heat {
    const char *unit;
    uint32_t columns, rows;
    const double *values; /* Row by row, from the bottom. */
    double low, high;     /* The ends of the scale. When equal, those of the values. */
    bool logarithmic;
} report_heat;

typedef enum report_shape {
    REPORT_SPECKS,   /* A point each, small and faint, for thousands. */
    REPORT_DOTS,     /* A point each. */
    REPORT_PATH,     /* The points joined in order. */
    REPORT_SEGMENTS, /* Two points each. */
    REPORT_BOXES,    /* Two opposite corners each. */
    REPORT_LABEL,    /* The name, written above one point. */
} report_shape;

typedef struct report_marks {
    const char *name;
    report_shape shape;
    size_t count;     /* Of points. */
    const double *xy; /* x, y, x, y, ... */
} report_marks;

report_map *report_add_map(report *page, const report_map_options *options);
void report_map_set_heat(report_map *map, const report_heat *heat);
/* Marks are always shown until the first frame begins, and after that belong to the latest. */
void report_map_add(report_map *map, const report_marks *marks);
/* Makes the map an animation, with a slider and a button to play it. */
void report_map_begin_frame(report_map *map, const char *label);
