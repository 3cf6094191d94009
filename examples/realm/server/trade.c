/* A trade between two heroes, which one asks for and the other agrees to. The trade is an entity
   that holds what both have offered, so the swap is one step on one shard. Items travel only in
   events, which arrive exactly once or come back, so a crash or a logout at any step loses and
   doubles nothing. */
#include "realm.h"

static const float reach_metres = 25;
static const double request_seconds = 20;
static const double patience_seconds = 120;

/* Asking -------------------------------------------------------------------------------------- */

void on_open_trade(throng_world *world, realm_hero *hero, const throng_event *input)
{
    const realm_hero *partner = realm_hero_see(world, realm_open_trade_read(input).hero);
    if (!partner || partner == hero || realm_hero_trade(hero) ||
        throng_vec3_distance(realm_hero_position(hero), realm_hero_position(partner)) >
            reach_metres) {
        hero_notify(world, hero->id, "Trade with one hero at a time, from close by.");
        return;
    }
    throng_send(world, hero->id, partner->id, realm_trade_wanted(.name = realm_hero_name(hero)));
    hero_notify(world, hero->id, "You ask %s to trade.", realm_hero_name(partner));
}

void on_trade_wanted(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    throng_id asker = realm_hero_trade_request(hero).hero;
    if (realm_hero_trade(hero) || (asker && asker != event->from)) {
        hero_notify(world, event->from, "%s is busy.", realm_hero_name(hero));
        return;
    }
    realm_trade_request request = {.hero = event->from,
                                   .name = realm_trade_wanted_read(event).name};
    realm_hero_set_trade_request(hero, request);
    throng_timer_start(world, hero->id, "request", request_seconds, 0,
                       realm_trade_request_lapsed());
}

static void forget_request(throng_world *world, realm_hero *hero)
{
    realm_hero_set_trade_request(hero, (realm_trade_request){0});
    throng_timer_cancel(world, hero->id, "request");
}

static void decline_request(throng_world *world, realm_hero *hero)
{
    hero_notify(world, realm_hero_trade_request(hero).hero, "%s does not want to trade.",
                realm_hero_name(hero));
    forget_request(world, hero);
}

void on_trade_request_lapsed(throng_world *world, const throng_event *event)
{
    decline_request(world, realm_hero_edit(world, event->to));
}

static void begin_trade(throng_world *world, realm_hero *hero, throng_id asker)
{
    realm_trade *trade = realm_trade_spawn(world);
    realm_trade_offers_set(trade, 0, (realm_offer){.trader = asker});
    realm_trade_offers_set(trade, 1, (realm_offer){.trader = hero->id});
    throng_group_add(world, trade->id, asker);
    throng_group_add(world, trade->id, hero->id);
    throng_timer_start(world, trade->id, "expire", patience_seconds, 0, realm_expire());

    realm_hero_set_trade(hero, trade->id);
    throng_send(world, trade->id, asker, realm_trade_opened());
}

/* The answer names the hero that its player saw asking, since another may have asked since. */
void on_answer_trade(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_answer_trade answer = realm_answer_trade_read(input);
    if (!answer.hero || answer.hero != realm_hero_trade_request(hero).hero)
        return;
    if (!answer.accept || realm_hero_trade(hero)) {
        decline_request(world, hero);
        return;
    }
    forget_request(world, hero);
    begin_trade(world, hero, answer.hero);
}

/* The hero's side ----------------------------------------------------------------------------- */

void on_trade_opened(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    if (realm_hero_trade(hero))
        throng_send(world, hero->id, event->from, realm_withdrawal());
    else
        realm_hero_set_trade(hero, event->from);
}

void on_offer_item(throng_world *world, realm_hero *hero, const throng_event *input)
{
    uint32_t slot = realm_offer_item_read(input).slot;
    realm_item item = realm_hero_bag_at(hero, slot);
    if (realm_hero_trade(hero) && realm_hero_bag_remove(hero, slot))
        throng_send(world, hero->id, realm_hero_trade(hero), realm_deposit(.item = item));
}

void on_accept_trade(throng_world *world, realm_hero *hero, const throng_event *input)
{
    throng_send(world, hero->id, realm_hero_trade(hero),
                realm_approval(.revision = realm_accept_trade_read(input).revision));
}

void on_cancel_trade(throng_world *world, realm_hero *hero, const throng_event *input)
{
    (void)input;
    throng_send(world, hero->id, realm_hero_trade(hero), realm_withdrawal());
}

void on_trade_over(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    if (realm_hero_trade(hero) == event->from)
        realm_hero_set_trade(hero, 0);
}

void trade_hero_leaves(throng_world *world, realm_hero *hero)
{
    decline_request(world, hero);
    throng_send(world, hero->id, realm_hero_trade(hero), realm_withdrawal());
    realm_hero_set_trade(hero, 0);
}

/* The trade's side ---------------------------------------------------------------------------- */

static uint32_t side_of(const realm_trade *trade, throng_id hero)
{
    return realm_trade_offers_at(trade, 1).trader == hero;
}

void on_deposit(throng_world *world, const throng_event *event)
{
    realm_trade *trade = realm_trade_edit(world, event->to);
    realm_item item = realm_deposit_read(event).item;
    uint32_t side = side_of(trade, event->from);
    realm_offer mine = realm_trade_offers_at(trade, side);
    realm_offer theirs = realm_trade_offers_at(trade, !side);
    if (realm_trade_closed(trade) || mine.items.count == sizeof mine.items.items / sizeof item) {
        items_post(world, event->from, item);
        return;
    }
    /* An approval is of what its hero saw, so a change voids it. */
    mine.items.items[mine.items.count++] = item;
    mine.accepted = false;
    theirs.accepted = false;
    realm_trade_offers_set(trade, side, mine);
    realm_trade_offers_set(trade, !side, theirs);
    realm_trade_set_revision(trade, realm_trade_revision(trade) + 1);
}

void on_approval(throng_world *world, const throng_event *event)
{
    realm_trade *trade = realm_trade_edit(world, event->to);
    if (realm_approval_read(event).revision != realm_trade_revision(trade))
        return;
    uint32_t side = side_of(trade, event->from);
    realm_offer mine = realm_trade_offers_at(trade, side);
    mine.accepted = true;
    realm_trade_offers_set(trade, side, mine);
    if (realm_trade_offers_at(trade, !side).accepted)
        trade_close(world, trade, true);
}

void on_withdrawal(throng_world *world, const throng_event *event)
{
    trade_close(world, realm_trade_edit(world, event->to), false);
}

void trade_close(throng_world *world, realm_trade *trade, bool agreed)
{
    if (realm_trade_closed(trade))
        return;
    realm_trade_set_closed(trade, true);
    for (uint32_t side = 0; side < 2; side++) {
        throng_id hero = realm_trade_offers_at(trade, side).trader;
        realm_offer gets = realm_trade_offers_at(trade, agreed ? !side : side);
        for (uint32_t index = 0; index < gets.items.count; index++)
            items_post(world, hero, gets.items.items[index]);
        throng_send(world, trade->id, hero, realm_trade_over());
        hero_notify(world, hero, "The trade is %s.", agreed ? "done" : "off");
    }
    /* A deposit that comes later than this finds no trade, and goes back to its hero. */
    throng_timer_start(world, trade->id, "expire", 1, 0, realm_expire());
}
