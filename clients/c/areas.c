/* The map of the avatar's area. A connection is sent each map once, so all are kept. */
#include "c/state.h"

#include "model/geometry/boxes.h"

#include <stdlib.h>

enum { MOST_MAPS = 8192 };

void area_release(throng_client *client)
{
    id_map *maps = &client->maps;
    bool is_listed = false;
    for (uint32_t index = 0; index < maps->capacity; index++) {
        if (!maps->entries[index].key)
            continue;
        is_listed |= maps->entries[index].value == client->geometry;
        geometry_free(maps->entries[index].value);
    }
    if (!is_listed)
        geometry_free(client->geometry);
    free(maps->entries);
    *maps = (id_map){0};
    client->geometry = NULL;
    client->area[0] = 0;
}

/* `own` is the geometry of the welcome that this ends, or NULL. */
static bool read_area(throng_client *client, throng_geometry *own, cursor *in)
{
    client->link.visit = take_u8(in);
    take_text(in, client->area, sizeof client->area);
    uint64_t hash = take_u64(in);
    cursor bytes = take_blob(in);
    if (in->failed || !hash || client->maps.count == MOST_MAPS ||
        !id_map_try_reserve(&client->maps))
        return false;
    throng_geometry *geometry = own ? own : id_map_get(&client->maps, hash);
    geometry = geometry ? geometry : geometry_read(&bytes);
    if (!geometry)
        return false;
    id_map_put(&client->maps, hash, geometry);
    client->geometry = geometry;
    return geometry_read_openings(geometry, in);
}

bool area_read_first(throng_client *client, cursor *in)
{
    return !in->left || read_area(client, client->geometry, in);
}

bool area_read(throng_client *client, cursor *in)
{
    return client->maps.count && read_area(client, NULL, in);
}

const char *throng_client_area(const throng_client *client)
{
    return client->area;
}
