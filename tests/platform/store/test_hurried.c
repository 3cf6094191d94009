/* A hurried SQLite, whose log another thread copies. */
#include "platform/store/store.h"
#include "test.h"

#include <glib.h>
#include <glib/gstdio.h>

enum { ROW_BYTES = 1 << 20, ROWS_TO_FILL_THE_LOG = 34, PATIENCE_MS = 120000 };

static void add_row(store *kept, size_t size)
{
    static const uint8_t bytes[ROW_BYTES];
    store_begin(kept, STORE_WRITE);
    STORE_RUN(kept, "INSERT INTO loads VALUES ($1)", sql_blob(bytes, size));
    assert_true(store_commit(kept, NULL));
}

static int64_t size_of(const char *path)
{
    GStatBuf facts;
    return g_stat(path, &facts) == 0 ? facts.st_size : 0;
}

TEST(a_full_log_reaches_the_database_with_no_further_commit)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "hurried.db", NULL);
    store_options options = {NULL, folder, "hurried",
                             (const char *[]){"CREATE TABLE loads (bytes BYTEA)", NULL}, true};
    store *kept = store_open(&options, NULL);
    assert_non_null(kept);
    for (int row = 0; row < ROWS_TO_FILL_THE_LOG; row++)
        add_row(kept, ROW_BYTES);
    for (int waited_ms = 0; size_of(path) < 30 * ROW_BYTES; waited_ms += 10) {
        assert_true(waited_ms < PATIENCE_MS);
        g_usleep(10000);
    }
    add_row(kept, 1);
    store_close(kept);

    kept = store_open(&options, NULL);
    store_begin(kept, STORE_READ);
    store_rows *total = STORE_QUERY(kept, "SELECT sum(length(bytes)) FROM loads");
    assert_true(store_next(total));
    assert_int_equal(store_integer(total, 0), ROWS_TO_FILL_THE_LOG * ROW_BYTES + 1);
    assert_true(store_commit(kept, NULL));
    store_close(kept);
    g_unlink(path);
    g_rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_log_reaches_the_database_with_no_further_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
