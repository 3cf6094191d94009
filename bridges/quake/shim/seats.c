/* The mirrors' players, in the game's slots. For them this does what the engine does for its own.
 */
#include "quake/shim/shim.h"

enum {
    LAGGING_MS = 2000, /* Then the game lets the same player in again, through another mirror. */
    TIMEOUT_MS = 10000,
    LONGEST_WORD = 255,
};

static int find_seat(const game_shim *shim, uint64_t session)
{
    for (int slot = 0; session && slot < Q3_SLOTS; slot++) {
        if (shim->seats[slot].session == session)
            return slot;
    }
    return -1;
}

static int slot_count(const game_shim *shim)
{
    int count = shim_setting(shim, "sv_maxclients");
    return MIN(count, Q3_SLOTS);
}

static void announce_leaving(game_shim *shim, int slot, const char *reason)
{
    g_autofree char *name = q3_info_text(shim->seats[slot].userinfo, "name");
    g_autofree char *notice = g_strdup_printf("print \"%.32s^7 %s\n\"", name, reason);
    q3_match_tell(&shim->match, -1, notice);
}

static void vacate(game_shim *shim, int slot, const char *reason)
{
    announce_leaving(shim, slot, reason);
    shim_ask_game(shim, GAME_DISCONNECT, slot, 0, 0);
    shim->seats[slot] = (shim_seat){0};
}

void shim_drop(game_shim *shim, int slot, const char *reason)
{
    q3_match_answer(&shim->match, Q3_EVENT_DROPPED, shim->seats[slot].session, reason);
    vacate(shim, slot, reason);
}

/* The engine offers its lowest free slot, which a player may hold. It is let keep those until it
   offers one that is really free. */
int shim_take_bot_slot(game_shim *shim)
{
    int slot = (int32_t)SHIM_ASK_ENGINE(shim, ENGINE_TAKE_BOT_SLOT, 0, 0, 0);
    if (slot < 0)
        return slot;
    if (!shim->seats[slot].session) {
        shim->seats[slot] = (shim_seat){Q3_SLOT_PLAYING};
        return slot;
    }
    int later = shim_take_bot_slot(shim);
    SHIM_ASK_ENGINE(shim, ENGINE_FREE_BOT_SLOT, slot, 0, 0);
    return later;
}

/* A password that is not set is known to those for whom it is `optional`. */
static bool knows_password(const game_shim *shim, const char *userinfo, const char *setting,
                           bool optional)
{
    char wanted[Q3_TEXT_BYTES];
    SHIM_ASK_ENGINE(shim, ENGINE_SETTING_TEXT, setting, wanted, sizeof wanted);
    g_autofree char *given = q3_info_text(userinfo, "password");
    return *wanted && g_ascii_strcasecmp(wanted, "none") != 0 ? strcmp(given, wanted) == 0
                                                              : optional;
}

static void let_watch(game_shim *shim, uint64_t session, const char *userinfo)
{
    if (knows_password(shim, userinfo, "g_password", true))
        q3_match_answer(&shim->match, Q3_EVENT_WATCH, session, "");
    else
        q3_match_answer(&shim->match, Q3_EVENT_REFUSED, session, "Invalid password");
}

static void let_play(game_shim *shim, uint64_t session, const char *userinfo)
{
    int count = slot_count(shim);
    int reserved = knows_password(shim, userinfo, "sv_privatePassword", false)
                       ? 0
                       : shim_setting(shim, "sv_privateClients");
    int slot = MAX(reserved, 0);
    while (slot < count && shim->seats[slot].status != Q3_SLOT_FREE)
        slot++;
    if (slot >= count) {
        let_watch(shim, session, userinfo);
        return;
    }
    shim_seat *seat = &shim->seats[slot];
    *seat = (shim_seat){Q3_SLOT_LOADING, session};
    g_strlcpy(seat->userinfo, userinfo, sizeof seat->userinfo);
    const char *refusal = (const char *)shim_ask_game(shim, GAME_CONNECT, slot, true, false);
    if (refusal) {
        q3_match_answer(&shim->match, Q3_EVENT_REFUSED, session, refusal);
        *seat = (shim_seat){0};
    }
}

void shim_reconnect_players(game_shim *shim)
{
    if (shim->restarted)
        q3_match_tell(&shim->match, -1, "map_restart\n");
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        shim_seat *seat = &shim->seats[slot];
        if (!seat->session)
            continue;
        /* With fewer slots than before, its mirror asks for another. */
        if (slot >= slot_count(shim)) {
            *seat = (shim_seat){0};
            continue;
        }
        if (!shim->restarted)
            seat->status = Q3_SLOT_LOADING;
        const char *refusal = (const char *)shim_ask_game(shim, GAME_CONNECT, slot, false, false);
        if (refusal)
            shim_drop(shim, slot, refusal);
        else if (seat->status == Q3_SLOT_PLAYING)
            shim_ask_game(shim, GAME_BEGIN, slot, 0, 0);
    }
}

void shim_tend_players(game_shim *shim)
{
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        shim_seat *seat = &shim->seats[slot];
        if (!seat->session)
            continue;
        seat->silent_ms += shim->frame_ms;
        shim_player(shim, slot)->words[Q3_PLAYER_PING] =
            seat->silent_ms < LAGGING_MS ? seat->ping_ms : Q3_NO_PING;
        /* Not a drop: if its mirror was only held up, it asks for a slot again. */
        if (seat->silent_ms > TIMEOUT_MS)
            vacate(shim, slot, "timed out");
    }
}

static void run_moves(game_shim *shim, int slot, cursor body)
{
    shim_seat *seat = &shim->seats[slot];
    bool on_this_level = take_u32(&body) == shim->match.level;
    seat->ping_ms = take_u16(&body);
    seat->silent_ms = 0;
    /* The game may drop the player at any move. */
    while (on_this_level && seat->session && body.left >= sizeof(q3_move)) {
        q3_move move;
        take_bytes(&body, &move, sizeof move);
        bool begins = seat->status == Q3_SLOT_LOADING;
        if (!begins && move.time_ms <= seat->move.time_ms)
            continue;
        seat->move = move;
        seat->status = Q3_SLOT_PLAYING;
        shim_ask_game(shim, begins ? GAME_BEGIN : GAME_MOVE, slot, 0, 0);
    }
}

void shim_run_command(game_shim *shim, int slot, const char *command)
{
    g_auto(GStrv) words = q3_split(command);
    /* The game pastes words into console commands, as in a vote, and trusts the engine to have
       taken out whatever would end one. */
    for (char **word = words; *word; word++) {
        g_strdelimit(*word, ";\r\n", ' ');
        (*word)[strnlen(*word, LONGEST_WORD)] = 0;
    }
    shim->words = words;
    shim_ask_game(shim, GAME_COMMAND, slot, 0, 0);
    shim->words = NULL;
}

static void serve_console(game_shim *shim, const char *command)
{
    g_autofree char *line = g_strconcat(command, "\n", NULL);
    if (!shim_run_console(shim, command))
        SHIM_ASK_ENGINE(shim, ENGINE_CONSOLE, CONSOLE_AFTER_THE_REST, line, 0);
}

void shim_serve(game_shim *shim, const q3_request *request)
{
    int slot = find_seat(shim, request->session);
    if (request->kind == Q3_REQUEST_MOVES) {
        if (slot >= 0)
            run_moves(shim, slot, request->body);
        return;
    }
    char text[Q3_TEXT_BYTES] = "";
    if (request->body.left >= sizeof text)
        return;
    memcpy(text, request->body.at, request->body.left);
    if (request->kind == Q3_REQUEST_CONSOLE) {
        serve_console(shim, text);
    } else if (slot < 0) {
        if (request->kind == Q3_REQUEST_PLAY && request->session)
            let_play(shim, request->session, text);
        else if (request->kind == Q3_REQUEST_WATCH)
            let_watch(shim, request->session, text);
    } else if (request->kind == Q3_REQUEST_COMMAND) {
        shim_run_command(shim, slot, text);
    } else if (request->kind == Q3_REQUEST_USERINFO) {
        g_strlcpy(shim->seats[slot].userinfo, text, sizeof shim->seats[slot].userinfo);
        shim_ask_game(shim, GAME_NEW_USERINFO, slot, 0, 0);
    } else if (request->kind == Q3_REQUEST_LEAVE) {
        vacate(shim, slot, text);
    }
}
