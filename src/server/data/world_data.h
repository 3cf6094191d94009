/* A world's store, its keys and its log belong together. This is where a director opens the first
   two, and refuses any that disagree. A refusal changes nothing, and names the cure. */
#pragma once

#include "cluster/keeper/keeper.h"
#include "cluster/log/redis_log.h"
#include "server/data/keys.h"

typedef struct data_options {
    const loaded_game *game;
    const char *folder;
    const char *store_url;    /* NULL for SQLite in the folder. */
    const redis_address *log; /* NULL for one in memory. */
    bool may_stand_by;        /* Otherwise no other director may have the world. */
    bool from_save;           /* The store is right, and the log's world is discarded. */
    bool new_keys;            /* The folder's keys are right, or some are to be made. */
} data_options;

typedef struct world_data {
    data_options options;
    world_keys keys;
    store *kept; /* Use it from one thread at a time, as all that follows does. */

    world_releases logged; /* Of the world that was in the log when this opened; or zeroes. */

    char *keys_text, *witness_path;
    uint64_t witnessed_commits;
} world_data;

/* What the options point to must outlive it. NULL on failure. While it is open, the world cannot
   begin in any other log. */
world_data *world_data_open(const data_options *options, throng_error *error);
void world_data_close(world_data *data);

/* One more connection to a store that a director has opened. A failure shows in its transactions.
 */
store *world_data_connect(const char *folder, const char *store_url);

/* Call before acting on a run that was found in the log, or with NULL before founding one. */
bool world_data_check(world_data *data, const layout *in_log, throng_error *error);
/* A store that restarts forgets who has the world open. This tells it again, if it answers. */
bool world_data_renew(world_data *data);
/* False only if the store says that no other director has the world open. */
bool world_data_is_shared(world_data *data);
/* Call as the keeper's status changes. */
void world_data_note(world_data *data, const keeper_status *status);
