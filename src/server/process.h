/* What a node or mirror says of its own process in its status. */
#pragma once

#include "cluster/shard/node.h"
#include "server/host.h"

/* With a new id, which has these bits set. */
process_status process_identify(const host_options *options, uint32_t id_bits);
/* Does nothing if `measured_us`, which it keeps up to date, was just now. */
void process_measure(process_usage *usage, uint64_t *measured_us);
stopwatch_reading process_read_stopwatch(void);
