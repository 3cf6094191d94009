/* The datagrams that are on their way to one player, and what each would tell them. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

enum { SENT_DATAGRAMS = 128 }; /* How many it remembers. */

/* A datagram brings these handles of a block up to this beat. */
typedef struct sent_note {
    uint64_t handles;
    uint32_t beat;
    uint16_t block;
    bool in_crowd;
} sent_note;

typedef struct sent_datagram {
    uint32_t beat;
    uint32_t first_note;
    uint16_t note_count;
    uint16_t sequence;
    uint16_t bytes;
    bool awaited;
} sent_datagram;

/* Two rings. All zeroes is an empty one. */
typedef struct sent_log {
    uint16_t oldest_sequence, next_sequence; /* None before the oldest is awaited. */
    uint32_t next_note, note_capacity;
    sent_note *notes;
    sent_datagram *datagrams;
} sent_log;

void sent_release(sent_log *log);

/* The record of a new datagram. The log must not be full. */
sent_datagram *sent_begin(sent_log *log, uint32_t beat);
/* Adds to the newest datagram. */
void sent_add_note(sent_log *log, sent_note note);
/* What is on its way about these handles of the crowd no longer counts. */
void sent_void_notes(sent_log *log, uint32_t block, uint64_t handles);

static inline sent_datagram *sent_datagram_at(const sent_log *log, uint16_t sequence)
{
    return &log->datagrams[sequence % SENT_DATAGRAMS];
}

static inline sent_note *sent_note_at(const sent_log *log, uint32_t number)
{
    return &log->notes[number & (log->note_capacity - 1)];
}

static inline uint16_t sent_count(const sent_log *log)
{
    return (uint16_t)(log->next_sequence - log->oldest_sequence);
}
