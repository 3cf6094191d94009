#include "content/puzzle/drawing.h"

#include "content/puzzle/report_json.h"

drawing_frame *drawing_frames(const throng_puzzle_kind *kind, const throng_puzzle_report *report,
                              uint32_t *count)
{
    uint32_t length = MAX(report->length, 0);
    drawing_frame *frames = g_new0(drawing_frame, length + 1);
    throng_puzzle_board board = report->board;
    for (uint32_t index = 0; index < length; index++) {
        drawing_frame *frame = &frames[index];
        kind->draw(&board, &frame->picture);
        frame->has_move = true;
        frame->move = report->solution[index];
        throng_puzzle_text move;
        throng_puzzle_print_move(frame->move, &move);
        g_snprintf(frame->caption, sizeof frame->caption, "%u. %s", index + 1, move.text);
        throng_puzzle_play(kind, &board, move.text, NULL);
    }
    kind->draw(&board, &frames[length].picture);
    g_strlcpy(frames[length].caption,
              report->length >= 0 ? "solved" : report_status(report->length),
              sizeof frames->caption);
    *count = length + 1;
    return frames;
}
