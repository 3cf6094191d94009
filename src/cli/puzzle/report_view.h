/* Reports for people. */
#pragma once

#include <throng/puzzle.h>

#include <jansson.h>

/* One report in full: the drawing, the metrics, the first moves and a map of the edits. */
void report_view_print(const throng_puzzle_kind *kind, const throng_puzzle_report *report);

/* A new object with the main keys of a report's JSON, to be one row of a table. */
json_t *report_view_row(const json_t *report);

/* An array of moves as one line. Release with g_free. */
char *report_view_moves(const json_t *moves);
