/* POGGI's configurations: ways to generate a kind, whose yields the planner compares. */
#pragma once

#include <throng/puzzle.h>

enum { MAX_RECIPES = 6 };

typedef struct recipe {
    uint32_t lowest, highest; /* The levels to try it for. */
    uint32_t side, pieces;    /* 0 for the kind's default. */
    bool walk;
    const char *filter;
} recipe;

typedef struct recipe_book {
    uint32_t count;
    recipe recipes[MAX_RECIPES];
    /* The levels that an empty catalog makes at once, and those that are always kept in stock. */
    uint32_t first_levels, kept_levels;
} recipe_book;

const recipe_book *recipe_book_of(const throng_puzzle_kind *kind);

/* Such as "5x5, 7 pieces". Yields are stored under it. */
throng_puzzle_text recipe_name(const recipe *method);
/* For puzzles of `level`, and of any higher one that turns up. */
throng_puzzle_generate_options recipe_options(const throng_puzzle_kind *kind, const recipe *method,
                                              uint32_t level);
