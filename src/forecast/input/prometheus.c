/* The answer to /api/v1/query_range. */
#include "base/error.h"
#include "forecast/input/readings.h"

#include <jansson.h>
#include <math.h>

/* Parsed, a value takes a hundred times the room of its text. A sample has three. */
enum { MOST_VALUES = 6000000 };

static size_t count_values(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == ',' || *text == '[' || *text == '{';
    return count;
}

static bool read_result(json_t *result, uint32_t source, const series_request *request,
                        reading_groups *groups, throng_error *error)
{
    json_t *labels = json_object_get(result, "metric");
    const char *name =
        request->by ? json_string_value(json_object_get(labels, request->by)) : "players";
    if (!name)
        return error_set(error, THRONG_INVALID, "it has no label '%s'; give --by one that all have",
                         request->by);
    json_t *pairs = json_object_get(result, "values");
    for (size_t index = 0; index < json_array_size(pairs); index++) {
        json_t *time = json_array_get(json_array_get(pairs, index), 0);
        json_t *given = json_array_get(json_array_get(pairs, index), 1);
        const char *text = json_string_value(given);
        char *end = NULL;
        double value = text ? g_ascii_strtod(text, &end) : json_number_value(given);
        bool is_number = text ? end != text && *end == '\0' : json_is_number(given);
        if (!json_is_number(time) || fabs(json_number_value(time)) > 1e11 || !is_number ||
            (isfinite(value) && (value < 0 || value > 1e12)))
            return error_set(
                error, THRONG_INVALID,
                "value %zu is not Unix seconds and a count, as in [1700000000, \"42\"]", index + 1);
        reading added = {.time_s = json_number_value(time),
                         .value = value,
                         .source = source,
                         .part = series_sums_nothing(request) ? 0 : source};
        if (isfinite(value) && !readings_add(groups, name, added, error))
            return false;
    }
    return true;
}

static bool read_answer(json_t *answer, const series_request *request, reading_groups *groups,
                        throng_error *error)
{
    const char *refusal = json_string_value(json_object_get(answer, "error"));
    if (refusal)
        return error_set(error, THRONG_INVALID, "Prometheus refused the query: %.300s", refusal);
    json_t *data = json_object_get(answer, "data");
    if (g_strcmp0(json_string_value(json_object_get(data, "resultType")), "matrix") != 0)
        return error_set(error, THRONG_INVALID,
                         "data.resultType is not \"matrix\"; save Prometheus' answer to "
                         "/api/v1/query_range, or use CSV");
    json_t *results = json_object_get(data, "result");
    for (size_t index = 0; index < json_array_size(results); index++) {
        if (!read_result(json_array_get(results, index), index, request, groups, error))
            return error_prefix(error, "result %zu", index + 1);
    }
    return true;
}

bool readings_from_prometheus(const char *path, const char *text, const series_request *request,
                              reading_groups *groups, throng_error *error)
{
    if (count_values(text) > MOST_VALUES)
        return error_set(error, THRONG_INVALID,
                         "%s is over the limit of %d samples; ask with a longer step, or use CSV",
                         path, MOST_VALUES / 3);
    json_error_t problem;
    json_t *answer = json_loads(text, JSON_DECODE_INT_AS_REAL, &problem);
    if (!answer)
        return error_set(error, THRONG_INVALID, "%s:%d: %s", path, problem.line, problem.text);
    bool good = read_answer(answer, request, groups, error) || error_prefix(error, "%s", path);
    json_decref(answer);
    return good;
}
