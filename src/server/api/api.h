/* The HTTP routes of a director or mirror. docs/openapi.yaml describes them. */
#pragma once

#include "server/host.h"

void api_mount(throng_host *host, http_router *router);
void api_mount_map(throng_host *host, http_router *router);
/* The game's own page takes every path that is left, so mount it last. */
void api_mount_page(throng_host *host, http_router *router);
