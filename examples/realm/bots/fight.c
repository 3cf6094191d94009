/* Fighting, looting, and what keeps a bot alive. */
#include "bots.h"

#include <stdio.h>

static void use_item(bot *self, const char *kind)
{
    for (uint32_t slot = 0; slot < throng_value_count(self->hero, "bag"); slot++) {
        char path[32];
        snprintf(path, sizeof path, "bag.%u.kind", slot);
        if (strcmp(throng_value_text(self->hero, path), kind) == 0) {
            bot_send(self, "use", "slot", slot);
            return;
        }
    }
}

void fight_use_items(bot *self)
{
    double health = throng_value_number(self->hero, "health");
    if (health < 40 && bot_now_and_then(self, 0.6F))
        use_item(self, "potion");
    if (self->foe && bot_now_and_then(self, 15))
        use_item(self, "ward");
    bool wary = health < 30 || (self->profile == SCOUT && bot_now_and_then(self, 30));
    if (wary && throng_value_number(self->hero, "sneak_ready"))
        bot_send(self, "sneak", "", 0);
}

/* Circles the foe at the distance that suits its profile. Campers hold their ground. */
static throng_vec3 circle_foe(bot *self, throng_vec3 foe)
{
    static const float liked[] = {[AGGRESSIVE] = 7, [TEAM_PLAYER] = 11, [SCOUT] = 14, [CAMPER] = 5};
    float excess = throng_vec3_distance(self->position, foe) - liked[self->profile];
    if (self->profile == CAMPER && excess > 0)
        return (throng_vec3){0};
    if (bot_now_and_then(self, 2.5F))
        self->circling = -self->circling;
    float bearing = throng_vec3_bearing(self->position, foe);
    return throng_vec3_add(throng_vec3_polar(bearing, fminf(fmaxf(excess / 4, -0.8F), 0.8F)),
                           throng_vec3_polar(bearing + 1.57F, 0.45F * self->circling));
}

/* The chance of a shot. It falls in a crowd, which would otherwise kill each monster as it left
   its lair, and leave none for a person. */
static float chance_of_firing(const bot *self)
{
    float odds = (self->monsters_near + 0.5F) / (self->heroes_near + 1);
    return odds * (self->profile == AGGRESSIVE ? 0.3F : 0.17F);
}

bool fight_decide(bot *self)
{
    if (places_is_town(self, self->position, self->in_dungeon))
        return false;
    /* Shooting would give a sneaking hero away. */
    if (self->foe && !throng_value_number(self->hero, "sneaking")) {
        throng_vec3 foe = perception_locate(self, self->foe);
        self->aim = throng_vec3_bearing(self->position, foe) + bot_random(self, -0.05F, 0.05F);
        self->firing = bot_random(self, 0, 1) < chance_of_firing(self);
        /* On a journey it shoots in passing, and otherwise it stays to fight. */
        if (throng_vec3_distance(self->position, self->destination) > 30 ||
            self->now > self->leaves_at) {
            float aim = self->aim;
            travel_decide(self);
            self->aim = aim;
        } else {
            self->heading = circle_foe(self, foe);
        }
        return true;
    }
    if (!self->loot)
        return false;
    self->aim = throng_vec3_bearing(self->position, perception_locate(self, self->loot));
    self->heading = throng_vec3_polar(self->aim, 0.8F);
    return true;
}
