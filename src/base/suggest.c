#include "base/suggest.h"

#include <glib.h>
#include <string.h>

enum { LONGEST = 64 };

/* Edits from one word to the other, ignoring case. Swapping two neighbours counts as one. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t rows = strnlen(from, LONGEST);
    size_t columns = strnlen(to, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column <= columns; column++) {
            if (row == 0 || column == 0) {
                cost[row][column] = row + column;
                continue;
            }
            gboolean differ = g_ascii_tolower(from[row - 1]) != g_ascii_tolower(to[column - 1]);
            size_t best = MIN(cost[row - 1][column], cost[row][column - 1]) + 1;
            best = MIN(best, cost[row - 1][column - 1] + differ);
            if (row > 1 && column > 1 && from[row - 1] == to[column - 2] &&
                from[row - 2] == to[column - 1])
                best = MIN(best, cost[row - 2][column - 2] + 1);
            cost[row][column] = best;
        }
    }
    return cost[rows][columns];
}

suggestion suggest(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    size_t least = strlen(word) / 3 + 2;
    for (const char *const *name = known; *name; name++) {
        size_t distance = edit_distance(word, *name);
        if (distance < least) {
            least = distance;
            nearest = *name;
        }
    }
    suggestion result = {"none is declared"};
    if (nearest) {
        g_snprintf(result.text, sizeof result.text, "did you mean '%s'?", nearest);
    } else if (*known) {
        g_autofree char *all = g_strjoinv(", ", (char **)known);
        g_snprintf(result.text, sizeof result.text, "use one of: %s", all);
    }
    return result;
}
