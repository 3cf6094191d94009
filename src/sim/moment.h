/* A whole world at one moment, by type: each entity, and each event that has yet to arrive. */
#pragma once

#include "platform/store/store.h"
#include "sim/ledger.h"

#include <throng/game.h>

typedef struct moment_part {
    entity_list entities; /* In order of id. */
    ARRAY(throng_event) events;
    ARRAY(throng_event) rows; /* Of the table whose answer this type is. */
} moment_part;

/* All zeroes is an empty one. */
typedef struct world_moment {
    ARRAY(moment_part) types;
    id_map by_id;
    entity_table unowned; /* Those in hand-offs, or stored. */
} world_moment;

/* Replaces the moment with what the ledger and the store hold. It lasts until the ledger is next
   updated. Fails if the shards disagree. */
bool moment_take(world_moment *moment, const world_ledger *ledger, store *kept, const char *world,
                 throng_error *error);
void moment_release(world_moment *moment);
