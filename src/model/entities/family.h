/* An entity with all its descendants, as bytes: the body of a hand-off, and a stored avatar.

     family := u32 count, that many u64 ids, varint tick, a blob for each entity, parents first */
#pragma once

#include "model/entities/table.h"
#include "model/wire/layout.h"

/* Appends the entity and all below it, parents first. */
void family_list(throng_entity *entity, entity_list *family);
void family_write(const entity_list *family, uint64_t tick, buffer *out);

/* The shard that a family belongs on. What a player owns goes to the replica of their avatar. */
uint32_t family_shard(const layout *plan, const throng_entity *root);
throng_id family_replica_key(const throng_entity *root);

/* For entities that a shard has just come to own: cuts every tie between a parent and a child that
   is not mutual, or that leads in a circle or too deep. Only damaged bytes hold any. */
void family_mend(const entity_list *owned);

typedef struct family_reader {
    cursor ids, entities;
    uint64_t tick; /* In which it was written. */
} family_reader;

family_reader family_begin(cursor in);
/* Reads the next member into a table. NULL at the end, if it is malformed, or if the table owns
   one with that id already. */
throng_entity *family_next(family_reader *reader, entity_table *table);

/* Whether the bytes are whole, and are this account's avatar with its descendants. */
bool family_is_avatar_of(cursor family, const schema *described, const char *account);
