#include "cli/puzzle/report_view.h"

#include "cli/output.h"
#include "content/puzzle/drawing.h"
#include "content/puzzle/notation.h"
#include "content/puzzle/report_json.h"

#include <stdio.h>
#include <unistd.h>

char *report_view_moves(const json_t *moves)
{
    GString *line = g_string_new(NULL);
    for (size_t index = 0; index < json_array_size(moves); index++) {
        g_string_append(line, index ? " " : "");
        g_string_append(line, json_string_value(json_array_get(moves, index)));
    }
    return g_string_free(line, FALSE);
}

json_t *report_view_row(const json_t *report)
{
    static const char *const keys[] = {"name",        "board",      "status",       "length",
                                       "moves",       "difficulty", "alternatives", "pieces_used",
                                       "skill_moves", "reachable"};
    json_t *row = json_object();
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        json_t *value = json_object_get(report, keys[index]);
        if (value)
            json_object_set(row, keys[index], value);
    }
    return row;
}

static void join_moves(json_t *object, const char *key)
{
    if (!json_is_array(json_object_get(object, key)))
        return;
    g_autofree char *line = report_view_moves(json_object_get(object, key));
    json_object_set_new(object, key, json_string(line));
}

static void print_edit(const throng_puzzle_edit *edit)
{
    char length[12];
    g_snprintf(length, sizeof length, "%d", edit->length);
    const char *result = edit->length >= 0                          ? length
                         : edit->length == THRONG_PUZZLE_UNSOLVABLE ? "-"
                                                                    : "?";
    printf(edit->adds ? " %2s " : "[%2s]", result);
}

static void print_edit_map(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    throng_puzzle_picture picture = {0};
    kind->draw(&report->board, &picture);
    printf("length with a piece added, or [removed]; - is unsolvable, ? unknown\n   ");
    for (uint32_t column = 0; column < picture.grid.columns; column++)
        printf("  %c ", 'a' + column);
    const throng_puzzle_edit *edit = report->edits;
    for (uint32_t row = 0; row < picture.grid.rows; row++) {
        printf("\n%2u ", row + 1);
        for (uint32_t column = 0; column < picture.grid.columns; column++) {
            if (edit < report->edits + report->edit_count &&
                edit->cell == THRONG_PUZZLE_CELL(row, column))
                print_edit(edit++);
            else
                printf("  %c ", picture.grid.cells[row][column]);
        }
    }
    putchar('\n');
}

void report_view_print(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    json_t *object = report_json_full(kind, report);
    json_object_del(object, "solvable");
    join_moves(object, "solution");
    join_moves(object, "moves_solution");
    if (kind->draw) {
        bool colour = isatty(STDOUT_FILENO) && !getenv("NO_COLOR");
        g_autofree char *drawing = drawing_text(kind, report, colour);
        fputs(drawing, stdout);
        json_object_del(object, "edits");
    }
    output_result(object, false);
    if (kind->draw && report->edit_count > 0)
        print_edit_map(kind, report);
}
