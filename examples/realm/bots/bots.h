/* What the parts of a bot share. Start reading at bots.c. */
#pragma once

#include <throng/client.h>

#include <string.h>

/* RTF's four kinds of player. */
typedef enum profile { AGGRESSIVE, TEAM_PLAYER, SCOUT, CAMPER, PROFILE_COUNT } profile;

enum { TICKS_A_DECISION = 6, ROUTE_MAX_CORNERS = 12 };

/* The first corners of the way to somewhere. */
typedef struct route {
    throng_vec3 corners[ROUTE_MAX_CORNERS];
    uint32_t count, next;
} route;

/* All that a bot remembers. */
typedef struct bot {
    /* As of this tick. */
    throng_client *client;
    throng_value hero;
    throng_vec3 position;
    bool in_dungeon;
    double now; /* The world's time, in seconds. */

    uint32_t number, ticks;
    profile profile;
    uint64_t random;
    throng_id atlas;
    throng_box town;

    /* What it has noticed. */
    uint32_t next_glance;
    throng_id foe, loot, neighbour;
    float heroes_near, monsters_near; /* Estimates, from what it has glanced at lately. */

    /* Where it is going. */
    throng_vec3 destination; /* The place where it means to spend some time. */
    bool is_bound_for_dungeon;
    double leaves_at;
    throng_vec3 goal, was_at;
    route route;
    double rests_until;
    uint32_t teleports;
    float circling; /* Which way round a foe: 1 or -1. */
    double trading_since;
    bool is_questing;
    uint32_t camp;        /* The `camp` field of the monsters that its quest wants, or 0. */
    double next_quest_at; /* It does no questing before this. */

    /* What it sends each tick. */
    throng_vec3 heading;
    float aim;
    bool firing;
} bot;

/* bots.c */
/* From `low` up to `high`. */
float bot_random(bot *self, float low, float high);
/* True about once in so many seconds, if asked at each decision. */
bool bot_now_and_then(bot *self, float seconds);
/* Sends an input that has one number, or with `field` "" none. */
void bot_send(bot *self, const char *input, const char *field, double number);
/* Sends an input that has one entity or 64-bit number. */
void bot_send_id(bot *self, const char *input, const char *field, uint64_t id);

/* perception.c */
void perception_look(bot *self);
throng_vec3 perception_locate(bot *self, throng_id entity);
bool perception_is_bot_name(const char *name);
bool perception_neighbour_is_bot(bot *self);

/* places.c */
/* False until it has seen the atlas. */
bool places_learn(bot *self);
bool places_is_town(const bot *self, throng_vec3 point, bool in_dungeon);
void places_choose_destination(bot *self);
/* The gate to take for `goal`, or `goal` itself if the destination is on this side. */
throng_vec3 places_by_way_of_gate(const bot *self, throng_vec3 goal);

/* route.c */
bool route_is_clear(const throng_geometry *land, throng_vec3 from, throng_vec3 to);
/* The route is empty if there is no way. */
route route_find(const throng_geometry *land, throng_vec3 from, throng_vec3 to);

/* travel.c */
void travel_decide(bot *self);

/* fight.c */
/* Returns whether a foe or loot has decided the heading. */
bool fight_decide(bot *self);
void fight_use_items(bot *self);

/* quests.c */
/* Makes the next quest's goal the destination. Returns whether a hub has decided the heading. */
bool quests_decide(bot *self);
/* False for a monster that would only keep it from its quest. */
bool quests_allow_fight(const bot *self, throng_value monster, float distance);

/* market.c */
void market_decide(bot *self);
void market_see_lots(bot *self, throng_value catalogue);
void market_see_mail(bot *self, throng_value mailbox);

/* social.c */
void social_hear(bot *self, throng_value chat);
void social_decide(bot *self);
/* Where the party wants this bot, if it follows anyone. */
bool social_rallying_point(bot *self, throng_vec3 *point, bool *in_dungeon);
