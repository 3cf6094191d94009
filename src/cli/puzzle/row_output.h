/* An object as one line of standard output. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The first row's keys go before it, as the header. An array is taken for moves. */
void row_print_csv(json_t *row, bool is_first);
void row_print_json(const json_t *row);
void row_print_json_line(const json_t *row);
