/* The true state of a world: what the log has accepted. It reads each shard's stream into a table
   of its own, so it leans on none of the rules by which readers merge them. */
#pragma once

#include "cluster/post/cut.h"
#include "model/game/game.h"
#include "model/wire/layout.h"

typedef struct world_ledger {
    const schema *schema;
    game_finder releases; /* Set this if there are deploys. */
    log_service *log;
    log_link *link;
    log_news_list news;
    layout plan;
    uint32_t worlds;      /* How many times one has begun. */
    bool has_lost_schema; /* The layout went back to a release from before one that had run. */
    ARRAY(shard_copy *) shards;
} world_ledger;

world_ledger *ledger_create(const schema *described, log_service *log);
void ledger_destroy(world_ledger *ledger);
/* Returns whether any shard has appended since the last call. */
bool ledger_update(world_ledger *ledger);
/* Whether it has read all shards, and the world has had its start. */
bool ledger_is_whole(const world_ledger *ledger);
/* NULL if the layout has no such shard. */
const shard_copy *ledger_shard(const world_ledger *ledger, uint32_t id);
/* An entity that a shard owns, or NULL. */
const throng_entity *ledger_find(const world_ledger *ledger, throng_id id);
