#include "test.h"

#include "base/yaml.h"

#include <glib.h>

static void assert_refused(const char *text, const char *complaint)
{
    throng_error error;
    assert_null(yaml_read_text("a.yaml", text, strlen(text), &error));
    assert_contains(error.message, complaint);
}

TEST(values_keep_their_lines_and_aliases_expand)
{
    const char *text =
        "\xef\xbb\xbf# A title\r\n---\r\nfirst: &pair [1, 2.5]\r\n\r\nagain: *pair\r\n"
        "count: 2x\r\nopen: Yes\r\n";
    yaml_value *root = yaml_read_text("a.yaml", text, strlen(text), NULL);
    double pair[2];
    assert_true(yaml_to_numbers(yaml_find(root, "again"), 2, 0, 10, pair, NULL));
    assert_true(pair[0] == 1 && pair[1] == 2.5);
    bool open = false;
    assert_true(yaml_to_bool(yaml_find(root, "open"), &open, NULL) && open);

    throng_error error;
    uint32_t count = 7;
    assert_true(yaml_to_count(yaml_find(root, "absent"), 0, 9, &count, NULL));
    assert_false(yaml_to_count(yaml_find(root, "count"), 0, 9, &count, &error));
    assert_int_equal(count, 7);
    assert_contains(error.message, "a.yaml:6: count is '2x'");
    assert_false(yaml_expect_keys(root, (const char *[]){"first", "agian", NULL}, &error));
    assert_contains(error.message, "a.yaml:5: unknown key 'again' in the file; did you mean");
    yaml_free(root);
}

TEST(null_is_blank_unless_it_is_quoted)
{
    const char *text = "blank: [null, ~, Null, NULL, !!null '']\n"
                       "text: ['null', \"~\", !!str null, nul, nULL]\n";
    yaml_value *root = yaml_read_text("a.yaml", text, strlen(text), NULL);
    for (uint32_t index = 0; index < 5; index++) {
        const yaml_value *blank = yaml_find(root, "blank")->items[index];
        assert_int_equal(blank->kind, YAML_BLANK);
        assert_string_equal(blank->text, "");
        assert_true(yaml_expect(blank, YAML_LIST, NULL) && yaml_expect(blank, YAML_MAP, NULL));
        throng_error error;
        const char *word = NULL;
        assert_false(yaml_to_text(blank, &word, &error));
        assert_contains(error.message, "a.yaml:1: blank is blank or null");
        assert_true(yaml_to_text(yaml_find(root, "text")->items[index], &word, NULL));
    }
    yaml_free(root);
}

TEST(broken_files_are_refused_by_line)
{
    assert_refused("a: 1\nb: 2\na: 3\n", "a.yaml:3: 'a' is already on line 1");
    assert_refused("a:\n\tb: 2\n", "a.yaml:2:");
    assert_refused("a:\n\tb: 2\n", "replace this line's tabs");
    assert_refused("a:\u00a01\nb: 2\n", "a.yaml:1: mapping values are not allowed in this context; "
                                        "replace this line's no-break spaces");
    assert_refused("a: &a {x: 1}\nb: {<<: *a}\n", "a.yaml:2: '<<' does not merge");
    assert_refused("a: &loop [*loop]\n", "no anchor '&loop'");
    assert_refused("a: 1\n---\nb: 2\n", "a second document");
    assert_refused("a: caf\xe9\n", "save the file as UTF-8");
}

TEST(depth_and_alias_growth_are_bounded)
{
    g_autofree char *brackets = g_strnfill(1000, '[');
    assert_refused(brackets, "nested more than 32 deep");
    g_autoptr(GString) text = g_string_new("k0: &k0 [x, x, x, x]\n");
    for (int level = 1; level < 25; level++)
        g_string_append_printf(text, "k%d: &k%d [*k%d, *k%d, *k%d]\n", level, level, level - 1,
                               level - 1, level - 1);
    assert_refused(text->str, "more than 500000 values");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_keep_their_lines_and_aliases_expand),
        cmocka_unit_test(null_is_blank_unless_it_is_quoted),
        cmocka_unit_test(broken_files_are_refused_by_line),
        cmocka_unit_test(depth_and_alias_growth_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
