/* The stand's players, and their links to the mirrors. */
#include "sim/stand_parts.h"

#include "base/clock.h"
#include "model/wire/packet.h"
#include "platform/net/netcode.h"

/* No real client asks for two tokens within this time, and processes' clocks differ by less. */
enum { QUICKEST_REJOIN_US = 125000 };

/* Payloads are collected and delivered afterwards, so that timing a mirror does not time its
 * clients. */
static void add_to_batch(void *connection, const uint8_t *payload, size_t size)
{
    stand_player *player = connection;
    put_bytes(&player->stand->batch, &player, sizeof player);
    put_blob(&player->stand->batch, payload, size);
}

static stand_player *take_from_batch(cursor *batch, cursor *payload)
{
    stand_player *player;
    take_bytes(batch, &player, sizeof player);
    *payload = take_blob(batch);
    return player;
}

static void deliver(void *to, const uint8_t *payload, size_t size)
{
    const stand_player *player = to;
    if (!player->stalled)
        throng_client_deliver(player->client, payload, size);
}

static void note_closed(void *connection)
{
    stand_player *player = connection;
    player->seat = NULL;
    player->mirror = NULL;
}

/* The token holds just the mirror's id. */
static void write_redirect(void *connection, const join_ticket *ticket, const layout_mirror *to,
                           buffer *out)
{
    (void)connection;
    (void)ticket;
    const uint32_t token[NETCODE_TOKEN_BYTES / 4] = {to->id};
    put_bytes(out, token, sizeof token);
    put_text(out, "");
}

const mirror_transport players_transport = {
    .send = add_to_batch, .is_ready = NULL, .close = note_closed, .write_redirect = write_redirect};

void players_run_mirror(stand_process *mirror)
{
    test_stand *stand = mirror->stand;
    stand->batch.count = 0;
    for (uint32_t index = 0; index < stand->players.count; index++) {
        if (stand->players.items[index]->mirror == mirror)
            payload_queue_deliver(&stand->players.items[index]->to_mirror, stand->now_us);
    }
    cursor payload;
    double began = stand->options.timed ? clock_thread_cpu_seconds() : 0;
    for (cursor rest = cursor_over(stand->batch.items, stand->batch.count); rest.left;) {
        stand_player *from = take_from_batch(&rest, &payload);
        mirror_receive(from->seat, payload.at, payload.left);
    }
    stand->batch.count = 0;
    mirror_poll(mirror->mirror, stand_clock_us(mirror));
    while (mirror_serve_next(mirror->mirror))
        continue;
    mirror->cpu_seconds += stand->options.timed ? clock_thread_cpu_seconds() - began : 0;

    const stand_player *previous = NULL;
    for (cursor rest = cursor_over(stand->batch.items, stand->batch.count); rest.left;) {
        stand_player *to = take_from_batch(&rest, &payload);
        if (stand->wiretap)
            stand->wiretap(to, payload.at, payload.left);
        bool lost = !payload_queue_send(&to->to_client, &to->down, &stand->random, stand->now_us,
                                        deliver, to, payload);
        to->lost_payload = lost || (to == previous && to->lost_payload);
        previous = to;
    }
}

static stand_process *find_mirror(test_stand *stand, uint32_t id)
{
    for (uint32_t index = 0; index < stand->processes.count; index++) {
        if (stand->processes.items[index]->mirror && stand->processes.items[index]->id == id)
            return stand->processes.items[index];
    }
    return NULL;
}

/* As after POST /v1/join. With no director, any mirror serves that. */
static stand_process *choose_mirror(test_stand *stand)
{
    throng_director *director = stand_director(stand);
    const layout_mirror *picked = director ? director_pick_mirror(director) : NULL;
    if (picked || !stand->processes.count)
        return picked ? find_mirror(stand, picked->id) : NULL;
    return find_mirror(
        stand, stand->processes.items[random_below(&stand->random, stand->processes.count)]->id);
}

static void hang_up(stand_player *player)
{
    if (player->seat)
        mirror_disconnect(player->seat);
    note_closed(player);
    payload_queue_release(&player->to_client);
    payload_queue_release(&player->to_mirror);
}

static void issue_ticket(stand_player *player, stand_process *issuer, bool redirected)
{
    test_stand *stand = player->stand;
    uint64_t nonce = issuer->director ? director_get_layout(issuer->director)->nonce
                                      : mirror_get_layout(issuer->mirror)->nonce;
    uint64_t earlier = nonce == issuer->session_nonce ? issuer->last_session : 0;
    if (nonce == player->ticket_nonce &&
        (redirected || stand->now_us < player->ticket_us + QUICKEST_REJOIN_US))
        earlier = MAX(earlier, player->ticket.session);
    issuer->last_session = session_after(earlier, stand_world_us(issuer), (uint8_t)issuer->id);
    player->ticket.session = issuer->last_session;
    player->ticket.redirected = redirected;
    player->ticket_us = stand->now_us;
    player->ticket_nonce = nonce;
    issuer->session_nonce = nonce;
}

static void connect_to(stand_player *player, stand_process *mirror, bool redirected)
{
    stand_process *issuer = redirected ? player->mirror : stand_active_director(player->stand);
    hang_up(player);
    if (!mirror)
        return;
    issue_ticket(player, issuer ? issuer : mirror, redirected);
    /* A token holds only in the world that it was issued for. */
    if (player->ticket_nonce != mirror_get_layout(mirror->mirror)->nonce)
        return;
    player->mirror = mirror;
    player->seat = mirror_connect(mirror->mirror, &player->ticket, player);
    player->connections++;
    throng_client_restart(player->client);
}

static void advance(stand_player *player, bool reply)
{
    test_stand *stand = player->stand;
    throng_client_set_time(player->client, (double)(stand->now_us - STAND_START_US) * 1e-6);
    payload_queue_deliver(&player->to_client, stand->now_us);
    int32_t state = throng_client_state(player->client);
    const uint8_t *redirect = player->seat ? throng_client_redirect(player->client) : NULL;
    if (state == THRONG_CLIENT_REFUSED && player->wants_to_play) {
        stand_leave(player);
    } else if (redirect) {
        cursor token = cursor_over(redirect, NETCODE_TOKEN_BYTES);
        connect_to(player, find_mirror(stand, take_u32(&token)), true);
    } else if (player->wants_to_play && (!player->seat || state == THRONG_CLIENT_LOST)) {
        connect_to(player, choose_mirror(stand), false);
    } else if (reply && player->seat && !player->stalled) {
        uint8_t payload[PACKET_MAX_BYTES];
        size_t size = throng_client_reply(player->client, payload);
        payload_queue_send(&player->to_mirror, &player->up, &stand->random, stand->now_us,
                           add_to_batch, player, cursor_over(payload, size));
    }
}

void players_advance(test_stand *stand, bool reply)
{
    for (uint32_t index = 0; index < stand->players.count; index++)
        advance(stand->players.items[index], reply);
}

void players_note_crash(const stand_process *mirror)
{
    for (uint32_t index = 0; index < mirror->stand->players.count; index++) {
        if (mirror->stand->players.items[index]->mirror == mirror)
            note_closed(mirror->stand->players.items[index]);
    }
}

stand_player *stand_join(test_stand *stand, const char *account,
                         const throng_client_options *options)
{
    stand_player *player = g_new(stand_player, 1);
    *ARRAY_PUSH(stand->players) = player;
    *player = (stand_player){
        .client = throng_client_create(options, NULL), .stand = stand, .wants_to_play = true};
    g_strlcpy(player->ticket.account, account, sizeof player->ticket.account);
    g_strlcpy(player->ticket.name, account, sizeof player->ticket.name);
    player->ticket.issued_us = stand->now_us + 1;
    return player;
}

void stand_leave(stand_player *player)
{
    player->wants_to_play = false;
    hang_up(player);
}

void stand_restart_client(stand_player *player)
{
    stand_leave(player);
    throng_client_destroy(player->client);
    player->client = throng_client_create(NULL, NULL);
    player->ticket.session = 0;
}

void players_release(test_stand *stand)
{
    for (uint32_t index = 0; index < stand->players.count; index++) {
        stand_player *player = stand->players.items[index];
        hang_up(player);
        throng_client_destroy(player->client);
        g_free(player);
    }
    free(stand->players.items);
}
