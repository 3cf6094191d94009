/* Packs one player's stream, pieces and crowd into datagrams, within their budget. */
#include "cluster/mirror/state.h"

#include <assert.h>

/* The system can send datagrams of one size in one go, so a gap this small is padded. */
enum { MOST_PADDING_BYTES = 24 };
/* The crowd has no claim to one more datagram with less room than this. */
enum { WORTHWHILE_BYTES = PACKET_MAX_BYTES / 4 };

/* A client ignores a datagram once it has one of a later beat, so then its fate is known. */
static void settle_datagrams(mirror_player *player)
{
    player_view *view = &player->view;
    sent_log *log = &view->sent;
    for (; sent_count(log); log->oldest_sequence++) {
        sent_datagram *oldest = sent_datagram_at(log, log->oldest_sequence);
        bool is_known = !oldest->awaited || is_after(view->acknowledged_beat, oldest->beat);
        if (is_known)
            allowance_take(&player->link, player->mirror->scene.beat, oldest->beat, oldest->bytes,
                           !oldest->awaited);
        else if (sent_count(log) < SENT_DATAGRAMS)
            return;
        if (oldest->awaited)
            view_give_up(view, oldest);
    }
}

static void begin_datagram(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    settle_datagrams(player);
    const sent_datagram *record = sent_begin(&player->view.sent, mirror->scene.beat);
    buffer *out = &mirror->datagram;
    out->count = 0;
    put_u8(out, player->told.visit << SNAPSHOT_VISIT_SHIFT);
    put_u16(out, record->sequence);
    put_u16(out, (uint16_t)mirror->scene.beat);
    put_u32(out, (uint32_t)mirror->tick);
    put_u16(out, (uint16_t)player->last_applied);
    if (mirror->game->latency.step && player->avatar && player->phase != SEEKING) {
        out->items[0] |= SNAPSHOT_HAS_OWN;
        prediction_write_own(player, out);
    }
}

static void send_datagram(const mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    const sent_log *log = &player->view.sent;
    uint32_t size = mirror->datagram.count;
    assert(size <= PACKET_MAX_BYTES && size <= mirror->unsent_budget);
    sent_datagram_at(log, log->next_sequence - 1)->bytes = (uint16_t)size;
    mirror->unsent_budget -= size;
    mirror->transport.send(player->connection, mirror->datagram.items, size);
}

static uint32_t head_bytes(const throng_mirror *mirror)
{
    return SNAPSHOT_HEAD_BYTES + prediction_own_bytes(mirror->game);
}

bool snapshot_turn_over(mirror_player *player, uint32_t size)
{
    throng_mirror *mirror = player->mirror;
    uint32_t gap = snapshot_room(mirror);
    uint32_t padding = gap <= MOST_PADDING_BYTES ? gap : 0;
    if (snapshot_bytes_left(mirror) < padding + head_bytes(mirror) + MAX(size, WORTHWHILE_BYTES))
        return false;
    memset(buffer_room(&mirror->datagram, padding), SECTION_PADDING, padding);
    mirror->datagram.count += padding;
    send_datagram(player);
    begin_datagram(player);
    return true;
}

/* Leaves the last datagram open, since it may have room left. */
static void write_stream(mirror_player *player, uint32_t bytes)
{
    buffer *out = &player->mirror->datagram;
    for (;;) {
        begin_datagram(player);
        uint32_t size = MIN(bytes, PACKET_MAX_BYTES - out->count - STREAM_SEGMENT_HEAD_BYTES);
        if (size) {
            out->items[0] |= SNAPSHOT_HAS_SEGMENT;
            stream_write_segment(&player->stream, size, out);
        }
        bytes -= size;
        if (!bytes)
            return;
        send_datagram(player);
    }
}

static void write_pieces(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    buffer *out = &mirror->datagram;
    for (uint32_t index = 0; index < mirror->pieces.count; index++) {
        const snapshot_piece *piece = &mirror->pieces.items[index];
        if (out->count + piece->size > PACKET_MAX_BYTES) {
            send_datagram(player);
            begin_datagram(player);
        }
        put_bytes(out, mirror->piece_bytes.items + piece->start, piece->size);
        sent_add_note(&player->view.sent, (sent_note){.handles = piece->covers,
                                                      .beat = mirror->scene.beat,
                                                      .block = (uint16_t)piece->block});
    }
}

/* Makes the pieces, and returns how many bytes of the stream go with them. The stream is sure of a
   third of the budget, and has whatever the view leaves. A crowd is sure of another third. */
static uint32_t share_budget(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    /* Leave room for the datagrams' heads. Any two in a row hold more than one could, so there are
       at most twice as many as if all were full, and one more. */
    uint32_t budget = mirror->unsent_budget;
    budget -=
        (head_bytes(mirror) + STREAM_SEGMENT_HEAD_BYTES) * (1 + 2 * (budget / PACKET_MAX_BYTES));
    mirror->largest_piece =
        MIN(PACKET_MAX_BYTES - head_bytes(mirror), budget / 3) - SECTION_HEAD_MAX_BYTES;
    mirror->pieces.count = 0;
    mirror->piece_total = 0;
    if (player->phase != PLAYING)
        return MIN(stream_ready_bytes(&player->stream), budget);

    uint32_t third = budget / 3;
    bool has_crowd = player->crowd.phase == CROWD_ON;
    uint32_t for_view = budget - MIN(stream_ready_bytes(&player->stream), third);
    detail_note_fit(player, pieces_make(player, has_crowd ? for_view - third : for_view));
    if (mirror->oversized.count)
        notices_park_oversized(player, false);
    uint32_t spare = budget - mirror->piece_total;
    uint32_t for_crowd = player->crowd.is_stalled ? budget : 2 * player->crowd.bytes + third / 4;
    if (has_crowd)
        spare = MAX(spare - MIN(for_crowd, spare), MAX(spare / 2, third));
    return MIN(stream_ready_bytes(&player->stream), spare);
}

void snapshot_send(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    assert(mirror->in_beat);
    mirror->unsent_budget = detail_budget(player);
    stream_wait(&player->stream, (player->round_trip_eighths + 7) / 8);
    write_stream(player, share_budget(player));
    write_pieces(player);
    crowd_phase phase = player->phase == PLAYING ? player->crowd.phase : CROWD_OFF;
    uint32_t left = snapshot_bytes_left(mirror);
    if (phase == CROWD_ON && player->avatar && !player->crowd.is_stalled)
        bands_send(player);
    if (phase == CROWD_ON || phase == CROWD_CLOSING)
        passes_send(player);
    player->crowd.bytes = left - snapshot_bytes_left(mirror);
    send_datagram(player);
    if (mirror->oversized.count)
        notices_park_oversized(player, true);
}

void snapshot_skip(mirror_player *player)
{
    uint32_t beat = player->mirror->scene.beat;
    player->mirror->status.counters[DROP_UNSENT]++;
    /* It counts as the datagrams that it would have taken. */
    for (uint32_t bytes = 0; bytes < detail_budget(player); bytes += PACKET_MAX_BYTES)
        allowance_take(&player->link, beat, beat, 0, false);
}
