/* Where to spend time. Bots read the town, lairs and gates from the map, and agree by the clock on
   which lair is in fashion, so that crowds form and move on with no word between them. */
#include "bots.h"

enum { MAX_LAIRS = 64 };

static const double fashion_seconds = 100;
/* Each party in the dungeon takes a shard, so a larger crowd sends no more. */
static const uint32_t delvers = 200;

static throng_vec3 middle_of(const throng_box *box)
{
    return (throng_vec3){(box->min.x + box->max.x) / 2, (box->min.y + box->max.y) / 2, 0};
}

bool places_cover(const throng_box *area, throng_vec3 point)
{
    return point.x >= area->min.x && point.x <= area->max.x && point.y >= area->min.y &&
           point.y <= area->max.y;
}

void places_learn(bot *self)
{
    const throng_geometry *land = throng_client_geometry(self->client);
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(land, index)); index++) {
        if (strcmp(box->material, "town") == 0)
            self->town = (throng_box){box->min, box->max};
        if (strcmp(box->material, "dungeon") == 0)
            self->dungeon = (throng_box){box->min, box->max};
    }
}

static bool is_on_this_side(const bot *self, throng_vec3 point)
{
    return places_cover(&self->dungeon, point) == places_cover(&self->dungeon, self->position);
}

throng_vec3 places_by_way_of_gate(const bot *self, throng_vec3 goal)
{
    if (is_on_this_side(self, goal))
        return goal;
    const throng_geometry *land = throng_client_geometry(self->client);
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(land, index)); index++) {
        if (strcmp(box->material, "gate") == 0 && is_on_this_side(self, middle_of(box)))
            return middle_of(box);
    }
    return goal;
}

static uint32_t list_lairs(const bot *self, bool in_dungeon, throng_vec3 *lairs)
{
    const throng_geometry *land = throng_client_geometry(self->client);
    const throng_box *box;
    uint32_t count = 0;
    for (uint32_t index = 0; count < MAX_LAIRS && (box = throng_geometry_box(land, index));
         index++) {
        if (box->blocks || places_cover(&self->dungeon, middle_of(box)) != in_dungeon)
            continue;
        if (!strcmp(box->material, "slime") || !strcmp(box->material, "wolf") ||
            !strcmp(box->material, "ogre"))
            lairs[count++] = middle_of(box);
    }
    return count;
}

/* The nearest of a few lairs picked at random, or with no picks the one in fashion. */
static throng_vec3 pick_lair(bot *self, bool in_dungeon, int picks)
{
    throng_vec3 lairs[MAX_LAIRS];
    uint32_t count = list_lairs(self, in_dungeon, lairs);
    if (count == 0)
        return middle_of(&self->town);
    throng_vec3 best = lairs[((uint32_t)(self->now / fashion_seconds) * 67 + 8) % count];
    for (int pick = 0; pick < picks; pick++) {
        throng_vec3 lair = lairs[(uint32_t)bot_random(self, 0, (float)count) % count];
        if (pick == 0 ||
            throng_vec3_distance(self->position, lair) < throng_vec3_distance(self->position, best))
            best = lair;
    }
    return best;
}

void places_choose_haunt(bot *self)
{
    static const struct taste {
        float town, fashion, dungeon; /* Chances. What is left goes to other lairs. */
        int picks;                    /* The more, the nearer. */
        float stay_seconds;
    } tastes[] = {
        [AGGRESSIVE] = {0.10F, 0.25F, 0.04F, 3, 40},
        [TEAM_PLAYER] = {0.25F, 0.20F, 0.06F, 4, 35},
        [SCOUT] = {0.25F, 0.05F, 0.06F, 1, 5},
        [CAMPER] = {0.45F, 0.05F, 0, 6, 120},
    };
    const struct taste *taste = &tastes[self->profile];
    float dungeon = self->number < delvers ? taste->dungeon : 0;
    if (places_cover(&self->dungeon, self->position))
        dungeon = 0.6F;

    float roll = bot_random(self, 0, 1);
    if (roll < dungeon)
        self->haunt = pick_lair(self, true, 2);
    else if (roll < dungeon + taste->town)
        self->haunt = middle_of(&self->town);
    else
        self->haunt = pick_lair(self, false, roll > 1 - taste->fashion ? 0 : taste->picks);
    float walk_seconds = throng_vec3_distance(self->position, self->haunt) / 6;
    self->leaves_at = self->now + walk_seconds + taste->stay_seconds * bot_random(self, 0.5F, 1.5F);
}
