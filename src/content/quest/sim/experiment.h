/* Many trials of many conditions, on several threads, and what they measure. The results do not
   depend on the number of threads. */
#pragma once

#include "content/quest/sim/run.h"

/* A mean with its 95% confidence interval over trials. Not-a-number stands for what cannot be
   known: a mean over nobody, or an interval from one trial. */
typedef struct quest_estimate {
    double mean, low, high;
} quest_estimate;

typedef enum quest_measure {
    MEASURE_FRUSTRATION,  /* The share of a player's time spent searching, over all players. */
    MEASURE_COMPLETENESS, /* The share of quests turned in, over those who finished. */
    MEASURE_SECONDS,      /* From logging in to logging out, likewise. */
    MEASURE_FINISHED,     /* Players in a trial. */
    MEASURE_DEFEATED,     /* Camps in a trial. */
    MEASURE_COUNT,
} quest_measure;

extern const char *const quest_measure_names[MEASURE_COUNT];

typedef struct quest_result {
    quest_estimate of[MEASURE_COUNT];
} quest_result;

typedef struct quest_workers {
    uint32_t threads; /* 0 means one for each core. */
    /* Called on the caller's thread. May be NULL. */
    void (*progress)(void *context, double fraction);
    void *context;
} quest_workers;

void quest_experiment(const quest_condition *conditions, uint32_t count,
                      const quest_workers *workers, quest_result *results);
quest_result quest_summarise(const quest_tally *trials, uint32_t count);

/* The largest population whose frustration is at most `limit`, to within 2%, supposing that
   frustration rises with players. 0 if one player exceeds it, and `most` if that many do not. */
uint32_t quest_find_capacity(quest_condition condition, double limit, uint32_t most,
                             const quest_workers *workers);
