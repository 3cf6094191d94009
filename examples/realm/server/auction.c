/* The auction house. A lot is a row of the table `lot`, and is bought by taking that: of all who
   reach for it, one gets it. The seller is paid by mail. */
#include "realm.h"

static realm_item coins(uint16_t count)
{
    return (realm_item){.kind = REALM_ITEM_KIND_COIN, .count = count};
}

void on_sell(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_sell sell = realm_sell_read(input);
    if (!items_spend(hero, sell.item)) {
        hero_notify(world, hero->id, "You do not have that.");
        return;
    }
    const realm_lot lot = {.id = throng_new_id(world),
                           .seller = hero->id,
                           .account = throng_account(world, hero->id),
                           .name = realm_hero_name(hero),
                           .item = sell.item,
                           .price = sell.price};
    realm_lot_insert(world, hero->id, lot, 0);
}

/* The cheapest lots of one kind, after the last that the player has seen. */
void on_browse(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_browse browse = realm_browse_read(input);
    const realm_lot_query query = {
        .index = REALM_LOT_INDEX_BY_PRICE,
        .matching = 1,
        .start = REALM_TABLE_START_AFTER,
        .row = {.item.kind = browse.kind, .price = browse.after_price, .id = browse.after_lot}};
    realm_lot_find(world, hero->id, query, 0);
}

/* Players are not told each other's accounts. */
void on_lot_page(throng_world *world, const throng_event *event)
{
    realm_lot_page page = realm_lot_page_read(event);
    realm_catalogue shown = {.before = page.before, .count = page.count};
    for (; shown.lots.count < page.rows.count; shown.lots.count++) {
        realm_lot lot = page.rows.items[shown.lots.count];
        shown.lots.items[shown.lots.count] = (realm_listing){.lot = lot.id,
                                                             .seller = lot.seller,
                                                             .name = lot.name,
                                                             .item = lot.item,
                                                             .price = lot.price};
    }
    if (page.status == REALM_TABLE_STATUS_DONE)
        throng_tell(world, 0, event->to, realm_lots_shown(.catalogue = shown));
}

/* It looks first, so that those who cannot pay do not keep a lot from those who can. */
void on_buy(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_lot_get(world, hero->id, (realm_lot){.id = realm_buy_read(input).lot}, 0);
}

static bool can_afford(throng_world *world, const realm_hero *hero, realm_lot lot)
{
    if (lot.seller == hero->id || items_count(hero, REALM_ITEM_KIND_COIN) >= lot.price)
        return true;
    hero_notify(world, hero->id, "That costs %u coins.", lot.price);
    return false;
}

/* A seller takes their own lot back for nothing. */
static void settle(throng_world *world, realm_hero *hero, realm_lot lot)
{
    if (!can_afford(world, hero, lot)) {
        realm_lot_insert(world, hero->id, lot, 0);
        return;
    }
    if (lot.seller != hero->id && items_spend(hero, coins(lot.price)))
        mail_send(world, hero, lot.seller, lot.account, "The auction house", coins(lot.price));
    items_give(world, hero, lot.item);
}

void on_lot_answer(throng_world *world, const throng_event *event)
{
    realm_hero *hero = realm_hero_edit(world, event->to);
    realm_lot_answer answer = realm_lot_answer_read(event);
    if (answer.action == REALM_TABLE_ACTION_INSERT) {
        if (answer.carries_row) /* The table was busy. */
            realm_lot_insert(world, hero->id, answer.row, 0);
    } else if (answer.status == REALM_TABLE_STATUS_BUSY) {
        hero_notify(world, hero->id, "The auction house is busy. Try again.");
    } else if (answer.status == REALM_TABLE_STATUS_MISSING) {
        hero_notify(world, hero->id, "That lot has gone.");
    } else if (answer.carries_row) {
        settle(world, hero, answer.row);
    } else if (can_afford(world, hero, answer.row)) {
        realm_lot_take(world, hero->id, answer.row, 0);
    }
}
