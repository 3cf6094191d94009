/* Where to spend time. Bots read the town, lairs and gates from the map, and agree by the clock on
   which lair is the hotspot, so that crowds form and move on with no word between them. */
#include "bots.h"

enum { MAX_LAIRS = 64 };

static const double hotspot_seconds = 100;
/* Each party in the dungeon takes a shard, so a larger crowd sends no more. */
static const uint32_t most_dungeon_bots = 200;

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
            self->town = (throng_box){.min = box->min, .max = box->max};
        if (strcmp(box->material, "dungeon") == 0)
            self->dungeon = (throng_box){.min = box->min, .max = box->max};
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

/* The nearest of a few lairs picked at random, or with no picks the current hotspot. */
static throng_vec3 pick_lair(bot *self, bool in_dungeon, int picks)
{
    throng_vec3 lairs[MAX_LAIRS];
    uint32_t count = list_lairs(self, in_dungeon, lairs);
    if (count == 0)
        return middle_of(&self->town);
    /* The constants only scatter the order in which lairs become the hotspot. */
    uint32_t hotspot = ((uint32_t)(self->now / hotspot_seconds) * 67 + 8) % count;
    throng_vec3 best = lairs[hotspot];
    for (int pick = 0; pick < picks; pick++) {
        throng_vec3 lair = lairs[(uint32_t)bot_random(self, 0, (float)count) % count];
        if (pick == 0 ||
            throng_vec3_distance(self->position, lair) < throng_vec3_distance(self->position, best))
            best = lair;
    }
    return best;
}

void places_choose_destination(bot *self)
{
    static const struct preferences {
        float town, hotspot, dungeon; /* Chances. What is left goes to other lairs. */
        int picks;                    /* The more, the nearer. */
        float stay_seconds;
    } by_profile[] = {
        [AGGRESSIVE] =
            {.town = 0.10F, .hotspot = 0.25F, .dungeon = 0.04F, .picks = 3, .stay_seconds = 40},
        [TEAM_PLAYER] =
            {.town = 0.25F, .hotspot = 0.20F, .dungeon = 0.06F, .picks = 4, .stay_seconds = 35},
        [SCOUT] =
            {.town = 0.25F, .hotspot = 0.05F, .dungeon = 0.06F, .picks = 1, .stay_seconds = 5},
        [CAMPER] = {.town = 0.45F, .hotspot = 0.05F, .dungeon = 0, .picks = 6, .stay_seconds = 120},
    };
    const struct preferences *prefers = &by_profile[self->profile];
    float dungeon = self->number < most_dungeon_bots ? prefers->dungeon : 0;
    if (places_cover(&self->dungeon, self->position))
        dungeon = 0.6F;

    float roll = bot_random(self, 0, 1);
    if (roll < dungeon)
        self->destination = pick_lair(self, true, 2);
    else if (roll < dungeon + prefers->town)
        self->destination = middle_of(&self->town);
    else
        self->destination =
            pick_lair(self, false, roll > 1 - prefers->hotspot ? 0 : prefers->picks);
    float walk_seconds = throng_vec3_distance(self->position, self->destination) / 6;
    self->leaves_at =
        self->now + walk_seconds + prefers->stay_seconds * bot_random(self, 0.5F, 1.5F);
}
