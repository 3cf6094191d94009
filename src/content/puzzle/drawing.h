/* A solution as pictures: one frame for each move, and one for the end. The kind must have `draw`.
 */
#pragma once

#include <throng/puzzle.h>

#include <glib.h>

typedef struct drawing_frame {
    throng_puzzle_picture picture;
    bool has_move;
    throng_puzzle_move move; /* Played on this picture. */
    char caption[24];
} drawing_frame;

/* Release with g_free. A board with no solution has one frame. */
drawing_frame *drawing_frames(const throng_puzzle_kind *kind, const throng_puzzle_report *report,
                              uint32_t *count);

/* Both return text to release with g_free. `colour` adds a terminal's escape codes. */
char *drawing_text(const throng_puzzle_kind *kind, const throng_puzzle_report *report, bool colour);
char *drawing_svg(const throng_puzzle_kind *kind, const throng_puzzle_report *report);
