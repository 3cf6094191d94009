/* From the game's memory to a frame. */
#include "quake/shim/shim.h"

enum { SCOREBOARD_INTERVAL_MS = 1000 };

void shim_load_level(game_shim *shim)
{
    char name[Q3_TEXT_BYTES];
    SHIM_ASK_ENGINE(shim, ENGINE_SETTING_TEXT, "mapname", name, sizeof name);
    g_autofree char *path = g_strdup_printf("maps/%s.bsp", name);
    int32_t handle = 0;
    int32_t size = (int32_t)SHIM_ASK_ENGINE(shim, ENGINE_OPEN_FILE, path, &handle, 0);
    if (size <= 0)
        shim_exit(EXIT_FAILURE, "cannot read %s", path);
    g_autofree uint8_t *file = g_malloc0(size);
    SHIM_ASK_ENGINE(shim, ENGINE_READ_FILE, file, size, handle);
    SHIM_ASK_ENGINE(shim, ENGINE_CLOSE_FILE, handle, 0, 0);

    buffer parts = {0};
    q3_map *map = q3_map_extract(cursor_over(file, size), &parts)
                      ? q3_map_load(cursor_over(parts.items, parts.count))
                      : NULL;
    if (!map)
        shim_exit(EXIT_FAILURE, "%s is not a sound IBSP 46 map", path);
    shim->area_count = q3_map_area_count(map);
    q3_map_free(map);
    q3_match_begin_level(&shim->match, parts);
    /* Tells `throng quake run`'s start-up script that there is a map. */
    SHIM_ASK_ENGINE(shim, ENGINE_SET_SETTING, "throng_no_map", "", 0);
}

static void copy_engine_strings(game_shim *shim)
{
    static const int indices[] = {Q3_SERVER_INFO, Q3_SYSTEM_INFO, Q3_WARMUP};
    for (size_t each = 0; each < COUNT_OF(indices); each++) {
        char text[Q3_STRING_BYTES];
        SHIM_ASK_ENGINE(shim, ENGINE_GET_STRING, indices[each], text, sizeof text);
        q3_match_set_string(&shim->match, indices[each], text);
    }
}

/* Asks in some player's name, so that the cost is the same for any number of spectators. */
static void copy_scoreboard(game_shim *shim, int32_t time_ms)
{
    for (int slot = 0; slot < Q3_SLOTS && time_ms >= shim->scoreboard_ms; slot++) {
        if (shim->seats[slot].status != Q3_SLOT_PLAYING)
            continue;
        shim->wants_scoreboard = true;
        shim_run_command(shim, slot, "score");
        shim->wants_scoreboard = false;
        shim->scoreboard_ms = time_ms + SCOREBOARD_INTERVAL_MS;
    }
}

/* Names each group after its first area. */
static void group_areas(game_shim *shim)
{
    for (uint32_t area = 0; area < shim->area_count; area++) {
        uint32_t first = 0;
        while (first < area &&
               !(int32_t)SHIM_ASK_ENGINE(shim, ENGINE_AREAS_CONNECTED, first, area, 0))
            first++;
        shim->area_groups[area] = first;
    }
    shim->doors_moved = false;
}

static uint32_t word_at(const uint8_t *entity, size_t offset)
{
    uint32_t word;
    memcpy(&word, entity + offset, sizeof word);
    return word;
}

static void copy_things(const game_shim *shim, q3_scene *scene)
{
    for (uint32_t number = 0; number < shim->entity_count; number++) {
        const uint8_t *entity = shim->entities + (size_t)number * shim->entity_stride;
        if (!word_at(entity, ENTITY_LINKED) || word_at(entity, ENTITY_SHOW) & Q3_SHOW_NOBODY)
            continue;
        q3_thing *thing = &scene->things[number];
        memcpy(&thing->entity, entity, sizeof thing->entity);
        memcpy(&thing->box, entity + ENTITY_BOX, sizeof thing->box);
        thing->show = word_at(entity, ENTITY_SHOW);
        thing->audience = word_at(entity, ENTITY_AUDIENCE);
        q3_set_add(&scene->outline.present, number);
    }
}

void shim_publish(game_shim *shim, int32_t time_ms)
{
    copy_engine_strings(shim);
    copy_scoreboard(shim, time_ms);
    if (shim->doors_moved)
        group_areas(shim);
    q3_scene *scene = q3_match_next_scene(&shim->match);
    scene->outline = (q3_outline){time_ms, shim->restarts};
    memcpy(scene->outline.area_groups, shim->area_groups, sizeof shim->area_groups);
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        const shim_seat *seat = &shim->seats[slot];
        scene->slots[slot] = seat->status == Q3_SLOT_FREE
                                 ? (q3_slot){0}
                                 : (q3_slot){seat->session, seat->status, *shim_player(shim, slot)};
    }
    copy_things(shim, scene);
    q3_match_append(&shim->match);
}
