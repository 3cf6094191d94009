/* Records between two processes of one user, over a socket that has a name and no file. */
#pragma once

#include "base/bytes.h"

#include <throng/base.h>

#include <uv.h>

enum { LOCAL_NAME_BYTES = 48 };

typedef struct local_socket local_socket;

typedef struct local_handlers {
    void (*take)(void *user, cursor record); /* It must not close the socket. */
    void (*ended)(void *user);               /* The other side has gone. May be NULL. */
    void *user;
} local_handlers;

/* Gives a descriptor that listens, and its new name; or -1. */
int local_socket_listen(char name[LOCAL_NAME_BYTES], throng_error *error);
/* NULL if nobody waits, or if that is another user. */
local_socket *local_socket_accept(uv_loop_t *loop, int listening, local_handlers handlers);
/* NULL if nobody listens, or if that is another user. */
local_socket *local_socket_connect(uv_loop_t *loop, const char *name, local_handlers handlers);
/* What is still unsent is lost. Accepts NULL. */
void local_socket_close(local_socket *self);

/* Takes the record's bytes, and leaves it zero. */
void local_socket_send(local_socket *self, buffer *record);
size_t local_socket_unsent(const local_socket *self);
