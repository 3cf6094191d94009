/* The metrics of every kind, and the formulas over them that designers write. */
#pragma once

#include <throng/puzzle.h>

typedef enum metric_id {
    METRIC_LENGTH,
    METRIC_DIFFICULTY,
    METRIC_ALTERNATIVES,
    METRIC_UNIQUE,
    METRIC_PIECES_USED,
    METRIC_DIRECTIONS_USED,
    METRIC_SKILL_MOVES,
    METRIC_LONGEST_RUN,
    METRIC_CHOICES,
    METRIC_WINNING_CHOICES,
    METRIC_REACHABLE,
    METRIC_DEAD_END_SHARE,
    METRIC_MOVES,
    METRIC_SPARE_PIECES,
    METRIC_ALL_NEEDED,
    METRIC_OWN, /* The kind's own follow. */
    METRIC_MAX = METRIC_OWN + THRONG_PUZZLE_MAX_OWN_METRICS,
} metric_id;

typedef struct metric_list {
    uint32_t count;
    throng_puzzle_metric items[METRIC_MAX];
} metric_list;

/* Every value is NAN. */
metric_list metrics_of(const throng_puzzle_kind *kind);

enum { ALL_EXTRAS = THRONG_PUZZLE_SPACE | THRONG_PUZZLE_EDITS };

/* Whether a report with these extras is meant to have the metric. */
bool metric_applies(const throng_puzzle_kind *kind, metric_id metric, uint32_t extras);

typedef enum comparison { BELOW = 1, EQUAL = 2, ABOVE = 4 } comparison;

typedef struct formula_term {
    metric_id metric;
    comparison allowed; /* A sum of them. */
    double number;
} formula_term;

enum { FORMULA_MAX_TERMS = 64 };

/* Terms such as "length>=8", parted by commas. They serve as weights, and as a filter. */
typedef struct formula {
    uint32_t count;
    uint32_t extras; /* What a solver must find out to give their metrics. */
    formula_term terms[FORMULA_MAX_TERMS];
} formula;

/* With NULL for `text`, gives the kind's weights. */
bool formula_read_weights(const throng_puzzle_kind *kind, const char *text, formula *weights,
                          throng_error *error);
/* With NULL for `text`, lets everything pass. */
bool formula_read_filter(const throng_puzzle_kind *kind, const char *text, formula *filter,
                         throng_error *error);

double formula_weigh(const formula *weights, const throng_puzzle_metric *metrics);

/* An unknown value fails any term on its metric. */
bool formula_allows(const formula *filter, metric_id metric, double value);
/* Looks only at the metrics that the report's extras give. */
bool formula_passes(const formula *filter, const throng_puzzle_report *report);
