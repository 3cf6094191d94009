#include "model/wire/status.h"

#include "model/wire/message.h"

#include <stdlib.h>

enum { STATUS_VERSION = 2 };

void tick_stats_add(tick_stats *stats, uint64_t took_us, uint64_t cpu_us, bool late)
{
    duration_histogram_add(&stats->wall, took_us);
    stats->late += late;
    stats->cpu_us += cpu_us;
}

static void write_shard(const shard_status *shard, buffer *out)
{
    put_u32(out, shard->id);
    put_u32(out, shard->epoch);
    put_u8(out, shard->running);
    put_u8(out, shard->closed);
    put_u8(out, shard->has_state);
    put_u8(out, shard->is_fenced);
    put_varint(out, shard->void_mark);
    put_varint(out, shard->tick);
    put_varint(out, shard->revision);
    put_u32(out, shard->entities);
    put_u32(out, shard->players);
    put_u32(out, shard->connected);
    put_varint(out, shard->first_cell);
    put_varint(out, shard->cell_count);
    put_u32(out, shard->instances);
    put_varint(out, shard->busiest);
    put_f32(out, shard->busiest_share);
    put_u8(out, shard->has_lost_purpose);
    put_u64(out, shard->last_id);
    put_u64(out, shard->handoffs);
    put_u64(out, shard->bytes_appended);
    put_bytes(out, &shard->ticks, sizeof shard->ticks);
}

static void read_shard(cursor *in, uint32_t cells, shard_status *shard)
{
    shard->id = take_u32(in);
    shard->epoch = take_u32(in);
    shard->running = take_u8(in);
    shard->closed = take_u8(in);
    shard->has_state = take_u8(in);
    shard->is_fenced = take_u8(in);
    shard->void_mark = take_varint(in);
    shard->tick = take_varint(in);
    shard->revision = take_varint(in);
    shard->entities = take_u32(in);
    shard->players = take_u32(in);
    shard->connected = take_u32(in);
    shard->first_cell = take_count(in, cells);
    shard->cell_count = take_count(in, cells - shard->first_cell);
    shard->instances = take_u32(in);
    shard->busiest = take_varint(in);
    shard->busiest_share = take_f32(in);
    shard->has_lost_purpose = take_u8(in);
    shard->last_id = take_u64(in);
    shard->handoffs = take_u64(in);
    shard->bytes_appended = take_u64(in);
    take_bytes(in, &shard->ticks, sizeof shard->ticks);
}

static void write_custody(const process_status *status, buffer *out)
{
    put_u64(out, status->nonce);
    put_varint(out, status->revision);
    put_blob(out, status->kept.items, status->kept.count * sizeof(kept_shard));
    put_varint(out, status->receipts.count);
    for (uint32_t index = 0; index < status->receipts.count; index++) {
        put_u32(out, status->receipts.items[index].shard);
        put_u32(out, status->receipts.items[index].source);
        put_u32(out, status->receipts.items[index].taken);
    }
}

static void read_custody(cursor *in, process_status *status)
{
    status->nonce = take_u64(in);
    status->revision = take_varint(in);
    for (cursor kept = take_blob(in); kept.left;)
        take_bytes(&kept, ARRAY_PUSH(status->kept), sizeof(kept_shard));
    for (uint32_t left = take_count(in, in->left); left; left--) {
        layout_receipt *receipt = ARRAY_PUSH(status->receipts);
        receipt->shard = take_u32(in);
        receipt->source = take_u32(in);
        receipt->taken = take_u32(in);
    }
}

void status_write(const process_status *status, buffer *out)
{
    uint32_t start = message_begin(out, ROUTE_DIRECT, MESSAGE_STATUS, DIRECTOR_ADDRESS, 0);
    put_u8(out, STATUS_VERSION);
    put_u8(out, status->role);
    put_u32(out, status->id);
    put_u32(out, status->pid);
    put_text(out, status->host);
    put_u32(out, status->build);
    put_u32(out, status->tag);
    put_text(out, status->region);
    put_bytes(out, &status->usage, sizeof status->usage);
    put_u64(out, status->world_us);
    put_u64(out, status->release.running);
    put_u64(out, status->release.next);
    put_text(out, status->release.refusal);
    write_custody(status, out);
    put_blob(out, status->cells.items, status->cells.count * sizeof(cell_count));
    put_varint(out, status->shards.count);
    for (uint32_t index = 0; index < status->shards.count; index++)
        write_shard(&status->shards.items[index], out);
    if (status->role == PROCESS_MIRROR) {
        put_bytes(out, &status->udp, sizeof status->udp);
        put_bytes(out, &status->http, sizeof status->http);
        put_text(out, status->public_host);
        put_u8(out, status->secure);
        put_u32(out, status->players);
        put_u32(out, status->streams);
        put_bytes(out, &status->beats, sizeof status->beats);
        put_bytes(out, &status->quality, sizeof status->quality);
        put_bytes(out, status->counters, sizeof status->counters);
    }
    message_end(out, start);
}

bool status_read(cursor in, process_status *status)
{
    if (take_u8(&in) != STATUS_VERSION)
        return false;
    status->role = take_count(&in, PROCESS_KEEPER);
    status->id = take_u32(&in);
    status->pid = take_u32(&in);
    take_text(&in, status->host, sizeof status->host);
    status->build = take_u32(&in);
    status->tag = take_u32(&in);
    take_text(&in, status->region, sizeof status->region);
    take_bytes(&in, &status->usage, sizeof status->usage);
    status->world_us = take_u64(&in);
    status->release.running = take_u64(&in);
    status->release.next = take_u64(&in);
    take_text(&in, status->release.refusal, sizeof status->release.refusal);
    read_custody(&in, status);
    for (cursor cells = take_blob(&in); cells.left;) {
        cell_count *each = ARRAY_PUSH(status->cells);
        take_bytes(&cells, each, sizeof *each);
        each->cell %= WORLD_CELLS * WORLD_CELLS;
    }
    for (uint32_t left = take_count(&in, in.left); left; left--)
        read_shard(&in, status->cells.count, ARRAY_PUSH(status->shards));
    if (status->role == PROCESS_MIRROR) {
        take_bytes(&in, &status->udp, sizeof status->udp);
        take_bytes(&in, &status->http, sizeof status->http);
        take_text(&in, status->public_host, sizeof status->public_host);
        status->secure = take_u8(&in);
        status->players = take_u32(&in);
        status->streams = take_u32(&in);
        take_bytes(&in, &status->beats, sizeof status->beats);
        take_bytes(&in, &status->quality, sizeof status->quality);
        take_bytes(&in, status->counters, sizeof status->counters);
    }
    return !in.failed && status->id;
}

void status_release(process_status *status)
{
    free(status->shards.items);
    free(status->kept.items);
    free(status->receipts.items);
    free(status->cells.items);
    *status = (process_status){0};
}
