/* What game code can ask of a map. */
#include "model/map/loaded_map.h"

const throng_geometry *throng_map_geometry(const throng_map *map)
{
    return map->geometry;
}

const throng_object *throng_map_object(const throng_map *map, uint32_t index)
{
    return index < map->art.objects.count ? &map->art.objects.items[index] : NULL;
}

const throng_object *throng_map_find(const throng_map *map, const char *name)
{
    for (uint32_t index = 0; index < map->art.objects.count; index++) {
        if (g_strcmp0(map->art.objects.items[index].name, name) == 0)
            return &map->art.objects.items[index];
    }
    return NULL;
}

const throng_property *throng_object_property(const throng_object *object, const char *name)
{
    for (uint32_t index = 0; object && index < object->property_count; index++) {
        if (g_strcmp0(object->properties[index].name, name) == 0)
            return &object->properties[index];
    }
    return NULL;
}

double throng_object_number(const throng_object *object, const char *name, double fallback)
{
    const throng_property *property = throng_object_property(object, name);
    if (!property)
        return fallback;
    if (property->type != THRONG_PROPERTY_STRING && property->type != THRONG_PROPERTY_FILE)
        return property->number;
    char *end;
    double number = g_ascii_strtod(property->text, &end);
    return end != property->text && !*end && isfinite(number) ? number : fallback;
}

const char *throng_object_text(const throng_object *object, const char *name, const char *fallback)
{
    const throng_property *property = throng_object_property(object, name);
    return property ? property->text : fallback;
}

throng_way throng_path(const throng_map *map, throng_vec3 from, throng_vec3 to, float radius,
                       throng_vec3 *points, uint32_t capacity)
{
    return path_find(map->paths, from, to, radius, points, capacity);
}
