/* The files of a game's page. Whatever `page:` names, and wherever a link in it leads, the server's
   own files stay private. Each rule is applied to where a file really is. */
#include "server/api/api.h"

enum { HEAD_BYTES = 4096 };

/* Both paths are real. A folder is within itself. */
static bool is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool has_ending(const char *path, const char *const *endings)
{
    const char *ending = strrchr(path, '.');
    g_autofree char *lower = g_ascii_strdown(ending ? ending : "", -1);
    return g_strv_contains(endings, lower);
}

/* By how it begins, so that a copy or a hard link under another name is no way round. */
static bool holds_secrets(const char *path)
{
    static const char *const beginnings[] = {"\177ELF", "SQLite format 3", "PGDMP", "THRONGRC",
                                             "THRONGCR"};
    char head[HEAD_BYTES] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    for (size_t index = 0; index < G_N_ELEMENTS(beginnings); index++) {
        if (g_str_has_prefix(head, beginnings[index]))
            return true;
    }
    return strstr(head, "PRIVATE KEY-----") || strstr(head, "\"signing_key\"");
}

static bool is_for_the_server(const char *path)
{
    static const char *const endings[] = {".a",     ".c",   ".cc",         ".cmake",  ".cpp",
                                          ".crash", ".db",  ".db-journal", ".db-shm", ".db-wal",
                                          ".h",     ".hpp", ".key",        ".lock",   ".o",
                                          ".pem",   ".rec", ".so",         NULL};
    return has_ending(path, endings) || g_str_has_suffix(path, "/world.yaml") ||
           g_str_has_suffix(path, "/CMakeLists.txt") || holds_secrets(path);
}

/* Where a page's files lie among the server's, only those that a browser is meant for are served.
 */
static bool is_for_a_browser(const char *path)
{
    static const char *const ambiguous[] = {".map", ".txt", ".xml", ".yaml", NULL};
    return strcmp(http_content_type(path), "application/octet-stream") != 0 &&
           !has_ending(path, ambiguous) && !g_str_has_suffix(path, "/compile_commands.json");
}

/* A mirror is not told where the director's is, so this also goes by what a folder holds. */
static bool is_data_folder(const throng_host *host, const char *folder)
{
    const char *given = host->options.data_folder;
    g_autofree char *own = given ? realpath(given, NULL) : NULL;
    g_autofree char *keys = g_build_filename(folder, "keys.json", NULL);
    return g_strcmp0(own, folder) == 0 || holds_secrets(keys);
}

/* Whether it, or any folder between it and `root`, is hidden or holds a world's data. */
static bool lies_in_private(const throng_host *host, const char *path, const char *root)
{
    g_autofree char *step = g_strdup(path);
    while (strlen(step) > strlen(root)) {
        char *last = strrchr(step, '/');
        if (last[1] == '.' || is_data_folder(host, step))
            return true;
        *last = '\0';
    }
    return false;
}

static bool may_serve(const throng_host *host, const char *path)
{
    g_autofree char *page = realpath(host->game->page_folder, NULL);
    g_autofree char *game = realpath(host->game->folder, NULL);
    if (!page || !game)
        return false;
    bool is_in_page = is_within(path, page);
    if (!is_in_page && !is_within(path, game))
        return false;
    bool is_among_others = !is_in_page || is_within(game, page) || is_data_folder(host, page);
    return (!is_among_others || is_for_a_browser(path)) && !is_for_the_server(path) &&
           !lies_in_private(host, path, is_in_page ? page : game);
}

static http_response serve_file(const http_call *call)
{
    const throng_host *host = call->context;
    const char *asked = call->argument;
    bool is_hidden = *asked == '.' || strstr(asked, "/.");
    if (host->game && host->game->page_folder && !is_hidden) {
        const char *index = !*asked || g_str_has_suffix(asked, "/") ? "index.html" : NULL;
        g_autofree char *named = g_build_filename(host->game->page_folder, asked, index, NULL);
        g_autofree char *real = realpath(named, NULL);
        if (real && may_serve(host, real)) {
            http_response found = http_file(http_content_type(named), real);
            if (found.body)
                return found;
        }
    }
    return http_error(404, "there is nothing at /%.200s; see /v1/openapi.yaml", asked);
}

void api_mount_page(throng_host *host, http_router *router)
{
    static const http_route routes[] = {{"GET", "/{path...}", ACCESS_ANYONE, serve_file}, {0}};
    router_mount(router, (http_service){.routes = routes, .context = host});
}
