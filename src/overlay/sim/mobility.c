/* Blue Banana's model is a Markov chain over halted, exploring and travelling, here with a step a
   second. The chain sets the length of a journey, and the crowd its destination: stopping wherever
   the chain said so would spill the hot spots into the wild within minutes. */
#include "overlay/sim/mobility.h"

enum { EXPLORE_RADIUS = 20, DESTINATIONS_CONSIDERED = 16 };

static const double explore_speed = 1.5;

static const double halted_to_exploring = 0.182;
static const double halted_to_travelling = 0.009;
static const double exploring_to_new_goal = 0.305;
static const double exploring_to_halted = 0.006;
static const double exploring_to_travelling = 0.004;
static const double travelling_to_halted = 0.010;
static const double travelling_to_exploring = 0.023;

static point draw_place(const mobility *self, rng *random)
{
    point drawn = crowd_draw(self->crowd, random);
    return (point){drawn.x * self->world_size, drawn.y * self->world_size};
}

/* Reflects at the edges, which would otherwise collect avatars. */
static point keep_inside(const mobility *self, point place)
{
    double side = self->world_size;
    return (point){side - fabs(fmod(fabs(place.x), 2 * side) - side),
                   side - fabs(fmod(fabs(place.y), 2 * side) - side)};
}

static void explore(const mobility *self, avatar *walker)
{
    double angle = random_between(&walker->random, 0, 2 * M_PI);
    double distance = EXPLORE_RADIUS * sqrt(random_unit(&walker->random));
    walker->state = MOTION_EXPLORING;
    walker->goal = keep_inside(self, (point){walker->home.x + distance * cos(angle),
                                             walker->home.y + distance * sin(angle)});
}

static void travel(const mobility *self, avatar *walker)
{
    double seconds =
        -log(1 - random_unit(&walker->random)) / (travelling_to_halted + travelling_to_exploring);
    double least_miss = INFINITY;
    for (int drawn = 0; drawn < DESTINATIONS_CONSIDERED; drawn++) {
        point place = draw_place(self, &walker->random);
        double distance = hypot(place.x - walker->place.x, place.y - walker->place.y);
        double miss = fabs(distance - seconds * MOBILITY_TRAVEL_SPEED);
        if (miss < least_miss) {
            least_miss = miss;
            walker->goal = place;
            walker->home = place;
        }
    }
    walker->state = MOTION_TRAVELLING;
}

static void decide(const mobility *self, avatar *walker)
{
    double roll = random_unit(&walker->random);
    if (walker->state == MOTION_HALTED) {
        if (roll < halted_to_exploring)
            explore(self, walker);
        else if (roll < halted_to_exploring + halted_to_travelling)
            travel(self, walker);
    } else if (walker->state == MOTION_EXPLORING) {
        if (roll < exploring_to_new_goal)
            explore(self, walker);
        else if (roll < exploring_to_new_goal + exploring_to_halted)
            walker->state = MOTION_HALTED;
        else if (roll < exploring_to_new_goal + exploring_to_halted + exploring_to_travelling)
            travel(self, walker);
    } else if (walker->place.x == walker->goal.x && walker->place.y == walker->goal.y) {
        if (roll * (travelling_to_halted + travelling_to_exploring) < travelling_to_halted)
            walker->state = MOTION_HALTED;
        else
            explore(self, walker);
    }
}

static void step_three_state(const mobility *self, avatar *walker, double seconds)
{
    walker->clock_s -= seconds;
    if (walker->clock_s <= 0) {
        walker->clock_s += 1;
        decide(self, walker);
    }
    if (walker->state == MOTION_HALTED)
        return;
    double speed = walker->state == MOTION_TRAVELLING ? MOBILITY_TRAVEL_SPEED : explore_speed;
    point left = {walker->goal.x - walker->place.x, walker->goal.y - walker->place.y};
    double distance = hypot(left.x, left.y);
    if (distance <= speed * seconds) {
        walker->place = walker->goal;
        return;
    }
    walker->place.x += left.x * speed * seconds / distance;
    walker->place.y += left.y * speed * seconds / distance;
}

avatar mobility_spawn(const mobility *self, rng random)
{
    avatar walker = {.place = draw_place(self, &random), .random = random};
    walker.home = walker.place;
    walker.clock_s = random_unit(&walker.random);
    if (self->kind == MOBILITY_THREE_STATE)
        explore(self, &walker);
    if (self->kind == MOBILITY_TRACE) {
        /* A trace has few avatars, so each peer repeats one from some moment, in its own place. */
        uint64_t chosen = random_below(&walker.random, self->trace->tracks.count);
        walker.track = &self->trace->tracks.items[chosen];
        walker.clock_s *= walker.track->count;
        point start = trace_place(walker.track, walker.clock_s, MOBILITY_TRAVEL_SPEED);
        walker.home = (point){walker.place.x - start.x, walker.place.y - start.y};
    }
    return walker;
}

void mobility_step(const mobility *self, avatar *walker, double seconds)
{
    if (self->kind == MOBILITY_THREE_STATE)
        step_three_state(self, walker, seconds);
    if (self->kind == MOBILITY_TRACE) {
        walker->clock_s += seconds;
        point along = trace_place(walker->track, walker->clock_s, MOBILITY_TRAVEL_SPEED);
        walker->place =
            keep_inside(self, (point){walker->home.x + along.x, walker->home.y + along.y});
    }
}
