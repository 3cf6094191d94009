/* Bolts, and what they do. A bolt never changes what it hits, which may be on another shard: it
   sends that entity an event. */
#include "realm.h"

static const float bolt_speed = 32;
enum { RELOAD_TICKS = 9, BOLT_DAMAGE = 14 };

void combat_fire(throng_world *world, realm_hero *hero)
{
    if (throng_tick(world) < realm_hero_reloaded_at(hero) || land_is_town(world, hero->id))
        return;
    realm_hero_set_reloaded_at(hero, throng_tick(world) + RELOAD_TICKS);
    stealth_end(world, hero);

    realm_bolt *bolt = realm_bolt_spawn(world, throng_where(world, hero->id));
    realm_bolt_set_facing(bolt, realm_hero_facing(hero));
    realm_bolt_set_shooter(bolt, hero->id);
    realm_bolt_set_party(bolt, realm_hero_party(hero));
    throng_set_owner(world, bolt->id, hero->id);
    throng_timer_start(world, bolt->id, "expire", 0.8, 0, realm_expire());
}

void bolt_tick(throng_world *world, realm_bolt *bolt)
{
    throng_place here = throng_where(world, bolt->id);
    throng_vec3 step =
        throng_vec3_polar(realm_bolt_facing(bolt), bolt_speed * throng_tick_seconds(world));
    throng_id shooter = realm_bolt_shooter(bolt);
    throng_hit hit = throng_query_ray(world, here, throng_vec3_add(here.position, step), shooter);
    realm_bolt_set_position(bolt, hit.point);
    if (hit.entity)
        throng_send(world, 0, hit.entity,
                    realm_damage(.amount = BOLT_DAMAGE, .attacker = shooter,
                                 .party = realm_bolt_party(bolt)));
    if (hit.hit)
        throng_destroy(world, bolt->id);
}

/* Returns the damage that gets through. A child is always on its parent's shard. */
static unsigned absorb(throng_world *world, const realm_hero *hero, unsigned amount)
{
    realm_shield *shield = realm_shield_edit(world, throng_child(world, hero->id, 0));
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
