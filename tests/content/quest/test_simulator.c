/* Behaviour trees, simulated players and the statistics. */
#include "scene.h"

#include "content/quest/sim/behaviour.h"
#include "content/quest/sim/experiment.h"

typedef struct dog {
    int bones;
    char diary[32]; /* A letter for each action, in capitals when resumed. */
} dog;

static void note(dog *rex, char letter, bool resumed)
{
    rex->diary[strlen(rex->diary)] = (char)(resumed ? g_ascii_toupper(letter) : letter);
}

static behaviour_status find_bone(void *agent, __attribute__((unused)) bool resumed)
{
    return ((dog *)agent)->bones ? BEHAVIOUR_DONE : BEHAVIOUR_FAILED;
}

static behaviour_status gnaw(void *agent, bool resumed)
{
    note(agent, 'g', resumed);
    ((dog *)agent)->bones -= resumed;
    return resumed ? BEHAVIOUR_DONE : BEHAVIOUR_RUNNING;
}

static behaviour_status doze(void *agent, bool resumed)
{
    note(agent, 'd', resumed);
    return BEHAVIOUR_RUNNING;
}

static const behaviour eat =
    BEHAVIOUR_NODE(SEQUENCE, BEHAVIOUR_LEAF(find_bone), BEHAVIOUR_LEAF(gnaw));
static const behaviour eat_all = BEHAVIOUR_NODE(LOOP, &eat);
static const behaviour eat_or_doze = BEHAVIOUR_NODE(PRIORITY, &eat, BEHAVIOUR_LEAF(doze));

TEST(a_loop_repeats_a_sequence_until_it_fails)
{
    dog rex = {2};
    uint64_t path = 0;
    assert_int_equal(behaviour_tick(&eat_all, &rex, &path), BEHAVIOUR_RUNNING);
    assert_int_equal(behaviour_tick(&eat_all, &rex, &path), BEHAVIOUR_RUNNING);
    assert_int_equal(behaviour_tick(&eat_all, &rex, &path), BEHAVIOUR_DONE);
    assert_string_equal(rex.diary, "gGgG");
    assert_int_equal(path, 0);
}

TEST(a_higher_priority_interrupts_a_lower_which_then_starts_afresh)
{
    dog rex = {0};
    uint64_t path = 0;
    for (int tick = 0; tick < 5; tick++) {
        rex.bones += tick == 2;
        behaviour_tick(&eat_or_doze, &rex, &path);
    }
    assert_string_equal(rex.diary, "dDgGd");
}

/* The near camp is 100 m from the hub, and the far one, which pays more, 300 m. */
static const char valley[] =
    "rules: {speed: 10, fight_seconds: 4, talk_seconds: 5, kills: 3, population: 4, floor: 2,\n"
    "        density: 100, mobs_per_visitor: 0, ramp_seconds: 100}\n"
    "hubs: {inn: {at: [0, 0]}}\n"
    "regions: {near: {area: [99, -1, 101, 1]}, far: {area: [299, -1, 301, 1]}}\n"
    "mobs: {rat: {}, bat: {}}\n"
    "quests:\n"
    "  rats: {kill: rat, region: near, reward: 1}\n"
    "  bats: {kill: bat, region: far, reward: 2}\n";

static quest_result measure(quest_condition condition, uint32_t threads)
{
    quest_result result;
    quest_experiment(&condition, 1, &(quest_workers){threads}, &result);
    return result;
}

TEST(a_lone_player_takes_the_time_that_their_choices_add_up_to)
{
    throng_quest_zone *zone = make_zone(valley, "aggressive");
    /* Both talk three times and fight six. By distance: near, hub, far, hub. By reward: far, hub,
       near, hub. They log in about 1.3 s from the hub. */
    const double expected = 1.3 + 3 * 5 + 6 * 4 + 80;
    for (quest_choice choice = CHOICE_DISTANCE; choice <= CHOICE_REWARD; choice++) {
        quest_result lone = measure((quest_condition){zone, 1, 60, 2, choice}, 1);
        assert_float_equal(lone.of[MEASURE_SECONDS].mean, expected, 1.5);
        assert_float_equal(lone.of[MEASURE_FINISHED].mean, 3600 / expected - 0.5, 1);
        assert_true(lone.of[MEASURE_FRUSTRATION].mean == 0);
        assert_true(lone.of[MEASURE_COMPLETENESS].mean == 1);
    }
    throng_quest_zone_destroy(zone);
}

typedef struct census {
    uint32_t first_hunts[2], halfway, at_end;
} census;

static void count(void *context, const quest_run *run)
{
    census *seen = context;
    *(run->now < 50 ? &seen->halfway : &seen->at_end) = run->player_count;
    for (const quest_player *player = run->players; player < run->players + run->player_count;
         player++) {
        if (run->now == player->joined + 9)
            seen->first_hunts[player->site]++;
    }
}

TEST(players_ramp_up_and_choose_as_they_are_told)
{
    throng_quest_zone *zone = make_zone(valley, "aggressive");
    static const double share_near[] = {0.5, 1, 0, 0.5};
    for (quest_choice choice = 0; choice <= CHOICE_MIXED; choice++) {
        census seen = {0};
        quest_run_trial(&(quest_condition){zone, 200, 2, 1, choice}, 0, count, &seen);
        assert_true(seen.halfway == 100 && seen.at_end == 200);
        assert_float_equal(seen.first_hunts[0] / 200.0, share_near[choice], 0.12);
    }
    throng_quest_zone_destroy(zone);
}

TEST(a_crowd_finishes_no_faster_than_mobs_spawn)
{
    throng_quest_zone *zone = make_zone(valley, "aggressive");
    quest_result crowd = measure((quest_condition){zone, 30, 60, 1}, 1);
    /* Each of 4 mobs takes 20 s to return and 4 s to kill, and a player needs 3 from each camp. */
    double supply = 3600.0 * 4 / 24 / 3;
    assert_in_range(crowd.of[MEASURE_FINISHED].mean, 0.85 * supply, supply);
    assert_true(crowd.of[MEASURE_FRUSTRATION].mean > 0.6);
    throng_quest_zone_destroy(zone);
}

TEST(the_result_depends_on_the_seed_and_not_on_the_threads)
{
    throng_quest_zone *zone = make_zone(valley, "adaptive-class");
    quest_condition condition = {zone, 10, 10, 6, .seed = 7};
    quest_result one = measure(condition, 1);
    quest_result three = measure(condition, 3);
    assert_memory_equal(&one, &three, sizeof one);
    condition.seed++;
    quest_result other = measure(condition, 3);
    assert_memory_not_equal(&one, &other, sizeof one);
    throng_quest_zone_destroy(zone);
}

TEST(capacity_is_where_frustration_crosses_the_limit)
{
    throng_quest_zone *zone = make_zone(valley, "aggressive");
    quest_condition condition = {zone, 0, 10, 2};
    condition.players = quest_find_capacity(condition, 0.3, 1000, &(quest_workers){1});
    assert_true(measure(condition, 1).of[MEASURE_FRUSTRATION].mean <= 0.3);
    condition.players++;
    assert_true(measure(condition, 1).of[MEASURE_FRUSTRATION].mean > 0.3);
    assert_int_equal(quest_find_capacity(condition, 1, 5, &(quest_workers){1}), 5);
    throng_quest_zone_destroy(zone);
}

TEST(intervals_follow_student)
{
    quest_tally trials[10];
    for (int trial = 0; trial < 10; trial++)
        trials[trial] = (quest_tally){.players = 1, .finished = trial + 1};
    /* The deviation of 1 to 10 is 3.02765, and t is 2.262. */
    quest_estimate finished = quest_summarise(trials, 10).of[MEASURE_FINISHED];
    assert_float_equal(finished.mean, 5.5, 1e-9);
    assert_float_equal(finished.high - finished.mean, 2.262 * 3.02765 / sqrt(10), 0.005);
    assert_true(isnan(quest_summarise(trials, 1).of[MEASURE_FINISHED].low));
    assert_true(isnan(quest_summarise(&(quest_tally){1}, 1).of[MEASURE_SECONDS].mean));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_repeats_a_sequence_until_it_fails),
        cmocka_unit_test(a_higher_priority_interrupts_a_lower_which_then_starts_afresh),
        cmocka_unit_test(a_lone_player_takes_the_time_that_their_choices_add_up_to),
        cmocka_unit_test(players_ramp_up_and_choose_as_they_are_told),
        cmocka_unit_test(a_crowd_finishes_no_faster_than_mobs_spawn),
        cmocka_unit_test(the_result_depends_on_the_seed_and_not_on_the_threads),
        cmocka_unit_test(capacity_is_where_frustration_crosses_the_limit),
        cmocka_unit_test(intervals_follow_student),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
