#include "forecast/report/findings.h"

#include <math.h>

json_t *findings_of_series(const series *counts, bool is_named)
{
    return json_pack("{ss* sI so ss ss sI sI}", "name", is_named ? counts->name : NULL, "samples",
                     (json_int_t)counts->samples, "step_seconds",
                     counts->step_s == round(counts->step_s) ? json_integer(llround(counts->step_s))
                                                             : json_real(counts->step_s),
                     "from", timestamp_format(counts->start_s).text, "to",
                     timestamp_format(series_time(counts, counts->steps - 1)).text, "gaps",
                     (json_int_t)counts->gaps, "filled_steps",
                     (json_int_t)(counts->steps - counts->samples));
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
    if (counts->summed)
        g_string_append(line, "; added up the rows of each time (--by parts them)");
    return g_string_free(line, FALSE);
}
