/* Keeps a player's map that of their avatar's area, with its doors as they are. */
#include "cluster/mirror/state.h"

#include "base/hash.h"
#include "model/map/loaded_map.h"

const game_area *player_area(const mirror_player *player)
{
    return areas_at(&player->mirror->game->areas, &player->mirror->table,
                    entity_wide(player->avatar, HEAD_INSTANCE));
}

static cursor open_doors(const mirror_player *player)
{
    return areas_open_doors(&player->mirror->table, player->told.instance);
}

static uint64_t hash_doors(cursor open)
{
    return hash_bytes(1, open.at, open.left);
}

bool player_review_area(mirror_player *player)
{
    told_area *told = &player->told;
    throng_id instance = entity_wide(player->avatar, HEAD_INSTANCE);
    if (instance != told->instance) {
        /* However many they miss, it must not come round to the one that they know. */
        told->visit = (told->visit + (told->area != NULL)) % VISITS;
        told->instance = instance;
        told->area = NULL;
    }
    bool is_stale = !told->area || (told->area->map->art.doors.count &&
                                    told->doors != hash_doors(open_doors(player)));
    return is_stale && player_area(player);
}

void player_write_area(mirror_player *player, bool is_welcome, buffer *out)
{
    told_area *told = &player->told;
    told->instance = entity_wide(player->avatar, HEAD_INSTANCE);
    told->area = player_area(player);
    told->doors = hash_doors(open_doors(player));
    throng_map *map = told->area->map;
    bool has_map = is_welcome || id_map_get(&told->maps, map->hash);
    id_map_put(&told->maps, map->hash, map);
    put_u8(out, told->visit);
    put_text(out, told->area->name);
    put_u64(out, map->hash);
    put_blob(out, map->bytes.items, has_map ? 0 : map->bytes.count);
    map_write_openings(map, open_doors(player), out);
}
