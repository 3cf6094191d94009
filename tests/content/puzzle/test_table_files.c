#include "content/puzzle/table_checks.h"

#include "content/puzzle/table.h"

#include <glib/gstdio.h>
#include <unistd.h>

static int make_path(void **path)
{
    return g_close(g_file_open_tmp("throng-table-XXXXXX", (char **)path, NULL), NULL) ? 0 : -1;
}

static int remove_path(void **path)
{
    int status = unlink(*path);
    g_free(*path);
    return status;
}

static throng_puzzle_table *save_fling(const char *path, uint32_t balls)
{
    return table_for(FLING, (throng_puzzle_table_options){.setup.pieces = balls, .path = path});
}

static void write_file(const char *path, const char *bytes, size_t size)
{
    assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                         0600, NULL));
}

static void assert_unreadable(const throng_puzzle_kind *kind, const char *path, const char *cause)
{
    throng_error error;
    assert_null(throng_puzzle_table_open(kind, path, &error));
    assert_int_equal(error.code, THRONG_INVALID);
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
}

static void a_saved_table_opens_the_same(void **path)
{
    throng_puzzle_table_options options = {
        .setup.side = 4, .every_piece_count = true, .path = *path};
    g_autoptr(throng_puzzle_table) built = table_for(LUNAR, options);
    g_autoptr(throng_puzzle_table) opened = throng_puzzle_table_open(LUNAR, *path, NULL);
    assert_non_null(opened);
    for (uint32_t pins = 2; pins <= 16; pins++)
        assert_same_tables(built, opened, pins);
    assert_unreadable(FLING, *path, "is a table for lunar");
}

static void an_interrupted_build_goes_on(void **path)
{
    throng_puzzle_table_destroy(save_fling(*path, 3));
    FILE *file = fopen(*path, "ae");
    assert_non_null(file);
    fputs("the start of a layer that was never finished", file);
    fclose(file);

    g_autoptr(throng_puzzle_table) resumed = save_fling(*path, 4);
    assert_true(resumed->layers[3].mapped && !resumed->layers[4].mapped);
    g_autoptr(throng_puzzle_table) opened = throng_puzzle_table_open(FLING, *path, NULL);
    assert_non_null(opened);
    assert_int_equal(throng_puzzle_table_census(opened, 4)->solvable, 35518);
}

static void a_damaged_table_is_refused(void **path)
{
    throng_puzzle_table_destroy(save_fling(*path, 3));
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(*path, &bytes, &size, NULL));
    const size_t places[] = {20, 50, 85, 130, 140, 200, 2300, size / 2, size - 64};
    for (uint32_t index = 0; index < G_N_ELEMENTS(places); index++) {
        bytes[places[index]] ^= 4;
        write_file(*path, bytes, size);
        assert_unreadable(FLING, *path, "is damaged");
        bytes[places[index]] ^= 4;
    }
    for (size_t kept = 16; kept < size; kept += 997) {
        write_file(*path, bytes, kept);
        assert_unreadable(FLING, *path, "is damaged");
    }
    bytes[12] = 2;
    write_file(*path, bytes, size);
    assert_unreadable(FLING, *path, "format version 2");
}

static void another_file_is_never_overwritten(void **path)
{
    throng_puzzle_table_options options = {.size = sizeof options, .setup.side = 3, .path = *path};
    throng_puzzle_table_destroy(table_for(LUNAR, options));
    throng_error error;
    options.setup.side = 4;
    assert_null(throng_puzzle_table_build(LUNAR, &options, &error));
    assert_contains(error.message, "another size or target");

    write_file(*path, "my notes", 8);
    assert_null(throng_puzzle_table_build(LUNAR, &options, &error));
    assert_contains(error.message, "not a puzzle table");
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(*path, &text, NULL, NULL));
    assert_string_equal(text, "my notes");
}

/* The files were saved in format version 1, and must open in every release. */
TEST(stored_tables_still_open)
{
    g_autoptr(throng_puzzle_table) lunar =
        throng_puzzle_table_open(LUNAR, SOURCE_DIR "/tests/content/puzzle/lunar-v1.table", NULL);
    g_autoptr(throng_puzzle_table) fling =
        throng_puzzle_table_open(FLING, SOURCE_DIR "/tests/content/puzzle/fling-v1.table", NULL);
    assert_true(lunar && fling);
    check_entries(LUNAR, lunar, (throng_puzzle_setup){.side = 5, .pieces = 4}, 500);
    check_entries(FLING, fling, (throng_puzzle_setup){.pieces = 3}, 500);
}

TEST(a_table_that_cannot_fit_is_refused_with_its_size)
{
    throng_puzzle_table_options options = {
        .size = sizeof options, .setup.pieces = 10, .memory_limit_mb = 1000};
    throng_error error;
    assert_null(throng_puzzle_table_build(FLING, &options, &error));
    assert_int_equal(error.code, THRONG_NO_MEMORY);
    assert_contains(error.message, "needs 6.");

    options = (throng_puzzle_table_options){
        .size = sizeof options, .setup.side = 8, .every_piece_count = true};
    assert_null(throng_puzzle_table_build(LUNAR, &options, &error));
    assert_contains(error.message, " EB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_saved_table_opens_the_same, make_path, remove_path),
        cmocka_unit_test_setup_teardown(an_interrupted_build_goes_on, make_path, remove_path),
        cmocka_unit_test_setup_teardown(a_damaged_table_is_refused, make_path, remove_path),
        cmocka_unit_test_setup_teardown(another_file_is_never_overwritten, make_path, remove_path),
        cmocka_unit_test(stored_tables_still_open),
        cmocka_unit_test(a_table_that_cannot_fit_is_refused_with_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
