/* Where to spend time. Bots read the town, lairs and gates from the atlas, and agree by the clock
   on which lair is the hotspot, so that crowds form and move on with no word between them. */
#include "bots.h"

static const double hotspot_seconds = 100;

static throng_vec3 middle_of(const throng_box *box)
{
    return (throng_vec3){(box->min.x + box->max.x) / 2, (box->min.y + box->max.y) / 2, 0};
}

bool places_is_town(const bot *self, throng_vec3 point, bool in_dungeon)
{
    const throng_box *town = &self->town;
    return !in_dungeon && point.x >= town->min.x && point.x <= town->max.x &&
           point.y >= town->min.y && point.y <= town->max.y;
}

static throng_value atlas_of(const bot *self)
{
    return throng_client_entity(self->client, self->atlas);
}

static throng_vec3 read_atlas(const bot *self, const char *list, uint32_t index)
{
    return throng_value_vector(throng_value_item(throng_value_at(atlas_of(self), list), index), "");
}

bool places_learn(bot *self)
{
    for (uint32_t index = 0;
         !atlas_of(self).field || strcmp(throng_value_name(atlas_of(self)), "atlas") != 0;
         index++) {
        self->atlas = throng_client_entity_at(self->client, index);
        if (!self->atlas)
            return false;
    }
    self->town =
        (throng_box){.min = read_atlas(self, "town", 0), .max = read_atlas(self, "town", 1)};
    return true;
}

throng_vec3 places_by_way_of_gate(const bot *self, throng_vec3 goal)
{
    return self->is_bound_for_dungeon == self->in_dungeon
               ? goal
               : read_atlas(self, "gates", self->in_dungeon);
}

/* The nearest of a few lairs picked at random, or with no picks the current hotspot. */
static throng_vec3 pick_lair(bot *self, bool in_dungeon, int picks)
{
    const char *lairs = in_dungeon ? "dungeon_lairs" : "lairs";
    uint32_t count = throng_value_count(atlas_of(self), lairs);
    if (count == 0)
        return middle_of(&self->town);
    /* The constants only scatter the order in which lairs become the hotspot. */
    uint32_t hotspot = ((uint32_t)(self->now / hotspot_seconds) * 67 + 8) % count;
    throng_vec3 best = read_atlas(self, lairs, hotspot);
    for (int pick = 0; pick < picks; pick++) {
        throng_vec3 lair =
            read_atlas(self, lairs, (uint32_t)bot_random(self, 0, (float)count) % count);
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
    float dungeon = self->in_dungeon ? 0.6F : prefers->dungeon;

    float roll = bot_random(self, 0, 1);
    self->is_bound_for_dungeon = roll < dungeon;
    if (self->is_bound_for_dungeon)
        self->destination = pick_lair(self, true, 2);
    else if (roll < dungeon + prefers->town)
        self->destination = middle_of(&self->town);
    else
        self->destination =
            pick_lair(self, false, roll > 1 - prefers->hotspot ? 0 : prefers->picks);
    throng_vec3 first = places_by_way_of_gate(self, self->destination);
    float walk_seconds = throng_vec3_distance(self->position, first) / 6;
    self->leaves_at =
        self->now + walk_seconds + prefers->stay_seconds * bot_random(self, 0.5F, 1.5F);
}
