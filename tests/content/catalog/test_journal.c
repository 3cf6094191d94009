/* Several connections to one journal, against a model of what was committed. */
#include "base/random.h"
#include "content/catalog/records.h"
#include "test.h"

#include <glib/gstdio.h>

enum { CONNECTIONS = 3, PUZZLES = 60, PLAYERS = 4, MARKS = 40, TRANSACTIONS = 1200 };

typedef struct model {
    int64_t served[PUZZLES + 1];
    bool has_met[PLAYERS + 1][MARKS + 1];
} model;

static catalog *open_in(const char *folder)
{
    catalog *library = catalog_open(&(catalog_options){.folder = folder}, NULL);
    assert_non_null(library);
    return library;
}

static void remove_catalog(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "catalog.db", NULL);
    g_unlink(path);
    g_rmdir(folder);
}

static void serve_once(catalog *library, int64_t puzzle)
{
    puzzle_results results = results_read(library, puzzle);
    results.served++;
    results_save(library, puzzle, &results);
}

static void change_some(catalog *library, model *truth, rng *random)
{
    for (uint64_t changes = 1 + random_below(random, 3); changes > 0; changes--) {
        int64_t puzzle = 1 + (int64_t)random_below(random, PUZZLES);
        serve_once(library, puzzle);
        truth->served[puzzle]++;
    }
    if (!random_chance(random, 0.1))
        return;
    int64_t player = 1 + (int64_t)random_below(random, PLAYERS);
    int64_t mark = 1 + (int64_t)random_below(random, MARKS);
    player_note_met(library, player, mark);
    truth->has_met[player][mark] = true;
}

static void assert_agrees(catalog *library, const model *truth, int64_t player)
{
    for (int64_t puzzle = 1; puzzle <= PUZZLES; puzzle++)
        assert_int_equal(results_read(library, puzzle).served, truth->served[puzzle]);
    id_map listed = {0};
    player_list_met(library, player, 1, MARKS, &listed);
    for (int64_t mark = 1; mark <= MARKS; mark++) {
        bool has_met = truth->has_met[player][mark];
        assert_int_equal(player_has_met(library, player, mark), has_met);
        assert_int_equal(id_map_get(&listed, mark) != NULL, has_met && mark < MARKS);
    }
    free(listed.entries);
}

static int64_t number_of(catalog *library, const char *sql)
{
    catalog_begin(library, STORE_READ);
    int64_t number = catalog_read_number(STORE_QUERY(library->kept, sql));
    assert_true(catalog_commit(library, NULL));
    return number;
}

TEST(connections_agree_through_failures_restarts_and_long_absences)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    catalog *libraries[CONNECTIONS];
    for (int index = 0; index < CONNECTIONS; index++)
        libraries[index] = open_in(folder);
    rng random = random_stream(1, 0);
    model truth = {0};
    for (int turn = 0; turn < TRANSACTIONS; turn++) {
        /* The last one comes so seldom that the journal has been trimmed past it. */
        uint64_t which = turn % 250 == 0 ? CONNECTIONS - 1 : random_below(&random, CONNECTIONS - 1);
        if (random_chance(&random, 0.02)) {
            catalog_close(libraries[which]);
            libraries[which] = open_in(folder);
        }
        catalog *library = libraries[which];
        catalog_begin(library, STORE_WRITE);
        assert_agrees(library, &truth, 1 + turn % PLAYERS);
        model changed = truth;
        change_some(library, &changed, &random);
        if (random_chance(&random, 0.03))
            STORE_RUN(library->kept, "INSERT INTO nowhere VALUES (1)");
        if (catalog_commit(library, NULL))
            truth = changed;
    }
    assert_in_range(number_of(*libraries, "SELECT count(*) FROM catalog_journal"), 1, 250);

    int64_t served = 0;
    for (int puzzle = 1; puzzle <= PUZZLES; puzzle++)
        served += truth.served[puzzle];
    assert_true(number_of(*libraries, "SELECT sum(served) FROM catalog_results") < served);
    assert_true(catalog_settle(*libraries, NULL));
    assert_int_equal(number_of(*libraries, "SELECT sum(served) FROM catalog_results"), served);
    for (int index = 0; index < CONNECTIONS; index++)
        catalog_close(libraries[index]);
    remove_catalog(folder);
}

static void serve_three(catalog *library, int64_t first)
{
    catalog_begin(library, STORE_WRITE);
    for (int64_t puzzle = first; puzzle < first + 3; puzzle++)
        serve_once(library, puzzle);
    assert_true(catalog_commit(library, NULL));
}

TEST(memory_follows_a_store_that_lost_its_last_commit)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    catalog *first = open_in(folder);
    catalog *second = open_in(folder);
    serve_three(first, 1);
    store_begin(second->kept, STORE_WRITE);
    STORE_RUN(second->kept, "DELETE FROM catalog_journal");
    STORE_RUN(second->kept, "DELETE FROM catalog_results");
    assert_true(store_commit(second->kept, NULL));
    serve_three(second, 7); /* Its entry has the number of the lost one. */

    catalog_begin(first, STORE_READ);
    assert_agrees(first, &(model){.served = {[7] = 1, [8] = 1, [9] = 1}}, 1);
    assert_true(catalog_commit(first, NULL));
    catalog_close(first);
    catalog_close(second);
    remove_catalog(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(connections_agree_through_failures_restarts_and_long_absences),
        cmocka_unit_test(memory_follows_a_store_that_lost_its_last_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
