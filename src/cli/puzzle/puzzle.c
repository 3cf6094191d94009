#include "cli/puzzle/puzzle.h"

#include "cli/commands.h"
#include "cli/puzzle/catalog_flags.h"

int puzzle_command(int argc, char **argv)
{
    static const command commands[] = {
        {"solve", "Solve a board, grade it and draw its solution", puzzle_solve_command},
        {"hint", "Give the best move from any position", puzzle_hint_command},
        {"generate", "Make distinct puzzles of the lengths and metrics that you want",
         puzzle_generate_command},
        {"census", "Solve every board of a size, and count or save them", puzzle_census_command},
        {"serve", "Give each player a fresh puzzle at their level, over HTTP",
         puzzle_serve_command},
        {"stock", "Fill the catalog here, on Slurm or on HTCondor", puzzle_stock_command},
        {"report", "Show the catalog's stock, players and campaigns", puzzle_report_command},
        {"import", "Add puzzles from CSV or JSON lines", puzzle_import_command},
        {"export", "Print the catalog as CSV or JSON lines", puzzle_export_command},
        {"task", "Run one task of a campaign, as its workers do", puzzle_task_command},
        {0},
    };
    return command_dispatch("throng puzzle", commands, argc, argv);
}
