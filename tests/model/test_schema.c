/* Schema files, their mistakes and limits, and schemas as bytes. tests/cluster/shard runs generated
 * C. */
#include "test.h"

#include "base/random.h"
#include "model/schema/lineage.h"
#include "model/schema/payload.h"
#include "model/schema/quantise.h"
#include "model/schema/tools.h"

static schema *parse(const char *text, throng_error *error)
{
    yaml_value *root = yaml_read_text("s.yaml", text, strlen(text), error);
    schema *described = root ? schema_parse(root, error) : NULL;
    yaml_free(root);
    return described;
}

static void assert_refused(const char *text, const char *complaint)
{
    throng_error error = {0};
    schema *described = parse(text, &error);
    g_autofree char *header = described ? schema_emit_c(described, "s.yaml", &error) : NULL;
    schema_free(described);
    assert_contains(error.message, complaint);
    assert_null(header);
}

/* The field is on line 5. */
static void assert_field_refused(const char *field, const char *complaint)
{
    g_autofree char *text =
        g_strdup_printf("name: g\nentities:\n  hero:\n    fields:\n      %s\n", field);
    assert_refused(text, "s.yaml:5: ");
    assert_refused(text, complaint);
}

TEST(a_near_miss_gets_its_line_and_a_suggestion)
{
    assert_field_refused("speed: flaot", "did you mean 'float'?");
    assert_field_refused("speed: {type: float, precison: 1}", "did you mean 'precision'?");
    assert_field_refused("speed: {type: u8, visible: ownr}", "did you mean 'owner'?");
    assert_refused("name: g\nentites:\n", "s.yaml:2: unknown key 'entites'");
    assert_refused("name: g\nenums: {colour: [red]}\nevents:\n  paint: {with: color}\n",
                   "s.yaml:4: unknown type 'color'; did you mean 'colour'?");
}

TEST(a_rate_is_no_field_and_leaves_the_hash_alone)
{
    schema *plain = parse("name: g\ninputs: {say: {loud: bool}, tax: {rate: u8}}", NULL);
    schema *rated = parse("name: g\ninputs: {say: {rate: 0.5, loud: bool}, tax: {rate: u8}}", NULL);
    assert_true(rated->types.items[0].rate == 0.5F && rated->types.items[1].rate == 0);
    assert_int_equal(rated->types.items[1].root.children.count, 1);
    assert_int_equal(rated->hash, plain->hash);
    schema_free(plain);
    schema_free(rated);
    assert_refused("name: g\ninputs:\n  say: {rate: 0}", "s.yaml:3: rate is 0; use 0.1 to 5000");
    assert_refused("name: g\ninputs:\n  say: {rate: 2/s}", "number");
    assert_refused("name: g\nevents:\n  hit: {rate: 2}", "only an input has a rate");
}

TEST(a_field_that_makes_no_sense_is_refused)
{
    assert_field_refused("speed:", "needs a type");
    assert_field_refused("name: string", "needs a bound");
    assert_field_refused("bag: {type: list, max: 3}", "needs 'of'");
    assert_field_refused("bag: {type: list, max: 0, of: u8}", "use 1 to");
    assert_field_refused("bag: {type: map, max: 3, key: float, of: u8}", "a key must be");
    assert_field_refused("bag: {type: list, max: 3, of: {type: list, max: 3, of: u8}}",
                         "put it in a struct");
    assert_field_refused("level: {type: u8, max: 256}", "use 0 to 255");
    assert_field_refused("level: {type: u8, min: 9, max: 3}", "use 9 to 255");
    assert_field_refused("level: {type: u8, min: 0.5}", "whole number");
    assert_field_refused("position: vector", "must have the type position");
    assert_field_refused("position: {type: position, visible: owner}", "visible to all");
    assert_field_refused("hit-points: u8", "cannot be a name");
    assert_refused("entities:\n", "has no name");
    assert_refused("name: g\nversion: 2\n", "s.yaml:2: version is 2");
    assert_refused("name: g\nevents: {hit: {by: {type: u8, visible: owner}}}", "'visible'");
    assert_refused("name: g\nenums: {colour: [red, red]}", "has 'red' twice");
    assert_refused("name: g\nstructs: {nothing: }", "at least one field");
}

TEST(names_that_would_clash_in_generated_code_are_refused)
{
    assert_refused("name: g\ninputs: {jump: }\nevents: {Jump: }", "also declared on line 2");
    assert_refused("name: g\nevents:\n  hit_box:\n  hitBox:\n", "also declared on line 3");
    assert_refused("name: g\nstructs: {vector: {x: u8}}", "built-in type");
    assert_refused("name: g\nevents: {hit: {long: u8}}", "reserved in C");
    assert_refused("name: g\nevents: {hit: {NULL: u8}}", "reserved in C");
    assert_refused("name: throng\n", "s.yaml:1: ");
    assert_refused("name: g\nentities: {hero: }\nevents: {hero_spawn: }",
                   "s.yaml:3: this and line 2 would both be called g_hero_spawn");
    assert_refused("name: g\nenums: {hero: [dead]}\nevents: {hero_dead: }", "G_HERO_DEAD");
    assert_refused("name: g\nentities:\n  hero:\n    fields:\n"
                   "      bag: {type: list, of: u8, max: 2}\n      bag_count: u8\n",
                   "s.yaml:6: this and line 5 would both be called g_hero_bag_count");
}

TEST(limits_are_stated)
{
    assert_field_refused("a23456789012345678901234567890123456789012345678: u8", "at most 47");
    assert_field_refused("bag: {type: list, of: u64, max: 40000}", "larger than 256 KiB");
    assert_refused("name: g\ninputs: {say: {text: {type: string, max: 640}}}", "keep to 640");
    assert_refused("name: g\nstructs: {node: {next: node}}", "does a struct hold itself?");

    g_autoptr(GString) many = g_string_new("name: g\nevents:\n");
    for (int index = 0; index <= SCHEMA_MAX_TYPES; index++)
        g_string_append_printf(many, "  e%d:\n", index);
    assert_refused(many->str, "more than 1024 types");

    g_autoptr(GString) nested = g_string_new("name: g\nstructs:\n  s0: {a: u8}\n");
    for (int level = 0; level < 10; level++)
        g_string_append_printf(nested, "  s%d: {a: s%d, b: s%d, c: s%d, d: s%d}\n", level + 1,
                               level, level, level, level);
    assert_refused(nested->str, "more than 65536 fields");
}

static schema *load_trial(void)
{
    schema *described = schema_load(SOURCE_DIR "/tests/cluster/shard/world/schema.yaml", NULL);
    assert_non_null(described);
    return described;
}

TEST(clients_learn_nothing_of_server_fields)
{
    schema *described = load_trial();
    g_autofree char *typescript = schema_emit_typescript(described);
    assert_contains(typescript, "export type Colour = 'red' | 'green' | 'blue';");
    assert_contains(typescript, "prices: Map<string, number>;");
    assert_contains(typescript, "player.purse:number");
    assert_null(strstr(typescript, "secret"));
    buffer bytes = {0};
    schema_write(described, ACCESS_OWNER, &bytes);
    assert_non_null(memmem(bytes.items, bytes.count, "purse", 5));
    assert_null(memmem(bytes.items, bytes.count, "secret", 6));
    free(bytes.items);
    schema_free(described);
}

static schema *read_bytes(const buffer *bytes, size_t size)
{
    cursor in = cursor_over(bytes->items, size);
    return schema_read(&in);
}

static void assert_within(const schema_field *field)
{
    uint32_t last =
        schema_is_collection(field) ? schema_item_offset(field, field->capacity - 1) : 0;
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        assert_true(last + child->offset + child->words <= field->words);
        assert_within(child);
    }
}

TEST(damaged_schema_bytes_are_refused_or_stay_in_bounds)
{
    schema *described = load_trial();
    buffer bytes = {0};
    schema_write(described, ACCESS_SERVER, &bytes);
    schema *copy = read_bytes(&bytes, bytes.count);
    assert_non_null(copy);
    assert_int_equal(copy->hash, described->hash);
    schema_free(copy);
    for (uint32_t size = 0; size < bytes.count; size++)
        assert_null(read_bytes(&bytes, size));

    rng random = random_stream(1, 0);
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
        uint8_t *byte = &bytes.items[random_below(&random, bytes.count)];
        uint8_t former = *byte;
        *byte = random_below(&random, round % 2 ? 256 : FIELD_KIND_COUNT);
        copy = read_bytes(&bytes, bytes.count);
        refused += !copy;
        for (uint32_t index = 0; copy && index < copy->types.count; index++)
            assert_within(&copy->types.items[index].root);
        schema_free(copy);
        *byte = former;
    }
    assert_in_range(refused, 400, 1999);
    free(bytes.items);
    schema_free(described);
}

TEST(fields_that_share_their_words_are_refused)
{
    schema *described = parse("name: g\nevents: {hit: {a: u64, b: u64}}", NULL);
    assert_non_null(described);
    described->types.items->root.children.items[1].offset = 0;
    described->types.items->root.words = 2;
    buffer bytes = {0};
    schema_write(described, ACCESS_SERVER, &bytes);
    assert_null(read_bytes(&bytes, bytes.count));
    free(bytes.items);
    schema_free(described);
}

TEST(an_impossible_input_is_refused)
{
    schema *described = parse("name: g\nenums: {side: [left, right]}\ninputs:\n  act:\n"
                              "    side: side\n    word: {type: string, max: 3}\n"
                              "    picks: {type: list, of: u8, max: 2}\n",
                              NULL);
    assert_non_null(described);
    const schema_field *act = &described->types.items->root;
    uint32_t words[] = {1, 'a', 1, 999, 7};
    assert_true(dequantise_input(act, words));
    assert_memory_equal(words, ((uint32_t[]){1, 'a', 1, 255, 0}), sizeof words);
    assert_false(dequantise_input(act, (uint32_t[5]){2}));
    assert_false(dequantise_input(act, (uint32_t[5]){0, 0x61616161}));
    assert_false(dequantise_input(act, (uint32_t[5]){0, 0x80c0}));
    assert_false(dequantise_input(act, (uint32_t[5]){0, 0, 3}));
    schema_free(described);
}

#define LOTS                                                                                       \
    "name: g\ntables:\n  lot:\n    fields: {id: u64, price: float, note: {type: bytes, max: 9}}\n"

TEST(a_table_that_makes_no_sense_is_refused)
{
    assert_refused(LOTS, "s.yaml:3: lot needs a key");
    assert_refused(LOTS "    key: di\n", "s.yaml:5: there is no field 'di'");
    assert_refused(LOTS "    key: price\n", "a key must be an integer");
    assert_refused(LOTS "    key: [id, -id]\n", "key has id twice");
    assert_refused(LOTS "    key: id\n    indexes: {by_note: note}\n", "6: note has no order");
    assert_refused(LOTS "    key: id\n    account: id\n", "must hold any account");
    assert_refused(LOTS "    key: id\nevents: {lot_page: }\n", "is also declared on line 6");
    assert_refused(LOTS "    key: id\nevents: {lot_take: }\n", "both be called g_lot_take");
    assert_refused("name: g\ntables: {a: {key: at_x, fields: {at: vector, at_x: u8}}}",
                   "two fields of a would be the column at_x");
    assert_refused("name: g\nsheets: {a: {fields: {raw: {type: bytes, max: 4}}}}",
                   "raw cannot be written in a cell");
}

TEST(servers_and_not_clients_learn_a_tables_indexes)
{
    schema *plain = parse(LOTS "    key: id\n    indexes: {cheap: price}\n", NULL);
    schema *other = parse(LOTS "    key: id\n    indexes: {cheap: -price}\n", NULL);
    assert_true(plain && other && plain->hash != other->hash);
    g_auto(GStrv) expected = schema_expectations(other);
    assert_null(expected[0]);
    for (access_level access = ACCESS_OWNER; access <= ACCESS_SERVER; access++) {
        buffer bytes = {0};
        schema_write(other, access, &bytes);
        schema *read = read_bytes(&bytes, bytes.count);
        assert_non_null(read);
        assert_int_equal(read->tables.count, access == ACCESS_SERVER);
        if (read->tables.count)
            assert_int_equal(schema_table_hash(read, read->tables.items),
                             schema_table_hash(other, other->tables.items));
        schema_free(read);
        free(bytes.items);
    }
    schema_free(plain);
    schema_free(other);
}

TEST(old_generations_are_packed_until_needed_and_then_share_their_fields)
{
    schema *last = NULL;
    for (int generation = 0; generation < 8; generation++) {
        g_autofree char *text = g_strdup_printf(
            "name: g\nevents: {same: {a: u8}, toggled: {b: {type: u8, default: %d}}}",
            1 + generation % 2);
        schema *next = parse(text, NULL);
        next->tick_us = 1;
        assert_true(lineage_follow(next, last));
        last = next;
    }
    buffer bytes = {0};
    lineage_write(last, &bytes);
    schema *read = lineage_read(cursor_over(bytes.items, bytes.count), 0);
    assert_true(lineage_includes(read, last));
    buffer again = {0};
    lineage_write(read, &again);
    assert_int_equal(again.count, bytes.count);
    assert_memory_equal(again.items, bytes.items, bytes.count);
    for (const schema *each = read->earlier->earlier; each; each = each->earlier)
        assert_null(each->types.items);

    buffer payload = {0};
    payload_write(schema_type_numbered(last, 1), &(uint32_t){9}, &payload);
    word_list words = {0};
    cursor in = cursor_over(payload.items, payload.count);
    assert_ptr_equal(payload_read(read, &in, &words, NULL), &read->types.items[1]);
    assert_int_equal(*words.items, 9);
    for (const schema *each = read->earlier->earlier; each; each = each->earlier) {
        assert_int_equal(each->types.items->twin, each->later->types.items->number);
        const schema *like =
            schema_of_number(read, (uint64_t)each->generation % 2 * GENERATION_NUMBERS);
        const schema_type *toggled = &each->types.items[1];
        assert_ptr_equal(each->types.items->words, schema_of_number(read, 0)->types.items->words);
        assert_ptr_equal(toggled->words, like->types.items[1].words);
        assert_int_equal(*toggled->root.children.items->initial, 1 + each->generation % 2);
    }
    schema_free(last);
    schema_free(read);
    free(bytes.items);
    free(again.items);
    free(payload.items);
    free(words.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_near_miss_gets_its_line_and_a_suggestion),
        cmocka_unit_test(a_rate_is_no_field_and_leaves_the_hash_alone),
        cmocka_unit_test(a_field_that_makes_no_sense_is_refused),
        cmocka_unit_test(names_that_would_clash_in_generated_code_are_refused),
        cmocka_unit_test(limits_are_stated),
        cmocka_unit_test(clients_learn_nothing_of_server_fields),
        cmocka_unit_test(damaged_schema_bytes_are_refused_or_stay_in_bounds),
        cmocka_unit_test(fields_that_share_their_words_are_refused),
        cmocka_unit_test(an_impossible_input_is_refused),
        cmocka_unit_test(a_table_that_makes_no_sense_is_refused),
        cmocka_unit_test(servers_and_not_clients_learn_a_tables_indexes),
        cmocka_unit_test(old_generations_are_packed_until_needed_and_then_share_their_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
