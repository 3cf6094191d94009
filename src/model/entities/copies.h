/* An entity with `scope: members` is in no frame that other shards or mirrors read. Its *readers*,
   which are its members and its owner, each carry a copy of it as an attachment. So it gets to
   whoever has one of them, and to nobody else. These functions keep such copies in a table, as
   entities that can be read like any other. */
#pragma once

#include "model/entities/table.h"

enum { MOST_READERS = 256 };

/* Whose copies a table is to have: with 0, those of what it owns; or those of a mirror's players.
 */
typedef uint32_t copies_host;

/* Puts one of the reader's copies in its table, unless that has a newer one or the original. */
void copies_unpack(const throng_entity *reader, throng_id original);
void copies_unpack_all(const throng_entity *reader);
/* Unpacks and removes copies as the table's changes require. Call before it settles. */
void copies_follow(entity_table *table, copies_host host);

static inline bool entity_is_copy(const throng_entity *entity)
{
    return entity->standing == ENTITY_FOLLOWED && !entity->source;
}
