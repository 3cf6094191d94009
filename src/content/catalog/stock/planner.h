/* Deciding what to generate, and on how many workers. No I/O and no clock. */
#pragma once

#include "base/memory.h"
#include "content/catalog/card.h"
#include "content/catalog/stock/recipe.h"

#include <throng/forecast.h>

/* What tasks of one recipe, aimed at one level, have given lately. */
typedef struct recipe_yield {
    double cpu_s;
    double found; /* At every level, those already in stock included. */
    double added[CATALOG_MAX_LEVEL + 1];
} recipe_yield;

typedef struct level_stock {
    double fresh;       /* Puzzles that nobody has had. */
    double share;       /* Of the coming requests. */
    double reserve;     /* To have in hand beyond those. */
    bool lacks_variety; /* Some player has met every solution that it has. */
} level_stock;

typedef struct planner_input {
    level_stock levels[CATALOG_MAX_LEVEL + 1];
    double expected; /* Requests within the horizon. */
    double horizon_s;
    bool tops_up; /* Fills every level, and not only those that have used half their reserve. */
    recipe_book book;
    recipe_yield yields[MAX_RECIPES][CATALOG_MAX_LEVEL + 1];
    double task_s;
    uint32_t task_puzzles, most_tasks_a_level, most_workers;
} planner_input;

typedef struct stock_order {
    recipe method;
    uint32_t level, count;
    double cpu_s; /* Expected, or not-a-number for a trial. */
} stock_order;

typedef struct stock_plan {
    ARRAY(stock_order) orders; /* A task each, the most urgent first. */
    uint32_t workers;
} stock_plan;

/* For the requests of each minute. */
throng_forecaster *planner_forecaster(double horizon_s);
/* The requests to provide for. `this_minute` counts those since the last sample. */
double planner_expect(const throng_forecaster *use, double horizon_s, double this_minute);

/* The puzzles that a level needs now, or 0. It does not look at the yields. */
double planner_shortfall(const planner_input *input, uint32_t level);
/* Release with free(plan.orders.items). */
stock_plan planner_plan(const planner_input *input);
