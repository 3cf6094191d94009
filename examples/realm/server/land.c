/* The maps say where things go: the town, the lairs, and the gates of the dungeon. */
#include "realm.h"

static const throng_object *find_town(const throng_world *world)
{
    return throng_map_find(throng_world_map(world), "town");
}

static bool is_a(const throng_object *object, const char *class_name)
{
    return strcmp(object->class_name, class_name) == 0;
}

static void require(throng_loader *loader, const throng_map *map, const char *file,
                    const char *name)
{
    if (!map || !throng_map_find(map, name))
        throng_loader_fail(loader, "maps/%s needs an object named '%s'", file, name);
}

void land_check(throng_loader *loader)
{
    require(loader, throng_loader_map(loader), "land.tmj", "town");
    require(loader, throng_loader_map(loader), "land.tmj", "gate");
    const throng_map *dungeon = throng_loader_area_map(loader, "dungeon");
    require(loader, dungeon, "dungeon.tmj", "gate");
    require(loader, dungeon, "dungeon.tmj", "landing");
    require(loader, dungeon, "dungeon.tmj", "treasure");
}

static void make_lair(throng_world *world, throng_place place, const char *monster)
{
    const assets *loaded = throng_assets(world);
    for (realm_monster_kind kind = 0; kind < (int)MONSTER_KINDS; kind++) {
        if (strcmp(monster, loaded->bestiary[kind].name) != 0)
            continue;
        realm_lair *lair = realm_lair_spawn(world, place);
        realm_lair_set_kind(lair, kind);
        throng_timer_start(world, lair->id, "breed", 0, place.instance ? 6 : 1.5, realm_breed());
    }
}

void land_populate(throng_world *world, throng_id instance)
{
    const throng_map *map = throng_map_at(world, instance);
    const throng_object *object;
    for (uint32_t index = 0; (object = throng_map_object(map, index)); index++) {
        throng_place place = {.position = object->middle, .instance = instance};
        if (is_a(object, "shrine"))
            realm_shrine_spawn(world, place);
        else if (is_a(object, "gate"))
            realm_gate_set_leads_out(realm_gate_spawn(world, place), instance != 0);
        else if (is_a(object, "lair"))
            make_lair(world, place, throng_object_text(object, "monster", "slime"));
    }
}

static void list_lairs(const throng_map *map, realm_atlas *atlas,
                       bool (*add)(realm_atlas *, throng_vec3))
{
    const throng_object *object;
    for (uint32_t index = 0; (object = throng_map_object(map, index)); index++) {
        if (is_a(object, "lair"))
            add(atlas, object->middle);
    }
}

void land_make_atlas(throng_world *world)
{
    if (throng_find_name(world, "atlas"))
        return;
    const throng_map *land = throng_world_map(world);
    const throng_map *dungeon = throng_area_map(world, "dungeon");
    realm_atlas *atlas = realm_atlas_spawn(world);
    throng_set_name(world, atlas->id, "atlas");
    realm_atlas_town_set(atlas, 0, find_town(world)->min);
    realm_atlas_town_set(atlas, 1, find_town(world)->max);
    realm_atlas_gates_set(atlas, 0, throng_map_find(land, "gate")->middle);
    realm_atlas_gates_set(atlas, 1, throng_map_find(dungeon, "gate")->middle);
    list_lairs(land, atlas, realm_atlas_lairs_add);
    list_lairs(dungeon, atlas, realm_atlas_dungeon_lairs_add);
}

static throng_place spot_within(throng_world *world, throng_vec3 min, throng_vec3 max)
{
    throng_vec3 spot;
    do {
        spot = (throng_vec3){throng_random(world, min.x, max.x), throng_random(world, min.y, max.y),
                             0};
    } while (!throng_geometry_fits(throng_world_geometry(world), spot, 1));
    return (throng_place){.position = spot};
}

throng_place land_spot_in_town(throng_world *world)
{
    return spot_within(world, find_town(world)->min, find_town(world)->max);
}

/* The town, or when a crowd has filled that, anywhere in the open. */
throng_place land_spot_for_newcomer(throng_world *world)
{
    enum { TOWN_HOLDS = 300 };
    const throng_box *bounds = throng_geometry_bounds(throng_world_geometry(world));
    throng_id crowd[TOWN_HOLDS];
    throng_place place = land_spot_in_town(world);
    if (throng_query_radius(world, place, 70, REALM_HERO, crowd, TOWN_HOLDS) < TOWN_HOLDS)
        return place;
    return spot_within(world, bounds->min, bounds->max);
}

bool land_is_town(throng_world *world, throng_id entity)
{
    const throng_object *town = find_town(world);
    throng_place here = throng_where(world, entity);
    return !here.instance && here.position.x >= town->min.x && here.position.x <= town->max.x &&
           here.position.y >= town->min.y && here.position.y <= town->max.y;
}

void land_use_gates(throng_world *world, realm_hero *hero)
{
    throng_place here = throng_where(world, hero->id);
    realm_hero_set_in_dungeon(hero, here.instance != 0);
    throng_id gate;
    if (!throng_query_radius(world, here, 2.5F, REALM_GATE, &gate, 1))
        return;
    if (here.instance)
        throng_teleport(world, hero->id, land_spot_in_town(world));
    else
        dungeon_enter(world, hero);
}
