#include "overlay/sim/population.h"

#include <stdlib.h>

/* The world starts with one peer, and doubles every second. */
static const double growth_per_step = 0.072;

static bool churns(const population *self)
{
    return self->plan->churn.online.shape > 0;
}

static uint64_t after(const population *self, double seconds)
{
    return self->swarm.now_ms + (uint64_t)(fmin(seconds, 1e12) * 1000);
}

void population_open(population *self, const scenario *plan)
{
    self->plan = plan;
    self->random = random_stream(plan->seed, 2);
    swarm *world = &self->swarm;
    world->latency = &plan->latency;
    world->seed = plan->seed;
    world->world_size = scenario_world_size(plan);
    world->view = plan->view;
    world->shortcuts = scenario_shortcuts(plan);
    world->loss = plan->loss;
    swarm_open(world, (uint32_t)round(plan->peers * (1 + churn_absent_per_present(&plan->churn))));
    self->baselines = (baselines){.world = world, .population = plan->peers};
    self->mobility = (mobility){.kind = plan->mobility,
                                .crowd = &plan->crowd,
                                .trace = &plan->trace,
                                .world_size = world->world_size};
    self->players = memory_new(world->count, sizeof *self->players);
}

void population_close(population *self)
{
    swarm_close(&self->swarm);
    baselines_free(&self->baselines);
    free(self->players);
}

uint32_t population_pick(const population *self, rng *random)
{
    /* It takes exactly one number from the caller's stream, so that runs of different strategies
       stay in step. */
    rng draws = {.state = random_next(random)};
    uint32_t limit = self->arrived < self->plan->peers ? self->arrived : self->swarm.count;
    for (int unjoined = 0;;) {
        uint32_t index = (uint32_t)random_below(&draws, limit);
        const throng_overlay *peer = self->swarm.nodes[index].peer;
        if (peer && (throng_overlay_joined(peer) || ++unjoined == 100))
            return index;
    }
}

static void come(population *self, uint32_t index)
{
    uint32_t member = self->online > 0 ? population_pick(self, &self->random) : index;
    player *newcomer = &self->players[index];
    newcomer->avatar = mobility_spawn(&self->mobility, (rng){.state = random_next(&self->random)});
    throng_overlay *peer = swarm_start(&self->swarm, index, newcomer->avatar.place);
    peer->prefetches = self->plan->prefetch;
    peer->shortcuts.strategy = baselines_strategy(&self->baselines, self->plan->strategy);
    if (self->plan->candidates > 0)
        peer->shortcuts.strategy.candidates = self->plan->candidates;
    if (member != index)
        swarm_join(&self->swarm, index, member);
    self->online++;
}

static void go(population *self, uint32_t index)
{
    swarm_stop(&self->swarm, index);
    self->online--;
}

/* Churn starts as if it had been going on for long: everyone is part of the way through a spell. */
static void start_churn(population *self)
{
    const churn *spells = &self->plan->churn;
    for (uint32_t index = 0; index < self->swarm.count; index++) {
        weibull spell = index < self->plan->peers ? spells->online : spells->offline;
        self->players[index].change_ms = after(self, churn_draw_remainder_s(spell, &self->random));
    }
}

static void grow(population *self)
{
    double wanted = fmin(ceil(self->arrived * (1 + growth_per_step) + 0.1), self->plan->peers);
    while (self->arrived < wanted) {
        come(self, self->arrived);
        self->arrived++;
    }
    if (self->arrived == self->plan->peers && churns(self))
        start_churn(self);
}

/* Peers vanish without a goodbye, which is the harder case. The last one always stays. */
static void turn_over(population *self)
{
    const churn *spells = &self->plan->churn;
    for (uint32_t index = 0; index < self->swarm.count; index++) {
        bool online = self->swarm.nodes[index].peer != NULL;
        if (self->players[index].change_ms > self->swarm.now_ms || (online && self->online == 1))
            continue;
        if (online)
            go(self, index);
        else
            come(self, index);
        double seconds = churn_draw_s(online ? spells->offline : spells->online, &self->random);
        self->players[index].change_ms = after(self, seconds);
    }
}

static void move(population *self)
{
    double seconds = POPULATION_STEP_MS / 1000.0;
    for (uint32_t index = 0; index < self->swarm.count; index++) {
        if (!self->swarm.nodes[index].peer)
            continue;
        player *each = &self->players[index];
        point from = each->avatar.place;
        mobility_step(&self->mobility, &each->avatar, seconds);
        point to = each->avatar.place;
        double speed = fmin(hypot(to.x - from.x, to.y - from.y) / seconds, MOBILITY_TRAVEL_SPEED);
        each->recent_speed = fmax(speed, each->recent_speed * 0.95);
        swarm_move(&self->swarm, index, to);
    }
}

void population_step(population *self)
{
    if (self->paused)
        return;
    if (self->arrived < self->plan->peers)
        grow(self);
    else if (churns(self))
        turn_over(self);
    if (self->mobility.kind != MOBILITY_NONE)
        move(self);
}

void population_crash(population *self, double share)
{
    for (uint32_t doomed = (uint32_t)(self->online * share); doomed > 0; doomed--)
        go(self, population_pick(self, &self->random));
}
