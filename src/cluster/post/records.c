#include "cluster/post/records.h"

#include <stdlib.h>

static void write_change(record_op op, record_kind kind, uint64_t key, cursor bytes, buffer *out)
{
    if (!out)
        return;
    put_u8(out, kind * RECORD_OP_COUNT + op);
    put_varint(out, key);
    if (op != RECORD_ERASE)
        put_blob(out, bytes.at, bytes.left);
}

cursor records_get(const post_records *records, record_kind kind, uint64_t key)
{
    const buffer *record = id_map_get(&records->by_key[kind], key);
    return record ? cursor_over(record->items, record->count) : (cursor){0};
}

cursor records_read(const post_records *records, record_kind kind, uint64_t key, void *head,
                    size_t size)
{
    cursor rest = records_get(records, kind, key);
    take_bytes(&rest, head, size);
    return rest;
}

void records_put(post_records *records, record_kind kind, uint64_t key, cursor bytes)
{
    buffer *record = id_map_get(&records->by_key[kind], key);
    if (!record) {
        record = memory_new(1, sizeof *record);
        id_map_put(&records->by_key[kind], key, record);
    }
    records->bytes[kind] -= record->count;
    records->bytes[kind] += bytes.left;
    record->count = 0;
    put_bytes(record, bytes.at, bytes.left);
    write_change(RECORD_PUT, kind, key, bytes, records->journal);
}

void records_extend(post_records *records, record_kind kind, uint64_t key, cursor bytes)
{
    buffer *record = id_map_get(&records->by_key[kind], key);
    if (!record)
        return;
    records->bytes[kind] += bytes.left;
    put_bytes(record, bytes.at, bytes.left);
    write_change(RECORD_EXTEND, kind, key, bytes, records->journal);
}

static void free_record(buffer *record)
{
    if (record)
        free(record->items);
    free(record);
}

void records_erase(post_records *records, record_kind kind, uint64_t key)
{
    buffer *record = id_map_get(&records->by_key[kind], key);
    if (!record)
        return;
    records->bytes[kind] -= record->count;
    id_map_remove(&records->by_key[kind], key);
    free_record(record);
    write_change(RECORD_ERASE, kind, key, (cursor){0}, records->journal);
}

void records_state(record_kind kind, uint64_t key, cursor bytes, buffer *out)
{
    write_change(RECORD_PUT, kind, key, bytes, out);
}

bool records_read_change(cursor *changes, record_change *change)
{
    uint8_t code = take_u8(changes);
    change->op = code % RECORD_OP_COUNT;
    change->kind = code / RECORD_OP_COUNT;
    change->key = take_varint(changes);
    change->bytes = change->op == RECORD_ERASE ? (cursor){0} : take_blob(changes);
    return !changes->failed && change->kind < RECORD_KIND_COUNT && change->key;
}

void records_apply(post_records *records, cursor changes)
{
    for (record_change each; records_read_change(&changes, &each);) {
        if (records->ignored >> each.kind & 1)
            continue;
        if (each.op == RECORD_PUT)
            records_put(records, each.kind, each.key, each.bytes);
        else if (each.op == RECORD_EXTEND)
            records_extend(records, each.kind, each.key, each.bytes);
        else
            records_erase(records, each.kind, each.key);
    }
}

void records_release(post_records *records)
{
    for (record_kind kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        for (uint32_t slot = 0; slot < records->by_key[kind].capacity; slot++)
            free_record(records->by_key[kind].entries[slot].value);
        free(records->by_key[kind].entries);
    }
    *records = (post_records){.ignored = records->ignored};
}
