#include "server/bad_link.h"

#include "base/clock.h"

#include <stdlib.h>

struct bad_link {
    uv_timer_t timer; /* First, so that the handle is the link. */
    link_faults each_way;
    rng random;
    payload_queue flying;
};

static void on_timer(uv_timer_t *timer)
{
    payload_queue_deliver(&((bad_link *)timer)->flying, clock_monotonic_us());
}

bad_link *bad_link_open(uv_loop_t *loop, const link_faults *each_way, uint64_t seed)
{
    if (!link_has_faults(each_way))
        return NULL;
    bad_link *link = memory_new(1, sizeof *link);
    link->each_way = *each_way;
    link->random = random_stream(seed, 0);
    uv_timer_init(loop, &link->timer);
    uv_timer_start(&link->timer, on_timer, 1, 1);
    return link;
}

static void on_closed(uv_handle_t *handle)
{
    payload_queue_release(&((bad_link *)handle)->flying);
    free(handle);
}

void bad_link_close(bad_link *link)
{
    if (link)
        uv_close((uv_handle_t *)&link->timer, on_closed);
}

void bad_link_carry(bad_link *link, payload_receiver *arrive, void *to, const uint8_t *payload,
                    size_t size)
{
    if (link)
        payload_queue_send(&link->flying, &link->each_way, &link->random, clock_monotonic_us(),
                           arrive, to, cursor_over(payload, size));
    else
        arrive(to, payload, size);
}

void bad_link_forget(bad_link *link, const void *to)
{
    if (link)
        payload_queue_forget(&link->flying, to);
}
