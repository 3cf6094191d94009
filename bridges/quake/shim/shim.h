/* The module that the stock server loads in place of its game. It loads the real one, and stands
   between the two. To the game it adds the mirrors' players, of whom the engine knows nothing, so
   the engine builds and sends no snapshots.

   The environment gives it THRONG_LOG, and THRONG_QUAKE_GAME for the path of the real module. */
#pragma once

#include "cluster/log/redis_log.h"
#include "quake/match/request.h"
#include "quake/match/writer.h"
#include "quake/protocol/text.h"
#include "quake/shim/engine.h"

typedef struct shim_seat {
    uint32_t status;
    uint64_t session; /* 0 for a bot, which is the engine's client. */
    char userinfo[Q3_TEXT_BYTES];
    q3_move move; /* The last. */
    uint32_t ping_ms, silent_ms;
} shim_seat;

typedef struct game_shim {
    engine_function *engine;
    game_function *game;
    void *game_module;
    /* In the game's memory. */
    uint8_t *entities, *players;
    uint32_t entity_count, entity_stride, player_stride;

    shim_seat seats[Q3_SLOTS];
    GStrv words;           /* Of a player's command, while the game runs it. */
    bool wants_scoreboard; /* The game's next command is not for the player who asked. */
    int32_t scoreboard_ms;

    uint32_t settling; /* Frames to go. */
    bool restarted;    /* The game last started on the same level. */
    uint32_t restarts;
    uint32_t area_count;
    bool doors_moved;
    uint8_t area_groups[Q3_AREAS];

    uv_loop_t loop;
    uv_timer_t alarm;
    log_news_list news;
    uint32_t frame_ms;
    uint64_t due_us; /* Of the next frame. */
    q3_match_writer match;
} game_shim;

static inline intptr_t shim_ask_game(const game_shim *shim, int number, int first, int second,
                                     int third)
{
    return shim->game(number, first, second, third, 0, 0, 0, 0, 0, 0, 0, 0, 0);
}

/* The engine reads all its arguments, whatever it is asked. */
#define SHIM_ASK_ENGINE(shim, number, first, second, third)                                        \
    shim_ask_engine(                                                                               \
        shim, number,                                                                              \
        (intptr_t[ENGINE_ARGUMENTS]){(intptr_t)(first), (intptr_t)(second), (intptr_t)(third)})

static inline intptr_t shim_ask_engine(const game_shim *shim, intptr_t number, const intptr_t *with)
{
    return shim->engine(number, with[0], with[1], with[2], with[3], with[4], with[5], with[6],
                        with[7], with[8], with[9], with[10], with[11], with[12], with[13],
                        with[14]);
}

static inline int32_t shim_setting(const game_shim *shim, const char *name)
{
    return (int32_t)SHIM_ASK_ENGINE(shim, ENGINE_SETTING_NUMBER, name, 0, 0);
}

static inline q3_player *shim_player(const game_shim *shim, int slot)
{
    return (q3_player *)(shim->players + (size_t)slot * shim->player_stride);
}

/* shim.c. Ends the server's process, so that `throng quake run` starts another. After status 2,
   which means that another could do no better, it does not. */
__attribute__((noreturn, format(printf, 2, 3))) void shim_exit(int status, const char *format, ...);

/* pace.c */
void shim_open_log(game_shim *shim);
/* Runs the players' requests until the next frame is due. */
void shim_await_frame(game_shim *shim);

/* publish.c */
void shim_load_level(game_shim *shim);
void shim_publish(game_shim *shim, int32_t time_ms);

/* seats.c */
void shim_serve(game_shim *shim, const q3_request *request);
void shim_run_command(game_shim *shim, int slot, const char *command);
void shim_drop(game_shim *shim, int slot, const char *reason);
int shim_take_bot_slot(game_shim *shim);
/* After the game has started again. */
void shim_reconnect_players(game_shim *shim);
/* Before each frame. */
void shim_tend_players(game_shim *shim);

/* console.c. Does the part of a console command that concerns the mirrors' players. False if the
   engine should run it too. */
bool shim_run_console(game_shim *shim, const char *command);
