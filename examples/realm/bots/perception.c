/* Noticing foes, loot and neighbours. A bot glances at a few entities each time, and goes on from
   there the next, so that a crowd costs it no more than an empty field. */
#include "bots.h"

enum { GLANCES = 24 };

static const float foe_range = 17;
static const float loot_range = 12;
static const float neighbour_range = 20;
/* How much of an estimate each look replaces. */
static const float smoothing = 0.2F;

/* Where a player would see it, which is also where the server will look for a shot's target. */
throng_vec3 perception_locate(bot *self, throng_id entity)
{
    return throng_client_pose(self->client, entity, throng_client_draw_tick(self->client)).position;
}

/* `throng bots` ends each name with a space and a number. */
bool perception_is_bot_name(const char *name)
{
    const char *space = strrchr(name, ' ');
    return space && space[1] && !space[1 + strspn(space + 1, "0123456789")];
}

bool perception_neighbour_is_bot(bot *self)
{
    throng_value neighbour = throng_client_entity(self->client, self->neighbour);
    return perception_is_bot_name(throng_value_text(neighbour, "name"));
}

static float distance_to(const bot *self, throng_value entity)
{
    return throng_vec3_distance(self->position, throng_value_vector(entity, "position"));
}

/* Only the aggressive fight heroes: far from the town, and never a newcomer. */
static bool is_rival(const bot *self, throng_value hero)
{
    throng_vec3 town = throng_vec3_scale(throng_vec3_add(self->town.min, self->town.max), 0.5F);
    throng_id party = throng_value_id(hero, "party");
    return self->profile == AGGRESSIVE && !self->in_dungeon &&
           throng_vec3_distance(self->position, town) > 110 &&
           throng_value_number(hero, "score") >= 30 &&
           (!party || party != throng_value_id(self->hero, "party"));
}

static bool can_shoot(const bot *self, throng_value foe)
{
    return throng_value_number(foe, "health") > 0 && distance_to(self, foe) < foe_range &&
           throng_geometry_ray(throng_client_geometry(self->client), self->position,
                               throng_value_vector(foe, "position")) == 1;
}

static bool can_fetch(const bot *self, throng_value loot)
{
    return loot.field && distance_to(self, loot) < loot_range &&
           route_is_clear(throng_client_geometry(self->client), self->position,
                          throng_value_vector(loot, "position"));
}

/* Only a sample of the entities is looked at, so each counts `weight` times in the estimates. */
static void glance_at(bot *self, throng_id id, float weight)
{
    throng_value entity = throng_client_entity(self->client, id);
    const char *type = throng_value_name(entity);
    if (strcmp(type, "hero") == 0) {
        if (id == throng_client_avatar(self->client) || distance_to(self, entity) > neighbour_range)
            return;
        self->neighbour = id;
        self->heroes_near += weight;
        if (!self->foe && is_rival(self, entity) && can_shoot(self, entity))
            self->foe = id;
    } else if (strcmp(type, "monster") == 0) {
        if (distance_to(self, entity) < foe_range)
            self->monsters_near += weight;
        throng_value foe = throng_client_entity(self->client, self->foe);
        bool nearer = !foe.field || distance_to(self, entity) < distance_to(self, foe) - 3;
        if (nearer && quests_allow_fight(self, entity, distance_to(self, entity)) &&
            can_shoot(self, entity))
            self->foe = id;
    } else if (strcmp(type, "loot") == 0 && !self->loot && can_fetch(self, entity)) {
        self->loot = id;
    }
}

void perception_look(bot *self)
{
    if (self->foe && !can_shoot(self, throng_client_entity(self->client, self->foe)))
        self->foe = 0;
    if (self->loot && !can_fetch(self, throng_client_entity(self->client, self->loot)))
        self->loot = 0;
    self->neighbour = 0;
    uint32_t count = throng_client_entity_count(self->client);
    float weight = smoothing * fmaxf(1, (float)count / GLANCES);
    self->heroes_near *= 1 - smoothing;
    self->monsters_near *= 1 - smoothing;
    for (uint32_t glance = 0; glance < GLANCES && glance < count; glance++) {
        glance_at(self, throng_client_entity_at(self->client, self->next_glance % count), weight);
        self->next_glance++;
    }
}
