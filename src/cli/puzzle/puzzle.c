#include "cli/puzzle/puzzle.h"

#include "cli/commands.h"

int puzzle_command(int argc, char **argv)
{
    static const command commands[] = {
        {"solve", "Solve a board, grade it and draw its solution", puzzle_solve_command},
        {"hint", "Give the best move from any position", puzzle_hint_command},
        {"generate", "Make distinct puzzles of the lengths and metrics that you want",
         puzzle_generate_command},
        {"census", "Solve every board of a size, and count or save them", puzzle_census_command},
        {0},
    };
    return command_dispatch("throng puzzle", commands, argc, argv);
}
