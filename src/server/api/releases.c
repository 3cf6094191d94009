/* /v1/admin: shipping releases. */
#include "base/error.h"
#include "server/api/parts.h"
#include "server/release/release.h"

#include <sodium.h>

json_t *releases_name(const layout *plan, uint64_t number)
{
    const world_releases *releases = &plan->releases;
    const release_order *const orders[] = {&releases->running, &releases->previous,
                                           &releases->next};
    for (size_t index = 0; number && index < COUNT_OF(orders); index++) {
        if (orders[index]->number == number)
            return json_string(release_name_of(orders[index]->files).text);
    }
    return json_null();
}

json_t *releases_describe(const throng_host *host)
{
    const layout *plan = host_layout(host);
    return json_pack("{so so so si ss}", "running",
                     releases_name(plan, plan->releases.running.number), "previous",
                     releases_name(plan, plan->releases.previous.number), "loading",
                     releases_name(plan, plan->releases.next.number), "game_version",
                     host->game->schema->game_version, "release_key",
                     digest_format(host->options.keys.release).text);
}

static http_response list_deploys(const http_call *call)
{
    const throng_host *host = call->context;
    json_t *described = releases_describe(host);
    json_object_set_new(described, "settings", json_string(host->game->settings));
    json_object_set_new(described, "deploys", deploy_host_describe(host->director->deploys));
    return http_json(200, described);
}

static bool read_digest(const json_t *body, const char *key, uint8_t *digest, throng_error *error)
{
    return digest_parse(json_string_value(json_object_get(body, key)), digest) ||
           error_set(error, THRONG_INVALID, "'%s' must be a hash of %d hexadecimal digits", key,
                     2 * DIGEST_BYTES);
}

static http_response take_piece(const http_call *call)
{
    json_int_t size = -1;
    json_int_t offset = -1;
    const char *text = NULL;
    uint8_t digest[DIGEST_BYTES];
    uint8_t bytes[HTTP_MAX_BODY];
    size_t count = 0;
    throng_error error;
    if (!read_digest(call->body, "hash", digest, &error))
        return http_failure(&error);
    json_unpack(call->body, "{sI sI ss}", "size", &size, "offset", &offset, "bytes", &text);
    if (!text || offset < 0 || offset > size || size > MOST_RELEASE_BYTES ||
        sodium_base642bin(bytes, sizeof bytes, text, strlen(text), NULL, &count, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return http_error(400,
                          "give the file's 'size', of at most %d MiB, an 'offset' within it, "
                          "and 'bytes' in base64",
                          MOST_RELEASE_BYTES >> 20);
    if (!deploy_host_take_piece(director_of(call)->deploys, digest_format(digest).text, size,
                                offset, cursor_over(bytes, count), &error))
        return http_failure(&error);
    return http_json(200, json_pack("{sI}", "received", offset + (json_int_t)count));
}

/* Their bytes are checked later, in the background. */
static json_t *list_absent(const char *shelf, const uint8_t *files)
{
    json_t *absent = json_array();
    json_auto_t *manifest = release_read_manifest(shelf, files, NULL);
    if (!shelf_has(shelf, digest_format(files).text))
        json_array_append_new(absent, json_string(digest_format(files).text));
    const char *path;
    json_t *digest;
    json_object_foreach (json_object_get(manifest, "files"), path, digest) {
        if (!shelf_has(shelf, json_string_value(digest)))
            json_array_append(absent, digest);
    }
    return absent;
}

static http_response begin(const http_call *call, deploy_wish *wish)
{
    int is_dry = false;
    int is_forced = false;
    json_error_t problem;
    throng_error error;
    if (json_unpack_ex(call->body, &problem, 0, "{s?b s?b s?s}", "dry_run", &is_dry, "force",
                       &is_forced, "folder", &wish->folder) != 0)
        return http_error(400, "'dry_run' and 'force' are true or false, and 'folder' a string");
    wish->is_dry = is_dry;
    wish->is_forced = is_forced;
    uint32_t number = operator_read_author(call->body, &wish->author, &error)
                          ? deploy_host_begin(director_of(call)->deploys, wish, &error)
                          : 0;
    return number ? http_json(200, json_pack("{si}", "deploy", number)) : http_failure(&error);
}

static http_response deploy(const http_call *call)
{
    deploy_wish wish = {0};
    throng_error error;
    if (!read_digest(call->body, "release", wish.files, &error))
        return http_failure(&error);
    json_auto_t *absent = list_absent(deploy_host_shelf(director_of(call)->deploys), wish.files);
    return json_array_size(absent) ? http_json(200, json_pack("{sO}", "missing", absent))
                                   : begin(call, &wish);
}

static http_response roll_back(const http_call *call)
{
    return begin(call, &(deploy_wish){.is_rollback = true});
}

/* Code on a node can read the keys, so shipping it takes the admin key. */
const http_route release_routes[] = {
    {"GET", "/releases", ACCESS_ADMIN, list_deploys},
    {"POST", "/deploy", ACCESS_ADMIN, deploy,
     .keys = ROUTE_KEYS("release", "folder", "dry_run", "author"), .role = KEY_ADMIN},
    {"POST", "/rollback", ACCESS_ADMIN, roll_back,
     .keys = ROUTE_KEYS("force", "dry_run", "author")},
    {0},
};

const http_route upload_routes[] = {
    {"POST", "/files", ACCESS_ADMIN, take_piece,
     .keys = ROUTE_KEYS("hash", "size", "offset", "bytes"), .role = KEY_ADMIN},
    {0},
};
