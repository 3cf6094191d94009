/* One kept-alive HTTP connection to a Throng server, for making load. libcurl spends more on a
   request than the server does, and a benchmark shares its cores with both. */
#pragma once

#include "base/address.h"

#include <jansson.h>

typedef struct load_link {
    int socket;
    size_t size;
    char received[4096];
} load_link;

bool load_link_open(load_link *link, const address *server, throng_error *error);
/* Takes the reference. */
bool load_link_post(load_link *link, const char *path, const char *key, json_t *body,
                    throng_error *error);
/* Call when the socket is readable. Sets `reply` once it is whole. Any status but 200 fails. */
bool load_link_read(load_link *link, json_t **reply, throng_error *error);
