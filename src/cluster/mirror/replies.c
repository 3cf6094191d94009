/* What a player sends: acknowledgements and inputs. None of it is trusted. */
#include "cluster/mirror/state.h"

#include "model/wire/patch.h"

#include <assert.h>

void replies_settle(mirror_player *player)
{
    for (; player->unsettled; player->unsettled &= player->unsettled - 1) {
        uint16_t sequence = player->newest_acknowledged - lowest_bit(player->unsettled);
        const sent_datagram *arrived = view_acknowledge_datagram(&player->view, sequence);
        if (!arrived)
            continue;
        uint32_t eighths = (player->replied_beat + 1 - arrived->beat) * 8;
        player->round_trip_eighths = MAX(eighths, (player->round_trip_eighths * 7 + eighths) / 8);
        player->last_heard_beat = player->replied_beat;
    }
}

/* They are only noted, and settled when the player is next served and their view is in the cache.
 */
static void take_acknowledgements(mirror_player *player, uint16_t newest, uint32_t earlier)
{
    uint64_t all = (uint64_t)earlier << 1 | 1;
    uint16_t advance = newest - player->newest_acknowledged;
    bool follows_on = advance <= ACK_WINDOW;
    if (!follows_on || player->unsettled >> ACK_WINDOW)
        replies_settle(player);
    /* Most of the bits repeat the last reply's. */
    player->unsettled =
        follows_on ? player->unsettled << advance | (all & ~(player->acknowledged << advance))
                   : all;
    player->newest_acknowledged = newest;
    player->acknowledged = all;
    player->replied_beat = player->mirror->scene.beat;
}

/* Counts an input against its type's rate, unless it must wait. A second's worth, and at least one,
   may come at once. */
static bool spend_rate(mirror_player *player, const schema_type *type)
{
    if (type->rate == 0)
        return true;
    if (!player->rated_until_us)
        player->rated_until_us =
            memory_new(player->mirror->game->schema->types.count, sizeof(int64_t));
    int64_t *until_us = &player->rated_until_us[type->index];
    int64_t now_us = (int64_t)player->mirror->beat_world_us;
    int64_t period_us = (int64_t)(1e6 / type->rate);
    int64_t next_us = MAX(*until_us, now_us) + period_us;
    if (next_us > now_us + MAX(period_us, 1000000))
        return false;
    *until_us = next_us;
    return true;
}

static void forward(mirror_player *player, const schema_type *type, const uint32_t *words,
                    cursor rest)
{
    throng_mirror *mirror = player->mirror;
    buffer *out = inputs_begin(player);
    if (!out || (type && !spend_rate(player, type)) ||
        (type && type == mirror->game->latency.step && !prediction_allow_step(player)))
        return;
    uint32_t start = message_begin(out, ROUTE_INPUT, MESSAGE_INPUT, player->avatar_id, 0);
    put_u64(out, player->session);
    player->last_forwarded++;
    put_u32(out, player->last_forwarded);
    if (type)
        payload_write(type, words, out);
    if (type && mirror->game->latency.rewind_ms)
        put_varint(out, prediction_take_seen(player, &rest));
    message_end(out, start);
    player->input_allowance--;
}

/* One that the present schema has no type for only uses up its number. */
static bool forward_input(mirror_player *player, cursor input)
{
    throng_mirror *mirror = player->mirror;
    const schema *present = mirror->game->schema;
    uint64_t number = take_varint(&input);
    uint64_t generation = number / GENERATION_NUMBERS;
    if (generation > present->generation) {
        /* Unless this mirror is about to have that, the world has gone back to before it. */
        if (!mirror->plan.releases.next.number && !mirror->lacking_us)
            forward(player, NULL, NULL, input);
        return true;
    }
    const schema_type *type = schema_type_numbered(present, number);
    uint32_t words[SCHEMA_MAX_INPUT_WORDS];
    if (!type || type->role != ROLE_INPUT || type->root.words > COUNT_OF(words) ||
        !patch_read_whole(&input, words, type->root.words) || !dequantise_input(&type->root, words))
        return false;
    if (generation < present->generation)
        type = release_convert_input(mirror, type, words);
    forward(player, type, words, input);
    return true;
}

/* Each is taken once. Those over the allowance wait, since the client will repeat them. */
static bool take_inputs(mirror_player *player, cursor *in)
{
    uint32_t number = unwrap16(take_u16(in), player->last_forwarded);
    for (; in->left; number++) {
        cursor input = take_blob(in);
        bool is_next = number == player->last_forwarded + 1 && player->input_allowance >= 1;
        if (is_next && !forward_input(player, input))
            return false;
    }
    return !in->failed;
}

static bool take_reply(mirror_player *player, cursor in)
{
    uint8_t flags = take_u8(&in);
    uint16_t newest = take_u16(&in);
    uint32_t earlier = take_u32(&in);
    uint32_t offset = take_u32(&in);
    if (in.failed)
        return false;
    if (flags & REPLY_HAS_ACKS)
        take_acknowledgements(player, newest, earlier);
    if (offset != player->stream.offset) {
        replies_settle(player);
        stream_acknowledge(&player->stream, offset);
        notices_take_progress(player);
    }
    bool has_avatar = player->phase == WELCOMING || player->phase == PLAYING;
    return !in.left || !has_avatar || take_inputs(player, &in);
}

void mirror_receive(mirror_player *player, const uint8_t *payload, size_t size)
{
    assert(player->phase != DEPARTED);
    uint64_t *counters = player->mirror->status.counters;
    if (size > PACKET_MAX_BYTES)
        counters[DROP_OVERSIZED]++;
    else if (!take_reply(player, cursor_over(payload, size)))
        counters[DROP_MALFORMED]++;
}
