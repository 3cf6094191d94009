/* Questing. One bot in five follows its journal: to a hub, to each camp, and back. */
#include "bots.h"

#include <stdio.h>

static const float talking_range = 7;
static const float self_defence_range = 5;
static const float approach_range = 26;

typedef struct errand {
    enum { NO_ERRAND, HUNT, VISIT } kind;
    throng_vec3 at;
    uint32_t camp;
} errand;

/* Hunts come first. Every other entry leads to a hub. */
static errand read_journal(throng_value journal)
{
    errand next = {throng_value_count(journal, "leads") ? VISIT : NO_ERRAND,
                   throng_value_vector(journal, "leads.0.at")};
    for (uint32_t index = 0; index < throng_value_count(journal, "entries"); index++) {
        char path[32];
        snprintf(path, sizeof path, "entries.%u", index);
        throng_value entry = throng_value_at(journal, path);
        uint32_t camp = throng_value_number(entry, "camp");
        next = (errand){camp ? HUNT : VISIT, throng_value_vector(entry, "goal.at"), camp};
        if (next.kind == HUNT)
            break;
    }
    return next;
}

static errand next_errand(bot *self)
{
    if (self->number % 5 != 0 || self->now < self->errands_from)
        return (errand){NO_ERRAND};
    throng_value journal =
        throng_client_entity(self->client, throng_value_id(self->hero, "journal"));
    if (journal.field)
        return read_journal(journal);
    bot_send(self, "open_journal", "", 0);
    /* The more bots, the longer they take to set out, so that they leave room for a person. */
    self->errands_from = self->now + bot_random(self, 1, 2 + 2 * (float)self->number);
    return (errand){NO_ERRAND};
}

bool errands_allow_fight(const bot *self, throng_value monster, float distance)
{
    return !self->on_errand || distance < self_defence_range ||
           (self->camp && throng_value_number(monster, "camp") == self->camp);
}

bool errands_decide(bot *self)
{
    errand next = next_errand(self);
    self->on_errand = next.kind != NO_ERRAND;
    self->camp = next.camp;
    if (!self->on_errand)
        return false;
    if (throng_vec3_distance(self->haunt, next.at) > 1)
        self->route = (route){0};
    self->haunt = next.at;
    self->leaves_at = self->now + 2;

    float distance = throng_vec3_distance(self->position, next.at);
    if (next.kind == HUNT || distance > approach_range)
        return false;
    if (distance < talking_range) {
        bot_send(self, "visit_hub", "", 0);
        self->errands_from = self->now + bot_random(self, 1, 6);
        return true;
    }
    if (!route_is_clear(throng_client_geometry(self->client), self->position, next.at))
        return false;
    self->aim = throng_vec3_bearing(self->position, next.at);
    self->heading = throng_vec3_polar(self->aim, 1);
    return true;
}
