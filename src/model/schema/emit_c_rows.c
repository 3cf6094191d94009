/* The functions of tables and of sheets. */
#include "model/schema/emit_c.h"

static const char *function(emitter *code, const schema_field *row, uint32_t line, const char *verb)
{
    return declare(code, line, text(code, "%s_%s", row->type_name, verb), false);
}

/* Opens a function that sends a request of this type, which is an answer or a page. */
static void open_request(emitter *code, const char *name, const schema_type *type, const char *more)
{
    emit(code, "static inline void %s(throng_world *world, throng_id from, %s, uint64_t tag)\n{",
         name, more);
    emit(code, "%s_%s request;\nmemset(&request, 0, sizeof request);\nrequest.tag = tag;",
         code->prefix, type->root.name);
}

static void close_request(emitter *code, const schema_type *type)
{
    const char *name = text(code, "%s_%s", code->prefix, type->root.name);
    emit(code, "const throng_payload payload = {%s, %s_pack, &request};", capitals(code, name),
         name);
    emit(code, "throng_table_ask(world, from, payload);\n}\n");
}

void emit_table(emitter *code, const schema *described, const schema_table *table)
{
    static const struct {
        const char *name;
        bool gives_row, ranks;
    } actions[] = {{"get"},    {"insert", true}, {"update", true},     {"put", true},
                   {"delete"}, {"take"},         {"rank", false, true}};
    const schema_type *answer = &described->types.items[table->answer];
    const schema_field *row = schema_table_row(described, table);
    const char *name = text(code, "%s_%s", code->prefix, table->name);
    for (size_t index = 0; index < COUNT_OF(actions); index++) {
        const char *action = actions[index].name;
        const char *order = text(code, "%s_index index, uint32_t matching, ", name);
        open_request(code, function(code, row, answer->root.line, action), answer,
                     text(code, "%s%s row", actions[index].ranks ? order : "", name));
        emit(code, "request.action = %s;\nrequest.row = row;",
             capitals(code, text(code, "%s_table_action_%s", code->prefix, action)));
        if (actions[index].gives_row)
            emit(code, "request.carries_row = true;");
        if (actions[index].ranks)
            emit(code, "request.index = index;\nrequest.matching = matching;");
        close_request(code, answer);
    }
    const schema_type *page = answer + 1;
    open_request(code, function(code, row, answer->root.line, "find"), page,
                 text(code, "%s_query query", name));
    emit(code, "request.query = query;");
    close_request(code, page);
}

void emit_sheet(emitter *code, const schema *described, const schema_sheet *sheet)
{
    const schema_field *row = &described->named.items[sheet->row];
    const char *name = text(code, "%s_%s", code->prefix, row->type_name);
    const char *type = function(code, row, row->line, "sheet");
    emit(code, "typedef struct %s {\nconst %s *rows;\nuint32_t count;", type, name);
    emit(code, "const throng_sheet *source;\n} %s;\n", type);

    emit(code, "static inline %s %s(throng_loader *loader, const char *path)\n{", type,
         function(code, row, row->line, "load"));
    emit(code, "const throng_sheet *source = throng_sheet_load(loader, \"%s\", 0x%08xU, path);",
         row->type_name, schema_sheet_hash(described, sheet));
    emit(code, "uint32_t count = throng_sheet_count(source);");
    emit(code, "%s *rows = (%s *)throng_loader_allocate(loader, count * sizeof *rows);", name,
         name);
    emit(code, "for (uint32_t index = 0; index < count; index++) {");
    emit(code, "rows[index] = %s_unpack(throng_sheet_row(source, index));\n}", name);
    emit(code, "const %s loaded = {rows, count, source};\nreturn loaded;\n}\n", type);
    if (!sheet->key)
        return;

    emit(code, "static inline const %s *%s(const %s *loaded, %skey)\n{", name,
         function(code, row, row->line, "find"), type, emit_type(code, sheet->key));
    if (sheet->key->kind == FIELD_STRING)
        emit(code, "if (!key || strlen(key) > %u) {\nreturn NULL;\n}", sheet->key->capacity);
    emit(code, "uint32_t words[%u] = {0};", sheet->key->words);
    emit_pack(code, sheet->key, "key", "words");
    emit(code, "uint32_t index = throng_sheet_find(loaded->source, words);");
    emit(code, "return index < loaded->count ? &loaded->rows[index] : NULL;\n}\n");
}
