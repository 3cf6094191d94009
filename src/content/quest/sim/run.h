/* One trial: simulated players pass through a zone, a second at a step. */
#pragma once

#include "content/quest/sim/herd.h"
#include "content/quest/zone.h"

enum { QUEST_MAX_PLAYERS = 100000, QUEST_MAX_MINUTES = 1440, QUEST_MAX_TRIALS = 1000 };

/* How a player picks among the hunts and turn-ins in their log. */
typedef enum quest_choice {
    CHOICE_RANDOM,
    CHOICE_DISTANCE,
    CHOICE_REWARD,
    CHOICE_MIXED, /* Each player has one of the others. */
} quest_choice;

extern const char *const quest_choice_names[];

typedef struct quest_condition {
    const throng_quest_zone *zone;
    uint32_t players, minutes, trials;
    quest_choice choice;
    uint64_t seed;
} quest_condition;

typedef enum quest_activity {
    ACTIVITY_TRAVELLING,
    ACTIVITY_TALKING,
    ACTIVITY_FIGHTING,
    ACTIVITY_SEARCHING, /* At their camp with no free mob in sight: frustrated. */
} quest_activity;

typedef struct quest_player {
    struct quest_run *run;
    uint64_t path; /* In the behaviour tree. */
    quest_activity activity;
    quest_choice choice;
    uint32_t joined, searched_seconds, turned_in;

    /* They set out from `from` at `began`, and are at `body.at` by `busy_until`. */
    quest_wanderer body;
    throng_vec3 from;
    uint32_t began, busy_until;

    /* Their goal: a hunt for `task` at `site`, or with no site a visit to `hub`. */
    uint32_t task, site, hub;
    uint64_t known_hubs, spent_hubs; /* Spent ones had nothing at the last visit. */
    throng_quest_log log;
} quest_player;

/* Sums over the players of a trial. */
typedef struct quest_tally {
    double players, frustration;
    double finished, completeness, seconds; /* Of those who logged out. */
    double camps_defeated;
} quest_tally;

typedef struct quest_run {
    const quest_condition *condition;
    const throng_quest_zone *zone;
    rng random;
    uint32_t now; /* Seconds. */
    throng_quest_board board;
    quest_herd herds[THRONG_QUEST_MAX_SITES];
    quest_player *players;
    uint32_t *wakes;       /* Each one's `busy_until`, packed to be scanned at every step. */
    uint32_t player_count; /* Logged in so far. */
    quest_tally tally;
} quest_run;

/* Called after each step. */
typedef void quest_watcher(void *context, const quest_run *run);

/* `watch` may be NULL. The same condition and trial give the same run. */
quest_tally quest_run_trial(const quest_condition *condition, uint32_t trial, quest_watcher *watch,
                            void *context);

/* player.c */
void quest_player_log_in(quest_player *player, quest_run *run);
/* False once they have run out of quests. */
bool quest_player_act(quest_player *player);
throng_vec3 quest_player_position(const quest_player *player);
