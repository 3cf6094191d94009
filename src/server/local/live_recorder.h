/* `throng run --record`: a recorder with its way to the log, and a new one whenever the world
   outgrows its file. */
#pragma once

#include "cluster/record/recorder.h"
#include "server/host.h"

/* All zeroes is one that records nothing. */
typedef struct live_recorder {
    recorder *tape;
    const char *path;
    const host_options *options;
    uv_loop_t loop;
    log_service *log;
    uint64_t release, nonce; /* For which the tape is known to do. */
} live_recorder;

/* Call once the world has started. Borrows the path and the options. */
bool live_recorder_begin(live_recorder *self, const char *path, const host_options *options,
                         throng_error *error);
/* These report a failure, after which the world plays on unrecorded. */
void live_recorder_update(live_recorder *self);
void live_recorder_end(live_recorder *self);
