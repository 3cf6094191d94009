/* The C form of each kind of field, and the code between that form and its words. */
#include "model/schema/emit_c.h"

char *text(emitter *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(code->strings, result);
    return result;
}

void emit(emitter *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *all = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) lines = g_strsplit(all, "\n", 0);
    for (char **line = lines; *line; line++) {
        code->indent -= **line == '}';
        g_string_append_printf(code->out, "%*s%s\n", **line ? code->indent * 4 : 0, "", *line);
        code->indent += g_str_has_suffix(*line, "{");
    }
}

const char *emit_type(emitter *code, const schema_field *field)
{
    static const char *const types[FIELD_KIND_COUNT] = {
        "bool ",        "uint8_t ",      "uint16_t ",    "uint32_t ",    "uint64_t ",
        "int8_t ",      "int16_t ",      "int32_t ",     "int64_t ",     "float ",
        "float ",       "throng_vec3 ",  "throng_vec3 ", "throng_quat ", "throng_id ",
        "const char *", "throng_bytes ",
    };
    return types[field->kind] ? types[field->kind]
                              : text(code, "%s_%s ", code->prefix, field->type_name);
}

void emit_members(emitter *code, const schema_field *parent)
{
    for (uint32_t index = 0; index < parent->children.count; index++) {
        const schema_field *field = &parent->children.items[index];
        const schema_field *item = field->children.items;
        if (field->kind == FIELD_ARRAY) {
            emit(code, "%s%s[%u];", emit_type(code, item), field->name, field->capacity);
        } else if (field->kind == FIELD_LIST) {
            emit(code, "struct {\nuint32_t count;\n%sitems[%u];\n} %s;", emit_type(code, item),
                 field->capacity, field->name);
        } else if (field->kind == FIELD_MAP) {
            emit(code, "struct {\nuint32_t count;\nstruct {");
            emit_members(code, field);
            emit(code, "} items[%u];\n} %s;", field->capacity, field->name);
        } else {
            emit(code, "%s%s;", emit_type(code, field), field->name);
        }
    }
}

void emit_copy_members(emitter *code, const schema_field *parent, bool packing, const char *value,
                       const char *words)
{
    for (uint32_t index = 0; index < parent->children.count; index++) {
        const schema_field *field = &parent->children.items[index];
        (packing ? emit_pack : emit_unpack)(code, field, text(code, "%s%s", value, field->name),
                                            text(code, "%s + %u", words, field->offset));
    }
}

static void emit_copy_items(emitter *code, const schema_field *field, bool packing,
                            const char *value, const char *words)
{
    bool fixed = field->kind == FIELD_ARRAY;
    if (!fixed && packing)
        emit(code, "*(%s) = throng_min_count(%s.count, %u);", words, value, field->capacity);
    else if (!fixed)
        emit(code, "%s.count = *(%s);", value, words);
    emit(code, "for (uint32_t index = 0; index < %s; index++) {",
         fixed ? text(code, "%u", field->capacity) : text(code, "*(%s)", words));
    const char *item = text(code, "%s%s[index]", value, fixed ? "" : ".items");
    const char *start = text(code, "%s + %u + index * %u", words, !fixed, schema_item_words(field));
    if (field->kind == FIELD_MAP)
        emit_copy_members(code, field, packing, text(code, "%s.", item), start);
    else
        (packing ? emit_pack : emit_unpack)(code, field->children.items, item, start);
    emit(code, "}");
}

/* Those that fit a word and convert to it as numbers do. The rest are copied bit for bit. */
static bool is_small_integer(const schema_field *field)
{
    return field->words == 1 && (field->kind <= FIELD_I32 || field->kind == FIELD_ENUM);
}

void emit_pack(emitter *code, const schema_field *field, const char *value, const char *words)
{
    if (schema_is_collection(field))
        emit_copy_items(code, field, true, value, words);
    else if (field->kind == FIELD_STRUCT)
        emit(code, "%s_%s_pack(&%s, %s);", code->prefix, field->type_name, value, words);
    else if (field->kind == FIELD_STRING)
        emit(code, "throng_pack_text(%s, %s, %u);", words, value, field->capacity);
    else if (field->kind == FIELD_BYTES)
        emit(code, "throng_pack_bytes(%s, %s, %u);", words, value, field->capacity);
    else if (is_small_integer(field))
        emit(code, "*(%s) = (uint32_t)%s;", words, value);
    else
        emit(code, "memcpy(%s, &%s, %u);", words, value, field->words * 4);
}

void emit_unpack(emitter *code, const schema_field *field, const char *value, const char *words)
{
    if (schema_is_collection(field))
        emit_copy_items(code, field, false, value, words);
    else if (field->kind == FIELD_STRUCT)
        emit(code, "%s = %s_%s_unpack(%s);", value, code->prefix, field->type_name, words);
    else if (field->kind == FIELD_STRING)
        emit(code, "%s = (const char *)(%s);", value, words);
    else if (field->kind == FIELD_BYTES)
        emit(code, "%s = throng_unpack_bytes(%s);", value, words);
    else if (is_small_integer(field))
        emit(code, "%s = (%s)*(%s);", value, g_strchomp(text(code, "%s", emit_type(code, field))),
             words);
    else
        emit(code, "memcpy(&%s, %s, %u);", value, words, field->words * 4);
}
