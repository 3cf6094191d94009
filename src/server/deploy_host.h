/* A director's deploys and rollbacks, one at a time: it prepares the release, tries its schema on
   the saved world, and then has the director switch to it. */
#pragma once

#include "server/host.h"

typedef struct deploy_host deploy_host;

typedef struct deploy_wish {
    uint8_t files[DIGEST_BYTES]; /* All on the shelf. A rollback needs none. */
    const char *folder;          /* That it was made from, or NULL. */
    const char *author;
    bool is_rollback;
    bool is_dry;
    bool is_forced; /* A rollback may lose data. */
} deploy_wish;

deploy_host *deploy_host_open(throng_host *host);
void deploy_host_close(deploy_host *self);

/* Call after each update of the director. False, with the host's error, if the folder that it was
   started with has been refused. */
bool deploy_host_update(deploy_host *self);
/* True until the world runs that folder, if it is to. */
bool deploy_host_is_starting(const deploy_host *self);

/* Returns its number, or 0 on failure. */
uint32_t deploy_host_begin(deploy_host *self, const deploy_wish *wish, throng_error *error);
/* The last few, the newest first, as docs/releases.md has them. */
json_t *deploy_host_describe(const deploy_host *self);

/* Takes a piece of a file for the shelf. Pieces come in order. */
bool deploy_host_take_piece(deploy_host *self, const char *digest, size_t size, size_t offset,
                            cursor bytes, throng_error *error);
const char *deploy_host_shelf(const deploy_host *self);
