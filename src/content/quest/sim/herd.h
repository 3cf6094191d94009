/* The mobs of one camp that nobody is fighting. */
#pragma once

#include "base/memory.h"
#include "base/random.h"

#include <throng/quest.h>

/* One who wanders about a site: a mob, or a player in search of one. */
typedef struct quest_wanderer {
    throng_vec3 at, step;
    uint32_t steps_left;
} quest_wanderer;

typedef struct quest_herd {
    ARRAY(quest_wanderer) mobs;
    uint32_t serial;
} quest_herd;

throng_vec3 quest_spot_in(const throng_quest_site *site, rng *random);
/* Takes one step towards a random spot, and on reaching that picks another. */
void quest_wander(quest_wanderer *who, const throng_quest_site *site, float stride, rng *random);

/* Follows the camp's latest step, and moves its mobs. */
void quest_herd_step(quest_herd *herd, const throng_quest_camp *camp, const throng_quest_site *site,
                     float stride, rng *random);
/* Takes a near mob out of the herd, if there is any in sight. */
bool quest_herd_take(quest_herd *herd, throng_vec3 from, float sight, throng_vec3 *found);
