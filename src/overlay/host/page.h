/* The player's side of a real peer: its page, and the routes of docs/openapi-overlay.yaml. */
#pragma once

#include "overlay/host/resident.h"

typedef struct page_server page_server;

/* Returns NULL on failure; the loop must still run, to tidy up. */
page_server *page_open(uv_loop_t *loop, const address *local, resident *player,
                       throng_error *error);
address page_address(const page_server *self);

/* To stop: close, let the loop run to its end, then free. Both accept NULL. */
void page_close(page_server *self);
void page_free(page_server *self);
