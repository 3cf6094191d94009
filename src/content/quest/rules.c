#include "content/quest/rules.h"

#include <stddef.h>

const quest_rule_info quest_rules[RULE_COUNT] = {
    [RULE_KILLS] = {"kills", 6, 1, 10000, true, "Kills in a quest that gives no count."},
    [RULE_POPULATION] = {"population", 12, 1, 10000, true,
                         "A camp's first strength, for a quest that gives no population."},
    [RULE_DENSITY] = {"density", 0.4, 0.001, 100, false, "The most mobs on 100 square metres."},
    [RULE_RESPAWN_SECONDS] = {"respawn_seconds", 20, 0.1, 86400, false,
                              "A camp that lacks n mobs spawns n in this time."},
    [RULE_MOBS_PER_VISITOR] = {"mobs_per_visitor", 0.5, 0, 100, false,
                               "What each hunter at an aggressive camp adds to its maximum."},
    [RULE_REINFORCEMENT] = {"reinforcement", 1, 0, 1, false,
                            "The share of mobs_per_visitor that a defeat-able camp gets."},
    [RULE_FLOOR] = {"floor", 6, 1, 10000, true,
                    "The strength that a beaten camp keeps while anyone needs it."},
    [RULE_RETURN_SECONDS] = {"return_seconds", 60, 0, 86400, false,
                             "How long a defeated camp stays away in the defeatable model."},
    [RULE_LOW_DEMAND] = {"low_demand", 0.5, 0, 10000, false,
                         "A camp with fewer claims for each mob than this is low."},
    [RULE_HIGH_DEMAND] = {"high_demand", 1.5, 0, 10000, false,
                          "A camp that is not low is high from this many, and else medium."},
    [RULE_DUPLICATES] = {"duplicates", 2, 0, 255, true,
                         "The most camps of one mob at a hub, beyond the first."},
    [RULE_SPEED] = {"speed", 7, 0.1, 1000, false, "A simulated player's metres a second."},
    [RULE_SIGHT] = {"sight", 40, 1, 10000, false, "How many metres away they notice a mob."},
    [RULE_FIGHT_SECONDS] = {"fight_seconds", 6, 0, 3600, false,
                            "Their mean time to kill a mob. A fight takes 0.5 to 1.5 times it."},
    [RULE_TALK_SECONDS] = {"talk_seconds", 5, 0, 3600, false, "Their time at a hub."},
    [RULE_MOB_SPEED] = {"mob_speed", 1, 0, 100, false, "A wandering mob's metres a second."},
    [RULE_RAMP_SECONDS] = {"ramp_seconds", 180, 0, 86400, false,
                           "The time over which the first players log in."},
};

const char *const quest_model_names[MODEL_COUNT + 1] = {"aggressive", "defeatable", "adaptive-type",
                                                        "adaptive-class", NULL};

void quest_rule_names(const char **names)
{
    for (quest_rule rule = 0; rule < RULE_COUNT; rule++)
        names[rule] = quest_rules[rule].name;
    names[RULE_COUNT] = NULL;
}
