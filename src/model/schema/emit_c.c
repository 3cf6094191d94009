/* The header of typed accessors. docs/schema.md lists what it holds. */
#include "model/schema/emit_c.h"

#include "base/error.h"

const char *capitals(emitter *code, const char *name)
{
    char *upper = g_ascii_strup(name, -1);
    g_ptr_array_add(code->strings, upper);
    return upper;
}

const char *declare(emitter *code, uint32_t line, const char *name, bool constant)
{
    const char *full = text(code, "%s_%s", code->prefix, name);
    full = constant ? capitals(code, full) : full;
    uint32_t earlier = GPOINTER_TO_UINT(g_hash_table_lookup(code->declared, full));
    if (earlier && !code->failed) {
        code->failed = true;
        error_set(code->error, THRONG_INVALID,
                  "%s:%u: this and line %u would both be called %s in C; rename one", code->file,
                  MAX(line, earlier), MIN(line, earlier), full);
    }
    g_hash_table_insert(code->declared, (char *)full, GUINT_TO_POINTER(line));
    return full;
}

static void emit_enum(emitter *code, const schema_field *field)
{
    const char *name = declare(code, field->line, field->type_name, false);
    emit(code, "typedef enum %s {", name);
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *value = &field->children.items[index];
        emit(code, "%s,",
             declare(code, value->line, text(code, "%s_%s", field->type_name, value->name), true));
    }
    emit(code, "} %s;\n", name);
}

static const char *function(emitter *code, const schema_field *owner, const char *verb)
{
    return declare(code, owner->line, text(code, "%s_%s", owner->type_name, verb), false);
}

static void emit_struct(emitter *code, const schema_field *field)
{
    const char *name = declare(code, field->line, field->type_name, false);
    emit(code, "typedef struct %s {", name);
    emit_members(code, field);
    emit(code, "} %s;\n", name);

    emit(code, "static inline void %s(const void *packed, uint32_t *words)\n{",
         function(code, field, "pack"));
    emit(code, "const %s *value = (const %s *)packed;", name, name);
    emit_copy_members(code, field, true, "value->", "words");
    emit(code, "}\n");

    emit(code, "static inline %s %s(const uint32_t *words)\n{", name,
         function(code, field, "unpack"));
    emit(code, "%s value;\nmemset(&value, 0, sizeof value);", name);
    emit_copy_members(code, field, false, "value.", "words");
    emit(code, "return value;\n}\n");
}

static void emit_message(emitter *code, const schema_type *type)
{
    bool empty = type->root.children.count == 0;
    const char *name = empty ? declare(code, type->root.line, type->root.name, false)
                             : text(code, "%s_%s", code->prefix, type->root.name);
    if (!empty) {
        emit_struct(code, &type->root);
        emit(code, "static inline %s %s(const throng_event *event)\n{", name,
             function(code, &type->root, "read"));
        emit(code, "return %s_unpack(event->words);\n}\n", name);
    }
    /* Only a test makes inputs, by way of THRONG_TEST_SEND. */
    const char *maker = type->role == ROLE_INPUT ? text(code, "throng_input_%s", name) : name;
    if (empty)
        emit(code, "#define %s() ((throng_payload){%s, NULL, NULL})\n", maker,
             capitals(code, name));
    else
        emit(code, "#define %s(...) ((throng_payload){%s, %s_pack, &(%s){__VA_ARGS__}})\n", maker,
             capitals(code, name), name, name);
}

/* One field of one entity type. */
typedef struct accessor {
    emitter *code;
    const schema_type *type;
    const schema_field *field;
} accessor;

/* Opens the function `<type>_<before><field><after>`, which takes the entity and `more`. */
static void open_function(const accessor *of, const char *result, const char *before,
                          const char *after, bool writes, const char *more)
{
    emitter *code = of->code;
    const char *owner = of->type->root.name;
    const char *name =
        declare(code, of->field->line,
                text(code, "%s_%s%s%s", owner, before, of->field->name, after), false);
    emit(code, "static inline %s%s(%s%s_%s *entity%s)\n{", result, name, writes ? "" : "const ",
         code->prefix, owner, more);
    g_string_append_printf(code->macros, "#define %s(entity%s) %s(%s(%s_%s, entity, \"%s\")%s)\n",
                           name, *more ? ", ..." : "", name,
                           writes ? "THRONG_TO_WRITE" : "THRONG_TO_READ", code->prefix, owner,
                           of->field->name, *more ? ", __VA_ARGS__" : "");
}

/* Closes a function by returning the value at `words`, or a zero one unless `guard` holds. */
static void close_getter(emitter *code, const schema_field *field, const char *guard,
                         const char *words)
{
    emit(code, "%svalue;", emit_type(code, field));
    if (guard) {
        emit(code, "static const uint32_t none[%u] = {0};", field->words);
        emit(code, "const uint32_t *words = %s ? %s : none;", guard, words);
    }
    emit_unpack(code, field, "value", guard ? "words" : words);
    emit(code, "return value;\n}\n");
}

static void emit_packed(emitter *code, const schema_field *field, uint32_t words)
{
    emit(code, "uint32_t words[%u] = {0};", words);
    emit_pack(code, field, "value", text(code, "words + %u", words - field->words));
}

static void emit_plain_accessors(const accessor *of)
{
    emitter *code = of->code;
    const schema_field *field = of->field;
    open_function(of, emit_type(code, field), "", "", false, "");
    close_getter(code, field, NULL, text(code, "entity->words + %u", field->offset));

    open_function(of, "void ", "set_", "", true, text(code, ", %svalue", emit_type(code, field)));
    if (field == of->type->position) {
        emit(code, "throng_entity_set_position(entity, value);\n}\n");
        return;
    }
    emit_packed(code, field, field->words);
    emit(code, "throng_entity_write(entity, %u, words, %u);\n}\n", field->offset, field->words);
}

static void emit_item_getter(const accessor *of, const schema_field *item, const char *suffix)
{
    emitter *code = of->code;
    const schema_field *field = of->field;
    open_function(of, emit_type(code, item), "", suffix, false, ", uint32_t index");
    uint32_t start = field->offset + schema_item_offset(field, 0) + item->offset;
    close_getter(code, item, text(code, "index < %u", field->capacity),
                 text(code, "entity->words + %u + index * %u", start, schema_item_words(field)));
}

static void emit_array_accessors(const accessor *of)
{
    emitter *code = of->code;
    const schema_field *field = of->field;
    const schema_field *item = field->children.items;
    emit_item_getter(of, item, "_at");
    open_function(of, "bool ", "", "_set", true,
                  text(code, ", uint32_t index, %svalue", emit_type(code, item)));
    emit(code, "if (index >= %u) {\nreturn false;\n}", field->capacity);
    emit_packed(code, item, item->words);
    emit(code, "throng_entity_write(entity, %u + index * %u, words, %u);\nreturn true;\n}\n",
         field->offset, item->words, item->words);
}

static void emit_list_accessors(const accessor *of, const char *items, const char *count)
{
    emitter *code = of->code;
    const schema_field *item = of->field->children.items;
    const char *value = text(code, ", %svalue", emit_type(code, item));
    emit_item_getter(of, item, "_at");

    open_function(of, "bool ", "", "_set", true, text(code, ", uint32_t index%s", value));
    emit_packed(code, item, item->words);
    emit(code, "%s\nreturn index < %s && throng_items_put(entity, items, index, words);\n}\n",
         items, count);

    open_function(of, "bool ", "", "_add", true, value);
    emit_packed(code, item, item->words);
    emit(code, "%s\nreturn throng_items_put(entity, items, %s, words);\n}\n", items, count);

    open_function(of, "bool ", "", "_remove", true, ", uint32_t index");
    emit(code, "%s\nreturn throng_items_remove(entity, items, index);\n}\n", items);
}

static void emit_find_key(const accessor *of, const char *items)
{
    const schema_field *key = of->field->children.items;
    emit(of->code, "%s\nuint32_t key_words[%u] = {0};", items, key->words);
    emit_pack(of->code, key, "key", "key_words");
    emit(of->code, "uint32_t index = throng_items_find(entity, items, key_words);");
}

static void emit_map_accessors(const accessor *of, const char *items, const char *count)
{
    emitter *code = of->code;
    const schema_field *key = &of->field->children.items[0];
    const schema_field *value = &of->field->children.items[1];
    const char *takes_key = text(code, ", %skey", emit_type(code, key));
    uint32_t stride = schema_item_words(of->field);
    emit_item_getter(of, key, "_key_at");
    emit_item_getter(of, value, "_at");

    open_function(of, "bool ", "", "_has", false, takes_key);
    emit_find_key(of, items);
    emit(code, "return index < %s;\n}\n", count);

    open_function(of, emit_type(code, value), "", "_get", false, takes_key);
    emit_find_key(of, items);
    emit(code, "return %s_%s_%s_at(entity, index);\n}\n", code->prefix, of->type->root.name,
         of->field->name);

    open_function(of, "bool ", "", "_set", true,
                  text(code, "%s, %svalue", takes_key, emit_type(code, value)));
    emit_find_key(of, items);
    emit_packed(code, value, stride);
    emit(code, "memcpy(words, key_words, sizeof key_words);");
    emit(code, "return throng_items_put(entity, items, index, words);\n}\n");

    open_function(of, "bool ", "", "_remove", true, takes_key);
    emit_find_key(of, items);
    emit(code, "return throng_items_remove(entity, items, index);\n}\n");
}

static void emit_growing_accessors(const accessor *of)
{
    emitter *code = of->code;
    const schema_field *field = of->field;
    bool map = field->kind == FIELD_MAP;
    const char *items =
        text(code, "const throng_items items = {%u, %u, %u, %u};", field->offset,
             schema_item_words(field), field->capacity, map ? field->children.items->words : 0);
    const char *count = text(code, "entity->words[%u]", field->offset);
    open_function(of, "uint32_t ", "", "_count", false, "");
    emit(code, "return %s;\n}\n", count);
    (map ? emit_map_accessors : emit_list_accessors)(of, items, count);
    open_function(of, "void ", "", "_clear", true, "");
    emit(code, "%s\nthrong_items_clear(entity, items);\n}\n", items);
}

/* No name in a schema ends with an underscore, so these clash with none. */
static void emit_null_check(emitter *code, const schema_type *type, bool writes)
{
    const char *name = text(code, "%s_%s", code->prefix, type->root.name);
    const char *pointer = text(code, "%s%s *", writes ? "" : "const ", name);
    emit(code,
         "static inline %s%s_to_%s_(%sentity, const char *field,\n"
         "    const char *caller, const char *file, int line)\n{",
         pointer, name, writes ? "write" : "read", pointer);
    emit(code,
         "if (!entity) {\nthrong_entity_missing(\"%s\", \"%s\", field, caller, file, line);\n}",
         writes ? "sets" : "reads", type->root.name);
    emit(code, "return entity;\n}\n");
}

static void emit_entity(emitter *code, const schema_type *type)
{
    const schema_field *root = &type->root;
    const char *name = declare(code, root->line, root->name, false);
    const char *constant = capitals(code, name);
    emit(code, "typedef struct %s {\nconst throng_id id;\nconst uint32_t *const words;\n} %s;\n",
         name, name);

    emit(code, "static inline %s *%s(throng_world *world%s)\n{", name,
         function(code, root, "spawn"), type->position ? ", throng_place place" : "");
    if (!type->position)
        emit(code, "const throng_place place = {{0, 0, 0}, 0};");
    emit(code, "return (%s *)throng_entity_spawn(world, %s, place);\n}\n", name, constant);
    emit(code, "static inline const %s *%s(const throng_world *world, throng_id id)\n{", name,
         function(code, root, "see"));
    emit(code, "return (const %s *)throng_entity_see(world, %s, id);\n}\n", name, constant);
    emit(code, "static inline %s *%s(throng_world *world, throng_id id)\n{", name,
         function(code, root, "edit"));
    emit(code, "return (%s *)throng_entity_edit(world, %s, id);\n}\n", name, constant);
    emit(code,
         "#define %s(world, entity) \\\n"
         "    for (%s *entity = (%s *)throng_entity_first(world, %s); entity; \\\n"
         "         entity = (%s *)throng_entity_next(entity))\n",
         declare(code, root->line, text(code, "each_%s", root->name), true), name, name, constant,
         name);

    for (uint32_t index = 0; index < root->children.count; index++) {
        const accessor of = {code, type, &root->children.items[index]};
        if (of.field->kind == FIELD_ARRAY)
            emit_array_accessors(&of);
        else if (schema_is_collection(of.field))
            emit_growing_accessors(&of);
        else
            emit_plain_accessors(&of);
    }
    emit_null_check(code, type, false);
    emit_null_check(code, type, true);
    emit(code, "%s", code->macros->str);
    g_string_truncate(code->macros, 0);
}

static void emit_constants(emitter *code, const schema *described)
{
    emit(code, "#define %s 0x%08xU\n", declare(code, 1, "schema_hash", true), described->hash);
    emit(code, "/* For throng_client_options.expects. */");
    emit(code, "#define %s \\", declare(code, 1, "expects", true));
    g_auto(GStrv) lines = schema_expectations(described);
    for (char **line = lines; *line; line++)
        emit(code, "    \"%s \" \\", *line);
    emit(code, "    \"\"\n");
    if (described->types.count == 0)
        return;
    emit(code, "enum {");
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_field *root = &described->types.items[index].root;
        emit(code, "%s,", declare(code, root->line, root->name, true));
    }
    emit(code, "};\n");
}

char *schema_emit_c(const schema *described, const char *file, throng_error *error)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) macros = g_string_new(NULL);
    emitter code = {g_string_new(NULL), described->name, 0, strings, declared, file, error,
                    .macros = macros};
    emit(&code, "/* Generated by `throng schema`. Edit the schema, not this file. */");
    emit(&code, "#pragma once\n\n#include <throng/generated.h>\n");
    emit_constants(&code, described);
    for (uint32_t index = 0; index < described->named.count; index++) {
        const schema_field *field = &described->named.items[index];
        (field->kind == FIELD_ENUM ? emit_enum : emit_struct)(&code, field);
    }
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_type *type = &described->types.items[index];
        (type->role == ROLE_ENTITY ? emit_entity : emit_message)(&code, type);
    }
    for (uint32_t index = 0; index < described->tables.count; index++)
        emit_table(&code, described, &described->tables.items[index]);
    for (uint32_t index = 0; index < described->sheets.count; index++)
        emit_sheet(&code, described, &described->sheets.items[index]);
    return g_string_free(code.out, code.failed);
}
