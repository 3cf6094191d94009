/* Another peer that we keep a link to, and whether it still answers. A peer that has been quiet
   for too long is asked to answer, several times, and then given up. */
#pragma once

#include "overlay/wire.h"

typedef struct remote {
    card card;
    uint64_t heard_ms; /* 0 while we know of it only by hearsay. */
    uint64_t asked_ms;
    uint16_t site_serial;
    uint16_t round_trip_ms; /* 0 until measured. */
    uint8_t asks;           /* Unanswered so far. */
    bool missed_ack;
} remote;

typedef enum remote_verdict { REMOTE_WAIT, REMOTE_ASK, REMOTE_GIVE_UP } remote_verdict;

/* What to do about a peer that should be heard from every `quiet_ms`. Counts the ask. */
remote_verdict remote_check(remote *other, uint32_t quiet_ms, uint64_t now_ms);

/* Takes the site from any datagram of its own, unless a newer one has overtaken it.
   Returns whether the site changed. */
bool remote_note_site(remote *other, const wire_header *header);
void remote_note_alive(remote *other, uint64_t now_ms);
/* `stamp` is the low 16 bits of the time at which we asked. */
void remote_note_round_trip(remote *other, uint16_t stamp, uint64_t now_ms);

uint32_t remote_ack_timeout_ms(const remote *other);

/* Fit to be given messages and to be recommended to others. One lost datagram is no reason for
   doubt, unless it carried a message. */
static inline bool remote_trusted(const remote *other)
{
    return other->heard_ms != 0 && other->asks < 2 && !other->missed_ack;
}
