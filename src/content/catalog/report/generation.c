#include "content/catalog/report/report.h"

#include "content/catalog/stock/campaign.h"

#include <math.h>

enum { TIME_BINS = 40 };

typedef enum task_metric {
    WAIT_S,
    RUN_S,
    CPU_S,
    EXPLORED,
    EXPLORED_A_SECOND,
    ADDED,
    ADDED_A_SECOND,
    REPEATS,
    TASK_METRICS
} task_metric;

static const struct {
    const char *level, *name;
} task_metrics[TASK_METRICS] = {
    {"job", "wait_seconds"},
    {"job", "run_seconds"},
    {"job", "cpu_seconds"},
    {"application", "boards_explored"},
    {"application", "boards_per_cpu_second"},
    {"service", "puzzles_added"},
    {"service", "puzzles_per_cpu_second"},
    {"service", "already_in_stock"},
};

typedef struct task_samples {
    distribution metrics[TASK_METRICS];
    distribution started_s, ended_s;
} task_samples;

static void read_tasks(catalog *self, const catalog_kind *kind, task_samples *tasks)
{
    store_rows *rows =
        STORE_QUERY(self->kept,
                    "SELECT submitted_ms, started_ms, ended_ms, cpu_s, explored, found,"
                    " (SELECT CAST(sum(added) AS BIGINT) FROM catalog_finds WHERE task = number)"
                    " FROM catalog_tasks WHERE kind = $1 AND state = $2 ORDER BY started_ms",
                    sql_text(kind->rules->name), sql_integer(TASK_STORED));
    while (store_next(rows)) {
        double submitted_s = (double)store_integer(rows, 0) / 1000;
        double started_s = (double)store_integer(rows, 1) / 1000;
        double ended_s = (double)store_integer(rows, 2) / 1000;
        double cpu_s = MAX(store_real(rows, 3), 1e-3);
        double explored = (double)store_integer(rows, 4);
        double added = (double)store_integer(rows, 6);
        const double values[TASK_METRICS] = {MAX(started_s - submitted_s, 0),
                                             ended_s - started_s,
                                             cpu_s,
                                             explored,
                                             round(explored / cpu_s),
                                             added,
                                             added / cpu_s,
                                             (double)store_integer(rows, 5) - added};
        for (task_metric metric = 0; metric < TASK_METRICS; metric++)
            *ARRAY_PUSH(tasks->metrics[metric]) = values[metric];
        *ARRAY_PUSH(tasks->started_s) = started_s;
        *ARRAY_PUSH(tasks->ended_s) = MAX(ended_s, started_s + 1e-3);
    }
}

/* A task's count is spread evenly over the time that it ran. Needs the samples still unsorted. */
static void draw_throughput(report *page, const task_samples *tasks)
{
    static const struct {
        const char *name;
        task_metric metric;
    } lines[] = {{"boards explored", EXPLORED}, {"puzzles added", ADDED}};
    if (tasks->started_s.count == 0)
        return;
    double first_s = tasks->started_s.items[0];
    double width_s = 0;
    for (uint32_t task = 0; task < tasks->ended_s.count; task++)
        width_s = MAX(width_s, (tasks->ended_s.items[task] - first_s) / TIME_BINS);
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){.title = "Application and service throughput",
                                      .x_label = "seconds since the first task",
                                      .y_label = "a second",
                                      .y_scale = REPORT_LOGARITHMIC});
    for (size_t line = 0; line < COUNT_OF(lines); line++) {
        double times[TIME_BINS];
        double rates[TIME_BINS];
        for (int bin = 0; bin < TIME_BINS; bin++) {
            double from_s = first_s + bin * width_s;
            double done = 0;
            for (uint32_t task = 0; task < tasks->started_s.count; task++) {
                double start = tasks->started_s.items[task];
                double end = tasks->ended_s.items[task];
                done += MAX(MIN(end, from_s + width_s) - MAX(start, from_s), 0) / (end - start) *
                        tasks->metrics[lines[line].metric].items[task];
            }
            times[bin] = (bin + 0.5) * width_s;
            rates[bin] = done > 0 ? done / width_s : NAN;
        }
        report_chart_add(chart, &(report_series){.name = lines[line].name,
                                                 .style = REPORT_LINE,
                                                 .count = TIME_BINS,
                                                 .x = times,
                                                 .y = rates});
    }
}

static json_t *read_campaigns(catalog *self, const catalog_kind *kind)
{
    enum { MAKESPAN, TASKS, BUSY, RETRIES, OVERDUE, FAILED, COUNT };
    static const char *const names[COUNT] = {"makespan_seconds",     "tasks",
                                             "workers_busy_percent", "failed_tries",
                                             "overdue_tries",        "tasks_given_up"};
    distribution metrics[COUNT] = {0};
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT max(t.ended_ms) - c.started_ms, c.workers, count(*),"
        " CAST(sum(t.ended_ms - t.started_ms) AS BIGINT), CAST(sum(t.failures) AS BIGINT),"
        " CAST(sum(t.overdue) AS BIGINT), count(CASE WHEN t.state = $2 THEN 1 END)"
        " FROM catalog_campaigns c JOIN catalog_tasks t ON t.campaign = c.number WHERE t.kind = $1"
        " GROUP BY c.number, c.started_ms, c.workers",
        sql_text(kind->rules->name), sql_integer(TASK_FAILED));
    while (store_next(rows)) {
        double makespan_ms = (double)MAX(store_integer(rows, 0), 1);
        *ARRAY_PUSH(metrics[MAKESPAN]) = makespan_ms / 1000;
        *ARRAY_PUSH(metrics[TASKS]) = (double)store_integer(rows, 2);
        *ARRAY_PUSH(metrics[BUSY]) =
            100.0 * store_integer(rows, 3) / makespan_ms / MAX(store_integer(rows, 1), 1);
        for (int metric = RETRIES; metric < COUNT; metric++)
            *ARRAY_PUSH(metrics[metric]) = (double)store_integer(rows, 4 + metric - RETRIES);
    }
    json_t *table = json_array();
    for (int metric = 0; metric < COUNT; metric++) {
        json_array_append_new(table, distribution_row(names[metric], &metrics[metric]));
        free(metrics[metric].items);
    }
    return table;
}

/* Adds a row to the table and a line to the chart, from what one recipe's tasks found. */
static void add_yield(catalog *self, const catalog_kind *kind, store_rows *method, uint32_t top,
                      json_t *table, report_chart *chart)
{
    double tasks = (double)store_integer(method, 1);
    double added[CATALOG_MAX_LEVEL + 1] = {0};
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT f.level, CAST(sum(f.added) AS BIGINT) FROM catalog_finds f JOIN catalog_tasks t"
        " ON t.number = f.task WHERE t.kind = $1 AND t.recipe = $2 AND t.state = $3 GROUP BY "
        "f.level",
        sql_text(kind->rules->name), sql_text(store_text(method, 0)), sql_integer(TASK_STORED));
    while (store_next(rows))
        added[store_integer(rows, 0)] = (double)store_integer(rows, 1);
    json_t *row =
        json_pack("{ss sI so}", "configuration", store_text(method, 0), "tasks", (json_int_t)tasks,
                  "cpu_seconds", catalog_rounded(store_real(method, 2)));
    double rates[CATALOG_MAX_LEVEL + 1] = {NAN};
    for (uint32_t level = 1; level <= top; level++) {
        g_autofree char *key = g_strdup_printf("L%u", level);
        json_object_set_new(row, key, json_integer(llround(1000 * added[level] / tasks)));
        rates[level] = added[level] > 0 ? added[level] / MAX(store_real(method, 2), 1e-3) : NAN;
    }
    json_array_append_new(table, row);
    report_chart_add(chart, &(report_series){.name = store_text(method, 0),
                                             .style = REPORT_LINE,
                                             .count = top + 1,
                                             .x = NULL,
                                             .y = rates});
}

static json_t *draw_yields(catalog *self, const catalog_kind *kind, report *page)
{
    sql_value name = sql_text(kind->rules->name);
    store_rows *highest =
        STORE_QUERY(self->kept,
                    "SELECT max(f.level) FROM catalog_finds f JOIN catalog_tasks t"
                    " ON t.number = f.task WHERE t.kind = $1",
                    name);
    uint32_t top = store_next(highest) ? store_integer(highest, 0) : 0;
    report_chart *chart =
        report_add_chart(page, &(report_chart_options){.title = "Yield of each configuration",
                                                       .x_label = "level",
                                                       .y_label = "puzzles a CPU-second",
                                                       .y_scale = REPORT_LOGARITHMIC});
    json_t *table = json_array();
    store_rows *methods =
        STORE_QUERY(self->kept,
                    "SELECT recipe, count(*), sum(cpu_s) FROM catalog_tasks"
                    " WHERE kind = $1 AND state = $2 GROUP BY recipe ORDER BY recipe",
                    name, sql_integer(TASK_STORED));
    while (store_next(methods))
        add_yield(self, kind, methods, top, table, chart);
    report_add_table(page, "Puzzles added for each 1,000 tasks, by level", json_incref(table));
    return table;
}

json_t *catalog_report_generation(catalog *self, const catalog_kind *kind, report *page)
{
    static const char *const titles[][2] = {{"job", "Job level: each task"},
                                            {"operational", "Operational level: each campaign"},
                                            {"application", "Application level: each task"},
                                            {"service", "Service level: each task"}};
    task_samples tasks = {0};
    read_tasks(self, kind, &tasks);
    json_t *figures = json_pack("{s[] so s[] s[] s[]}", "job", "operational",
                                read_campaigns(self, kind), "application", "service", "yields");
    if (tasks.started_s.count) {
        draw_throughput(page, &tasks);
        distribution_chart(page, "Boards explored by a task", "boards", "tasks",
                           &tasks.metrics[EXPLORED]);
        distribution_chart(page, "Running time of a task", "seconds", "tasks",
                           &tasks.metrics[RUN_S]);
        json_object_set_new(figures, "yields", draw_yields(self, kind, page));
    } else {
        report_add_text(page, "No task has finished yet.");
    }
    for (task_metric metric = 0; metric < TASK_METRICS; metric++) {
        json_array_append_new(json_object_get(figures, task_metrics[metric].level),
                              distribution_row(task_metrics[metric].name, &tasks.metrics[metric]));
        free(tasks.metrics[metric].items);
    }
    for (size_t index = 0; tasks.started_s.count && index < COUNT_OF(titles); index++)
        report_add_table(page, titles[index][1],
                         json_incref(json_object_get(figures, titles[index][0])));
    free(tasks.started_s.items);
    free(tasks.ended_s.items);
    return figures;
}
