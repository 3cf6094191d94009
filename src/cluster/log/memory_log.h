/* The log in one process. Any thread may open links to it. */
#pragma once

#include "base/id_map.h"
#include "cluster/log/log.h"

log_service *memory_log_create(void);

typedef struct log_stream {
    uint32_t id;
    uint64_t incarnation;
    uint64_t mark; /* Of the last time that it was void. */
    uint64_t epoch;
    uint64_t tail;     /* 0 while it is void. */
    uint64_t keyframe; /* 0 while it is shown to nobody. */
    GPtrArray *frames; /* Of log_bytes, ending with `tail`. */
    uint64_t bytes;    /* Of those. */
} log_stream;

static inline uint64_t log_stream_oldest(const log_stream *stream)
{
    return stream->tail + 1 - stream->frames->len;
}

/* Keeps a copy of a log elsewhere. */
typedef struct log_journal log_journal;
struct log_journal {
    /* A stream has gained a frame or become void, and no link will know until this returns. Called
       under the log's lock. `streams` holds every log_stream. */
    void (*note_change)(log_journal *journal, const log_stream *stream, const id_map *streams);
};

/* Borrows the journal. */
log_service *memory_log_create_with(log_journal *journal);

/* The rest is for tests and the simulator, and takes one of its links. */

/* A stream's epoch and last frame. */
void memory_log_look(log_link *opened, uint32_t stream, uint64_t *epoch, uint64_t *tail);
/* Makes a stream void, in every incarnation. */
void memory_log_lose(log_link *opened, uint32_t id);
/* Drops some of a stream's last frames and leaves it whole, as no log may. */
void memory_log_lose_tail(log_link *opened, uint32_t id, uint32_t frames);
