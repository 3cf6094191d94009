/* Serving the game's tables, each at one desk. A request is an event to that desk, and its answer
   is that event coming back. It sets out marked as busy, so one that returns for any other reason
   says the right thing.

   A request that must wait for the store is sent to this shard again, ahead of all else. So cuts
   and recovery need know nothing of it. */
#include "cluster/shard/world.h"

#include "cluster/tables/clerk.h"
#include "cluster/tables/held.h"

#include <throng/generated.h>

enum {
    /* Past these, requests come back busy. */
    MOST_WAITING_BYTES = 4 << 20,
    MOST_UNSAVED_CHANGES = 250000,
    MOST_HELD_BYTES = 64 << 20,
    PATIENCE_SECONDS = 5,
    /* Past this many bytes of rows, they wait for the next tick. */
    MOST_BYTES_IN_HAND = 8 << 20,
};

static const double ask_again_seconds = 0.5;

typedef struct table_desk {
    throng_id id;
    table_clerk clerk;
    buffer requests;     /* Of this tick. */
    uint64_t heard_tick; /* When the store last replied, or nothing waited for it. */
} table_desk;

void throng_table_ask(throng_world *world, throng_id from, throng_payload request)
{
    const schema_table *table = schema_table_of(world->game->schema, request.type);
    if (table)
        throng_send(world, from, desk_for(table_shape_of(world->game->schema, table).id), request);
}

static const schema_table *table_of_payload(const throng_world *world, cursor payload)
{
    const schema_type *type = payload_type(world->game->schema, payload, NULL);
    return type ? schema_table_of(world->game->schema, type->index) : NULL;
}

bool tables_is_answer(const throng_world *world, throng_id from, cursor payload)
{
    return id_is_desk(from) && table_of_payload(world, payload);
}

/* The desk asks in its own name, so a refusal comes here again. An insert overwrites nothing that
   has been written meanwhile. */
void tables_restore_row(throng_world *world, cursor payload)
{
    const schema *described = world->game->schema;
    const schema_table *table = answer_read_carrying(described, payload, &world->sent_words);
    if (!table || !world->plan->run)
        return;
    const table_shape shape = table_shape_of(described, table);
    answer_words *answer = (answer_words *)world->sent_words.items;
    bool has_place = answer->action == ACTION_TAKE ||
                     (answer->status == STATUS_BUSY && answer->action != ACTION_UPDATE);
    answer->action = ACTION_INSERT;
    answer->status = STATUS_BUSY;
    buffer insert = {0};
    payload_write(shape.answer, world->sent_words.items, &insert);
    throng_id desk = desk_for(shape.id);
    if (has_place)
        events_write(world, ROUTE_EVENT, MESSAGE_EVENT, desk, desk, bytes_of(&insert));
    else
        faults_keep_row(world, desk, answer_account(&shape, answer), bytes_of(&insert));
    free(insert.items);
}

static void refuse(throng_world *world, const message *request)
{
    const schema_table *table = request->from ? NULL : table_of_payload(world, request->body);
    if (table)
        throng_log(world, "the table %s is busy, and has refused a request with 0 for its entity",
                   table->name);
    events_return(world, request);
}

/* Desks --------------------------------------------------------------------------------------- */

static void recover_changes(const throng_world *world, table_clerk *clerk)
{
    clerk_note_stored(clerk, desk_counter_read(&world->records, DESK_STORED));
    held_changes held = {0};
    held_changes_list(&world->records, clerk->stored, &held);
    for (uint32_t index = 0; index < held.count; index++) {
        if (held.items[index].table == clerk->overlay.shape.id)
            overlay_add(&clerk->overlay, held.items[index]);
    }
    free(held.items);
}

/* A release may have moved the schema, but cannot change a table. */
static table_desk *desk_of(throng_world *world, const schema_table *table)
{
    table_shape shape = table_shape_of(world->game->schema, table);
    for (uint32_t index = 0; index < world->table_desks.count; index++) {
        table_desk *desk = world->table_desks.items[index];
        if (desk->clerk.overlay.shape.id == shape.id) {
            desk->clerk.overlay.shape = shape;
            return desk;
        }
    }
    table_desk *desk = g_new(table_desk, 1);
    *desk = (table_desk){.id = desk_for(shape.id), .heard_tick = world->tick};
    clerk_begin(&desk->clerk, shape, MAX(world_ticks_in(world, ask_again_seconds), 3));
    recover_changes(world, &desk->clerk);
    *ARRAY_PUSH(world->table_desks) = desk;
    return desk;
}

void tables_release(throng_world *world)
{
    for (uint32_t index = 0; index < world->table_desks.count; index++) {
        clerk_release(&world->table_desks.items[index]->clerk);
        free(world->table_desks.items[index]->requests.items);
        g_free(world->table_desks.items[index]);
    }
    free(world->table_desks.items);
}

void tables_take_request(throng_world *world, const message *request)
{
    if (request->route == ROUTE_RETURNED) {
        tables_restore_row(world, request->body);
        return;
    }
    const schema_table *table = table_of_payload(world, request->body);
    table_desk *desk = table && world->plan->run ? desk_of(world, table) : NULL;
    if (desk && desk->id == request->to && desk->requests.count < MOST_WAITING_BYTES)
        put_bytes(&desk->requests, request->whole.at, request->whole.left);
    else
        refuse(world, request);
}

void tables_take_replies(throng_world *world, cursor body)
{
    take_u64(&body); /* The serial says more than the count of saves. */
    const schema_table *table = table_with_id(world->game->schema, take_u64(&body));
    uint64_t serial = take_u64(&body);
    if (!table || serial > desk_counter_read(&world->records, DESK_SERIAL))
        return;
    table_desk *desk = desk_of(world, table);
    clerk_take_replies(&desk->clerk, serial, body);
    desk->heard_tick = serial == desk->clerk.stored ? world->tick : desk->heard_tick;
}

/* A tick -------------------------------------------------------------------------------------- */

typedef struct open_request {
    message sent;
    bool is_query;
    bool may_answer; /* No change that came before it still waits. */
    bool is_answered;
    uint32_t rewritten, rewritten_size; /* Where its payload now is, if that has changed. */
} open_request;

typedef struct desk_turn {
    throng_world *world;
    table_desk *desk;
    ARRAY(open_request) requests;
    word_list words;
    buffer changes; /* Blobs. */
    buffer bytes, rewritten;
} desk_turn;

/* Into `words`. NULL if it cannot be read. */
static const schema_type *read_request(desk_turn *turn, const message *sent)
{
    const table_shape *shape = &turn->desk->clerk.overlay.shape;
    cursor payload = sent->body;
    const schema_type *type = payload_read(turn->world->game->schema, &payload, &turn->words, NULL);
    uint32_t *words = turn->words.items;
    if (type)
        row_tidy(shape->row,
                 type == shape->page ? ((page_words *)words)->row : ((answer_words *)words)->row);
    return type;
}

static void send_answer(desk_turn *turn, open_request *request, const schema_type *type)
{
    turn->bytes.count = 0;
    payload_write(type, turn->words.items, &turn->bytes);
    message answered = request->sent;
    answered.body = bytes_of(&turn->bytes);
    events_return(turn->world, &answered);
    request->is_answered = true;
}

static bool is_overfull(const desk_turn *turn)
{
    return turn->desk->clerk.overlay.changes.count >= MOST_UNSAVED_CHANGES ||
           turn->world->records.bytes[RECORD_HELD] + turn->changes.count >= MOST_HELD_BYTES;
}

static void act(desk_turn *turn, open_request *request)
{
    table_clerk *clerk = &turn->desk->clerk;
    answer_words *words = (answer_words *)turn->words.items;
    buffer *change = &turn->bytes;
    change->count = 0;
    if (words->action != ACTION_GET && is_overfull(turn)) {
        refuse(turn->world, &request->sent);
        request->is_answered = true;
        return;
    }
    if (!clerk_act(clerk, words, request->may_answer, change))
        return;
    if (change->count) {
        uint64_t serial = desk_counter_read(&turn->world->records, DESK_SERIAL) + 1;
        overlay_add(&clerk->overlay, row_change_read(bytes_of(change), serial));
        put_blob(&turn->changes, change->items, change->count);
    }
    send_answer(turn, request, clerk->overlay.shape.answer);
}

static void query(desk_turn *turn, open_request *request)
{
    table_clerk *clerk = &turn->desk->clerk;
    const schema_type *type = read_request(turn, &request->sent);
    bool is_page = type == clerk->overlay.shape.page;
    if (is_page ? clerk_find(clerk, (page_words *)turn->words.items, request->may_answer)
                : clerk_rank(clerk, (answer_words *)turn->words.items, request->may_answer)) {
        send_answer(turn, request, type);
    } else if (!is_page) {
        request->rewritten = turn->rewritten.count;
        payload_write(type, turn->words.items, &turn->rewritten);
        request->rewritten_size = turn->rewritten.count - request->rewritten;
    }
}

/* Changes go first, so that the overlay is put in order only once. */
static void serve(desk_turn *turn)
{
    const table_shape *shape = &turn->desk->clerk.overlay.shape;
    bool is_clear = !routing_is_full(turn->world);
    size_t in_hand = 0;
    for (uint32_t index = 0; index < turn->requests.count && in_hand < MOST_BYTES_IN_HAND;
         index++) {
        open_request *request = &turn->requests.items[index];
        const schema_type *type = read_request(turn, &request->sent);
        if (!type) {
            request->is_answered = true;
            continue;
        }
        in_hand += type->root.words * sizeof(uint32_t);
        request->may_answer = is_clear;
        request->is_query =
            type == shape->page || ((answer_words *)turn->words.items)->action == ACTION_RANK;
        if (!request->is_query)
            act(turn, request);
        is_clear &= request->is_query || request->is_answered;
    }
    for (uint32_t index = 0; index < turn->requests.count; index++) {
        if (turn->requests.items[index].is_query)
            query(turn, &turn->requests.items[index]);
    }
}

static void put_off_the_rest(desk_turn *turn)
{
    throng_world *world = turn->world;
    table_desk *desk = turn->desk;
    bool is_given_up = world->tick - desk->heard_tick > world_ticks_in(world, PATIENCE_SECONDS);
    turn->bytes.count = 0;
    for (uint32_t index = 0; index < turn->requests.count; index++) {
        const open_request *request = &turn->requests.items[index];
        message sent = request->sent;
        if (request->rewritten_size)
            sent.body =
                cursor_over(turn->rewritten.items + request->rewritten, request->rewritten_size);
        if (!request->is_answered && is_given_up)
            refuse(world, &sent);
        else if (!request->is_answered)
            message_write(&turn->bytes, sent.route, sent.kind, sent.to, sent.from, sent.body);
    }
    if (turn->bytes.count)
        channels_send(&world->channels, world->self.id, bytes_of(&turn->bytes));
    else
        desk->heard_tick = world->tick;
}

static void hold_and_ask(desk_turn *turn)
{
    table_clerk *clerk = &turn->desk->clerk;
    buffer *out = &turn->bytes;
    if (turn->changes.count) {
        out->count = 0;
        message_write(out, ROUTE_SYSTEM, MESSAGE_ROWS, turn->desk->id, 0, bytes_of(&turn->changes));
        desks_hold(turn->world, 0, &(message){.whole = bytes_of(out)});
    }
    if (clerk->questions.count) {
        out->count = 0;
        put_u64(out, clerk->overlay.shape.id);
        put_bytes(out, clerk->questions.items, clerk->questions.count);
        desks_ask_porter(turn->world, turn->desk->id, MESSAGE_LOOKUP, bytes_of(out));
        clerk->questions.count = 0;
    }
}

static void take_turn(throng_world *world, table_desk *desk)
{
    desk_turn turn = {.world = world, .desk = desk};
    cursor rest = bytes_of(&desk->requests);
    for (message each; message_read(&rest, &each);)
        *ARRAY_PUSH(turn.requests) = (open_request){.sent = each};
    serve(&turn);
    put_off_the_rest(&turn);
    hold_and_ask(&turn);
    desk->requests.count = 0;
    free(turn.requests.items);
    free(turn.words.items);
    free(turn.changes.items);
    free(turn.bytes.items);
    free(turn.rewritten.items);
}

void tables_run(throng_world *world)
{
    for (uint32_t index = 0; index < world->table_desks.count; index++) {
        table_desk *desk = world->table_desks.items[index];
        desk_of(world, table_with_id(world->game->schema, desk->clerk.overlay.shape.id));
        clerk_begin_tick(&desk->clerk, world->tick);
        if (desk->requests.count)
            take_turn(world, desk);
        else
            desk->heard_tick = world->tick;
        /* Only now, so that the replies that came together with word of a save still serve. */
        clerk_note_stored(&desk->clerk, desk_counter_read(&world->records, DESK_STORED));
    }
}
