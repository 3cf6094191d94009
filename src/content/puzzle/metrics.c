#include "content/puzzle/metrics.h"

#include "base/error.h"
#include "base/suggest.h"

#include <glib.h>
#include <math.h>

typedef struct metric_facts {
    const char *name;
    uint32_t extras;
    bool is_flag;
    bool is_exponential; /* It spans orders of magnitude, so a weight applies to its logarithm. */
} metric_facts;

static const metric_facts facts[METRIC_MAX] = {
    [METRIC_LENGTH] = {.name = "length"},
    [METRIC_DIFFICULTY] = {.name = "difficulty"},
    [METRIC_ALTERNATIVES] = {.name = "alternatives", .is_exponential = true},
    [METRIC_UNIQUE] = {.name = "unique", .is_flag = true},
    [METRIC_PIECES_USED] = {.name = "pieces_used"},
    [METRIC_DIRECTIONS_USED] = {.name = "directions_used"},
    [METRIC_SKILL_MOVES] = {.name = "skill_moves"},
    [METRIC_LONGEST_RUN] = {.name = "longest_run"},
    [METRIC_CHOICES] = {.name = "choices"},
    [METRIC_WINNING_CHOICES] = {.name = "winning_choices", .extras = THRONG_PUZZLE_SPACE},
    [METRIC_REACHABLE] = {.name = "reachable",
                          .extras = THRONG_PUZZLE_SPACE,
                          .is_exponential = true},
    [METRIC_DEAD_END_SHARE] = {.name = "dead_end_share", .extras = THRONG_PUZZLE_SPACE},
    [METRIC_MOVES] = {.name = "moves", .extras = THRONG_PUZZLE_SPACE},
    [METRIC_SPARE_PIECES] = {.name = "spare_pieces", .extras = THRONG_PUZZLE_EDITS},
    [METRIC_ALL_NEEDED] = {.name = "all_needed", .extras = THRONG_PUZZLE_EDITS, .is_flag = true},
};

metric_list metrics_of(const throng_puzzle_kind *kind)
{
    metric_list list = {0};
    for (; list.count < METRIC_OWN; list.count++)
        list.items[list.count] = (throng_puzzle_metric){
            .name = facts[list.count].name, .value = NAN, .is_flag = facts[list.count].is_flag};
    for (const throng_puzzle_metric *own = kind->metrics; own && own->name; own++)
        list.items[list.count++] =
            (throng_puzzle_metric){.name = own->name, .value = NAN, .is_flag = own->is_flag};
    return list;
}

double throng_puzzle_report_metric(const throng_puzzle_report *report, const char *name)
{
    for (uint32_t index = 0; index < report->metric_count; index++) {
        if (strcmp(report->metrics[index].name, name) == 0)
            return report->metrics[index].value;
    }
    return NAN;
}

bool metric_applies(const throng_puzzle_kind *kind, metric_id metric, uint32_t extras)
{
    if (facts[metric].extras & ~extras)
        return false;
    if (metric == METRIC_MOVES)
        return kind->counts_runs;
    return facts[metric].extras != THRONG_PUZZLE_EDITS || kind->toggle;
}

static bool read_metric(const throng_puzzle_kind *kind, const char *name, metric_id *metric,
                        throng_error *error)
{
    metric_list list = metrics_of(kind);
    const char *known[METRIC_MAX + 1] = {0};
    uint32_t known_count = 0;
    for (*metric = 0; *metric < list.count; (*metric)++) {
        if (!metric_applies(kind, *metric, ALL_EXTRAS))
            continue;
        if (g_ascii_strcasecmp(name, list.items[*metric].name) == 0)
            return true;
        known[known_count++] = list.items[*metric].name;
    }
    return error_set(error, THRONG_INVALID, "%s has no metric '%.40s'; %s", kind->name, name,
                     suggest(name, known).text);
}

static bool read_number(const char *text, double *number)
{
    static const char *const flags[] = {"no", "yes", "false", "true"};
    for (uint32_t index = 0; index < G_N_ELEMENTS(flags); index++) {
        *number = index % 2;
        if (g_ascii_strcasecmp(text, flags[index]) == 0)
            return true;
    }
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && fabs(*number) < 1e100;
}

static bool read_term(const throng_puzzle_kind *kind, char *text, formula_term *term,
                      throng_error *error)
{
    static const struct {
        const char *sign;
        comparison allowed;
    } signs[] = {{"<=", BELOW | EQUAL}, {">=", ABOVE | EQUAL}, {"!=", BELOW | ABOVE}, {"==", EQUAL},
                 {"=", EQUAL},          {"<", BELOW},          {">", ABOVE}};
    char *name_end = text + strcspn(text, "<>!=");
    for (uint32_t index = 0; index < G_N_ELEMENTS(signs); index++) {
        if (!g_str_has_prefix(name_end, signs[index].sign))
            continue;
        const char *number = name_end + strlen(signs[index].sign);
        if (!read_number(number + strspn(number, " \t"), &term->number))
            break;
        term->allowed = signs[index].allowed;
        *name_end = '\0';
        return read_metric(kind, g_strdelimit(g_strchomp(text), "-", '_'), &term->metric, error);
    }
    return error_set(error, THRONG_INVALID,
                     "cannot read '%.40s'; write a metric, a sign and a number, as in length=1.5",
                     text);
}

bool formula_read_filter(const throng_puzzle_kind *kind, const char *text, formula *filter,
                         throng_error *error)
{
    *filter = (formula){0};
    g_auto(GStrv) parts = g_strsplit_set(text ? text : "", ",;", -1);
    for (char **part = parts; *part; part++) {
        if (!*g_strstrip(*part))
            continue;
        if (filter->count == FORMULA_MAX_TERMS)
            return error_set(error, THRONG_INVALID, "there are over %d terms", FORMULA_MAX_TERMS);
        formula_term *term = &filter->terms[filter->count++];
        if (!read_term(kind, *part, term, error))
            return false;
        filter->extras |= facts[term->metric].extras;
    }
    return true;
}

bool formula_read_weights(const throng_puzzle_kind *kind, const char *text, formula *weights,
                          throng_error *error)
{
    if (!text)
        text = kind->weights ? kind->weights : "length=1, alternatives=-0.5";
    if (!formula_read_filter(kind, text, weights, error))
        return error_prefix(error, "weights");
    for (const formula_term *term = weights->terms; term < weights->terms + weights->count;
         term++) {
        if (term->allowed != EQUAL || term->metric == METRIC_DIFFICULTY)
            return error_set(error, THRONG_INVALID,
                             "weights: write METRIC=WEIGHT, for any metric but the difficulty");
    }
    return true;
}

double formula_weigh(const formula *weights, const throng_puzzle_metric *metrics)
{
    double sum = 0;
    for (const formula_term *term = weights->terms; term < weights->terms + weights->count;
         term++) {
        double value = metrics[term->metric].value;
        sum += term->number * (facts[term->metric].is_exponential ? log2(value) : value);
    }
    /* Rounded as it is shown, so that a filter agrees with what the designer sees. */
    return round(sum * 100) / 100;
}

bool formula_allows(const formula *filter, metric_id metric, double value)
{
    for (const formula_term *term = filter->terms; term < filter->terms + filter->count; term++) {
        comparison found = value < term->number ? BELOW : value > term->number ? ABOVE : EQUAL;
        if (term->metric == metric && (isnan(value) || !(found & term->allowed)))
            return false;
    }
    return true;
}

bool formula_passes(const formula *filter, const throng_puzzle_report *report)
{
    for (metric_id metric = 0; metric < report->metric_count; metric++) {
        bool was_measured = !(facts[metric].extras & ~report->extras);
        if (was_measured && !formula_allows(filter, metric, report->metrics[metric].value))
            return false;
    }
    return true;
}
