/* How the x86-64 ioquake3 server and a game module call each other. */
#pragma once

#include <stdint.h>

/* Both directions take a number and then arguments. Only the low half of an integer counts. */
typedef intptr_t engine_function(intptr_t number, ...);
typedef intptr_t game_function(int number, ...);

enum { ENGINE_ARGUMENTS = 15 };

/* What the engine asks of the game. */
enum {
    GAME_START = 0,        /* time, seed, is a restart */
    GAME_CONNECT = 2,      /* slot, is new, is a bot; gives NULL, or why not */
    GAME_BEGIN = 3,        /* slot */
    GAME_NEW_USERINFO = 4, /* slot */
    GAME_DISCONNECT = 5,   /* slot */
    GAME_COMMAND = 6,      /* slot */
    GAME_MOVE = 7,         /* slot */
    GAME_FRAME = 8,        /* time */
};

/* What the game asks of the engine. */
enum {
    ENGINE_PRINT = 0,            /* text */
    ENGINE_FAIL = 1,             /* text */
    ENGINE_SET_SETTING = 5,      /* name, value */
    ENGINE_SETTING_NUMBER = 6,   /* name */
    ENGINE_SETTING_TEXT = 7,     /* name, place, size */
    ENGINE_WORD_COUNT = 8,       /* */
    ENGINE_WORD = 9,             /* index, place, size */
    ENGINE_OPEN_FILE = 10,       /* path, place for a handle, 0 to read; gives its size */
    ENGINE_READ_FILE = 11,       /* place, size, handle */
    ENGINE_CLOSE_FILE = 13,      /* handle */
    ENGINE_CONSOLE = 14,         /* when, text */
    ENGINE_LOCATE = 15,          /* entities, count, stride, players, stride */
    ENGINE_DROP = 16,            /* slot, reason */
    ENGINE_TELL = 17,            /* slot or -1, command */
    ENGINE_SET_STRING = 18,      /* index, text */
    ENGINE_GET_STRING = 19,      /* index, place, size */
    ENGINE_GET_USERINFO = 20,    /* slot, place, size */
    ENGINE_SET_USERINFO = 21,    /* slot, text */
    ENGINE_MOVE_DOOR = 28,       /* entity, is open */
    ENGINE_AREAS_CONNECTED = 29, /* area, area */
    ENGINE_TAKE_BOT_SLOT = 34,   /* gives it, or -1 */
    ENGINE_FREE_BOT_SLOT = 35,   /* slot */
    ENGINE_GET_MOVE = 36,        /* slot, place */
};

enum { CONSOLE_AFTER_THE_REST = 2 };

/* Offsets in the game's entity, which begins with a q3_entity. */
enum { ENTITY_LINKED = 416, ENTITY_SHOW = 424, ENTITY_AUDIENCE = 428, ENTITY_BOX = 464 };

/* After it starts the game, the engine runs this many frames at once. It connects its clients again
   before the last of them, and sets its own configstrings after. */
enum { SETTLING_FRAMES = 4 };
