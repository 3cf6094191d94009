/* The map of each place. A copy of an area says which of its doors stand open. The directory says
   so for all other places, since any number of shards may have a part of one. */
#include "cluster/shard/world.h"

#include "model/map/loaded_map.h"

typedef struct opened_map {
    throng_map *map;
    GBytes *doors;
} opened_map;

const game_area *world_area(const throng_world *world, throng_id instance)
{
    return areas_at(&world->game->areas, &world->table, instance);
}

static void free_opened(void *freed)
{
    opened_map *opened = freed;
    map_free(opened->map);
    g_bytes_unref(opened->doors);
    g_free(opened);
}

GHashTable *world_new_opened_maps(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_opened);
}

/* Doors change only between callbacks, so game code never holds the map that this replaces. */
const throng_map *world_map(const throng_world *world, throng_id instance)
{
    const game_area *area = world_area(world, instance);
    if (!area || !area->map->art.doors.count)
        return area ? area->map : NULL;
    cursor open = areas_open_doors(&world->table, instance);
    if (!open.left)
        return area->map;
    opened_map *opened = g_hash_table_lookup(world->opened_maps, GSIZE_TO_POINTER(instance));
    if (!opened || g_bytes_get_size(opened->doors) != open.left ||
        memcmp(g_bytes_get_data(opened->doors, NULL), open.at, open.left) != 0) {
        opened = g_new(opened_map, 1);
        *opened = (opened_map){map_open_doors(area->map, open), g_bytes_new(open.at, open.left)};
        g_hash_table_insert(world->opened_maps, GSIZE_TO_POINTER(instance), opened);
    }
    return opened->map;
}

void world_tidy_maps(throng_world *world)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, world->opened_maps);
    for (void *instance; g_hash_table_iter_next(&each, &instance, NULL);) {
        if (!areas_open_doors(&world->table, GPOINTER_TO_SIZE(instance)).left)
            g_hash_table_iter_remove(&each);
    }
}

const throng_map *throng_map_at(const throng_world *world, throng_id instance)
{
    const throng_map *map = world_map(world, instance);
    return map ? map : world_map(world, 0);
}

const throng_map *throng_world_map(const throng_world *world)
{
    return world_map(world, 0);
}

const throng_geometry *throng_world_geometry(const throng_world *world)
{
    return world_map(world, 0)->geometry;
}

throng_id throng_area(const throng_world *world, const char *area)
{
    const game_area *found = areas_find_name(&world->game->areas, area);
    return found && found->is_lasting ? found->key : 0;
}

const char *throng_area_name(const throng_world *world, throng_id instance)
{
    const game_area *area = instance ? world_area(world, instance) : NULL;
    return area ? area->name : NULL;
}

const throng_map *throng_area_map(const throng_world *world, const char *area)
{
    const game_area *found = areas_find_name(&world->game->areas, area);
    return found ? found->map : NULL;
}

static void forget_dropped_areas(const throng_world *world, throng_entity *directory)
{
    for (uint32_t index = entity_attachments(directory, ATTACHED_AREA).count; index-- > 0;) {
        throng_id area = entity_attachments(directory, ATTACHED_AREA).items[index].key;
        if (!id_map_get(&world->game->areas.dropped, area))
            continue;
        entity_detach(directory, ATTACHED_AREA, area);
        entity_detach(directory, ATTACHED_DOORS, area);
    }
}

void world_start_areas(throng_world *world)
{
    throng_entity *directory = world_owned(world, DIRECTORY_ID);
    if (directory)
        forget_dropped_areas(world, directory);
    for (uint32_t index = 0; directory && index < world->game->areas.all.count; index++) {
        const game_area *area = &world->game->areas.all.items[index];
        if (!area->is_lasting || entity_attachment(directory, ATTACHED_AREA, area->key))
            continue;
        entity_attach(directory, ATTACHED_AREA, area->key,
                      cursor_over(area->name, strlen(area->name)));
        calls_begin(world, CALL_START, NULL, (call_details){0});
        if (world->game->callbacks.start)
            world->game->callbacks.start(world, area->name, area->key);
        calls_end(world);
    }
}

bool throng_set_door(throng_world *world, throng_id instance, const throng_object *door,
                     bool is_open)
{
    const game_area *area = world_area(world, instance);
    if (!area || !door || !map_has_door(area->map, door->id))
        return false;
    buffer *out = &world->sent;
    uint32_t start = events_begin(world, ROUTE_SYSTEM, MESSAGE_DOOR,
                                  instance_is_copy(instance) ? instance : DIRECTORY_ID, 0);
    put_u64(out, instance);
    put_u32(out, door->id);
    put_u8(out, is_open);
    message_end(out, start);
    return true;
}

bool throng_door_is_open(const throng_world *world, throng_id instance, const throng_object *door)
{
    return door && map_lists_door(areas_open_doors(&world->table, instance), door->id);
}

void world_take_door(throng_world *world, throng_entity *holder, cursor body)
{
    throng_id instance = take_u64(&body);
    uint32_t id = take_u32(&body);
    bool is_open = take_u8(&body);
    cursor before = areas_open_doors(&world->table, instance);
    if (!world_area(world, instance) || map_lists_door(before, id) == is_open)
        return;
    buffer *after = &world->scratch;
    after->count = 0;
    while (before.left >= sizeof id) {
        uint32_t other = take_u32(&before);
        if (other != id)
            put_u32(after, other);
    }
    if (is_open)
        put_u32(after, id);
    if (after->count)
        entity_attach(holder, ATTACHED_DOORS, instance, cursor_over(after->items, after->count));
    else
        entity_detach(holder, ATTACHED_DOORS, instance);
}
