/* Every place in a world has a *spot*: a number that is near those of the places around it. Each
   mirror's territory is a range of them, so that its players see few shards, and little of each. */
#pragma once

#include "model/game/areas.h"
#include "model/wire/layout.h"

/* These are never 0. The first is for a cell of a shard's status. A shard that has whole areas or
   instances spreads them over as many cells. */
uint64_t territory_spot_of_cell(const layout_shard *shard, uint32_t cell);
uint64_t territory_spot(const layout *plan, const game_areas *areas, throng_id instance,
                        throng_vec3 position);
/* The cell of these bounds that holds a position, or is nearest to it. */
uint32_t territory_cell(const throng_box *bounds, throng_vec3 position);

/* The mirror of this region whose territory has the spot, or NULL. */
const layout_mirror *territory_owner(const layout *plan, const char *region, uint64_t spot);
