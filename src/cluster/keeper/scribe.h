/* A scribe follows some shards, stops them at each cut, and writes what has changed in them to the
   store. No shard takes part in that or waits for it. Its calls wait for the store. */
#pragma once

#include "cluster/keeper/orders.h"
#include "cluster/post/cut.h"
#include "model/game/game.h"

typedef struct throng_scribe throng_scribe;

/* Takes the link, and borrows the rest. */
throng_scribe *scribe_create(const loaded_game *game, log_link *link, store *kept);
void scribe_destroy(throng_scribe *scribe);
/* With a new schema, it reads its shards again and begins new chains. */
void scribe_take_game(throng_scribe *scribe, const loaded_game *game);

void scribe_obey(throng_scribe *scribe, const layout *plan, const scribe_order *order,
                 uint64_t now_us);
/* Reads the log, and does what it can of its order. */
const scribe_report *scribe_update(throng_scribe *scribe, uint64_t now_us);
bool scribe_is_caught_up(const throng_scribe *scribe);

/* Its copies of the shards, and NULL past the last. They last until it next obeys or updates. */
const shard_copy *scribe_shard_at(const throng_scribe *scribe, uint32_t index);

/* Of two copies of an entity, either of which may be NULL, the later. Between the two frames of a
   hand-off, that is as the shard that it left last had it. */
const throng_entity *scribe_later_of(const throng_entity *first, const throng_entity *second);
const throng_entity *scribe_find(const throng_scribe *scribe, throng_id id);
/* Appends what answers a query, in order of id if that is for a list. */
void scribe_look(const throng_scribe *scribe, entity_query query, entity_list *found);
