/* Getting what players send to their avatars: one push for each shard, just before each tick.

   A push may be lost, or find that the avatar has left. So inputs are kept until a frame shows them
   applied, and go again from the last of those. */
#include "cluster/mirror/state.h"

enum {
    MOST_UNAPPLIED_BYTES = 32 << 10,
    REPEAT_TICKS = 3,
    /* The lead grows whenever a flush misses its tick, and shrinks so that one in 200 may. */
    LEAD_STEP_US = 1000,
    LEAD_DECAY_US = 5,
};

static buffer *find_lane(throng_mirror *mirror, uint32_t shard)
{
    for (uint32_t index = 0; index < mirror->lanes.count; index++) {
        if (mirror->lanes.items[index].shard == shard)
            return &mirror->lanes.items[index].messages;
    }
    shard_lane *added = ARRAY_PUSH(mirror->lanes);
    *added = (shard_lane){.shard = shard};
    return &added->messages;
}

buffer *inputs_lane(throng_mirror *mirror, uint32_t shard)
{
    buffer *lane = find_lane(mirror, shard);
    message_begin_push(lane, mirror->game->schema->generation);
    return lane;
}

static bool has_avatar(const mirror_player *player)
{
    return player->avatar && player->avatar->standing != ENTITY_GONE;
}

/* A shard passes on all but inputs. */
buffer *inputs_lane_of(const mirror_player *player)
{
    return inputs_lane(player->mirror, has_avatar(player) ? player->avatar->source : HOME_SHARD);
}

buffer *inputs_begin(mirror_player *player)
{
    if (player->unapplied.count >= MOST_UNAPPLIED_BYTES)
        return NULL;
    if (!player->is_speaking)
        *ARRAY_PUSH(player->mirror->speakers) = player;
    player->is_speaking = true;
    return &player->unapplied;
}

static uint64_t tick_of(const throng_mirror *mirror, uint32_t shard)
{
    const followed_stream *stream = follower_find(&mirror->shards, shard);
    return stream ? stream->tick : 0;
}

static void drop_applied(mirror_player *player, uint32_t applied)
{
    cursor rest = cursor_over(player->unapplied.items, player->unapplied.count);
    for (uint32_t left = applied - player->last_applied; left && rest.left; left--)
        message_read(&rest, &(message){0});
    uint32_t bytes = player->unapplied.count - (uint32_t)rest.left;
    buffer_consume(&player->unapplied, bytes);
    player->pushed_bytes -= MIN(bytes, player->pushed_bytes);
    player->last_applied = applied;
    if (is_after(applied, player->last_forwarded))
        player->last_forwarded = applied;
}

void inputs_note_progress(mirror_player *player)
{
    const throng_entity *avatar = player->avatar;
    uint32_t applied = avatar->words[HEAD_LAST_INPUT];
    bool has_progressed = is_after(applied, player->last_applied);
    if (has_progressed)
        drop_applied(player, applied);
    if (!player->pushed_bytes)
        return;
    throng_mirror *mirror = player->mirror;
    uint64_t tick = tick_of(mirror, player->pushed_shard);
    mirror->was_flush_late |= avatar->source == player->pushed_shard && !player->was_adrift &&
                              tick == mirror->flushed_tick + 1;
    if (has_progressed)
        player->pushed_tick = tick;
}

static void push_inputs(mirror_player *player)
{
    const throng_entity *avatar = player->avatar;
    uint64_t tick = tick_of(player->mirror, avatar->source);
    bool is_adrift = avatar->standing == ENTITY_ADRIFT;
    if (avatar->source != player->pushed_shard || is_adrift != player->was_adrift ||
        tick >= player->pushed_tick + REPEAT_TICKS || player->mirror->eager_flushes)
        player->pushed_bytes = 0;
    if (!player->pushed_bytes)
        player->pushed_tick = tick;
    if (player->pushed_bytes < player->unapplied.count)
        put_bytes(inputs_lane_of(player), player->unapplied.items + player->pushed_bytes,
                  player->unapplied.count - player->pushed_bytes);
    player->pushed_bytes = player->unapplied.count;
    player->pushed_shard = avatar->source;
    player->was_adrift = is_adrift;
}

void inputs_end(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    if (has_avatar(player))
        push_inputs(player);
    for (uint32_t index = 0; player->is_speaking && index < mirror->speakers.count; index++) {
        if (mirror->speakers.items[index] == player)
            mirror->speakers.items[index] = mirror->speakers.items[--mirror->speakers.count];
    }
    player->is_speaking = false;
}

void mirror_flush(throng_mirror *mirror)
{
    if (!mirror->plan.nonce || mirror->lost)
        return;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < mirror->speakers.count; index++) {
        mirror_player *player = mirror->speakers.items[index];
        if (has_avatar(player))
            push_inputs(player);
        player->is_speaking = player->unapplied.count > 0;
        if (player->is_speaking)
            mirror->speakers.items[kept++] = player;
    }
    mirror->speakers.count = kept;
    for (uint32_t index = mirror->lanes.count; index-- > 0;) {
        shard_lane *lane = &mirror->lanes.items[index];
        if (lane->messages.count) {
            mirror->link->log->push(mirror->link, lane->shard,
                                    cursor_over(lane->messages.items, lane->messages.count));
            lane->messages.count = 0;
        } else {
            free(lane->messages.items);
            *lane = mirror->lanes.items[--mirror->lanes.count];
        }
    }
    mirror->flushed_tick = mirror->newest_tick;
    mirror->eager_flushes -= mirror->eager_flushes > 0;
}

/* What a shard's last node had yet to apply is lost, as is all before its next one listens. */
void inputs_note_layout(throng_mirror *mirror)
{
    uint32_t moves = 0;
    for (uint32_t index = 0; index < mirror->plan.shards.count; index++)
        moves += mirror->plan.shards.items[index].epoch - 1;
    mirror->eager_flushes = moves != mirror->moves ? REPEAT_TICKS : mirror->eager_flushes;
    mirror->moves = moves;
}

void inputs_note_new_tick(throng_mirror *mirror, uint64_t now_us)
{
    uint32_t tick_us = mirror->game->tick_us;
    if (mirror->was_flush_late)
        mirror->lead_us = MIN(mirror->lead_us + LEAD_STEP_US, tick_us / 2);
    mirror->lead_us = MAX(mirror->lead_us, mirror->least_lead_us + LEAD_DECAY_US) - LEAD_DECAY_US;
    mirror->was_flush_late = false;
    mirror->next_flush_us = now_us + tick_us - MIN(mirror->lead_us, tick_us);
}

void inputs_flush_if_due(throng_mirror *mirror, uint64_t now_us)
{
    if (now_us < mirror->next_flush_us)
        return;
    mirror_flush(mirror);
    mirror->next_flush_us = now_us + mirror->game->tick_us;
}

void inputs_release(throng_mirror *mirror)
{
    for (uint32_t index = 0; index < mirror->lanes.count; index++)
        free(mirror->lanes.items[index].messages.items);
    free(mirror->lanes.items);
    free(mirror->speakers.items);
}
