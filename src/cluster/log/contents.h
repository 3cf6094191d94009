/* The contents of the log in memory. src/cluster/log/redis.lua keeps the same things by the same
 * rules. */
#pragma once

#include "base/id_map.h"
#include "cluster/log/log.h"

typedef struct inbox_batch {
    uint64_t end; /* Its position, in bytes. */
    log_bytes *bytes;
} inbox_batch;

/* All that belongs to one address. */
typedef struct log_stream {
    uint32_t id;
    uint64_t epoch, tail, keyframe;
    bool closed;
    GPtrArray *frames; /* Of log_bytes, ending with `tail`. */

    GArray *batches;
    uint64_t inbox_read, inbox_end;
    buffer arriving; /* The batch that the present request is filling. */
} log_stream;

typedef struct log_contents {
    id_map streams; /* By address + 1. */
    id_map owners;  /* Of log_stream. */
    ARRAY(log_stream *) receiving;
} log_contents;

/* Makes it if need be. */
log_stream *contents_stream(log_contents *contents, uint32_t id);

/* These leave what they route in `arriving`, for each stream in `receiving`. */
void contents_route_entry(log_contents *contents, log_stream *writer, const log_entry *entry);
void contents_route(log_contents *contents, cursor messages);
