#include "quake/mirror/state.h"

enum { TEND_INTERVAL_US = 100000, REQUEST_INTERVAL_US = 4000, VIEWERS_A_STEP = 128 };

typedef struct held_news {
    uint64_t due_us;
    log_news news;
} held_news;

q3_mirror *q3_mirror_create(const q3_mirror_options *options)
{
    q3_mirror *mirror = g_new0(q3_mirror, 1);
    mirror->options = *options;
    mirror->live = q3_stage_create();
    mirror->delayed = options->delay_ms ? q3_stage_create() : mirror->live;
    return mirror;
}

static void free_held(void *freed)
{
    held_news *held = freed;
    log_bytes_release(held->news.bytes);
    g_free(held);
}

void q3_mirror_destroy(q3_mirror *mirror)
{
    for (uint32_t index = 0; index < mirror->viewers.count; index++)
        q3_roster_remove(mirror->viewers.items[index], "");
    q3_roster_tend(mirror);
    if (mirror->delayed != mirror->live)
        q3_stage_destroy(mirror->delayed);
    q3_stage_destroy(mirror->live);
    g_queue_clear_full(&mirror->held_news, free_held);
    log_news_release(&mirror->news);
    free(mirror->requests.items);
    free(mirror->viewers.items);
    free(mirror->by_session.entries);
    free(mirror->by_address.entries);
    free(mirror->by_qport.entries);
    g_free(mirror);
}

void q3_mirror_attach(q3_mirror *mirror, log_link *link)
{
    mirror->link = link;
    link->log->follow(link, Q3_MATCH_STREAM);
}

void q3_mirror_receive(q3_mirror *mirror, const address *from, cursor packet, uint64_t now_us)
{
    mirror->now_us = now_us;
    if (packet.left < 4 || memcmp(packet.at, Q3_CONNECTIONLESS, 4) != 0)
        q3_viewer_receive(mirror, from, packet);
    else if (!mirror->closed)
        q3_door_receive(mirror, from, packet);
}

static void set_string(q3_mirror *mirror, q3_stage *stage, uint32_t index, const char *text)
{
    if (!q3_stage_set_string(stage, index, text))
        return;
    for (uint32_t each = 0; each < mirror->viewers.count; each++) {
        q3_viewer *viewer = mirror->viewers.items[each];
        if (viewer->stage != stage)
            continue;
        if (index < Q3_STRINGS)
            q3_viewer_tell_string(viewer, index);
        if (viewer->role == Q3_SPECTATOR && (index == Q3_INTERMISSION || index == Q3_SCOREBOARD))
            q3_spectator_show_results(viewer);
    }
}

static void relay_command(q3_mirror *mirror, const q3_stage *stage, const q3_event *event)
{
    for (int slot = 0; stage == mirror->live && slot < Q3_SLOTS; slot++) {
        if (mirror->players[slot] && event->subject >> slot & 1)
            q3_viewer_tell(mirror->players[slot], event->text);
    }
    if (event->kind != Q3_EVENT_PUBLIC || stage != mirror->delayed)
        return;
    for (uint32_t index = 0; index < mirror->viewers.count; index++) {
        if (mirror->viewers.items[index]->role == Q3_SPECTATOR)
            q3_viewer_tell(mirror->viewers.items[index], event->text);
    }
}

static void play_events(q3_mirror *mirror, q3_stage *stage, q3_frame *frame)
{
    bool stated[Q3_MATCH_STRINGS] = {0};
    for (q3_event event; q3_event_read(&frame->events, &event);) {
        if (event.kind == Q3_EVENT_STRING && event.subject < Q3_MATCH_STRINGS) {
            stated[event.subject] = true;
            set_string(mirror, stage, event.subject, event.text);
        } else if (event.kind == Q3_EVENT_PRIVATE || event.kind == Q3_EVENT_PUBLIC) {
            relay_command(mirror, stage, &event);
        } else if (stage == mirror->live) {
            q3_roster_take_answer(mirror, &event);
        }
    }
    for (uint32_t index = 0; frame->keyframe && index < Q3_MATCH_STRINGS; index++) {
        if (!stated[index])
            set_string(mirror, stage, index, "");
    }
}

static void play(q3_mirror *mirror, q3_stage *stage, const log_news *news)
{
    if (news->stream != Q3_MATCH_STREAM) {
        if (news->bytes && news->stream == stage->level && !stage->map)
            q3_stage_set_map(stage, log_cursor(news->bytes));
        return;
    }
    /* After a loss, a new game server numbers its frames afresh. */
    if (news->kind == NEWS_RESTART) {
        stage->frame_number = 0;
        return;
    }
    uint32_t level = stage->level;
    q3_frame frame;
    if (!q3_frame_read(log_cursor(news->bytes), &frame) ||
        !q3_stage_advance(stage, &frame, news->number))
        return;
    for (uint32_t index = 0; stage->level != level && index < mirror->viewers.count; index++) {
        if (mirror->viewers.items[index]->stage == stage)
            q3_viewer_unload(mirror->viewers.items[index]);
    }
    play_events(mirror, stage, &frame);
    if (stage == mirror->live)
        q3_roster_seat(mirror);
    mirror->next_to_serve = 0;
}

static void await_map(q3_mirror *mirror)
{
    uint32_t lacking = mirror->live->map ? 0 : mirror->live->level;
    if (mirror->awaited_map && mirror->awaited_map != lacking)
        mirror->link->log->unfollow(mirror->link, mirror->awaited_map);
    if (lacking && mirror->awaited_map != lacking)
        mirror->link->log->follow(mirror->link, lacking);
    mirror->awaited_map = lacking;
}

static void hold(q3_mirror *mirror, const log_news *news)
{
    held_news held = {mirror->now_us + mirror->options.delay_ms * UINT64_C(1000), *news};
    if (news->bytes)
        log_bytes_share(news->bytes);
    g_queue_push_tail(&mirror->held_news, g_memdup2(&held, sizeof held));
}

static void read_log(q3_mirror *mirror)
{
    log_news_clear(&mirror->news);
    mirror->link->log->poll(mirror->link, &mirror->news);
    for (uint32_t index = 0; index < mirror->news.count; index++) {
        const log_news *news = &mirror->news.items[index];
        if (news->kind != NEWS_FRAME && news->kind != NEWS_RESTART)
            continue;
        play(mirror, mirror->live, news);
        if (mirror->delayed != mirror->live)
            hold(mirror, news);
    }
    await_map(mirror);
    for (held_news *held;
         (held = g_queue_peek_head(&mirror->held_news)) && held->due_us <= mirror->now_us;) {
        play(mirror, mirror->delayed, &held->news);
        free_held(g_queue_pop_head(&mirror->held_news));
    }
}

q3_mirror_state q3_mirror_step(q3_mirror *mirror, uint64_t now_us)
{
    mirror->now_us = now_us;
    /* A round ends before the next frame is read, so that under load the last are not starved. */
    if (mirror->next_to_serve >= mirror->viewers.count) {
        if (now_us >= mirror->tended_us + TEND_INTERVAL_US)
            q3_roster_tend(mirror);
        mirror->next_to_serve = mirror->viewers.count;
        read_log(mirror);
        for (int slot = 0; slot < Q3_SLOTS; slot++) {
            if (mirror->players[slot])
                q3_viewer_serve(mirror->players[slot]);
        }
    }
    uint32_t end = MIN(mirror->next_to_serve + VIEWERS_A_STEP, mirror->viewers.count);
    while (mirror->next_to_serve < end)
        q3_viewer_serve(mirror->viewers.items[mirror->next_to_serve++]);
    if (mirror->requests.count && now_us >= mirror->requests_sent_us + REQUEST_INTERVAL_US) {
        q3_requests_send(&mirror->requests, mirror->link);
        mirror->requests_sent_us = now_us;
    }
    return end < mirror->viewers.count ? Q3_MIRROR_BUSY : Q3_MIRROR_DONE;
}

void q3_mirror_close(q3_mirror *mirror)
{
    mirror->closed = true;
    for (uint32_t index = 0; index < mirror->viewers.count; index++)
        q3_roster_dismiss(mirror->viewers.items[index], "the mirror has closed");
}
