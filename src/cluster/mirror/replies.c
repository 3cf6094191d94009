/* What a player sends: acknowledgements and inputs. None of it is trusted. */
#include "cluster/mirror/state.h"

#include "model/wire/patch.h"

#include <assert.h>

static void take_acknowledgements(mirror_player *player, uint16_t newest, uint32_t earlier)
{
    /* Most of the bits repeat the last reply's. */
    uint64_t fresh = (uint64_t)earlier << 1 | 1;
    uint16_t advance = newest - player->newest_acknowledged;
    if (advance <= ACK_WINDOW)
        fresh &= ~(player->acknowledged << advance);
    player->newest_acknowledged = newest;
    player->acknowledged = (uint64_t)earlier << 1 | 1;

    uint32_t beat = player->mirror->scene.beat;
    for (; fresh; fresh &= fresh - 1) {
        const sent_datagram *arrived =
            view_acknowledge_datagram(&player->view, newest - lowest_bit(fresh));
        if (!arrived)
            continue;
        uint32_t eighths = (beat + 1 - arrived->beat) * 8;
        player->round_trip_eighths = MAX(eighths, (player->round_trip_eighths * 7 + eighths) / 8);
        player->last_heard_beat = beat;
    }
}

static bool forward_input(mirror_player *player, cursor input)
{
    throng_mirror *mirror = player->mirror;
    const schema_type *type = schema_type_at(mirror->game->schema, take_varint(&input), ROLE_INPUT);
    uint32_t words[SCHEMA_MAX_INPUT_WORDS];
    if (!type || !patch_read_whole(&input, words, type->root.words) ||
        !dequantise_input(&type->root, words))
        return false;
    buffer *out = inputs_begin(player);
    if (!out || (type == mirror->game->latency.step && !prediction_allow_step(player)))
        return true;
    uint32_t start = message_begin(out, ROUTE_INPUT, MESSAGE_INPUT, player->avatar_id, 0);
    put_u64(out, player->session);
    player->last_forwarded++;
    put_u32(out, player->last_forwarded);
    put_varint(out, type->index);
    patch_write_whole(out, words, type->root.words);
    if (mirror->game->latency.rewind_ms)
        put_varint(out, prediction_take_seen(player, &input));
    message_end(out, start);
    player->input_allowance--;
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
