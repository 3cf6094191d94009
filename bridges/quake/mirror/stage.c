#include "quake/mirror/stage.h"

#include "quake/protocol/delta.h"
#include "quake/protocol/text.h"

/* Baselines only save bytes, so they leave most of a gamestate to the configstrings. */
enum { MOST_BASELINE_BYTES = 4000, CAMERA_HEIGHT = 32, FULL_HEALTH = 100 };

q3_stage *q3_stage_create(void)
{
    return g_new0(q3_stage, 1);
}

void q3_stage_destroy(q3_stage *stage)
{
    for (uint32_t index = 0; index < Q3_MATCH_STRINGS; index++)
        g_free(stage->strings[index]);
    q3_stage_forget_codes(stage);
    free(stage->bodies.entries);
    free(stage->coded.items);
    q3_map_free(stage->map);
    g_free(stage);
}

static void choose_baselines(q3_stage *stage, const q3_scene *scene)
{
    q3_writer *out = &stage->coded_baselines;
    q3_writer_reset(out);
    memset(stage->baselines, 0, sizeof stage->baselines);
    Q3_SET_EACH (number, &scene->outline.present) {
        if (q3_writer_size(out) > MOST_BASELINE_BYTES)
            break;
        stage->baselines[number] = scene->things[number].entity;
        q3_put(out, Q3_SERVER_BASELINE, 8);
        q3_put_entity(out, number, &(q3_entity){0}, &stage->baselines[number], true);
    }
}

/* An item lies where a player could stand. */
static void place_camera(q3_stage *stage, const q3_scene *scene)
{
    stage->camera = (q3_player){{[Q3_PLAYER_MODE] = Q3_MODE_FROZEN,
                                 [Q3_PLAYER_SLOT] = Q3_SLOTS - 1,
                                 [Q3_PLAYER_EYE_HEIGHT] = CAMERA_HEIGHT,
                                 [Q3_PLAYER_HEALTH] = FULL_HEALTH,
                                 [Q3_PLAYER_TEAM] = Q3_TEAM_SPECTATOR}};
    Q3_SET_EACH (number, &scene->outline.present) {
        const uint32_t *words = scene->things[number].entity.words;
        if (words[Q3_ENTITY_TYPE] != Q3_TYPE_ITEM)
            continue;
        memcpy(&stage->camera.words[Q3_PLAYER_ORIGIN], &words[Q3_ENTITY_POSITION],
               sizeof(q3_point));
        break;
    }
}

bool q3_stage_advance(q3_stage *stage, const q3_frame *frame, uint64_t number)
{
    bool follows = stage->frame_number && number == stage->frame_number + 1;
    if (number <= stage->frame_number || !(follows || frame->keyframe))
        return false;
    q3_moment *next = q3_stage_moment(stage, stage->moment + 1);
    if (!q3_frame_apply(frame, q3_stage_scene(stage), &next->scene))
        return false;
    for (int eye = 0; eye < Q3_EYES; eye++)
        next->sights[eye].known = false;
    stage->frame_number = number;
    stage->moment++;
    if (frame->level != stage->level) {
        stage->level = frame->level;
        g_clear_pointer(&stage->map, q3_map_free);
        choose_baselines(stage, &next->scene);
        place_camera(stage, &next->scene);
    }
    return true;
}

void q3_stage_set_map(q3_stage *stage, cursor parts)
{
    q3_map_free(stage->map);
    stage->map = q3_map_load(parts);
    /* No box has these bits. */
    memset(stage->measured_boxes, 0xff, sizeof stage->measured_boxes);
}

bool q3_stage_set_string(q3_stage *stage, uint32_t index, const char *text)
{
    if (strcmp(q3_stage_string(stage, index), text) == 0)
        return false;
    g_free(stage->strings[index]);
    stage->strings[index] = g_strdup(text);
    return true;
}

char *q3_stage_player_name(const q3_stage *stage, int slot)
{
    return q3_info_text(q3_stage_string(stage, Q3_FIRST_PLAYER_INFO + slot), "n");
}
