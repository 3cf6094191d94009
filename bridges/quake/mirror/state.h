/* What the parts of a mirror share. */
#pragma once

#include "quake/match/request.h"
#include "quake/mirror/mirror.h"
#include "quake/mirror/stage.h"
#include "quake/protocol/channel.h"
#include "quake/protocol/text.h"

enum { Q3_SECOND_US = 1000000, Q3_QUERY_RATIONS = 256 };

/* A ration that refills with time, and holds `burst_us` of it. False if `cost_us` is not there. */
static inline bool q3_spend(uint64_t *spent_until_us, uint64_t now_us, uint64_t cost_us,
                            uint64_t burst_us)
{
    uint64_t until_us = MAX(*spent_until_us, now_us) + cost_us;
    if (until_us > now_us + burst_us)
        return false;
    *spent_until_us = until_us;
    return true;
}

/* A socket on [::] gives an IPv4 client's address inside an IPv6 one. */
static inline address q3_plain_address(address place)
{
    static const uint8_t mapped[12] = {[10] = 0xff, 0xff};
    if (place.version != 6 || memcmp(place.bytes, mapped, sizeof mapped) != 0)
        return place;
    address plain = {.port = place.port, .version = 4};
    memcpy(plain.bytes, place.bytes + sizeof mapped, 4);
    return plain;
}

typedef enum q3_role { Q3_UNPLACED, Q3_PLAYER, Q3_SPECTATOR } q3_role;

typedef enum q3_phase {
    Q3_NEEDS_GAMESTATE,
    Q3_LOADING, /* Until its first move. */
    Q3_ACTIVE,
} q3_phase;

typedef struct q3_sent_message {
    uint32_t sequence;
    uint64_t sent_us; /* 0 once acknowledged. */
    q3_view view;
} q3_sent_message;

/* One connected client. */
typedef struct q3_viewer {
    q3_mirror *mirror;
    uint64_t session;
    address place;
    uint32_t challenge;
    q3_channel channel;
    uint64_t connected_us, heard_us, sent_us, requested_us;
    bool gone; /* To be freed. */

    char *userinfo;
    bool userinfo_changed;
    uint32_t rate, snapshot_interval_ms;

    q3_role role;
    bool asking;     /* The game server has yet to answer. */
    bool wants_slot; /* What it is asked. */
    bool answered;   /* The client has been let connect. */
    char *farewell;  /* Why it must leave. */
    uint64_t dismissed_us;
    uint8_t eye; /* A player's slot, or whom a spectator follows. */
    q3_stage *stage;

    /* Each gamestate has its own server id, which tells whether the client has it. The first is
       random, and so shows that a packet comes from someone who receives ours. */
    q3_phase phase;
    uint32_t first_server_id, server_id, gamestate_sequence;
    uint8_t stale_strings[Q3_STRINGS / 8]; /* Changed while it was loading. */

    /* Commands to the client wait in the backlog, and are then repeated until acknowledged. */
    GQueue backlog;
    uint32_t backlog_bytes;
    char *commands[Q3_KEPT_COMMANDS];
    uint32_t last_command, acknowledged_command;

    uint32_t last_client_command;
    char client_command[Q3_TEXT_BYTES];
    q3_move last_move;
    uint64_t commands_spent_us, moves_spent_us, bytes_spent_us;

    q3_sent_message sent[Q3_KEPT_SNAPSHOTS];
    uint32_t base_sequence; /* 0 if the client has no snapshot to build on. */
    uint64_t served_moment;
    int32_t snapshot_time_ms;
    bool rate_delayed;
    uint32_t ping_us;
} q3_viewer;

struct q3_mirror {
    q3_mirror_options options;
    log_link *link;
    log_news_list news;
    uint64_t now_us, tended_us;
    bool closed;

    q3_stage *live, *delayed; /* The same, if there is no delay. */
    GQueue held_news;         /* For the delayed stage. */
    uint32_t awaited_map;     /* Its stream. */
    buffer requests;
    uint64_t requests_sent_us;

    ARRAY(q3_viewer *) viewers;
    uint32_t next_to_serve;
    q3_viewer *players[Q3_SLOTS];
    id_map by_session, by_address, by_qport;
    uint64_t sessions_made;

    uint64_t queries_spent_us[Q3_QUERY_RATIONS], all_queries_spent_us;
};

/* door.c: packets that belong to no connection */
void q3_door_receive(q3_mirror *mirror, const address *from, cursor packet);
/* Answers a client's `connect`. `refusal` is NULL to let it in. */
void q3_door_answer(q3_viewer *viewer, const char *refusal);

/* roster.c: who is connected, and in which role */
/* A keyed hash, never 0. */
uint64_t q3_roster_hash(const q3_mirror *mirror, const address *place, uint64_t number);
q3_viewer *q3_roster_find(const q3_mirror *mirror, const address *place);
/* One at that host, on any port. */
q3_viewer *q3_roster_find_qport(const q3_mirror *mirror, address place, uint16_t qport);
void q3_roster_add(q3_mirror *mirror, const address *place, uint16_t qport, uint32_t challenge,
                   const char *userinfo);
void q3_roster_move(q3_viewer *viewer, const address *place);
void q3_roster_set_userinfo(q3_viewer *viewer, const char *userinfo);
void q3_roster_ask(q3_viewer *viewer, bool wants_slot);
void q3_roster_take_answer(q3_mirror *mirror, const q3_event *event);
/* Matches viewers to the slots of the newest live frame. */
void q3_roster_seat(q3_mirror *mirror);
/* Tells the client to leave. */
void q3_roster_dismiss(q3_viewer *viewer, const char *reason);
/* Forgets it, without a word to the client. */
void q3_roster_remove(q3_viewer *viewer, const char *reason);
/* Repeats requests, times viewers out, and frees those that are gone. */
void q3_roster_tend(q3_mirror *mirror);

/* inbound.c: a client's messages */
void q3_viewer_receive(q3_mirror *mirror, const address *from, cursor packet);
void q3_viewer_pass_moves(q3_viewer *viewer, const q3_move *moves, uint32_t count);

/* commands.c: reliable commands to a client. Only an active one is told anything. */
void q3_viewer_tell(q3_viewer *viewer, const char *command);
void q3_viewer_print(q3_viewer *viewer, const char *line);
void q3_viewer_tell_string(q3_viewer *viewer, uint32_t index);
/* The configstring as this client gets it. Free it with g_free. */
char *q3_viewer_string(const q3_viewer *viewer, uint32_t index);
const char *q3_viewer_command(const q3_viewer *viewer, uint32_t number);
/* Writes those not yet acknowledged, and some of the backlog if a snapshot will follow. */
void q3_viewer_put_commands(q3_viewer *viewer, q3_writer *out, bool with_snapshot);
void q3_viewer_clear_backlog(q3_viewer *viewer);
/* These move it to Q3_NEEDS_GAMESTATE, Q3_LOADING and Q3_ACTIVE. */
void q3_viewer_unload(q3_viewer *viewer);
void q3_viewer_load(q3_viewer *viewer);
void q3_viewer_activate(q3_viewer *viewer);

/* outbound.c: messages to a client */
/* Sends a gamestate or a snapshot, if one is due for the newest frame. */
void q3_viewer_serve(q3_viewer *viewer);
/* Sends an empty message to a client that has been sent nothing for a while. */
void q3_viewer_keep_alive(q3_viewer *viewer);

/* spectator.c */
void q3_spectator_greet(q3_viewer *viewer);
/* Between matches, a client shows the scoreboard without asking for it. */
void q3_spectator_show_results(q3_viewer *viewer);
void q3_spectator_command(q3_viewer *viewer, GStrv words);
/* Follows the next player in that direction. With 0, keeps the present one if it can. */
void q3_spectator_turn(q3_viewer *viewer, int step);
