/* A log that one process serves to others on its machine. Each has one connection, for all links.

     request := u32 link, u8 kind, u32 stream, u64 epoch, number, keyframe, opens, frame
     news    := u32 link, (u8 kind, u32 stream, u64 number, blob)* */
#pragma once

#include "cluster/log/log.h"
#include "platform/net/local_socket.h"

typedef struct local_log_server local_log_server;

/* Serves a log that any thread may use, on a thread of its own. Gives its name. */
local_log_server *local_log_serve(log_service *log, char name[LOCAL_NAME_BYTES],
                                  throng_error *error);
/* Accepts NULL. */
void local_log_stop(local_log_server *server);

/* For this loop's thread. If the server has gone, nothing is ever answered. */
log_service *local_log_create(uv_loop_t *loop, const char *name);
