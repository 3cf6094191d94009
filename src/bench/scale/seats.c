#include "bench/scale/seats.h"

#include "base/random.h"
#include "model/wire/packet.h"
#include "model/wire/patch.h"
#include "platform/net/netcode.h"
#include "sim/oracle.h"

enum {
    ONE_DECODER_IN = 40,
    MOST_UNAPPLIED = 16,
    LANDING_US =
        1000000,         /* A newcomer is teleported, and a view takes some ticks to follow that. */
    REDIRECT_US = 80000, /* For the notice to arrive, and the next connection to be made. */
};

static const double leaving_share_a_second = 0.005;

typedef struct seat {
    scale_seats *all;
    mirror_player *player; /* NULL once it is closed. */
    throng_client *client; /* Or NULL. */
    scale_traveller traveller;
    uint64_t leaves_us; /* If it has been sent on. */
    uint64_t came_us;
    uint32_t earlier_sequences, stream_offset;
    uint16_t sequence, last_applied, last_input;
    bool has_heard, has_played;
} seat;

struct scale_seats {
    const loaded_game *game;
    throng_mirror *mirror;
    bool has_decoders;
    scale_totals *totals;
    ARRAY(seat *) list;
    buffer down, up;  /* For each payload its seat, and a blob. */
    buffer pulses[2]; /* Inputs, which are sent in turn. */
    rng random;
    uint64_t now_us;
    bool has_beaten;
    world_ledger *ledger;
};

static void queue(buffer *out, const seat *which, const void *payload, size_t size)
{
    put_bytes(out, &which, sizeof which);
    put_blob(out, payload, size);
}

static seat *take_queued(cursor *in, cursor *payload)
{
    seat *which;
    take_bytes(in, &which, sizeof which);
    *payload = take_blob(in);
    return which;
}

/* The mirror's side ---------------------------------------------------------------------------- */

static void send_down(void *connection, const uint8_t *payload, size_t size)
{
    const seat *to = connection;
    queue(&to->all->down, to, payload, size);
}

static void note_closed(void *connection)
{
    seat *closed = connection;
    closed->player = NULL;
    closed->all->totals->failures++;
}

static void write_redirect(void *connection, const join_ticket *ticket, const layout_mirror *to,
                           buffer *out)
{
    static const uint8_t token[NETCODE_TOKEN_BYTES];
    seat *moved = connection;
    moved->traveller.mirror = to->id;
    moved->traveller.session = ticket->session + 1;
    moved->traveller.was_redirected = true;
    moved->leaves_us = moved->all->now_us + REDIRECT_US;
    moved->all->totals->redirects += !moved->traveller.joined_us;
    put_bytes(out, token, sizeof token);
    put_text(out, "");
}

const mirror_transport seats_transport = {
    .send = send_down, .close = note_closed, .write_redirect = write_redirect};

scale_seats *seats_create(const loaded_game *game, throng_mirror *mirror, bool has_decoders,
                          scale_totals *totals)
{
    scale_seats *seats = g_new(scale_seats, 1);
    *seats = (scale_seats){.game = game,
                           .mirror = mirror,
                           .has_decoders = has_decoders,
                           .totals = totals,
                           .random = random_stream(mirror_get_status(mirror)->id, 0)};
    for (uint32_t beat = 1; beat <= COUNT_OF(seats->pulses); beat++) {
        put_varint(&seats->pulses[beat - 1], schema_find_type(game->schema, "pulse")->number);
        patch_write_whole(&seats->pulses[beat - 1], &beat, 1);
    }
    return seats;
}

void seats_connect(scale_seats *seats, const scale_travellers *arrivals)
{
    for (uint32_t index = 0; index < arrivals->count; index++) {
        const scale_traveller *each = &arrivals->items[index];
        join_ticket ticket = {.session = each->session, .redirected = each->was_redirected};
        g_snprintf(ticket.account, sizeof ticket.account, "%u", each->account);
        seat *added = g_new(seat, 1);
        *ARRAY_PUSH(seats->list) = added;
        *added = (seat){.all = seats, .traveller = *each, .came_us = seats->now_us};
        added->traveller.mirror = 0;
        added->player = mirror_connect(seats->mirror, &ticket, added);
        if (seats->has_decoders && random_mix(each->account) % ONE_DECODER_IN == 0) {
            added->client = throng_client_create(NULL, NULL);
            throng_client_restart(added->client);
        }
    }
}

void seats_run_mirror(scale_seats *seats, uint64_t now_us)
{
    seats->now_us = now_us;
    cursor payload;
    for (cursor rest = cursor_over(seats->up.items, seats->up.count); rest.left;) {
        const seat *from = take_queued(&rest, &payload);
        mirror_receive(from->player, payload.at, payload.left);
    }
    seats->up.count = 0;
    mirror_poll(seats->mirror, now_us);
    seats->has_beaten = mirror_is_beating(seats->mirror);
    while (mirror_serve_next(seats->mirror))
        continue;
}

/* The players' side ---------------------------------------------------------------------------- */

static void hear(seat *to, cursor payload)
{
    if (to->client)
        throng_client_deliver(to->client, payload.at, payload.left);
    uint8_t flags = take_u8(&payload);
    to->earlier_sequences = to->earlier_sequences << 1 | to->has_heard;
    to->sequence = take_u16(&payload);
    to->has_heard = true;
    take_span(&payload, sizeof(uint16_t) + sizeof(uint32_t));
    to->last_applied = take_u16(&payload);
    if (flags & SNAPSHOT_HAS_SEGMENT) {
        uint32_t offset = take_u32(&payload);
        offset += (uint32_t)take_blob(&payload).left;
        to->stream_offset = MAX(to->stream_offset, offset);
    }
    /* Only one who plays is sent anything after that. */
    to->has_played |= payload.left > 0;
}

static void write_inputs(const scale_seats *seats, seat *from, buffer *out)
{
    if ((uint16_t)(from->last_input - from->last_applied) >= MOST_UNAPPLIED)
        from->last_input = from->last_applied;
    from->last_input++;
    put_u16(out, from->last_applied + 1);
    for (uint16_t number = from->last_applied; number != from->last_input; number++) {
        const buffer *input = &seats->pulses[number % COUNT_OF(seats->pulses)];
        put_blob(out, input->items, input->count);
    }
}

static void reply(scale_seats *seats, seat *from)
{
    uint8_t bytes[PACKET_MAX_BYTES];
    buffer out = {bytes, 0, sizeof bytes};
    if (from->client) {
        throng_client_set_time(from->client, (double)seats->now_us / 1e6);
        throng_value_set_number(throng_client_begin_input(from->client, "pulse"), "beat",
                                from->sequence % 100);
        throng_client_send_input(from->client);
        out.count = (uint32_t)throng_client_reply(from->client, bytes);
    } else {
        put_u8(&out, from->has_heard ? REPLY_HAS_ACKS : 0);
        put_u16(&out, from->sequence);
        put_u32(&out, from->earlier_sequences);
        put_u32(&out, from->stream_offset);
        if (from->has_played)
            write_inputs(seats, from, &out);
    }
    queue(&seats->up, from, bytes, out.count);
}

static bool is_leaving(scale_seats *seats, const seat *each, scale_cue cue)
{
    if (!each->player || each->leaves_us)
        return !each->player || cue.now_us >= each->leaves_us;
    if (cue.is_outage)
        return true;
    return cue.has_churn &&
           random_chance(&seats->random, leaving_share_a_second * seats->game->tick_us / 1e6);
}

static void leave(scale_seats *seats, seat *gone, scale_travellers *departures)
{
    if (gone->player)
        mirror_disconnect(gone->player);
    if (gone->client)
        seats->totals->mismatches += throng_client_count(gone->client, THRONG_COUNT_MALFORMED);
    throng_client_destroy(gone->client);
    *ARRAY_PUSH(*departures) = gone->traveller;
    g_free(gone);
}

void seats_play(scale_seats *seats, scale_cue cue, scale_travellers *departures)
{
    if (!seats->has_beaten)
        return;
    scale_totals *totals = seats->totals;
    cursor payload;
    for (cursor rest = cursor_over(seats->down.items, seats->down.count); rest.left;) {
        seat *to = take_queued(&rest, &payload);
        totals->datagrams++;
        totals->bytes += payload.left;
        hear(to, payload);
    }
    seats->down.count = 0;
    uint32_t kept = 0;
    totals->playing = 0;
    for (uint32_t index = 0; index < seats->list.count; index++) {
        seat *each = seats->list.items[index];
        if (each->has_played && each->traveller.joined_us) {
            totals->slowest_join_us =
                MAX(totals->slowest_join_us, cue.now_us - each->traveller.joined_us);
            each->traveller.joined_us = 0;
        }
        if (is_leaving(seats, each, cue)) {
            leave(seats, each, departures);
            continue;
        }
        reply(seats, each);
        totals->playing += each->has_played;
        seats->list.items[kept++] = each;
    }
    seats->list.count = kept;
    totals->snapshots += totals->playing;
    totals->streams = mirror_get_status(seats->mirror)->streams;
}

static bool is_at_tick(const world_ledger *ledger, uint64_t tick)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        if (ledger->shards.items[index]->head.tick != tick)
            return false;
    }
    return ledger->shards.count > 0;
}

void seats_check(scale_seats *seats, log_service *log)
{
    if (!seats->has_decoders)
        return;
    if (!seats->ledger)
        seats->ledger = ledger_create(seats->game->schema, log);
    ledger_update(seats->ledger);
    for (uint32_t index = 0; seats->has_beaten && index < seats->list.count; index++) {
        const seat *each = seats->list.items[index];
        throng_client *client = each->client;
        if (!client || !each->has_played || each->leaves_us ||
            seats->now_us < each->came_us + LANDING_US ||
            !is_at_tick(seats->ledger, throng_client_tick(client)) ||
            !ledger_find(seats->ledger, throng_client_avatar(client)))
            continue;
        throng_error first;
        uint32_t wrong = oracle_count_mismatches(seats->game, seats->ledger, client, &first);
        if (wrong && !seats->totals->mismatches)
            g_printerr("throng: %s\n", first.message);
        seats->totals->mismatches += wrong;
        seats->totals->checked += throng_client_entity_count(client);
    }
}
