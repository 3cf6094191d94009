/* A world that shows in its fields what it is told of accounts. */
#include "schema.h"

#include <stdlib.h>
#include <string.h>

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    throng_set_name(world, inn_register_spawn(world)->id, "register");
}

static void note_grants(throng_world *world, inn_lodger *lodger)
{
    inn_lodger_set_is_moderator(lodger, throng_has_role(world, lodger->id, "moderator"));
    inn_lodger_set_has_pass(lodger, throng_has_entitlement(world, lodger->id, "pass"));
}

static void sign_book(throng_world *world, throng_id avatar)
{
    inn_signature row = {.lodger = avatar,
                         .account = throng_account(world, avatar),
                         .name = inn_lodger_name(inn_lodger_edit(world, avatar))};
    inn_signature_put(world, 0, row, 0);
}

static void rejoin(throng_world *world, throng_id avatar, const char *name)
{
    inn_lodger *lodger = inn_lodger_edit(world, avatar);
    inn_lodger_set_name(lodger, name);
    inn_lodger_set_number(lodger, throng_character(world, avatar));
    inn_lodger_set_visits(lodger, inn_lodger_visits(lodger) + 1);
    note_grants(world, lodger);
    sign_book(world, avatar);
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    rejoin(world, avatar, name);
    throng_set_parent(world, inn_trunk_spawn(world)->id, avatar);
}

static void input(throng_world *world, const throng_event *event)
{
    const char *word = inn_order_read(event).word;
    if (strcmp(word, "look") == 0)
        note_grants(world, inn_lodger_edit(world, event->to));
    else if (strcmp(word, "ask") == 0)
        throng_request(world, event->to, "mint", inn_gift(.gold = 3));
    else if (strcmp(word, "crash") == 0)
        abort();
}

static void note_erasure(inn_register *book, inn_forgotten forgotten)
{
    inn_register_set_account(book, forgotten.account);
    if (forgotten.avatar) {
        inn_register_set_characters(book, inn_register_characters(book) + 1);
        inn_register_set_avatar(book, forgotten.avatar);
    } else {
        inn_register_set_accounts(book, inn_register_accounts(book) + 1);
    }
}

static void event(throng_world *world, const throng_event *arrived)
{
    inn_lodger *lodger = inn_lodger_edit(world, arrived->to);
    if (arrived->type == INN_GIFT)
        inn_lodger_set_gold(lodger, inn_lodger_gold(lodger) + inn_gift_read(arrived).gold);
    else if (arrived->type == INN_FORGOTTEN)
        note_erasure(inn_register_edit(world, arrived->to), inn_forgotten_read(arrived));
}

static void erased(throng_world *world, const char *account, throng_id avatar)
{
    const inn_register *book = inn_register_see(world, throng_find_name(world, "register"));
    if (strncmp(account, "cursed", 6) == 0 && inn_register_accounts(book) < 3)
        abort();
    throng_send(world, 0, throng_find_name(world, "register"),
                inn_forgotten(.avatar = avatar, .account = account));
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = INN_SCHEMA_HASH,
    .start = start,
    .join = join,
    .rejoin = rejoin,
    .leave = sign_book,
    .input = input,
    .event = event,
    .erased = erased,
};
