/* `tables` and `sheets`. Each row is an ordinary struct, and a table's requests and answers are
   ordinary events, so that they are sent, saved and converted like any others. This file declares
   those before the rest is parsed, and reads keys and indexes afterwards. */
#include "base/suggest.h"
#include "model/schema/columns.h"
#include "model/schema/parser.h"

#include <math.h>

enum { DEFAULT_PAGE = 20, LARGEST_PAGE = 200 };

/* Declaring ----------------------------------------------------------------------------------- */

/* These two are laid out as cluster/tables/rows.h reads them. Saved worlds hold their names. */
static const char shared_types[] =
    "enums:\n"
    "  table_action: [get, insert, update, put, delete, take, rank, erase]\n"
    "  table_status: [busy, done, missing, exists]\n"
    "  table_start: [first, at, after]\n";
static const char types_of_table[] =
    "enums:\n"
    "  @_index: [INDEXES]\n"
    "structs:\n"
    "  @_query: {index: @_index, matching: u32, start: table_start, backwards: bool,\n"
    "            limit: u32, count_only: bool, row: '@'}\n"
    "events:\n"
    "  @_answer: {tag: u64, status: table_status, action: table_action, carries_row: bool,\n"
    "             index: @_index, matching: u32, rank: u32, count: u32, row: '@'}\n"
    "  @_page: {tag: u64, status: table_status, count: u32, before: u32, more: bool,\n"
    "           query: @_query, rows: {type: list, of: '@', max: PAGE}}\n";

static yaml_value *copy_value(parser *in, const yaml_value *value)
{
    yaml_value *copy = g_memdup2(value, sizeof *value);
    g_ptr_array_add(in->copies, copy);
    return copy;
}

static void append_item(parser *in, yaml_value *map, yaml_value *item)
{
    yaml_value **items = g_new(yaml_value *, map->count + 1);
    g_ptr_array_add(in->copies, items);
    for (uint32_t index = 0; index < map->count; index++)
        items[index] = map->items[index];
    items[map->count++] = item;
    map->items = items;
    map->kind = YAML_MAP;
}

/* `root` and its sections are copies. */
static void declare(parser *in, yaml_value *root, const char *section_name, yaml_value *item)
{
    yaml_value *section = (yaml_value *)yaml_find(root, section_name);
    if (!section) {
        section =
            copy_value(in, &(yaml_value){.file = root->file, .key = section_name, .text = ""});
        append_item(in, root, section);
    }
    /* One that is no map is left for the parser to complain of. */
    if (section->kind == YAML_MAP || section->kind == YAML_BLANK)
        append_item(in, section, item);
}

static void move_to_line(yaml_value *value, uint32_t line)
{
    value->line = line;
    for (uint32_t index = 0; index < value->count; index++)
        move_to_line(value->items[index], line);
}

static bool declare_text(parser *in, yaml_value *root, const yaml_value *at, const char *text)
{
    yaml_value *read = yaml_read_text(at->file, text, strlen(text), in->error);
    if (!read)
        return false;
    g_ptr_array_add(in->documents, read);
    move_to_line(read, at->line);
    for (uint32_t which = 0; which < read->count; which++) {
        const yaml_value *section = read->items[which];
        for (uint32_t index = 0; index < section->count; index++)
            declare(in, root, section->key, section->items[index]);
    }
    return true;
}

static bool declare_row(parser *in, yaml_value *root, const yaml_value *item,
                        const char *const *keys)
{
    char name[SCHEMA_MAX_NAME + 1];
    if (!parse_name(in, item, item->key, name) || !yaml_expect_keys(item, keys, in->error))
        return false;
    const yaml_value *fields = yaml_find(item, "fields");
    if (!fields)
        return yaml_fail(item, in->error, "%s needs 'fields', as in 'fields: {id: u64}'", name);
    yaml_value *row = copy_value(in, fields);
    row->key = item->key;
    row->line = item->line;
    declare(in, root, "structs", row);
    return true;
}

static bool declare_table(parser *in, yaml_value *root, const yaml_value *table)
{
    static const char *const keys[] = {"fields", "key", "indexes", "account", "page", NULL};
    const yaml_value *indexes = yaml_find(table, "indexes");
    uint32_t page = DEFAULT_PAGE;
    if (!declare_row(in, root, table, keys) || !yaml_expect(indexes, YAML_MAP, in->error) ||
        !yaml_to_count(yaml_find(table, "page"), 1, LARGEST_PAGE, &page, in->error))
        return false;
    if (indexes && indexes->count > SCHEMA_MAX_INDEXES)
        return yaml_fail(indexes, in->error, "%s has more than %d indexes", table->key,
                         SCHEMA_MAX_INDEXES);
    g_autoptr(GString) names = g_string_new("key");
    for (uint32_t index = 0; indexes && index < indexes->count; index++) {
        char name[SCHEMA_MAX_NAME + 1];
        if (!parse_name(in, indexes->items[index], indexes->items[index]->key, name))
            return false;
        g_string_append_printf(names, ", '%s'", name);
    }
    g_autofree char *size = g_strdup_printf("max: %u", page);
    g_autoptr(GString) text = g_string_new(types_of_table);
    g_string_replace(text, "max: PAGE", size, 1);
    g_string_replace(text, "INDEXES", names->str, 1);
    g_string_replace(text, "@", table->key, 0);
    return declare_text(in, root, table, text->str);
}

const yaml_value *parse_declare_rows(parser *in, const yaml_value *file)
{
    static const char *const sheet_keys[] = {"fields", "key", NULL};
    const yaml_value *tables = yaml_find(file, "tables");
    const yaml_value *sheets = yaml_find(file, "sheets");
    if (!yaml_expect(tables, YAML_MAP, in->error) || !yaml_expect(sheets, YAML_MAP, in->error))
        return NULL;
    uint32_t table_count = tables ? tables->count : 0;
    uint32_t sheet_count = sheets ? sheets->count : 0;
    if (table_count + sheet_count > SCHEMA_MAX_TYPES) {
        yaml_fail(file, in->error, "more than %d types", SCHEMA_MAX_TYPES);
        return NULL;
    }
    yaml_value *root = copy_value(in, file);
    root->count = 0;
    for (uint32_t index = 0; index < file->count; index++)
        append_item(in, root, copy_value(in, file->items[index]));
    bool ok = !table_count || declare_text(in, root, tables, shared_types);
    for (uint32_t index = 0; ok && index < table_count; index++)
        ok = declare_table(in, root, tables->items[index]);
    for (uint32_t index = 0; ok && index < sheet_count; index++)
        ok = declare_row(in, root, sheets->items[index], sheet_keys);
    return ok ? root : NULL;
}

/* Keys and indexes ---------------------------------------------------------------------------- */

static bool check_columns(parser *in, const yaml_value *at, const row_columns *columns)
{
    if (columns->count > MOST_COLUMNS)
        return yaml_fail(at, in->error, "%s has %u columns; keep to %d", at->key, columns->count,
                         MOST_COLUMNS);
    for (uint32_t index = 0; index < columns->count; index++) {
        const row_column *column = &columns->items[index];
        if (strlen(column->name) > MAX_COLUMN_NAME)
            return yaml_fail(at, in->error, "the column %s... is over %d letters; shorten a name",
                             column->name, MAX_COLUMN_NAME);
        if (columns_find(columns, column->name) != column)
            return yaml_fail(at, in->error, "two fields of %s would be the column %s; rename one",
                             at->key, column->name);
    }
    return true;
}

static const row_column *need_column(parser *in, const yaml_value *at, const row_columns *columns,
                                     const char *name)
{
    if (!yaml_expect(at, YAML_TEXT, in->error))
        return NULL;
    const row_column *column = columns_find(columns, name);
    if (column && (schema_is_collection(column->field) || column->field->kind == FIELD_BYTES)) {
        yaml_fail(at, in->error, "%s has no order; use a number, enum, entity or string", name);
        return NULL;
    }
    const char *known[MOST_COLUMNS + 1] = {0};
    for (uint32_t index = 0; index < columns->count; index++)
        known[index] = columns->items[index].name;
    if (!column)
        yaml_fail(at, in->error, "there is no field '%s'; %s", name, suggest(name, known).text);
    return column;
}

static bool check_key(parser *in, const yaml_value *at, const row_column *column)
{
    return !field_is_real(column->field) ||
           yaml_fail(at, in->error, "a key must be an integer, enum, entity or string");
}

/* From one name, or a list of them. */
static bool parse_index(parser *in, const yaml_value *at, const row_columns *columns,
                        schema_table *table)
{
    schema_index *parts = ARRAY_PUSH(table->indexes);
    bool is_key = table->indexes.count == 1;
    uint32_t count = at->kind == YAML_LIST ? at->count : 1;
    if (!count)
        return yaml_fail(at, in->error, "%s needs at least one field", at->key);
    uint32_t bytes = 0;
    for (uint32_t index = 0; index < count; index++) {
        const yaml_value *name = at->kind == YAML_LIST ? at->items[index] : at;
        bool descends = *name->text == '-';
        const row_column *column = need_column(in, name, columns, name->text + descends);
        if (!column || (is_key && !check_key(in, name, column)))
            return false;
        for (uint32_t earlier = 0; earlier < index; earlier++) {
            if (parts->items[earlier].offset == column->offset)
                return yaml_fail(name, in->error, "%s has %s twice", at->key, column->name);
        }
        *ARRAY_PUSH(*parts) = (schema_index_part){column->offset, descends};
        bytes += column_words(column->field) * 4;
    }
    return (bytes <= SCHEMA_MAX_INDEX_BYTES && count <= SCHEMA_MAX_INDEX_PARTS) ||
           yaml_fail(at, in->error, "%s has %u fields of %u bytes in all; keep to %d, and %d bytes",
                     at->key, count, bytes, SCHEMA_MAX_INDEX_PARTS, SCHEMA_MAX_INDEX_BYTES);
}

/* An account's rows are found by an index that begins with it, which is added if need be. */
static bool parse_account(parser *in, const yaml_value *at, const row_columns *columns,
                          schema_table *table)
{
    const row_column *column = need_column(in, at, columns, at->text);
    if (!column)
        return false;
    if (column->field->kind != FIELD_STRING || column->field->capacity < SCHEMA_ACCOUNT_BYTES)
        return yaml_fail(at, in->error,
                         "%s must hold any account; declare it as {type: string, max: %d}",
                         at->text, SCHEMA_ACCOUNT_BYTES);
    table->has_account = true;
    for (; table->account_index < table->indexes.count; table->account_index++) {
        if (table->indexes.items[table->account_index].items->offset == column->offset)
            return true;
    }
    return parse_index(in, at, columns, table);
}

/* A collection is stored as JSON, whose reader would refuse what game code may well hold. */
static void lift_ranges(schema_field *field)
{
    field->min = -INFINITY;
    field->max = INFINITY;
    for (uint32_t index = 0; index < field->children.count; index++)
        lift_ranges(&field->children.items[index]);
}

static bool parse_table(parser *in, const yaml_value *item)
{
    g_autofree char *answer = g_strconcat(item->key, "_answer", NULL);
    schema_table *table = ARRAY_PUSH(in->result->tables);
    g_strlcpy(table->name, item->key, sizeof table->name);
    table->answer = schema_find_type(in->result, answer) - in->result->types.items;
    row_columns columns = columns_of(schema_table_row(in->result, table));

    const yaml_value *key = yaml_find(item, "key");
    const yaml_value *indexes = yaml_find(item, "indexes");
    const yaml_value *account = yaml_find(item, "account");
    bool ok = check_columns(in, item, &columns) &&
              (key ? parse_index(in, key, &columns, table)
                   : yaml_fail(item, in->error, "%s needs a key, as in 'key: id'", item->key));
    for (uint32_t index = 0; ok && indexes && index < indexes->count; index++)
        ok = parse_index(in, indexes->items[index], &columns, table);
    ok = ok && (!account || parse_account(in, account, &columns, table));
    lift_ranges((schema_field *)schema_table_row(in->result, table));
    free(columns.items);
    return ok;
}

static bool check_cell(parser *in, const yaml_value *at, const row_column *column)
{
    const schema_field *field = column->field;
    const schema_field *value = schema_is_collection(field) ? field->children.items : field;
    bool is_one_word = value->kind != FIELD_STRUCT && value->kind != FIELD_BYTES &&
                       (value == field || column_words(value) == value->words);
    return (field->kind != FIELD_MAP && is_one_word) ||
           yaml_fail(at, in->error,
                     "%s cannot be written in a cell; use no bytes or maps in a sheet, and lists "
                     "only of numbers, enums or strings",
                     column->name);
}

static bool parse_sheet(parser *in, const yaml_value *item)
{
    schema_sheet *sheet = ARRAY_PUSH(in->result->sheets);
    while (strcmp(in->result->named.items[sheet->row].type_name, item->key) != 0)
        sheet->row++;
    row_columns columns = columns_of(&in->result->named.items[sheet->row]);
    bool ok = check_columns(in, item, &columns);
    for (uint32_t index = 0; ok && index < columns.count; index++)
        ok = check_cell(in, item, &columns.items[index]);
    const yaml_value *key = yaml_find(item, "key");
    if (ok && key) {
        const row_column *column = need_column(in, key, &columns, key->text);
        ok = column && check_key(in, key, column);
        sheet->key = ok ? column->field : NULL;
        sheet->key_offset = ok ? column->offset : 0;
    }
    free(columns.items);
    return ok;
}

bool parse_rows(parser *in, const yaml_value *tables, const yaml_value *sheets)
{
    bool ok = true;
    for (uint32_t index = 0; ok && tables && index < tables->count; index++)
        ok = parse_table(in, tables->items[index]);
    for (uint32_t index = 0; ok && sheets && index < sheets->count; index++)
        ok = parse_sheet(in, sheets->items[index]);
    return ok;
}
