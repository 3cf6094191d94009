/* Sneaking hides a hero from all but their party. The others' clients are sent nothing of them. */
#include "realm.h"

static const double sneak_seconds = 8;
static const double recovery_seconds = 15;

void stealth_update_audience(throng_world *world, const realm_hero *hero)
{
    throng_id allies = realm_hero_party(hero) ? realm_hero_party(hero) : hero->id;
    throng_set_seen_by(world, hero->id, realm_hero_sneaking(hero) ? allies : 0);
}

void on_sneak(throng_world *world, realm_hero *hero, const throng_event *input)
{
    (void)input;
    if (!realm_hero_sneak_ready(hero) || realm_hero_health(hero) == 0)
        return;
    realm_hero_set_sneaking(hero, true);
    realm_hero_set_sneak_ready(hero, false);
    stealth_update_audience(world, hero);
    throng_timer_start(world, hero->id, "reveal", sneak_seconds, 0, realm_reveal());
    throng_timer_start(world, hero->id, "recover", recovery_seconds, 0, realm_sneak_recovered());
}

void stealth_end(throng_world *world, realm_hero *hero)
{
    throng_timer_cancel(world, hero->id, "reveal");
    realm_hero_set_sneaking(hero, false);
    stealth_update_audience(world, hero);
}

void on_reveal(throng_world *world, const throng_event *event)
{
    stealth_end(world, realm_hero_edit(world, event->to));
}

void on_sneak_recovered(throng_world *world, const throng_event *event)
{
    realm_hero_set_sneak_ready(realm_hero_edit(world, event->to), true);
}
