/* Camps, binding and logs, through the public header. */
#include "scene.h"

#include "base/memory.h"
#include "base/random.h"

#include <glib.h>

enum { GOBLIN, BANDIT, WOLF };
enum { WEST, EAST, CAVE }; /* The sites of the adaptive models. */
enum { RAID, HOWL, LETTER };

/* A camp of 4 is low up to 1 claim, medium up to 5, and then high. */
static const char vale[] =
    "rules: {kills: 3, population: 4, floor: 2, density: 1, mobs_per_visitor: 1,\n"
    "        reinforcement: 0, respawn_seconds: 8, return_seconds: 30, duplicates: %d}\n"
    "hubs:\n"
    "  inn: {at: [0, 0]}\n"
    "  fort: {at: [0, -90], place: the Fort}\n"
    "regions:\n"
    "  wood: {area: [100, -10, 200, 10], place: the Wood, split: true}\n"
    "  cave: {area: [-10, 100, 10, 150], place: \xc3\xa9rd\xc5\x91}\n"
    "mobs:\n"
    "  goblin: {class: raider}\n"
    "  bandit: {class: Raider}\n"
    "  wolf: {plural: wolves}\n"
    "quests:\n"
    "  raid: {hub: inn, kill: goblin, region: wood, reward: 7, items: {coin: 2},\n"
    "         text: '{Mobs}! Slay {count} {mob} in {place}, {direction} of {hub}.'}\n"
    "  howl: {hub: inn, kill: wolf, region: cave, count: 1, text: '{Place}: {count} {mob}'}\n"
    "  letter: {hub: inn, deliver: fort, after: [raid, howl]}\n";

static throng_quest_zone *zone;
static throng_quest_board board;
static throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];

static void begin(const char *model, int duplicates)
{
    g_autofree char *text = g_strdup_printf(vale, duplicates);
    throng_quest_zone_destroy(zone);
    zone = make_zone(text, model);
    board = (throng_quest_board){0};
    assert_true(throng_quest_board_open(zone, &board));
}

static uint32_t ask(uint32_t quests, bool idle)
{
    return throng_quest_board_assign(zone, &board, &(throng_quest_request){{quests}, idle}, tasks);
}

static uint32_t site_for(uint32_t quest)
{
    assert_int_equal(ask(1U << quest, true), 1);
    return tasks[0].site;
}

static uint32_t step(uint32_t site, int seconds)
{
    uint32_t births = 0;
    for (int second = 0; second < seconds; second++) {
        throng_quest_board_step(zone, &board, 1);
        births += board.camps[site].births;
    }
    return births;
}

static void slay(uint32_t site, int mobs)
{
    for (int mob = 0; mob < mobs; mob++)
        throng_quest_board_kill(zone, &board, site, board.camps[site].serial);
}

static void release_all(uint32_t site)
{
    throng_quest_task claim = {board.layout, .site = site};
    while (board.camps[site].claims)
        throng_quest_board_release(zone, &board, &claim);
}

static throng_quest_log new_log(void)
{
    throng_quest_log log = {0};
    assert_true(throng_quest_log_open(zone, &log));
    return log;
}

static uint32_t visit(throng_quest_log *log, uint32_t hub)
{
    throng_quest_request request;
    if (!throng_quest_log_request(zone, log, hub, &request))
        return 0;
    uint32_t count = throng_quest_board_assign(zone, &board, &request, tasks);
    for (uint32_t index = 0; index < count; index++)
        assert_true(throng_quest_log_accept(zone, log, &tasks[index]));
    return count;
}

static void hunt(throng_quest_log *log, uint32_t index, int kills)
{
    throng_quest_task task = log->tasks[index];
    for (int kill = 0; kill < kills; kill++) {
        throng_quest_task claim;
        slay(task.site, 1);
        if (throng_quest_log_kill(zone, log, task.site, task.mob, &claim))
            throng_quest_board_release(zone, &board, &claim);
    }
}

TEST(an_aggressive_camp_respawns_in_proportion_to_its_losses)
{
    begin("aggressive", 1);
    assert_int_equal(step(0, 1), 4);
    slay(0, 1);
    assert_int_equal(step(0, 7), 0);
    assert_int_equal(step(0, 1), 1);
    slay(0, 4);
    assert_int_equal(step(0, 1), 0);
    assert_int_equal(step(0, 1), 1);
    step(0, 100);
    assert_int_equal(board.camps[0].alive, 4);
}

TEST(an_aggressive_camp_grows_with_visitors_up_to_the_density)
{
    begin("aggressive", 1);
    board.camps[0].visitors = 5;
    assert_int_equal(step(0, 100), 9);
    board.camps[0].visitors = 500;
    step(0, 100);
    assert_int_equal(board.camps[0].alive, 20);
}

TEST(one_kill_each_costs_a_camp_one_mob_however_many_hunt)
{
    begin("defeatable", 1);
    site_for(RAID);
    step(0, 1);
    board.camps[0].visitors = 3;
    slay(0, 2);
    assert_int_equal(board.camps[0].strength, 4);
    slay(0, 1);
    assert_int_equal(board.camps[0].strength, 3);
    board.camps[0].visitors = 1;
    slay(0, 1);
    assert_int_equal(board.camps[0].strength, 2);
}

TEST(a_beaten_camp_holds_its_floor_until_nobody_needs_it_and_then_returns)
{
    begin("defeatable", 1);
    site_for(RAID);
    for (int round = 0; round < 5; round++) {
        step(0, 30);
        slay(0, 4);
    }
    step(0, 100);
    assert_int_equal(board.camps[0].alive, 2);
    release_all(0);
    step(0, 1);
    assert_int_equal(board.camps[0].state, THRONG_QUEST_DEFEATED);
    assert_int_equal(step(0, 29), 0);
    assert_int_equal(step(0, 1), 4);
    throng_quest_board_kill(zone, &board, 0, board.camps[0].serial - 1);
    assert_int_equal(board.camps[0].alive, 4);
}

TEST(an_adaptive_camp_stays_defeated_and_the_next_is_elsewhere)
{
    begin("adaptive-type", 1);
    assert_int_equal(site_for(RAID), WEST);
    step(WEST, 1);
    slay(WEST, 2);
    release_all(WEST);
    assert_int_equal(step(WEST, 1000), 0);
    assert_int_equal(board.camps[WEST].state, THRONG_QUEST_DEFEATED);
    assert_int_equal(site_for(RAID), EAST);
}

TEST(only_a_low_camp_or_a_new_mob_serves_a_player_who_has_other_work)
{
    begin("adaptive-type", 1);
    assert_int_equal(ask(1U << RAID | 1U << HOWL, false), 2);
    assert_true(tasks[0].site == WEST && tasks[1].site == CAVE && tasks[1].mob == WOLF);
    assert_int_equal(ask(1U << RAID, false), 1);
    assert_int_equal(tasks[0].site, WEST);
    assert_int_equal(ask(1U << RAID, false), 0);
    /* An idle player who gets one quest is not pressed to take another. */
    assert_int_equal(ask(1U << RAID | 1U << HOWL, true), 1);
    assert_int_equal(tasks[0].quest, HOWL);
}

TEST(by_class_a_quest_goes_to_another_mob_of_its_class)
{
    begin("adaptive-class", 1);
    site_for(RAID);
    site_for(RAID);
    assert_int_equal(ask(1U << RAID, false), 1);
    assert_true(tasks[0].site == EAST && tasks[0].mob == BANDIT);
    assert_int_equal(board.camps[WEST].state, THRONG_QUEST_OPEN);
    char text[100];
    throng_quest_fill(zone, &tasks[0], throng_quest_at(zone, RAID)->text, text, sizeof text);
    assert_string_equal(text,
                        "Bandits! Slay 3 bandits in the eastern half of the Wood, east of inn.");
}

TEST(a_duplicate_closes_the_old_camp_which_dies_with_its_last_claim)
{
    begin("adaptive-type", 1);
    site_for(RAID);
    site_for(RAID);
    assert_int_equal(site_for(RAID), EAST);
    assert_int_equal(board.camps[WEST].state, THRONG_QUEST_CLOSED);
    /* The cave is free, but one duplicate is the most. */
    for (int player = 0; player < 8; player++)
        assert_int_equal(site_for(RAID), EAST);
    step(WEST, 100);
    assert_int_equal(board.camps[WEST].alive, 4);
    release_all(WEST);
    step(WEST, 1);
    assert_int_equal(board.camps[WEST].state, THRONG_QUEST_DEFEATED);
    assert_int_equal(site_for(RAID), CAVE);
}

TEST(one_quest_is_bound_to_a_medium_camp_before_a_high_one)
{
    begin("adaptive-type", 0);
    for (int player = 0; player < 6; player++)
        site_for(RAID);
    site_for(HOWL);
    site_for(HOWL);
    assert_int_equal(ask(1U << RAID | 1U << HOWL, true), 1);
    assert_int_equal(tasks[0].quest, HOWL);
    for (int player = 0; player < 4; player++)
        site_for(HOWL);
    assert_int_equal(ask(1U << RAID | 1U << HOWL, true), 1);
    assert_int_equal(tasks[0].quest, RAID);
}

TEST(a_medium_camp_is_joined_before_a_high_one_is_duplicated)
{
    begin("adaptive-type", 1);
    site_for(RAID);
    site_for(HOWL);
    board.camps[WEST].claims = 6;
    board.camps[CAVE].claims = 2;
    assert_int_equal(ask(1U << RAID | 1U << HOWL, true), 1);
    assert_true(tasks[0].quest == HOWL && board.camps[WEST].state == THRONG_QUEST_OPEN);
}

TEST(with_no_camp_and_no_site_nothing_is_handed_out)
{
    begin("adaptive-type", 2);
    for (int player = 0; player < 5; player++)
        site_for(RAID);
    assert_int_equal(ask(1U << HOWL, true), 0);
}

TEST(a_camp_that_nobody_needs_makes_way_for_a_player_who_would_get_nothing)
{
    begin("adaptive-type", 2);
    for (int player = 0; player < 5; player++)
        site_for(RAID);
    uint32_t site = tasks[0].site;
    step(site, 1);
    release_all(site);
    uint32_t serial = board.camps[site].serial;
    assert_int_equal(ask(1U << HOWL, false), 0);
    assert_int_equal(site_for(HOWL), site);
    assert_true(tasks[0].mob == WOLF && board.camps[site].serial == serial + 1);
    assert_int_equal(step(site, 1), 4);
}

TEST(an_aggressive_camp_follows_a_new_population)
{
    begin("aggressive", 1);
    step(0, 1);
    g_autofree char *text = g_strdup_printf(vale, 1);
    strstr(text, "population: 4")[strlen("population: ")] = '5';
    throng_quest_zone_destroy(zone);
    zone = make_zone(text, "aggressive");
    assert_true(throng_quest_board_open(zone, &board));
    assert_int_equal(step(0, 100), 1);
}

TEST(a_log_keeps_the_order_and_pays_once)
{
    begin("adaptive-class", 1);
    throng_quest_log log = new_log();
    assert_int_equal(visit(&log, 0), 2);
    throng_quest_task again = tasks[0];
    assert_false(throng_quest_log_accept(zone, &log, &again));
    hunt(&log, 0, 2);
    assert_null(throng_quest_log_turn_in(zone, &log, 0));
    hunt(&log, 0, 1);
    assert_null(throng_quest_log_turn_in(zone, &log, 1));
    const throng_quest *paid = throng_quest_log_turn_in(zone, &log, 0);
    assert_true(paid && paid->reward == 7 && paid->items[0].count == 2);
    assert_null(throng_quest_log_turn_in(zone, &log, 0));
    assert_false(throng_quest_log_accept(zone, &log, &again));
    assert_int_equal(visit(&log, 0), 0);

    hunt(&log, 0, 1);
    assert_non_null(throng_quest_log_turn_in(zone, &log, 0));
    assert_int_equal(visit(&log, 0), 1);
    assert_null(throng_quest_log_turn_in(zone, &log, 0));
    assert_ptr_equal(throng_quest_log_turn_in(zone, &log, 1), throng_quest_at(zone, LETTER));
}

TEST(a_changed_zone_suspends_hunts_and_keeps_their_kills)
{
    begin("adaptive-class", 1);
    throng_quest_log log = new_log();
    visit(&log, 0);
    hunt(&log, 0, 2);
    throng_quest_board stored = board;
    throng_quest_task stale = log.tasks[0];

    begin("defeatable", 1);
    board = stored;
    assert_true(throng_quest_board_open(zone, &board) && throng_quest_log_open(zone, &log));
    assert_true(board.camps[0].claims == 0 && board.camps[0].serial > stored.camps[0].serial);
    assert_int_equal(throng_quest_task_state(zone, &log.tasks[0]), THRONG_QUEST_SUSPENDED);
    assert_int_equal(visit(&log, 0), 2);
    assert_int_equal(log.tasks[0].kills, 2);
    throng_quest_board_release(zone, &board, &stale);
    assert_int_equal(board.camps[0].claims, 1);

    log.version = board.version = 2;
    assert_false(throng_quest_board_open(zone, &board) || throng_quest_log_open(zone, &log));
}

/* Games store these as bytes. */
TEST(version_1_of_a_stored_log_and_board_still_opens)
{
    static const uint32_t layout = 0x3ecf48a4;
    const uint32_t old_log[74] = {1, 1, 1U << HOWL, [10] = layout, BANDIT << 16, 2 << 16 | EAST, 1};
    const uint32_t old_board[38] = {1, layout, [14] = 1, BANDIT, 5, 3, 0, 2, 1};
    begin("adaptive-class", 1);
    throng_quest_log log;
    assert_int_equal(sizeof log, sizeof old_log);
    assert_int_equal(throng_quest_board_size(zone), sizeof old_board);
    assert_int_equal(board.layout, layout);
    memcpy(&log, old_log, sizeof old_log);
    memcpy(&board, old_board, sizeof old_board);
    assert_true(throng_quest_board_open(zone, &board) && throng_quest_log_open(zone, &log));
    hunt(&log, 0, 1);
    assert_true(board.camps[EAST].claims == 0 && board.camps[EAST].alive == 1);
    assert_non_null(throng_quest_log_turn_in(zone, &log, 0));
    assert_int_equal(visit(&log, 0), 1);
}

#define RAID_QUEST "  raid: {kill: goblin, region: wood, count: 2}\n"
#define HOWL_QUEST "  howl: {kill: wolf, region: cave, count: 2}\n"
#define FEUD_QUEST "  feud: {kill: wolf, region: cave, after: raid}\n"

/* Takes up a zone with these quests, as a deploy does. Returns how many claims the log dropped. */
static uint32_t edit_quests(const char *quests, throng_quest_stored_log *stored)
{
    g_autofree char *text =
        g_strconcat("hubs: {inn: {at: [0, 0]}}\n"
                    "regions: {wood: {area: [0, 0, 99, 99]}, cave: {area: [0, 100, 99, 199]}}\n"
                    "mobs: {goblin: {}, wolf: {}}\nquests:\n",
                    quests, NULL);
    throng_quest_zone_destroy(zone);
    zone = make_zone(text, "adaptive-type");
    throng_quest_stored_log copy = {0};
    memcpy(&copy, stored, throng_quest_stored_log_size(stored));
    *stored = copy;
    throng_quest_claims dropped;
    assert_true(throng_quest_board_open(zone, &board));
    assert_true(throng_quest_stored_log_open(zone, stored, &dropped));
    for (uint32_t index = 0; index < dropped.count; index++)
        throng_quest_board_release(zone, &board, &dropped.tasks[index]);
    return dropped.count;
}

/* The raid is turned in, and the howl has one kill. */
static throng_quest_stored_log play_halfway(void)
{
    throng_quest_stored_log stored = {0};
    board = (throng_quest_board){0};
    edit_quests(RAID_QUEST HOWL_QUEST, &stored);
    assert_int_equal(visit(&stored.log, 0), 2);
    hunt(&stored.log, 0, 2);
    hunt(&stored.log, 1, 1);
    assert_non_null(throng_quest_log_turn_in(zone, &stored.log, 0));
    return stored;
}

static void assert_is_halfway(throng_quest_log *log)
{
    assert_int_equal(log->count, 1);
    hunt(log, 0, 1);
    const throng_quest *paid = throng_quest_log_turn_in(zone, log, 0);
    assert_non_null(paid);
    assert_string_equal(paid->name, "howl");
    assert_int_equal(visit(log, 0), 1);
    assert_string_equal(throng_quest_at(zone, tasks[0].quest)->name, "feud");
}

TEST(a_stored_log_follows_quests_that_are_moved_or_renamed)
{
    throng_quest_stored_log stored = play_halfway();
    edit_quests(FEUD_QUEST HOWL_QUEST RAID_QUEST, &stored);
    edit_quests(HOWL_QUEST "  feud: {kill: wolf, region: cave, after: sack}\n"
                           "  sack: {kill: goblin, region: wood, id: RAID}\n",
                &stored);
    assert_is_halfway(&stored.log);
}

TEST(a_quest_that_is_removed_and_put_back_is_not_paid_twice)
{
    throng_quest_stored_log stored = play_halfway();
    assert_int_equal(edit_quests(HOWL_QUEST, &stored), 0);
    edit_quests("  other: {kill: goblin, region: wood}\n" HOWL_QUEST, &stored);
    assert_int_equal(stored.log.done[0] & 3, 0);
    edit_quests(HOWL_QUEST FEUD_QUEST RAID_QUEST, &stored);
    assert_is_halfway(&stored.log);
}

TEST(the_hunt_of_a_removed_quest_gives_up_its_claim)
{
    throng_quest_stored_log stored = play_halfway();
    uint32_t site = stored.log.tasks[0].site;
    assert_int_equal(edit_quests(RAID_QUEST, &stored), 1);
    assert_int_equal(stored.log.count, 0);
    assert_int_equal(board.camps[site].claims, 0);
}

TEST(a_task_that_crosses_a_reordering_skips_no_earlier_quest)
{
    throng_quest_stored_log stored = {0};
    edit_quests(RAID_QUEST FEUD_QUEST, &stored);
    assert_int_equal(ask(1, true), 1);
    edit_quests(FEUD_QUEST RAID_QUEST, &stored);
    assert_false(throng_quest_log_accept(zone, &stored.log, &tasks[0]));
}

TEST(both_versions_of_a_stored_log_open)
{
    static const uint32_t layout = 0x77c920b5;
    const uint32_t samples[2][76] = {
        {1, 1, 1, [10] = layout, 1 << 16 | 1, 1 << 16 | 1, 1},
        {2, 1, 1, [10] = layout, 1 << 16 | 1, 1 << 16 | 1, 1, [74] = 0xfbd00343, 0xb9672249},
    };
    const struct {
        int version;
        const char *quests;
    } cases[] = {
        {1, RAID_QUEST HOWL_QUEST FEUD_QUEST},
        {1, FEUD_QUEST RAID_QUEST HOWL_QUEST "version_1_order: [raid, howl]\n"},
        {2, FEUD_QUEST RAID_QUEST HOWL_QUEST},
    };
    throng_quest_stored_log played = play_halfway();
    assert_int_equal(throng_quest_stored_log_size(&played), sizeof samples[1]);
    assert_memory_equal(&played, samples[1], sizeof samples[1]);
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        play_halfway();
        throng_quest_stored_log stored = {0};
        memcpy(&stored, samples[cases[index].version - 1], sizeof *samples);
        edit_quests(cases[index].quests, &stored);
        assert_is_halfway(&stored.log);
    }
    played.log.version = 3;
    assert_false(throng_quest_stored_log_open(zone, &played, &(throng_quest_claims){0}));
}

TEST(text_agrees_with_its_count_and_is_cut_between_characters)
{
    begin("adaptive-type", 1);
    site_for(HOWL);
    char text[40];
    throng_quest_fill(zone, &tasks[0], throng_quest_at(zone, HOWL)->text, text, sizeof text);
    assert_string_equal(text, "\xc3\x89rd\xc5\x91: 1 wolf");
    throng_quest_fill(zone, &tasks[0], "{place}", text, 6);
    assert_string_equal(text, "\xc3\xa9rd");
    site_for(LETTER);
    throng_quest_fill(zone, &tasks[0], "%s {direction} to {place} {", text, sizeof text);
    assert_string_equal(text, "%s north to the Fort {");
}

static void act_at_random(throng_quest_log *log, rng *random)
{
    uint32_t index = random_below(random, 2);
    bool hunting = index < log->count && log->tasks[index].site != THRONG_QUEST_NONE;
    throng_quest_task claim;
    uint32_t roll = random_below(random, 20);
    if (roll == 0 && throng_quest_log_suspend(log, index, &claim)) {
        throng_quest_board_release(zone, &board, &claim);
    } else if (roll < 6) {
        while (throng_quest_log_turn_in(zone, log, 0))
            continue;
        if (log->done[0] == 3)
            *log = new_log();
        visit(log, 0);
    } else if (hunting && board.camps[log->tasks[index].site].alive) {
        hunt(log, index, 1);
    }
}

TEST(a_quest_that_was_handed_out_can_always_be_finished)
{
    static const char *const models[] = {"adaptive-type", "adaptive-class"};
    for (uint64_t seed = 0; seed < 20; seed++) {
        begin(models[seed % 2], (int)(seed % 3));
        rng random = random_stream(seed, 0);
        throng_quest_log logs[12];
        uint32_t players = 2 + seed / 2;
        for (uint32_t player = 0; player < players; player++)
            logs[player] = new_log();
        for (int second = 0; second < 1500; second++) {
            act_at_random(&logs[random_below(&random, players)], &random);
            step(0, 1);
            uint32_t claims[3] = {0};
            for (const throng_quest_log *log = logs; log < logs + players; log++) {
                for (const throng_quest_task *task = log->tasks; task < log->tasks + log->count;
                     task++) {
                    if (task->site == THRONG_QUEST_NONE)
                        continue;
                    const throng_quest_camp *camp = &board.camps[task->site];
                    assert_true(camp->mob == task->mob && camp->strength >= 2);
                    claims[task->site]++;
                }
            }
            for (size_t site = 0; site < COUNT_OF(claims); site++)
                assert_int_equal(board.camps[site].claims, claims[site]);
        }
        assert_true(board.camps[WEST].serial + board.camps[EAST].serial > 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_aggressive_camp_respawns_in_proportion_to_its_losses),
        cmocka_unit_test(an_aggressive_camp_grows_with_visitors_up_to_the_density),
        cmocka_unit_test(one_kill_each_costs_a_camp_one_mob_however_many_hunt),
        cmocka_unit_test(a_beaten_camp_holds_its_floor_until_nobody_needs_it_and_then_returns),
        cmocka_unit_test(an_adaptive_camp_stays_defeated_and_the_next_is_elsewhere),
        cmocka_unit_test(only_a_low_camp_or_a_new_mob_serves_a_player_who_has_other_work),
        cmocka_unit_test(by_class_a_quest_goes_to_another_mob_of_its_class),
        cmocka_unit_test(a_duplicate_closes_the_old_camp_which_dies_with_its_last_claim),
        cmocka_unit_test(one_quest_is_bound_to_a_medium_camp_before_a_high_one),
        cmocka_unit_test(a_medium_camp_is_joined_before_a_high_one_is_duplicated),
        cmocka_unit_test(with_no_camp_and_no_site_nothing_is_handed_out),
        cmocka_unit_test(a_camp_that_nobody_needs_makes_way_for_a_player_who_would_get_nothing),
        cmocka_unit_test(an_aggressive_camp_follows_a_new_population),
        cmocka_unit_test(a_log_keeps_the_order_and_pays_once),
        cmocka_unit_test(a_changed_zone_suspends_hunts_and_keeps_their_kills),
        cmocka_unit_test(version_1_of_a_stored_log_and_board_still_opens),
        cmocka_unit_test(a_stored_log_follows_quests_that_are_moved_or_renamed),
        cmocka_unit_test(a_quest_that_is_removed_and_put_back_is_not_paid_twice),
        cmocka_unit_test(the_hunt_of_a_removed_quest_gives_up_its_claim),
        cmocka_unit_test(a_task_that_crosses_a_reordering_skips_no_earlier_quest),
        cmocka_unit_test(both_versions_of_a_stored_log_open),
        cmocka_unit_test(text_agrees_with_its_count_and_is_cut_between_characters),
        cmocka_unit_test(a_quest_that_was_handed_out_can_always_be_finished),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    throng_quest_zone_destroy(zone);
    return failures;
}
