/* Reliable commands to a client, configstrings among them. A client remembers only the last 64, and
   runs them a snapshot or two after it acknowledges them. So a burst, as when a match fills up, is
   let out slowly, where the stock server would drop the client. */
#include "quake/mirror/state.h"

enum {
    MOST_UNACKNOWLEDGED = 48,
    MOST_NEW = 16, /* In one snapshot. */
    MOST_BYTES = 3000,
    MOST_BACKLOG_BYTES = 256 << 10,
    STRING_PART_BYTES = 990,
};

const char *q3_viewer_command(const q3_viewer *viewer, uint32_t number)
{
    const char *command = viewer->commands[number % Q3_KEPT_COMMANDS];
    return command ? command : "";
}

void q3_viewer_clear_backlog(q3_viewer *viewer)
{
    g_queue_clear_full(&viewer->backlog, g_free);
    viewer->backlog_bytes = 0;
}

void q3_viewer_tell(q3_viewer *viewer, const char *command)
{
    size_t size = strlen(command) + 1;
    if (viewer->phase != Q3_ACTIVE || size >= Q3_TEXT_BYTES ||
        (viewer->farewell && command != viewer->farewell))
        return;
    g_queue_push_tail(&viewer->backlog, g_strdup(command));
    viewer->backlog_bytes += size;
    if (viewer->backlog_bytes > MOST_BACKLOG_BYTES)
        q3_roster_dismiss(viewer, "too far behind; raise your rate");
}

void q3_viewer_print(q3_viewer *viewer, const char *line)
{
    g_autofree char *command = g_strdup_printf("print \"%s\n\"", line);
    q3_viewer_tell(viewer, command);
}

char *q3_viewer_string(const q3_viewer *viewer, uint32_t index)
{
    const char *text = q3_stage_string(viewer->stage, index);
    if (index != Q3_SYSTEM_INFO)
        return g_strdup(text);
    g_autofree char *id = g_strdup_printf("%u", viewer->server_id);
    return q3_info_with(text, "sv_serverid", id);
}

static void mark_stale(q3_viewer *viewer, uint32_t index)
{
    viewer->stale_strings[index / 8] |= 1 << index % 8;
}

void q3_viewer_tell_string(q3_viewer *viewer, uint32_t index)
{
    if (viewer->phase != Q3_ACTIVE) {
        mark_stale(viewer, index);
        return;
    }
    g_autofree char *text = q3_viewer_string(viewer, index);
    size_t length = strlen(text);
    size_t done = 0;
    do {
        bool last = length - done <= STRING_PART_BYTES;
        const char *verb = done ? (last ? "bcs2" : "bcs1") : (last ? "cs" : "bcs0");
        char command[Q3_TEXT_BYTES];
        g_snprintf(command, sizeof command, "%s %u \"%.*s\"\n", verb, index, STRING_PART_BYTES,
                   text + done);
        q3_viewer_tell(viewer, command);
        done += STRING_PART_BYTES;
    } while (done < length);
}

void q3_viewer_put_commands(q3_viewer *viewer, q3_writer *out, bool with_snapshot)
{
    uint32_t first = viewer->acknowledged_command + 1;
    uint32_t most_new = viewer->last_command + (with_snapshot ? MOST_NEW : 0);
    for (uint32_t number = first; number <= most_new; number++) {
        if (number > viewer->last_command) {
            if (!viewer->backlog.length || number - first >= MOST_UNACKNOWLEDGED ||
                q3_writer_size(out) > MOST_BYTES)
                break;
            char **kept = &viewer->commands[++viewer->last_command % Q3_KEPT_COMMANDS];
            g_free(*kept);
            *kept = g_queue_pop_head(&viewer->backlog);
            viewer->backlog_bytes -= strlen(*kept) + 1;
        }
        q3_put(out, Q3_SERVER_COMMAND, 8);
        q3_put(out, number, 32);
        q3_put_text(out, q3_viewer_command(viewer, number));
    }
}

void q3_viewer_unload(q3_viewer *viewer)
{
    viewer->phase = Q3_NEEDS_GAMESTATE;
    q3_viewer_clear_backlog(viewer);
}

void q3_viewer_load(q3_viewer *viewer)
{
    viewer->phase = Q3_LOADING;
    viewer->server_id++;
    viewer->gamestate_sequence = viewer->channel.sent + 1;
    viewer->last_move = (q3_move){0};
    viewer->snapshot_time_ms = 0;
    memset(viewer->sent, 0, sizeof viewer->sent);
    memset(viewer->stale_strings, 0, sizeof viewer->stale_strings);
    /* Commands that the client has not run yet, it runs after the gamestate. Undo any such `cs`. */
    for (uint32_t number = 0; number < Q3_KEPT_COMMANDS; number++) {
        const char *command = q3_viewer_command(viewer, number);
        if (g_str_has_prefix(command, "cs ") || g_str_has_prefix(command, "bcs2 "))
            mark_stale(viewer, g_ascii_strtoull(strchr(command, ' '), NULL, 10) % Q3_STRINGS);
    }
}

void q3_viewer_activate(q3_viewer *viewer)
{
    viewer->phase = Q3_ACTIVE;
    for (uint32_t index = 0; index < Q3_STRINGS; index++) {
        if (viewer->stale_strings[index / 8] >> index % 8 & 1)
            q3_viewer_tell_string(viewer, index);
    }
    if (viewer->farewell)
        q3_viewer_tell(viewer, viewer->farewell);
    else if (viewer->role == Q3_SPECTATOR)
        q3_spectator_greet(viewer);
}
