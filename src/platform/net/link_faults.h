/* A simulated link that delays, loses and repeats payloads. It does no I/O and reads no clock. */
#pragma once

#include "base/bytes.h"
#include "base/random.h"

/* One direction of a link. Delays that differ reorder payloads. All zeroes is a perfect one. */
typedef struct link_faults {
    double loss, duplication;
    uint32_t least_delay_us, most_delay_us;
    bool keeps_bursts; /* Payloads launched in a row for one receiver arrive in order. */
} link_faults;

typedef void payload_receiver(void *to, const uint8_t *payload, size_t size);

typedef struct payload_in_flight {
    uint64_t due_us;
    payload_receiver *arrive;
    void *to;
    buffer bytes;
} payload_in_flight;

/* All zeroes is an empty one. */
typedef ARRAY(payload_in_flight) payload_queue;

static inline bool link_has_faults(const link_faults *link)
{
    return link->loss > 0 || link->duplication > 0 || link->most_delay_us;
}

/* Copies a payload, which will go to `arrive`. Returns false if it is lost. */
bool payload_queue_send(payload_queue *queue, const link_faults *link, rng *random, uint64_t now_us,
                        payload_receiver *arrive, void *to, cursor payload);
/* Delivers those that are due. A receiver must not launch into the same queue. */
void payload_queue_deliver(payload_queue *queue, uint64_t now_us);
/* What is on its way to `to` never arrives. */
void payload_queue_forget(payload_queue *queue, const void *to);
/* Leaves it empty. */
void payload_queue_release(payload_queue *queue);
