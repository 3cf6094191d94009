/* Spectators see what a player sees. They have no slot, and the game never hears of them. */
#include "quake/mirror/state.h"

static bool can_follow(const q3_stage *stage, int slot)
{
    const q3_slot *held = &q3_stage_scene(stage)->slots[slot];
    return held->status == Q3_SLOT_PLAYING &&
           held->player.words[Q3_PLAYER_TEAM] != Q3_TEAM_SPECTATOR &&
           !(held->player.words[Q3_PLAYER_FLAGS] & Q3_FLAG_FOLLOWING);
}

void q3_spectator_turn(q3_viewer *viewer, int step)
{
    int slot = viewer->eye == Q3_CAMERA ? 0 : viewer->eye + step;
    viewer->eye = Q3_CAMERA;
    for (int tried = 0; tried < Q3_SLOTS && viewer->eye == Q3_CAMERA; tried++) {
        slot = (slot + Q3_SLOTS) % Q3_SLOTS;
        if (can_follow(viewer->stage, slot))
            viewer->eye = slot;
        slot += step ? step : 1;
    }
}

static void follow(q3_viewer *viewer, const char *whom)
{
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        g_autofree char *name = q3_stage_player_name(viewer->stage, slot);
        if (can_follow(viewer->stage, slot) && q3_names_player(whom, slot, name)) {
            viewer->eye = slot;
            return;
        }
    }
    q3_viewer_print(viewer, "No player has that name or slot.");
}

static void show_scores(q3_viewer *viewer)
{
    const char *scoreboard = q3_stage_string(viewer->stage, Q3_SCOREBOARD);
    q3_viewer_tell(viewer, *scoreboard ? scoreboard : "scores 0 0 0 0");
}

void q3_spectator_show_results(q3_viewer *viewer)
{
    if (strcmp(q3_stage_string(viewer->stage, Q3_INTERMISSION), "1") == 0)
        show_scores(viewer);
}

void q3_spectator_greet(q3_viewer *viewer)
{
    const q3_mirror_options *options = &viewer->mirror->options;
    q3_viewer_print(viewer, "You are a spectator. Fire, or type /follow NAME, to switch players.");
    if (!options->spectators_only)
        q3_viewer_print(viewer, "Type /team free to play.");
    if (options->delay_ms) {
        g_autofree char *line =
            g_strdup_printf("You see the match %g seconds late.", options->delay_ms / 1000.0);
        q3_viewer_print(viewer, line);
    }
    q3_spectator_show_results(viewer);
}

void q3_spectator_command(q3_viewer *viewer, GStrv words)
{
    g_autofree char *verb = g_ascii_strdown(q3_word(words, 0), -1);
    const char *object = q3_word(words, 1);
    bool joins = strcmp(verb, "team") == 0 && *object && g_ascii_tolower(*object) != 's';
    if (strcmp(verb, "follow") == 0 && *object)
        follow(viewer, object);
    else if (g_str_has_prefix(verb, "follow"))
        q3_spectator_turn(viewer, strcmp(verb, "followprev") == 0 ? -1 : 1);
    else if (strcmp(verb, "score") == 0)
        show_scores(viewer);
    else if (joins && !viewer->mirror->options.spectators_only)
        q3_roster_ask(viewer, true);
    else
        q3_viewer_print(viewer,
                        "Spectators can use follow, follownext and followprev, and cannot chat.");
}
