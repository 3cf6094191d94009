#include "cli/command.h"
#include "cli/commands.h"

#include <glib/gstdio.h>
#include <stdlib.h>

extern const char starter_cmake[], starter_world[], starter_schema[], starter_server[],
    starter_page[], starter_script[];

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

static bool write_file(const char *folder, const char *file, const char *template, const char *name,
                       GError **problem)
{
    g_autofree char *capitals = g_ascii_strup(name, -1);
    g_autoptr(GString) text = g_string_new(template);
    g_string_replace(text, "starter", name, 0);
    g_string_replace(text, "STARTER", capitals, 0);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777);
    return g_file_set_contents(path, text->str, (gssize)text->len, problem);
}

int new_command(int argc, char **argv)
{
    const command_usage usage = {"throng new",
                                 "DIR",
                                 "Writes a small working game, named after its folder.",
                                 "throng new coins && throng run coins --watch",
                                 1,
                                 1};
    if (!command_parse(&usage, (GOptionEntry[]){{0}}, &argc, &argv))
        return EXIT_USAGE;
    const char *const files[][2] = {
        {"CMakeLists.txt", starter_cmake},
        {"world.yaml", starter_world},
        {"schema.yaml", starter_schema},
        {"server.c", starter_server},
        {"page/index.html", starter_page},
        {"page/game.js", starter_script},
        {".gitignore", "/build/\n/throng-data/\n"},
    };
    for (size_t index = 0; index + 1 < G_N_ELEMENTS(files); index++) {
        g_autofree char *path = g_build_filename(argv[1], files[index][0], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return command_reject("%s exists; choose another folder", path);
    }
    g_autofree char *name = name_for(argv[1]);
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        g_autofree char *path = g_build_filename(argv[1], files[index][0], NULL);
        g_autoptr(GError) problem = NULL;
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !write_file(argv[1], files[index][0], files[index][1], name, &problem))
            return command_reject("%s", problem->message);
    }
    g_autofree char *quoted =
        strpbrk(argv[1], " '\"$") ? g_shell_quote(argv[1]) : g_strdup(argv[1]);
    g_print("Wrote the game %s. Play it with:\n\n  throng run %s --watch --bots 10\n", name,
            quoted);
    return EXIT_SUCCESS;
}
