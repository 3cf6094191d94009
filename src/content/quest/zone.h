/* A zone, as the rest of the library and the simulator see it. */
#pragma once

#include "base/yaml.h"
#include "content/quest/rules.h"

#include <throng/quest.h>

#include <glib.h>

enum { QUEST_MAX_HUBS = 64, QUEST_MAX_REGIONS = 128, QUEST_MAX_MOBS = 256, QUEST_SET_WORDS = 8 };

/* Sets of quests, regions and hubs are QUEST_SET_WORDS words, with a bit for each. */
static inline bool quest_set_has(const uint32_t *set, uint32_t member)
{
    return set[member / 32] >> member % 32 & 1;
}

static inline void quest_set_add(uint32_t *set, uint32_t member)
{
    set[member / 32] |= 1U << member % 32;
}

static inline bool quest_set_within(const uint32_t *part, const uint32_t *whole)
{
    for (int word = 0; word < QUEST_SET_WORDS; word++) {
        if (part[word] & ~whole[word])
            return false;
    }
    return true;
}

typedef struct zone_hub {
    throng_quest_hub is;
    bool known; /* Known to players from the start. They learn of other hubs by deliveries. */
    uint32_t regions[QUEST_SET_WORDS];
} zone_hub;

typedef struct zone_region {
    const char *name, *place;
    throng_vec3 min, max;
    bool split;
    const char *halves[2]; /* NULL to name them by the compass. */
    uint32_t line;
} zone_region;

typedef struct zone_mob {
    throng_quest_mob is;
    uint32_t class; /* The first mob of its class. */
} zone_mob;

typedef struct zone_quest {
    throng_quest is;
    uint32_t mob, region, population; /* As written, for a kill quest. */
    uint32_t site;                    /* Its own, in the models that do not adapt. */
    uint32_t after[QUEST_SET_WORDS];
    uint32_t line, after_line;
} zone_quest;

typedef struct zone_site {
    throng_quest_site is;
    uint32_t region;
    uint32_t mob, population; /* In the models that do not adapt. */
} zone_site;

struct throng_quest_zone {
    const char *name;
    quest_model model;
    double rules[RULE_COUNT];
    uint32_t layout; /* A hash of what boards and tasks refer to. */
    /* What stored logs know each quest by, and what those of version 1 had at each index. Zeroes
       follow the last. */
    uint32_t keys[THRONG_QUEST_MAX_QUESTS], keys_by_position[THRONG_QUEST_MAX_QUESTS];

    uint32_t hub_count, region_count, mob_count, quest_count, site_count;
    zone_hub *hubs;
    zone_region *regions;
    zone_mob *mobs;
    zone_quest *quests;
    zone_site *sites;

    void *(*allocate)(void *context, size_t size);
    void *context;
    GPtrArray *allocations; /* NULL if the caller gives the memory. */
};

/* What the simulator may change in a zone. */
typedef struct quest_tuning {
    double rules[RULE_COUNT]; /* Where `given`. */
    bool given[RULE_COUNT];
    bool cramped; /* Allows regions that are too small for their quests. */
} quest_tuning;

/* throng_quest_zone_create, with a `tuning` that may be NULL. */
throng_quest_zone *quest_zone_create(const throng_quest_zone_options *options,
                                     const quest_tuning *tuning, throng_error *error);
/* Zeroed memory, and text, that last as long as the zone. */
void *quest_zone_allocate(throng_quest_zone *zone, size_t count, size_t size);
__attribute__((format(printf, 2, 3))) const char *quest_zone_print(throng_quest_zone *zone,
                                                                   const char *format, ...);

/* Never 0, and the same in any letter case. */
uint32_t quest_key_of(const char *id);
/* FNV-1a, with the zero. Boards and logs store the result, so it must never change. */
uint32_t quest_hash_add(uint32_t hash, const char *text);
#define QUEST_HASH_START 2166136261U

/* log.c */
/* Removes the tasks whose quest the zone lacks, and suspends those of another layout. */
void quest_log_fit_tasks(const throng_quest_zone *zone, throng_quest_log *log);

/* sites.c */
/* Makes the sites for the zone's model. */
void quest_zone_lay_out(throng_quest_zone *zone);
/* The mobs that a whole region can hold. */
uint32_t quest_region_capacity(const throng_quest_zone *zone, const zone_region *region);
/* How many kinds of mob the quests put in a region. */
uint32_t quest_region_tenants(const throng_quest_zone *zone, uint32_t region);

/* text.c */
/* The names that may stand in braces, ending with NULL. */
extern const char *const quest_slot_names[];
/* Slots up to this index describe a kill, so a delivery cannot use them. */
enum { QUEST_LAST_KILL_SLOT = 2 };
/* The index of the slot that `text` begins with, or -1. `length` is that of the braces and what is
   in them, or 0 if `text` begins with no such thing. */
int quest_slot_at(const char *text, size_t *length);
