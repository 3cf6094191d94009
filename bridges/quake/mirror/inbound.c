/* A client's messages. Each is read whole before any of it takes effect. */
#include "quake/mirror/state.h"
#include "quake/protocol/delta.h"

enum {
    COMMAND_COST_US = Q3_SECOND_US / 2,
    COMMAND_BURST_US = 8 * COMMAND_COST_US,
    MOVE_COST_US = Q3_SECOND_US / 350,
    MOVE_BURST_US = Q3_SECOND_US,
    LAGGING_US = 2 * Q3_SECOND_US,
};

typedef struct client_message {
    uint32_t server_id, last_message, last_command;
    GPtrArray *commands; /* Only the new ones. */
    bool has_base;
    uint32_t move_count;
    q3_move moves[Q3_PACKET_MOVES];
} client_message;

static q3_reader read_head(const q3_message *bytes, client_message *result)
{
    q3_reader in = q3_reader_over(bytes->bytes, bytes->size);
    result->server_id = q3_take(&in, 32);
    result->last_message = q3_take(&in, 32);
    result->last_command = q3_take(&in, 32);
    return in;
}

static bool is_plausible(const q3_viewer *viewer, const client_message *head)
{
    bool knows_id =
        head->server_id > viewer->first_server_id && head->server_id <= viewer->server_id;
    bool is_new = !head->server_id && viewer->phase != Q3_ACTIVE;
    return (knows_id || is_new) && head->last_message <= viewer->channel.sent &&
           head->last_command <= viewer->last_command &&
           head->last_command >= viewer->acknowledged_command;
}

static bool read_message(const q3_viewer *viewer, q3_message *bytes, client_message *result)
{
    read_head(bytes, result);
    const char *last_command = q3_viewer_command(viewer, result->last_command);
    q3_scramble(bytes->bytes, bytes->size, Q3_CLIENT_CLEAR_BYTES,
                viewer->challenge ^ result->server_id ^ result->last_message, last_command);
    /* A long head reaches into what was scrambled. */
    q3_reader in = read_head(bytes, result);
    if (!is_plausible(viewer, result))
        return false;
    uint32_t opcode = q3_take(&in, 8);
    for (uint32_t next = viewer->last_client_command + 1; opcode == Q3_CLIENT_COMMAND;
         opcode = q3_take(&in, 8)) {
        uint32_t number = q3_take(&in, 32);
        char text[Q3_TEXT_BYTES];
        q3_take_text(&in, text, sizeof text);
        if (number > next || number > viewer->last_client_command + Q3_KEPT_COMMANDS + 1)
            return false;
        if (number < next)
            continue;
        if (!result->commands)
            result->commands = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(result->commands, g_strdup(text));
        next++;
    }
    if (opcode == Q3_CLIENT_MOVES || opcode == Q3_CLIENT_MOVES_NO_BASE) {
        result->has_base = opcode == Q3_CLIENT_MOVES;
        result->move_count =
            q3_take_moves(&in, q3_move_key(0, result->last_message, last_command), result->moves);
        opcode = q3_take(&in, 8);
    }
    return opcode == Q3_CLIENT_END && !in.failed;
}

static void run_command(q3_viewer *viewer, const char *command)
{
    static const char *const ignored[] = {"cp",     "vdr",  "download", "nextdl",
                                          "stopdl", "voip", NULL};
    q3_mirror *mirror = viewer->mirror;
    g_auto(GStrv) words = q3_split(command);
    const char *verb = q3_word(words, 0);
    if (strcmp(verb, "disconnect") == 0) {
        q3_roster_remove(viewer, "disconnected");
    } else if (strcmp(verb, "userinfo") == 0) {
        q3_roster_set_userinfo(viewer, q3_word(words, 1));
        viewer->userinfo_changed = true;
    } else if (strcmp(verb, "donedl") == 0) {
        /* It has fetched the map from sv_dlURL. */
        q3_viewer_unload(viewer);
    } else if (!g_strv_contains(ignored, verb) && viewer->phase != Q3_NEEDS_GAMESTATE &&
               q3_spend(&viewer->commands_spent_us, mirror->now_us, COMMAND_COST_US,
                        COMMAND_BURST_US)) {
        if (viewer->role == Q3_PLAYER)
            q3_request_write(&mirror->requests, Q3_REQUEST_COMMAND, viewer->session, command);
        else if (viewer->role == Q3_SPECTATOR)
            q3_spectator_command(viewer, words);
    }
}

void q3_viewer_pass_moves(q3_viewer *viewer, const q3_move *moves, uint32_t count)
{
    q3_mirror *mirror = viewer->mirror;
    bool lagging = viewer->phase != Q3_ACTIVE || mirror->now_us > viewer->heard_us + LAGGING_US;
    uint32_t ping_ms = lagging ? Q3_NO_PING : MIN((viewer->ping_us + 500) / 1000, Q3_NO_PING);
    q3_request_write_moves(&mirror->requests, viewer->session, mirror->live->level, ping_ms, moves,
                           count);
}

static void take_moves(q3_viewer *viewer, const client_message *heard)
{
    viewer->base_sequence = heard->has_base ? heard->last_message : 0;
    /* Each packet repeats earlier moves. Until the game has begun, any will do. */
    bool beginning = viewer->role == Q3_PLAYER &&
                     q3_stage_scene(viewer->stage)->slots[viewer->eye].status != Q3_SLOT_PLAYING;
    const q3_move *last = &heard->moves[heard->move_count - 1];
    q3_move fresh[Q3_PACKET_MOVES];
    uint32_t count = 0;
    for (const q3_move *move = heard->moves; move <= last; move++) {
        bool is_new = move->time_ms > viewer->last_move.time_ms && move->time_ms <= last->time_ms;
        if (!(is_new || (beginning && move == last)) ||
            !q3_spend(&viewer->moves_spent_us, viewer->mirror->now_us, MOVE_COST_US, MOVE_BURST_US))
            continue;
        if (viewer->role == Q3_SPECTATOR &&
            move->buttons & ~viewer->last_move.buttons & Q3_BUTTON_ATTACK)
            q3_spectator_turn(viewer, 1);
        viewer->last_move = *move;
        fresh[count++] = *move;
    }
    if (count && viewer->role == Q3_PLAYER)
        q3_viewer_pass_moves(viewer, fresh, count);
}

static void time_round_trip(q3_viewer *viewer, uint32_t sequence)
{
    q3_sent_message *sent = &viewer->sent[sequence % Q3_KEPT_SNAPSHOTS];
    if (sent->sequence != sequence || !sent->sent_us || !sent->view.moment)
        return;
    uint64_t trip_us = MIN(viewer->mirror->now_us - sent->sent_us, Q3_SECOND_US);
    viewer->ping_us = viewer->ping_us ? (15 * viewer->ping_us + trip_us) / 16 : trip_us;
    sent->sent_us = 0;
}

static void take_message(q3_viewer *viewer, const client_message *heard)
{
    viewer->heard_us = viewer->mirror->now_us;
    viewer->acknowledged_command = heard->last_command;
    time_round_trip(viewer, heard->last_message);
    if (heard->server_id != viewer->server_id) {
        /* It has a later message, so the gamestate was lost. */
        if (viewer->phase == Q3_LOADING && heard->last_message > viewer->gamestate_sequence)
            q3_viewer_unload(viewer);
        return;
    }
    if (heard->move_count && viewer->phase == Q3_LOADING)
        q3_viewer_activate(viewer);
    if (heard->move_count && viewer->phase == Q3_ACTIVE)
        take_moves(viewer, heard);
    for (guint index = 0; heard->commands && index < heard->commands->len && !viewer->gone;
         index++) {
        viewer->last_client_command++;
        g_strlcpy(viewer->client_command, heard->commands->pdata[index],
                  sizeof viewer->client_command);
        run_command(viewer, viewer->client_command);
    }
}

void q3_viewer_receive(q3_mirror *mirror, const address *from, cursor packet)
{
    cursor head = packet;
    take_u32(&head);
    uint16_t qport = take_u16(&head);
    q3_viewer *viewer = q3_roster_find(mirror, from);
    bool moved = !viewer;
    if (moved)
        viewer = q3_roster_find_qport(mirror, *from, qport);
    q3_message bytes;
    if (!viewer || !viewer->answered || viewer->channel.qport != qport ||
        !q3_channel_receive(&viewer->channel, packet, &bytes))
        return;
    client_message heard = {0};
    if (read_message(viewer, &bytes, &heard) && (!moved || heard.server_id)) {
        if (moved)
            q3_roster_move(viewer, from);
        viewer->channel.received = bytes.sequence;
        take_message(viewer, &heard);
    }
    if (heard.commands)
        g_ptr_array_unref(heard.commands);
}
