/* Quests, on throng/quest.h. Four kinds of entity take part, on whichever shards they are:

     hub          where heroes ask for quests and turn them in
     journal      a hero's log, as a child of the hero (journal.c)
     quest_board  the state of all camps, which binds each quest to one (quest_board.c)
     camp         a site in the world, which spawns what the board orders (camp.c)

   A reward is paid in the tick that takes its quest out of the journal, on the hero's own shard, so
   no crash can pay it twice or lose it. */
#pragma once

#include "realm.h"

#include <throng/quest.h>

/* The room that schema.yaml has. */
enum { MOST_SITES = 32 };

static inline const throng_quest_zone *quests_zone(const throng_world *world)
{
    return ((const assets *)throng_assets(world))->quests;
}

static inline throng_id quests_board(const throng_world *world)
{
    return throng_find_name(world, "quest board");
}

static inline throng_vec3 quests_middle_of(const throng_quest_site *site)
{
    return throng_vec3_scale(throng_vec3_add(site->min, site->max), 0.5F);
}

/* The library's structs travel and are stored as bytes. What `bytes` lacks is zero. */
static inline void quests_unpack(void *value, size_t size, throng_bytes bytes)
{
    memset(value, 0, size);
    memcpy(value, bytes.data, bytes.size < size ? bytes.size : size);
}

/* quests.c */
/* -1 if the name's last word is not in the bestiary. */
int quests_kind_of_mob(const assets *loaded, const char *name);

/* quest_board.c */
event_handler on_board_turn, on_quests_wanted, on_claims_released, on_camp_census;
void quest_board_note_loss(throng_world *world, const throng_event *event);

/* camp.c */
event_handler on_camp_orders;

/* journal.c */
event_handler on_quests_assigned;
void journal_note_kill(throng_world *world, const throng_event *event);
bool journal_hunts_at(const throng_world *world, const realm_hero *hero, uint32_t site);
