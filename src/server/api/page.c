/* A game's page. Its release holds only the files that may be served. */
#include "server/api/api.h"

static http_response serve_file(const http_call *call)
{
    const throng_host *host = call->context;
    const char *asked = call->argument;
    bool is_hidden = *asked == '.' || strstr(asked, "/.");
    if (host->game && host->game->page_folder && !is_hidden) {
        const char *index = !*asked || g_str_has_suffix(asked, "/") ? "index.html" : NULL;
        g_autofree char *path = g_build_filename(host->game->page_folder, asked, index, NULL);
        http_response found = http_file(http_content_type(path), path);
        if (found.body)
            return found;
    }
    return http_error(404, "there is nothing at /%.200s; see /v1/openapi.yaml", asked);
}

void api_mount_page(throng_host *host, http_router *router)
{
    static const http_route routes[] = {{"GET", "/{path...}", ACCESS_ANYONE, serve_file}, {0}};
    router_mount(router, (http_service){.routes = routes, .context = host});
}
