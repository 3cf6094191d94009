/* The engine's own console commands reach only its own clients. These reach the mirrors' too. */
#include "quake/shim/shim.h"

static char *name_of(const game_shim *shim, int slot)
{
    char info[Q3_TEXT_BYTES];
    SHIM_ASK_ENGINE(shim, ENGINE_GET_STRING, Q3_FIRST_PLAYER_INFO + slot, info, sizeof info);
    return q3_info_text(info, "n");
}

/* True if that names one of the mirrors' players. */
static bool kick(game_shim *shim, const char *whom)
{
    bool all = g_ascii_strcasecmp(whom, "all") == 0;
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        g_autofree char *name = shim->seats[slot].session ? name_of(shim, slot) : NULL;
        if (!name || !(all || q3_names_player(whom, slot, name)))
            continue;
        shim_drop(shim, slot, "was kicked");
        if (!all)
            return true;
    }
    return false;
}

static void print_status(const game_shim *shim)
{
    g_printerr("slot score ping address         name\n");
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        const shim_seat *seat = &shim->seats[slot];
        if (seat->status == Q3_SLOT_FREE)
            continue;
        const uint32_t *player = shim_player(shim, slot)->words;
        g_autofree char *name = name_of(shim, slot);
        g_autofree char *ip = q3_info_text(seat->userinfo, "ip");
        g_printerr("%4d %5d %4u %-15s %s\n", slot, (int32_t)player[Q3_PLAYER_SCORE],
                   player[Q3_PLAYER_PING], seat->session ? ip : "bot", name);
    }
}

static void say(game_shim *shim, GStrv words)
{
    g_autofree char *text = g_strjoinv(" ", words);
    g_autofree char *command = g_strdup_printf("chat \"console: %s\"", text);
    q3_match_tell(&shim->match, -1, command);
}

bool shim_run_console(game_shim *shim, const char *command)
{
    g_auto(GStrv) words = q3_split(command);
    g_autofree char *verb = g_ascii_strdown(q3_word(words, 0), -1);
    if (g_strv_contains((const char *[]){"kick", "kicknum", "clientkick", NULL}, verb))
        return kick(shim, q3_word(words, 1));
    if (strcmp(verb, "kickall") == 0)
        return kick(shim, "all");
    if (strcmp(verb, "say") == 0)
        say(shim, words + 1);
    if (strcmp(verb, "status") != 0)
        return false;
    print_status(shim);
    return true;
}
