/* The experiments of Tomai and Salazar (2012), what the paper claims of them, and whether the
   ranking of the models survives a change in the constants that the paper leaves out. */
#pragma once

#include "content/quest/sim/experiment.h"

enum { STUDY_POPULATIONS = 10, STUDY_POPULATION_STEP = 20, STUDY_CURVES = 18 };

typedef enum study_layout {
    UNORDERED_1,
    UNORDERED_3,
    UNORDERED_5,
    SHARED_1, /* This and the next have three hubs. */
    SHARED_2,
    STUDY_LAYOUTS,
} study_layout;

/* Also the variants of the paper's zone files. */
extern const char *const study_layout_names[STUDY_LAYOUTS];

/* One layout under one model, at each population. */
typedef struct study_curve {
    study_layout layout;
    quest_model model;
    quest_result at[STUDY_POPULATIONS];
} study_curve;

/* One constant at another value. Means are over both zones, at 40, 120 and 200 players. */
typedef struct study_change {
    quest_rule rule; /* RULE_COUNT for no change. */
    double value;
    double frustration[MODEL_COUNT], seconds[MODEL_COUNT];
} study_change;

typedef struct study_claim {
    char claim[112], evidence[200];
    bool reproduced;
} study_claim;

typedef struct quest_study {
    /* Set these. Of the condition, the zone and the players are not used. */
    quest_condition condition;
    quest_tuning tuning;

    double rules[RULE_COUNT];
    study_curve curves[STUDY_CURVES];
    study_claim claims[20];
    study_change changes[2 * RULE_COUNT];
    uint32_t claim_count, change_count;
} quest_study;

/* Fills in the rules, curves and claims. */
void study_run(quest_study *study, const quest_workers *workers);
/* Then fills in the changes, with half as many trials. */
void study_vary(quest_study *study, const quest_workers *workers);

/* Sharing makes no difference to the models that do not adapt, so both layouts give one curve. */
const study_curve *study_curve_of(const quest_study *study, study_layout layout, quest_model model);
/* Whether defeat-able is worst, and both adaptive models are better than aggressive. */
bool study_ranking_holds(const double *by_model);

/* claims.c */
void study_judge(quest_study *study);
