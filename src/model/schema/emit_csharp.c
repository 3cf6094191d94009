/* Typed C# over clients/csharp: a class for each entity, a struct for each input, event and struct,
   and a client that knows them. All conversions go in one class, Codec, where no field's name can
   hide a type's. */
#include "model/schema/emit_names.h"
#include "model/schema/tools.h"

#define OBJECT_MEMBERS                                                                             \
    "Codec Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString"
#define ENTITY_MEMBERS                                                                             \
    OBJECT_MEMBERS                                                                                 \
    " EnterView Fields Id IsInView LeaveView Parent Pose PoseAt Teleports Type ViewIndex"
#define TAKEN_TYPES "Action Client Codec Entity Event Field Func Items KeyValuePair Quat Value Vec3"

typedef struct emitter {
    GString *types, *codec;
    GStringChunk *texts;
    char *client; /* The name of its class. */
} emitter;

/* Lasts as long as the emitter. */
G_GNUC_PRINTF(2, 3) static const char *text(emitter *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(out->texts, made);
}

static const char *type_name(emitter *out, const char *name)
{
    g_autoptr(GHashTable) scope = emit_scope_new(text(out, TAKEN_TYPES " %s", out->client));
    return text(out, "%s", emit_scope_claim(scope, emit_pascal_case(name)));
}

static const char *item_type(emitter *out, const schema_field *collection);

static const char *type_of(emitter *out, const schema_field *field)
{
    static const char *const plain[FIELD_KIND_COUNT] = {
        [FIELD_BOOL] = "bool",     [FIELD_U8] = "byte",         [FIELD_U16] = "ushort",
        [FIELD_U32] = "uint",      [FIELD_U64] = "ulong",       [FIELD_I8] = "sbyte",
        [FIELD_I16] = "short",     [FIELD_I32] = "int",         [FIELD_I64] = "long",
        [FIELD_FLOAT] = "float",   [FIELD_ANGLE] = "float",     [FIELD_POSITION] = "Vec3",
        [FIELD_VECTOR] = "Vec3",   [FIELD_QUATERNION] = "Quat", [FIELD_ENTITY] = "ulong",
        [FIELD_STRING] = "string", [FIELD_BYTES] = "byte[]",
    };
    if (schema_is_collection(field))
        return text(out, "%s[]", item_type(out, field));
    return plain[field->kind] ? plain[field->kind] : type_name(out, field->type_name);
}

static const char *item_type(emitter *out, const schema_field *collection)
{
    const schema_field *parts = collection->children.items;
    if (collection->kind != FIELD_MAP)
        return type_of(out, parts);
    return text(out, "KeyValuePair<%s, %s>", type_of(out, &parts[0]), type_of(out, &parts[1]));
}

static const char *read_items(emitter *out, const schema_field *collection, const char *value);

/* An expression that reads the field from the Value expression `value`. */
static const char *read_of(emitter *out, const schema_field *field, const char *value)
{
    static const char *const properties[FIELD_KIND_COUNT] = {
        [FIELD_BOOL] = "Bool",     [FIELD_U64] = "Id",
        [FIELD_ENTITY] = "Id",     [FIELD_POSITION] = "Vector",
        [FIELD_VECTOR] = "Vector", [FIELD_QUATERNION] = "Quaternion",
        [FIELD_STRING] = "Text",   [FIELD_BYTES] = "Bytes.ToArray()",
    };
    if (schema_is_collection(field))
        return text(out, "%s.ToArray()", read_items(out, field, value));
    if (field->kind == FIELD_STRUCT || field->kind == FIELD_ENUM)
        return text(out, "Codec.Read_%s(%s)", type_of(out, field), value);
    if (field->kind == FIELD_I64)
        return text(out, "unchecked((long)%s.Id)", value);
    if (properties[field->kind])
        return text(out, "%s.%s", value, properties[field->kind]);
    return text(out, "(%s)%s.Number", type_of(out, field), value);
}

static const char *read_items(emitter *out, const schema_field *collection, const char *value)
{
    const schema_field *parts = collection->children.items;
    const char *type = item_type(out, collection);
    const char *item = collection->kind == FIELD_MAP
                           ? text(out, "new %s(%s, %s)", type, read_of(out, parts, "all.Key(at)"),
                                  read_of(out, &parts[1], "all[at]"))
                           : read_of(out, parts, "all[at]");
    return text(out, "new Items<%s>(%s, (all, at) => %s)", type, value, item);
}

/* A statement that writes the expression `from` into the Value expression `value`. */
static const char *write_of(emitter *out, const schema_field *field, const char *value,
                            const char *from)
{
    switch (field->kind) {
    case FIELD_STRUCT:
    case FIELD_ENUM:
        return text(out, "Write(%s, %s);", value, from);
    case FIELD_U64:
    case FIELD_ENTITY:
        return text(out, "%s.SetId(%s);", value, from);
    case FIELD_I64:
        return text(out, "%s.SetId(unchecked((ulong)%s));", value, from);
    case FIELD_BYTES:
        return text(out, "%s.SetBytes(%s);", value, from);
    default:
        return text(out, "%s.Set(%s);", value, from);
    }
}

static void append_write(emitter *out, const schema_field *field, const char *member)
{
    const char *value = text(out, "value[\"%s\"]", field->name);
    const char *from = text(out, "from.%s", member);
    if (!schema_is_collection(field)) {
        g_string_append_printf(out->codec, "            %s\n", write_of(out, field, value, from));
        return;
    }
    const schema_field *parts = field->children.items;
    const char *slot = text(out, "%s[at]", value);
    const char *item = text(out, "%s[at]", from);
    const char *body =
        field->kind == FIELD_MAP
            ? text(out, "%s %s",
                   write_of(out, parts, text(out, "%s.Key(at)", value), text(out, "%s.Key", item)),
                   write_of(out, &parts[1], slot, text(out, "%s.Value", item)))
            : write_of(out, parts, slot, item);
    g_string_append_printf(out->codec,
                           "            %s.SetCount(%s?.Length ?? 0);\n"
                           "            for (int at = 0; at < %s?.Length; at++) { %s }\n",
                           value, from, from, body);
}

/* A name for each child, or NULL where clients never see it. They belong to the scope. */
static GPtrArray *name_members(const schema_field *holder, GHashTable *scope)
{
    GPtrArray *members = g_ptr_array_new();
    for (uint32_t index = 0; index < holder->children.count; index++) {
        const schema_field *child = &holder->children.items[index];
        bool is_seen = child->access != ACCESS_SERVER;
        g_ptr_array_add(members,
                        is_seen ? (char *)emit_scope_claim(scope, emit_pascal_case(child->name))
                                : NULL);
    }
    return members;
}

/* Values go by name, since a newer server may have more of them, or another order. */
static void append_enum(emitter *out, const schema_field *field)
{
    const char *type = type_of(out, field);
    g_autoptr(GHashTable) scope = emit_scope_new("");
    g_autoptr(GPtrArray) members = name_members(field, scope);
    g_autoptr(GString) writes = g_string_new(NULL);
    g_string_append_printf(out->types, "    public enum %s\n    {\n", type);
    g_string_append_printf(
        out->codec,
        "\n        internal static %s Read_%s(Value value) => value.Text switch\n        {\n", type,
        type);
    for (uint32_t index = 0; index < members->len; index++) {
        const char *name = field->children.items[index].name;
        const char *member = members->pdata[index];
        g_string_append_printf(out->types, "        %s,\n", member);
        g_string_append_printf(out->codec, "            \"%s\" => %s.%s,\n", name, type, member);
        g_string_append_printf(writes, "            %s.%s => \"%s\",\n", type, member, name);
    }
    g_string_append(out->types, "    }\n\n");
    g_string_append_printf(
        out->codec,
        "            _ => (%s)(-1),\n        };\n\n"
        "        internal static void Write(Value value, %s from) => value.Set(from switch\n"
        "        {\n%s            _ => \"\",\n        });\n",
        type, type, writes->str);
}

static void append_struct(emitter *out, const schema_field *field)
{
    const char *type = type_of(out, field);
    const schema_field *children = field->children.items;
    g_autoptr(GHashTable) scope = emit_scope_new(text(out, OBJECT_MEMBERS " %s", type));
    g_autoptr(GPtrArray) members = name_members(field, scope);
    g_string_append_printf(out->types, "    public struct %s\n    {\n", type);
    g_string_append_printf(
        out->codec, "\n        internal static %s Read_%s(Value value) => new %s\n        {\n",
        type, type, type);
    for (uint32_t index = 0; index < members->len; index++) {
        const char *member = members->pdata[index];
        const char *value = text(out, "value[\"%s\"]", children[index].name);
        if (!member)
            continue;
        g_string_append_printf(out->types, "        public %s %s;\n",
                               type_of(out, &children[index]), member);
        g_string_append_printf(out->codec, "            %s = %s,\n", member,
                               read_of(out, &children[index], value));
    }
    g_string_append(out->types, "    }\n\n");
    g_string_append_printf(
        out->codec,
        "        };\n\n        internal static void Write(Value value, in %s from)\n        {\n",
        type);
    for (uint32_t index = 0; index < members->len; index++) {
        if (members->pdata[index])
            append_write(out, &children[index], members->pdata[index]);
    }
    g_string_append(out->codec, "        }\n");
}

static void append_entity(emitter *out, const schema_field *root)
{
    const char *type = type_of(out, root);
    g_autoptr(GHashTable) scope = emit_scope_new(text(out, ENTITY_MEMBERS " %s", type));
    g_autoptr(GPtrArray) members = name_members(root, scope);
    g_string_append_printf(out->types, "    public sealed class %s : Entity\n    {\n", type);
    g_string_append_c(out->codec, '\n');
    for (uint32_t index = 0; index < members->len; index++) {
        const schema_field *field = &root->children.items[index];
        const char *member = members->pdata[index];
        if (!member)
            continue;
        g_string_append_printf(
            out->codec,
            "        internal static readonly Field Field_%s_%s = new Field(\"%s.%s\");\n", type,
            member, root->name, field->name);
        if (field->access != ACCESS_ALL)
            g_string_append_printf(out->types, "        /// <summary>Zero %s.</summary>\n",
                                   field->access == ACCESS_GROUP ? "outside its group"
                                                                 : "but to its owner");
        const char *value = text(out, "Fields[Codec.Field_%s_%s]", type, member);
        if (schema_is_collection(field))
            g_string_append_printf(out->types, "        public Items<%s> %s => %s;\n",
                                   item_type(out, field), member, read_items(out, field, value));
        else
            g_string_append_printf(out->types, "        public %s %s => %s;\n", type_of(out, field),
                                   member, read_of(out, field, value));
    }
    g_string_append(out->types, "    }\n\n");
}

static void append_input(emitter *out, const schema_field *root)
{
    const char *type = type_of(out, root);
    g_string_append_printf(
        out->types,
        "\n        /// <summary>False before the client first plays, or with too many "
        "unapplied.</summary>\n"
        "        public bool Send(in %s input)\n        {\n"
        "            if (!(BeginInput(\"%s\") is Value value))\n                return false;\n"
        "            Codec.Write(value, input);\n            return SendInput();\n        }\n\n"
        "        /// <summary>Sends what read gives, once a tick. take does what the server does "
        "for it.</summary>\n"
        "        public void Predict(Func<%s> read, Action<%s> take) =>\n"
        "            Predict(\"%s\", () => Send(read()), value => take(Codec.Read_%s(value)));\n",
        type, root->name, type, type, root->name, type);
}

static void append_client(emitter *out, const schema *described)
{
    g_string_append_printf(out->types,
                           "    /// <summary>A client that knows these types.</summary>\n"
                           "    public class %s : Client\n    {\n"
                           "        /// <summary>What it needs of a server's schema.</summary>\n"
                           "        public const string Expects = \"\"",
                           out->client);
    g_auto(GStrv) lines = schema_expectations(described);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out->types, "\n            + \"%s \"", *line);
    g_string_append_printf(
        out->types,
        ";\n\n        public %s(double delayTicks = 0) : base(Expects, delayTicks) { }\n",
        out->client);

    g_autoptr(GString) entities = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_type *each = &described->types.items[index];
        const char *name = each->root.name;
        const char *type = type_of(out, &each->root);
        if (each->role == ROLE_ENTITY) {
            g_string_append_printf(entities, "            \"%s\" => new %s(),\n", name, type);
        } else if (each->role == ROLE_INPUT) {
            append_input(out, &each->root);
        } else {
            g_string_append_printf(out->types, "\n        public event Action<%s> %sReceived;\n",
                                   type, type);
            g_string_append_printf(
                events,
                "                case \"%s\": %sReceived?.Invoke(Codec.Read_%s(heard)); break;\n",
                name, type, type);
        }
    }
    g_string_append_printf(
        out->types,
        "\n        protected override Entity NewEntity(string type) => type switch\n        {\n%s"
        "            _ => new Entity(),\n        };\n\n"
        "        protected override void Hear(Value heard)\n        {\n"
        "            switch (heard.Name)\n            {\n%s                default: break;\n"
        "            }\n        }\n    }\n\n",
        entities->str, events->str);
}

char *schema_emit_csharp(const schema *described)
{
    g_autofree char *game = emit_pascal_case(described->name);
    emitter out = {.types = g_string_new(NULL),
                   .codec = g_string_new("    internal static class Codec\n    {"),
                   .texts = g_string_chunk_new(4096),
                   .client = g_strconcat(game, "Client", NULL)};
    g_string_append_printf(
        out.types,
        "// <auto-generated> by `throng schema`. Edit the schema, not this file.\n"
        "using System;\nusing System.Collections.Generic;\nusing Throng;\n\n"
        "namespace %s\n{\n",
        game);
    for (uint32_t index = 0; index < described->named.count; index++) {
        const schema_field *named = &described->named.items[index];
        (named->kind == FIELD_ENUM ? append_enum : append_struct)(&out, named);
    }
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_type *type = &described->types.items[index];
        (type->role == ROLE_ENTITY ? append_entity : append_struct)(&out, &type->root);
    }
    append_client(&out, described);
    g_string_append_printf(out.types, "%s    }\n}\n", out.codec->str);
    g_string_free(out.codec, TRUE);
    g_string_chunk_free(out.texts);
    g_free(out.client);
    return g_string_free(out.types, FALSE);
}
