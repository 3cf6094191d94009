#include "model/wire/layout.h"

#include "base/random.h"
#include "model/wire/message.h"

#include <stdlib.h>

static void write_shard(const layout_shard *shard, buffer *out)
{
    put_varint(out, shard->id);
    put_varint(out, shard->epoch);
    put_u32(out, shard->node);
    put_u32(out, shard->mirror);
    put_u8(out, shard->role);
    put_u8(out, shard->closing);
    put_u8(out, shard->is_full);
    put_bytes(out, &shard->region, sizeof shard->region);
    put_varint(out, shard->instance);
    put_varint(out, shard->id_offset);
    put_varint(out, shard->id_count);
}

static void read_shard(cursor *in, uint8_t version, layout_shard *shard)
{
    shard->id = take_count(in, MIRROR_ADDRESS_BIT - 1);
    shard->epoch = take_count(in, UINT32_MAX);
    shard->node = take_u32(in);
    shard->mirror = take_u32(in);
    shard->role = take_count(in, SHARD_INSTANCE);
    shard->closing = take_u8(in);
    shard->is_full = take_u8(in);
    take_bytes(in, &shard->region, sizeof shard->region);
    shard->instance = take_varint(in);
    shard->id_offset = version >= 2 ? take_varint(in) : shard->id * ID_BLOCK;
    shard->id_count = version >= 2 ? take_varint(in) : ID_BLOCK;
    if (!shard->id || (shard->role == SHARD_INSTANCE) != (shard->instance != 0))
        cursor_fail(in);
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
    put_u32(out, plan->first_id_block);
    put_u32(out, plan->restored_shards);
    put_varint(out, plan->first_tick);
    put_varint(out, plan->next_id_offset);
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
    }
    put_varint(out, plan->culprits.count);
    for (uint32_t index = 0; index < plan->culprits.count; index++) {
        put_u32(out, plan->culprits.items[index].shard);
        put_u64(out, plan->culprits.items[index].entity);
        put_u64(out, plan->culprits.items[index].cause);
    }
    put_bytes(out, &plan->charter, sizeof plan->charter);
}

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
    plan->first_id_block = take_u32(in);
    plan->restored_shards = take_u32(in);
    if (version >= 2) {
        plan->first_tick = take_varint(in);
        plan->next_id_offset = take_varint(in);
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
    }
    for (uint32_t left = take_count(in, in->left); left; left--) {
        layout_culprit *culprit = ARRAY_PUSH(plan->culprits);
        culprit->shard = take_u32(in);
        culprit->entity = take_u64(in);
        culprit->cause = take_u64(in);
    }
    if (version >= 2 && in->left)
        take_bytes(in, &plan->charter, sizeof plan->charter);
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
    return home && home->role == SHARD_HOME && !home->closing &&
           plan->first_id_block <= UINT64_MAX / ID_BLOCK;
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

void layout_release(layout *plan)
{
    free(plan->shards.items);
    free(plan->nodes.items);
    free(plan->mirrors.items);
    free(plan->culprits.items);
    *plan = (layout){0};
}

#define DEFINE_FIND(name, type, array)                                                             \
    __typeof__(type) *name(const layout *plan, uint32_t id)                                        \
    {                                                                                              \
        for (uint32_t index = 0; index < plan->array.count; index++) {                             \
            if (plan->array.items[index].id == id)                                                 \
                return &plan->array.items[index];                                                  \
        }                                                                                          \
        return NULL;                                                                               \
    }
DEFINE_FIND(layout_find_shard, layout_shard, shards)
DEFINE_FIND(layout_find_node, layout_node, nodes)
DEFINE_FIND(layout_find_mirror, layout_mirror, mirrors)

uint64_t layout_ids_left(const layout *plan, const layout_shard *shard, throng_id last_id)
{
    throng_id id_floor = layout_id_floor(plan, shard);
    uint64_t used = last_id > id_floor ? last_id - id_floor : 0;
    return used < shard->id_count ? shard->id_count - used : 0;
}

uint64_t layout_claim(uint32_t shard, throng_id key)
{
    return random_mix(random_mix(key) + shard) | 1;
}

uint32_t layout_place(const layout *plan, throng_id instance, throng_vec3 position, throng_id key)
{
    uint32_t best = HOME_SHARD;
    uint64_t strongest = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *shard = &plan->shards.items[index];
        if (shard->role == SHARD_HOME || shard->closing || shard->instance != instance ||
            !rectangle_holds(shard->region, position) || layout_claim(shard->id, key) <= strongest)
            continue;
        best = shard->id;
        strongest = layout_claim(best, key);
    }
    return best;
}
