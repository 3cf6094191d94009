/* A party is an entity with no position. It is also a group, and only its members have it. */
#include "realm.h"

static realm_mate describe(const realm_hero *hero)
{
    return (realm_mate){.name = realm_hero_name(hero),
                        .at = realm_hero_position(hero),
                        .health = realm_hero_health(hero),
                        .in_dungeon = realm_hero_in_dungeon(hero)};
}

static void set_party(throng_world *world, realm_hero *hero, throng_id party)
{
    realm_hero_set_party(hero, party);
    throng_set_group(world, hero->id, party);
    stealth_update_audience(world, hero);
}

void party_leave(throng_world *world, realm_hero *hero)
{
    throng_send(world, hero->id, realm_hero_party(hero), realm_departed());
    set_party(world, hero, 0);
}

static void party_join(throng_world *world, realm_hero *hero, throng_id party)
{
    party_leave(world, hero);
    set_party(world, hero, party);
    throng_send(world, hero->id, party, realm_enlist(.mate = describe(hero)));
}

void party_report(throng_world *world, const realm_hero *hero)
{
    throng_send(world, hero->id, realm_hero_party(hero), realm_whereabouts(.mate = describe(hero)));
}

/* The hero's side ----------------------------------------------------------------------------- */

void on_invite(throng_world *world, realm_hero *hero, const throng_event *input)
{
    /* An id from a player can be anything, so look before sending. */
    const realm_hero *guest = realm_hero_see(world, realm_invite_read(input).hero);
    if (!guest || guest == hero) {
        hero_notify(world, hero->id, "Move closer to invite someone.");
        return;
    }
    if (!realm_hero_party(hero)) {
        realm_party *party = realm_party_spawn(world);
        party_join(world, hero, party->id);
    }
    throng_send(world, hero->id, guest->id,
                realm_invitation(.party = realm_hero_party(hero), .name = realm_hero_name(hero)));
    hero_notify(world, hero->id, "You invite %s to your party.", realm_hero_name(guest));
}

void on_invitation(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    realm_invitation invitation = realm_invitation_read(event);
    if (invitation.party == realm_hero_party(hero))
        return;
    realm_hero_set_invited_to(hero, invitation.party);
    realm_hero_set_invited_by(hero, invitation.name);
}

void on_answer_invite(throng_world *world, realm_hero *hero, const throng_event *input)
{
    if (realm_answer_invite_read(input).accept && realm_hero_invited_to(hero))
        party_join(world, hero, realm_hero_invited_to(hero));
    realm_hero_set_invited_to(hero, 0);
    realm_hero_set_invited_by(hero, "");
}

void on_leave_party(throng_world *world, realm_hero *hero, const throng_event *input)
{
    (void)input;
    party_leave(world, hero);
}

void on_turned_away(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    if (realm_hero_party(hero) != event->from)
        return;
    set_party(world, hero, 0);
    hero_notify(world, hero->id, "That party is full, or has broken up.");
}

void on_mark(throng_world *world, realm_hero *hero, const throng_event *input)
{
    throng_send(world, hero->id, realm_hero_party(hero),
                realm_marker(.at = realm_mark_read(input).at));
}

/* The party's side ---------------------------------------------------------------------------- */

void on_enlist(throng_world *world, const throng_event *event)
{
    realm_party *party = realm_party_edit(world, event->to);
    if (realm_party_mates_set(party, event->from, realm_enlist_read(event).mate))
        throng_group_add(world, party->id, event->from);
    else
        throng_send(world, party->id, event->from, realm_turned_away());
}

void on_whereabouts(throng_world *world, const throng_event *event)
{
    realm_party *party = realm_party_edit(world, event->to);
    if (realm_party_mates_has(party, event->from))
        realm_party_mates_set(party, event->from, realm_whereabouts_read(event).mate);
}

void on_marker(throng_world *world, const throng_event *event)
{
    realm_party *party = realm_party_edit(world, event->to);
    if (realm_party_mates_has(party, event->from))
        realm_party_markers_set(party, event->from, realm_marker_read(event).at);
}

void party_remove(throng_world *world, realm_party *party, throng_id hero)
{
    realm_party_mates_remove(party, hero);
    realm_party_markers_remove(party, hero);
    throng_group_remove(world, party->id, hero);
    if (realm_party_mates_count(party) == 0)
        throng_destroy(world, party->id);
}
