/* The remedy for a name that is not known. */
#pragma once

typedef struct suggestion {
    char text[320];
} suggestion;

/* "did you mean 'x'?" for a near miss, and otherwise "use one of: x, y". `known` ends with NULL. */
suggestion suggest(const char *word, const char *const *known);
