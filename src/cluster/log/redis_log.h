/* The log in Redis or Valkey, on one server or a cluster, for a world on many machines. Its links
   live on one libuv loop, and share two connections to each master. */
#pragma once

#include "cluster/log/log.h"
#include "cluster/log/redis_address.h"
#include "model/wire/layout.h"

#include <uv.h>

/* It reconnects for as long as it takes. A closed link's requests go on until it is destroyed, and
   the loop must run once more after that. */
log_service *redis_log_create(uv_loop_t *loop, const redis_address *server);

/* Whether it is connected and subscribed, and every request has been answered. */
bool redis_log_is_idle(const log_service *service);

/* The rest is for a process that is starting, and waits. */

/* Reports a wrong address, password, certificate, version or right. */
bool redis_log_check(const redis_address *server, throng_error *error);

/* The same, and adds some of a cluster's other members to the address. */
bool redis_log_find_members(redis_address *server, throng_error *error);

/* Gives the layout of the world that it holds, which has no shards if there is none. */
bool redis_log_read_layout(const redis_address *server, layout *plan, throng_error *error);

/* Empties the log. First waits a second, and refuses if a director writes meanwhile. */
bool redis_log_forget(const redis_address *server, throng_error *error);
