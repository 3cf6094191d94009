/* Reports as JSON, with the keys that every command and route uses. Each returns a new reference.
 */
#pragma once

#include <throng/puzzle.h>

#include <jansson.h>

/* True, false, or null if it is unknown. */
json_t *report_json_solvable(int32_t length);
/* "solvable", "unsolvable" or "unknown". */
const char *report_status(int32_t length);
json_t *report_json_length(int32_t length);

/* A generated puzzle: its id, board, metrics and solution. */
json_t *report_json_puzzle(const throng_puzzle_kind *kind, const throng_puzzle_report *report);

/* All of a report. In both, what is unknown is null. */
json_t *report_json_full(const throng_puzzle_kind *kind, const throng_puzzle_report *report);
