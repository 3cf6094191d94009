/* A clerk and the store together, against a plain array. With a URL as its argument it tests
   PostgreSQL. */
#include "test.h"

#include "base/random.h"
#include "cluster/tables/clerk.h"
#include "cluster/tables/tables.h"
#include "model/schema/tools.h"
#include "platform/store/backup.h"

#include <glib/gstdio.h>
#include <math.h>

#define FIELDS                                                                                     \
    "zone: i16, name: {type: string, max: 39}, weight: float, kind: kind, big: i64, "              \
    "tags: {type: list, of: {type: u8, max: 9}, max: 2}, raw: {type: bytes, max: 4}, "             \
    "user: {type: string, max: 128}"
#define ORDERS "key: [zone, name], account: user, indexes: {a: [kind, -weight], b: [-name], c: big}"
#define SCHEMA(kinds, table) "name: g\nenums: {kind: [" kinds "]}\ntables: {" table "}\n"
#define FIRST_SCHEMA SCHEMA("tin, iron, gold", "lot: {" ORDERS ", fields: {" FIELDS "}}")

/* As the schema lays it out. */
typedef struct __attribute__((packed, aligned(4))) lot {
    int32_t zone;
    char name[40];
    float weight;
    uint32_t kind;
    int64_t big;
    uint32_t tag_count, tags[2];
    uint32_t raw_size, raw;
    char user[132];
} lot;

enum { INDEXES = 4, PAGE_ROWS = 20, NAMES = 700, ZONES = 5 };

static const char *const no_steps[] = {"CREATE TABLE world_nothing (a BIGINT)", NULL};
static store_options place = {.component = "world", .migrations = no_steps};

static struct {
    world_tables tables;
    table_shape shape;
    table_clerk clerk;
    ARRAY(buffer) changes; /* Each one's serial is its place, plus one. */
    uint32_t saved;
    ARRAY(lot) rows; /* What it should hold. */
    rng random;
} the;

static schema *parse(const char *text)
{
    throng_error error = {0};
    yaml_value *root = yaml_read_text("s.yaml", text, strlen(text), &error);
    schema *described = schema_parse(root, &error);
    yaml_free(root);
    assert_string_equal(error.message, "");
    return described;
}

static void commit(void)
{
    throng_error error = {0};
    store_commit(the.tables.kept, &error);
    assert_string_equal(error.message, "");
}

/* Takes the schema, unless it is refused. */
static bool convert_to(schema *wanted, throng_error *error)
{
    const schema *old = the.tables.schema;
    store_begin(the.tables.kept, STORE_WRITE);
    the.tables.schema = wanted;
    bool ok = tables_convert(&the.tables, old ? old : wanted, error);
    if (ok)
        commit();
    else
        store_abandon(the.tables.kept);
    the.tables.schema = ok ? wanted : old;
    schema_free((schema *)(ok ? old : wanted));
    return ok;
}

static int set_up(G_GNUC_UNUSED void **state)
{
    memset(&the, 0, sizeof the);
    the.random = random_stream(7, 0);
    the.tables = (world_tables){.kept = store_open(&place, NULL), .world = "vale"};
    assert_true(convert_to(parse(FIRST_SCHEMA), NULL));
    the.shape = table_shape_of(the.tables.schema, the.tables.schema->tables.items);
    assert_int_equal(the.shape.words * 4, sizeof(lot));
    clerk_begin(&the.clerk, the.shape, 1);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    assert_true(convert_to(parse("name: g\ndropped: [lot, ware]"), NULL));
    clerk_release(&the.clerk);
    for (uint32_t index = 0; index < the.changes.count; index++)
        free(the.changes.items[index].items);
    free(the.changes.items);
    free(the.rows.items);
    schema_free((schema *)the.tables.schema);
    store_close(the.tables.kept);
    return 0;
}

/* The desk and the keeper --------------------------------------------------------------------- */

static uint32_t draw(uint32_t limit)
{
    return (uint32_t)random_below(&the.random, limit);
}

static row_change *changes_between(uint32_t first, uint32_t end)
{
    row_change *changes = g_new(row_change, end - first);
    for (uint32_t index = first; index < end; index++)
        changes[index - first] = row_change_read(bytes_of(&the.changes.items[index]), index + 1);
    return changes;
}

static void save_up_to(uint32_t end)
{
    g_autofree row_change *changes = changes_between(the.saved, end);
    store_begin(the.tables.kept, STORE_WRITE);
    tables_commit(&the.tables, changes, end - the.saved);
    commit();
    the.saved = end;
}

/* Now and then a save comes between the store's reading and the clerk's. */
static void pass_tick(void)
{
    buffer replies = {0};
    store_begin(the.tables.kept, STORE_READ);
    tables_reply(&the.tables, the.shape.id, bytes_of(&the.clerk.questions), &replies);
    commit();
    the.clerk.questions.count = 0;
    uint32_t read_at = the.saved;
    if (draw(150) == 0) {
        save_up_to(the.saved + draw(the.changes.count - the.saved + 1));
        clerk_note_stored(&the.clerk, draw(2) ? the.saved : 0);
    }
    clerk_begin_tick(&the.clerk, the.clerk.tick + 1);
    if (draw(50))
        clerk_take_replies(&the.clerk, read_at, bytes_of(&replies));
    free(replies.items);
}

static answer_words *ask(table_action action, lot row, uint32_t index, uint32_t matching)
{
    answer_words *request = g_malloc0(sizeof *request + sizeof row);
    *request = (answer_words){.action = action, .index = index, .matching = matching};
    memcpy(request->row, &row, sizeof row);
    row_tidy(the.shape.row, request->row);
    buffer change = {0};
    for (int ticks = 0; action == ACTION_RANK ? !clerk_rank(&the.clerk, request, true)
                                              : !clerk_act(&the.clerk, request, true, &change);) {
        assert_true(ticks++ < 20);
        pass_tick();
    }
    if (change.count) {
        *ARRAY_PUSH(the.changes) = change;
        overlay_add(&the.clerk.overlay, row_change_read(bytes_of(&change), the.changes.count));
    }
    return request;
}

/* The plain array ----------------------------------------------------------------------------- */

#define ORDER(first, second) (((first) > (second)) - ((first) < (second)))

static int compare_part(uint32_t index, uint32_t part, const lot *one, const lot *other)
{
    const int key[] = {ORDER(one->zone, other->zone), strcmp(one->name, other->name)};
    const int orders[INDEXES][4] = {
        {key[0], key[1]},
        {ORDER(one->kind, other->kind), ORDER(other->weight, one->weight), key[0], key[1]},
        {-key[1], key[0]},
        {ORDER(one->big, other->big), key[0], key[1]},
    };
    return orders[index][part];
}

static int compare_first(uint32_t index, uint32_t parts, const lot *one, const lot *other)
{
    int order = 0;
    for (uint32_t part = 0; !order && part < parts; part++)
        order = compare_part(index, part, one, other);
    return order;
}

static int compare_rows(const void *first, const void *second, void *index)
{
    return compare_first(GPOINTER_TO_UINT(index), 4, first, second);
}

static lot *find_plainly(const lot *like)
{
    for (lot *row = the.rows.items; row < the.rows.items + the.rows.count; row++) {
        if (row->zone == like->zone && strcmp(row->name, like->name) == 0)
            return row;
    }
    return NULL;
}

static GArray *match_plainly(uint32_t index, uint32_t matching, const lot *like)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(lot));
    for (uint32_t place_in = 0; place_in < the.rows.count; place_in++) {
        if (compare_first(index, matching, &the.rows.items[place_in], like) == 0)
            g_array_append_vals(found, &the.rows.items[place_in], 1);
    }
    g_array_sort_with_data(found, compare_rows, GUINT_TO_POINTER(index));
    return found;
}

static lot draw_row(void)
{
    lot row = {.zone = (int32_t)draw(ZONES) - 2,
               .weight = ((float)draw(40) - 20) / 3 + 0.0F,
               .kind = draw(3),
               .big = ((int64_t)draw(100) - 50) * 3000000000,
               .tag_count = 1,
               .tags = {draw(256)},
               .raw_size = 4,
               .raw = draw(UINT32_MAX)};
    uint32_t name = draw(NAMES);
    g_snprintf(row.name, sizeof row.name, "%s%u of a long line of lots", name % 2 ? "É'" : "z",
               name);
    g_snprintf(row.user, sizeof row.user, "user %u", draw(30));
    return row;
}

static void check_action(table_action action, lot row)
{
    lot *present = find_plainly(&row);
    g_autofree answer_words *answer = ask(action, row, 0, 0);
    bool is_done = action == ACTION_PUT || (action == ACTION_INSERT) == !present;
    assert_int_equal(answer->status, is_done   ? STATUS_DONE
                                     : present ? STATUS_EXISTS
                                               : STATUS_MISSING);
    bool gives = action >= ACTION_INSERT && action <= ACTION_PUT;
    assert_memory_equal(answer->row, is_done && !gives ? present : &row, sizeof row);
    if (is_done && gives)
        *(present ? present : ARRAY_PUSH(the.rows)) = row;
    else if (is_done && action != ACTION_GET)
        *present = the.rows.items[--the.rows.count];
}

static void check_rank(lot row)
{
    uint32_t index = draw(INDEXES);
    uint32_t matching = draw(2);
    const lot *present = find_plainly(&row);
    g_autofree answer_words *answer = ask(ACTION_RANK, row, index, matching);
    assert_int_equal(answer->status, present ? STATUS_DONE : STATUS_MISSING);
    if (!present)
        return;
    g_autoptr(GArray) found = match_plainly(index, matching, present);
    assert_int_equal(answer->count, found->len);
    assert_in_range(answer->rank, 1, found->len);
    assert_memory_equal(&g_array_index(found, lot, answer->rank - 1), present, sizeof row);
}

static void check_page(const page_words *wanted, lot like)
{
    const page_words query = *wanted;
    g_autofree page_words *page = g_malloc0(the.shape.page->root.words * sizeof(uint32_t));
    *page = query;
    memcpy(page->row, &like, sizeof like);
    for (int ticks = 0; !clerk_find(&the.clerk, page, true); pass_tick())
        assert_true(ticks++ < 20);

    g_autoptr(GArray) found = match_plainly(query.index, query.matching, &like);
    const uint32_t *list = page->row + the.shape.words;
    uint32_t limit = query.count_only ? 0 : query.limit ? query.limit : PAGE_ROWS;
    uint32_t before = 0;
    uint32_t after = 0;
    for (uint32_t step = 0; step < found->len; step++) {
        const lot *row = &g_array_index(found, lot, query.backwards ? found->len - 1 - step : step);
        int order = compare_first(query.index, 4, row, &like) * (query.backwards ? -1 : 1);
        if (query.start != START_FIRST && (order < 0 || (!order && query.start == START_AFTER)))
            before++;
        else if (after++ < limit)
            assert_memory_equal(list + 1 + (after - 1) * the.shape.words, row, sizeof *row);
    }
    assert_int_equal(*list, MIN(after, limit));
    assert_int_equal(page->count, found->len);
    assert_int_equal(page->before, before);
    assert_int_equal(page->more, after > limit);
}

static void check_any_page(void)
{
    page_words query = {.index = draw(INDEXES), .matching = draw(2), .start = draw(3)};
    query.backwards = draw(2);
    query.limit = draw(PAGE_ROWS);
    query.count_only = draw(10) == 0;
    check_page(&query,
               draw(2) && the.rows.count ? the.rows.items[draw(the.rows.count)] : draw_row());
}

static void check_listing(const char *account)
{
    g_autofree row_change *changes = changes_between(the.saved, the.changes.count);
    buffer rows = {0};
    store_begin(the.tables.kept, STORE_READ);
    tables_list(&the.tables, the.shape.table, account, changes, the.changes.count - the.saved,
                &rows);
    commit();
    g_autoptr(GArray) all = match_plainly(0, 0, &(lot){0});
    cursor rest = bytes_of(&rows);
    for (guint index = 0; index < all->len; index++) {
        uint32_t listed[sizeof(lot) / 4];
        if (account && strcmp(g_array_index(all, lot, index).user, account) != 0)
            continue;
        assert_true(row_read(&the.shape, take_blob(&rest), listed));
        assert_memory_equal(listed, &g_array_index(all, lot, index), sizeof listed);
    }
    assert_int_equal(rest.left, 0);
    free(rows.items);
}

static void fill(uint32_t count)
{
    while (count--)
        check_action(ACTION_PUT, draw_row());
    save_up_to(the.changes.count);
}

static int64_t ask_sql(const char *sql)
{
    store_begin(the.tables.kept, STORE_READ);
    store_rows *row = STORE_QUERY(the.tables.kept, sql);
    int64_t value = store_next(row) ? store_integer(row, 0) : -1;
    commit();
    return value;
}

/* Tests --------------------------------------------------------------------------------------- */

TEST(every_answer_is_the_plain_arrays_as_the_table_grows_and_empties)
{
    for (uint32_t step = 0; step < 1500; step++) {
        check_action(draw(3) ? ACTION_PUT : draw(ACTION_RANK), draw_row());
        if (step % 12 == 0) {
            check_rank(draw(4) && the.rows.count ? the.rows.items[draw(the.rows.count)]
                                                 : draw_row());
            check_any_page();
        }
    }
    check_listing(NULL);
    check_listing("user 1");
    save_up_to(the.changes.count);
    assert_int_equal(ask_sql("SELECT count(*) FROM world_vale__lot"), the.rows.count);
    assert_in_range(ask_sql("SELECT count(*) FROM world_vale__lot___order"), 100, 300);

    while (the.rows.count) {
        check_action(ACTION_TAKE, the.rows.items[draw(the.rows.count)]);
        if (the.rows.count % 20 == 0)
            check_any_page();
    }
    save_up_to(the.changes.count);
    assert_int_equal(ask_sql("SELECT count(*) FROM world_vale__lot___order"), 1);
}

TEST(a_page_reaches_past_many_rows_that_have_just_gone)
{
    fill(300);
    g_autoptr(GArray) first = match_plainly(3, 0, &(lot){0});
    for (uint32_t index = 0; index < 200; index++) {
        if (index % 50)
            check_action(ACTION_DELETE, g_array_index(first, lot, index));
    }
    check_page(&(page_words){.index = 3}, (lot){0});
}

TEST(a_rank_is_of_the_row_as_it_is_whatever_the_request_holds)
{
    fill(50);
    for (uint32_t index = 0; index < the.rows.count; index++) {
        lot row = the.rows.items[index];
        row.big = -row.big;
        row.kind = draw(3);
        check_rank(row);
    }
}

TEST(what_sql_cannot_hold_fails_no_save_and_the_rest_is_plain_columns)
{
    lot row = {.zone = -2, .name = "a\xff", .weight = NAN, .kind = 9, .big = INT64_MIN};
    row.tag_count = 2;
    row.tags[1] = 200;
    g_free(ask(ACTION_INSERT, row, 0, 0));
    save_up_to(1);
    assert_int_equal(ask_sql("SELECT big FROM world_vale__lot WHERE zone = -2 AND name = 'a?' AND "
                             "weight = 0 AND kind = 'tin' AND tags = '[0,200]'"),
                     INT64_MIN);
    clerk_note_stored(&the.clerk, 1);
    g_autofree answer_words *answer = ask(ACTION_GET, row, 0, 0);
    assert_int_equal(answer->status, STATUS_DONE);
    assert_int_equal(((lot *)answer->row)->tags[1], 200);
}

static void assert_refused(const char *text, const char *complaint)
{
    throng_error error = {0};
    assert_false(convert_to(parse(text), &error));
    assert_contains(error.message, complaint);
    check_listing(NULL);
}

TEST(rows_convert_with_the_schema_or_nothing_changes)
{
    fill(200);
    int64_t iron = ask_sql("SELECT sum(big) FROM world_vale__lot WHERE kind = 'iron'");
    assert_refused("name: g", "has rows in the table lot, which the schema lacks");
    assert_refused(SCHEMA("tin, gold", "lot: {" ORDERS ", fields: {" FIELDS "}}"), "kind.iron");
    assert_refused(SCHEMA("tin, iron, gold", "lot: {key: zone, fields: {" FIELDS "}}"),
                   "would share a key");
    assert_refused(SCHEMA("tin, iron, gold", "lot: {key: zone, fields: {zone: i16}}"), "lot.name");

    /* There and back, under the same name and under another. */
    assert_true(convert_to(
        parse(SCHEMA("gold, steel, tin", "lot: {key: [name, zone], fields: "
                                         "{extra: u8, " FIELDS "}}") "renamed: {kind.iron: steel}"),
        NULL));
    assert_int_equal(ask_sql("SELECT sum(big + extra) FROM world_vale__lot WHERE kind = 'steel'"),
                     iron);
    assert_true(convert_to(
        parse(SCHEMA("tin, iron, gold",
                     "ware: {" ORDERS ", fields: {" FIELDS
                     "}}") "renamed: {lot: ware, kind.steel: iron}\ndropped: [ware.extra]"),
        NULL));
    assert_int_equal(ask_sql("SELECT sum(big) FROM world_vale__ware WHERE kind = 'iron'"), iron);
    assert_true(convert_to(parse(FIRST_SCHEMA "renamed: {ware: lot}"), NULL));

    clerk_release(&the.clerk);
    the.shape = table_shape_of(the.tables.schema, the.tables.schema->tables.items);
    clerk_begin(&the.clerk, the.shape, 1);
    check_listing(NULL);
    for (int turn = 0; turn < 20; turn++)
        check_any_page();
}

TEST(a_restore_brings_back_the_tables_of_its_backup_and_no_others)
{
    fill(100);
    throng_error error = {0};
    const whole_store whole = {&place, 1};
    g_autofree char *file = g_build_filename(place.folder, "nightly.backup", NULL);
    assert_true(backup_write(whole, NULL, file, &error) > the.rows.count);
    assert_true(
        convert_to(parse(SCHEMA("tin", "ware: {key: a, fields: {a: u8}}") "dropped: [lot]"), NULL));
    store_close(the.tables.kept);

    opened_backup *backup = backup_open(file, whole, &error);
    assert_non_null(backup);
    backup_restore(backup, &error);
    assert_string_equal(error.message, "");
    backup_close(backup);
    g_remove(file);

    the.tables.kept = store_open(&place, NULL);
    schema_free((schema *)the.tables.schema);
    the.tables.schema = parse(FIRST_SCHEMA);
    the.shape = table_shape_of(the.tables.schema, the.tables.schema->tables.items);
    check_listing(NULL);
    check_listing("user 3");
    assert_int_equal(ask_sql("SELECT count(*) FROM world_made_tables"), 2);
}

#define TABLE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    place.folder = folder;
    place.url = argc > 1 ? argv[1] : NULL;
    const struct CMUnitTest tests[] = {
        TABLE_TEST(every_answer_is_the_plain_arrays_as_the_table_grows_and_empties),
        TABLE_TEST(a_page_reaches_past_many_rows_that_have_just_gone),
        TABLE_TEST(a_rank_is_of_the_row_as_it_is_whatever_the_request_holds),
        TABLE_TEST(what_sql_cannot_hold_fails_no_save_and_the_rest_is_plain_columns),
        TABLE_TEST(rows_convert_with_the_schema_or_nothing_changes),
        TABLE_TEST(a_restore_brings_back_the_tables_of_its_backup_and_no_others),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
    return failures;
}
