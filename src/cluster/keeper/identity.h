/* What a store says of a world, for deciding whether it belongs with a log and with keys. */
#pragma once

#include "model/game/game.h"
#include "model/wire/layout.h"
#include "platform/store/store.h"

typedef struct stored_world {
    bool exists;
    uint64_t identity; /* 0 until this release has run it. */
    uint64_t run, saves, commits;
    bool has_other_keys;
} stored_world;

/* These two are for within a transaction. `key_digest` is what `has_other_keys` compares with. */
stored_world stored_world_read(store *kept, const char *name, const uint8_t *key_digest);
/* The names of the other worlds that were run from this game's folder, or with its schema. */
GStrv stored_world_find_namesakes(store *kept, const loaded_game *game);
/* Also for within a transaction. The first gives the world's lineage; or NULL if there is no such
   world, or that is damaged. The second never shortens it. */
schema *stored_world_read_schema(store *kept, const char *name);
void stored_world_write_schema(store *kept, const loaded_game *game,
                               const world_releases *releases);

/* What it last ran. A new world gives zeroes and NULL. */
bool stored_world_read_releases(store *kept, const char *name, world_releases *releases,
                                schema **lineage, throng_error *error);

/* True if the store's worlds have run with keys, and none with this digest. */
bool stored_worlds_have_other_keys(store *kept, const uint8_t *key_digest);

/* It then takes whatever keys it next runs with. */
bool stored_world_forget_keys(store *kept, const char *name, throng_error *error);

/* Within a transaction: gives the world a row and an identity if it has none, and notes the keys
   and the folder that it now runs with. Completes the layout with the identity. */
void stored_world_register(store *kept, const loaded_game *game, layout *plan);
