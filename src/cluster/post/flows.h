/* Keeps messages in order from each sender, while both it and their target may move.

   What one sender has for a target on another shard leaves as a parcel, which may have to chase the
   target. Until whoever delivers or returns it has confirmed its ticket, later messages wait in a
   flow. A flow moves with its sender, and leaves a relay behind to pass the confirmation on. */
#pragma once

#include "cluster/post/channels.h"

/* As a flow's target: whichever directory shard lists the sender. */
enum { TARGET_DIRECTORY = 0 };

typedef struct flow_head {
    throng_id sender; /* 0 for the shard itself. */
    throng_id target;
    uint64_t next_shard, next_ticket; /* Of a relay; otherwise 0. */
} flow_head;

/* Where a parcel is on its way to. */
typedef enum parcel_stage {
    PARCEL_NEW,
    PARCEL_TO_TARGET,
    PARCEL_TO_DIRECTORY,
    PARCEL_TO_MAKER,   /* The directory has no entry, and the target may not have left there. */
    PARCEL_TO_VERDICT, /* The directory again, which has by now heard all that the maker told it. */
} parcel_stage;

/* A MESSAGE_PARCEL is to the target and from the ticket; u8 stage, u32 hand-offs, messages */
typedef struct parcel {
    throng_id target;
    uint64_t ticket;
    parcel_stage stage;
    uint32_t handoffs; /* The target's, where it is next expected. Older hints are ignored. */
    cursor messages;
} parcel;

parcel parcel_unwrap(const message *wrapped);
void parcel_wrap(const parcel *sent, buffer *out);

/* The shard that gave a ticket. */
static inline uint32_t ticket_shard(uint64_t ticket)
{
    return (uint32_t)(ticket >> 32);
}

typedef struct post_flows {
    post_channels *channels; /* Set this, and leave the rest zero. */
    uint32_t last_ticket;
    id_map tickets; /* Of each flow that is no relay, by its sender and target. */
    id_map notices; /* For each sender, how many flows and relays it has to the directory. */
} post_flows;

/* Call when the records have been recovered. */
void flows_resume(post_flows *flows);
void flows_release(post_flows *flows);

/* The same for no two flows, and never 0. */
uint64_t flow_key(throng_id sender, throng_id target);
/* The ticket that a flow waits for, or 0 if there is no such flow. */
uint64_t flows_find(const post_flows *flows, throng_id sender, throng_id target);
/* Whether this shard has told the directory something of an entity that it may not have had. */
bool flows_await_directory(const post_flows *flows, throng_id entity);

/* Returns the ticket for its parcel. */
uint64_t flows_open(post_flows *flows, throng_id sender, throng_id target);
/* Sends a MESSAGE_CONFIRM to a shard, or to this one if that has closed. */
void flows_send_confirmation(post_flows *flows, const layout *plan, uint32_t shard, uint64_t ticket,
                             throng_id deliverer);
/* Ends a flow or a relay, and appends what waited in it, each message after its u64 sender. */
flow_head flows_take_confirmation(post_flows *flows, const layout *plan, const message *confirmed,
                                  buffer *released);

/* Sends each flow after its sender, if `departures` gives a shard for that. */
void flows_move(post_flows *flows, const id_map *departures);
/* Takes a MESSAGE_FLOW, which is to the ticket; the record's bytes */
void flows_adopt(post_flows *flows, const message *moved);
