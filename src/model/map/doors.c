/* A map's doors are its last boxes. */
#include "model/map/loaded_map.h"

bool map_lists_door(cursor open, uint32_t id)
{
    while (open.left >= sizeof id) {
        if (take_u32(&open) == id)
            return true;
    }
    return false;
}

bool map_has_door(const throng_map *map, uint32_t id)
{
    for (uint32_t index = 0; index < map->art.doors.count; index++) {
        if (map->art.doors.items[index].id == id)
            return true;
    }
    return false;
}

void map_write_openings(const throng_map *map, cursor open, buffer *out)
{
    uint32_t walls = map->geometry->boxes.count - map->art.shut.rectangles.count;
    buffer boxes = {0};
    uint32_t count = 0;
    for (uint32_t index = 0; index < map->art.doors.count; index++) {
        const tiled_door *door = &map->art.doors.items[index];
        if (!map_lists_door(open, door->id))
            continue;
        for (uint32_t part = 0; part < door->count; part++)
            put_varint(&boxes, walls + door->first + part);
        count += door->count;
    }
    put_varint(out, count);
    put_bytes(out, boxes.items, boxes.count);
    free(boxes.items);
}

throng_map *map_open_doors(const throng_map *map, cursor open)
{
    buffer openings = {0};
    map_write_openings(map, open, &openings);
    cursor shut = cursor_over(map->bytes.items, map->bytes.count);
    cursor opened = cursor_over(openings.items, openings.count);
    throng_map *variant = g_memdup2(map, sizeof *map);
    variant->is_variant = true;
    variant->geometry = geometry_read(&shut);
    if (!variant->geometry || !geometry_read_openings(variant->geometry, &opened))
        memory_exhausted();
    variant->paths = pathfinder_create(variant->geometry);
    free(openings.items);
    return variant;
}
