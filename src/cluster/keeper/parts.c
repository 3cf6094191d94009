#include "cluster/keeper/parts.h"

#include "model/entities/prefetch.h"

/* An entity's slot is twice the round in which it was last written, and this if it has changed. */
enum { HAS_CHANGED = 1 };
/* However little changes, a round takes no more saves than this. */
enum { MOST_SAVES_A_ROUND = 1000 };

static bool is_owned(const throng_entity *entity)
{
    return entity && entity->standing == ENTITY_FOLLOWED;
}

void part_note_changes(part_writer *writer, const entity_table *table)
{
    for (uint32_t index = 0; writer->chain.id && index < table->changed.count; index++) {
        throng_entity *entity = entity_in_turn(&table->changed, index);
        /* One that came and went between two saves is in no row. */
        bool is_unknown = !entity->slot && !is_owned(entity);
        if (!(entity->slot & HAS_CHANGED) && !is_unknown)
            *ARRAY_PUSH(writer->changed) = entity->id;
        entity->slot |= is_unknown ? 0 : HAS_CHANGED;
    }
}

typedef struct row_bytes {
    buffer all, one;
} row_bytes;

static void write_change(const part_writer *writer, throng_id id, throng_entity *entity,
                         row_bytes *out)
{
    out->one.count = 0;
    if (is_owned(entity))
        entity_write(entity, &out->one);
    if (entity)
        entity->slot = is_owned(entity) ? 2 * writer->round : 0;
    put_varint(&out->all, id);
    put_blob(&out->all, out->one.items, out->one.count);
}

static int compare_ids(const void *first, const void *second)
{
    throng_id a = *(const throng_id *)first;
    throng_id b = *(const throng_id *)second;
    return (a < b) - (a > b);
}

/* Neighbours by id are alike, and compress well. */
static void begin_round(part_writer *writer, const entity_table *table)
{
    writer->round++;
    writer->round_row = writer->chain.last + 1;
    TABLE_EACH (table, entity)
        *ARRAY_PUSH(writer->unstated) = entity->id;
    if (writer->unstated.count)
        qsort(writer->unstated.items, writer->unstated.count, sizeof(throng_id), compare_ids);
}

static void restate(part_writer *writer, const entity_table *table, uint32_t most, row_bytes *out)
{
    for (; writer->unstated.count; writer->unstated.count--) {
        throng_id id = writer->unstated.items[writer->unstated.count - 1];
        throng_entity *entity = table_find(table, id);
        if (!is_owned(entity) || entity->slot == 2 * writer->round)
            continue;
        if (!most)
            return;
        write_change(writer, id, entity, out);
        most--;
    }
    writer->chain.first = writer->round_row;
}

uint64_t part_write(part_writer *writer, const entity_table *table, store *kept, sql_value world)
{
    bool is_new = !writer->chain.id;
    if (!is_new && !writer->changed.count)
        return 0;
    if (is_new) {
        writer->chain = chain_begin(kept, world);
        TABLE_EACH (table, entity)
            entity->slot = 0;
    }
    if (!writer->unstated.count)
        begin_round(writer, table);
    row_bytes out = {0};
    for (uint32_t index = 0; index < writer->changed.count; index++) {
        throng_id id = writer->changed.items[index];
        write_change(writer, id, table_find(table, id), &out);
    }
    uint32_t most = writer->changed.count + table->by_id.count / MOST_SAVES_A_ROUND;
    restate(writer, table, is_new ? UINT32_MAX : most, &out);
    writer->changed.count = 0;
    uint64_t bytes =
        chain_append(kept, world, &writer->chain, cursor_over(out.all.items, out.all.count));
    free(out.all.items);
    free(out.one.items);
    return bytes;
}

void part_writer_release(part_writer *writer)
{
    free(writer->changed.items);
    free(writer->unstated.items);
    *writer = (part_writer){0};
}

bool part_read(cursor changes, entity_table *table)
{
    while (changes.left) {
        throng_id id = take_varint(&changes);
        cursor state = take_blob(&changes);
        if (changes.failed || (state.left && !table_read(table, id, state)))
            return false;
        if (!state.left && table_find(table, id))
            table_remove(table_find(table, id));
    }
    return true;
}
