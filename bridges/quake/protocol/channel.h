/* Numbered messages over UDP, in fragments when they are long.

     packet   := u32 sequence, u16 qport from a client, message
     fragment := u32 sequence with the top bit set, u16 qport from a client, u16 offset, u16 size,
   bytes

   A fragment shorter than Q3_FRAGMENT_BYTES, which may be empty, is the last. The qport tells a
   client from others at its address, when a router changes its port. */
#pragma once

#include "base/bytes.h"
#include "quake/protocol/bits.h"

enum { Q3_FRAGMENT_BYTES = 1300, Q3_SERVER_CLEAR_BYTES = 4, Q3_CLIENT_CLEAR_BYTES = 12 };

/* Set the first two, and leave the rest zero. Release with free(channel.fragments.items). */
typedef struct q3_channel {
    bool is_client;
    uint16_t qport;
    uint32_t sent;     /* The last sequence. */
    uint32_t received; /* Its owner advances this, once it has found a message sound. */
    uint32_t fragmented;
    buffer fragments;
} q3_channel;

typedef struct q3_message {
    uint32_t sequence, size;
    uint8_t bytes[Q3_MESSAGE_ROOM];
} q3_message;

typedef void q3_packet_sender(void *user, const uint8_t *bytes, size_t size);

/* Sends it under the next sequence. */
void q3_channel_send(q3_channel *channel, const q3_writer *written, q3_packet_sender *send,
                     void *user);
/* True if the packet completes a message that is newer than `received`. */
bool q3_channel_receive(q3_channel *channel, cursor packet, q3_message *result);

/* Disguises all but the first `clear` bytes, or undoes that. `command` is the last that the
   message's sender has received. */
void q3_scramble(uint8_t *bytes, size_t size, size_t clear, uint8_t key, const char *command);
