/* A client's state. Only socket.c does I/O or reads a clock. */
#pragma once

#include "base/id_map.h"
#include "schema/schema.h"
#include "wire/motion.h"
#include "wire/packet.h"
#include "wire/stream.h"

#include <throng/client.h>

typedef struct seen_entity {
    throng_id id;
    const schema_type *type;
    uint32_t handle;
    uint32_t list_index;
    uint32_t entered_beat;
    uint32_t words[]; /* Position and facing are copied in from its motion when asked for. */
} seen_entity;

/* What the player sees. The mirror calls each entity by a small number, its handle. */
typedef struct seen_entities {
    uint32_t handle_capacity;
    seen_entity **by_handle;
    /* For each recent beat, every handle's motion as of then. A snapshot reads one row and writes
       another, in order, and touches no entity unless its other fields changed. */
    motion *motions[MOTION_HISTORY];
    ARRAY(seen_entity *) list;
    id_map by_id;
} seen_entities;

/* Inputs that no snapshot has shown applied: for each, a blob of its type and patch. */
typedef struct pending_inputs {
    buffer bytes;
    uint32_t count;
    uint32_t first; /* The number of the oldest. */
    bool unsent;
    const schema_type *begun;
    uint32_t draft[SCHEMA_MAX_INPUT_WORDS];
} pending_inputs;

/* What starts afresh with each connection. */
typedef struct client_link {
    bool heard, welcomed;
    uint32_t beat;
    uint16_t newest_sequence;
    uint32_t earlier_sequences; /* A bit for each of those before it. */
    uint32_t unanswered;        /* Payloads since the last reply. */
    stream_receiver stream;
    buffer redirect;
} client_link;

struct throng_client {
    int32_t state;
    bool blind;
    char reason[256];
    char *expects;
    uint64_t counters[THRONG_COUNT_INPUTS_APPLIED + 1];
    struct client_socket *socket;
    client_link link;

    schema *schema;
    throng_geometry *geometry;
    throng_id avatar;
    uint64_t tick;
    uint32_t tick_us;
    seen_entities entities;
    pending_inputs inputs;

    uint32_t last_mail;
    buffer events; /* Blobs of type and patch. */
    uint32_t events_taken;
    ARRAY(uint32_t) event_words;
};

/* Ends the connection as LOST or REFUSED. Returns false. */
__attribute__((format(printf, 3, 4))) bool client_end(throng_client *client, int32_t state,
                                                      const char *format, ...);

void client_socket_close(throng_client *client);

/* Returns false after ending the client, if its schema lacks something that is expected. */
bool client_check_expectations(throng_client *client);

/* Starts a beat with the motions of the one before. */
void entities_advance(seen_entities *entities, uint32_t from_beat, uint32_t to_beat);
/* Reads sections to the end. `streamed` ones come late, from a beat that has passed. */
bool entities_read(throng_client *client, cursor *in, uint32_t beat, bool streamed);
void entities_release(seen_entities *entities);

/* Forgets the inputs up to this number. */
void inputs_applied(throng_client *client, uint32_t number);
/* Appends as many of the oldest as fit a reply. */
void inputs_write(pending_inputs *inputs, buffer *reply);
