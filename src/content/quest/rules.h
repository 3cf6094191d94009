/* The constants of a zone and of its simulated players. One table serves the zone file, `--set`,
   the reports and the sensitivity analysis. */
#pragma once

#include <stdbool.h>

typedef enum quest_rule {
    RULE_KILLS,
    RULE_POPULATION,
    RULE_DENSITY,
    RULE_RESPAWN_SECONDS,
    RULE_MOBS_PER_VISITOR,
    RULE_REINFORCEMENT,
    RULE_FLOOR,
    RULE_RETURN_SECONDS,
    RULE_LOW_DEMAND,
    RULE_HIGH_DEMAND,
    RULE_DUPLICATES,
    RULE_SPEED,
    RULE_SIGHT,
    RULE_FIGHT_SECONDS,
    RULE_TALK_SECONDS,
    RULE_MOB_SPEED,
    RULE_RAMP_SECONDS,
    RULE_COUNT,
} quest_rule;

typedef struct quest_rule_info {
    const char *name;
    double usual, low, high;
    bool whole;
    const char *meaning;
} quest_rule_info;

extern const quest_rule_info quest_rules[RULE_COUNT];

/* Fills in RULE_COUNT names and a NULL. */
void quest_rule_names(const char **names);

typedef enum quest_model {
    MODEL_AGGRESSIVE,
    MODEL_DEFEATABLE,
    MODEL_ADAPTIVE_TYPE,
    MODEL_ADAPTIVE_CLASS,
    MODEL_COUNT,
} quest_model;

extern const char *const quest_model_names[MODEL_COUNT + 1];

static inline bool quest_model_adapts(quest_model model)
{
    return model >= MODEL_ADAPTIVE_TYPE;
}
