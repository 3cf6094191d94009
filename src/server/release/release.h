/* A release is all the files that a game reads, and its --set flags. It is named by the hash of its
   manifest, which lies on a shelf with them:

     {"version": 1, "home": where world.yaml is under game/, "origin": null, or the folder that
      game/ was if any path is absolute, "settings": "…", "files": {"game/world.yaml": hash, …,
      "page/index.html": hash}}

   An order joins one to a world's lineage, and is signed. */
#pragma once

#include "model/game/game.h"
#include "server/release/shelf.h"
#include "server/release/signing.h"

#include <jansson.h>

enum { MANIFEST_VERSION = 1 };

/* How people are told of it. */
typedef struct release_name {
    char text[13];
} release_name;

release_name release_name_of(const uint8_t *files);

/* NULL if it is not on the shelf, or is unsound. */
json_t *release_read_manifest(const char *shelf, const uint8_t *files, throng_error *error);
/* The hashes of what the shelf lacks: the manifest's alone, if it lacks that. */
GStrv release_list_missing(const char *shelf, const uint8_t *files);
/* Lays its files out under their names, unless they are. */
bool release_unpack(const char *shelf, const uint8_t *files, throng_error *error);

typedef enum release_use {
    USE_FILES,
    USE_CODE,
    USE_CHECKED_CODE, /* Once another process has shown that the module loads. */
} release_use;

/* These return NULL on failure. */
loaded_game *release_load(const char *shelf, const release_order *order, release_use use,
                          throng_error *error);

schema *release_read_lineage(const char *shelf, const release_order *order);

typedef struct release_draft {
    const char *shelf;
    const uint8_t *files, *cluster_key;
    schema *known;    /* The world's lineage so far, which is taken; or NULL. */
    uint64_t follows; /* The number of the world's last order, or 0. */
    bool undoes, drops_all;
} release_draft;

/* For a director: loads its files, goes on with the lineage, and makes the order. */
loaded_game *release_prepare(release_draft draft, release_order *order, throng_error *error);

/* Keeps only these three, and what is new. */
void release_prune(const char *shelf, const world_releases *releases);
/* All that an order needs, in memory that outlasts the shelf. */
GPtrArray *release_map(const char *shelf, const release_order *order);
