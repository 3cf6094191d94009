/* A shard that has closed leaves the layout, and leaves receipts there. Its senders learn from
   those which of their batches to take back. */
#include "cluster/director/state.h"

/* Its stream goes once the next layout is in the log. */
static void spend(throng_director *director, uint32_t shard)
{
    *ARRAY_PUSH(director->spent) =
        (spent_stream){.id = shard, .frame_number = director->written + 1};
}

void closing_take_over(throng_director *director)
{
    const layout *plan = &director->plan;
    for (uint32_t index = 0; index < plan->receipts.count; index++) {
        uint32_t shard = plan->receipts.items[index].shard;
        if (!index || shard != plan->receipts.items[index - 1].shard)
            spend(director, shard);
    }
}

static void retire(throng_director *director, const layout_shard *shard, const shard_status *status)
{
    layout *plan = &director->plan;
    uint64_t revision = plan->revision + 1;
    *ARRAY_PUSH(plan->receipts) = (layout_receipt){.shard = shard->id, .revision = revision};
    const process_status *node = director_status_of(director, shard->node);
    for (uint32_t index = 0; index < node->receipts.count; index++) {
        layout_receipt receipt = node->receipts.items[index];
        receipt.revision = revision;
        if (receipt.shard == shard->id)
            *ARRAY_PUSH(plan->receipts) = receipt;
    }
    plan->closed_tick = MAX(plan->closed_tick, status->tick);
    spend(director, shard->id);
    director->changed = true;
}

/* This needs no layout of its own. */
static void drop_seen_receipts(throng_director *director)
{
    layout *plan = &director->plan;
    uint64_t seen = plan->revision;
    for (uint32_t index = 0; plan->receipts.count && index < plan->shards.count; index++) {
        const shard_status *status = director_shard_status(director, &plan->shards.items[index]);
        seen = MIN(seen, status ? status->revision : 0);
    }
    uint32_t kept = 0;
    for (uint32_t index = 0; index < plan->receipts.count; index++) {
        if (plan->receipts.items[index].revision > seen)
            plan->receipts.items[kept++] = plan->receipts.items[index];
    }
    plan->receipts.count = kept;
}

void closing_review(throng_director *director)
{
    layout *plan = &director->plan;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *shard = &plan->shards.items[index];
        const shard_status *status = shard->closing ? director_shard_status(director, shard) : NULL;
        if (status && status->closed)
            retire(director, shard, status);
        else
            plan->shards.items[kept++] = *shard;
    }
    plan->shards.count = kept;
    drop_seen_receipts(director);
}

void closing_remove_streams(throng_director *director)
{
    log_link *link = director->options.link;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < director->spent.count; index++) {
        spent_stream stream = director->spent.items[index];
        if (stream.frame_number <= director->accepted)
            link->log->remove(link, stream.id, UINT32_MAX);
        else
            director->spent.items[kept++] = stream;
    }
    director->spent.count = kept;
}
