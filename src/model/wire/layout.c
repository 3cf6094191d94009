#include "model/wire/layout.h"

#include "base/random.h"
#include "model/wire/message.h"

#include <stdlib.h>

void layout_release(layout *plan)
{
    free(plan->shards.items);
    free(plan->nodes.items);
    free(plan->mirrors.items);
    free(plan->restraints.items);
    free(plan->receipts.items);
    free(plan->keepers.items);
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

static const layout_receipt *find_receipt(const layout *plan, uint32_t shard, uint32_t source)
{
    for (uint32_t index = 0; index < plan->receipts.count; index++) {
        const layout_receipt *receipt = &plan->receipts.items[index];
        if (receipt->shard == shard && receipt->source == source)
            return receipt;
    }
    return NULL;
}

fault_restraint *layout_find_restraint(const layout *plan, uint64_t fault)
{
    for (uint32_t index = 0; index < plan->restraints.count; index++) {
        if (plan->restraints.items[index].fault == fault)
            return &plan->restraints.items[index];
    }
    return NULL;
}

const fault_restraint *layout_find_suspension(const layout *plan, uint32_t shard, uint32_t build)
{
    for (uint32_t index = 0; index < plan->restraints.count; index++) {
        const fault_restraint *each = &plan->restraints.items[index];
        if (each->measures & MEASURE_SUSPEND && each->shard == shard &&
            (!build || each->build == build))
            return each;
    }
    return NULL;
}

bool layout_has_receipts(const layout *plan, uint32_t shard)
{
    return find_receipt(plan, shard, 0);
}

uint32_t layout_batches_taken(const layout *plan, uint32_t shard, uint32_t source)
{
    const layout_receipt *receipt = find_receipt(plan, shard, source);
    return receipt ? receipt->taken : 0;
}

uint32_t layout_directory_of(const layout *plan, throng_id id)
{
    if (!plan->directories)
        return HOME_SHARD;
    return plan->first_directory + (uint32_t)(random_mix(id) % plan->directories);
}

bool layout_has_keeper(const layout *plan, uint32_t id)
{
    for (uint32_t index = 0; index < plan->keepers.count; index++) {
        if (plan->keepers.items[index] == id)
            return true;
    }
    return false;
}

uint32_t layout_porter_of(const layout *plan, throng_id desk)
{
    uint32_t count = plan->keepers.count;
    return porter_address(count ? plan->keepers.items[desk % count] : KEEPER_ADDRESS);
}

uint32_t layout_maker_of(const layout *plan, throng_id id)
{
    uint64_t offset = id - 1 - plan->first_id_block * ID_BLOCK;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *shard = &plan->shards.items[index];
        if (offset - shard->id_offset < shard->id_count ||
            (shard->former_id_offset && offset - shard->former_id_offset < shard->id_count))
            return shard->id;
    }
    return 0;
}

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

static uint32_t find_strongest(const layout *plan, throng_id instance, throng_vec3 position,
                               throng_id key)
{
    /* Home and the directory shards have empty regions. */
    uint32_t best = HOME_SHARD;
    uint64_t strongest = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *shard = &plan->shards.items[index];
        if (shard->closing || shard->instance != instance ||
            !rectangle_holds(shard->region, position) || layout_claim(shard->id, key) <= strongest)
            continue;
        best = shard->id;
        strongest = layout_claim(best, key);
    }
    return best;
}

uint32_t layout_sharer_of(const layout *plan, throng_id area)
{
    return find_strongest(plan, SHARED_AREAS, (throng_vec3){0}, area);
}

uint32_t layout_place(const layout *plan, throng_id instance, throng_vec3 position, throng_id key)
{
    uint32_t own = find_strongest(plan, instance, position, key);
    return own == HOME_SHARD && instance ? layout_sharer_of(plan, instance) : own;
}
