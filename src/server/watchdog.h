/* When game code crashes or hangs: prints where, keeps what is needed to run that tick again, and
   ends the process. If a message or timer caused it, the director is told which, so that the
   shard's next node sets it aside and does not die of it in turn. */
#pragma once

#include "cluster/shard/shard.h"
#include "server/host.h"

typedef struct watchdog watchdog;

/* Call both on the node's thread. */
watchdog *watchdog_start(breadcrumb *trail, const host_options *options);
void watchdog_stop(watchdog *dog);
