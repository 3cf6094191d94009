/* Questing. One bot in five follows its journal: to a hub, to each camp, and back. */
#include "bots.h"

#include <stdio.h>

static const float talking_range = 7;
static const float self_defence_range = 5;
static const float approach_range = 26;

typedef struct quest_goal {
    enum { NO_GOAL, HUNT, VISIT } kind;
    throng_vec3 at;
    uint32_t camp;
} quest_goal;

/* Hunts come first. Every other entry leads to a hub. */
static quest_goal read_journal(throng_value journal)
{
    quest_goal next = {.kind = throng_value_count(journal, "leads") ? VISIT : NO_GOAL,
                       .at = throng_value_vector(journal, "leads.0.at")};
    for (uint32_t index = 0; index < throng_value_count(journal, "entries"); index++) {
        char path[32];
        snprintf(path, sizeof path, "entries.%u", index);
        throng_value entry = throng_value_at(journal, path);
        uint32_t camp = throng_value_number(entry, "camp");
        next = (quest_goal){
            .kind = camp ? HUNT : VISIT, .at = throng_value_vector(entry, "goal.at"), .camp = camp};
        if (next.kind == HUNT)
            break;
    }
    return next;
}

static quest_goal next_goal(bot *self)
{
    if (self->number % 5 != 0 || self->now < self->next_quest_at)
        return (quest_goal){.kind = NO_GOAL};
    throng_value journal =
        throng_client_entity(self->client, throng_value_id(self->hero, "journal"));
    if (journal.field)
        return read_journal(journal);
    bot_send(self, "open_journal", "", 0);
    /* The more bots, the longer they take to set out, so that they leave room for a person. */
    self->next_quest_at = self->now + bot_random(self, 1, 2 + 2 * (float)self->number);
    return (quest_goal){.kind = NO_GOAL};
}

bool quests_allow_fight(const bot *self, throng_value monster, float distance)
{
    return !self->is_questing || distance < self_defence_range ||
           (self->camp && throng_value_number(monster, "camp") == self->camp);
}

bool quests_decide(bot *self)
{
    quest_goal next = next_goal(self);
    self->is_questing = next.kind != NO_GOAL;
    self->camp = next.camp;
    if (!self->is_questing)
        return false;
    if (throng_vec3_distance(self->destination, next.at) > 1)
        self->route = (route){0};
    self->destination = next.at;
    self->is_bound_for_dungeon = false;
    self->leaves_at = self->now + 2;

    float distance = throng_vec3_distance(self->position, next.at);
    if (next.kind == HUNT || self->in_dungeon || distance > approach_range)
        return false;
    if (distance < talking_range) {
        bot_send(self, "visit_hub", "", 0);
        self->next_quest_at = self->now + bot_random(self, 1, 6);
        return true;
    }
    if (!route_is_clear(throng_client_geometry(self->client), self->position, next.at))
        return false;
    self->aim = throng_vec3_bearing(self->position, next.at);
    self->heading = throng_vec3_polar(self->aim, 1);
    return true;
}
