/* Parcels for heroes who may be away. Each waits in the table `letter` until it is collected.

   An item is in a bag, in a row, or in an event whose `carries_row` is set: always in just one. */
#include "realm.h"

void mail_send(throng_world *world, const realm_hero *sender, throng_id to, const char *account,
               const char *signature, realm_item item)
{
    const realm_letter letter = {
        .to = to, .id = throng_new_id(world), .account = account, .from = signature, .item = item};
    realm_letter_insert(world, sender->id, letter, 0);
}

/* The leaderboard's table knows every hero's account. The tag remembers the item meanwhile. */
void on_post(throng_world *world, realm_hero *hero, const throng_event *input)
{
    realm_post post = realm_post_read(input);
    uint64_t tag = (uint64_t)post.item.kind << 16 | post.item.count;
    realm_standing_get(world, hero->id, (realm_standing){.hero = post.to}, tag);
}

void mail_take_address(throng_world *world, realm_hero *hero, const realm_standing_answer *answer)
{
    const realm_item item = {.kind = answer->tag >> 16, .count = answer->tag & UINT16_MAX};
    if (answer->status != REALM_TABLE_STATUS_DONE) {
        hero_notify(world, hero->id, "The post cannot find that hero just now.");
    } else if (!items_spend(hero, item)) {
        hero_notify(world, hero->id, "You do not have that.");
    } else {
        mail_send(world, hero, answer->row.hero, answer->row.account, realm_hero_name(hero), item);
        hero_notify(world, hero->id, "Your parcel is on its way to %s.", answer->row.name);
    }
}

void on_check_mail(throng_world *world, realm_hero *hero, const throng_event *input)
{
    (void)input;
    realm_letter_find(world, hero->id, (realm_letter_query){.matching = 1, .row.to = hero->id}, 0);
}

void on_letter_page(throng_world *world, const throng_event *event)
{
    realm_letter_page page = realm_letter_page_read(event);
    realm_mailbox box = {.waiting = page.count, .parcels.count = page.rows.count};
    for (uint32_t index = 0; index < page.rows.count; index++) {
        realm_letter letter = page.rows.items[index];
        box.parcels.items[index] =
            (realm_parcel){.letter = letter.id, .from = letter.from, .item = letter.item};
    }
    if (page.status == REALM_TABLE_STATUS_DONE)
        throng_tell(world, 0, event->to, realm_mail_shown(.box = box));
}

/* The hero is part of the key, so nobody can collect another's. */
void on_collect(throng_world *world, realm_hero *hero, const throng_event *input)
{
    const realm_letter key = {.to = hero->id, .id = realm_collect_read(input).letter};
    realm_letter_take(world, hero->id, key, 0);
    on_check_mail(world, hero, input);
}

void on_letter_answer(throng_world *world, const throng_event *event)
{
    realm_letter_answer answer = realm_letter_answer_read(event);
    if (answer.carries_row && answer.action == REALM_TABLE_ACTION_TAKE)
        items_give(world, realm_hero_edit(world, event->to), answer.row.item);
    else if (answer.carries_row) /* The table was busy. */
        realm_letter_insert(world, event->to, answer.row, 0);
}
