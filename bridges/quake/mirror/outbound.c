/* Messages to a client, within its rate. One that is over it is sent the newest frame when it has
   caught up, and never those between. */
#include "quake/mirror/state.h"

enum {
    PACKET_OVERHEAD_BYTES = 28,
    RATE_SLACK_US = 25000, /* So that a frame which comes early is not skipped. */
    LOADING_KEEP_ALIVE_US = Q3_SECOND_US / 4,
    KEEP_ALIVE_US = 2 * Q3_SECOND_US,
};

static void send_packet(void *receiver, const uint8_t *bytes, size_t size)
{
    q3_viewer *viewer = receiver;
    const q3_mirror *mirror = viewer->mirror;
    viewer->bytes_spent_us = MAX(viewer->bytes_spent_us, mirror->now_us) +
                             (size + PACKET_OVERHEAD_BYTES) * Q3_SECOND_US / viewer->rate;
    mirror->options.send(mirror->options.user, &viewer->place, bytes, size);
}

static bool is_within_rate(const q3_viewer *viewer)
{
    return viewer->bytes_spent_us <= viewer->mirror->now_us + RATE_SLACK_US;
}

static void begin_message(const q3_viewer *viewer, q3_writer *out)
{
    q3_writer_reset(out);
    q3_put(out, viewer->last_client_command, 32);
}

static void send_message(q3_viewer *viewer, q3_writer *out, q3_view view)
{
    q3_put(out, Q3_SERVER_END, 8);
    if (out->overflowed)
        return;
    uint32_t sequence = viewer->channel.sent + 1;
    viewer->sent_us = viewer->mirror->now_us;
    viewer->sent[sequence % Q3_KEPT_SNAPSHOTS] = (q3_sent_message){sequence, viewer->sent_us, view};
    q3_scramble(out->bytes, q3_writer_size(out), Q3_SERVER_CLEAR_BYTES,
                viewer->challenge ^ sequence, viewer->client_command);
    q3_channel_send(&viewer->channel, out, send_packet, viewer);
}

static void send_gamestate(q3_viewer *viewer)
{
    const q3_stage *stage = viewer->stage;
    q3_viewer_load(viewer);
    q3_writer out;
    begin_message(viewer, &out);
    /* The client will acknowledge them all, and scrambles with the last. */
    q3_viewer_put_commands(viewer, &out, false);
    q3_put(&out, Q3_SERVER_GAMESTATE, 8);
    q3_put(&out, viewer->last_command, 32);
    for (uint32_t index = 0; index < Q3_STRINGS; index++) {
        if (!*q3_stage_string(stage, index) && index != Q3_SYSTEM_INFO)
            continue;
        g_autofree char *text = q3_viewer_string(viewer, index);
        q3_put(&out, Q3_SERVER_STRING, 8);
        q3_put(&out, index, 16);
        q3_put_text(&out, text);
    }
    q3_put_coded(&out, stage->coded_baselines.bytes, stage->coded_baselines.bits);
    q3_put(&out, Q3_SERVER_END, 8);
    q3_put(&out, viewer->role == Q3_PLAYER ? viewer->eye : Q3_SLOTS - 1, 32);
    q3_put(&out, 0, 32); /* The checksum feed matters only to pure servers. */
    send_message(viewer, &out, (q3_view){0});
    if (out.overflowed)
        q3_roster_remove(viewer, "was dropped: the gamestate fits no message");
}

static q3_view find_base(const q3_viewer *viewer)
{
    const q3_sent_message *base = &viewer->sent[viewer->base_sequence % Q3_KEPT_SNAPSHOTS];
    /* The client may have overwritten the oldest few by the time that this arrives. */
    bool usable = base->sequence == viewer->base_sequence &&
                  viewer->channel.sent - base->sequence < Q3_KEPT_SNAPSHOTS - 4 &&
                  viewer->stage->moment - base->view.moment < Q3_KEPT_SNAPSHOTS - 1;
    return usable ? base->view : (q3_view){0};
}

static void send_snapshot(q3_viewer *viewer)
{
    q3_stage *stage = viewer->stage;
    const q3_outline *outline = &q3_stage_scene(stage)->outline;
    if (viewer->role == Q3_SPECTATOR)
        q3_spectator_turn(viewer, 0);
    q3_view view = {stage->moment, viewer->eye,
                    viewer->role != Q3_PLAYER && viewer->eye != Q3_CAMERA};
    q3_view base = find_base(viewer);
    q3_writer out;
    begin_message(viewer, &out);
    q3_viewer_put_commands(viewer, &out, true);
    q3_put(&out, Q3_SERVER_SNAPSHOT, 8);
    q3_put(&out, outline->time_ms, 32);
    q3_put(&out, base.moment ? viewer->channel.sent + 1 - viewer->base_sequence : 0, 8);
    q3_put(&out,
           (viewer->rate_delayed ? Q3_SNAPSHOT_RATE_DELAYED : 0) |
               (outline->restarts % 2 ? Q3_SNAPSHOT_RESTARTED : 0),
           8);
    q3_stage_put_view(stage, &out, view, base);
    send_message(viewer, &out, view);
    viewer->snapshot_time_ms = outline->time_ms;
    viewer->rate_delayed = false;
}

static bool is_snapshot_due(const q3_viewer *viewer)
{
    const q3_scene *scene = q3_stage_scene(viewer->stage);
    int64_t since_ms = (int64_t)scene->outline.time_ms - viewer->snapshot_time_ms;
    return viewer->phase == Q3_ACTIVE && since_ms >= viewer->snapshot_interval_ms &&
           (viewer->role != Q3_PLAYER || scene->slots[viewer->eye].status == Q3_SLOT_PLAYING);
}

void q3_viewer_serve(q3_viewer *viewer)
{
    if (viewer->served_moment == viewer->stage->moment || viewer->gone || !viewer->stage->map ||
        !viewer->channel.received || (viewer->role == Q3_UNPLACED && !viewer->farewell))
        return;
    viewer->served_moment = viewer->stage->moment;
    if (viewer->phase != Q3_NEEDS_GAMESTATE && !is_snapshot_due(viewer))
        return;
    if (!is_within_rate(viewer))
        viewer->rate_delayed = true;
    else if (viewer->phase == Q3_NEEDS_GAMESTATE)
        send_gamestate(viewer);
    else
        send_snapshot(viewer);
}

/* A loading client acknowledges these, and that shows whether it lacks the gamestate before them.
 */
void q3_viewer_keep_alive(q3_viewer *viewer)
{
    uint64_t interval_us = viewer->phase == Q3_LOADING ? LOADING_KEEP_ALIVE_US : KEEP_ALIVE_US;
    if (!viewer->channel.received || viewer->mirror->now_us < viewer->sent_us + interval_us ||
        !is_within_rate(viewer))
        return;
    q3_writer out;
    begin_message(viewer, &out);
    send_message(viewer, &out, (q3_view){0});
}
