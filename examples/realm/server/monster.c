/* Monsters, the lairs that breed them, and the table of their kinds. */
#include "realm.h"

static const float sight = 14;
static const float leash = 35;
static const float bite_reach = 2.2F;
enum { THINK_TICKS = 12 };

void bestiary_load(throng_loader *loader, realm_species *bestiary)
{
    realm_species_sheet sheet = realm_species_load(loader, "bestiary.csv");
    for (realm_monster_kind kind = 0; kind <= REALM_MONSTER_KIND_OGRE; kind++) {
        const realm_species *row = realm_species_find(&sheet, kind);
        bestiary[kind] = row ? *row : (realm_species){.name = ""};
        if (!row)
            throng_loader_fail(loader, "bestiary.csv needs a row for each kind of monster");
    }
}

static const realm_species *species_of(const throng_world *world, realm_monster_kind kind)
{
    const assets *loaded = throng_assets(world);
    return &loaded->bestiary[kind];
}

realm_monster *monster_spawn(throng_world *world, throng_place place, realm_monster_kind kind)
{
    realm_monster *monster = realm_monster_spawn(world, place);
    realm_monster_set_species(monster, kind);
    realm_monster_set_health(monster, species_of(world, kind)->health);
    realm_monster_set_full_health(monster, species_of(world, kind)->health);
    realm_monster_set_home(monster, place.position);
    realm_monster_set_goal(monster, place.position);
    return monster;
}

void on_breed(throng_world *world, const throng_event *event)
{
    realm_lair *lair = realm_lair_edit(world, event->to);
    const realm_species *kind = species_of(world, realm_lair_kind(lair));
    if (realm_lair_living(lair) >= kind->per_lair)
        return;
    realm_lair_set_living(lair, realm_lair_living(lair) + 1);
    realm_monster_set_lair(
        monster_spawn(world, throng_where(world, lair->id), realm_lair_kind(lair)), lair->id);
}

void on_slain(throng_world *world, const throng_event *event)
{
    realm_lair *lair = realm_lair_edit(world, event->to);
    realm_lair_set_living(lair, realm_lair_living(lair) - 1);
}

static bool can_be_hunted(const realm_hero *hero)
{
    return hero && realm_hero_health(hero) > 0 && !realm_hero_sneaking(hero);
}

static bool is_in_sight(const throng_world *world, throng_place here, throng_vec3 point)
{
    const throng_geometry *walls = throng_map_geometry(throng_map_at(world, here.instance));
    return throng_geometry_ray(walls, here.position, point) == 1;
}

/* The hero may be a shadow from a neighbouring shard: readable, like any other. */
static const realm_hero *find_prey(throng_world *world, throng_place here, throng_id former)
{
    throng_id near[4];
    uint32_t count = throng_query_radius(world, here, sight, REALM_HERO, near, 4);
    for (uint32_t index = 0; index < count; index++) {
        const realm_hero *hero = realm_hero_see(world, near[index]);
        /* One that it has the scent of cannot hide behind a wall. */
        if (can_be_hunted(hero) &&
            (hero->id == former || is_in_sight(world, here, realm_hero_position(hero))))
            return hero;
    }
    return NULL;
}

static void think(throng_world *world, realm_monster *monster)
{
    throng_place here = throng_where(world, monster->id);
    throng_vec3 home = realm_monster_home(monster);
    bool strayed = throng_vec3_distance(here.position, home) > leash;
    const realm_hero *prey = strayed ? NULL : find_prey(world, here, realm_monster_prey(monster));
    realm_monster_set_prey(monster, prey ? prey->id : 0);
    if (prey) {
        throng_vec3 at = realm_hero_position(prey);
        realm_monster_set_goal(monster, at);
        unsigned bite = species_of(world, realm_monster_species(monster))->bite;
        if (throng_vec3_distance(here.position, at) < bite_reach && is_in_sight(world, here, at))
            throng_send(world, 0, prey->id, realm_damage(.amount = bite, .attacker = monster->id));
    } else if (strayed || throng_random(world, 0, 1) < 0.15F) {
        float angle = throng_random(world, 0, 2 * M_PI);
        throng_vec3 away = throng_vec3_polar(angle, throng_random(world, 2, 14));
        realm_monster_set_goal(monster, throng_vec3_add(home, away));
    }
}

void monster_tick(throng_world *world, realm_monster *monster)
{
    if ((throng_tick(world) + monster->id) % THINK_TICKS == 0)
        think(world, monster);
    throng_vec3 from = realm_monster_position(monster);
    throng_vec3 goal = realm_monster_goal(monster);
    throng_vec3 route = realm_monster_route(monster);
    throng_id prey = realm_monster_prey(monster);
    float speed = species_of(world, realm_monster_species(monster))->speed;
    if (prey)
        throng_chase(world, monster->id, prey, speed, REALM_MONSTER, &route);
    else if (throng_vec3_distance(from, goal) > 1 &&
             throng_walk(world, monster->id, goal, speed, &route) != THRONG_PATH_FOUND)
        realm_monster_set_goal(monster, from);
    realm_monster_set_route(monster, route);
    throng_vec3 to = realm_monster_position(monster);
    /* Near its prey it sidesteps the others, and keeps its eyes on the prey. */
    if (prey && throng_vec3_distance(to, goal) < 3 * bite_reach)
        realm_monster_set_facing(monster, throng_vec3_bearing(to, goal));
    else if (throng_vec3_distance(from, to) > 0)
        realm_monster_set_facing(monster, throng_vec3_bearing(from, to));
}

void monster_hurt(throng_world *world, realm_monster *monster, realm_damage damage)
{
    unsigned health = realm_monster_health(monster);
    if (damage.amount < health) {
        realm_monster_set_health(monster, health - damage.amount);
        return;
    }
    const realm_species *kind = species_of(world, realm_monster_species(monster));
    bool lucky = throng_random(world, 0, 1) < 0.35F;
    items_drop(world, throng_where(world, monster->id),
               lucky ? (realm_item){.kind = kind->drops, .count = 1}
                     : (realm_item){.kind = REALM_ITEM_KIND_COIN, .count = kind->points * 2});
    throng_send(world, 0, damage.attacker,
                realm_killed(.name = kind->name, .points = kind->points));
    throng_send(world, 0, realm_monster_lair(monster), realm_slain());
    quests_monster_slain(world, monster, damage.attacker);
    throng_destroy(world, monster->id);
}
