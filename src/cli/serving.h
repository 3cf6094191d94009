/* What the commands that run until they are interrupted share. */
#pragma once

#include "base/address.h"
#include "cli/command.h"
#include "platform/net/router.h"

#include <uv.h>

#define DEFAULT_DATA "throng-data"

/* Call before any thread starts: readies libraries, limits and signals. */
void serving_prepare(void);
/* Waits up to this long. True once Ctrl-C or SIGTERM has come. Call it on the main thread, and
   often, since it also gives freed memory back to the system. */
bool serving_is_interrupted(int wait_ms);
/* Runs the loop until then. `stop` must close all of the loop's handles. */
void serving_run_loop(uv_loop_t *loop, void (*stop)(void *context), void *context);

/* Serves a router until then. Once it listens it prints its URL, and calls `announce`, which may
   say more on standard error. `tls` and `announce` may be NULL. */
bool serving_run_http(const address *local, const tls_files *tls, http_router *router,
                      void (*announce)(const char *url, void *context), void *context,
                      throng_error *error);

/* Names the flag in its error. `text` may be NULL, for the fallback. */
bool serving_parse_address(const char *flag, const char *text, const char *fallback,
                           address *result, throng_error *error);
