/* `throng run --record`: a recorder, with its way to the log. */
#pragma once

#include "cli/world/local_world.h"
#include "cluster/record/recorder.h"

/* All zeroes is one that records nothing. */
typedef struct taping {
    recorder *tape;
    uv_loop_t loop;
    log_service *redis;
} taping;

/* Call once `tape` is open and the world has started. */
void taping_begin(taping *recording, const local_world *world);
/* These report a failure, after which the world plays on unrecorded. */
void taping_update(taping *recording);
void taping_end(taping *recording);
