/* Notices when game code crashes, exits, hangs or runs away with memory. It stops the node's
   thread, has the fault reported, and ends the process. */
#pragma once

#include "cluster/shard/shard.h"
#include "server/host.h"

typedef struct watchdog watchdog;

/* Call both on the node's thread. */
watchdog *watchdog_start(breadcrumb *trail, const host_options *options, uint32_t node);
void watchdog_stop(watchdog *dog);

/* Call from any thread that is about to end the process. Within a tick, it never returns. */
void watchdog_note_exit(void);
