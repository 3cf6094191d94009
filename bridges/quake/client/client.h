/* The client's side of the protocol, for a mirror or a stock server. It does no I/O and reads no
   clock, and it is strict: whatever a stock client would stumble over counts as an error. */
#pragma once

#include "quake/protocol/channel.h"
#include "quake/protocol/text.h"

typedef enum q3_client_state {
    Q3_CLIENT_CHALLENGING,
    Q3_CLIENT_CONNECTING,
    Q3_CLIENT_CONNECTED,
    Q3_CLIENT_LOADED, /* It has a gamestate, and no snapshot yet. */
    Q3_CLIENT_PLAYING,
    Q3_CLIENT_ENDED,
} q3_client_state;

/* Each entity's first word is its number. */
typedef struct q3_snapshot {
    uint32_t sequence; /* 0 if there is none. */
    int32_t time_ms;
    uint8_t flags;
    uint8_t hidden_areas[Q3_AREAS / 8];
    q3_player player;
    ARRAY(q3_entity) entities;
} q3_snapshot;

typedef struct q3_client_options {
    const char *userinfo;
    uint16_t qport;
    bool blind; /* Reads each snapshot only as far as the player. */
    q3_packet_sender *send;
    /* These may be NULL. */
    void (*on_command)(void *user, const char *command);
    void (*on_snapshot)(void *user, const q3_snapshot *snapshot, size_t message_bytes);
    void *user;
} q3_client_options;

/* Callers may read it. */
typedef struct q3_client {
    q3_client_options options;
    q3_client_state state;
    char *complaint; /* The server's last refusal, or its reason for ending. */
    uint32_t gamestates, errors;

    uint32_t challenge;
    uint64_t knocked_us;
    q3_channel channel;

    uint32_t server_id, slot, checksum_feed;
    char *strings[Q3_STRINGS];
    GString *long_string;
    q3_entity *baselines;
    q3_snapshot snapshots[Q3_KEPT_SNAPSHOTS];
    const q3_snapshot *newest;

    char *server_commands[Q3_KEPT_COMMANDS], *commands[Q3_KEPT_COMMANDS];
    uint32_t last_server_command, last_command, acknowledged_command;
} q3_client;

q3_client *q3_client_create(const q3_client_options *options);
void q3_client_destroy(q3_client *client);

void q3_client_receive(q3_client *client, cursor packet);
/* Sends one packet with these moves, or goes on with the handshake. */
void q3_client_send(q3_client *client, uint64_t now_us, const q3_move *moves, uint32_t count);
/* Goes with the next packets. False if too many are unacknowledged. */
bool q3_client_command(q3_client *client, const char *command);
void q3_client_leave(q3_client *client);

/* listen.c, for client.c. False if it is not sound. */
bool q3_client_read_message(q3_client *client, q3_message *bytes);

static inline const char *q3_kept_command(char *const *commands, uint32_t number)
{
    return commands[number % Q3_KEPT_COMMANDS] ? commands[number % Q3_KEPT_COMMANDS] : "";
}
