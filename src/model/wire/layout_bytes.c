/* A layout as a frame of the director's stream. */
#include "model/wire/layout.h"
#include "model/wire/message.h"

static void write_custody(const shard_custody *custody, buffer *out)
{
    put_varint(out, custody->holder_count);
    put_bytes(out, custody->holders, custody->holder_count * sizeof(shard_holder));
    put_u8(out, custody->is_new);
    put_varint(out, custody->mark);
    put_varint(out, custody->opens_epoch);
    put_varint(out, custody->from_epoch);
}

static shard_custody read_custody(cursor *in)
{
    shard_custody custody = {.holder_count = take_count(in, MOST_HOLDERS)};
    take_bytes(in, custody.holders, custody.holder_count * sizeof(shard_holder));
    custody.is_new = take_u8(in);
    custody.mark = take_varint(in);
    custody.opens_epoch = take_count(in, UINT32_MAX);
    custody.from_epoch = take_count(in, UINT32_MAX);
    return custody;
}

static void write_shard(const layout_shard *shard, buffer *out)
{
    put_varint(out, shard->id);
    put_varint(out, shard->epoch);
    put_u32(out, shard->node);
    put_u8(out, shard->role);
    put_u8(out, shard->closing);
    put_u8(out, shard->is_full);
    put_bytes(out, &shard->region, sizeof shard->region);
    put_varint(out, shard->instance);
    put_varint(out, shard->id_offset);
    put_varint(out, shard->id_count);
    put_varint(out, shard->former_id_offset);
    write_custody(&shard->custody, out);
}

static void read_shard(cursor *in, uint8_t version, layout_shard *shard)
{
    shard->id = take_count(in, MIRROR_ADDRESS_BIT - 1);
    shard->epoch = take_count(in, UINT32_MAX);
    shard->node = take_u32(in);
    take_span(in, version >= 2 ? 0 : sizeof(uint32_t));
    shard->role = take_count(in, SHARD_DIRECTORY);
    shard->closing = take_u8(in);
    shard->is_full = take_u8(in);
    take_bytes(in, &shard->region, sizeof shard->region);
    shard->instance = take_varint(in);
    shard->id_offset = version >= 2 ? take_varint(in) : shard->id * ID_BLOCK;
    shard->id_count = version >= 2 ? take_varint(in) : ID_BLOCK;
    shard->former_id_offset = version >= 2 ? take_varint(in) : 0;
    shard->custody = version >= 2 ? read_custody(in) : (shard_custody){0};
    bool is_lasting = shard->role == SHARD_ZONE && instance_is_lasting(shard->instance);
    if (!shard->id || (shard->role == SHARD_INSTANCE || is_lasting) != (shard->instance != 0))
        cursor_fail(in);
}

static void write_post(const layout *plan, buffer *out)
{
    put_varint(out, plan->revision);
    put_varint(out, plan->first_directory);
    put_varint(out, plan->directories);
    put_varint(out, plan->closed_tick);
    put_blob(out, plan->keepers.items, plan->keepers.count * sizeof(uint32_t));
    put_varint(out, plan->receipts.count);
    for (uint32_t index = 0; index < plan->receipts.count; index++) {
        const layout_receipt *receipt = &plan->receipts.items[index];
        put_varint(out, receipt->shard);
        put_varint(out, receipt->source);
        put_varint(out, receipt->taken);
        put_varint(out, receipt->revision);
    }
}

static void read_post(cursor *in, layout *plan)
{
    plan->revision = take_varint(in);
    plan->first_directory = take_count(in, LAYOUT_MAX_SHARDS);
    plan->directories = take_count(in, LAYOUT_MAX_SHARDS);
    plan->closed_tick = take_varint(in);
    for (cursor keepers = take_blob(in); keepers.left;)
        *ARRAY_PUSH(plan->keepers) = take_u32(&keepers) | KEEPER_ADDRESS;
    for (uint32_t left = take_count(in, in->left); left; left--) {
        layout_receipt *receipt = ARRAY_PUSH(plan->receipts);
        receipt->shard = take_count(in, UINT32_MAX);
        receipt->source = take_count(in, UINT32_MAX);
        receipt->taken = take_count(in, UINT32_MAX);
        receipt->revision = take_varint(in);
    }
}

void layout_write(const layout *plan, const heartbeat *pulse, buffer *out)
{
    put_u8(out, LAYOUT_VERSION);
    put_u64(out, pulse ? pulse->epoch : 0);
    put_u64(out, pulse ? pulse->world_us : 0);
    if (!plan)
        return;
    put_u64(out, plan->identity);
    put_text(out, plan->name);
    put_u64(out, plan->nonce);
    put_u64(out, plan->seed);
    put_u32(out, plan->game_hash);
    put_u32(out, plan->last_shard);
    put_u64(out, plan->run);
    put_u64(out, plan->basis);
    put_u64(out, plan->basis_run);
    put_u32(out, plan->first_id_block);
    put_u32(out, plan->is_restored);
    put_varint(out, plan->first_tick);
    put_varint(out, plan->next_id_offset);
    write_post(plan, out);
    put_bytes(out, plan->key_digest, sizeof plan->key_digest);
    put_text(out, plan->folder);
    put_text(out, plan->settings);
    put_varint(out, plan->shards.count);
    for (uint32_t index = 0; index < plan->shards.count; index++)
        write_shard(&plan->shards.items[index], out);
    put_varint(out, plan->nodes.count);
    for (uint32_t index = 0; index < plan->nodes.count; index++) {
        put_u32(out, plan->nodes.items[index].id);
        put_u8(out, plan->nodes.items[index].draining);
    }
    put_varint(out, plan->mirrors.count);
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        const layout_mirror *mirror = &plan->mirrors.items[index];
        put_u32(out, mirror->id);
        put_u8(out, mirror->draining);
        put_u8(out, mirror->silent);
        put_u8(out, mirror->crowded);
        put_bytes(out, &mirror->udp, sizeof mirror->udp);
        put_bytes(out, &mirror->http, sizeof mirror->http);
        put_text(out, mirror->public_host);
        put_u8(out, mirror->secure);
        put_text(out, mirror->region);
        put_u32(out, mirror->refuge);
        put_u32(out, mirror->quota);
        put_varint(out, mirror->first_spot);
    }
    put_varint(out, plan->restraints.count);
    put_bytes(out, plan->restraints.items, plan->restraints.count * sizeof(fault_restraint));
    put_u32(out, plan->build);
    put_bytes(out, &plan->charter, sizeof plan->charter);
    put_u64(out, (uint64_t)plan->calendar_us);
    put_bytes(out, &plan->releases, sizeof plan->releases);
}

enum { FIRST_RESTRAINT_BYTES = 20 };

/* Crash files hold layouts, so every version is read. */
static void read_body(cursor *in, uint8_t version, layout *plan)
{
    if (version >= 2) {
        plan->identity = take_u64(in);
        take_text(in, plan->name, sizeof plan->name);
    }
    plan->nonce = take_u64(in);
    plan->seed = take_u64(in);
    plan->game_hash = take_u32(in);
    plan->last_shard = take_u32(in);
    plan->run = take_u64(in);
    plan->basis = take_u64(in);
    plan->basis_run = version >= 2 ? take_u64(in) : 0;
    plan->first_id_block = take_u32(in);
    plan->is_restored = take_u32(in);
    if (version >= 2) {
        plan->first_tick = take_varint(in);
        plan->next_id_offset = take_varint(in);
        read_post(in, plan);
    }
    take_bytes(in, plan->key_digest, sizeof plan->key_digest);
    take_text(in, plan->folder, sizeof plan->folder);
    take_text(in, plan->settings, sizeof plan->settings);
    for (uint32_t left = take_count(in, in->left); left; left--)
        read_shard(in, version, ARRAY_PUSH(plan->shards));
    for (uint32_t left = take_count(in, in->left); left; left--) {
        layout_node *node = ARRAY_PUSH(plan->nodes);
        node->id = take_u32(in);
        node->draining = take_u8(in);
    }
    for (uint32_t left = take_count(in, in->left); left; left--) {
        layout_mirror *mirror = ARRAY_PUSH(plan->mirrors);
        mirror->id = take_u32(in);
        mirror->draining = take_u8(in);
        mirror->silent = version >= 2 && take_u8(in);
        mirror->crowded = take_u8(in);
        take_bytes(in, &mirror->udp, sizeof mirror->udp);
        take_bytes(in, &mirror->http, sizeof mirror->http);
        take_text(in, mirror->public_host, sizeof mirror->public_host);
        mirror->secure = take_u8(in);
        take_text(in, mirror->region, sizeof mirror->region);
        mirror->refuge = take_u32(in);
        mirror->quota = take_u32(in);
        mirror->first_spot = version >= 2 ? take_varint(in) : 0;
    }
    for (uint32_t left = take_count(in, in->left); left && !in->failed; left--) {
        if (version >= 2)
            take_bytes(in, ARRAY_PUSH(plan->restraints), sizeof(fault_restraint));
        else
            take_span(in, FIRST_RESTRAINT_BYTES);
    }
    if (version >= 2) {
        plan->build = take_u32(in);
        take_bytes(in, &plan->charter, sizeof plan->charter);
        plan->calendar_us = (int64_t)take_u64(in);
        take_bytes(in, &plan->releases, sizeof plan->releases);
    }
}

/* What the roles assert of a layout. */
static bool is_sound(const layout *plan)
{
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *shard = &plan->shards.items[index];
        if (shard->id_count > UINT64_MAX - layout_id_floor(plan, shard))
            return false;
    }
    const layout_shard *home = layout_find_shard(plan, HOME_SHARD);
    return (plan->first_directory || !plan->directories) && home && home->role == SHARD_HOME &&
           !home->closing && plan->first_id_block <= UINT64_MAX / ID_BLOCK;
}

bool layout_read(cursor in, layout *plan, heartbeat *pulse)
{
    uint8_t version = take_u8(&in);
    heartbeat head = {.epoch = take_u64(&in)};
    if (version >= 2)
        head.world_us = take_u64(&in);
    if (in.failed || version < 1 || version > LAYOUT_VERSION)
        return false;
    if (pulse)
        *pulse = head;
    layout read = {0};
    read_body(&in, version, &read);
    if (!is_sound(&read))
        cursor_fail(&in);
    layout_release(in.failed ? &read : plan);
    if (!in.failed)
        *plan = read;
    return !in.failed;
}
