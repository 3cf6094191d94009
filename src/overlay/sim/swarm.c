#include "overlay/sim/swarm.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

throng_overlay_address swarm_address(uint32_t index)
{
    throng_overlay_address address = {.ip = {[10] = 0xff, [11] = 0xff}, .port = 1};
    memcpy(address.ip + 12, &index, sizeof index);
    return address;
}

uint32_t swarm_index_at(const throng_overlay_address *address)
{
    uint32_t index;
    memcpy(&index, address->ip + 12, sizeof index);
    return index;
}

const node *swarm_find(const swarm *self, const card *named)
{
    const node *found = &self->nodes[swarm_index_at(&named->address)];
    return found->peer && found->peer->id == named->id ? found : NULL;
}

void swarm_open(swarm *self, uint32_t count)
{
    self->random = random_stream(self->seed, 1);
    self->count = count;
    self->nodes = memory_new(count, sizeof *self->nodes);
    for (uint32_t index = 0; index < count; index++)
        self->nodes[index].swarm = self;
}

void swarm_close(swarm *self)
{
    for (uint32_t index = 0; index < self->count; index++)
        throng_overlay_destroy(self->nodes[index].peer);
    free(self->nodes);
    calendar_free(&self->calendar);
}

static uint32_t host_of(const swarm *self, uint32_t index)
{
    rng random = {.state = self->seed << 32 | index};
    return (uint32_t)random_below(&random, self->latency->hosts);
}

static void send_datagram(void *context, const throng_overlay_address *address,
                          const uint8_t *bytes, size_t size)
{
    const node *sender = context;
    swarm *self = sender->swarm;
    uint32_t from = sender - self->nodes;
    uint32_t to = swarm_index_at(address);
    self->datagrams_sent++;
    self->bytes_sent += size + SWARM_UDP_OVERHEAD_BYTES;
    if (self->overhear)
        self->overhear(self->context, from, to, bytes, size);
    if (to >= self->count || (self->broken && from % 2 != to % 2) ||
        (self->loss > 0 && random_chance(&self->random, self->loss)))
        return;
    const latency_matrix *latency = self->latency;
    uint32_t delay_ms =
        latency->one_way_ms[host_of(self, from) * latency->hosts + host_of(self, to)];
    event *arrival = calendar_add(&self->calendar, self->now_ms + delay_ms, size);
    arrival->from = from;
    arrival->to = to;
    memcpy(arrival->bytes, bytes, size);
}

static void deliver_message(void *context, const throng_overlay_message *message)
{
    const node *recipient = context;
    swarm *self = recipient->swarm;
    if (self->deliver)
        self->deliver(self->context, recipient - self->nodes, message);
}

void swarm_reschedule(swarm *self, uint32_t index)
{
    node *sleeper = &self->nodes[index];
    uint64_t due_ms = throng_overlay_due_ms(sleeper->peer);
    if (due_ms <= self->now_ms)
        due_ms = self->now_ms + 1;
    if (due_ms >= sleeper->wake_ms)
        return;
    sleeper->wake_ms = due_ms;
    calendar_add(&self->calendar, due_ms, 0)->to = index;
}

throng_overlay *swarm_start(swarm *self, uint32_t index, point place)
{
    node *started = &self->nodes[index];
    throng_overlay_options options = {
        .size = sizeof options,
        .shortcuts = self->shortcuts,
        .seed = random_next(&self->random),
        .key = "the simulated world's key",
        .world_size = self->world_size,
        .view = self->view,
        .x = place.x,
        .y = place.y,
        .send = send_datagram,
        .deliver = deliver_message,
        .context = started,
    };
    started->peer = throng_overlay_create(&options, self->now_ms, NULL);
    started->place = place;
    started->wake_ms = UINT64_MAX;
    swarm_reschedule(self, index);
    return started->peer;
}

void swarm_join(swarm *self, uint32_t index, uint32_t member)
{
    throng_overlay_address address = swarm_address(member);
    throng_overlay_join(self->nodes[index].peer, &address, self->now_ms);
    swarm_reschedule(self, index);
}

void swarm_stop(swarm *self, uint32_t index)
{
    self->map_bytes_of_stopped += self->nodes[index].peer->gossip.bytes_sent;
    throng_overlay_destroy(self->nodes[index].peer);
    self->nodes[index].peer = NULL;
}

void swarm_move(swarm *self, uint32_t index, point place)
{
    self->nodes[index].place = place;
    throng_overlay_move(self->nodes[index].peer, place.x, place.y, self->now_ms);
    swarm_reschedule(self, index);
}

static void handle_event(swarm *self, const event *due)
{
    node *target = &self->nodes[due->to];
    if (!target->peer)
        return;
    if (due->size > 0) {
        throng_overlay_address from = swarm_address(due->from);
        throng_overlay_receive(target->peer, &from, due->bytes, due->size, self->now_ms);
    } else if (target->wake_ms == self->now_ms) {
        target->wake_ms = UINT64_MAX;
        throng_overlay_update(target->peer, self->now_ms);
    }
    swarm_reschedule(self, due->to);
}

/* A large world does not fit in the cache, and each event leads through node, peer and contacts.
   Fetching each level for the whole batch lets those waits overlap. */
static void handle_batch(void *context, const event *const *batch, uint32_t count)
{
    swarm *self = context;
    for (uint32_t index = 0; index < count; index++) {
        const throng_overlay *peer = self->nodes[batch[index]->to].peer;
        for (size_t at = 0; peer && at < offsetof(throng_overlay, routing); at += CACHE_LINE)
            __builtin_prefetch((const char *)peer + at);
    }
    for (uint32_t index = 0; index < count; index++) {
        const throng_overlay *peer = self->nodes[batch[index]->to].peer;
        if (!peer)
            continue;
        __builtin_prefetch(&peer->membership.state);
        __builtin_prefetch(peer->contacts.ring.items);
        for (uint32_t at = 0; at < peer->contacts.ids.count; at += CACHE_LINE / sizeof(uint64_t))
            __builtin_prefetch(peer->contacts.ids.items + at);
    }
    for (uint32_t index = 0; index < count; index++)
        handle_event(self, batch[index]);
}

void swarm_run(swarm *self, uint32_t duration_ms)
{
    for (uint32_t passed_ms = 0; passed_ms < duration_ms; passed_ms++)
        calendar_run(&self->calendar, ++self->now_ms, handle_batch, self);
}

uint64_t swarm_map_bytes(const swarm *self)
{
    uint64_t bytes = self->map_bytes_of_stopped;
    for (uint32_t index = 0; index < self->count; index++)
        bytes += self->nodes[index].peer ? self->nodes[index].peer->gossip.bytes_sent : 0;
    return bytes;
}
