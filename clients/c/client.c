/* Snapshots in, replies out, and the notices of the reliable stream. */
#include "c/state.h"

#include "base/error.h"
#include "base/options.h"
#include "model/geometry/boxes.h"
#include "model/wire/patch.h"
#include "platform/net/netcode.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_WAITING_EVENT_BYTES = 4 << 20, MAX_NOTICE_BYTES = 16 << 20 };

throng_client *throng_client_create(const throng_client_options *options, throng_error *error)
{
    throng_client_options own;
    if (!options_copy(&own, sizeof own, options, error))
        return NULL;
    if (!(own.delay_ticks >= 0 && own.delay_ticks <= 12)) {
        error_set(error, THRONG_INVALID, "delay_ticks is %g; use 0 to 12", own.delay_ticks);
        return NULL;
    }
    const char *expects = own.expects ? own.expects : "";
    size_t expects_size = strlen(expects) + 1;
    throng_client *client = memory_try_new(1, sizeof *client + expects_size);
    if (!client) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    client->delay_ticks = own.delay_ticks > 0 ? own.delay_ticks : 2.5;
    client->blind = own.blind;
    client->expects = memcpy(client + 1, expects, expects_size);
    return client;
}

static void release_link(client_link *link)
{
    free(link->stream.received.items);
    free(link->redirect.items);
}

static void forget_earlier_schemas(throng_client *client)
{
    if (!client->schema || client->entities.lingering || client->events.count)
        return;
    schema_free(client->schema->earlier);
    client->schema->earlier = NULL;
}

void throng_client_restart(throng_client *client)
{
    const client_link *former = &client->link;
    forget_earlier_schemas(client);
    /* The view stays readable, though its handles and beats were the last connection's. */
    bool has_memory = entities_linger(client);
    bool keeps_view = former->hands_view_on && (former->welcomed || former->has_earlier_view);
    release_link(&client->link);
    client->link = (client_link){.has_earlier_view = keeps_view};
    client->state = THRONG_CLIENT_CONNECTING;
    client->reason[0] = 0;
    if (!has_memory)
        client_end(client, THRONG_CLIENT_LOST, "out of memory");
}

void throng_client_destroy(throng_client *client)
{
    if (!client)
        return;
    client_socket_close(client);
    release_link(&client->link);
    free(client->join);
    fields_release(client);
    changes_release(&client->changes);
    entities_release(&client->entities);
    prediction_release(&client->own);
    schema_free(client->schema);
    area_release(client);
    free(client->inputs.bytes.items);
    free(client->events.items);
    free(client->event_words.items);
    free(client);
}

bool client_end(throng_client *client, int32_t state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(client->reason, sizeof client->reason, format, arguments);
    va_end(arguments);
    client->state = state;
    return false;
}

/* What is waiting belongs to the old avatar, or is in the terms of the old schema. */
static void forget_waiting(throng_client *client)
{
    client->inputs.count = 0;
    client->inputs.bytes.count = 0;
    client->events.count = 0;
    client->events_taken = 0;
}

/* What waits names its type by number, so it outlasts a change of generation. */
static void take_schema(throng_client *client, schema *described, bool is_same_avatar)
{
    schema *former = client->schema;
    const schema *known =
        schema_of_number(former, (uint64_t)described->generation * GENERATION_NUMBERS);
    if (!is_same_avatar || (known && known->hash != described->hash))
        forget_waiting(client);
    forget_earlier_schemas(client);
    described->earlier = former;
    client->schema = described;
}

static bool read_welcome(throng_client *client, cursor *in, bool is_release)
{
    uint32_t version = take_count(in, UINT32_MAX);
    if (version != PROTOCOL_VERSION)
        return client_end(client, THRONG_CLIENT_REFUSED,
                          "the server speaks protocol %u and this client %d; update the older one",
                          version, PROTOCOL_VERSION);
    throng_id avatar = take_varint(in);
    uint32_t last_input = take_u32(in);
    uint64_t tick = take_varint(in);
    uint32_t tick_us = take_count(in, UINT32_MAX);
    cursor schema_bytes = take_blob(in);
    cursor geometry_bytes = take_blob(in);
    schema *described = schema_read(&schema_bytes);
    throng_geometry *geometry = geometry_read(&geometry_bytes);
    uint8_t flags = in->left ? take_u8(in) : 0;
    if (!described || !geometry || (flags & WELCOME_HAS_PAST && !client_read_past(described, in))) {
        schema_free(described);
        geometry_free(geometry);
        return false;
    }

    bool keeps_view = is_release || (client->link.has_earlier_view && avatar == client->avatar);
    if (!keeps_view)
        entities_release(&client->entities);
    else if (!is_release)
        entities_change_beats(&client->entities, client->link.beat);
    take_schema(client, described, client->schema && avatar == client->avatar);
    inputs_applied(client, last_input);
    if (avatar != client->avatar)
        client->last_mail = 0;
    /* Snapshots may have overtaken a release's. */
    if (!is_release)
        client->inputs.first = last_input + 1;
    client->inputs.begun = NULL;
    client->clock.probing = false;
    prediction_release(&client->own);
    area_release(client);
    client->geometry = geometry;
    client->avatar = avatar;
    client->tick = is_release ? client->tick : tick;
    client->tick_us = tick_us;
    client->link.welcomed = true;
    client->state = THRONG_CLIENT_PLAYING;
    client->changes.is_afresh |= !keeps_view;
    bool has_fields = fields_resolve(client);
    client->rewinds = flags & WELCOME_REWINDS;
    return entities_linger(client) &&
           (!(flags & WELCOME_PREDICTS) || prediction_read_welcome(client, in)) &&
           area_read_first(client, in) && client_check_expectations(client) && has_fields;
}

static bool queue_event(throng_client *client, cursor payload)
{
    const schema_type *type = schema_type_at(client->schema, take_varint(&payload), ROLE_EVENT);
    if (!type || !patch_read((cursor[]){payload}, NULL, type->root.words, NULL))
        return false;
    if (!buffer_try_room(&client->events, sizeof type->number + payload.left) ||
        !ARRAY_TRY_RESERVE(client->event_words, type->root.words))
        return false;
    put_u32(&client->events, type->number);
    put_blob(&client->events, payload.at, payload.left);
    return true;
}

static bool read_mail(throng_client *client, cursor *in)
{
    /* The last connection may have ended before its acknowledgement arrived. */
    uint32_t number = take_u32(in);
    client->link.has_new_mail = true;
    if (client->last_mail && !is_after(number, client->last_mail))
        return true;
    if (!queue_event(client, *in))
        return false;
    client->last_mail = number;
    return true;
}

static bool read_notice(throng_client *client, cursor in)
{
    bool welcomed = client->link.welcomed;
    switch (take_u8(&in)) {
    case NOTICE_WELCOME:
        return !welcomed && read_welcome(client, &in, false);
    case NOTICE_RELEASE:
        return welcomed && read_welcome(client, &in, true);
    case NOTICE_MAIL:
        return welcomed && read_mail(client, &in);
    case NOTICE_NEARBY:
        return welcomed && queue_event(client, in);
    case NOTICE_SECTION: {
        uint32_t beat = unwrap16(take_u16(&in), client->link.beat);
        return welcomed && (client->blind || entities_read(client, &in, beat, true));
    }
    case NOTICE_REDIRECT: {
        cursor token = take_span(&in, NETCODE_TOKEN_BYTES);
        client->link.redirect.count = 0;
        if (!buffer_try_room(&client->link.redirect, token.left))
            return false;
        put_bytes(&client->link.redirect, token.at, token.left);
        take_blob(&in);
        client->link.hands_view_on = in.left && take_u8(&in);
        return !in.failed;
    }
    case NOTICE_AREA:
        return welcomed && area_read(client, &in);
    case NOTICE_CLOSE: {
        int32_t state = take_u8(&in) ? THRONG_CLIENT_LOST : THRONG_CLIENT_REFUSED;
        cursor reason = take_blob(&in);
        return client_end(client, state, "%.*s", (int)reason.left, (const char *)reason.at);
    }
    default:
        return true; /* From a newer server. */
    }
}

static bool read_notices(throng_client *client)
{
    buffer *received = &client->link.stream.received;
    cursor rest = cursor_over(received->items, received->count);
    for (;;) {
        cursor after = rest;
        cursor notice = take_blob(&after);
        if (after.failed)
            break;
        if (!read_notice(client, notice))
            return false;
        rest = after;
    }
    buffer_consume(received, received->count - rest.left);
    return received->count <= MAX_NOTICE_BYTES;
}

static bool was_received(const client_link *link, uint16_t sequence)
{
    int age = (int16_t)(link->newest_sequence - sequence);
    return link->heard &&
           (age == 0 || age > ACK_WINDOW || (age > 0 && link->earlier_sequences >> (age - 1) & 1));
}

static void mark_received(client_link *link, uint16_t sequence)
{
    int age = (int16_t)(link->newest_sequence - sequence);
    if (link->heard && age > 0) {
        link->earlier_sequences |= 1U << (age - 1);
        return;
    }
    uint64_t all =
        link->heard && -age <= ACK_WINDOW ? (uint64_t)link->earlier_sequences << 1 | 1 : 0;
    link->earlier_sequences = all ? (uint32_t)(all << (-age - 1)) : 0;
    link->newest_sequence = sequence;
    link->heard = true;
}

static void take_progress(throng_client *client, uint32_t tick, uint16_t last_input)
{
    uint32_t beat = client->link.beat;
    if (is_after(tick, (uint32_t)client->tick))
        client->tick += tick - (uint32_t)client->tick;
    client->entities.beats[beat % MOTION_HISTORY] =
        (arrived_beat){.beat = beat, .tick = client->tick};
    inputs_applied(client, unwrap16(last_input, client->inputs.first));
    tick_clock_observe(client);
}

static bool read_snapshot(throng_client *client, cursor in)
{
    client_link *link = &client->link;
    uint8_t flags = take_u8(&in);
    uint16_t sequence = take_u16(&in);
    uint32_t beat = unwrap16(take_u16(&in), link->beat);
    uint32_t tick = take_u32(&in);
    uint16_t last_input = take_u16(&in);
    uint32_t own[1 + MAX_PREDICTED_WORDS];
    if (flags & SNAPSHOT_HAS_OWN)
        patch_read_whole(&in, own, COUNT_OF(own));
    if (in.failed)
        return false;
    /* An overtaken snapshot counts as lost, so that state only ever moves forwards. */
    bool fresh = !was_received(link, sequence) && !(link->heard && is_after(link->beat, beat));
    if (fresh && (!link->heard || beat != link->beat)) {
        entities_advance(&client->entities, link->beat, beat);
        entities_age_lingering(&client->entities);
        link->beat = beat;
        client->counters[THRONG_COUNT_SNAPSHOTS] += link->welcomed;
    }
    link->unanswered++;
    if (flags & SNAPSHOT_HAS_SEGMENT) {
        if (!buffer_try_room(&link->stream.received, in.left))
            return false;
        stream_read_segment(&link->stream, &in, client->events.count < MAX_WAITING_EVENT_BYTES);
        if (in.failed || !read_notices(client))
            return false;
    }
    if (!fresh)
        return true;
    if (link->welcomed)
        take_progress(client, tick, last_input);
    /* Nothing can be predicted in an area whose map is still on its way. */
    if (flags >> SNAPSHOT_VISIT_SHIFT != link->visit)
        client->own.known = false;
    else if (link->welcomed && flags & SNAPSHOT_HAS_OWN && client->own.input)
        prediction_reconcile(client, own);
    if (in.left && !client->blind && !(link->welcomed && entities_read(client, &in, beat, false)))
        return false;
    mark_received(link, sequence);
    return true;
}

void throng_client_deliver(throng_client *client, const uint8_t *payload, size_t size)
{
    if (client->state != THRONG_CLIENT_CONNECTING && client->state != THRONG_CLIENT_PLAYING)
        return;
    client->counters[THRONG_COUNT_BYTES] += size;
    client->changes.is_stale = true;
    errno = 0;
    if (read_snapshot(client, cursor_over(payload, size)) || client->state >= THRONG_CLIENT_LOST)
        return;
    /* It may have been applied in part, so it is not acknowledged, and nothing after is trusted. */
    client->link.unanswered = 0;
    if (errno == ENOMEM) {
        client_end(client, THRONG_CLIENT_LOST, "out of memory");
        return;
    }
    client->counters[THRONG_COUNT_MALFORMED]++;
    client_end(client, THRONG_CLIENT_LOST, "the server sent a snapshot that cannot be read");
}

size_t throng_client_reply(throng_client *client, uint8_t *payload)
{
    client_link *link = &client->link;
    buffer reply = {payload, 0, PACKET_MAX_BYTES};
    put_u8(&reply, link->heard ? REPLY_HAS_ACKS : 0);
    put_u16(&reply, link->newest_sequence);
    put_u32(&reply, link->earlier_sequences);
    put_u32(&reply, link->stream.offset);
    if (link->welcomed) {
        tick_clock_note_reply(client);
        inputs_write(&client->inputs, &reply);
    }
    link->unanswered = 0;
    link->has_new_mail = false;
    assert(reply.items == payload); /* It never had to grow. */
    return reply.count;
}

throng_value throng_client_next_event(throng_client *client)
{
    if (client->events_taken == client->events.count) {
        client->events.count = 0;
        client->events_taken = 0;
        return (throng_value){0};
    }
    cursor rest = cursor_over(client->events.items + client->events_taken,
                              client->events.count - client->events_taken);
    const schema_type *type = schema_type_numbered(client->schema, take_u32(&rest));
    cursor event = take_blob(&rest);
    client->events_taken = client->events.count - rest.left;
    patch_read_whole(&event, client->event_words.items, type->root.words);
    if (client->events_taken > rest.left) {
        buffer_consume(&client->events, client->events_taken);
        client->events_taken = 0;
    }
    return (throng_value){.field = &type->root, .words = client->event_words.items};
}

const uint8_t *throng_client_redirect(const throng_client *client)
{
    return client->link.redirect.count ? client->link.redirect.items : NULL;
}

int32_t throng_client_state(const throng_client *client)
{
    return client->state;
}

const char *throng_client_reason(const throng_client *client)
{
    return client->reason;
}

throng_id throng_client_avatar(const throng_client *client)
{
    return client->avatar;
}

uint64_t throng_client_tick(const throng_client *client)
{
    return client->tick;
}

double throng_client_tick_seconds(const throng_client *client)
{
    return client->tick_us * 1e-6;
}

const throng_geometry *throng_client_geometry(const throng_client *client)
{
    return client->geometry;
}

uint64_t throng_client_count(const throng_client *client, int32_t counter)
{
    return (size_t)counter < COUNT_OF(client->counters) ? client->counters[counter] : 0;
}
