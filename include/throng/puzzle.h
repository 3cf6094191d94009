/* Solving, grading and generating puzzles, of the built-in kinds or your own.

   Kinds and tables never change, so threads may share them. A solver belongs to one thread at a
   time. Option structs begin with their own size, and zero in a field selects its default. */
#ifndef THRONG_PUZZLE_H
#define THRONG_PUZZLE_H

#include <throng/base.h>

enum {
    THRONG_PUZZLE_MAX_SIDE = 16,   /* Rows, and columns. */
    THRONG_PUZZLE_MAX_WORDS = 8,   /* In a board. */
    THRONG_PUZZLE_MAX_MOVES = 256, /* From one board. */
    THRONG_PUZZLE_MAX_OWN_METRICS = 8,
};

/* A length is the number of moves in a shortest solution, or one of these. */
enum {
    THRONG_PUZZLE_UNSOLVABLE = -1,
    THRONG_PUZZLE_UNKNOWN = -2, /* The search reached a limit. */
};

/* Both count from 0 at the top left. People write row 1, column 2 as "c2". */
#define THRONG_PUZZLE_CELL(row, column) ((uint8_t)((row)*THRONG_PUZZLE_MAX_SIDE + (column)))

/* Only its kind knows what the words mean. Store a board's text or id, never its words. */
typedef struct throng_puzzle_board {
    uint64_t words[THRONG_PUZZLE_MAX_WORDS];
} throng_puzzle_board;

/* The cells where the moved piece starts and stops. People write "e5-e2". No two moves from one
   board may be the same in both. */
typedef struct throng_puzzle_move {
    uint8_t from, to;
} throng_puzzle_move;

typedef struct throng_puzzle_text {
    char text[1024];
} throng_puzzle_text;

/* ---- Writing a kind ---- */

/* A move, and the board at its other end. */
typedef struct throng_puzzle_step {
    throng_puzzle_board board;
    throng_puzzle_move move;
} throng_puzzle_step;

/* A family of boards, to generate or to count. */
typedef struct throng_puzzle_setup {
    uint32_t side;
    uint32_t pieces;
    uint32_t marked;                 /* How many of the pieces must reach the target. */
    uint32_t target;                 /* One more than its cell. */
    uint32_t min_length, max_length; /* Of the puzzles wanted. */
    uint32_t reserved[2];            /* Zero. */
} throng_puzzle_setup;

/* A board as characters. */
typedef struct throng_puzzle_grid {
    uint32_t rows, columns;
    char cells[THRONG_PUZZLE_MAX_SIDE][THRONG_PUZZLE_MAX_SIDE];
} throng_puzzle_grid;

/* In the grid, '.' is empty and '#' a wall. A small letter is a piece of one cell, and a rectangle
   of one capital is one piece. */
typedef struct throng_puzzle_picture {
    throng_puzzle_grid grid;
    char marked;     /* The letter of the pieces that must reach the target, or 0. */
    uint32_t target; /* One more than its cell, or 0. */
} throng_puzzle_picture;

typedef struct throng_puzzle_metric {
    const char *name;
    double value; /* NAN if it was not asked for, does not apply, or lies past a limit. */
    bool is_flag; /* The value is 0 or 1. */
} throng_puzzle_metric;

/* The rules of one puzzle. Its functions are called from many threads at once. */
typedef struct throng_puzzle_kind {
    uint32_t size;       /* sizeof(throng_puzzle_kind) */
    uint32_t word_count; /* Boards are the same exactly when this many first words are. */
    const char *name;    /* Up to 31 small letters, digits and '_'. */

    bool (*parse)(const char *text, throng_puzzle_board *board, throng_error *error);
    /* Ids are made from this text, so keep it the same for ever. */
    void (*print)(const throng_puzzle_board *board, throng_puzzle_text *text);
    /* Returns how many steps it wrote. */
    uint32_t (*moves)(const throng_puzzle_board *board, throng_puzzle_step *steps);
    bool (*is_goal)(const throng_puzzle_board *board);
    /* Makes a legal board, solvable or not, from the seed alone. */
    void (*random)(const throng_puzzle_setup *setup, uint64_t seed, throng_puzzle_board *board);

    /* All the rest is optional. */

    /* Turns or mirrors a board. `symmetry` runs from 1 to symmetry_count - 1. */
    void (*transform)(uint32_t symmetry, throng_puzzle_board *board);
    uint32_t symmetry_count; /* The identity included. */
    bool same_length;        /* All solutions of a board are equally long, so any will do. */
    bool counts_runs;        /* Also solve in fewest runs of moves by one piece. */
    uint8_t reserved[2];

    /* Fills in the set-up's defaults, or refuses it. */
    bool (*prepare)(throng_puzzle_setup *setup, throng_error *error);
    /* Puts one piece somewhere else, for random walks. */
    void (*nudge)(uint64_t seed, throng_puzzle_board *board);
    /* Lists the moves that lead to a board. Speeds up walks and tables. Unless `same_length`,
       they must stay within the board's set-up. */
    uint32_t (*reverse_moves)(const throng_puzzle_board *board, throng_puzzle_step *steps);
    /* Returns 1 after adding a piece at the cell, -1 after removing one, 0 if neither is legal. */
    int32_t (*toggle)(uint8_t cell, throng_puzzle_board *board);
    /* For moves that push other pieces: where the one at `cell` ends up, or -1 if it leaves. */
    int32_t (*follow)(const throng_puzzle_board *board, throng_puzzle_move move, uint8_t cell);
    /* Fills in a zeroed picture. */
    void (*draw)(const throng_puzzle_board *board, throng_puzzle_picture *picture);

    /* Tables need all three. They number the boards of a set-up, which no move may leave, from 0.
       `rank` returns UINT64_MAX for a board of another set-up. */
    uint64_t (*rank_count)(const throng_puzzle_setup *setup);
    uint64_t (*rank)(const throng_puzzle_setup *setup, const throng_puzzle_board *board);
    void (*unrank)(const throng_puzzle_setup *setup, uint64_t rank, throng_puzzle_board *board);

    /* The kind's own metrics, ending with a zeroed one; `measure` gives their values in order. */
    const throng_puzzle_metric *metrics;
    void (*measure)(const throng_puzzle_board *board, double *values);
    const char *weights; /* The default for throng_puzzle_solver_options. */
} throng_puzzle_kind;

/* A plug-in defines this. */
THRONG_API const throng_puzzle_kind *throng_puzzle_plugin(void);

/* For `parse`: reads rows joined by '/' or typed on lines, and drops spaces. Keeps letter case. */
THRONG_API bool throng_puzzle_read_grid(const char *text, throng_puzzle_grid *grid,
                                        throng_error *error);
/* For `print`: joins the rows with '/'. */
THRONG_API void throng_puzzle_write_grid(const throng_puzzle_grid *grid, throng_puzzle_text *text);
/* For `random` and `nudge`: a number from 0 to limit - 1. Advances the seed. */
THRONG_API uint32_t throng_puzzle_random(uint64_t *seed, uint32_t limit);

/* ---- Kinds and boards ---- */

/* "lunar" or "fling". Returns NULL on failure. */
THRONG_API const throng_puzzle_kind *throng_puzzle_find_kind(const char *name, throng_error *error);
/* Runs the plug-in's code, which stays loaded. Returns NULL on failure. */
THRONG_API const throng_puzzle_kind *throng_puzzle_load_kind(const char *path, throng_error *error);

/* Reads a board's text, or its id. */
THRONG_API bool throng_puzzle_parse(const throng_puzzle_kind *kind, const char *text,
                                    throng_puzzle_board *board, throng_error *error);
/* A name that a board shares with its rotations and mirror images alone, in every release. It
   spells out the board, and is safe in a URL. */
THRONG_API void throng_puzzle_id(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                                 throng_puzzle_text *id);

THRONG_API void throng_puzzle_print_move(throng_puzzle_move move, throng_puzzle_text *text);
/* Plays one move, such as "e5-e2" or "e5-up". An illegal one leaves the board as it was. */
THRONG_API bool throng_puzzle_play(const throng_puzzle_kind *kind, throng_puzzle_board *board,
                                   const char *move, throng_error *error);

/* ---- Tables: the length of every board of a set-up ---- */

typedef struct throng_puzzle_table throng_puzzle_table;

/* Called on the thread that started the work. `fraction` runs from 0 to 1. */
typedef void throng_puzzle_progress(void *context, double fraction);

typedef struct throng_puzzle_table_options {
    uint32_t size;    /* sizeof(throng_puzzle_table_options) */
    uint32_t threads; /* 0 means one for each core. */
    throng_puzzle_setup setup;
    uint32_t memory_limit_mb; /* 0 means three quarters of the machine's. */
    bool every_piece_count;   /* In place of setup.pieces. */
    bool counts_only;         /* The table will serve no solver, which saves memory and time. */
    uint8_t reserved[2];
    const char *path; /* Saves the table here. What the file already holds is not computed again. */
    throng_puzzle_progress *progress;
    void *context;
} throng_puzzle_table_options;

/* The counts for one number of pieces. Rotations and mirror images count apart. */
typedef struct throng_puzzle_census {
    uint64_t positions;
    uint64_t solvable;       /* Boards that are solved already are left out. */
    uint64_t by_length[254]; /* The first counts length 1. */
} throng_puzzle_census;

/* Both return NULL on failure. One that would not fit fails at once, with THRONG_NO_MEMORY. */
THRONG_API throng_puzzle_table *
throng_puzzle_table_build(const throng_puzzle_kind *kind,
                          const throng_puzzle_table_options *options, throng_error *error);
/* Maps a saved table into memory, and checks all of it. */
THRONG_API throng_puzzle_table *throng_puzzle_table_open(const throng_puzzle_kind *kind,
                                                         const char *path, throng_error *error);
THRONG_API void throng_puzzle_table_destroy(throng_puzzle_table *table);

/* Lives as long as the table. NULL if the table lacks that number of pieces. */
THRONG_API const throng_puzzle_census *throng_puzzle_table_census(const throng_puzzle_table *table,
                                                                  uint32_t pieces);

/* ---- Solving and grading ---- */

typedef struct throng_puzzle_solver throng_puzzle_solver;

typedef struct throng_puzzle_solver_options {
    uint32_t size;            /* sizeof(throng_puzzle_solver_options) */
    uint32_t time_limit_ms;   /* For each call; 0 means 10,000. */
    uint32_t memory_limit_mb; /* 0 means 1,024. */
    uint32_t reserved;
    const throng_puzzle_table *table; /* Shortens searches. Must outlive the solver. */
    const char *weights; /* Of the difficulty, such as "length=1, alternatives=-0.5". */
} throng_puzzle_solver_options;

/* What to find out beyond the shortest solutions. Both cost far more than those. */
enum {
    THRONG_PUZZLE_SPACE = 1, /* Every reachable board: first moves, dead ends, runs. */
    THRONG_PUZZLE_EDITS = 2, /* A search for each cell: edits, spare pieces. */
};

typedef struct throng_puzzle_first_move {
    throng_puzzle_move move;
    int32_t length; /* Of the board after it. */
} throng_puzzle_first_move;

typedef struct throng_puzzle_edit {
    uint8_t cell;
    bool adds;      /* Otherwise it removes a piece. */
    int32_t length; /* Of the board after it. */
} throng_puzzle_edit;

typedef struct throng_puzzle_report {
    throng_puzzle_board board;
    int32_t length;
    uint32_t extras; /* Those that it was made with. */
    uint32_t metric_count, first_move_count, edit_count, run_solution_length;
    const throng_puzzle_move *solution;
    const throng_puzzle_metric *metrics;
    const throng_puzzle_first_move *first_moves;
    const throng_puzzle_edit *edits;
    const throng_puzzle_move *run_solution; /* In fewest runs, if the kind counts them. */
} throng_puzzle_report;

/* Returns NULL on failure. `options` may be NULL. */
THRONG_API throng_puzzle_solver *
throng_puzzle_solver_create(const throng_puzzle_kind *kind,
                            const throng_puzzle_solver_options *options, throng_error *error);
THRONG_API void throng_puzzle_solver_destroy(throng_puzzle_solver *solver);

/* `extras` is a sum of the flags above; those that the weights need are added. The report lives
   until the solver's next call. */
THRONG_API const throng_puzzle_report *throng_puzzle_solve(throng_puzzle_solver *solver,
                                                           const throng_puzzle_board *board,
                                                           uint32_t extras);
/* Returns the board's length, and if that is above 0 gives the move to play. */
THRONG_API int32_t throng_puzzle_hint(throng_puzzle_solver *solver,
                                      const throng_puzzle_board *board, throng_puzzle_move *move);
/* NAN if the report lacks it. */
THRONG_API double throng_puzzle_report_metric(const throng_puzzle_report *report, const char *name);

/* ---- Generating ---- */

typedef struct throng_puzzle_generate_options {
    uint32_t size;    /* sizeof(throng_puzzle_generate_options) */
    uint32_t threads; /* 0 means one for each core. */
    /* With no number of pieces: the kind's default, then more as each table runs out. */
    throng_puzzle_setup setup;
    uint64_t seed;
    uint32_t count;         /* 0 means 1. */
    uint32_t time_limit_ms; /* 0 means 60,000. */
    uint32_t extras;        /* Those that the filter needs are added. */
    bool walk;              /* Search by random walks even where a table would fit. */
    uint8_t reserved[3];
    const throng_puzzle_table *table; /* Without one, a table of up to 64 MB is built. */
    const char *weights;
    const char *filter; /* Such as "unique=1, reachable>=100". */
    /* Takes each puzzle, on the calling thread. The report lives until it returns. */
    void (*found)(void *context, const throng_puzzle_report *puzzle);
    void *context;
    /* If not NULL, grows by the boards that were searched, or solved for a table. */
    uint64_t *explored;
} throng_puzzle_generate_options;

typedef enum throng_puzzle_outcome {
    THRONG_PUZZLE_REFUSED, /* See the error. */
    THRONG_PUZZLE_COMPLETE,
    THRONG_PUZZLE_EXHAUSTED, /* No more exist. */
    THRONG_PUZZLE_TIMED_OUT,
} throng_puzzle_outcome;

/* No two puzzles share an id. The seed fixes them and their order, on any number of threads. */
THRONG_API throng_puzzle_outcome
throng_puzzle_generate(const throng_puzzle_kind *kind,
                       const throng_puzzle_generate_options *options, throng_error *error);

#endif
