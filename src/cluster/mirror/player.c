/* One connection's life: finding its avatar, being welcomed, playing, and ending. */
#include "cluster/mirror/state.h"

#include "model/entities/listing.h"

#include <assert.h>

enum { SILENCE_SECONDS = 30, SEEKING_SECONDS = 20 };
enum { REASON_BEATS = 4 };

/* Two issuers may give two accounts the same session, and a new token mends that. */
static const char same_session[] = "this token is too like another";

static uint32_t beats_since(const mirror_player *player, uint32_t beat)
{
    return player->mirror->scene.beat - beat;
}

static uint32_t beats_in(const mirror_player *player, uint32_t seconds)
{
    return seconds * player->mirror->beats_a_second;
}

static void enter_phase(mirror_player *player, player_phase phase)
{
    assert(phase > player->phase);
    player->phase = phase;
    player->phase_beat = player->mirror->scene.beat;
    player->phase_stream_end = stream_end(&player->stream);
}

static void send_ticket(throng_mirror *mirror, uint32_t shard, message_kind kind, throng_id to,
                        const join_ticket *ticket)
{
    buffer *out = inputs_lane(mirror, shard);
    uint32_t start = message_begin(out, ROUTE_SYSTEM, kind, to, 0);
    put_u32(out, mirror->status.id);
    ticket_write(ticket, out);
    message_end(out, start);
}

static void tell_desk(mirror_player *player, message_kind kind)
{
    throng_mirror *mirror = player->mirror;
    throng_id desk = listing_desk_of(player->ticket.account);
    send_ticket(mirror, layout_directory_of(&mirror->plan, desk), kind, desk, &player->ticket);
    player->last_join_beat = mirror->scene.beat;
}

static void begin_closing(mirror_player *player, bool try_again, const char *reason)
{
    if (player->phase == CLOSING)
        return;
    notices_close(player, try_again, reason);
    enter_phase(player, CLOSING);
    player->avatar = NULL;
}

mirror_player *mirror_connect(throng_mirror *mirror, const join_ticket *ticket, void *connection)
{
    mirror_player *player = memory_new(1, sizeof *player);
    *ARRAY_PUSH(mirror->players) = player;
    uint32_t beat = mirror->scene.beat;
    *player = (mirror_player){.mirror = mirror,
                              .connection = connection,
                              .view.sent.oldest_sequence = (uint16_t)mirror->first_number,
                              .view.sent.next_sequence = (uint16_t)mirror->first_number,
                              .view.acknowledged_beat = beat,
                              .link.window_beat = beat,
                              .own_handle = NO_HANDLE,
                              .last_heard_beat = beat,
                              .round_trip_eighths = 4 * 8,
                              .session = ticket->session,
                              .phase_beat = beat,
                              .ticket = *ticket};
    mirror->status.players++;
    const mirror_player *twin = id_map_get(&mirror->by_session, ticket->session);
    if (twin && strcmp(twin->ticket.account, ticket->account) != 0) {
        begin_closing(player, true, same_session);
        return player;
    }
    id_map_put(&mirror->by_session, ticket->session, player);
    tell_desk(player, MESSAGE_JOIN);
    return player;
}

/* The player is freed when a beat next ends. */
void mirror_disconnect(mirror_player *player)
{
    assert(player->phase != DEPARTED && player->mirror->status.players);
    inputs_end(player);
    if (moving_is_under_way(player))
        moving_note_gone(player);
    else
        tell_desk(player, MESSAGE_LEAVE);
    if (id_map_get(&player->mirror->by_session, player->session) == player)
        id_map_remove(&player->mirror->by_session, player->session);
    player->mirror->status.players--;
    player->phase = DEPARTED;
    player->avatar = NULL;
}

void player_free(mirror_player *player)
{
    view_release(&player->view);
    free(player->stream.pending.items);
    free(player->unapplied.items);
    free(player->rated_until_us);
    free(player->parked.items);
    free(player->told.maps.entries);
    free(player->crowd.rosters.items);
    free(player->crowd.important.items);
    free(player->unconfirmed_mail.items);
    free(player);
}

void player_take_location(throng_mirror *mirror, throng_id avatar, cursor body)
{
    uint64_t session = take_u64(&body);
    uint32_t shard = take_u32(&body);
    mirror_player *player = id_map_get(&mirror->by_session, session);
    if (!player) {
        /* The avatar has not heard that its player left. */
        if (shard && !moving_may_arrive(mirror, session))
            send_ticket(mirror, shard, MESSAGE_LEAVE, avatar, &(join_ticket){.session = session});
        return;
    }
    if (!shard || (player->phase != SEEKING && avatar != player->avatar_id)) {
        char why[MAX_REFUSAL_BYTES + 1];
        take_text(&body, why, sizeof why);
        begin_closing(player, false, *why ? why : "the game removed your avatar");
        return;
    }
    player->ticket.is_new = false;
    player->located_shard = shard;
    if (!player->avatar_id)
        moving_place_newcomer(player, take_u64(&body));
    player->avatar_id = avatar;
    if (!player->avatar)
        following_review(player);
}

static void find_avatar(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    /* If it was kicked, the reason is pushed after the frame. */
    if (player->removed_beats || (player->avatar && player->avatar->destroyed)) {
        player->avatar = NULL;
        player->removed_beats++;
        if (player->removed_beats > REASON_BEATS)
            begin_closing(player, false, "the game removed your avatar");
        return;
    }
    if (!player->avatar || player->avatar->standing == ENTITY_GONE) {
        player->avatar = table_find(&mirror->table, player->avatar_id);
        player->eye.scale = -1; /* Matches none, so that the view is worked out afresh. */
    }
    const throng_entity *avatar = player->avatar;
    const attachment *account =
        player->phase == SEEKING ? entity_attachment(avatar, ATTACHED_ACCOUNT, 0) : NULL;
    if (account && strcmp((const char *)account->bytes, player->ticket.account) != 0) {
        begin_closing(player, true, same_session);
        return;
    }
    uint64_t session = avatar ? entity_wide(avatar, HEAD_SESSION) : 0;
    if (session > player->session) {
        /* Two issuers' clocks differ a little, so one who has yet to play may really be the later.
           With a new token they will be. */
        begin_closing(player, player->phase == SEEKING,
                      "this account has joined from somewhere else");
        return;
    }
    /* The join may have been lost, or this mirror given up for dead. */
    bool attached = avatar && session == player->session && avatar->words[HEAD_MIRROR];
    if (!attached && beats_since(player, player->last_join_beat) >= beats_in(player, 1))
        tell_desk(player, MESSAGE_JOIN);
    if (session != player->session)
        player->avatar = NULL;
}

static void welcome(mirror_player *player)
{
    const throng_entity *avatar = player->avatar;
    assert(entity_wide(avatar, HEAD_SESSION) == player->session);
    attachment_span mail = entity_attachments(avatar, ATTACHED_MAIL);
    player->mail_queued =
        mail.count ? (uint32_t)mail.items->key - 1 : avatar->words[HEAD_MAIL_COUNT];
    player->mail_confirmed = player->mail_queued;
    player->last_applied = avatar->words[HEAD_LAST_INPUT];
    player->last_forwarded = player->last_applied;
    prediction_begin(player);
    notices_welcome(player, NOTICE_WELCOME);
    enter_phase(player, WELCOMING);
}

static void tell_of_release(mirror_player *player)
{
    if (!player->avatar || !player_area(player))
        return;
    inputs_note_progress(player);
    notices_welcome(player, NOTICE_RELEASE);
    player->phase_stream_end = stream_end(&player->stream);
    player->is_outdated = false;
    player->is_resuming = true;
}

static void pace_inputs(mirror_player *player)
{
    inputs_note_progress(player);
    float a_second = (float)player->mirror->game->inputs_per_second;
    float allowance = player->input_allowance + a_second / (float)player->mirror->beats_a_second;
    player->input_allowance = MIN(allowance, a_second);
}

static void advance_phase(mirror_player *player)
{
    bool told = !is_after(player->phase_stream_end, player->stream.offset);
    uint32_t waited = beats_since(player, player->phase_beat);
    if (player->phase == SEEKING && player->avatar && !moving_is_under_way(player)) {
        /* Not before it has caught up with all that they can see, or it might show them an older
           state than their last mirror did. */
        player->found_tick = player->found_tick ? player->found_tick : player->mirror->tick;
        if (following_covers(player) && player_area(player))
            welcome(player);
    } else if (player->phase == SEEKING && waited > beats_in(player, SEEKING_SECONDS)) {
        begin_closing(player, true, "the world is not answering");
    } else if (player->phase == WELCOMING && told && !player->is_outdated) {
        enter_phase(player, PLAYING);
        player->eye.scale = -1;
    } else if ((player->phase == CLOSING && (told || waited > beats_in(player, 2))) ||
               beats_since(player, player->last_heard_beat) > beats_in(player, SILENCE_SECONDS)) {
        mirror_disconnect(player);
        player->mirror->transport.close(player->connection);
    }
}

void player_serve(mirror_player *player)
{
    replies_settle(player);
    if (player->phase < CLOSING)
        find_avatar(player);
    if (player->phase < CLOSING) {
        moving_review(player);
        following_review(player);
    }
    if (player->phase == WELCOMING && player->is_outdated)
        tell_of_release(player);
    if (player->phase < DEPARTED)
        advance_phase(player);
    if (player->phase == DEPARTED)
        return;
    if (player->avatar && player->phase != SEEKING) {
        pace_inputs(player);
        notices_queue_area(player);
    }
    if (player->phase == PLAYING) {
        interest_update(player);
        player->is_resuming &= !player->avatar;
        if (player->avatar)
            notices_queue_events(player);
    }
    const mirror_transport *transport = &player->mirror->transport;
    if (!transport->is_ready || transport->is_ready(player->connection))
        snapshot_send(player);
    else
        snapshot_skip(player);
}
