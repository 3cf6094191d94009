#include "cli/forecast/spatial.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/progress.h"
#include "cli/serving.h"
#include "model/schema/json.h"
#include "platform/net/web_client.h"
#include "server/data/keys.h"

enum { ATTEMPTS = 20, RETRY_MS = 100 };

static json_t *ask_positions(const world_source *source, const char *key, throng_error *error)
{
    g_autofree char *type = source->type ? g_uri_escape_string(source->type, NULL, FALSE) : NULL;
    g_autofree char *route = g_strconcat("v1/admin/positions", type ? "?type=" : NULL, type, NULL);
    for (int attempt = 1;; attempt++) {
        json_t *answer = web_ask(source->place, route, key, NULL, error);
        if (answer || error->code == THRONG_INVALID || attempt == ATTEMPTS ||
            serving_is_interrupted(RETRY_MS))
            return answer;
    }
}

static bool take_step(json_t *answer, movements *result, throng_error *error)
{
    double *bounds = result->bounds;
    json_t *entities;
    bool good = json_unpack(answer, "{s[FFFF] so}", "bounds", &bounds[0], &bounds[1], &bounds[2],
                            &bounds[3], "entities", &entities) == 0;
    for (size_t index = 0; good && index < json_array_size(entities); index++) {
        throng_sighting *seen = ARRAY_PUSH(result->sightings);
        json_t *id;
        good =
            json_unpack(json_array_get(entities, index), "[oFF]", &id, &seen->x, &seen->y) == 0 &&
            id_from_json(id, &seen->id);
    }
    json_decref(answer);
    return good ? movements_end_step(result, error)
                : error_set(error, THRONG_INVALID, "the answer holds no positions; is it a world?");
}

bool spatial_watch_world(const world_source *source, movements *result, throng_error *error)
{
    world_keys keys;
    if (!keys_load(source->data_folder ? source->data_folder : DEFAULT_DATA, false, &keys, error))
        return false;
    serving_prepare();
    g_printerr("throng: watching for %s; Ctrl-C ends that early\n",
               duration_format(source->watch_s).text);
    progress bar = {.label = "Watching"};
    double began_ms = (double)clock_monotonic_us() / 1000;
    bool good = true;
    for (int64_t step = 0; good && (double)step * result->step_s <= source->watch_s; step++) {
        double due_s = (double)step * result->step_s;
        double wait_ms = began_ms + 1000 * due_s - (double)clock_monotonic_us() / 1000;
        if (serving_is_interrupted((int)CLAMP(wait_ms, 0, INT32_MAX)))
            break;
        progress_show(&bar, due_s / source->watch_s);
        json_t *answer = ask_positions(source, keys.admin, error);
        good = answer && take_step(answer, result, error);
    }
    progress_clear(&bar);
    if (!good && result->ends.count > 0)
        g_printerr("throng: %s; going on with the %u steps so far\n", error->message,
                   result->ends.count);
    return good || result->ends.count > 0;
}
