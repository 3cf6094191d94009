/* The log in Redis or Valkey, for a world on many machines. Its links live on one libuv loop. */
#pragma once

#include "cluster/log/log.h"
#include "model/wire/layout.h"

#include <uv.h>

typedef struct redis_address {
    char host[256];
    char user[128], password[256];
    int port, database;
} redis_address;

/* Reads redis://[[user]:password@]host[:port][/database]. */
bool redis_address_parse(const char *url, redis_address *result, throng_error *error);

/* Waits for the server to answer, so that a wrong address, password, version or setting is
   reported at the start. */
bool redis_log_check(const redis_address *server, throng_error *error);

/* Waits for the layout of the world that it holds, which has no shards if there is none. */
bool redis_log_read_layout(const redis_address *server, layout *plan, throng_error *error);

/* Makes the log begin again, as if Redis had restarted. Waits a second, and refuses if a director
   writes meanwhile. */
bool redis_log_forget(const redis_address *server, throng_error *error);

/* It reconnects for as long as it takes. After NEWS_LOST, make a new one. The loop must run once
   more after it is destroyed. */
log_service *redis_log_create(uv_loop_t *loop, const redis_address *server);
