#include "base/error.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "model/schema/tools.h"

/* "-" is standard output. Takes the text. */
static bool write_code(const char *path, char *text, throng_error *error)
{
    g_autofree char *code = text;
    g_autoptr(GError) problem = NULL;
    if (!code)
        return false;
    if (strcmp(path, "-") == 0)
        return fputs(code, stdout) >= 0;
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    return g_file_set_contents(path, code, -1, &problem) ||
           error_set(error, THRONG_FAILED, "%s", problem->message);
}

static json_t *summarise(const schema *described)
{
    static const char *const roles[] = {"entity", "input", "event"};
    json_t *types = json_array();
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_type *type = &described->types.items[index];
        json_array_append_new(
            types, json_pack("{ss ss si si}", "name", type->root.name, "role", roles[type->role],
                             "fields", type->root.children.count, "bytes", type->root.words * 4));
    }
    return json_pack("{ss so}", "name", described->name, "types", types);
}

int schema_command(int argc, char **argv)
{
    g_autofree char *c_path = NULL;
    g_autofree char *typescript_path = NULL;
    g_autofree char *csharp_path = NULL;
    g_autofree char *gdscript_path = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"c", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &c_path, "Write a C header of typed accessors",
         "OUT"},
        {"typescript", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &typescript_path,
         "Write types for the TypeScript SDK", "OUT"},
        {"csharp", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &csharp_path,
         "Write a typed client for Unity and .NET", "OUT"},
        {"gdscript", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &gdscript_path,
         "Write a typed client for Godot", "OUT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "List the types as JSON"},
        {0},
    };
    const command_usage usage = {
        "throng schema",
        "FILE",
        "Generates code from a schema. With no output named, checks it and lists its types.",
        "throng schema schema.yaml --c schema.h --typescript schema.ts",
        1,
        1};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;

    throng_error error;
    schema *described = schema_load(argv[1], &error);
    g_autofree char *header = described ? schema_emit_c(described, argv[1], &error) : NULL;
    bool ok = header && (!c_path || write_code(c_path, g_steal_pointer(&header), &error));
    const struct {
        const char *path;
        char *(*emit)(const schema *described);
    } clients[] = {{typescript_path, schema_emit_typescript},
                   {csharp_path, schema_emit_csharp},
                   {gdscript_path, schema_emit_gdscript}};
    bool has_output = c_path;
    for (size_t index = 0; ok && index < G_N_ELEMENTS(clients); index++) {
        if (!clients[index].path)
            continue;
        ok = write_code(clients[index].path, clients[index].emit(described), &error);
        has_output = true;
    }
    if (ok && (as_json || !has_output))
        output_result(summarise(described), as_json);
    schema_free(described);
    return ok ? EXIT_SUCCESS : command_fail(&error);
}
