/* Keeps a log true while its zone's quests are added, moved and removed.

   A log knows quests by index. Version 1 is that alone. Version 2 adds the key of the quest at each
   index, so opening it under another zone can give each quest its new one. Quests that were turned
   in and have since left the zone take the indexes that the zone does not use. */
#include "content/quest/zone.h"

enum { STORED_VERSION = 2, MOST = THRONG_QUEST_MAX_QUESTS, NONE = THRONG_QUEST_NONE };

/* Where the zone has the quest that was at this index, or NONE. One with no key has not moved. */
static uint32_t find_quest(const throng_quest_zone *zone, const uint32_t *keys, uint32_t index)
{
    if (index >= MOST || !keys[index])
        return index < zone->quest_count ? index : NONE;
    for (uint32_t quest = 0; quest < zone->quest_count; quest++) {
        if (zone->keys[quest] == keys[index])
            return quest;
    }
    return NONE;
}

static void move_done(const throng_quest_zone *zone, const throng_quest_stored_log *old,
                      throng_quest_stored_log *moved)
{
    uint32_t spare = zone->quest_count;
    for (uint32_t index = 0; index < MOST; index++) {
        if (!quest_set_has(old->log.done, index))
            continue;
        uint32_t quest = find_quest(zone, old->keys, index);
        if (quest == NONE && old->keys[index] && spare < MOST) {
            quest = spare++;
            moved->keys[quest] = old->keys[index];
        }
        if (quest != NONE)
            quest_set_add(moved->log.done, quest);
    }
}

static void move_tasks(const throng_quest_zone *zone, const throng_quest_stored_log *old,
                       throng_quest_log *moved, throng_quest_claims *dropped)
{
    for (uint32_t index = 0; index < old->log.count; index++) {
        throng_quest_task task = old->log.tasks[index];
        task.quest = find_quest(zone, old->keys, task.quest);
        if (task.quest != NONE)
            moved->tasks[moved->count++] = task;
        else if (task.site != NONE)
            dropped->tasks[dropped->count++] = task;
    }
}

static bool fits_zone(const throng_quest_zone *zone, const throng_quest_stored_log *stored)
{
    for (uint32_t index = 0; index < stored->log.count; index++) {
        if (stored->log.tasks[index].quest >= zone->quest_count)
            return false;
    }
    return memcmp(stored->keys, zone->keys, zone->quest_count * sizeof *zone->keys) == 0;
}

bool throng_quest_stored_log_open(const throng_quest_zone *zone, throng_quest_stored_log *stored,
                                  throng_quest_claims *dropped)
{
    dropped->count = 0;
    if (stored->log.version > STORED_VERSION || stored->log.count > THRONG_QUEST_MAX_TASKS)
        return false;
    if (stored->log.version < STORED_VERSION)
        memcpy(stored->keys, zone->keys_by_position, sizeof stored->keys);
    if (!fits_zone(zone, stored)) {
        const throng_quest_stored_log old = *stored;
        *stored = (throng_quest_stored_log){0};
        memcpy(stored->keys, zone->keys, sizeof stored->keys);
        move_done(zone, &old, stored);
        move_tasks(zone, &old, &stored->log, dropped);
    }
    quest_log_fit_tasks(zone, &stored->log);
    stored->log.version = STORED_VERSION;
    return true;
}

size_t throng_quest_stored_log_size(const throng_quest_stored_log *stored)
{
    uint32_t count = MOST;
    while (count > 0 && !stored->keys[count - 1])
        count--;
    return offsetof(throng_quest_stored_log, keys) + count * sizeof *stored->keys;
}
