/* Mail, the auction house and the leaderboard, interrupted in every way at every tick. No item is
   ever lost or doubled, and each thing happens whole or not at all. Run it in the built game's
   folder. */
#include "schema.h"

#include <throng/test.h>

#include <stdio.h>
#include <stdlib.h>

enum { ADA, BOB, CY, HEROES };
enum { COIN = REALM_ITEM_KIND_COIN, POTION = REALM_ITEM_KIND_POTION, KINDS = 4 };
enum { PRICE = 7, TICKS_OF_A_DEED = 12, TICKS_TO_RECOVER = 90 };

typedef enum deed { SELL, BUY, POST, COLLECT, SCORE, DEEDS } deed;
typedef enum mishap { KICK, DEAD_ZONE, DEAD_DESK, SAVE_AND_RESTART, POWER_CUT, MISHAPS } mishap;

static const char *const accounts[] = {"ada", "bob", "cy"};
static const realm_item a_potion = {.kind = REALM_ITEM_KIND_POTION, .count = 1};

static throng_test *test;
static throng_id heroes[HEROES];
static char case_name[100];

#define CHECK(condition) THRONG_TEST_CHECK(test, condition)

/* Counting ------------------------------------------------------------------------------------ */

static const realm_hero *hero_of(int who)
{
    return throng_test_entity(test, REALM_HERO, heroes[who]);
}

static uint32_t in_bag(int who, uint32_t kind)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < realm_hero_bag_count(hero_of(who)); slot++) {
        realm_item item = realm_hero_bag_at(hero_of(who), slot);
        count += item.kind == kind ? item.count : 0;
    }
    return count;
}

/* A table's rows are read as its answers are, and all of them carry their row. */
static void count_carried(const throng_event *(*read)(const throng_test *, uint32_t, uint32_t),
                          uint32_t *counts)
{
    const throng_event *event;
    for (uint32_t index = 0; (event = read(test, REALM_LOT_ANSWER, index)); index++) {
        realm_lot_answer answer = realm_lot_answer_read(event);
        counts[answer.row.item.kind] += answer.carries_row ? answer.row.item.count : 0;
    }
    for (uint32_t index = 0; (event = read(test, REALM_LETTER_ANSWER, index)); index++) {
        realm_letter_answer answer = realm_letter_answer_read(event);
        counts[answer.row.item.kind] += answer.carries_row ? answer.row.item.count : 0;
    }
}

static void pass_ticks(uint32_t ticks)
{
    while (ticks--) {
        throng_test_advance_ticks(test, 1);
        uint32_t counts[KINDS] = {0};
        count_carried(throng_test_row_at, counts);
        count_carried(throng_test_event_at, counts);
        for (int who = 0; who < HEROES; who++) {
            counts[COIN] += in_bag(who, COIN);
            counts[POTION] += in_bag(who, POTION);
        }
        CHECK(counts[COIN] == HEROES * 10 && counts[POTION] == HEROES * 2);
    }
}

static const throng_event *first_row(uint32_t table)
{
    return throng_test_row_at(test, table, 0);
}

/* Deeds --------------------------------------------------------------------------------------- */

static void give_points(throng_world *world, throng_id hero, void *points)
{
    throng_send(world, hero, hero, realm_killed(.name = "a rat", .points = *(uint8_t *)points));
}

static void begin(deed which)
{
    if (which == SELL) {
        THRONG_TEST_SEND(test, "ada", realm_sell(.item = a_potion, .price = PRICE));
    } else if (which == BUY) {
        uint64_t lot = realm_lot_answer_read(first_row(REALM_LOT_ANSWER)).row.id;
        THRONG_TEST_SEND(test, "bob", realm_buy(.lot = lot));
        THRONG_TEST_SEND(test, "cy", realm_buy(.lot = lot));
    } else if (which == POST) {
        THRONG_TEST_SEND(test, "bob", realm_post(.to = heroes[CY], .item = a_potion));
    } else if (which == COLLECT) {
        uint64_t letter = realm_letter_answer_read(first_row(REALM_LETTER_ANSWER)).row.id;
        for (int who = 0; who < HEROES; who++) {
            THRONG_TEST_SEND(test, accounts[who], realm_collect(.letter = letter));
            THRONG_TEST_SEND(test, accounts[who], realm_collect(.letter = letter));
        }
    } else {
        throng_test_call(test, heroes[CY], give_points, &(uint8_t){9});
    }
}

static bool has_one_letter(int who, uint32_t kind, uint32_t count)
{
    if (!first_row(REALM_LETTER_ANSWER) || throng_test_row_at(test, REALM_LETTER_ANSWER, 1))
        return false;
    realm_letter letter = realm_letter_answer_read(first_row(REALM_LETTER_ANSWER)).row;
    return letter.to == heroes[who] && strcmp(letter.account, accounts[who]) == 0 &&
           letter.item.kind == kind && letter.item.count == count;
}

static bool has_bought(int who)
{
    return in_bag(who, POTION) == 3 && in_bag(who, COIN) == 10 - PRICE;
}

static bool is_done(deed which)
{
    if (which == SELL)
        return in_bag(ADA, POTION) == 1 && first_row(REALM_LOT_ANSWER);
    if (which == BUY)
        return has_bought(BOB) != has_bought(CY) && has_one_letter(ADA, COIN, PRICE);
    if (which == POST)
        return in_bag(BOB, POTION) == 1 && has_one_letter(CY, POTION, 1);
    return which == COLLECT ? in_bag(CY, POTION) == 3 : realm_hero_score(hero_of(CY)) == 9;
}

static void check_ranks(void)
{
    for (int who = 0; who < HEROES; who++)
        THRONG_TEST_SEND(test, accounts[who], realm_check_rank());
    pass_ticks(40);
    CHECK(realm_hero_rank(hero_of(CY)) == 1 && realm_hero_rivals(hero_of(CY)) == HEROES);
    CHECK(realm_hero_rank(hero_of(BOB)) == 2 && realm_hero_rank(hero_of(ADA)) == 3);
    const realm_leaderboard *board = throng_test_entity_at(test, REALM_LEADERBOARD, 0);
    CHECK(realm_leaderboard_ranks_count(board) == 2);
    CHECK(realm_leaderboard_ranks_at(board, 0).hero == heroes[CY]);
}

/* Mishaps ------------------------------------------------------------------------------------- */

static void name_the_case(const char *message)
{
    fprintf(stderr, "%s: %s\n", case_name, message);
    exit(EXIT_FAILURE);
}

static void set_scene(deed which, mishap how)
{
    /* A dead desk must recover changes that no save has. */
    const char *settings = how == DEAD_DESK ? "save_seconds=60" : "save_seconds=0.5";
    const throng_test_options options = {
        .size = sizeof options, .shards = 2, .settings = settings, .fail = name_the_case};
    test = throng_test_create(".", &options);
    for (int who = 0; who < HEROES; who++)
        heroes[who] = throng_test_join(test, accounts[who]);
    throng_test_call(test, heroes[BOB], give_points, &(uint8_t){4});
    pass_ticks(TICKS_OF_A_DEED);
    if (which == BUY || which == COLLECT) {
        begin(which - 1);
        pass_ticks(2 * TICKS_OF_A_DEED);
        CHECK(is_done(which - 1));
    }
    throng_test_save(test);
}

static void suffer(mishap how, int who)
{
    if (how == KICK) {
        throng_test_kick(test, accounts[who]);
        pass_ticks(30);
        CHECK(throng_test_join(test, accounts[who]) == heroes[who]);
    } else if (how == DEAD_ZONE) {
        throng_test_kill_node(test, throng_test_shard(test, heroes[who]));
    } else if (how == DEAD_DESK) {
        /* In a small world, the tables are on the shard of what has no position. */
        const realm_sky *sky = throng_test_entity_at(test, REALM_SKY, 0);
        throng_test_kill_node(test, throng_test_shard(test, sky->id));
    } else {
        if (how == SAVE_AND_RESTART)
            throng_test_save(test);
        throng_test_restart(test);
    }
    pass_ticks(TICKS_TO_RECOVER);
}

static void try_case(deed which, mishap how, uint32_t ticks)
{
    static const char *const deeds[] = {"a sale", "a purchase", "posting", "collecting", "scoring"};
    static const char *const mishaps[] = {"a kick", "a dead zone", "a dead desk", "a restart",
                                          "a power cut"};
    static const int doers[] = {ADA, BOB, BOB, CY, CY};
    snprintf(case_name, sizeof case_name, "%s, %u ticks into %s", mishaps[how], ticks,
             deeds[which]);
    set_scene(which, how);
    begin(which);
    pass_ticks(ticks);
    suffer(how, doers[which]);

    /* A player who was cut off before their input counted sends it again. */
    if (how != DEAD_ZONE && how != DEAD_DESK && !is_done(which)) {
        begin(which);
        pass_ticks(2 * TICKS_OF_A_DEED);
    }
    CHECK(is_done(which));
    if (which == SCORE)
        check_ranks();
    throng_test_destroy(test);
}

int main(void)
{
    int cases = 0;
    for (deed which = SELL; which < DEEDS; which++) {
        for (mishap how = KICK; how < MISHAPS; how++) {
            for (uint32_t ticks = 0; ticks < TICKS_OF_A_DEED; ticks++, cases++)
                try_case(which, how, ticks);
        }
    }
    printf("Nothing was lost or doubled in all %d cases.\n", cases);
}
