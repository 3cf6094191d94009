/* Reading the log, and deciding when to beat. */
#include "cluster/mirror/state.h"

#include "model/entities/copies.h"

#include <assert.h>

enum { DIRECTOR_SILENCE_US = 1000000 };

throng_mirror *mirror_create(const mirror_options *options)
{
    const loaded_game *game = options->game;
    throng_mirror *mirror = memory_new(1, sizeof *mirror);
    mirror->game = game_share(game);
    mirror->releases = options->releases;
    mirror->transport = options->transport;
    mirror->link = options->link;
    mirror->status = options->identity;
    mirror->status.role = PROCESS_MIRROR;
    mirror->table.schema = game->schema;
    mirror->shards =
        (follower){.table = &mirror->table, .link = mirror->link, .mirror = mirror->status.id};
    mirror->scene = (scene){.game = game, .beat = options->first_number};
    mirror->first_number = options->first_number;
    mirror->least_lead_us = options->least_lead_us;
    mirror->codes.stage = &mirror->scene;
    mirror->beats_a_second = (1000000 + game->tick_us - 1) / game->tick_us;
    mirror->scan = scan_choose(simd_best());
    mirror->within = within_choose(simd_best());
    layers_init(&mirror->layers, game);
    release_begin(mirror);
    mirror->link->log->follow(mirror->link, DIRECTOR_ADDRESS);
    return mirror;
}

void mirror_destroy(throng_mirror *mirror)
{
    if (!mirror)
        return;
    for (uint32_t index = 0; index < mirror->players.count; index++)
        player_free(mirror->players.items[index]);
    mirror->link->log->close(mirror->link);
    inputs_release(mirror);
    log_news_release(&mirror->news);
    log_news_release(&mirror->held);
    layout_release(&mirror->plan);
    follower_release(&mirror->shards);
    table_release(&mirror->table);
    scene_release(&mirror->scene);
    layers_release(&mirror->layers);
    codes_release(&mirror->codes);
    rosters_release(&mirror->rosters);
    crowd_codes_release(&mirror->crowd_codes);
    nearby_release(&mirror->nearby);
    void *arrays[] = {
        mirror->players.items,     mirror->by_session.entries, mirror->refuges.items,
        mirror->crossings.items,   mirror->doubtful.items,     mirror->marks.items,
        mirror->runs.items,        mirror->pieces.items,       mirror->oversized.items,
        mirror->piece_bytes.items, mirror->found.items,        mirror->picks.items,
        mirror->picked.items,      mirror->datagram.items,     mirror->scratch.items,
        mirror->words.items,       mirror->entering.items,     mirror->past.items,
        mirror->moved[0].entries,  mirror->moved[1].entries,
    };
    for (size_t index = 0; index < COUNT_OF(arrays); index++)
        free(arrays[index]);
    game_free(mirror->game);
    free(mirror);
}

static void take_layout(throng_mirror *mirror)
{
    inputs_note_layout(mirror);
    moving_take_layout(mirror);
    following_take_layout(mirror);
}

static void take_messages(throng_mirror *mirror, cursor batch)
{
    for (message arrived; message_read(&batch, &arrived);) {
        if (arrived.kind == MESSAGE_LOCATED)
            player_take_location(mirror, arrived.from, arrived.body);
    }
}

static void take_heartbeat(throng_mirror *mirror, cursor bytes, uint64_t now_us)
{
    heartbeat pulse = {0};
    uint64_t nonce = mirror->plan.nonce;
    bool has_layout = layout_read(bytes, &mirror->plan, &pulse);
    mirror->lost = nonce && mirror->plan.nonce != nonce;
    if (has_layout && !nonce) {
        mirror->link->log->enter(mirror->link, mirror->plan.nonce);
        mirror->link->log->listen(mirror->link, mirror->status.id);
    }
    if (has_layout && !mirror->lost)
        take_layout(mirror);
    if (!pulse.epoch)
        return;
    world_clock_follow(&mirror->clock, pulse.world_us);
    mirror->last_heartbeat_us = now_us;
}

static void take_newest_tick(throng_mirror *mirror, uint64_t tick, uint64_t now_us)
{
    if (mirror->newest_tick == mirror->tick)
        mirror->newest_tick_us = now_us;
    mirror->newest_tick = tick;
    inputs_note_new_tick(mirror, now_us);
    /* Mirrors issue tokens while there is no director, so then the shards keep them together. */
    if (now_us - mirror->last_heartbeat_us > DIRECTOR_SILENCE_US)
        world_clock_follow(&mirror->clock, tick * mirror->game->tick_us);
    else
        world_clock_catch_up(&mirror->clock, tick * mirror->game->tick_us);
}

static void take_news(throng_mirror *mirror, const log_news *news, uint64_t now_us)
{
    frame read;
    if (news->kind == NEWS_MESSAGES) {
        take_messages(mirror, log_cursor(news->bytes));
    } else if (news->stream == DIRECTOR_ADDRESS) {
        if (news->kind == NEWS_FRAME)
            take_heartbeat(mirror, log_cursor(news->bytes), now_us);
    } else if (follower_take(&mirror->shards, news, &read)) {
        /* What was said before this mirror followed the stream is not news. */
        if (follower_find(&mirror->shards, news->stream)->caught_up)
            nearby_collect(mirror, read.parts[PART_NEARBY]);
        if (read.head.tick > mirror->newest_tick)
            take_newest_tick(mirror, read.head.tick, now_us);
    }
}

static void take_all_news(throng_mirror *mirror, uint64_t now_us)
{
    for (uint32_t index = 0; !mirror->lost && index < mirror->news.count; index++) {
        log_news *news = &mirror->news.items[index];
        bool is_of_shard = news->kind != NEWS_MESSAGES && news->stream != DIRECTOR_ADDRESS;
        if (is_of_shard && (mirror->held.count || follower_is_behind(&mirror->shards, news))) {
            *ARRAY_PUSH(mirror->held) = *news;
            news->bytes = NULL;
        } else {
            take_news(mirror, news, now_us);
        }
    }
    log_news_clear(&mirror->news);
}

static void read_log(throng_mirror *mirror, uint64_t now_us)
{
    uint64_t release = mirror->game->release;
    mirror->link->log->poll(mirror->link, &mirror->news);
    take_all_news(mirror, now_us);
    if (!mirror->lost)
        release_review(mirror, now_us);
    if (mirror->game->release == release)
        return;
    log_news_move(&mirror->news, &mirror->held);
    take_all_news(mirror, now_us);
}

/* A beat waits a while for every stream to reach the newest tick. With no ticks it still beats now
   and then, so that connections live through a pause of the world. */
static uint64_t next_beat_us(const throng_mirror *mirror)
{
    uint32_t tick_us = mirror->game->tick_us;
    if (mirror->newest_tick == mirror->tick)
        return mirror->last_beat_us + 2 * tick_us;
    for (uint32_t index = 0; index < mirror->shards.streams.count; index++) {
        const followed_stream *stream = &mirror->shards.streams.items[index];
        if (stream->caught_up && stream->tick < mirror->newest_tick)
            return mirror->newest_tick_us + tick_us * 3 / 5;
    }
    return 0;
}

static void begin_beat(throng_mirror *mirror, uint64_t now_us)
{
    assert(mirror->newest_tick >= mirror->tick);
    mirror->skipped_ticks = mirror->tick && mirror->newest_tick != mirror->tick + 1;
    mirror->tick = mirror->newest_tick;
    mirror->last_beat_us = now_us;
    mirror->beat_world_us = mirror->clock.now_us;
    mirror->in_beat = true;
    mirror->next_player = 0;
    moving_begin_beat(mirror);
    follower_age(&mirror->shards);
    copies_follow(&mirror->table, mirror->status.id);
    scene_refresh(&mirror->scene, &mirror->table);
    mirror->repeats_reports = mirror->scene.beat % mirror->beats_a_second == 0;
    layers_refresh(&mirror->layers, &mirror->scene);
    codes_begin_beat(&mirror->codes);
    detail_begin_beat(mirror);
    nearby_begin_beat(&mirror->nearby);
    ARRAY_RESERVE(mirror->marks, mirror->scene.count);
    ARRAY_RESERVE(mirror->crossings, mirror->layers.most_entries);
}

static void end_beat(throng_mirror *mirror)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < mirror->players.count; index++) {
        mirror_player *player = mirror->players.items[index];
        if (player->phase == DEPARTED)
            player_free(player);
        else
            mirror->players.items[kept++] = player;
    }
    mirror->players.count = kept;
    nearby_end_beat(&mirror->nearby);
    scene_end_beat(&mirror->scene);
    table_settle(&mirror->table);
    following_end_beat(mirror);
    mirror->in_beat = false;
}

static void send_status(throng_mirror *mirror)
{
    mirror->status.world_us = mirror->clock.now_us;
    mirror->status.nonce = mirror->plan.nonce;
    mirror->status.release.running = mirror->game->release;
    buffer out = {0};
    status_write(&mirror->status, &out);
    mirror->link->log->push(mirror->link, DIRECTOR_ADDRESS, cursor_over(out.items, out.count));
    free(out.items);
}

uint64_t mirror_poll(throng_mirror *mirror, uint64_t now_us)
{
    assert(!mirror->in_beat); /* The table must not change under one. */
    world_clock_advance(&mirror->clock, now_us);
    inputs_flush_if_due(mirror, now_us);
    uint64_t unflushed_tick = mirror->flushed_tick != mirror->newest_tick ? mirror->newest_tick : 0;
    read_log(mirror, now_us);
    if (mirror->lost)
        return now_us + STATUS_INTERVAL_US;
    /* A tick that comes early must not put the flush off for ever. */
    if (unflushed_tick && mirror->newest_tick != unflushed_tick)
        mirror_flush(mirror);

    if (now_us >= mirror->next_status_us) {
        bool known = layout_find_mirror(&mirror->plan, mirror->status.id);
        mirror->next_status_us = now_us + (known ? STATUS_INTERVAL_US : STATUS_INTERVAL_US / 4);
        contracts_review(mirror, now_us);
        send_status(mirror);
    }
    if (now_us >= next_beat_us(mirror))
        begin_beat(mirror, now_us);
    uint64_t beat_us = next_beat_us(mirror);
    uint64_t chore_us = MIN(mirror->next_flush_us, mirror->next_status_us);
    return MIN(beat_us, chore_us);
}

uint64_t mirror_world_us(const throng_mirror *mirror, uint64_t now_us)
{
    return world_clock_at(&mirror->clock, now_us);
}

bool mirror_is_beating(const throng_mirror *mirror)
{
    return mirror->in_beat;
}

/* All players together outgrow the cache, so fetch each in stages while serving those before. */
static void prefetch_ahead(const throng_mirror *mirror)
{
    if (mirror->next_player + 3 >= mirror->players.count)
        return;
    mirror_player *const *ahead = &mirror->players.items[mirror->next_player];
    prefetch(ahead[3], offsetof(mirror_player, ticket));
    const player_view *view = &ahead[2]->view;
    if (ahead[2]->avatar && view->blocks) {
        entity_prefetch(ahead[2]->avatar);
        prefetch(ahead[2]->unapplied.items, ahead[2]->unapplied.count);
        prefetch(ahead[2]->connection, 2 * CACHE_LINE_BYTES);
        __builtin_prefetch(sent_datagram_at(&view->sent, view->sent.oldest_sequence));
        __builtin_prefetch(sent_datagram_at(&view->sent, ahead[2]->newest_acknowledged));
        __builtin_prefetch(sent_datagram_at(&view->sent, view->sent.next_sequence));
    }
    view = &ahead[1]->view;
    if (!ahead[1]->avatar || !view->blocks)
        return;
    prefetch(view->blocks, MIN(view->block_count, 4) * sizeof(view_block));
    prefetch(view->crowd.by_source.items,
             MIN(view->crowd.by_source.capacity, 256) * sizeof(uint16_t));
    uint32_t first_note = sent_datagram_at(&view->sent, ahead[1]->newest_acknowledged)->first_note;
    __builtin_prefetch(sent_note_at(&view->sent, first_note));
    __builtin_prefetch(sent_note_at(&view->sent, first_note + 2));
    __builtin_prefetch(sent_note_at(&view->sent, view->sent.next_note));
    __builtin_prefetch(sent_note_at(&view->sent, view->sent.next_note + 2));
}

bool mirror_serve_next(throng_mirror *mirror)
{
    prefetch_ahead(mirror);
    if (mirror->in_beat && mirror->next_player < mirror->players.count)
        player_serve(mirror->players.items[mirror->next_player++]);
    else if (mirror->in_beat)
        end_beat(mirror);
    return mirror->in_beat;
}

process_status *mirror_get_status(throng_mirror *mirror)
{
    return &mirror->status;
}

const layout *mirror_get_layout(const throng_mirror *mirror)
{
    return &mirror->plan;
}

bool mirror_beat_was_late(const throng_mirror *mirror, uint64_t ended_us)
{
    uint64_t next_tick_us = (mirror->tick + 1) * mirror->game->tick_us;
    return mirror->skipped_ticks ||
           (mirror->tick && mirror_world_us(mirror, ended_us) > next_tick_us);
}

bool mirror_is_lost(const throng_mirror *mirror)
{
    return mirror->lost;
}
