/* The example, watched. Every callback is the example's own. Around them this notes what enters and
   leaves the economy, and what players get done.

   The economy is bags, trades, rows and the events between them. Loot is outside it until it is
   claimed. Only the callbacks named here may mint or burn: any other change of the total is a
   fault. */
#include "soak.h"

#include <string.h>

extern const throng_game realm_module;

static bool is_a(throng_world *world, throng_id hero, const char *role)
{
    return strstr(throng_account(world, hero), role);
}

static const void *load(throng_loader *loader)
{
    bugs_load(loader);
    return realm_module.load(loader);
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    realm_module.start(world, area, instance);
    if (!area)
        books_open(world);
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    realm_module.join(world, avatar, name);
    const throng_place shrine_of_town = {.position = {250, 250}};
    if (is_a(world, avatar, "witness"))
        throng_teleport(world, avatar, shrine_of_town);
    books_note_change(world, (holdings){0}, books_holdings(world, avatar));
    books_note_deed(world, REALM_DEED_JOINED);
}

static void leave(throng_world *world, throng_id avatar)
{
    realm_module.leave(world, avatar);
}

static void rejoin(throng_world *world, throng_id avatar, const char *name)
{
    realm_module.rejoin(world, avatar, name);
    books_note_deed(world, REALM_DEED_RETURNED);
}

static void input(throng_world *world, const throng_event *event)
{
    if (event->type == REALM_BROWSE)
        bugs_pass(world, IN_INPUT, event->to);
    if (event->type != REALM_USE && event->type != REALM_VISIT_HUB) {
        realm_module.input(world, event);
        return;
    }
    holdings before = books_holdings(world, event->to);
    realm_module.input(world, event);
    books_note_change(world, before, books_holdings(world, event->to));
    if (event->type == REALM_USE)
        books_note_deed(world, REALM_DEED_USED);
}

static void note_answer(throng_world *world, realm_table_action action, realm_table_status status,
                        realm_deed inserted, realm_deed taken)
{
    if (status == REALM_TABLE_STATUS_DONE && action == REALM_TABLE_ACTION_INSERT)
        books_note_deed(world, inserted);
    if (status == REALM_TABLE_STATUS_DONE && action == REALM_TABLE_ACTION_TAKE)
        books_note_deed(world, taken);
}

static bool is_open_trade(throng_world *world, throng_id entity)
{
    const realm_trade *trade = realm_trade_see(world, entity);
    return trade && !realm_trade_closed(trade);
}

static void event(throng_world *world, const throng_event *event)
{
    if (books_take(world, event))
        return;
    uint32_t type = event->type;
    if (type == REALM_PULSE)
        bugs_pass(world, IN_TIMER, event->to);
    /* Four zones meet in the town, so this hands it from one to another. */
    if (type == REALM_PULSE && is_a(world, event->to, "correspondent"))
        throng_teleport(world, event->to, land_spot_in_town(world));
    if (type == REALM_GRANT || type == REALM_LOT_ANSWER || type == REALM_LETTER_ANSWER)
        bugs_pass(world, IN_GOODS, event->to);

    holdings before = books_holdings(world, event->to);
    bool was_open_trade = is_open_trade(world, event->to);
    realm_module.event(world, event);

    if (type == REALM_PUZZLE_JUDGED) {
        books_note_change(world, before, books_holdings(world, event->to));
    } else if (type == REALM_CLAIM) {
        books_note_change(world, (holdings){0}, before);
        books_note_deed(world, REALM_DEED_LOOTED);
    } else if (type == REALM_APPROVAL && was_open_trade && !is_open_trade(world, event->to)) {
        books_note_deed(world, REALM_DEED_TRADED);
    } else if (type == REALM_LOT_ANSWER) {
        realm_lot_answer answer = realm_lot_answer_read(event);
        note_answer(world, answer.action, answer.status, REALM_DEED_LISTED, REALM_DEED_BOUGHT);
    } else if (type == REALM_LETTER_ANSWER) {
        realm_letter_answer answer = realm_letter_answer_read(event);
        note_answer(world, answer.action, answer.status, REALM_DEED_POSTED, REALM_DEED_COLLECTED);
    }
}

static void returned(throng_world *world, const throng_event *event)
{
    realm_module.returned(world, event);
}

static void tick(throng_world *world)
{
    realm_module.tick(world);
    REALM_EACH_HERO (world, hero) {
        bugs_pass(world, IN_TICK, hero->id);
        /* The example notes the same, a few ticks after the hero arrives. */
        if (!realm_hero_in_dungeon(hero) && throng_where(world, hero->id).instance) {
            realm_hero_set_in_dungeon(hero, true);
            books_note_deed(world, REALM_DEED_ENTERED_DUNGEON);
        }
        /* A witness ages in every tick, and so sees if even one is undone. */
        if (is_a(world, hero->id, "witness"))
            realm_hero_set_age(hero, realm_hero_age(hero) + 1);
    }
}

static void migrate(throng_world *world, throng_id entity, const throng_former *former)
{
    realm_hero *hero = realm_hero_edit(world, entity);
    if (!hero)
        return;
    uint32_t version = throng_former_version(former);
    bool is_repeated = version <= realm_hero_migrated_from(hero);
    books_note_deed(world, is_repeated ? REALM_DEED_MIGRATED_TWICE : REALM_DEED_MIGRATED);
    realm_hero_set_migrated_from(hero, version);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = REALM_SCHEMA_HASH,
    .load = load,
    .start = start,
    .join = join,
    .leave = leave,
    .rejoin = rejoin,
    .input = input,
    .event = event,
    .returned = returned,
    .tick = tick,
    .migrate = migrate,
};
