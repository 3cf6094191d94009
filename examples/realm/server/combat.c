/* Shooting, and what it does. A shot never changes what it hits, which may be on another shard: it
   sends that entity an event. */
#include "realm.h"

static const float range_metres = 25;
enum { RELOAD_STEPS = 8, BOLT_DAMAGE = 14 };

/* A bolt strikes at once, among the others as its player saw them. So nobody need aim ahead of a
   target to make up for their link. */
static void fire(throng_world *world, const realm_hero *hero, double seen_tick)
{
    throng_place here = throng_where(world, hero->id);
    throng_vec3 flight = throng_vec3_polar(realm_hero_facing(hero), range_metres);
    throng_hit hit = throng_query_ray_at(world, seen_tick, here,
                                         throng_vec3_add(here.position, flight), hero->id);
    if (hit.entity)
        throng_send(world, 0, hit.entity,
                    realm_damage(.amount = BOLT_DAMAGE, .attacker = hero->id,
                                 .party = realm_hero_party(hero)));

    realm_bolt *bolt = realm_bolt_spawn(world, here);
    realm_bolt_set_facing(bolt, realm_hero_facing(hero));
    realm_bolt_set_length(bolt, throng_vec3_distance(here.position, hit.point));
    realm_bolt_set_shooter(bolt, hero->id);
    throng_set_owner(world, bolt->id, hero->id);
    throng_timer_start(world, bolt->id, "expire", 0.2, 0, realm_expire());
}

/* Reloading counts steers and not ticks, so that the page can tell when it will fire. */
void combat_step(throng_world *world, realm_hero *hero, bool firing, double seen_tick)
{
    if (realm_hero_reload(hero) > 0) {
        realm_hero_set_reload(hero, realm_hero_reload(hero) - 1);
    } else if (firing && !land_is_town(world, hero->id)) {
        realm_hero_set_reload(hero, RELOAD_STEPS);
        stealth_end(world, hero);
        fire(world, hero, seen_tick);
    }
}

/* Returns the damage that gets through. A child is always on its parent's shard. */
static unsigned absorb(throng_world *world, const realm_hero *hero, unsigned amount)
{
    realm_shield *shield = items_shield_of(world, hero);
    if (!shield)
        return amount;
    unsigned strength = realm_shield_strength(shield);
    if (amount < strength) {
        realm_shield_set_strength(shield, strength - amount);
        return 0;
    }
    throng_destroy(world, shield->id);
    return amount - strength;
}

static void hurt_hero(throng_world *world, realm_hero *hero, realm_damage damage)
{
    unsigned health = realm_hero_health(hero);
    bool friendly = damage.party && damage.party == realm_hero_party(hero);
    if (health == 0 || friendly || land_is_town(world, hero->id))
        return;
    unsigned amount = absorb(world, hero, damage.amount);
    realm_hero_set_health(hero, amount < health ? health - amount : 0);
    if (amount < health)
        return;
    stealth_end(world, hero);
    throng_send(world, 0, damage.attacker,
                realm_killed(.name = realm_hero_name(hero), .points = 5));
    throng_timer_start(world, hero->id, "respawn", 3, 0, realm_respawn());
}

void on_damage(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    realm_monster *monster = realm_monster_edit(world, event->to);
    if (hero)
        hurt_hero(world, hero, realm_damage_read(event));
    if (monster)
        monster_hurt(world, monster, realm_damage_read(event));
}
