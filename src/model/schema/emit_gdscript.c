/* Typed GDScript over clients/godot: a subclass of ThrongClient, with a class inside it for each
   type. Their names end in their role, since Godot has a Sky, a Timer and a Tree of its own. The
   script's own names begin with "_", which no field's can. */
#include "model/schema/emit_names.h"
#include "model/schema/tools.h"

#define TAKEN_NAMES                                                                                \
    "and as assert await bool break breakpoint class class_name const continue elif else enum "    \
    "extends false float for func if in int is match namespace not null or pass preload return "   \
    "self signal static super trait true var void when while yield "                               \
    "call callv connect disconnect free get notification reference script send set to_string tr"
#define ENTITY_MEMBERS                                                                             \
    TAKEN_NAMES " changed get_field get_fields id is_in_view left parent pose_at teleports type"

typedef struct emitter {
    GString *code;
    const schema *described;
} emitter;

static char *class_of(const emitter *out, const char *name)
{
    static const char *const roles[] = {"Entity", "Input", "Event"};
    const schema_type *type = schema_find_type(out->described, name);
    g_autofree char *pascal = emit_pascal_case(name);
    g_autoptr(GHashTable) scope = emit_scope_new("InputEvent ThrongEntity");
    char *whole = g_strconcat(pascal, type ? roles[type->role] : "Struct", NULL);
    return g_strdup(emit_scope_claim(scope, whole));
}

/* Godot's classes and constants all begin with a capital, so any such name gains a "_". */
static const char *member_of(GHashTable *scope, const schema_field *field)
{
    bool is_capital = g_ascii_isupper(*field->name);
    return emit_scope_claim(scope, g_strconcat(field->name, is_capital ? "_" : "", NULL));
}

typedef struct plain_type {
    const char *name, *zero;
} plain_type;

static plain_type plain_type_of(const schema_field *field)
{
    static const plain_type types[FIELD_KIND_COUNT] = {
        [FIELD_BOOL] = {"bool", "false"},
        [FIELD_FLOAT] = {"float", "0.0"},
        [FIELD_ANGLE] = {"float", "0.0"},
        [FIELD_POSITION] = {"Vector3", "Vector3.ZERO"},
        [FIELD_VECTOR] = {"Vector3", "Vector3.ZERO"},
        [FIELD_QUATERNION] = {"Quaternion", "Quaternion(0, 0, 0, 0)"},
        [FIELD_STRING] = {"String", "\"\""},
        [FIELD_ENUM] = {"String", "\"\""},
        [FIELD_BYTES] = {"PackedByteArray", "PackedByteArray()"},
        [FIELD_ARRAY] = {"Array", "[]"},
        [FIELD_LIST] = {"Array", "[]"},
        [FIELD_MAP] = {"Dictionary", "{}"},
        [FIELD_STRUCT] = {"Dictionary", "{}"},
    };
    return types[field->kind].name ? types[field->kind] : (plain_type){"int", "0"};
}

static char *zero_of(const schema_field *field)
{
    return field->kind == FIELD_ENUM ? g_strdup_printf("\"%s\"", field->children.items->name)
                                     : g_strdup(plain_type_of(field).zero);
}

static const schema_field *item_of(const schema_field *collection)
{
    return &collection->children.items[collection->kind == FIELD_MAP];
}

static char *type_of(const emitter *out, const schema_field *field)
{
    if (field->kind == FIELD_STRUCT)
        return class_of(out, field->type_name);
    if (!schema_is_collection(field))
        return g_strdup(plain_type_of(field).name);
    g_autofree char *item = type_of(out, item_of(field));
    if (field->kind != FIELD_MAP)
        return g_strdup_printf("Array[%s]", item);
    return g_strdup_printf("Dictionary[%s, %s]", plain_type_of(field->children.items).name, item);
}

/* An expression of the field's type, from one that gives it as ThrongCore does. */
static char *typed_of(const emitter *out, const schema_field *field, const char *plain)
{
    g_autofree char *type = type_of(out, field);
    return field->kind == FIELD_STRUCT ? g_strdup_printf("%s.new(%s)", type, plain)
                                       : g_strdup(plain);
}

/* A statement that fills the empty collection `target`. */
static void append_items(emitter *out, const schema_field *field, const char *indent,
                         const char *target, const char *plain)
{
    const schema_field *item = item_of(field);
    g_autofree char *type = type_of(out, item);
    if (item->kind == FIELD_STRUCT)
        g_string_append_printf(out->code, "%s%s.assign(ThrongClient._wrap_each(%s, %s))\n", indent,
                               target, plain, type);
    else
        g_string_append_printf(out->code, "%s%s.assign(%s)\n", indent, target, plain);
}

static void append_enum(emitter *out, const schema_field *field)
{
    g_autofree char *name = emit_pascal_case(field->type_name);
    g_autoptr(GHashTable) scope = emit_scope_new("INF NAN OK PI RID TAU");
    g_string_append_printf(out->code, "\n\nclass %sEnum:\n", name);
    for (uint32_t index = 0; index < field->children.count; index++) {
        const char *value = field->children.items[index].name;
        g_string_append_printf(out->code, "\tconst %s := \"%s\"\n",
                               emit_scope_claim(scope, g_ascii_strup(value, -1)), value);
    }
}

static void append_record(emitter *out, const schema_field *record)
{
    g_autofree char *name = type_of(out, record);
    g_autoptr(GHashTable) scope = emit_scope_new(TAKEN_NAMES);
    g_autoptr(GString) body = g_string_new(NULL);
    emitter loads = {body, out->described};
    g_string_append_printf(out->code, "\n\nclass %s:\n", name);
    for (uint32_t index = 0; index < record->children.count; index++) {
        const schema_field *field = &record->children.items[index];
        if (field->access == ACCESS_SERVER)
            continue;
        const char *member = member_of(scope, field);
        g_autofree char *type = type_of(out, field);
        g_autofree char *zero = zero_of(field);
        g_autofree char *plain = g_strdup_printf("_fields.get(\"%s\", %s)", field->name, zero);
        g_autofree char *typed = typed_of(out, field, plain);
        g_string_append_printf(out->code, "\tvar %s: %s\n", member, type);
        if (schema_is_collection(field))
            append_items(&loads, field, "\t\t", member, plain);
        else
            g_string_append_printf(body, "\t\t%s = %s\n", member, typed);
    }
    g_string_append_printf(out->code, "%s\tfunc _init(_fields: Dictionary = {}) -> void:\n%s",
                           body->len ? "\n" : "", body->len ? body->str : "\t\tpass\n");
}

static void append_entity(emitter *out, const schema_field *root)
{
    g_autofree char *name = type_of(out, root);
    g_autoptr(GHashTable) scope = emit_scope_new(ENTITY_MEMBERS);
    g_string_append_printf(out->code, "\n\nclass %s:\n\textends ThrongEntity\n", name);
    for (uint32_t index = 0; index < root->children.count; index++) {
        const schema_field *field = &root->children.items[index];
        if (field->access == ACCESS_SERVER)
            continue;
        g_autofree char *type = type_of(out, field);
        g_autofree char *zero = zero_of(field);
        g_autofree char *plain = g_strdup_printf("get_field(&\"%s\", %s)", field->name, zero);
        g_autofree char *typed = typed_of(out, field, plain);
        if (field->access != ACCESS_ALL)
            g_string_append_printf(out->code, "\t## Zero %s.\n",
                                   field->access == ACCESS_GROUP ? "outside its group"
                                                                 : "but to its owner");
        g_string_append_printf(out->code, "\tvar %s: %s:\n", member_of(scope, field), type);
        if (!schema_is_collection(field)) {
            g_string_append_printf(out->code, "\t\tget: return %s\n", typed);
            continue;
        }
        g_string_append_printf(out->code, "\t\tget:\n\t\t\tvar _all: %s = %s\n", type, zero);
        append_items(out, field, "\t\t\t", "_all", plain);
        g_string_append(out->code, "\t\t\treturn _all\n");
    }
}

static void append_send(emitter *out, const schema_field *root)
{
    g_autoptr(GHashTable) scope = emit_scope_new(TAKEN_NAMES);
    g_autoptr(GString) fields = g_string_new(NULL);
    g_string_append_printf(out->code, "\n\nfunc send_%s(", root->name);
    for (uint32_t index = 0; index < root->children.count; index++) {
        const schema_field *field = &root->children.items[index];
        const char *member = member_of(scope, field);
        const char *comma = index ? ", " : "";
        g_autofree char *type = type_of(out, field);
        g_autofree char *zero = field->kind == FIELD_STRUCT ? g_strdup("null") : zero_of(field);
        g_string_append_printf(out->code, "%s%s: %s = %s", comma, member, type, zero);
        g_string_append_printf(fields, "%s\"%s\": %s", comma, field->name, member);
    }
    g_string_append_printf(out->code, ") -> bool:\n\treturn send(&\"%s\", {%s})\n", root->name,
                           fields->str);
}

static void append_client(emitter *out)
{
    g_autoptr(GHashTable) signals = emit_scope_new("event_received");
    g_autoptr(GString) entities = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);
    const schema *described = out->described;
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_type *type = &described->types.items[index];
        const char *name = type->root.name;
        g_autofree char *class = type_of(out, &type->root);
        if (type->role == ROLE_ENTITY)
            g_string_append_printf(entities, "\t\t&\"%s\": return %s.new()\n", name, class);
        if (type->role != ROLE_EVENT)
            continue;
        const char *signal = emit_scope_claim(signals, g_strconcat(name, "_received", NULL));
        g_string_append_printf(out->code, "signal %s(event: %s)\n", signal, class);
        g_string_append_printf(events, "\t\t&\"%s\": %s.emit(%s.new(_fields))\n", name, signal,
                               class);
    }
    for (uint32_t index = 0; index < described->types.count; index++) {
        if (described->types.items[index].role == ROLE_INPUT)
            append_send(out, &described->types.items[index].root);
    }
    g_string_append(out->code, "\n\nfunc _expects() -> String:\n\treturn \" \".join([\n");
    g_auto(GStrv) lines = schema_expectations(described);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out->code, "\t\t\"%s\",\n", *line);
    g_string_append_printf(out->code,
                           "\t])\n\n\nfunc _new_entity(_type: StringName) -> ThrongEntity:\n"
                           "\tmatch _type:\n%s\t\t_: return ThrongEntity.new()\n\n\n"
                           "func _hear(_type: StringName, _fields: Dictionary) -> void:\n"
                           "\tmatch _type:\n%s\t\t_: pass\n",
                           entities->str, events->str);
}

char *schema_emit_gdscript(const schema *described)
{
    g_autofree char *game = emit_pascal_case(described->name);
    emitter out = {g_string_new(NULL), described};
    g_string_append_printf(
        out.code,
        "# Generated by `throng schema`. Edit the schema, not this file.\n"
        "class_name %sClient\nextends ThrongClient\n## A client that knows this game's types.\n\n"
        "@warning_ignore_start(\"shadowed_global_identifier\", \"shadowed_variable\")\n"
        "@warning_ignore_start(\"shadowed_variable_base_class\", \"unsafe_call_argument\")\n\n",
        game);
    append_client(&out);
    for (uint32_t index = 0; index < described->named.count; index++) {
        const schema_field *named = &described->named.items[index];
        (named->kind == FIELD_ENUM ? append_enum : append_record)(&out, named);
    }
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_type *type = &described->types.items[index];
        (type->role == ROLE_ENTITY ? append_entity : append_record)(&out, &type->root);
    }
    return g_string_free(out.code, FALSE);
}
