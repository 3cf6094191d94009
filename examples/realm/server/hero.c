/* A player's avatar: joining, walking, talking, scoring and leaving. */
#include "../walking.h"
#include "realm.h"

#include <stdarg.h>
#include <stdio.h>

static void revive(throng_world *world, realm_hero *hero, throng_place place)
{
    realm_hero_set_health(hero, 100);
    throng_teleport(world, hero->id, place);
}

void hero_join(throng_world *world, throng_id avatar, const char *name)
{
    realm_hero *hero = realm_hero_edit(world, avatar);
    realm_hero_set_name(hero, name);
    realm_hero_set_sneak_ready(hero, true);
    realm_hero_bag_add(hero, (realm_item){.kind = REALM_ITEM_KIND_POTION, .count = 2});
    realm_hero_bag_add(hero, (realm_item){.kind = REALM_ITEM_KIND_COIN, .count = 10});
    revive(world, hero, land_spot_for_newcomer(world));
    throng_timer_start(world, avatar, "pulse", throng_random(world, 0, 1), 1, realm_pulse());
    leaderboard_report(world, hero);
}

void hero_leave(throng_world *world, throng_id avatar)
{
    realm_hero *hero = realm_hero_edit(world, avatar);
    quests_hero_leaves(world, hero);
    party_leave(world, hero);
    trade_hero_leaves(world, hero);
    leaderboard_report(world, hero);
}

/* The hero comes back as it left, bag and all. The dungeon that it was in may be gone. */
void hero_rejoin(throng_world *world, throng_id avatar, const char *name)
{
    realm_hero *hero = realm_hero_edit(world, avatar);
    realm_hero_set_name(hero, name);
    realm_hero_set_listed(hero, false);
    if (throng_where(world, avatar).instance)
        throng_teleport(world, avatar, land_spot_in_town(world));
}

void on_respawn(throng_world *world, const throng_event *event)
{
    revive(world, realm_hero_edit(world, event->to), land_spot_in_town(world));
}

/* Each steer is one step, which the player's client has already shown. Throng lets through one a
   tick, so sending more gives no more speed. */
void on_steer(throng_world *world, realm_hero *hero, const throng_event *input)
{
    if (realm_hero_health(hero) == 0)
        return;
    realm_steer steer = realm_steer_read(input);
    realm_hero_set_facing(hero, steer.aim);
    combat_step(world, hero, steer.firing, input->seen_tick);
    throng_move(world, hero->id, walking_stride(steer.x, steer.y, throng_tick_seconds(world)));
}

void hero_tick(throng_world *world, realm_hero *hero)
{
    if (realm_hero_health(hero) == 0 || !throng_is_connected(world, hero->id))
        return;
    /* Five times a second is enough, and heroes take turns. */
    if ((throng_tick(world) + hero->id) % 5 == 0) {
        items_pick_up(world, hero);
        land_use_gates(world, hero);
    }
}

void on_pulse(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    unsigned health = realm_hero_health(hero);
    if (health > 0)
        realm_hero_set_health(hero, fminf(100, health + (land_is_town(world, hero->id) ? 10 : 1)));
    throng_set_view_radius(world, hero->id, sky_view_radius(world));
    party_report(world, hero);
    leaderboard_report(world, hero);
}

void on_say(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_say say = realm_say_read(input);
    bool to_party = say.channel == REALM_CHANNEL_PARTY;
    throng_payload chat =
        realm_chat(.channel = to_party ? REALM_CHANNEL_PARTY : REALM_CHANNEL_NEARBY,
                   .speaker = hero->id, .name = realm_hero_name(hero), .text = say.text);
    if (!to_party)
        throng_tell_nearby(world, hero->id, 60, chat);
    else if (realm_hero_party(hero))
        throng_group_tell(world, 0, realm_hero_party(hero), chat);
    else
        hero_notify(world, hero->id, "You are in no party.");
}

void hero_notify(throng_world *world, throng_id hero, const char *format, ...)
{
    char text[201];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    throng_tell(world, 0, hero, realm_chat(.channel = REALM_CHANNEL_NEWS, .text = text));
}

void hero_add_score(throng_world *world, realm_hero *hero, uint32_t points)
{
    realm_hero_set_score(hero, realm_hero_score(hero) + points);
    realm_hero_set_listed(hero, false);
    leaderboard_report(world, hero);
}

void on_killed(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    if (!hero)
        return; /* Monsters keep no score. */
    realm_killed killed = realm_killed_read(event);
    hero_add_score(world, hero, killed.points);
    hero_notify(world, hero->id, "You defeated %s (+%u).", killed.name, killed.points);
}
