/* Loot and the bag. An item is always in one entity or one event, so none is doubled or lost.
   Two heroes may reach for the same loot from two shards: the loot decides who gets it. */
#include "realm.h"

static const double loot_seconds = 45;

int items_kind_named(const char *name)
{
    static const char *const items[] = {"coin", "potion", "gem", "ward"};
    for (int kind = 0; kind <= REALM_ITEM_KIND_WARD; kind++) {
        if (strcmp(name, items[kind]) == 0)
            return kind;
    }
    return -1;
}

void items_drop(throng_world *world, throng_place place, realm_item item)
{
    realm_loot *loot = realm_loot_spawn(world, place);
    realm_loot_set_item(loot, item);
    throng_move(world, loot->id, throng_vec3_polar(throng_random(world, 0, 2 * M_PI), 0.8F));
    throng_timer_start(world, loot->id, "expire", loot_seconds, 0, realm_expire());
}

void items_give(throng_world *world, realm_hero *hero, realm_item item)
{
    for (uint32_t slot = 0; slot < realm_hero_bag_count(hero); slot++) {
        realm_item held = realm_hero_bag_at(hero, slot);
        if (held.kind == item.kind && held.count + item.count <= 999) {
            realm_hero_bag_set(hero, slot,
                               (realm_item){.kind = item.kind, .count = held.count + item.count});
            return;
        }
    }
    if (!realm_hero_bag_add(hero, item))
        items_drop(world, throng_where(world, hero->id), item);
}

uint32_t items_count(const realm_hero *hero, realm_item_kind kind)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < realm_hero_bag_count(hero); slot++) {
        realm_item held = realm_hero_bag_at(hero, slot);
        count += held.kind == kind ? held.count : 0;
    }
    return count;
}

bool items_spend(realm_hero *hero, realm_item item)
{
    if (item.count == 0 || items_count(hero, item.kind) < item.count)
        return false;
    for (uint32_t slot = realm_hero_bag_count(hero); item.count > 0 && slot-- > 0;) {
        realm_item held = realm_hero_bag_at(hero, slot);
        if (held.kind != item.kind)
            continue;
        uint16_t taken = held.count < item.count ? held.count : item.count;
        item.count -= taken;
        held.count -= taken;
        if (held.count > 0)
            realm_hero_bag_set(hero, slot, held);
        else
            realm_hero_bag_remove(hero, slot);
    }
    return true;
}

/* The hero is named as the sender too. An event that misses an avatar goes back to its sender, and
   one that goes back to a stored avatar waits with it. */
void items_post(throng_world *world, throng_id hero, realm_item item)
{
    throng_send(world, hero, hero, realm_grant(.item = item));
}

void items_pick_up(throng_world *world, const realm_hero *hero)
{
    throng_id loot;
    if (throng_query_radius(world, throng_where(world, hero->id), 2.5F, REALM_LOOT, &loot, 1))
        throng_send(world, hero->id, loot, realm_claim());
}

/* Any later claim finds no loot. */
void on_claim(throng_world *world, const throng_event *event)
{
    items_post(world, event->from, realm_loot_item(realm_loot_edit(world, event->to)));
    throng_destroy(world, event->to);
}

/* Also handles an item that has come back. */
void on_grant(throng_world *world, const throng_event *event)
{
    items_give(world, realm_hero_edit(world, event->to), realm_grant_read(event).item);
}

realm_shield *items_shield_of(throng_world *world, const realm_hero *hero)
{
    throng_id child;
    for (uint32_t index = 0; (child = throng_child(world, hero->id, index)); index++) {
        if (realm_shield_edit(world, child))
            return realm_shield_edit(world, child);
    }
    return NULL;
}

static void raise_shield(throng_world *world, const realm_hero *hero)
{
    const realm_shield *old = items_shield_of(world, hero);
    if (old)
        throng_destroy(world, old->id);
    realm_shield *shield = realm_shield_spawn(world);
    realm_shield_set_strength(shield, 80);
    throng_set_parent(world, shield->id, hero->id);
    throng_timer_start(world, shield->id, "expire", 30, 0, realm_expire());
}

void on_use(throng_world *world, realm_hero *hero, const throng_event *input)
{
    uint32_t slot = realm_use_read(input).slot;
    realm_item item = realm_hero_bag_at(hero, slot);
    if (item.count == 0 || realm_hero_health(hero) == 0)
        return;
    if (item.kind == REALM_ITEM_KIND_POTION)
        realm_hero_set_health(hero, 100);
    else if (item.kind == REALM_ITEM_KIND_WARD)
        raise_shield(world, hero);
    else
        return;
    item.count--;
    if (item.count > 0)
        realm_hero_bag_set(hero, slot, item);
    else
        realm_hero_bag_remove(hero, slot);
}
