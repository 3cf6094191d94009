/* Many real peers on a simulated network. They exchange sealed datagrams and nothing else. */
#pragma once

#include "overlay/peer.h"
#include "overlay/sim/calendar.h"
#include "overlay/sim/crowd.h"
#include "overlay/sim/latency.h"

enum { SWARM_UDP_OVERHEAD_BYTES = 28 };

typedef struct swarm swarm;

/* An address on the network, with or without a peer at it. */
typedef struct node {
    throng_overlay *peer;
    swarm *swarm;
    uint64_t wake_ms;
    point place;
} node;

struct swarm {
    /* The owner sets these before swarm_open. It may change `loss` and `broken` at any time. */
    const latency_matrix *latency;
    uint64_t seed;
    double world_size, view;
    uint32_t shortcuts;
    double loss;
    bool broken; /* Nothing passes between odd and even nodes. */
    void (*deliver)(void *context, uint32_t recipient, const throng_overlay_message *message);
    /* Sees every datagram that is sent. May be NULL. */
    void (*overhear)(void *context, uint32_t from, uint32_t to, const uint8_t *bytes, size_t size);
    void *context;

    node *nodes;
    uint32_t count;
    uint64_t now_ms;
    uint64_t datagrams_sent, bytes_sent; /* The bytes include IPv4 and UDP headers. */
    uint64_t map_bytes_of_stopped;
    rng random;
    calendar calendar;
};

void swarm_open(swarm *self, uint32_t count);
void swarm_close(swarm *self);

/* Starts a new peer at an idle node, as a world of its own. */
throng_overlay *swarm_start(swarm *self, uint32_t index, point place);
void swarm_join(swarm *self, uint32_t index, uint32_t member);
/* It sends no goodbye, unless the caller has had it leave first. */
void swarm_stop(swarm *self, uint32_t index);
void swarm_move(swarm *self, uint32_t index, point place);
/* Call after any direct call to a peer that takes the time. */
void swarm_reschedule(swarm *self, uint32_t index);

void swarm_run(swarm *self, uint32_t duration_ms);

throng_overlay_address swarm_address(uint32_t index);
uint32_t swarm_index_at(const throng_overlay_address *address);
/* The node of the peer that a card names, or NULL if that peer has stopped. */
const node *swarm_find(const swarm *self, const card *named);
uint64_t swarm_map_bytes(const swarm *self);
