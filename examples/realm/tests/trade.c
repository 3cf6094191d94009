/* A trade is interrupted in every way, at every tick of every step. No item is ever lost or
   doubled, and the swap happens whole or not at all. Run it in the built game's folder. */
#include "schema.h"

#include <throng/test.h>

#include <stdio.h>
#include <stdlib.h>

enum { ADA, BOB, TRADERS };
typedef enum step { ASK, AGREE, ADA_OFFERS, BOB_OFFERS, ADA_ACCEPTS, BOB_ACCEPTS, STEPS } step;
typedef enum mishap { LOGOUT, KICK, BAN, DEAD_NODE, RESTART, MISHAPS } mishap;
enum { KINDS = REALM_ITEM_KIND_WARD + 1, TICKS_IN_A_STEP = 6 };

static const char *const accounts[] = {"ada", "bob"};

typedef struct wealth {
    uint32_t counts[KINDS];
} wealth;

typedef struct scene {
    throng_test *test;
    throng_id heroes[TRADERS];
    wealth all;
    wealth unchanged[TRADERS], swapped[TRADERS];
} scene;

/* Counting ------------------------------------------------------------------------------------ */

static void add(wealth *to, realm_item item)
{
    to->counts[item.kind] += item.count;
}

static bool is_same(wealth a, wealth b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static const realm_hero *hero_of(const scene *at, int who)
{
    return throng_test_entity(at->test, REALM_HERO, at->heroes[who]);
}

static const realm_trade *trade_of(const scene *at, int who)
{
    return throng_test_entity(at->test, REALM_TRADE, realm_hero_trade(hero_of(at, who)));
}

static void add_bag(wealth *to, const realm_hero *hero)
{
    for (uint32_t slot = 0; slot < realm_hero_bag_count(hero); slot++)
        add(to, realm_hero_bag_at(hero, slot));
}

static void add_offers(wealth *to, const realm_trade *trade)
{
    for (uint32_t side = 0; side < 2 && !realm_trade_closed(trade); side++) {
        realm_offer offer = realm_trade_offers_at(trade, side);
        for (uint32_t index = 0; index < offer.items.count; index++)
            add(to, offer.items.items[index]);
    }
}

/* In a bag, stored or not; in a trade; or in an event on its way. */
static wealth count_all(const scene *at)
{
    const throng_test *test = at->test;
    wealth all = {{0}};
    for (int who = 0; who < TRADERS; who++)
        add_bag(&all, hero_of(at, who));
    for (uint32_t index = 0; index < throng_test_count(test, REALM_TRADE); index++)
        add_offers(&all, throng_test_entity_at(test, REALM_TRADE, index));
    for (uint32_t index = 0; index < throng_test_count(test, REALM_DEPOSIT); index++)
        add(&all, realm_deposit_read(throng_test_event_at(test, REALM_DEPOSIT, index)).item);
    for (uint32_t index = 0; index < throng_test_count(test, REALM_GRANT); index++)
        add(&all, realm_grant_read(throng_test_event_at(test, REALM_GRANT, index)).item);
    return all;
}

static void pass_ticks(const scene *at, uint32_t ticks)
{
    for (uint32_t count = 0; count < ticks; count++) {
        throng_test_advance_ticks(at->test, 1);
        THRONG_TEST_CHECK(at->test, is_same(count_all(at), at->all));
    }
}

static bool bags_hold(const scene *at, const wealth *expected)
{
    wealth bags[TRADERS] = {{{0}}};
    for (int who = 0; who < TRADERS; who++)
        add_bag(&bags[who], hero_of(at, who));
    return is_same(bags[ADA], expected[ADA]) && is_same(bags[BOB], expected[BOB]);
}

/* The trade ----------------------------------------------------------------------------------- */

static void send_step(const scene *at, step which)
{
    throng_test *test = at->test;
    const char *who = accounts[which % 2];
    if (which == ASK)
        THRONG_TEST_SEND(test, who, realm_open_trade(.hero = at->heroes[BOB]));
    else if (which == AGREE)
        THRONG_TEST_SEND(test, who, realm_answer_trade(.hero = at->heroes[ADA], .accept = true));
    else if (which <= BOB_OFFERS)
        THRONG_TEST_SEND(test, who, realm_offer_item(.slot = which % 2));
    else
        THRONG_TEST_SEND(test, who, realm_accept_trade(.revision = 2));
}

static bool is_done(const scene *at, step which)
{
    const realm_trade *trade = trade_of(at, ADA);
    if (which == ASK)
        return realm_hero_trade_request(hero_of(at, BOB)).hero;
    if (which == BOB_ACCEPTS)
        return bags_hold(at, at->swapped);
    return trade && (which == ADA_ACCEPTS ? realm_trade_offers_at(trade, ADA).accepted
                                          : realm_trade_revision(trade) == which - AGREE);
}

static void take_steps(const scene *at, step first, step end)
{
    for (step which = first; which < end; which++) {
        send_step(at, which);
        pass_ticks(at, 2 * TICKS_IN_A_STEP);
        THRONG_TEST_CHECK(at->test, is_done(at, which));
    }
}

/* Four zones meet at the middle of the world, whatever its map. */
static void stand_by_the_middle(throng_world *world, throng_id hero, void *offset)
{
    const throng_box *bounds = throng_geometry_bounds(throng_world_geometry(world));
    throng_vec3 middle = throng_vec3_scale(throng_vec3_add(bounds->min, bounds->max), 0.5F);
    float metres = *(const float *)offset;
    throng_teleport(world, hero, (throng_place){{middle.x + metres, middle.y + metres, 0}});
}

/* Mishaps ------------------------------------------------------------------------------------- */

static char case_name[100];

static void name_the_case(const char *message)
{
    fprintf(stderr, "%s: %s\n", case_name, message);
    exit(EXIT_FAILURE);
}

static scene set_scene(uint32_t shards, mishap how)
{
    /* With no grace period, a hero is gone in the tick after its player. */
    const char *settings = how <= BAN ? "grace_seconds=0\nsave_seconds=0.5" : NULL;
    const throng_test_options options = {
        .size = sizeof options, .shards = shards, .settings = settings, .fail = name_the_case};
    scene at = {throng_test_create(".", &options)};
    for (int who = 0; who < TRADERS; who++) {
        at.heroes[who] = throng_test_join(at.test, accounts[who]);
        throng_test_call(at.test, at.heroes[who], stand_by_the_middle, &(float){who ? 4 : -4});
        add_bag(&at.unchanged[who], hero_of(&at, who));
        at.swapped[who] = at.unchanged[who];
    }
    /* Ada gives what is in her first slot, and Bob what is in his second. */
    for (int who = 0; who < TRADERS; who++) {
        realm_item given = realm_hero_bag_at(hero_of(&at, who), who);
        at.swapped[who].counts[given.kind] -= given.count;
        add(&at.swapped[!who], given);
    }
    at.all = count_all(&at);
    pass_ticks(&at, TICKS_IN_A_STEP);
    bool are_apart =
        throng_test_shard(at.test, at.heroes[ADA]) != throng_test_shard(at.test, at.heroes[BOB]);
    THRONG_TEST_CHECK(at.test, are_apart == (shards > 1) && !bags_hold(&at, at.swapped));
    return at;
}

/* The trade ends by itself. Only its last step can have made it a swap. */
static void depart(const scene *at, mishap how, int who, step last)
{
    throng_test *test = at->test;
    if (how == LOGOUT)
        throng_test_leave(test, accounts[who]);
    else if (how == KICK)
        throng_test_kick(test, accounts[who]);
    else
        throng_test_ban(test, accounts[who]);
    pass_ticks(at, 25);
    THRONG_TEST_CHECK(test, throng_test_shard(test, at->heroes[who]) == 0);
    if (who == ADA && is_done(at, ASK))
        send_step(at, AGREE);
    pass_ticks(at, 25);
    THRONG_TEST_CHECK(test, !realm_hero_trade(hero_of(at, !who)));

    throng_test_unban(test, accounts[who]);
    THRONG_TEST_CHECK(test, throng_test_join(test, accounts[who]) == at->heroes[who]);
    pass_ticks(at, 15);
    THRONG_TEST_CHECK(test, !realm_hero_trade(hero_of(at, who)));
    THRONG_TEST_CHECK(test, bags_hold(at, at->unchanged) ||
                                (last == BOB_ACCEPTS && bags_hold(at, at->swapped)));
}

/* The trade goes on. Only a restart can lose an input, which its player then sends again. */
static void lose_server(const scene *at, mishap how, int who, step last)
{
    if (how == DEAD_NODE) {
        throng_test_kill_node(at->test, throng_test_shard(at->test, at->heroes[who]));
    } else {
        throng_test_save(at->test);
        throng_test_restart(at->test);
    }
    pass_ticks(at, 60);
    THRONG_TEST_CHECK(at->test, how == RESTART || is_done(at, last));
    take_steps(at, last + is_done(at, last), STEPS);
}

static void try_case(uint32_t shards, mishap how, int who, step last, uint32_t ticks)
{
    static const char *const names[] = {"a logout", "a kick", "a ban", "a dead node", "a restart"};
    snprintf(case_name, sizeof case_name, "%s for %s, %u ticks into step %d", names[how],
             accounts[who], ticks, last);
    scene at = set_scene(shards, how);
    take_steps(&at, ASK, last);
    send_step(&at, last);
    pass_ticks(&at, ticks);
    (how <= BAN ? depart : lose_server)(&at, how, who, last);
    throng_test_destroy(at.test);
}

int main(void)
{
    int cases = 0;
    for (uint32_t shards = 1; shards <= 4; shards += 3) {
        for (mishap how = LOGOUT; how < MISHAPS; how++) {
            for (int who = 0; who < (how == RESTART ? 1 : TRADERS); who++) {
                for (uint32_t tick = 0; tick < STEPS * TICKS_IN_A_STEP; tick++, cases++)
                    try_case(shards, how, who, tick / TICKS_IN_A_STEP, tick % TICKS_IN_A_STEP);
            }
        }
    }
    printf("The trade was fair in all %d cases.\n", cases);
}
