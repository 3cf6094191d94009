#include "cli/forecast/spatial.h"

#include "base/error.h"
#include "base/progress.h"
#include "cluster/record/recording.h"

#include <math.h>

/* A recording does not name its avatars' type, but only they have had a session. */
static void take_sightings(const recording *tape, const schema_type *type, movements *result)
{
    TABLE_EACH (&tape->table, entity) {
        bool wanted = type ? entity->type == type : entity_wide(entity, HEAD_SESSION) != 0;
        if (!wanted || entity_wide(entity, HEAD_INSTANCE) != 0)
            continue;
        throng_vec3 place = entity_position(entity);
        *ARRAY_PUSH(result->sightings) =
            (throng_sighting){.id = entity->id, .x = place.x, .y = place.y};
    }
}

static bool take_steps(recording *tape, const world_source *source, movements *result,
                       throng_error *error)
{
    const schema_type *type = source->type ? schema_find_type(tape->schema, source->type) : NULL;
    if (source->type && !(type && type->position))
        return error_set(error, THRONG_INVALID, "the schema has no type '%.100s' with a position",
                         source->type);
    const throng_box *box = throng_geometry_bounds(tape->geometry);
    memcpy(result->bounds, (double[]){box->min.x, box->min.y, box->max.x, box->max.y},
           sizeof result->bounds);
    uint64_t ticks_a_step = (uint64_t)fmax(1, round(result->step_s * 1e6 / tape->tick_us));
    result->step_s = (double)(ticks_a_step * tape->tick_us) / 1e6;
    progress bar = {.label = "Reading"};
    bool good = true;
    for (uint64_t tick = tape->first_tick; good && tick <= tape->last_tick; tick += ticks_a_step) {
        progress_show(&bar, (double)(tick - tape->first_tick) /
                                (double)(tape->last_tick - tape->first_tick + 1));
        recording_seek(tape, tick);
        take_sightings(tape, type, result);
        good = movements_end_step(result, error);
    }
    progress_clear(&bar);
    return good && (result->sightings.count > 0 ||
                    error_set(error, THRONG_INVALID,
                              "it has no %s in the open world; choose other entities with --type",
                              type ? source->type : "avatar"));
}

bool spatial_read_recording(const world_source *source, movements *result, throng_error *error)
{
    recording *tape = recording_open(source->place, error);
    bool good = tape && (take_steps(tape, source, result, error) ||
                         error_prefix(error, "%s", source->place));
    recording_close(tape);
    return good;
}
