#include "cluster/mirror/sent.h"

#include <assert.h>
#include <stdlib.h>

enum { LEAST_NOTES = 32 };

void sent_release(sent_log *log)
{
    free(log->notes);
    free(log->datagrams);
}

sent_datagram *sent_begin(sent_log *log, uint32_t beat)
{
    if (!log->datagrams) {
        log->datagrams = memory_new(SENT_DATAGRAMS, sizeof(sent_datagram));
        log->notes = memory_new(LEAST_NOTES, sizeof(sent_note));
        log->note_capacity = LEAST_NOTES;
    }
    assert(sent_count(log) < SENT_DATAGRAMS);
    sent_datagram *record = sent_datagram_at(log, log->next_sequence);
    *record = (sent_datagram){.beat = beat,
                              .first_note = log->next_note,
                              .sequence = log->next_sequence,
                              .awaited = true};
    log->next_sequence++;
    return record;
}

static uint32_t oldest_note(const sent_log *log)
{
    return sent_count(log) ? sent_datagram_at(log, log->oldest_sequence)->first_note
                           : log->next_note;
}

static void grow_notes(sent_log *log)
{
    sent_log old = *log;
    log->note_capacity *= 2;
    log->notes = memory_new(log->note_capacity, sizeof(sent_note));
    for (uint32_t number = oldest_note(log); number != log->next_note; number++)
        *sent_note_at(log, number) = *sent_note_at(&old, number);
    free(old.notes);
}

void sent_add_note(sent_log *log, sent_note note)
{
    if (log->next_note - oldest_note(log) == log->note_capacity)
        grow_notes(log);
    *sent_note_at(log, log->next_note++) = note;
    sent_datagram_at(log, log->next_sequence - 1)->note_count++;
}

void sent_void_notes(sent_log *log, uint32_t block, uint64_t handles)
{
    for (uint32_t number = oldest_note(log); number != log->next_note; number++) {
        sent_note *note = sent_note_at(log, number);
        if (note->in_crowd && note->block == block)
            note->handles &= ~handles;
    }
}
