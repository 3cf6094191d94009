/* The two doors: what the engine asks of the game, and what the game asks of the engine. */
#include "quake/shim/shim.h"

#include <dlfcn.h>
#include <unistd.h>

THRONG_API void dllEntry(engine_function *engine);
THRONG_API intptr_t vmMain(int number, int first, int second, int third);

/* Neither door passes a context. The module is linked so that it stays loaded between levels. */
static game_shim the_shim;

void shim_exit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *complaint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_printerr("throng: %s\n", complaint);
    _exit(status);
}

static shim_seat *remote_seat(game_shim *shim, int32_t slot)
{
    return slot >= 0 && slot < Q3_SLOTS && shim->seats[slot].session ? &shim->seats[slot] : NULL;
}

/* True if no bot needs to hear it. */
static bool tell(game_shim *shim, int32_t slot, const char *command)
{
    if (shim->wants_scoreboard && g_str_has_prefix(command, "scores ")) {
        q3_match_set_string(&shim->match, Q3_SCOREBOARD, command);
        return true;
    }
    if (slot >= -1 && slot < Q3_SLOTS)
        q3_match_tell(&shim->match, slot, command);
    return remote_seat(shim, slot);
}

/* The calls whose first argument is a slot. False if it is the engine's. */
static bool answer_for_player(game_shim *shim, int32_t number, const intptr_t *with)
{
    shim_seat *seat = remote_seat(shim, (int32_t)with[0]);
    if (!seat)
        return false;
    if (number == ENGINE_GET_MOVE)
        memcpy((void *)with[1], &seat->move, sizeof seat->move);
    else if (number == ENGINE_GET_USERINFO)
        g_strlcpy((char *)with[1], seat->userinfo, (uint32_t)with[2]);
    else if (number == ENGINE_SET_USERINFO)
        g_strlcpy(seat->userinfo, with[1] ? (const char *)with[1] : "", sizeof seat->userinfo);
    else
        shim_drop(shim, (int32_t)with[0], (const char *)with[1]);
    return true;
}

static intptr_t answer_game(game_shim *shim, int32_t number, const intptr_t *with)
{
    int32_t first = (int32_t)with[0];
    const char *text = (const char *)with[1];
    switch (number) {
    case ENGINE_FAIL:
        /* The engine would stay up, with no match. */
        shim_exit(EXIT_FAILURE, "the game failed: %s", (const char *)with[0]);
    case ENGINE_WORD_COUNT:
        if (shim->words)
            return g_strv_length(shim->words);
        break;
    case ENGINE_WORD:
        if (shim->words)
            return (intptr_t)g_strlcpy((char *)with[1], q3_word(shim->words, first),
                                       (uint32_t)with[2]);
        break;
    case ENGINE_CONSOLE:
        if (text && shim_run_console(shim, text))
            return 0;
        break;
    case ENGINE_LOCATE:
        shim->entities = (uint8_t *)with[0];
        shim->entity_count = MIN((uint32_t)with[1], Q3_NO_ENTITY);
        shim->entity_stride = with[2];
        shim->players = (uint8_t *)with[3];
        shim->player_stride = with[4];
        break;
    case ENGINE_TELL:
        if (tell(shim, first, text))
            return 0;
        break;
    case ENGINE_SET_STRING:
        if (first >= 0 && first < Q3_STRINGS)
            q3_match_set_string(&shim->match, first, text ? text : "");
        break;
    case ENGINE_DROP:
    case ENGINE_GET_USERINFO:
    case ENGINE_SET_USERINFO:
    case ENGINE_GET_MOVE:
        if (answer_for_player(shim, number, with))
            return 0;
        break;
    case ENGINE_MOVE_DOOR:
        shim->doors_moved = true;
        break;
    case ENGINE_TAKE_BOT_SLOT:
        return shim_take_bot_slot(shim);
    case ENGINE_FREE_BOT_SLOT:
        if (first >= 0 && first < Q3_SLOTS)
            shim->seats[first] = (shim_seat){0};
        break;
    default:
        break;
    }
    return shim_ask_engine(shim, number, with);
}

static intptr_t on_game_call(intptr_t number, ...)
{
    intptr_t with[ENGINE_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
#pragma GCC unroll 15
    for (int index = 0; index < ENGINE_ARGUMENTS; index++)
        with[index] = va_arg(arguments, intptr_t);
    va_end(arguments);
    return answer_game(&the_shim, (int32_t)number, with);
}

/* The game counts on fresh variables at each start, so it is loaded anew. */
void dllEntry(engine_function *engine)
{
    game_shim *shim = &the_shim;
    const char *path = getenv("THRONG_QUAKE_GAME");
    if (!path)
        shim_exit(2, "THRONG_QUAKE_GAME is not set; start this server with 'throng quake run'");
    if (shim->game_module)
        dlclose(shim->game_module);
    else
        shim_open_log(shim);
    shim->engine = engine;
    shim->game_module = dlopen(path, RTLD_NOW);
    void (*enter)(engine_function *) =
        shim->game_module ? dlsym(shim->game_module, "dllEntry") : NULL;
    shim->game = enter ? dlsym(shim->game_module, "vmMain") : NULL;
    if (!shim->game)
        shim_exit(2, "cannot load the game: %s; give its module with --game", dlerror());
    enter(on_game_call);
}

static void start_game(game_shim *shim, bool restarted)
{
    shim->settling = SETTLING_FRAMES;
    shim->restarted = restarted;
    shim->restarts += restarted;
    shim->doors_moved = true;
    shim->scoreboard_ms = 0;
    if (!restarted)
        shim_load_level(shim);
}

static void run_frame(game_shim *shim, int32_t time_ms)
{
    if (shim->settling) {
        if (--shim->settling == 0)
            shim_reconnect_players(shim);
        shim_ask_game(shim, GAME_FRAME, time_ms, 0, 0);
        return;
    }
    shim_tend_players(shim);
    shim_ask_game(shim, GAME_FRAME, time_ms, 0, 0);
    shim_publish(shim, time_ms);
    shim_await_frame(shim);
}

intptr_t vmMain(int number, int first, int second, int third)
{
    game_shim *shim = &the_shim;
    if (number == GAME_FRAME) {
        run_frame(shim, first);
        return 0;
    }
    if (number == GAME_START)
        start_game(shim, third);
    /* The engine may call for a bot in the middle of a player's command, with words of its own. */
    GStrv words = g_steal_pointer(&shim->words);
    intptr_t result = shim_ask_game(shim, number, first, second, third);
    shim->words = words;
    if (number == GAME_DISCONNECT)
        shim->seats[first] = (shim_seat){0};
    return result;
}
