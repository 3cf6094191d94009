#include "cli/forecast/forecast.h"

#include "base/error.h"
#include "base/progress.h"
#include "cli/output.h"

static const char *const date_orders[] = {"day-first", "month-first", NULL};
static const char *const decimal_marks[] = {"point", "comma", NULL};

bool forecast_parse_predictor(const char *text, uint32_t *result)
{
    const char *names[THRONG_PREDICT_QUICK + 2];
    for (size_t index = 0; index < COUNT_OF(names); index++)
        names[index] = throng_predictor_name(index);
    int chosen = text ? command_choose("--predictor", text, names) : (int)*result;
    *result = MAX(chosen, 0);
    return chosen >= 0;
}

bool forecast_parse(forecast_call *call, const command_usage *usage, const GOptionEntry *own_flags,
                    int argc, char **argv)
{
    const GOptionEntry of_series[] = {
        {"time", 0, 0, G_OPTION_ARG_STRING, &call->time, "The column of times", "COLUMN"},
        {"value", 0, 0, G_OPTION_ARG_STRING, &call->value, "The column of counts", "COLUMN"},
        {"by", 0, 0, G_OPTION_ARG_STRING, &call->by,
         "Make a series of each name in this column or Prometheus label", "COLUMN"},
        {"series", 0, 0, G_OPTION_ARG_STRING, &call->only, "With --by, use only this one", "NAME"},
        {"sum", 0, 0, G_OPTION_ARG_STRING, &call->sum,
         "Add up the parts that this column names, such as servers; or none", "COLUMN"},
        {"decimal", 0, 0, G_OPTION_ARG_STRING, &call->decimal,
         "The decimal mark, if 12.040 could be either: point or comma", "MARK"},
    };
    const GOptionEntry shared[] = {
        {"step", 0, 0, G_OPTION_ARG_DOUBLE, &call->step_s,
         call->of_positions ? "Time between samples (2s)"
                            : "Time between samples (that of the latest ones)",
         "TIME"},
        {"dates", 0, 0, G_OPTION_ARG_STRING, &call->dates,
         "How to read 01/02/2024: day-first or month-first", "ORDER"},
    };
    const GOptionEntry of_results[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT64, &call->seed, "Seed of the networks (1)", "S"},
        REPORT_FLAG(call->report_path),
        JSON_FLAG(call->as_json),
    };
    g_autoptr(GArray) flags = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own_flags->long_name; own_flags++)
        g_array_append_vals(flags, own_flags, 1);
    g_array_append_vals(flags, of_series, call->of_positions ? 0 : COUNT_OF(of_series));
    g_array_append_vals(flags, shared, COUNT_OF(shared));
    g_array_append_vals(flags, of_results, call->only_reads ? 0 : COUNT_OF(of_results));
    call->seed = 1;
    if (!command_parse(usage, (GOptionEntry *)flags->data, &argc, &argv))
        return false;
    call->path = argc > 1 ? argv[1] : NULL;
    if (call->only && !call->by) {
        command_reject("--series needs --by, to say which column names the series");
        return false;
    }
    return (call->step_s == 0 ||
            command_check_range("--step", call->step_s, call->of_positions ? 0.1 : 1,
                                FORECAST_MOST_SECONDS)) &&
           (!call->decimal || command_choose("--decimal", call->decimal, decimal_marks) >= 0) &&
           (!call->dates || command_choose("--dates", call->dates, date_orders) >= 0);
}

date_order forecast_date_order(const forecast_call *call)
{
    return call->dates ? DATES_DAY_FIRST + command_choose("--dates", call->dates, date_orders)
                       : DATES_UNKNOWN;
}

bool forecast_begin_report(forecast_call *call, const char *title, throng_error *error)
{
    if (!call->report_path)
        return true;
    g_autofree char *name = call->path ? g_filename_display_basename(call->path) : NULL;
    call->page = report_new(title, name);
    return report_check_path(call->report_path, error);
}

bool forecast_begin(forecast_call *call, const char *title, double step_s, throng_error *error)
{
    series_request request = {.time = call->time,
                              .value = call->value,
                              .by = call->by,
                              .sum = call->sum,
                              .only = call->only,
                              .step_s = call->step_s > 0 ? call->step_s : step_s,
                              .order = forecast_date_order(call)};
    if (call->decimal)
        request.decimal_mark = ".,"[command_choose("--decimal", call->decimal, decimal_marks)];
    if (!forecast_begin_report(call, title, error) ||
        (call->path && !series_read_file(call->path, &request, &call->histories, error)))
        return false;
    for (uint32_t index = 0; index < call->histories.count; index++) {
        const series *counts = &call->histories.items[index];
        if (call->histories.count > 1 && counts->added_rows + counts->outranked_rows == 0)
            continue;
        g_autofree char *line = findings_of_reading(counts);
        g_printerr("throng: %s: %s\n", call->by ? counts->name : call->path, line);
    }
    return true;
}

bool forecast_need_one(const forecast_call *call, throng_error *error)
{
    return call->histories.count <= 1 ||
           error_set(error, THRONG_INVALID,
                     "a model is of one series, and %s has %u; choose one, as in --series '%s'",
                     call->path, call->histories.count, call->histories.items[0].name);
}

json_t *forecast_study_each(const forecast_call *call, forecast_study *study, const void *settings,
                            throng_error *error)
{
    bool several = call->histories.count > 1;
    json_t *results = json_array();
    progress bar = {.label = "Forecasting"};
    for (uint32_t index = 0; index < call->histories.count; index++) {
        const series *counts = &call->histories.items[index];
        progress_show(&bar, (double)index / call->histories.count);
        if (call->page && several)
            report_begin_part(call->page, counts->name);
        else if (call->page && call->by)
            report_add_heading(call->page, counts->name);
        json_t *result = findings_of_series(counts, call->by != NULL);
        if (study(call, counts, settings, result, error)) {
            json_array_append(results, result);
        } else {
            if (call->page)
                report_add_text(call->page, error->message);
            error_prefix(error, "%s", call->by ? counts->name : call->path);
            /* One short series should not cost all the others their results. */
            if (several)
                g_printerr("throng: left out %s\n", error->message);
        }
        json_decref(result);
    }
    progress_clear(&bar);
    json_t *whole = NULL;
    if (json_array_size(results) > 0)
        whole = several ? json_pack("{sO}", "series", results)
                        : json_incref(json_array_get(results, 0));
    json_decref(results);
    return whole;
}

int forecast_finish(const forecast_call *call, json_t *result, throng_error *error)
{
    if (!result)
        return command_fail(error);
    json_t *parts = json_object_get(result, "series");
    for (size_t index = 0; !call->as_json && index < json_array_size(parts); index++) {
        output_result(json_incref(json_array_get(parts, index)), false);
        g_print("\n");
    }
    if (!call->as_json)
        json_object_del(result, "series");
    output_result(result, call->as_json);
    bool written = !call->page || report_write(call->page, call->report_path, error);
    return written ? EXIT_SUCCESS : command_fail(error);
}

void forecast_release(forecast_call *call)
{
    char *texts[] = {call->time, call->value, call->by,      call->sum,
                     call->only, call->dates, call->decimal, call->report_path};
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        g_free(texts[index]);
    series_list_release(&call->histories);
    if (call->page)
        report_free(call->page);
}
