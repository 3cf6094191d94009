/* The map says where things go: the town, the lairs, and the gates of the dungeon. */
#include "realm.h"

static const throng_box *find_box(const throng_world *world, const char *material)
{
    const throng_geometry *geometry = throng_world_geometry(world);
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(geometry, index)); index++) {
        if (strcmp(box->material, material) == 0)
            return box;
    }
    return throng_geometry_bounds(geometry);
}

static throng_vec3 middle_of(const throng_box *box)
{
    return (throng_vec3){(box->min.x + box->max.x) / 2, (box->min.y + box->max.y) / 2, 0};
}

static bool covers(const throng_box *box, throng_vec3 point)
{
    return point.x >= box->min.x && point.x <= box->max.x && point.y >= box->min.y &&
           point.y <= box->max.y;
}

void land_populate(throng_world *world, bool dungeon, throng_id instance)
{
    const assets *loaded = throng_assets(world);
    const throng_box *dungeon_area = find_box(world, "dungeon");
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(throng_world_geometry(world), index));
         index++) {
        throng_place place = {.position = middle_of(box), .instance = instance};
        if (covers(dungeon_area, place.position) != dungeon)
            continue;
        if (strcmp(box->material, "shrine") == 0)
            realm_shrine_spawn(world, place);
        if (strcmp(box->material, "gate") == 0)
            realm_gate_set_leads_out(realm_gate_spawn(world, place), dungeon);
        for (realm_monster_kind kind = 0; kind < (int)MONSTER_KINDS; kind++) {
            if (strcmp(box->material, loaded->bestiary[kind].name) != 0)
                continue;
            realm_lair *lair = realm_lair_spawn(world, place);
            realm_lair_set_kind(lair, kind);
            throng_timer_start(world, lair->id, "breed", 0, dungeon ? 6 : 1.5, realm_breed());
        }
    }
}

throng_place land_spot_in_town(throng_world *world)
{
    const throng_box *town = find_box(world, "town");
    throng_vec3 spot;
    do {
        spot = (throng_vec3){throng_random(world, town->min.x, town->max.x),
                             throng_random(world, town->min.y, town->max.y), 0};
    } while (!throng_geometry_fits(throng_world_geometry(world), spot, 1));
    return (throng_place){.position = spot};
}

/* The town, or when a crowd has filled that, anywhere in the open. */
throng_place land_spot_for_newcomer(throng_world *world)
{
    enum { TOWN_HOLDS = 300 };
    const throng_geometry *geometry = throng_world_geometry(world);
    const throng_box *bounds = throng_geometry_bounds(geometry);
    throng_id crowd[TOWN_HOLDS];
    throng_place place = land_spot_in_town(world);
    if (throng_query_radius(world, place, 70, REALM_HERO, crowd, TOWN_HOLDS) < TOWN_HOLDS)
        return place;
    do {
        place.position = (throng_vec3){throng_random(world, bounds->min.x, bounds->max.x),
                                       throng_random(world, bounds->min.y, bounds->max.y), 0};
    } while (!throng_geometry_fits(geometry, place.position, 1) ||
             covers(find_box(world, "dungeon"), place.position));
    return place;
}

bool land_is_town(throng_world *world, throng_id entity)
{
    return covers(find_box(world, "town"), throng_where(world, entity).position);
}

void land_use_gates(throng_world *world, realm_hero *hero)
{
    throng_place here = throng_where(world, hero->id);
    realm_hero_set_in_dungeon(hero, here.instance != 0);
    throng_id gate;
    if (!throng_query_radius(world, here, 2.5F, REALM_GATE, &gate, 1))
        return;
    /* A party gets a dungeon to itself. Those in none share one, up to its capacity. */
    if (realm_gate_leads_out(realm_gate_see(world, gate)))
        throng_teleport(world, hero->id, land_spot_in_town(world));
    else
        throng_enter(world, hero->id, "dungeon", realm_hero_party(hero),
                     middle_of(find_box(world, "landing")));
}
