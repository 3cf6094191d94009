/* `throng run --record`: a recorder, with its way to the log. */
#pragma once

#include "cluster/record/recorder.h"
#include "server/host.h"

/* All zeroes is one that records nothing. */
typedef struct live_recorder {
    recorder *tape;
    const host_options *options;
    uv_loop_t loop;
    log_service *log;
} live_recorder;

/* Call once `tape` is open and the world has started. */
void live_recorder_begin(live_recorder *self, const host_options *options);
/* These report a failure, after which the world plays on unrecorded. */
void live_recorder_update(live_recorder *self);
void live_recorder_end(live_recorder *self);
