#include "server/local/ship.h"

#include "base/error.h"
#include "platform/net/web_client.h"
#include "server/local/game_build.h"
#include "server/release/check.h"

enum { PIECE_BYTES = 45 << 10, POLL_US = 20000 };

static json_t *ask(const ship_target *target, const char *route, json_t *body, throng_error *error)
{
    g_autofree char *path = g_strconcat("v1/admin/", route, NULL);
    return web_ask(target->url, path, target->key, body, error);
}

static bool upload(const ship_target *target, const char *digest, GBytes *file, throng_error *error)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    for (size_t offset = 0; !offset || offset < size; offset += PIECE_BYTES) {
        g_autofree char *text = g_base64_encode(bytes + offset, MIN(size - offset, PIECE_BYTES));
        json_auto_t *answer =
            ask(target, "files",
                json_pack("{ss sI sI ss}", "hash", digest, "size", (json_int_t)size, "offset",
                          (json_int_t)offset, "bytes", text),
                error);
        if (!answer)
            return false;
    }
    return true;
}

static json_t *find_deploy(const json_t *releases, const json_t *number)
{
    const json_t *deploys = json_object_get(releases, "deploys");
    for (size_t index = 0; index < json_array_size(deploys); index++) {
        if (json_equal(json_object_get(json_array_get(deploys, index), "deploy"), number))
            return json_array_get(deploys, index);
    }
    return NULL;
}

static json_t *await_end(const ship_target *target, const json_t *begun, throng_error *error)
{
    static const char *const passing[] = {"checking", "loading", "switching", NULL};
    for (;; g_usleep(POLL_US)) {
        json_auto_t *releases = ask(target, "releases", NULL, error);
        json_t *record = find_deploy(releases, json_object_get(begun, "deploy"));
        const char *state = json_string_value(json_object_get(record, "state"));
        if (!state) {
            error_set(error, THRONG_FAILED,
                      "the director stopped answering. The world is on one release or the other: "
                      "see 'throng admin status'");
            return NULL;
        }
        if (!g_strv_contains(passing, state))
            return json_incref(record);
    }
}

/* The director first lacks the manifest, and then what that lists. */
static json_t *offer(const ship_target *target, const packed_release *packed, json_t *body,
                     throng_error *error)
{
    for (int round = 0; round < 3; round++) {
        json_auto_t *answer = ask(target, "deploy", json_incref(body), error);
        const json_t *missing = json_object_get(answer, "missing");
        if (!missing)
            return answer ? await_end(target, answer, error) : NULL;
        for (size_t index = 0; index < json_array_size(missing); index++) {
            const char *digest = json_string_value(json_array_get(missing, index));
            GBytes *file = digest ? g_hash_table_lookup(packed->contents, digest) : NULL;
            if (file && !upload(target, digest, file, error))
                return NULL;
        }
    }
    error_set(error, THRONG_FAILED, "the director does not keep the files that it is sent");
    return NULL;
}

json_t *ship_folder(const ship_target *target, const ship_options *options, packed_release *packed,
                    throng_error *error)
{
    json_auto_t *releases = ask(target, "releases", NULL, error);
    if (!releases || !game_build(options->folder, error))
        return NULL;
    const char *settings = options->settings
                               ? options->settings
                               : json_string_value(json_object_get(releases, "settings"));
    loaded_game *game = game_load_checked(options->folder, settings, error);
    bool is_packed = game && pack_release(game, options->data_folder, packed, error);
    g_autofree char *folder = game ? g_utf8_make_valid(game->source, -1) : NULL;
    game_free(game);
    if (!is_packed)
        return NULL;
    json_auto_t *body =
        json_pack("{ss ss sb ss}", "release", digest_format(packed->files).text, "folder", folder,
                  "dry_run", options->is_dry, "author", target->author);
    return offer(target, packed, body, error);
}

json_t *ship_rollback(const ship_target *target, bool is_dry, bool is_forced, throng_error *error)
{
    json_auto_t *begun = ask(
        target, "rollback",
        json_pack("{sb sb ss}", "dry_run", is_dry, "force", is_forced, "author", target->author),
        error);
    return begun ? await_end(target, begun, error) : NULL;
}
