#include "base/error.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "model/game/game.h"
#include "model/schema/emit_names.h"
#include "model/schema/tools.h"

#include <glib/gstdio.h>
#include <stdlib.h>

extern const char starter_cmake[], starter_world[], starter_schema[], starter_server[],
    starter_test[], starter_page[], starter_script[];

/* The folder's name, made fit to prefix C. Letters that will not do are left out. */
static char *name_for(const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *base = g_path_get_basename(absolute);
    GString *name = g_string_new(NULL);
    for (const char *at = base; *at && name->len < 32; at++) {
        if (g_ascii_isalpha(*at) || (name->len && g_ascii_isdigit(*at)))
            g_string_append_c(name, g_ascii_tolower(*at));
        else if (name->len && !g_str_has_suffix(name->str, "_"))
            g_string_append_c(name, '_');
    }
    g_string_truncate(name, name->len - g_str_has_suffix(name->str, "_"));
    /* CMake keeps some names for targets of its own. */
    static const char *const taken[] = {"",  "all",     "clean",   "depend", "help",
                                        "m", "install", "package", "test",   NULL};
    if (g_strv_contains(taken, name->str) || g_str_has_prefix(name->str, "throng"))
        g_string_prepend(name, name->len ? "my_" : "game");
    return g_string_free(name, FALSE);
}

/* A client project beside the game. Its files come from the folder `engines` beside the program. */
typedef struct engine {
    const char *name;    /* For --client, and of the project's folder. */
    const char *package; /* Within the project, the folder that `engines/NAME` is copied into. */
    const char *cmake_keyword, *generated;
    char *(*emit)(const schema *described);
    const char *advice;
} engine;

static const engine engines[] = {
    {"godot", "godot", "GDSCRIPT", "godot/schema.gd", schema_emit_gdscript,
     "Godot 4.4 or later, and press F5"},
    {"unity", "unity/Packages", "CSHARP", "unity/Assets/Schema.cs", schema_emit_csharp,
     "Unity, and press Play"},
};

/* What is to be written: GBytes, by path within the game's folder. */
typedef struct new_game {
    GTree *files;
    const char *name;
} new_game;

static void add_text(new_game *game, const char *path, const char *template)
{
    g_autofree char *capitals = g_ascii_strup(game->name, -1);
    g_autofree char *pascal = emit_pascal_case(game->name);
    GString *text = g_string_new(template);
    g_string_replace(text, "starter", game->name, 0);
    g_string_replace(text, "Starter", pascal, 0);
    g_string_replace(text, "STARTER", capitals, 0);
    g_tree_replace(game->files, g_strdup(path), g_string_free_to_bytes(text));
}

static bool add_copy(new_game *game, const char *from, const char *path, bool is_template,
                     throng_error *error)
{
    g_autoptr(GDir) entries = g_dir_open(from, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *inner_from = g_build_filename(from, name, NULL);
        g_autofree char *inner_path = g_build_filename(path, name, NULL);
        if (!add_copy(game, inner_from, inner_path, is_template, error))
            return false;
    }
    if (entries)
        return true;
    g_autofree char *content = NULL;
    gsize size;
    if (!g_file_get_contents(from, &content, &size, NULL))
        return error_set(error, THRONG_FAILED, "cannot read %s; install Throng again", from);
    if (is_template)
        add_text(game, path, content);
    else
        g_tree_replace(game->files, g_strdup(path), g_bytes_new(content, size));
    return true;
}

static bool add_engine(new_game *game, const engine *chosen, throng_error *error)
{
    g_autofree char *home = game_program_folder();
    g_autofree char *built = g_build_filename(home, "engines", NULL);
    g_autofree char *installed = g_build_filename(home, "../lib/throng/engines", NULL);
    const char *all = g_file_test(built, G_FILE_TEST_IS_DIR) ? built : installed;
    g_autofree char *project = g_build_filename(all, "starters", chosen->name, NULL);
    g_autofree char *package = g_build_filename(all, chosen->name, NULL);

    g_autoptr(GString) cmake = g_string_new(starter_cmake);
    g_autofree char *call =
        g_strdup_printf("server.c %s %s)", chosen->cmake_keyword, chosen->generated);
    g_string_replace(cmake, "server.c)", call, 1);
    add_text(game, "CMakeLists.txt", cmake->str);
    add_text(game, chosen->generated, "");
    /* Godot crashes on leaving a headless import in which it first found an extension. */
    if (chosen->emit == schema_emit_gdscript)
        add_text(game, "godot/.godot/extension_list.cfg",
                 "res://addons/throng/throng.gdextension\n");
    return add_copy(game, project, chosen->name, true, error) &&
           add_copy(game, package, chosen->package, false, error);
}

static bool write_file(const char *folder, const char *file, const char *content, gsize size,
                       throng_error *error)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GError) problem = NULL;
    g_mkdir_with_parents(parent, 0777);
    return g_file_set_contents(path, content ? content : "", (gssize)size, &problem) ||
           error_set(error, THRONG_INVALID, "%s", problem->message);
}

/* Writes nothing if any of it is there already, but for a .gitignore, which is left as it is. */
static bool write_game(const new_game *game, const char *folder, throng_error *error)
{
    for (int is_writing = 0; is_writing <= 1; is_writing++) {
        for (GTreeNode *node = g_tree_node_first(game->files); node;
             node = g_tree_node_next(node)) {
            const char *file = g_tree_node_key(node);
            g_autofree char *path = g_build_filename(folder, file, NULL);
            bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
            if (exists && !g_str_has_suffix(file, ".gitignore"))
                return error_set(error, THRONG_INVALID, "%s exists; choose another folder", path);
            gsize size;
            const char *content = g_bytes_get_data(g_tree_node_value(node), &size);
            if (is_writing && !exists && !write_file(folder, file, content, size, error))
                return false;
        }
    }
    return true;
}

/* The game's build keeps it up to date, but the project should open before there has been one. */
static bool generate_client(const engine *chosen, const char *folder, throng_error *error)
{
    g_autofree char *path = g_build_filename(folder, "schema.yaml", NULL);
    schema *described = schema_load(path, error);
    g_autofree char *code = described ? chosen->emit(described) : NULL;
    schema_free(described);
    return code && write_file(folder, chosen->generated, code, strlen(code), error);
}

static int compare_paths(const void *first, const void *second, void *unused)
{
    (void)unused;
    return strcmp(first, second);
}

static bool create(const char *folder, const char *name, const engine *chosen, throng_error *error)
{
    g_autoptr(GTree) files =
        g_tree_new_full(compare_paths, NULL, g_free, (GDestroyNotify)g_bytes_unref);
    new_game game = {files, name};
    add_text(&game, "CMakeLists.txt", starter_cmake);
    add_text(&game, "world.yaml", starter_world);
    add_text(&game, "schema.yaml", starter_schema);
    add_text(&game, "server.c", starter_server);
    add_text(&game, "test.c", starter_test);
    add_text(&game, "page/index.html", starter_page);
    add_text(&game, "page/game.js", starter_script);
    add_text(&game, ".gitignore", "/build/\n/throng-data/\n");
    return (!chosen || add_engine(&game, chosen, error)) && write_game(&game, folder, error) &&
           (!chosen || generate_client(chosen, folder, error));
}

int new_command(int argc, char **argv)
{
    g_autofree char *client = NULL;
    const GOptionEntry flags[] = {
        {"client", 0, 0, G_OPTION_ARG_STRING, &client,
         "Add a project for godot or unity beside the page (web)", "KIND"},
        {0},
    };
    const command_usage usage = {"throng new",
                                 "DIR",
                                 "Writes a small working game, named after its folder.",
                                 "throng new coins && throng run coins --watch",
                                 1,
                                 1};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    const engine *chosen = NULL;
    for (size_t index = 0; client && index < G_N_ELEMENTS(engines); index++) {
        if (g_ascii_strcasecmp(client, engines[index].name) == 0)
            chosen = &engines[index];
    }
    if (client && !chosen && g_ascii_strcasecmp(client, "web") != 0)
        return command_reject("--client is '%s'; use web, godot or unity", client);

    g_autofree char *name = name_for(argv[1]);
    throng_error error;
    if (!create(argv[1], name, chosen, &error))
        return command_fail(&error);
    g_autofree char *quoted =
        strpbrk(argv[1], " '\"$") ? g_shell_quote(argv[1]) : g_strdup(argv[1]);
    g_print("Wrote the game %s. Play it with:\n\n  throng run %s --watch --bots 10\n", name,
            quoted);
    if (chosen)
        g_print("\nThen open %s/%s in %s.\n", quoted, chosen->name, chosen->advice);
    return EXIT_SUCCESS;
}
