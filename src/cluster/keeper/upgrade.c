/* Finds every entity and payload within saved bytes. */
#include "cluster/keeper/state.h"

#include "base/error.h"
#include "model/entities/family.h"

static bool fail_as_damaged(upgrade *up)
{
    return !up->error.code &&
           error_set(&up->error, THRONG_FAILED,
                     "the saved world is damaged; put the store back from a backup");
}

bool upgrade_payload(upgrade *up, cursor payload, buffer *out)
{
    if (payload.left && !carrier_load(&up->by, (cursor[]){payload}))
        return fail_as_damaged(up);
    return carrier_rewrite(&up->by, payload, out);
}

/* Begins an instance's listing, or a wish to enter one. False if world.yaml has lost the area. */
static bool upgrade_area(const upgrade *up, cursor purpose, buffer *out)
{
    const game_area *area = areas_find(&up->game->areas, take_varint(&purpose));
    if (!area || area->is_lasting)
        return false;
    put_varint(out, area->key);
    put_bytes(out, purpose.at, purpose.left);
    return true;
}

/* A payload whose type is dropped is left out. */
static bool upgrade_entry(upgrade *up, cursor body, buffer *out)
{
    cursor payload = body;
    take_varint(&payload);
    take_span(&payload, sizeof(throng_id) + sizeof(throng_vec3));
    if (!upgrade_area(up, cursor_over(body.at, body.left - payload.left), out))
        return false;
    upgrade_payload(up, payload, out);
    return true;
}

/* Shards destroy what is in an area that has gone, so a map that is only mislaid must stop this. */
static bool keeps_area(upgrade *up, const attachment *started)
{
    if (areas_at(&up->game->areas, NULL, started->key))
        return true;
    g_autofree char *name = g_strndup((const char *)started->bytes, started->size);
    if (!id_map_get(&up->game->areas.dropped, started->key) && !up->error.code)
        error_set(&up->error, THRONG_INVALID,
                  "the save has the area '%s', and world.yaml does not; put it back, or write "
                  "'%s: dropped' under areas to destroy what is in it",
                  name, name);
    return false;
}

/* Its version becomes the oldest that there is. */
static void upgrade_copy(cursor copy, buffer *out)
{
    if (!take_u64(&copy))
        return;
    put_u64(out, 1);
    put_bytes(out, copy.at, copy.left);
}

/* Writes it, if it is to change. */
static bool keeps_attachment(upgrade *up, const attachment *each, buffer *out)
{
    switch (each->kind) {
    case ATTACHED_INSTANCE:
        return upgrade_area(up, attachment_bytes(each), out);
    case ATTACHED_COPY:
        upgrade_copy(attachment_bytes(each), out);
        return true;
    case ATTACHED_AREA:
        return keeps_area(up, each);
    case ATTACHED_DOORS:
        return !id_map_get(&up->game->areas.dropped, each->key);
    case ATTACHED_COUNTER:
        return each->key == COUNTER_DELIVERED || each->key == COUNTER_NAMES;
    default:
        return each->kind != ATTACHED_UNSTORED;
    }
}

static void upgrade_entity(upgrade *up, throng_entity *entity)
{
    buffer bytes = {0};
    for (uint32_t index = entity->attachments.count; index-- > 0;) {
        const attachment *each = &entity->attachments.items[index];
        bytes.count = 0;
        if (!keeps_attachment(up, each, &bytes))
            entity_detach(entity, each->kind, each->key);
        else if (bytes.count)
            entity_attach(entity, each->kind, each->key, cursor_over(bytes.items, bytes.count));
    }
    free(bytes.items);
    if (entity_wide(entity, HEAD_SESSION))
        entity_set_wide(entity, HEAD_SESSION, SESSION_OF_EARLIER_RUN);
    if (entity->words[HEAD_MAIL_COUNT] || entity_attachment(entity, ATTACHED_ACCOUNT, 0))
        entity_skip_mail_numbers(entity, up->mail_gap);
}

/* Returns the shard for it, or the home shard if `plan` is NULL. */
static uint32_t upgrade_and_place(upgrade *up, cursor family, const layout *plan, buffer *out)
{
    entity_table table = {up->game->schema, .carrier = &up->by};
    entity_list members = {0};
    for (family_reader reader = family_begin(family); reader.ids.left;) {
        throng_entity *entity = family_next(&reader, &table);
        if (!entity) {
            fail_as_damaged(up);
            continue;
        }
        upgrade_entity(up, entity);
        *ARRAY_PUSH(members) = entity;
    }
    family_write(&members, 0, out);
    uint32_t shard = plan && members.count ? family_shard(plan, members.items[0]) : HOME_SHARD;
    free(members.items);
    table_release(&table);
    return shard;
}

void upgrade_family(upgrade *up, cursor family, buffer *out)
{
    upgrade_and_place(up, family, NULL, out);
}

static bool upgrade_stranded(upgrade *up, cursor body, buffer *out)
{
    message returned;
    if (!message_read(&body, &returned))
        return fail_as_damaged(up);
    uint32_t start = message_begin(out, returned.route, returned.kind, returned.to, returned.from);
    bool is_kept = returned.kind == MESSAGE_COPY || upgrade_payload(up, returned.body, out);
    message_end(out, start);
    return is_kept;
}

static bool upgrade_join(cursor body, buffer *out)
{
    join_ticket ticket;
    put_u32(out, take_u32(&body));
    if (!ticket_read(&body, &ticket))
        return false;
    ticket.session = SESSION_OF_EARLIER_RUN;
    ticket.is_new = false;
    ticket_write(&ticket, out);
    return true;
}

static bool upgrade_body(upgrade *up, const message *saved, buffer *out)
{
    cursor body = saved->body;
    if (message_is_event(saved->kind))
        return upgrade_payload(up, body, out);
    if (saved->kind == MESSAGE_SEAT)
        put_u64(out, take_u64(&body));
    if (saved->kind == MESSAGE_ENTER || saved->kind == MESSAGE_SEAT)
        return upgrade_entry(up, body, out);
    if (saved->kind == MESSAGE_COPY) {
        put_u8(out, take_u8(&body));
        upgrade_copy(body, out);
        return true;
    }
    if (saved->kind == MESSAGE_STRANDED)
        return upgrade_stranded(up, body, out);
    if (saved->kind == MESSAGE_JOIN || saved->kind == MESSAGE_LEAVE)
        return upgrade_join(body, out);
    if (saved->kind == MESSAGE_DELIVERY || saved->kind == MESSAGE_REQUEST) {
        cursor payload = backend_message_read(body).payload;
        put_bytes(out, body.at, body.left - payload.left);
        return !payload.left || upgrade_payload(up, payload, out);
    }
    game_fault fault;
    if (saved->kind == MESSAGE_FAULT && fault_read(body, &fault) && fault.payload.left) {
        put_bytes(out, body.at, body.left - fault.payload.left);
        return upgrade_payload(up, fault.payload, out);
    }
    if (saved->kind != MESSAGE_DEPARTED) {
        put_bytes(out, body.at, body.left);
        return true;
    }
    cursor account = take_blob(&body);
    put_blob(out, account.at, account.left);
    if (body.left)
        upgrade_family(up, body, out);
    return true;
}

/* In version 1 of saves, the directory did the work of all desks. Takes the upgraded body. */
static throng_id desk_in_place_of_directory(message_kind kind, cursor body)
{
    join_ticket ticket = {0};
    if (kind == MESSAGE_ENTER)
        return desk_for(listing_hash_purpose(body));
    if (kind == MESSAGE_DEPARTED) {
        take_text(&body, ticket.account, sizeof ticket.account);
    } else if (kind == MESSAGE_JOIN || kind == MESSAGE_LEAVE) {
        take_u32(&body);
        ticket_read(&body, &ticket);
    }
    return *ticket.account ? listing_desk_of(ticket.account) : DIRECTORY_ID;
}

void upgrade_message(upgrade *up, const message *saved, const layout *plan, buffer *out)
{
    buffer body = {0};
    bool is_handoff = saved->route == ROUTE_HANDOFF;
    throng_id to = is_handoff ? upgrade_and_place(up, saved->body, plan, &body) : saved->to;
    /* It was once taken, so a shard that the save has filled must not refuse it. */
    message_route route = saved->route == ROUTE_EVENT ? ROUTE_SYSTEM : saved->route;
    if (is_handoff || upgrade_body(up, saved, &body)) {
        cursor upgraded = cursor_over(body.items, body.count);
        throng_id desk = desk_in_place_of_directory(saved->kind, upgraded);
        message_write(out, route, saved->kind, to == DIRECTORY_ID ? desk : to,
                      saved->from == DIRECTORY_ID ? desk : saved->from, upgraded);
    }
    free(body.items);
}
