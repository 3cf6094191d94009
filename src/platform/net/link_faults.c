#include "platform/net/link_faults.h"

#include <stdlib.h>

bool payload_queue_send(payload_queue *queue, const link_faults *link, rng *random, uint64_t now_us,
                        payload_receiver *arrive, void *to, cursor payload)
{
    if (link->loss > 0 && random_chance(random, link->loss))
        return false;
    uint32_t least_us = link->least_delay_us;
    uint32_t spread_us = link->most_delay_us > least_us ? link->most_delay_us - least_us : 0;
    do {
        uint64_t due_us = now_us + least_us + random_below(random, spread_us + 1);
        const payload_in_flight *last = queue->count ? &queue->items[queue->count - 1] : NULL;
        if (link->keeps_bursts && last && last->to == to && last->arrive == arrive &&
            last->due_us > due_us)
            due_us = last->due_us;
        payload_in_flight *flying = ARRAY_PUSH(*queue);
        *flying = (payload_in_flight){due_us, arrive, to};
        put_bytes(&flying->bytes, payload.at, payload.left);
    } while (random_chance(random, link->duplication));
    return true;
}

void payload_queue_deliver(payload_queue *queue, uint64_t now_us)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < queue->count; index++) {
        payload_in_flight flying = queue->items[index];
        if (flying.due_us > now_us) {
            queue->items[kept++] = flying;
            continue;
        }
        if (flying.to)
            flying.arrive(flying.to, flying.bytes.items, flying.bytes.count);
        free(flying.bytes.items);
    }
    queue->count = kept;
}

void payload_queue_forget(payload_queue *queue, const void *to)
{
    for (uint32_t index = 0; index < queue->count; index++) {
        if (queue->items[index].to == to)
            queue->items[index].to = NULL;
    }
}

void payload_queue_release(payload_queue *queue)
{
    for (uint32_t index = 0; index < queue->count; index++)
        free(queue->items[index].bytes.items);
    free(queue->items);
    *queue = (payload_queue){0};
}
