/* Glickman's Glicko-2 ratings, on the familiar scale where a newcomer has 1500. */
#pragma once

#include <stddef.h>

#define GLICKO_NEWCOMER ((glicko){1500, 350, 0.06})
#define GLICKO_TAU 0.5
/* Rating points for each unit of log-odds. */
#define GLICKO_SCALE 173.7178

typedef struct glicko {
    double rating, deviation, volatility;
} glicko;

typedef struct glicko_game {
    glicko opponent;
    double outcome; /* From 0 for a loss to 1 for a win. */
} glicko_game;

/* The rating after one period of at least one game. `tau` limits changes of the volatility. */
glicko glicko_update(glicko player, const glicko_game *games, size_t count, double tau);

/* The factor, up to 1, by which doubt about ratings flattens the odds. */
double glicko_damping(double deviation);
/* The chance of winning with a lead of so many points, known to within `deviation`. */
double glicko_chance(double lead, double deviation);
/* Its inverse. */
double glicko_lead(double chance, double deviation);
