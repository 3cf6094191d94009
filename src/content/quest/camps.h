/* What binding needs of the life of camps. */
#pragma once

#include "content/quest/zone.h"

static inline bool quest_camp_stands(const throng_quest_camp *camp)
{
    return camp->state == THRONG_QUEST_OPEN || camp->state == THRONG_QUEST_CLOSED;
}

/* Leaves the site empty. The camp must have no claims. */
void quest_camp_defeat(throng_quest_camp *camp);
/* Opens a camp on an empty site. Its mobs all arrive at the next step. */
void quest_camp_found(const throng_quest_zone *zone, throng_quest_board *board, uint32_t site,
                      uint32_t mob, uint32_t population);
