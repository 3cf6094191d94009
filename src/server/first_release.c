#include "server/first_release.h"

#include "base/error.h"
#include "cluster/keeper/identity.h"
#include "server/data/world_data.h"
#include "server/release/pack.h"

static bool is_same(const uint8_t *first, const uint8_t *second)
{
    return memcmp(first, second, DIGEST_BYTES) == 0;
}

static bool has_running(const char *shelf, const world_releases *known)
{
    g_auto(GStrv) missing = release_list_missing(shelf, known->running.files);
    return !*missing;
}

/* For a start from a save, when running the folder would undo a deploy. */
static bool check_deployed(const char *shelf, const world_releases *known,
                           const loaded_game *folder, throng_error *error)
{
    const release_name name = release_name_of(known->running.files);
    if (!has_running(shelf, known))
        return error_set(error, THRONG_INVALID,
                         "release %s was deployed last, and --data does not have it; start from "
                         "that release's folder or, to go back to this one, edit its world.yaml",
                         name.text);
    g_printerr("throng: %s is as it was, so release %s goes on, which was deployed since\n",
               folder->source, name.text);
    return true;
}

bool first_release_choose(const loaded_game *folder, host_options *options, throng_error *error)
{
    const world_data *data = options->data;
    g_autofree char *shelf = shelf_folder(options->data_folder, folder->name);
    g_auto(packed_release) packed = {0};
    world_releases known;
    release_draft draft = {.shelf = shelf, .cluster_key = options->keys.signing};
    if (!pack_release(folder, options->data_folder, &packed, error) ||
        !packed_release_shelve(&packed, shelf, error) ||
        !stored_world_read_releases(data->kept, folder->name, &known, &draft.known, error))
        return false;
    /* What it signs must be no choice of someone who can write to the log. */
    const release_order *logged = &data->logged.running;
    if (release_is_genuine(logged, shelf, options->keys.release) &&
        !release_is_superseded(logged, shelf, options->keys.release))
        known = data->logged;
    draft.follows = known.running.number;
    bool is_deployed_over =
        is_same(packed.files, known.folder) && !is_same(packed.files, known.running.files);
    if (is_deployed_over && !data->logged.running.number &&
        !check_deployed(shelf, &known, folder, error)) {
        schema_free(draft.known);
        return false;
    }
    bool goes_on = is_deployed_over && has_running(shelf, &known);
    draft.files = goes_on ? known.running.files : packed.files;

    world_releases *releases = &options->releases;
    releases->previous = is_same(draft.files, known.running.files) ? known.previous : known.running;
    memcpy(releases->folder, packed.files, DIGEST_BYTES);
    loaded_game *game = release_prepare(draft, &releases->running, error);
    if (!game)
        return false;
    g_free(game->source);
    game->source = g_strdup(folder->source);
    options->game = game;
    release_prune(shelf, &(world_releases){.running = releases->running,
                                           .next = known.running,
                                           .previous = known.previous});
    return true;
}
