/* What goes to a player through the reliable stream. */
#include "cluster/mirror/state.h"

#include "base/random.h"
#include "model/map/loaded_map.h"
#include "model/wire/patch.h"

/* With this much unacknowledged, mail waits in the avatar. */
enum { MOST_BACKLOG_BYTES = 16 << 10 };

static buffer *begin_notice(throng_mirror *mirror, uint8_t kind)
{
    mirror->scratch.count = 0;
    put_u8(&mirror->scratch, kind);
    return &mirror->scratch;
}

static void end_notice(mirror_player *player)
{
    const buffer *notice = &player->mirror->scratch;
    put_blob(&player->stream.pending, notice->items, notice->count);
}

static bool has_room(const mirror_player *player)
{
    return player->stream.pending.count < MOST_BACKLOG_BYTES;
}

void notices_welcome(mirror_player *player, uint8_t kind)
{
    const throng_mirror *mirror = player->mirror;
    buffer *out = begin_notice(player->mirror, kind);
    put_varint(out, PROTOCOL_VERSION);
    put_varint(out, player->avatar_id);
    put_u32(out, player->last_applied);
    put_varint(out, mirror->tick);
    put_varint(out, mirror->game->tick_us);
    put_blob(out, mirror->game->client_schema.items, mirror->game->client_schema.count);
    const buffer *geometry = &player_area(player)->map->bytes;
    put_blob(out, geometry->items, geometry->count);
    put_u8(out, latency_settings_flags(mirror->game) | (mirror->past.count ? WELCOME_HAS_PAST : 0));
    put_bytes(out, mirror->past.items, mirror->past.count);
    latency_settings_write(mirror->game, out);
    player_write_area(player, true, out);
    end_notice(player);
}

void notices_queue_area(mirror_player *player)
{
    if (!player_review_area(player) || !has_room(player))
        return;
    player_write_area(player, false, begin_notice(player->mirror, NOTICE_AREA));
    end_notice(player);
}

void notices_close(mirror_player *player, bool try_again, const char *reason)
{
    buffer *out = begin_notice(player->mirror, NOTICE_CLOSE);
    put_u8(out, try_again);
    put_text(out, reason);
    end_notice(player);
}

void notices_redirect(mirror_player *player, const layout_mirror *to)
{
    buffer *out = begin_notice(player->mirror, NOTICE_REDIRECT);
    player->mirror->transport.write_redirect(player->connection, &player->ticket, to, out);
    /* After a long jump, what they have in view is of the place that they left. */
    put_u8(out, following_is_near(player));
    end_notice(player);
}

static const schema_type *write_quantised(throng_mirror *mirror, cursor payload, buffer *out)
{
    const schema_type *type = payload_read(mirror->game->schema, &payload, &mirror->words, NULL);
    if (!type || type->role != ROLE_EVENT)
        return NULL;
    uint32_t *words = mirror->words.items;
    for (uint32_t index = 0; index < type->root.words; index++)
        words[index] = quantise_word(&type->words[index], words[index]);
    put_varint(out, type->index);
    patch_write_whole(out, words, type->root.words);
    return type;
}

/* By the mail that is there, and not by its numbers, which may have gaps of any size. */
static void queue_new_mail(mirror_player *player)
{
    attachment_span mail = entity_attachments(player->avatar, ATTACHED_MAIL);
    for (uint32_t index = 0; index < mail.count; index++) {
        const attachment *each = &mail.items[index];
        if (!is_after((uint32_t)each->key, player->mail_queued))
            continue;
        if (!has_room(player))
            return;
        player->mail_queued = (uint32_t)each->key;
        buffer *out = begin_notice(player->mirror, NOTICE_MAIL);
        put_u32(out, player->mail_queued);
        if (write_quantised(player->mirror, attachment_bytes(each), out))
            end_notice(player);
    }
    player->mail_queued = player->avatar->words[HEAD_MAIL_COUNT];
}

static void report_mail_read(const mirror_player *player)
{
    message_write(inputs_lane_of(player), ROUTE_INPUT, MESSAGE_MAIL_READ, player->avatar_id, 0,
                  cursor_over(&player->mail_confirmed, sizeof player->mail_confirmed));
}

/* A report may be lost. */
static void repeat_report_if_unheard(const mirror_player *player)
{
    attachment_span mail = entity_attachments(player->avatar, ATTACHED_MAIL);
    if (mail.count && !is_after((uint32_t)mail.items->key, player->mail_confirmed))
        report_mail_read(player);
}

static void queue_mail(mirror_player *player)
{
    uint32_t queued_before = player->mail_queued;
    if (is_after(player->avatar->words[HEAD_MAIL_COUNT], queued_before))
        queue_new_mail(player);
    if (player->mail_queued != queued_before)
        *ARRAY_PUSH(player->unconfirmed_mail) =
            (sent_mail){.number = player->mail_queued, .stream_end = stream_end(&player->stream)};
    if (player->mirror->repeats_reports)
        repeat_report_if_unheard(player);
}

/* At once and in full, since a player may leave on hearing it. */
static void confirm_mail(mirror_player *player)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < player->unconfirmed_mail.count; index++) {
        sent_mail sent = player->unconfirmed_mail.items[index];
        if (is_after(sent.stream_end, player->stream.offset))
            player->unconfirmed_mail.items[kept++] = sent;
        else
            player->mail_confirmed = sent.number;
    }
    if (kept < player->unconfirmed_mail.count)
        report_mail_read(player);
    player->unconfirmed_mail.count = kept;
}

const schema_type *notices_write_nearby(throng_mirror *mirror, cursor payload, buffer *out)
{
    buffer *notice = begin_notice(mirror, NOTICE_NEARBY);
    const schema_type *type = write_quantised(mirror, payload, notice);
    if (type)
        put_blob(out, notice->items, notice->count);
    return type;
}

void notices_queue_events(mirror_player *player)
{
    queue_mail(player);
    /* They leave some room, so that a flood of them holds up no mail. */
    uint32_t most = MOST_BACKLOG_BYTES * 3 / 4;
    nearby_queue(player, most - MIN(player->stream.pending.count, most));
}

static uint64_t *parked_mask(mirror_player *player, uint32_t handle, bool in_crowd)
{
    uint32_t block = handle / BLOCK_HANDLES;
    return in_crowd ? &player->view.crowd.blocks.items[block].parked
                    : &player->view.blocks[block].parked;
}

static void park(mirror_player *player, uint32_t handle, bool in_crowd)
{
    throng_mirror *mirror = player->mirror;
    uint64_t bit = only_bit(handle % BLOCK_HANDLES);
    if (*parked_mask(player, handle, in_crowd) & bit)
        return;
    buffer *entry = &mirror->datagram;
    entry->count = 0;
    uint8_t tag = in_crowd ? passes_write_entry(player, handle, entry)
                           : pieces_write_entry(player, handle, true, entry);
    buffer *out = begin_notice(mirror, NOTICE_SECTION);
    put_u16(out, (uint16_t)mirror->scene.beat);
    section_put_head(out, tag, handle / BLOCK_HANDLES, bit);
    put_bytes(out, entry->items, entry->count);
    end_notice(player);
    *parked_mask(player, handle, in_crowd) |= bit;
    *ARRAY_PUSH(player->parked) =
        (parked_entity){.handle = handle,
                        .beat = mirror->scene.beat,
                        .stream_end = stream_end(&player->stream),
                        .in_crowd = in_crowd,
                        .is_enter = tag == SECTION_ENTER || tag == SECTION_CROWD_ENTER};
}

/* Each has at most one version in the stream, and the next is a delta from that. So even these are
   never queued up for a slow player. */
void notices_park_oversized(mirror_player *player, bool in_crowd)
{
    throng_mirror *mirror = player->mirror;
    uint32_t count = mirror->oversized.count;
    uint32_t first = (uint32_t)(random_mix(mirror->scene.beat) % count);
    for (uint32_t turn = 0; turn < count && has_room(player); turn++)
        park(player, mirror->oversized.items[(first + turn) % count], in_crowd);
    mirror->oversized.count = 0;
}

bool notices_delay_an_enter(const mirror_player *player)
{
    for (uint32_t index = 0; index < player->parked.count; index++) {
        if (player->parked.items[index].is_enter)
            return true;
    }
    return !has_room(player);
}

void notices_take_progress(mirror_player *player)
{
    uint32_t arrived = player->stream.offset;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < player->parked.count; index++) {
        parked_entity parked = player->parked.items[index];
        if (is_after(parked.stream_end, arrived)) {
            player->parked.items[kept++] = parked;
            continue;
        }
        uint64_t bit = only_bit(parked.handle % BLOCK_HANDLES);
        uint32_t block = parked.handle / BLOCK_HANDLES;
        if (!parked.in_crowd)
            view_acknowledge(&player->view, block, bit, parked.beat);
        else if (!parked.is_void)
            crowd_view_unpark(&player->view.crowd, block, bit, parked.beat);
        *parked_mask(player, parked.handle, parked.in_crowd) &= ~bit;
    }
    player->parked.count = kept;
    confirm_mail(player);
}
