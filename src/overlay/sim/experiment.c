#include "overlay/sim/experiment.h"

#include "overlay/sim/truth.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS_PER_SECOND = 1000 / POPULATION_STEP_MS,
    STEPS_PER_LOOK = 5,
    MAX_DRAIN_S = 30,
    MAX_REPAIR_S = 60,
};

/* A route's payload. */
typedef struct journey {
    uint32_t number;
    uint32_t sent_ms;
    point target;
} journey;

typedef struct experiment {
    const scenario *plan;
    const experiment_hooks *hooks;
    population world;
    truth truth;
    bool truth_stale;
    rng random;
    uint32_t sent;
    bool *ended; /* For each route. */
    uint32_t ended_count, arrived, arrived_exactly;
    uint64_t hops, latency_ms;
    uint64_t looks, failed_looks;
} experiment;

static truth *current_truth(experiment *self)
{
    if (self->truth_stale)
        truth_rebuild(&self->truth, &self->world.swarm);
    self->truth_stale = false;
    return &self->truth;
}

static double distance_to(const swarm *network, uint32_t index, point target)
{
    return hypot(network->nodes[index].place.x - target.x,
                 network->nodes[index].place.y - target.y);
}

static void judge_arrival(void *context, uint32_t recipient, const throng_overlay_message *message)
{
    experiment *self = context;
    const swarm *network = &self->world.swarm;
    journey route;
    memcpy(&route, message->payload, sizeof route);
    if (self->ended[route.number])
        return;
    self->ended[route.number] = true;
    self->ended_count++;

    /* Sites are coarser than places, by this much at most. */
    double distance = distance_to(network, recipient, route.target) - network->world_size * 0x1p-18;
    truth *facts = current_truth(self);
    truth_find_within(facts, network, route.target, fmax(distance, 0));
    const player *players = self->world.players;
    uint32_t rivals = 0;
    for (uint32_t place = 0; place < facts->found.count; place++) {
        uint32_t rival = facts->found.items[place];
        double lead = distance - distance_to(network, rival, route.target);
        if (lead > players[rival].recent_speed + players[recipient].recent_speed)
            return;
        rivals += lead > 0;
    }
    self->arrived++;
    self->arrived_exactly += rivals == 0;
    self->hops += message->hops;
    self->latency_ms += network->now_ms - route.sent_ms;
}

/* From any peer to where any other stands. */
static void send_route(experiment *self)
{
    swarm *network = &self->world.swarm;
    uint32_t from = population_pick(&self->world, &self->random);
    uint32_t to = from;
    for (int tries = 0; to == from && tries < 100; tries++)
        to = population_pick(&self->world, &self->random);
    journey route = {.number = self->sent++,
                     .sent_ms = (uint32_t)network->now_ms,
                     .target = network->nodes[to].place};
    throng_overlay_route(network->nodes[from].peer, route.target.x, route.target.y, &route,
                         sizeof route, network->now_ms, NULL);
    swarm_reschedule(network, from);
}

static void look_for_failures(experiment *self)
{
    const swarm *network = &self->world.swarm;
    for (uint32_t index = 0; index < network->count; index++) {
        if (network->nodes[index].peer && throng_overlay_joined(network->nodes[index].peer)) {
            self->looks++;
            self->failed_looks += truth_view_has_stranger(current_truth(self), network, index);
        }
    }
}

static void step(experiment *self)
{
    population_step(&self->world);
    self->truth_stale = true;
    swarm_run(&self->world.swarm, POPULATION_STEP_MS);
}

static void show_progress(const experiment *self, uint32_t steps_done)
{
    if (self->hooks->progress)
        self->hooks->progress(self->hooks->context,
                              (double)steps_done / (self->plan->seconds * STEPS_PER_SECOND));
}

/* Returns the peer-seconds that it covered. */
static double run_measured_half(experiment *self, uint32_t steps)
{
    double peer_seconds = 0;
    for (uint32_t done = 0; done < steps; done++) {
        while (self->sent < (uint64_t)self->plan->routes * (done + 1) / steps)
            send_route(self);
        step(self);
        if (done % STEPS_PER_LOOK == 0)
            look_for_failures(self);
        peer_seconds += (double)self->world.online / STEPS_PER_SECOND;
        show_progress(self, steps + done);
    }
    return peer_seconds;
}

static void count_links(const population *world, measures *result)
{
    for (uint32_t index = 0; index < world->swarm.count; index++) {
        const throng_overlay *peer = world->swarm.nodes[index].peer;
        for (uint32_t slot = 0; peer && slot < peer->shortcuts.count; slot++)
            result->mean_shortcuts += peer->shortcuts.slots[slot].remote.card.id != 0;
        result->mean_contacts += peer ? peer->contacts.all.count : 0;
    }
    result->mean_shortcuts /= world->online;
    result->mean_contacts /= world->online;
}

static void measure(experiment *self, uint32_t steps, measures *result)
{
    swarm *network = &self->world.swarm;
    uint64_t map_bytes_before = swarm_map_bytes(network);
    network->bytes_sent = 0;
    network->datagrams_sent = 0;
    self->world.baselines.oscar.sampling_bytes = 0;
    double peer_seconds = run_measured_half(self, steps);
    result->map_bytes = (double)(swarm_map_bytes(network) - map_bytes_before) / peer_seconds;
    result->sampling_bytes = (double)self->world.baselines.oscar.sampling_bytes / peer_seconds;
    result->bytes = (double)network->bytes_sent / peer_seconds;
    result->datagrams = (double)network->datagrams_sent / peer_seconds;
    result->transient_failures = (double)self->failed_looks / fmax(1, (double)self->looks);
    count_links(&self->world, result);

    for (int steps_left = MAX_DRAIN_S * STEPS_PER_SECOND;
         steps_left > 0 && self->ended_count < self->sent; steps_left--)
        step(self);
    result->mean_hops = (double)self->hops / fmax(1, self->arrived);
    result->mean_latency_ms = (double)self->latency_ms / fmax(1, self->arrived);
    result->delivered = (double)self->arrived / self->sent;
    result->delivered_exactly = (double)self->arrived_exactly / self->sent;
}

static double time_repair(experiment *self)
{
    self->world.paused = true;
    population_crash(&self->world, self->plan->crash);
    for (int steps = 1; steps <= MAX_REPAIR_S * STEPS_PER_SECOND; steps++) {
        step(self);
        if (truth_all_neighbours_right(&self->world.swarm))
            return (double)steps / STEPS_PER_SECOND;
    }
    return -1;
}

measures experiment_run(const scenario *plan, const experiment_hooks *hooks)
{
    experiment *self = memory_new(1, sizeof *self);
    self->plan = plan;
    self->hooks = hooks;
    self->random = random_stream(plan->seed, 3);
    self->ended = memory_new(plan->routes, sizeof *self->ended);
    swarm *network = &self->world.swarm;
    population_open(&self->world, plan);
    network->deliver = judge_arrival;
    network->context = self;

    while (self->world.arrived < plan->peers)
        step(self);
    measures result = {.join_seconds = (double)network->now_ms / 1000, .repair_seconds = -1};
    uint32_t half = plan->seconds * STEPS_PER_SECOND / 2;
    for (uint32_t done = 0; done < half; done++) {
        step(self);
        show_progress(self, done);
    }
    measure(self, half, &result);
    network->deliver = NULL;
    if (hooks->inspect)
        hooks->inspect(hooks->context, &self->world);
    if (plan->crash > 0)
        result.repair_seconds = time_repair(self);

    population_close(&self->world);
    truth_free(&self->truth);
    free(self->ended);
    free(self);
    return result;
}
