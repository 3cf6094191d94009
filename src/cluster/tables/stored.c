#include "cluster/tables/stored.h"

#include "base/hash.h"
#include "model/schema/json.h"
#include "model/schema/quantise.h"
#include "platform/store/batch.h"

/* With the longest ending, a name must fit PostgreSQL's 63 bytes. */
enum { LONGEST_NAME = 50 };

/* No name in a schema has two underscores together, and none of Throng's tables does. */
static void name_table(char *name, size_t size, const char *world, const char *table)
{
    g_autofree char *exact = g_strdup_printf("world_%s__%s", world, table);
    g_autofree char *plain = g_ascii_strdown(exact, -1);
    g_strcanon(plain, G_CSET_a_2_z G_CSET_DIGITS, '_');
    bool is_distinct = strcmp(plain, exact) == 0 && !strstr(world, "__");
    if (is_distinct && strlen(plain) <= LONGEST_NAME)
        g_strlcpy(name, plain, size);
    else
        g_snprintf(name, size, "%.*s_%08x", LONGEST_NAME - 9, plain,
                   (uint32_t)hash_bytes(0, exact, strlen(exact)));
}

void stored_table_open(stored_table *table, store *kept, const char *world, table_shape shape)
{
    *table = (stored_table){
        .kept = kept, .shape = shape, .tree.kept = kept, .columns = columns_of(shape.row)};
    name_table(table->name, sizeof table->name, world, shape.table->name);
    g_snprintf(table->tree.name, sizeof table->tree.name, "%s___order", table->name);
    const schema_index *key = shape.table->indexes.items;
    for (uint32_t part = 0; part < key->count; part++) {
        for (uint32_t index = 0; index < table->columns.count; index++) {
            if (table->columns.items[index].offset == key->items[part].offset)
                table->key[table->key_count++] = &table->columns.items[index];
        }
    }
}

void stored_table_close(stored_table *table)
{
    tree_release(&table->tree);
    free(table->columns.items);
}

/* Columns ------------------------------------------------------------------------------------- */

static const char *type_of(const schema_field *field)
{
    if (field_is_real(field))
        return "DOUBLE PRECISION";
    if (field->kind == FIELD_BYTES)
        return "BYTEA";
    return field->kind <= FIELD_ENTITY ? "BIGINT" : "TEXT";
}

static void add_column(sql_batch *batch, const row_column *column, const uint32_t *row)
{
    const schema_field *field = column->field;
    const uint32_t *words = row + column->offset;
    if (field_is_real(field)) {
        batch_add(batch, sql_real(word_to_float(*words)));
    } else if (field->kind == FIELD_STRING) {
        batch_add(batch, sql_text((const char *)words));
    } else if (field->kind == FIELD_BYTES) {
        batch_add(batch, sql_blob(words + 1, MIN(*words, field->capacity)));
    } else if (field->kind == FIELD_ENUM) {
        batch_add(batch, sql_text(field->children.items[*words % field->children.count].name));
    } else if (schema_is_collection(field)) {
        json_t *items = value_to_json(field, words);
        char *text = json_dumps(items, JSON_COMPACT | JSON_REAL_PRECISION(9));
        batch_add(batch, sql_text(text));
        free(text);
        json_decref(items);
    } else if (field->words == 2) {
        batch_add(batch, sql_integer((int64_t)((uint64_t)words[1] << 32 | words[0])));
    } else {
        batch_add(batch, sql_integer(field->kind >= FIELD_I8 ? (int64_t)(int32_t)*words : *words));
    }
}

/* Into zeroed words. False if it does not fit, as after an edit by hand. */
static bool read_column(store_rows *from, int number, const schema_field *field, uint32_t *words)
{
    if (field_is_real(field)) {
        *words = word_from_float((float)store_real(from, number));
        return true;
    }
    if (field->kind <= FIELD_ENTITY) {
        int64_t value = store_integer(from, number);
        memcpy(words, &value, field->words * sizeof *words);
        return true;
    }
    if (field->kind == FIELD_BYTES) {
        cursor bytes = store_blob(from, number);
        *words = MIN(bytes.left, field->capacity);
        take_bytes(&bytes, words + 1, *words);
        return !bytes.left;
    }
    const char *text = store_text(from, number);
    if (field->kind == FIELD_STRING)
        return g_strlcpy((char *)words, text, field->capacity + 1) <= field->capacity;
    if (field->kind == FIELD_ENUM) {
        const schema_field *value = schema_find_child(field, text, strlen(text));
        *words = value ? value - field->children.items : 0;
        return value;
    }
    json_t *items = json_loads(text, 0, NULL);
    bool ok = items && value_from_json(field, items, words, "", NULL);
    json_decref(items);
    return ok;
}

/* Each column in `form`, where @ is its name and # its type. */
static char *list_columns(const stored_table *table, bool of_key, const char *form,
                          const char *joint)
{
    GString *list = g_string_new(NULL);
    for (uint32_t index = 0; index < (of_key ? table->key_count : table->columns.count); index++) {
        const row_column *column = of_key ? table->key[index] : &table->columns.items[index];
        g_autofree char *quoted = g_strdup_printf("\"%s\"", column->name);
        g_string_append_printf(list, "%s%s", index ? joint : "", form);
        g_string_replace(list, "@", quoted, 0);
        g_string_replace(list, "#", type_of(column->field), 0);
    }
    return g_string_free(list, FALSE);
}

void stored_table_create(stored_table *table)
{
    g_autofree char *columns = list_columns(table, false, "@ # NOT NULL", ", ");
    g_autofree char *key = list_columns(table, true, "@", ", ");
    g_autofree char *definition =
        g_strdup_printf("(%s, PRIMARY KEY (%s)) WITHOUT ROWID", columns, key);
    store_create_table(table->kept, table->name, definition);
    store_create_table(table->kept, table->tree.name, TREE_DEFINITION);
}

/* A statement that ends with WHERE and a list of keys. */
typedef struct keyed_batch {
    sql_batch batch;
    char *head, *item;
} keyed_batch;

/* PostgreSQL refuses a prepared statement whose types have changed, so the text must too. */
static void begin_keyed(keyed_batch *keyed, const stored_table *table, const char *verb)
{
    g_autofree char *types = list_columns(table, false, "#", " ");
    keyed->head =
        g_strdup_printf("%s FROM %s /* %x */ WHERE (", verb, table->name, g_str_hash(types));
    keyed->item = list_columns(table, true, "@ = ?", " AND ");
    batch_begin(&keyed->batch, table->kept, (sql_pattern){keyed->head, keyed->item, ") OR (", ")"});
}

static void add_key(keyed_batch *keyed, const stored_table *table, const uint32_t *row)
{
    for (uint32_t part = 0; part < table->key_count; part++)
        add_column(&keyed->batch, table->key[part], row);
}

static void end_keyed(keyed_batch *keyed)
{
    batch_end(&keyed->batch);
    g_free(keyed->head);
    g_free(keyed->item);
}

/* Reading ------------------------------------------------------------------------------------- */

typedef struct row_fetch {
    stored_table *table;
    uint32_t *row;
    GHashTable *found; /* Rows as row_put writes them, by the entries of their keys. */
    buffer bytes;
} row_fetch;

static GBytes *key_of(row_fetch *fetch)
{
    fetch->bytes.count = 0;
    row_write_entry(&fetch->table->shape, 0, fetch->row, &fetch->bytes);
    return g_bytes_new(fetch->bytes.items, fetch->bytes.count);
}

static void take_row(void *user, store_rows *from)
{
    row_fetch *fetch = user;
    stored_table *table = fetch->table;
    memset(fetch->row, 0, table->shape.words * sizeof(uint32_t));
    for (uint32_t index = 0; index < table->columns.count; index++) {
        const row_column *column = &table->columns.items[index];
        if (read_column(from, (int)index, column->field, fetch->row + column->offset))
            continue;
        g_autofree char *cause = g_strdup_printf(
            "a row of %s has a %s that the schema does not allow", table->name, column->name);
        store_fail(table->kept, cause);
        table->tree.is_damaged = true;
    }
    GBytes *key = key_of(fetch);
    fetch->bytes.count = 0;
    row_put(&table->shape, fetch->row, &fetch->bytes);
    g_hash_table_replace(fetch->found, key, g_bytes_new(fetch->bytes.items, fetch->bytes.count));
}

static void read_key(const stored_table *table, cursor *entries, uint32_t *row)
{
    memset(row, 0, table->shape.words * sizeof *row);
    row_read_entry(&table->shape, take_blob(entries), row);
}

void stored_table_fetch(stored_table *table, cursor entries, buffer *rows)
{
    if (!entries.left)
        return;
    g_autofree uint32_t *wanted = g_new(uint32_t, table->shape.words);
    row_fetch fetch = {.table = table,
                       .row = g_new(uint32_t, table->shape.words),
                       .found = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                      (GDestroyNotify)g_bytes_unref,
                                                      (GDestroyNotify)g_bytes_unref)};
    g_autofree char *columns = list_columns(table, false, "@", ", ");
    g_autofree char *select = g_strconcat("SELECT ", columns, NULL);
    keyed_batch keys;
    begin_keyed(&keys, table, select);
    keys.batch.take = take_row;
    keys.batch.user = &fetch;
    for (cursor rest = entries; rest.left;) {
        read_key(table, &rest, wanted);
        add_key(&keys, table, wanted);
    }
    end_keyed(&keys);

    while (entries.left) {
        read_key(table, &entries, fetch.row);
        g_autoptr(GBytes) key = key_of(&fetch);
        GBytes *row = g_hash_table_lookup(fetch.found, key);
        if (row)
            put_bytes(rows, g_bytes_get_data(row, NULL), g_bytes_get_size(row));
        else
            row_put(&table->shape, NULL, rows);
    }
    g_hash_table_unref(fetch.found);
    g_free(fetch.row);
    free(fetch.bytes.items);
}

void stored_table_list(stored_table *table, uint64_t first, uint64_t end, buffer *rows)
{
    buffer entries = {0};
    tree_list(&table->tree, first, end, &entries);
    stored_table_fetch(table, bytes_of(&entries), rows);
    free(entries.items);
}

/* Writing ------------------------------------------------------------------------------------- */

typedef struct keyed_change {
    cursor key;
    const row_change *change;
} keyed_change;

typedef struct table_writer {
    stored_table *table;
    sql_batch puts;
    keyed_batch removals;
    ARRAY(tree_change) entries;
    GStringChunk *bytes; /* Of those, and of keys. */
    buffer scratch;
    uint32_t *before, *after;
} table_writer;

static cursor keep_entry(table_writer *writer, uint32_t index, const uint32_t *row)
{
    buffer *entry = &writer->scratch;
    entry->count = 0;
    row_write_entry(&writer->table->shape, index, row, entry);
    return cursor_over(
        g_string_chunk_insert_len(writer->bytes, (const char *)entry->items, entry->count),
        entry->count);
}

/* Takes the first and the last change of one row. */
static void write_row(table_writer *writer, const row_change *first, const row_change *last)
{
    const stored_table *table = writer->table;
    bool was_there = row_read(&table->shape, first->before, writer->before);
    bool is_there = row_read(&table->shape, last->after, writer->after);
    if (entry_compare(first->before, last->after) == 0)
        return;
    if (!is_there)
        add_key(&writer->removals, table, writer->before);
    for (uint32_t index = 0; is_there && index < table->columns.count; index++)
        add_column(&writer->puts, &table->columns.items[index], writer->after);
    for (uint32_t index = 0; index < table->shape.table->indexes.count; index++) {
        cursor old = was_there ? keep_entry(writer, index, writer->before) : (cursor){0};
        cursor entry = is_there ? keep_entry(writer, index, writer->after) : (cursor){0};
        if (entry_compare(old, entry) == 0)
            continue;
        if (was_there)
            *ARRAY_PUSH(writer->entries) = (tree_change){old, false};
        if (is_there)
            *ARRAY_PUSH(writer->entries) = (tree_change){entry, true};
    }
}

static int compare_keyed(const void *first, const void *second)
{
    const keyed_change *one = first;
    const keyed_change *other = second;
    int order = entry_compare(one->key, other->key);
    return order ? order : (one->change > other->change) - (one->change < other->change);
}

/* In order of key, in which the store does least work. */
static void write_rows(table_writer *writer, const row_change *changes, uint32_t count)
{
    const table_shape *shape = &writer->table->shape;
    g_autofree keyed_change *sorted = g_new(keyed_change, count);
    for (uint32_t index = 0; index < count; index++) {
        const row_change *change = &changes[index];
        if (!row_read(shape, change->after.left ? change->after : change->before, writer->after))
            store_fail(writer->table->kept, "a change of a table's row cannot be read");
        sorted[index] = (keyed_change){keep_entry(writer, 0, writer->after), change};
    }
    qsort(sorted, count, sizeof *sorted, compare_keyed);
    for (uint32_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && entry_compare(sorted[last + 1].key, sorted[first].key) == 0)
            last++;
        write_row(writer, sorted[first].change, sorted[last].change);
    }
}

void stored_table_change(stored_table *table, const row_change *changes, uint32_t count)
{
    if (!count)
        return;
    g_autofree char *places = list_columns(table, false, "?", ", ");
    g_autofree char *key = list_columns(table, true, "@", ", ");
    g_autofree char *settings = list_columns(table, false, "@ = excluded.@", ", ");
    g_autofree char *head = g_strdup_printf("INSERT INTO %s VALUES (", table->name);
    g_autofree char *update = g_strdup_printf(") ON CONFLICT (%s) DO UPDATE SET %s", key, settings);
    g_autofree uint32_t *rows = g_new0(uint32_t, 2 * table->shape.words);
    table_writer writer = {.table = table,
                           .bytes = g_string_chunk_new(1 << 16),
                           .before = rows,
                           .after = rows + table->shape.words};
    batch_begin(&writer.puts, table->kept, (sql_pattern){head, places, "), (", update});
    begin_keyed(&writer.removals, table, "DELETE");
    write_rows(&writer, changes, count);
    batch_end(&writer.puts);
    end_keyed(&writer.removals);
    tree_apply(&table->tree, writer.entries.items, writer.entries.count);
    g_string_chunk_free(writer.bytes);
    free(writer.entries.items);
    free(writer.scratch.items);
}
