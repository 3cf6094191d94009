/* Designers' tables, as a module loads them. */
#include "test.h"

#include "model/game/loader.h"
#include "model/schema/tools.h"

#include <throng/generated.h>

#include <glib/gstdio.h>

static const char schema_text[] =
    "name: g\n"
    "enums: {slot: [head, off_hand]}\n"
    "structs: {cost: {gold: u32}}\n"
    "sheets:\n"
    "  item:\n"
    "    key: id\n"
    "    fields: {id: {type: u16, min: 1}, slot: slot, weight: float, cost: cost, rare: bool,\n"
    "             tiers: {type: list, of: u8, max: 2}, name: {type: string, max: 7}}\n";

#define HEADER "id,slot,weight,cost_gold,rare,tiers,name\n"

typedef struct item {
    uint32_t id, slot;
    float weight;
    uint32_t gold, rare, tier_count, tiers[2];
    char name[8];
} item;

static loaded_game game;

static const throng_sheet *load(const char *text, throng_error *error)
{
    g_autofree char *path = g_build_filename(game.folder, "items.csv", NULL);
    g_file_set_contents_full(path, text, -1, 0, 0600, NULL);
    throng_loader loader = {&game};
    uint32_t hash = schema_sheet_hash(game.schema, game.schema->sheets.items);
    const throng_sheet *rows = throng_sheet_load(&loader, "item", hash, "items.csv");
    g_remove(path);
    *error = loader.error;
    return rows;
}

static void assert_holds_both_items(const char *text)
{
    static const item expected[] = {{700, 1, 2.5F, 1200, 1, 2, {1, 3}, "Shield"},
                                    {4, 0, 0.25F, 0, 0, 0, {0}, ""}};
    throng_error error;
    const throng_sheet *rows = load(text, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(throng_sheet_count(rows), 2);
    assert_memory_equal(throng_sheet_row(rows, 0), expected, sizeof expected);
    assert_int_equal(throng_sheet_find(rows, &(uint32_t){4}), 1);
    assert_int_equal(throng_sheet_find(rows, &(uint32_t){700}), 0);
    assert_int_equal(throng_sheet_find(rows, &(uint32_t){5}), 2);
}

TEST(a_sheet_reads_the_same_however_it_was_saved)
{
    assert_holds_both_items(HEADER "700,off_hand,2.5,1200,yes,1;3,Shield\n4,head,0.25,0,no\n");
    assert_holds_both_items("\ufeffItems of spring\r\n\r\n"
                            "Name;ID;Notes;Slot;Weight;Cost gold;Rare;Tiers\r\n"
                            "Shield;700;too cheap?;Off hand;2,5;1 200;TRUE;1 | 3\r\n;;;;;;;\r\n"
                            ";4;;HEAD;0,25;0;;\r\n");
}

static void assert_refused(const char *text, const char *complaint)
{
    throng_error error;
    assert_int_equal(throng_sheet_count(load(text, &error)), 0);
    assert_contains(error.message, complaint);
}

TEST(a_mistake_is_named_by_its_row_and_column)
{
    assert_refused(HEADER "1,head,1,1\n\n2,haed,1,1\n",
                   "items.csv:4: column 2 (slot) is 'haed'; did you mean 'head'?");
    assert_refused(HEADER "0,head,1,1\n", "1 (id) is '0'; write a whole number from 1 to 65535");
    assert_refused(HEADER "1.5,head,1,1\n", "(id) is '1.5'; write a whole number");
    assert_refused(HEADER "1,head,,1\n", "(weight) is ''; write a number");
    assert_refused(HEADER "1,head,\"1,234\",1\n", "could have thousands or decimals");
    assert_refused(HEADER "1,head,1,1,maybe\n", "(rare) is 'maybe'; write yes or no");
    assert_refused(HEADER "1,head,1,1,no,1;2;3\n", "give at most 2 items");
    assert_refused(HEADER "1,head,1,1,no,,Longsword\n", "9 bytes, so cut it to 7");
    assert_refused(HEADER "1,head,1,1,no,,\xc9p\xe9\n", "save the file as CSV in UTF-8");
    assert_refused(HEADER "1,head,1,1,no,,Cap,wool\n", "csv:2: the row has 8 cells");
    assert_refused(HEADER "1,head,1,1\n2,head,1,1\n1,head,1,1\n", ":4: line 2 has the same id");
    assert_refused("id,slot\n1,head\n", "items.csv:1: the header needs a column named weight");
    assert_refused("id," HEADER "1,1,head,1,1\n", "two columns are named id");
}

TEST(a_module_built_with_other_columns_is_refused)
{
    throng_loader loader = {&game};
    throng_sheet_load(&loader, "item", 1, "items.csv");
    assert_contains(loader.error.message, "built with another sheet item");
}

int main(void)
{
    yaml_value *root = yaml_read_text("s.yaml", schema_text, strlen(schema_text), NULL);
    game = (loaded_game){.folder = g_dir_make_tmp("throng-test-XXXXXX", NULL),
                         .schema = schema_parse(root, NULL),
                         .located = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .allocations = g_ptr_array_new_with_free_func(free)};
    yaml_free(root);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sheet_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_mistake_is_named_by_its_row_and_column),
        cmocka_unit_test(a_module_built_with_other_columns_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_rmdir(game.folder);
    return failures;
}
