/* Packs one player's pieces and stream into datagrams, within their budget. */
#include "cluster/mirror/state.h"

#include <assert.h>

enum { RETRY_BEATS = 8 };

static sent_datagram *begin_datagram(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    sent_datagram *record = view_begin_datagram(&player->view, mirror->scene.beat);
    buffer *out = &mirror->datagram;
    out->count = 0;
    put_u8(out, 0);
    put_u16(out, record->sequence);
    put_u16(out, (uint16_t)mirror->scene.beat);
    put_u32(out, (uint32_t)mirror->tick);
    put_u16(out, (uint16_t)player->last_applied);
    if (mirror->game->latency.step && player->avatar && player->phase != SEEKING) {
        out->items[0] |= SNAPSHOT_HAS_OWN;
        prediction_write_own(player, out);
    }
    return record;
}

static void send_datagram(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    assert(mirror->datagram.count <= PACKET_MAX_BYTES);
    mirror->transport.send(player->connection, mirror->datagram.items, mirror->datagram.count);
}

/* Returns the last datagram, which may have room left. */
static sent_datagram *write_stream(mirror_player *player, uint32_t bytes)
{
    buffer *out = &player->mirror->datagram;
    for (;;) {
        sent_datagram *record = begin_datagram(player);
        uint32_t size = MIN(bytes, PACKET_MAX_BYTES - out->count - STREAM_SEGMENT_HEAD_BYTES);
        if (size) {
            out->items[0] |= SNAPSHOT_HAS_SEGMENT;
            stream_write_segment(&player->stream, size, out);
        }
        bytes -= size;
        if (!bytes)
            return record;
        send_datagram(player);
    }
}

/* Makes the pieces, and returns how many bytes of the stream go with them. The stream is sure of a
   third of the budget, and has whatever the view leaves. */
static uint32_t share_budget(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    mirror->pieces.count = 0;
    mirror->piece_total = 0;
    mirror->oversized.count = 0;
    /* A view that was over budget most likely is again, so only now and then is it encoded whole to
       find out. */
    uint32_t beat = mirror->scene.beat;
    bool presumed_over = player->phase == PLAYING && player->last_whole_beat != beat - 1 &&
                         (beat + player->session) % RETRY_BEATS != 0;
    if (player->phase == PLAYING && !presumed_over) {
        pieces_make(player, NULL);
        if (mirror->oversized.count)
            notices_park_oversized(player);
    }
    uint32_t ready = stream_ready_bytes(&player->stream);
    uint32_t for_view = mirror->budget - MIN(ready, mirror->budget / 3);
    if (presumed_over || mirror->piece_total > for_view)
        pieces_make(player, budget_choose(player, for_view));
    else
        player->last_whole_beat = beat;
    return MIN(ready, mirror->budget - mirror->piece_total);
}

void snapshot_send(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    assert(mirror->in_beat);
    stream_wait(&player->stream, (player->round_trip_eighths + 7) / 8);
    sent_datagram *record = write_stream(player, share_budget(player));
    buffer *out = &mirror->datagram;
    for (uint32_t index = 0; index < mirror->pieces.count; index++) {
        const snapshot_piece *piece = &mirror->pieces.items[index];
        if (out->count + piece->size > PACKET_MAX_BYTES) {
            send_datagram(player);
            record = begin_datagram(player);
        }
        put_bytes(out, mirror->piece_bytes.items + piece->start, piece->size);
        record->covers[piece->block] |= piece->covers;
    }
    send_datagram(player);
}
