#include "content/puzzle/report_json.h"

#include "content/puzzle/metrics.h"
#include "content/puzzle/notation.h"

#include <math.h>

json_t *report_json_solvable(int32_t length)
{
    return length == THRONG_PUZZLE_UNKNOWN ? json_null() : json_boolean(length >= 0);
}

const char *report_status(int32_t length)
{
    if (length >= 0)
        return "solvable";
    return length == THRONG_PUZZLE_UNSOLVABLE ? "unsolvable" : "unknown";
}

json_t *report_json_length(int32_t length)
{
    return length >= 0 ? json_integer(length) : json_null();
}

static json_t *move_json(throng_puzzle_move move)
{
    throng_puzzle_text text;
    throng_puzzle_print_move(move, &text);
    return json_string_nocheck(text.text);
}

static json_t *moves_json(const throng_puzzle_move *moves, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t index = 0; index < count; index++)
        json_array_append_new(array, move_json(moves[index]));
    return array;
}

static json_t *metric_json(throng_puzzle_metric metric)
{
    if (!isfinite(metric.value))
        return json_null();
    if (metric.is_flag)
        return json_boolean(metric.value != 0);
    /* Up to here a double counts exactly. */
    if (fabs(metric.value) <= 0x1p53 && metric.value == floor(metric.value))
        return json_integer((json_int_t)metric.value);
    return json_real(metric.value);
}

static json_t *start_object(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    json_t *object = json_object();
    throng_puzzle_text text;
    throng_puzzle_id(kind, &report->board, &text);
    json_object_set_new_nocheck(object, "id", json_string(text.text));
    kind->print(&report->board, &text);
    json_object_set_new_nocheck(object, "board", json_string(text.text));
    return object;
}

static void add_metrics(json_t *object, const throng_puzzle_kind *kind,
                        const throng_puzzle_report *report, uint32_t extras)
{
    for (metric_id metric = 0; metric < report->metric_count; metric++) {
        if (metric_applies(kind, metric, extras))
            json_object_set_new_nocheck(object, report->metrics[metric].name,
                                        metric_json(report->metrics[metric]));
    }
    json_object_set_new_nocheck(object, "solution",
                                report->length >= 0 ? moves_json(report->solution, report->length)
                                                    : json_null());
}

json_t *report_json_puzzle(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    json_t *object = start_object(kind, report);
    add_metrics(object, kind, report, report->extras);
    return object;
}

static json_t *first_moves_json(const throng_puzzle_report *report)
{
    json_t *array = json_array();
    for (uint32_t index = 0; index < report->first_move_count; index++) {
        throng_puzzle_first_move first = report->first_moves[index];
        json_array_append_new(array, json_pack("{so so so}", "move", move_json(first.move), "wins",
                                               report_json_solvable(first.length), "length",
                                               report_json_length(first.length)));
    }
    return array;
}

static json_t *edits_json(const throng_puzzle_report *report)
{
    json_t *array = json_array();
    for (uint32_t index = 0; index < report->edit_count; index++) {
        throng_puzzle_edit edit = report->edits[index];
        json_array_append_new(array, json_pack("{ss ss so so}", "cell", cell_print(edit.cell).text,
                                               "change", edit.adds ? "add" : "remove", "solvable",
                                               report_json_solvable(edit.length), "length",
                                               report_json_length(edit.length)));
    }
    return array;
}

json_t *report_json_full(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    json_t *object = start_object(kind, report);
    json_object_set_new(object, "status", json_string(report_status(report->length)));
    json_object_set_new(object, "solvable", report_json_solvable(report->length));
    add_metrics(object, kind, report, report->extras);
    if (metric_applies(kind, METRIC_MOVES, report->extras))
        json_object_set_new(object, "moves_solution",
                            isnan(report->metrics[METRIC_MOVES].value)
                                ? json_null()
                                : moves_json(report->run_solution, report->run_solution_length));
    if (metric_applies(kind, METRIC_REACHABLE, report->extras))
        json_object_set_new(object, "first_moves",
                            isnan(report->metrics[METRIC_REACHABLE].value)
                                ? json_null()
                                : first_moves_json(report));
    if (metric_applies(kind, METRIC_SPARE_PIECES, report->extras))
        json_object_set_new(object, "edits",
                            report->length == THRONG_PUZZLE_UNKNOWN ? json_null()
                                                                    : edits_json(report));
    return object;
}
