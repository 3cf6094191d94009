#include "forecast/report/findings.h"

#include <math.h>

json_t *findings_of_series(const series *counts, bool is_named)
{
    return json_pack("{ss* sI so ss ss sI sI sI}", "name", is_named ? counts->name : NULL,
                     "samples", (json_int_t)counts->samples, "step_seconds",
                     counts->step_s == round(counts->step_s) ? json_integer(llround(counts->step_s))
                                                             : json_real(counts->step_s),
                     "from", timestamp_format(series_time(counts, 0)).text, "to",
                     timestamp_format(series_time(counts, counts->steps - 1)).text, "gaps",
                     (json_int_t)counts->gaps, "filled_steps",
                     (json_int_t)(counts->steps - counts->samples), "merged_rows",
                     (json_int_t)(counts->added_rows + counts->outranked_rows));
}

char *findings_of_reading(const series *counts)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%zu samples at a step of %s", counts->samples,
                    duration_format(counts->step_s).text);
    if (counts->gaps)
        g_string_append_printf(line, "; filled %zu steps in %zu gap%s, the longest %s",
                               counts->steps - counts->samples, counts->gaps,
                               counts->gaps == 1 ? "" : "s",
                               duration_format((double)counts->longest_gap * counts->step_s).text);
    if (counts->coarse_rows)
        g_string_append_printf(line,
                               "; left out %zu older, sparser rows (a longer --step keeps them)",
                               counts->coarse_rows);
    if (counts->staggered_parts)
        g_string_append_printf(line,
                               "; added up %u parts that are sampled at different times (--by "
                               "parts them, and --sum none takes them for one)",
                               counts->staggered_parts);
    else if (counts->added_rows)
        g_string_append(line, "; added up the rows of each time (--by parts them)");
    if (counts->outranked_rows)
        g_string_append_printf(
            line, "; merged %zu row%s into others of the same step, keeping the highest",
            counts->outranked_rows, counts->outranked_rows == 1 ? "" : "s");
    return g_string_free(line, FALSE);
}
