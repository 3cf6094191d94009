/* One suite for both engines. With a URL as its argument it tests PostgreSQL. */
#include "platform/store/store.h"
#include "test.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <pthread.h>

#define FIRST_STEP "CREATE TABLE notes (id BIGSERIAL PRIMARY KEY, words TEXT UNIQUE, number BIGINT)"
#define SECOND_STEP                                                                                \
    "ALTER TABLE notes ADD COLUMN share DOUBLE PRECISION; ALTER TABLE notes ADD COLUMN raw BYTEA;" \
    "CREATE TABLE pairs (a BIGINT, b BIGINT, PRIMARY KEY (a, b)) WITHOUT ROWID"

static store_options place = {.component = "test"};
static const char *const both_steps[] = {FIRST_STEP, SECOND_STEP, NULL};

static store *open_with(const char *const *steps, throng_error *error)
{
    store_options options = place;
    options.migrations = steps;
    return store_open(&options, error);
}

static int64_t number_of(store *kept, const char *words)
{
    store_begin(kept, STORE_READ);
    store_rows *rows =
        STORE_QUERY(kept, "SELECT number FROM notes WHERE words = $1", sql_text(words));
    int64_t number = store_next(rows) ? store_integer(rows, 0) : -1;
    assert_true(store_commit(kept, NULL));
    return number;
}

static void add_note(store *kept, const char *words, int64_t number)
{
    STORE_RUN(kept, "INSERT INTO notes (number, words) VALUES ($2, $1)", sql_text(words),
              sql_integer(number));
}

TEST(migrations_run_once_keep_data_and_never_half_apply)
{
    throng_error error;
    store *kept = open_with((const char *const[]){FIRST_STEP, NULL}, &error);
    assert_non_null(kept);
    store_begin(kept, STORE_WRITE);
    add_note(kept, "old", 7);
    assert_true(store_commit(kept, NULL));
    store_close(kept);

    assert_null(
        open_with((const char *const[]){FIRST_STEP, SECOND_STEP "; NONSENSE", NULL}, &error));
    assert_contains(error.message, "NONSENSE");
    kept = open_with(both_steps, &error);
    assert_int_equal(number_of(kept, "old"), 7);
    store_close(kept);

    assert_null(open_with((const char *const[]){FIRST_STEP, NULL}, &error));
    assert_contains(error.message, "version 2, and this release knows only 1");
}

TEST(values_come_back_as_they_went_in)
{
    const char *words = "Zoë'); DROP TABLE notes; -- $1";
    const uint8_t raw[] = {0, 255, '\\', 0};
    store *kept = open_with(both_steps, NULL);
    store_begin(kept, STORE_WRITE);
    const char *insert = "INSERT INTO notes (words, number, share, raw) VALUES ($1, $2, $3, $4)";
    STORE_RUN(kept, insert, sql_text(NULL), sql_integer(1), sql_real(0), sql_blob(NULL, 0));
    assert_int_equal(STORE_RUN(kept, insert, sql_text(words), sql_integer(INT64_MIN),
                               sql_real(0.1 + 0.2), sql_blob(raw, sizeof raw)),
                     1);
    store_rows *rows = STORE_QUERY(
        kept, "SELECT words, number, share, raw, share > 0 FROM notes ORDER BY id DESC LIMIT 2");
    assert_true(store_next(rows));
    assert_string_equal(store_text(rows, 0), words);
    assert_true(store_integer(rows, 1) == INT64_MIN && store_real(rows, 2) == 0.1 + 0.2);
    assert_int_equal(store_blob(rows, 3).left, sizeof raw);
    assert_memory_equal(store_blob(rows, 3).at, raw, sizeof raw);
    assert_int_equal(store_integer(rows, 4), 1);
    assert_true(store_next(rows));
    assert_true(store_is_null(rows, 0) && !store_is_null(rows, 3));
    assert_int_equal(store_blob(rows, 3).left, 0);
    assert_false(store_next(rows));
    assert_true(store_commit(kept, NULL));
    store_close(kept);
}

TEST(a_failed_statement_undoes_its_transaction_and_no_other)
{
    throng_error error;
    store *kept = open_with(both_steps, NULL);
    store_begin(kept, STORE_WRITE);
    add_note(kept, "twice", 1);
    add_note(kept, "twice", 2);
    add_note(kept, "after", 3);
    assert_false(store_next(STORE_QUERY(kept, "SELECT 1")));
    assert_false(store_commit(kept, &error));
    assert_contains(error.message, "words");
    store_begin(kept, STORE_WRITE);
    add_note(kept, "abandoned", 4);
    store_abandon(kept);
    assert_int_equal(number_of(kept, "twice"), -1);
    assert_int_equal(number_of(kept, "after"), -1);
    assert_int_equal(number_of(kept, "abandoned"), -1);
    store_close(kept);
}

TEST(a_statement_runs_once_and_a_reader_cannot_write)
{
    throng_error error;
    store *kept = open_with(both_steps, NULL);
    store_begin(kept, STORE_WRITE);
    store_rows *added = STORE_QUERY(kept, "INSERT INTO notes (number) VALUES (99) RETURNING id");
    assert_true(store_next(added));
    assert_false(store_next(added));
    assert_false(store_next(added));
    assert_int_equal(STORE_RUN(kept, "DELETE FROM notes WHERE number = 99"), 1);
    assert_true(store_commit(kept, NULL));
    store_begin(kept, STORE_READ);
    add_note(kept, "read", 1);
    assert_false(store_commit(kept, &error));
    assert_contains(error.message, "read-only transaction");
    store_close(kept);
}

static void *count_to_twenty(void *unused)
{
    store *kept = open_with(both_steps, NULL);
    for (int turn = 0; turn < 20; turn++) {
        store_begin(kept, STORE_WRITE);
        store_rows *rows = STORE_QUERY(kept, "SELECT number FROM notes WHERE words = 'count'");
        int64_t number = store_next(rows) ? store_integer(rows, 0) : 0;
        STORE_RUN(kept,
                  "INSERT INTO notes (words, number) VALUES ('count', $1) "
                  "ON CONFLICT (words) DO UPDATE SET number = $1",
                  sql_integer(number + 1));
        store_commit(kept, NULL);
    }
    store_close(kept);
    return unused;
}

TEST(writers_take_turns)
{
    pthread_t other;
    pthread_create(&other, NULL, count_to_twenty, NULL);
    count_to_twenty(NULL);
    pthread_join(other, NULL);
    store *kept = open_with(both_steps, NULL);
    assert_int_equal(number_of(kept, "count"), 40);
    store_close(kept);
}

/* PostgreSQL loses its connection, and SQLite runs out of room. */
TEST(it_goes_on_after_a_mishap)
{
    throng_error error;
    store *kept = open_with(both_steps, NULL);
    assert_int_equal(number_of(kept, "old"), 7);
    g_autofree char *long_words = g_strnfill(1 << 20, 'a');
    store_begin(kept, STORE_WRITE);
    STORE_RUN(kept, "DELETE FROM notes");
    store_run(kept,
              place.url ? "SELECT pg_terminate_backend(pg_backend_pid())"
                        : "PRAGMA max_page_count = 1",
              &(sql_value){SQL_END});
    add_note(kept, long_words, 1);
    assert_false(store_commit(kept, &error));
    assert_contains(error.message, place.url ? "terminating connection" : "disk is full");
    assert_int_equal(number_of(kept, "old"), 7);
    store_close(kept);
}

TEST(a_wrong_place_is_named)
{
    throng_error error;
    assert_null(store_open(&(store_options){"mysql://x", NULL, "test", both_steps}, &error));
    assert_contains(error.message, "postgres://");
    assert_null(store_open(&(store_options){NULL, "/dev/null/x", "test", both_steps}, &error));
    assert_contains(error.message, "/dev/null/x/test.db");
    assert_null(store_open(
        &(store_options){"postgres://me:100%secret@127.0.0.1/x", NULL, "test", both_steps},
        &error));
    assert_contains(error.message, "%25");
    assert_null(strstr(error.message, "secret"));
}

/* postgres.test.mjs makes these databases. */
static void expect_refusal(const char *database, const char *cause)
{
    throng_error error;
    g_autofree char *url = g_strdup_printf("%s?dbname=%s", place.url, database);
    assert_null(store_open(&(store_options){url, NULL, "test", both_steps}, &error));
    assert_contains(error.message, cause);
}

TEST(a_database_that_could_not_save_is_refused)
{
    expect_refusal("latin", "ENCODING 'UTF8'");
    expect_refusal("frozen", "session is read-only");
}

TEST(a_writer_that_freezes_loses_its_turn)
{
    store *frozen = open_with(both_steps, NULL);
    store *other = open_with(both_steps, NULL);
    store_begin(frozen, STORE_WRITE);
    add_note(frozen, "frozen", 1);
    store_rows *patience = STORE_QUERY(frozen, "SHOW idle_in_transaction_session_timeout");
    assert_true(store_next(patience));
    assert_string_equal(store_text(patience, 0), "30s");
    STORE_RUN(frozen, "SET LOCAL idle_in_transaction_session_timeout = '50ms'");
    store_begin(other, STORE_WRITE);
    assert_true(store_commit(other, NULL));
    assert_false(store_commit(frozen, NULL));
    assert_int_equal(number_of(frozen, "frozen"), -1);
    store_close(frozen);
    store_close(other);
}

int main(int count, char **arguments)
{
    g_autofree char *folder = g_dir_make_tmp("throng-store-XXXXXX", NULL);
    g_autofree char *file = g_build_filename(folder, "test.db", NULL);
    place.folder = folder;
    place.url = count > 1 ? arguments[1] : NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(migrations_run_once_keep_data_and_never_half_apply),
        cmocka_unit_test(values_come_back_as_they_went_in),
        cmocka_unit_test(a_failed_statement_undoes_its_transaction_and_no_other),
        cmocka_unit_test(a_statement_runs_once_and_a_reader_cannot_write),
        cmocka_unit_test(writers_take_turns),
        cmocka_unit_test(it_goes_on_after_a_mishap),
        cmocka_unit_test(a_wrong_place_is_named),
    };
    const struct CMUnitTest postgres_tests[] = {
        cmocka_unit_test(a_database_that_could_not_save_is_refused),
        cmocka_unit_test(a_writer_that_freezes_loses_its_turn),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (place.url)
        failures += cmocka_run_group_tests(postgres_tests, NULL, NULL);
    g_remove(file);
    g_remove(folder);
    return failures;
}
