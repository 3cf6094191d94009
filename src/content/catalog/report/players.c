#include "content/catalog/report/report.h"

#include <math.h>

/* A player who has solved the top level stands one above it. */
enum { LEVELS = CATALOG_MAX_LEVEL + 2 };

typedef struct level_facts {
    uint32_t top;
    double players[LEVELS], fresh[LEVELS], dealt[LEVELS], ended[LEVELS], solved[LEVELS];
    distribution levelling_s[LEVELS], levelling_attempts[LEVELS];
    distribution ratings;
} level_facts;

static uint32_t level_in(store_rows *rows, level_facts *facts)
{
    uint32_t level = store_integer(rows, 0);
    facts->top = MAX(facts->top, level);
    return level;
}

static void read_levels(catalog *self, const catalog_kind *kind, level_facts *facts)
{
    sql_value name = sql_text(kind->rules->name);
    store_rows *rows =
        STORE_QUERY(self->kept, "SELECT level, rating FROM catalog_players WHERE kind = $1", name);
    while (store_next(rows)) {
        facts->players[level_in(rows, facts)]++;
        *ARRAY_PUSH(facts->ratings) = store_real(rows, 1);
    }
    rows = STORE_QUERY(self->kept,
                       "SELECT level, stocked - dealt, dealt FROM catalog_levels WHERE kind = $1",
                       name);
    while (store_next(rows)) {
        facts->fresh[level_in(rows, facts)] = (double)store_integer(rows, 1);
        facts->dealt[level_in(rows, facts)] = (double)store_integer(rows, 2);
    }
    rows = STORE_QUERY(self->kept,
                       "SELECT level, CAST(sum(ended) AS BIGINT), CAST(sum(solved) AS BIGINT)"
                       " FROM catalog_results r CROSS JOIN catalog_puzzles z"
                       " WHERE z.number = r.puzzle AND kind = $1 GROUP BY level",
                       name);
    while (store_next(rows)) {
        facts->ended[level_in(rows, facts)] = (double)store_integer(rows, 1);
        facts->solved[level_in(rows, facts)] = (double)store_integer(rows, 2);
    }
    rows = STORE_QUERY(self->kept,
                       "SELECT l.from_level, l.took_ms, l.attempts FROM catalog_levellings l"
                       " JOIN catalog_players p ON p.number = l.player WHERE p.kind = $1",
                       name);
    while (store_next(rows)) {
        uint32_t level = level_in(rows, facts);
        *ARRAY_PUSH(facts->levelling_s[level]) = (double)store_integer(rows, 1) / 1000;
        *ARRAY_PUSH(facts->levelling_attempts[level]) = (double)store_integer(rows, 2);
    }
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static double total(const double *by_level)
{
    double sum = 0;
    for (int level = 0; level < LEVELS; level++)
        sum += by_level[level];
    return sum;
}

static json_t *level_table(level_facts *facts)
{
    json_t *table = json_array();
    for (uint32_t level = 1; level <= facts->top; level++)
        json_array_append_new(
            table,
            json_pack(
                "{si sI sI sI so sI si so so}", "level", level, "stocked",
                (json_int_t)(facts->fresh[level] + facts->dealt[level]), "fresh",
                (json_int_t)facts->fresh[level], "attempts", (json_int_t)facts->ended[level],
                "success", catalog_rounded(share(facts->solved[level], facts->ended[level])),
                "players", (json_int_t)facts->players[level], "levelled",
                facts->levelling_s[level].count, "median_levelling_seconds",
                catalog_rounded(distribution_quantile(&facts->levelling_s[level], 0.5)),
                "median_levelling_attempts",
                catalog_rounded(distribution_quantile(&facts->levelling_attempts[level], 0.5))));
    return table;
}

static void draw_levels(report *page, level_facts *facts)
{
    double levels[LEVELS], low[LEVELS], median[LEVELS], high[LEVELS];
    size_t count = facts->top;
    for (uint32_t index = 0; index < count; index++) {
        levels[index] = index + 1;
        low[index] = distribution_quantile(&facts->levelling_s[index + 1], 0.25);
        median[index] = distribution_quantile(&facts->levelling_s[index + 1], 0.5);
        high[index] = distribution_quantile(&facts->levelling_s[index + 1], 0.75);
    }
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){
                  .title = "Stock", .x_label = "level", .y_label = "puzzles", .stacked = true});
    report_chart_add(chart, &(report_series){.name = "fresh",
                                             .style = REPORT_BARS,
                                             .count = count,
                                             .x = levels,
                                             .y = facts->fresh + 1});
    report_chart_add(chart, &(report_series){.name = "dealt",
                                             .style = REPORT_BARS,
                                             .count = count,
                                             .x = levels,
                                             .y = facts->dealt + 1});
    if (facts->ratings.count == 0)
        return;
    chart =
        report_add_chart(page, &(report_chart_options){.title = "Players' levels",
                                                       .caption = "The hardest solved, plus one.",
                                                       .x_label = "level",
                                                       .y_label = "players"});
    report_chart_add(chart, &(report_series){.name = "players",
                                             .style = REPORT_BARS,
                                             .count = count,
                                             .x = levels,
                                             .y = facts->players + 1});
    distribution_chart(page, "Players' ratings", "rating", "players", &facts->ratings);
    chart = report_add_chart(
        page, &(report_chart_options){.title = "Levelling time",
                                      .caption = "From reaching a level to leaving it.",
                                      .x_label = "level",
                                      .y_label = "seconds",
                                      .y_scale = REPORT_FROM_ZERO});
    report_chart_add(chart, &(report_series){.name = "middle half",
                                             .style = REPORT_BAND,
                                             .count = count,
                                             .x = levels,
                                             .y = low,
                                             .y_high = high});
    report_chart_add(
        chart,
        &(report_series){
            .name = "median", .style = REPORT_LINE, .count = count, .x = levels, .y = median});
}

json_t *catalog_report_players(catalog *self, catalog_kind *kind, report *page)
{
    g_autofree level_facts *facts = g_new0(level_facts, 1);
    read_levels(self, catalog_read_kind(self, kind), facts);
    double stocked = total(facts->fresh) + total(facts->dealt);
    double success = share(total(facts->solved), total(facts->ended));
    report_add_figure(page, "Puzzles", stocked, NULL);
    report_add_figure(page, "Fresh", total(facts->fresh), NULL);
    report_add_figure(page, "Players", facts->ratings.count, NULL);
    report_add_figure(page, "Attempts", total(facts->ended), NULL);
    report_add_figure(page, "Success", 100 * success, "%");
    report_add_figure(page, "Aim", 100 * kind->settings.aim, "%");
    draw_levels(page, facts);
    json_t *levels = level_table(facts);
    report_add_table(page, "Levels", json_incref(levels));
    json_t *figures =
        json_pack("{sI si sI so so so s[o] so}", "puzzles", (json_int_t)stocked, "players",
                  facts->ratings.count, "attempts", (json_int_t)total(facts->ended), "success",
                  catalog_rounded(success), "settings", catalog_settings_json(&kind->settings),
                  "scale", scale_json(&kind->scale), "ratings",
                  distribution_row("rating", &facts->ratings), "levels", levels);
    for (int level = 0; level < LEVELS; level++) {
        free(facts->levelling_s[level].items);
        free(facts->levelling_attempts[level].items);
    }
    free(facts->ratings.items);
    return figures;
}
