/* Reading zone files, and what is said about their mistakes. */
#include "scene.h"

#include "base/memory.h"

#include <glib.h>

/* Quests begin on line 9. */
static const char heading[] = "hubs:\n"
                              "  inn: {at: [0, 0]}\n"
                              "  fort: {at: [0, 90]}\n"
                              "regions:\n"
                              "  wood: {area: [0, 0, 100, 80], split: true}\n"
                              "mobs:\n"
                              "  wolf: {plural: wolves}\n"
                              "quests:\n";

#define HUNT "hub: inn, kill: wolf, region: wood"

static void collect(void *text, const throng_quest_problem *problem)
{
    g_string_append_printf(text, "%u%s: %s\n", problem->line, problem->warning ? " warning" : "",
                           problem->message);
}

/* `expected` has a line for the start of each problem. */
static void expect(const char *quests, const char *expected)
{
    g_autofree char *text = g_strconcat(heading, quests, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    throng_quest_zone_options options = {sizeof options, .text = text, .text_size = strlen(text),
                                         .problem = collect, .context = found};
    throng_quest_zone_destroy(throng_quest_zone_create(&options, NULL));
    g_auto(GStrv) said = g_strsplit(g_strchomp(found->str), "\n", 0);
    g_auto(GStrv) wanted = g_strsplit(expected, "\n", 0);
    if (g_strv_length(said) != g_strv_length(wanted))
        fail_msg("the problems were:\n%s", found->str);
    for (int line = 0; wanted[line]; line++) {
        if (!g_str_has_prefix(said[line], wanted[line]))
            fail_msg("\"%s\" is not \"%s\"", said[line], wanted[line]);
    }
}

TEST(every_unknown_name_is_reported_with_its_line)
{
    expect("  a: {hub: in, kill: wolf, region: wood}\n"
           "  b:\n"
           "    hub: inn\n"
           "    kill: wlof\n"
           "    region: moor\n"
           "    after: [a, z]\n"
           "    rewards: 5\n"
           "  c: {hub: inn, deliver: port, text: '{plaec}'}\n",
           "9: unknown hub 'in'; did you mean 'inn'?\n"
           "12: unknown mob 'wlof'; did you mean 'wolf'?\n"
           "13: unknown region 'moor'\n"
           "14: unknown quest 'z'\n"
           "15: unknown key 'rewards' in b; did you mean 'reward'?\n"
           "16: unknown hub 'port'\n"
           "16: unknown slot '{plaec}'; did you mean 'place'?");
}

TEST(a_cycle_is_reported_once_and_so_is_what_waits_for_it)
{
    expect("  z: {" HUNT ", after: b}\n"
           "  a: {" HUNT ", after: b}\n"
           "  b: {" HUNT ", after: c}\n"
           "  c: {" HUNT ", after: a}\n"
           "  d: {" HUNT ", after: d}\n",
           "9: nobody can reach 'z': it comes after 'b'\n"
           "10: the order is a cycle: a after b after c after a;\n"
           "13: the order is a cycle: d after d;");
}

TEST(a_hub_needs_a_delivery_that_can_be_done)
{
    expect("  a: {hub: fort, kill: wolf, region: wood}\n"
           "  b: {hub: inn, deliver: fort, after: a}\n",
           "9: nobody can reach 'a': no delivery\n"
           "10: nobody can reach 'b': it comes after 'a'");
    expect("  a: {hub: fort, kill: wolf, region: wood}\n"
           "  b: {hub: inn, deliver: fort}\n",
           "");
}

TEST(half_a_split_region_must_hold_its_quests)
{
    expect("  a: {" HUNT ", count: 16}\n", "");
    expect("  a: {" HUNT ", count: 17}\n",
           "5: region 'wood' is too small: a camp there holds 16 mobs, and 'a' on line 9 has a "
           "count of 17");
}

TEST(text_that_would_be_wrong_after_rebinding_earns_a_warning)
{
    expect("  a: {" HUNT ", title: Wolves!, text: 'A werewolf in the wood'}\n",
           "9 warning: the title says 'wolves'\n"
           "9 warning: the text says 'wood'");
    expect("  a: {" HUNT "}\n  b: {hub: inn, deliver: fort, count: 2, text: '{mobs}'}\n",
           "10: 'b' is a delivery; remove 'count'\n"
           "10: a delivery has no {mobs}");
}

TEST(names_may_be_typed_in_any_case)
{
    expect("  First: {hub: INN, kill: Wolf, region: Wood, after: []}\n  b: {" HUNT
           ", after: first}\n",
           "");
    expect("  a: {" HUNT "}\n  A: {" HUNT "}\n", "10: 'A' is already on line 9");
}

TEST(what_is_no_zone_gets_one_clear_error)
{
    static const char *const cases[][2] = {
        {"", "zone.yaml:1: the zone has no hub"},
        {"- a\n", "zone.yaml:1: the file is a list"},
        {"hubs: [\n", "zone.yaml:2: did not find"},
        {"\xff", "zone.yaml: byte 0"},
        {"version: 2\n", "zone.yaml:1: version is 2"},
        {"hubs: {a: 1}\nquests: {b: [2]}\nvariants: 3", "zone.yaml:1: a is '1'"},
        {"hubs: {a: {at: [0, 0]}}\nquests: {b: {kill: c}}", "zone.yaml:2: unknown mob 'c'"},
        {"rules: {floor: 2.5}\nhubs: {a: {}}\nquests: {b: {}}", "zone.yaml:1: floor is 2.5"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        throng_error error;
        assert_null(try_zone(cases[index][0], NULL, &error));
        assert_contains(error.message, cases[index][1]);
    }
}

TEST(a_zone_may_fill_its_limit_of_quests_but_not_pass_it)
{
    g_autoptr(GString) quests = g_string_new("  q0: {" HUNT "}\n");
    for (int quest = 1; quest < THRONG_QUEST_MAX_QUESTS; quest++)
        g_string_append_printf(quests, "  q%d: {" HUNT ", after: q0}\n", quest);
    g_autofree char *text = g_strconcat(heading, quests->str, NULL);
    throng_quest_zone *zone = make_zone(text, "aggressive");
    throng_quest_log log = {.done = {1}};
    throng_quest_board board = {0};
    throng_quest_request request;
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
    assert_true(throng_quest_log_open(zone, &log) && throng_quest_board_open(zone, &board));
    assert_true(throng_quest_log_request(zone, &log, 0, &request));
    assert_int_equal(throng_quest_board_assign(zone, &board, &request, tasks), COUNT_OF(tasks));
    for (size_t index = 0; index < COUNT_OF(tasks); index++)
        assert_true(throng_quest_log_accept(zone, &log, &tasks[index]));
    assert_false(throng_quest_log_request(zone, &log, 0, &request));
    throng_quest_zone_destroy(zone);

    expect("  a: {" HUNT "}\n  b: {" HUNT ", id: A}\n", "10: logs could not tell 'b' from 'a'");
    expect(g_string_append(quests, "  last: {" HUNT "}\n")->str, "265: more than 256 quests");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_unknown_name_is_reported_with_its_line),
        cmocka_unit_test(a_cycle_is_reported_once_and_so_is_what_waits_for_it),
        cmocka_unit_test(a_hub_needs_a_delivery_that_can_be_done),
        cmocka_unit_test(half_a_split_region_must_hold_its_quests),
        cmocka_unit_test(text_that_would_be_wrong_after_rebinding_earns_a_warning),
        cmocka_unit_test(names_may_be_typed_in_any_case),
        cmocka_unit_test(what_is_no_zone_gets_one_clear_error),
        cmocka_unit_test(a_zone_may_fill_its_limit_of_quests_but_not_pass_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
