/* The numbers of the Quake III protocol as OpenArena speaks it: called 71, in the format of 68.

     server message := i32 last client command, (command | gamestate | snapshot)*, end
     client message := i32 server id, i32 last message, i32 last server command, command*, moves?,
   end command        := i32 number, text gamestate      := i32 last command, (string | baseline)*,
   end, i32 slot, i32 checksum feed snapshot       := i32 time, u8 messages back to its base, u8
   flags, u8 size, hidden areas, player delta, entity deltas by rising number, Q3_NO_ENTITY

   Each part begins with its opcode. bits.h codes all of it, and channel.h carries it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    Q3_PROTOCOL = 71,
    Q3_SLOTS = 64,
    Q3_ENTITIES = 1024,
    Q3_ENTITY_BITS = 10,
    Q3_NO_ENTITY = Q3_ENTITIES - 1,
    Q3_SNAPSHOT_ENTITIES = 256,
    Q3_AREAS = 256,
    Q3_STRINGS = 1024,
    Q3_TEXT_BYTES = 1024, /* Of a command or a userinfo, with its terminator. */
    Q3_STRING_BYTES = 8192,
    Q3_MESSAGE_BYTES = 16384,
    Q3_KEPT_SNAPSHOTS = 32,
    Q3_KEPT_COMMANDS = 64,
    Q3_PACKET_MOVES = 32,
    Q3_NO_PING = 999,
};

enum {
    Q3_SERVER_NOTHING = 1,
    Q3_SERVER_GAMESTATE = 2,
    Q3_SERVER_STRING = 3,
    Q3_SERVER_BASELINE = 4,
    Q3_SERVER_COMMAND = 5,
    Q3_SERVER_SNAPSHOT = 7,
    Q3_SERVER_END = 8,
};

enum {
    Q3_CLIENT_MOVES = 2,
    Q3_CLIENT_MOVES_NO_BASE = 3, /* The client lacks the snapshot of the last message. */
    Q3_CLIENT_COMMAND = 4,
    Q3_CLIENT_END = 5,
};

enum { Q3_SNAPSHOT_RATE_DELAYED = 1, Q3_SNAPSHOT_INACTIVE = 2, Q3_SNAPSHOT_RESTARTED = 4 };

/* Configstrings. */
enum {
    Q3_SERVER_INFO = 0,
    Q3_SYSTEM_INFO = 1,
    Q3_WARMUP = 5,
    Q3_INTERMISSION = 22,
    Q3_FIRST_PLAYER_INFO = 544
};

/* States are arrays of words, as the game lays them out. Only the words that we read have names. */
enum {
    Q3_ENTITY_TYPE = 1,
    Q3_ENTITY_POSITION = 6,
    Q3_ENTITY_ORIGIN = 23,
    Q3_ENTITY_CAMERA = 26, /* Where a portal looks from. */
    Q3_ENTITY_RANGE = 51,  /* How near one must be to look through it; 0 is any distance. */
    Q3_ENTITY_WORDS = 52,
};

enum {
    Q3_PLAYER_TIME = 0, /* Of the last move applied. */
    Q3_PLAYER_MODE = 1,
    Q3_PLAYER_FLAGS = 3,
    Q3_PLAYER_ORIGIN = 5,
    Q3_PLAYER_SLOT = 35,
    Q3_PLAYER_WEAPON = 36,
    Q3_PLAYER_EYE_HEIGHT = 41,
    Q3_PLAYER_HEALTH = 46,
    Q3_PLAYER_SCORE = 62,
    Q3_PLAYER_TEAM = 65,
    Q3_PLAYER_AMMUNITION = 94, /* For each of 16 weapons. */
    Q3_PLAYER_PING = 113,
    Q3_PLAYER_WORDS = 117,
};

enum {
    Q3_TYPE_ITEM = 2,
    Q3_MODE_FROZEN = 4,
    Q3_FLAG_FOLLOWING = 4096,
    Q3_TEAM_SPECTATOR = 3,
    Q3_BUTTON_ATTACK = 1,
};

typedef struct q3_entity {
    uint32_t words[Q3_ENTITY_WORDS];
} q3_entity;

typedef struct q3_player {
    uint32_t words[Q3_PLAYER_WORDS];
} q3_player;

/* One sample of a player's controls, as the game lays it out. */
typedef struct q3_move {
    int32_t time_ms;
    uint32_t angles[3];
    uint32_t buttons;
    uint8_t weapon;
    int8_t forward, right, up;
} q3_move;

typedef struct q3_point {
    float axis[3];
} q3_point;

static inline q3_point q3_point_at(const uint32_t *words)
{
    q3_point point;
    memcpy(&point, words, sizeof point);
    return point;
}

static inline float q3_distance_squared(q3_point from, q3_point to)
{
    float sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += (to.axis[axis] - from.axis[axis]) * (to.axis[axis] - from.axis[axis]);
    return sum;
}
