/* Making a world's SQL tables, and carrying their rows over to another schema. A table that has
   changed in any way is written anew, so that its columns and its tree are as for a new world. */
#include "cluster/tables/tables.h"

#include "base/error.h"
#include "cluster/tables/stored.h"
#include "model/schema/convert.h"

enum { WORDS_AT_ONCE = 4 << 20, MOST_ROWS_AT_ONCE = 100000 };

bool tables_differ(const schema *from, const schema *to)
{
    bool differ = false;
    for (uint32_t index = 0; !differ && index < from->tables.count; index++) {
        const schema_table *old = &from->tables.items[index];
        const schema_table *table = table_with_id(to, table_shape_of(from, old).id);
        differ = !table || schema_table_hash(from, old) != schema_table_hash(to, table);
    }
    return differ;
}

/* The entries of the key's index come first. */
static uint64_t count_rows(stored_table *table)
{
    return tree_count_below(&table->tree, cursor_over("\1", 1));
}

static void convert_rows(conversion *change, const table_shape *old, const table_shape *shape,
                         cursor old_rows, buffer *rows)
{
    g_autofree uint32_t *old_words = g_new0(uint32_t, old->answer->root.words);
    g_autofree uint32_t *words = g_new(uint32_t, shape->answer->root.words);
    while (old_rows.left && !change->error.code) {
        if (!row_read(old, take_blob(&old_rows), old_words + old->row->offset))
            continue;
        memset(words, 0, shape->answer->root.words * sizeof *words);
        convert_words(change, old->answer, old_words, shape->answer, words);
        row_tidy(shape->row, words + shape->row->offset);
        row_put(shape, words + shape->row->offset, rows);
    }
}

static void copy_rows(conversion *change, stored_table *old, stored_table *table)
{
    uint64_t total = count_rows(old);
    uint64_t step =
        MIN(WORDS_AT_ONCE / MAX(old->shape.words, table->shape.words), MOST_ROWS_AT_ONCE);
    buffer old_rows = {0};
    buffer rows = {0};
    ARRAY(row_change) inserts = {0};
    for (uint64_t first = 0; first < total && !change->error.code; first += step) {
        old_rows.count = 0;
        rows.count = 0;
        inserts.count = 0;
        stored_table_list(old, first, MIN(first + step, total), &old_rows);
        tree_release(&old->tree);
        convert_rows(change, &old->shape, &table->shape, bytes_of(&old_rows), &rows);
        for (cursor rest = bytes_of(&rows); rest.left;)
            *ARRAY_PUSH(inserts) = (row_change){.after = take_blob(&rest)};
        uint64_t before = count_rows(table);
        stored_table_change(table, inserts.items, inserts.count);
        if (count_rows(table) != before + inserts.count && !store_has_failed(table->kept) &&
            !change->error.code)
            error_set(&change->error, THRONG_INVALID,
                      "saved rows of the table %s would share a key; keep a key that tells them "
                      "apart, or give the table another name and drop the old one",
                      table->shape.table->name);
    }
    free(inserts.items);
    free(rows.items);
    free(old_rows.items);
}

static void set_aside(store *kept, char *name, size_t size)
{
    g_autofree char *rename = g_strdup_printf("ALTER TABLE %s RENAME TO %s___0", name, name);
    store_script(kept, rename);
    g_strlcat(name, "___0", size);
}

static void convert_table(const world_tables *tables, conversion *change, stored_table *old)
{
    conversion lookup = {.from = change->from, .to = change->to};
    const schema_type *type = convert_type(&lookup, old->shape.answer);
    const schema_table *successor = type ? schema_table_of(change->to, type->index) : NULL;
    const char *name = old->shape.table->name;
    if (successor && schema_table_hash(change->from, old->shape.table) ==
                         schema_table_hash(change->to, successor))
        return;
    if (!successor && (type || lookup.error.code) && count_rows(old))
        error_set(&change->error, THRONG_INVALID,
                  "the saved world has rows in the table %s, which the schema lacks. In the "
                  "schema, say 'renamed: {%s: NEW_NAME}' if it has another name now, or "
                  "'dropped: [%s]' if that loss is meant",
                  name, name, name);
    if (successor) {
        stored_table table;
        stored_table_open(&table, old->kept, tables->world, table_shape_of(change->to, successor));
        if (strcmp(table.name, old->name) == 0) {
            set_aside(old->kept, old->name, sizeof old->name);
            set_aside(old->kept, old->tree.name, sizeof old->tree.name);
        }
        stored_table_create(&table);
        copy_rows(change, old, &table);
        stored_table_close(&table);
    }
    store_drop_table(old->kept, old->name);
    store_drop_table(old->kept, old->tree.name);
}

bool tables_convert(const world_tables *tables, const schema *from, throng_error *error)
{
    const schema *to = tables->schema;
    conversion change = {.from = from, .to = to};
    stored_table table;
    for (uint32_t index = 0; index < from->tables.count && !change.error.code; index++) {
        stored_table_open(&table, tables->kept, tables->world,
                          table_shape_of(from, &from->tables.items[index]));
        if (store_has_table(tables->kept, table.name))
            convert_table(tables, &change, &table);
        stored_table_close(&table);
    }
    for (uint32_t index = 0; index < to->tables.count && !change.error.code; index++) {
        stored_table_open(&table, tables->kept, tables->world,
                          table_shape_of(to, &to->tables.items[index]));
        if (!store_has_table(tables->kept, table.name))
            stored_table_create(&table);
        stored_table_close(&table);
    }
    return !change.error.code || error_set(error, change.error.code, "%s", change.error.message);
}
