/* Realm, the example game: the callbacks, and which part of the game handles each message.

   Nothing here knows how many shards there are. A handler changes only the entity that its message
   is for, and reaches all others by events. */
#include "realm.h"

static const void *load(throng_loader *loader)
{
    assets *loaded = throng_loader_allocate(loader, sizeof *loaded);
    land_check(loader);
    bestiary_load(loader, loaded->bestiary);
    quests_load(loader, loaded);
    loaded->day_seconds = fmax(1, throng_loader_setting(loader, "day_seconds", 480));
    return loaded;
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    land_populate(world, instance);
    if (area && strcmp(area, "dungeon") == 0)
        dungeon_start(world, instance);
    if (area)
        return;
    land_make_atlas(world);
    quests_start(world);
    sky_start(world);
    leaderboard_start(world);
}

static void input(throng_world *world, const throng_event *event)
{
    static input_handler *const handlers[] = {
        [REALM_STEER] = on_steer,
        [REALM_SAY] = on_say,
        [REALM_SNEAK] = on_sneak,
        [REALM_USE] = on_use,
        [REALM_OPEN_JOURNAL] = on_open_journal,
        [REALM_VISIT_HUB] = on_visit_hub,
        [REALM_SHELVE_QUEST] = on_shelve_quest,
        [REALM_INVITE] = on_invite,
        [REALM_ANSWER_INVITE] = on_answer_invite,
        [REALM_LEAVE_PARTY] = on_leave_party,
        [REALM_MARK] = on_mark,
        [REALM_PRAY] = on_pray,
        [REALM_ANSWER_RIDDLE] = on_answer_riddle,
        [REALM_OPEN_TRADE] = on_open_trade,
        [REALM_ANSWER_TRADE] = on_answer_trade,
        [REALM_OFFER_ITEM] = on_offer_item,
        [REALM_ACCEPT_TRADE] = on_accept_trade,
        [REALM_CANCEL_TRADE] = on_cancel_trade,
        [REALM_CHECK_RANK] = on_check_rank,
        [REALM_CHECK_MAIL] = on_check_mail,
        [REALM_POST] = on_post,
        [REALM_COLLECT] = on_collect,
        [REALM_BROWSE] = on_browse,
        [REALM_SELL] = on_sell,
        [REALM_BUY] = on_buy,
    };
    handlers[event->type](world, realm_hero_edit(world, event->to), event);
}

/* Whatever has a lifetime sets a timer for this. */
static void on_expire(throng_world *world, const throng_event *event)
{
    realm_trade *trade = realm_trade_edit(world, event->to);
    if (trade && !realm_trade_closed(trade))
        trade_close(world, trade, false);
    else
        throng_destroy(world, event->to);
}

static void on_departed(throng_world *world, const throng_event *event)
{
    realm_party *party = realm_party_edit(world, event->to);
    if (party)
        party_remove(world, party, event->from);
}

static void event(throng_world *world, const throng_event *event)
{
    static event_handler *const handlers[] = {
        [REALM_PUZZLE_OFFERED] = on_puzzle_offered,
        [REALM_PUZZLE_JUDGED] = on_puzzle_judged,
        [REALM_DAMAGE] = on_damage,
        [REALM_KILLED] = on_killed,
        [REALM_DEPARTED] = on_departed,
        [REALM_SLAIN] = on_slain,
        [REALM_CLAIM] = on_claim,
        [REALM_GRANT] = on_grant,
        [REALM_INVITATION] = on_invitation,
        [REALM_ENLIST] = on_enlist,
        [REALM_WHEREABOUTS] = on_whereabouts,
        [REALM_TURNED_AWAY] = on_turned_away,
        [REALM_MARKER] = on_marker,
        [REALM_TRADE_WANTED] = on_trade_wanted,
        [REALM_TRADE_REQUEST_LAPSED] = on_trade_request_lapsed,
        [REALM_TRADE_OPENED] = on_trade_opened,
        [REALM_DEPOSIT] = on_deposit,
        [REALM_APPROVAL] = on_approval,
        [REALM_WITHDRAWAL] = on_withdrawal,
        [REALM_TRADE_OVER] = on_trade_over,
        [REALM_STANDING_ANSWER] = on_standing_answer,
        [REALM_STANDING_PAGE] = on_standing_page,
        [REALM_LETTER_ANSWER] = on_letter_answer,
        [REALM_LETTER_PAGE] = on_letter_page,
        [REALM_LOT_ANSWER] = on_lot_answer,
        [REALM_LOT_PAGE] = on_lot_page,
        [REALM_PULSE] = on_pulse,
        [REALM_RESPAWN] = on_respawn,
        [REALM_REVEAL] = on_reveal,
        [REALM_SNEAK_RECOVERED] = on_sneak_recovered,
        [REALM_BREED] = on_breed,
        [REALM_TIME_PASSES] = on_time_passes,
        [REALM_EXPIRE] = on_expire,
    };
    if (!quests_event(world, event))
        handlers[event->type](world, event);
}

/* Most events can be lost without harm when their entity has gone. These cannot. */
static void returned(throng_world *world, const throng_event *event)
{
    quests_returned(world, event);
    if (event->type == REALM_GRANT || event->type == REALM_DEPOSIT)
        on_grant(world, event);
    else if (event->type == REALM_PUZZLE_WANTED || event->type == REALM_PUZZLE_ANSWERED)
        on_shrine_refusal(world, event);
    else if (event->type == REALM_ENLIST)
        on_turned_away(world, event);
    else if (event->type == REALM_TRADE_OPENED)
        on_withdrawal(world, event);
}

static void tick(throng_world *world)
{
    REALM_EACH_HERO (world, hero)
        hero_tick(world, hero);
    REALM_EACH_MONSTER (world, monster)
        monster_tick(world, monster);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = REALM_SCHEMA_HASH,
    .load = load,
    .start = start,
    .join = hero_join,
    .leave = hero_leave,
    .rejoin = hero_rejoin,
    .input = input,
    .event = event,
    .returned = returned,
    .tick = tick,
};
