/* The dungeon is an instance with a map of its own. Its last shrine's puzzle opens the vault. */
#include "realm.h"

/* A party gets a dungeon to itself. Those in none share one, up to its capacity. */
void dungeon_enter(throng_world *world, const realm_hero *hero)
{
    throng_id party = realm_hero_party(hero);
    const throng_object *landing = throng_map_find(throng_area_map(world, "dungeon"), "landing");
    throng_enter_with(world, hero->id, "dungeon", party, landing->middle,
                      realm_delve(.heroes = throng_group_size(world, party)));
}

/* The vault holds a heap for each of the party. */
void dungeon_start(throng_world *world, throng_id instance)
{
    const throng_event *delve = throng_start_payload(world);
    unsigned heaps = delve ? fmax(realm_delve_read(delve).heroes, 1) : 1;
    throng_vec3 middle = throng_map_find(throng_map_at(world, instance), "treasure")->middle;
    for (unsigned heap = 0; heap < heaps; heap++) {
        throng_place place = {throng_vec3_add(middle, throng_vec3_polar((float)heap, 3)), instance};
        realm_loot_set_item(realm_loot_spawn(world, place),
                            (realm_item){.kind = REALM_ITEM_KIND_COIN, .count = 100});
    }
}

void dungeon_note_solved(throng_world *world, const realm_hero *hero)
{
    throng_id instance = throng_where(world, hero->id).instance;
    const throng_object *vault = throng_map_find(throng_map_at(world, instance), "vault");
    if (!throng_door_is_open(world, instance, vault) &&
        throng_set_door(world, instance, vault, true))
        hero_notify(world, hero->id, "The vault's door grinds open.");
}
