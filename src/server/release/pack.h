/* Making a release of a game's folder. */
#pragma once

#include "server/release/release.h"

typedef struct packed_release {
    uint8_t files[DIGEST_BYTES]; /* Its name. */
    GHashTable *contents;        /* GBytes by hash, the manifest among them. */
    GHashTable *sources;         /* The set of paths that they were read from. */
} packed_release;

/* `game` is from game_load_checked. `data_folder` is left out of its page. Release the result
   whether or not this succeeds. */
bool pack_release(const loaded_game *game, const char *data_folder, packed_release *packed,
                  throng_error *error);
bool packed_release_shelve(const packed_release *packed, const char *shelf, throng_error *error);
void packed_release_free(packed_release *packed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(packed_release, packed_release_free)

/* Adds the real path of each file that the page may serve, under its name. */
void page_list_files(const loaded_game *game, const char *data_folder, GHashTable *files);
