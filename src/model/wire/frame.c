#include "model/wire/frame.h"

#include "model/wire/patch.h"

#include <stdlib.h>

typedef struct square_changes {
    frame_part part;
    frame_square square;
    buffer bytes;
    throng_id last_id;
} square_changes;

static buffer *add_change(buffer *out, throng_id *last_id, frame_op op, throng_id id)
{
    uint64_t step = id - *last_id;
    *last_id = id;
    put_u8(out, op);
    put_varint(out, step << 1 ^ -(step >> 63));
    return out;
}

buffer *frame_add(frame_writer *writer, frame_part part, frame_op op, throng_id id)
{
    return add_change(&writer->parts[part], &writer->last_ids[part], op, id);
}

static uint64_t key_of(frame_part part, frame_square square)
{
    return frame_square_key(square) * PART_COUNT + part;
}

buffer *frame_add_in(frame_writer *writer, frame_part part, frame_square square, frame_op op,
                     throng_id id)
{
    square_changes *changes = id_map_get(&writer->by_square, key_of(part, square));
    if (!changes) {
        changes = memory_new(1, sizeof *changes);
        *changes = (square_changes){.part = part, .square = square};
        *ARRAY_PUSH(writer->squares) = changes;
        id_map_put(&writer->by_square, key_of(part, square), changes);
    }
    return add_change(&changes->bytes, &changes->last_id, op, id);
}

static void free_square(square_changes *changes)
{
    free(changes->bytes.items);
    free(changes);
}

/* A square keeps its room for as long as every frame has something for it. */
void frame_end_squares(frame_writer *writer)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < writer->squares.count; index++) {
        square_changes *changes = writer->squares.items[index];
        if (!changes->bytes.count) {
            id_map_remove(&writer->by_square, key_of(changes->part, changes->square));
            free_square(changes);
            continue;
        }
        buffer *out = frame_add(writer, changes->part, OP_SQUARE, 0);
        put_varint(out, zigzag(changes->square.column));
        put_varint(out, zigzag(changes->square.row));
        put_blob(out, changes->bytes.items, changes->bytes.count);
        changes->bytes.count = 0;
        changes->last_id = 0;
        writer->squares.items[kept++] = changes;
    }
    writer->squares.count = kept;
}

size_t frame_writer_size(const frame_writer *writer)
{
    size_t size = writer->records.count + writer->stated_squares.count;
    for (int part = 0; part < PART_COUNT; part++)
        size += writer->parts[part].count;
    return size;
}

void frame_finish(frame_writer *writer, const frame_head *head, buffer *out)
{
    buffer_room(out, frame_writer_size(writer) + 80);
    put_u8(out, FRAME_VERSION);
    put_varint(out, head->tick);
    put_varint(out, head->last_id);
    put_varint(out, head->last_ticket);
    for (int part = 0; part < PART_COUNT; part++) {
        put_blob(out, writer->parts[part].items, writer->parts[part].count);
        writer->parts[part].count = 0;
        writer->last_ids[part] = 0;
    }
    put_varint(out, head->revision);
    put_u8(out, head->is_held_up);
    put_blob(out, writer->records.items, writer->records.count);
    writer->records.count = 0;
    put_varint(out, head->generation);
    if (writer->stated_squares.count)
        put_blob(out, writer->stated_squares.items, writer->stated_squares.count);
    writer->stated_squares.count = 0;
}

void frame_writer_release(frame_writer *writer)
{
    for (int part = 0; part < PART_COUNT; part++)
        free(writer->parts[part].items);
    for (uint32_t index = 0; index < writer->squares.count; index++)
        free_square(writer->squares.items[index]);
    free(writer->squares.items);
    free(writer->by_square.entries);
    free(writer->records.items);
    free(writer->stated_squares.items);
}

bool frame_read(cursor in, frame *result)
{
    size_t size = in.left;
    if (take_u8(&in) != FRAME_VERSION)
        return false;
    result->head.tick = take_varint(&in);
    result->head.last_id = take_varint(&in);
    result->head.last_ticket = (uint32_t)take_varint(&in);
    for (int part = 0; part < PART_COUNT; part++)
        result->parts[part] = take_blob(&in);
    result->parts_end = (uint32_t)(size - in.left);
    result->head.revision = in.left ? take_varint(&in) : 0;
    result->head.is_held_up = in.left && take_u8(&in);
    result->records = in.left ? take_blob(&in) : (cursor){0};
    result->head.generation = in.left ? take_count(&in, UINT32_MAX) : 0;
    result->stated_squares = in.left ? take_blob(&in) : (cursor){0};
    return !in.failed;
}

static void skip_operands(cursor *in, frame_op op)
{
    if (op == OP_PATCH) {
        patch_skip(in);
        return;
    }
    if (op == OP_ATTACH || op == OP_DETACH)
        take_u8(in);
    take_varint(in);
    if (op == OP_SQUARE)
        take_varint(in);
    if (op == OP_WHOLE || op == OP_ATTACH || op == OP_SQUARE)
        take_blob(in);
}

bool frame_take_change(cursor *part, frame_change *change)
{
    cursor in = *part;
    change->op = take_u8(&in);
    uint64_t step = take_varint(&in);
    change->id += (step >> 1) ^ -(step & 1);
    cursor operands = in;
    skip_operands(&in, change->op);
    change->operands = cursor_over(operands.at, operands.left - in.left);
    *part = in;
    return !in.failed && change->op <= OP_SQUARE;
}

void nearby_event_write(buffer *out, const nearby_event *event)
{
    put_varint(out, event->instance);
    put_bytes(out, &event->position, sizeof event->position);
    put_f32(out, event->radius);
    put_varint(out, event->audience_count);
    put_bytes(out, event->audiences, event->audience_count * sizeof(audience));
    put_blob(out, event->payload.at, event->payload.left);
}

bool nearby_event_read(cursor *in, nearby_event *event)
{
    event->instance = take_varint(in);
    take_bytes(in, &event->position, sizeof event->position);
    event->radius = take_f32(in);
    event->audience_count = take_count(in, COUNT_OF(event->audiences));
    take_bytes(in, event->audiences, event->audience_count * sizeof(audience));
    event->payload = take_blob(in);
    /* Mirrors square these. */
    if (!isfinite(throng_vec3_dot(event->position, event->position)) ||
        !isfinite(event->radius * event->radius) || event->radius < 0)
        cursor_fail(in);
    return !in->failed;
}
