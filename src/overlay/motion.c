#include "overlay/motion.h"

/* Closer samples would measure the host's frame rate, not the avatar. */
enum { MIN_SAMPLE_MS = 200 };

static const double memory_seconds = 0.3;
/* Speeds in views a second. */
static const double halted_below = 0.005;
static const double travelling_above = 0.12;
static const double straight_above = 0.85;

void motion_reset(motion *self, site place, uint64_t now_ms)
{
    *self = (motion){.last = place, .last_ms = now_ms};
}

static motion_state classify(const motion *self, double view)
{
    if (self->speed < halted_below * view)
        return MOTION_HALTED;
    double progress = hypot(self->velocity_x, self->velocity_y);
    bool travelling = progress > travelling_above * view && progress > straight_above * self->speed;
    return travelling ? MOTION_TRAVELLING : MOTION_EXPLORING;
}

void motion_observe(motion *self, site place, double view, uint64_t now_ms)
{
    if (now_ms - self->last_ms < MIN_SAMPLE_MS)
        return;
    double seconds = (double)(now_ms - self->last_ms) / 1000;
    double weight = seconds / (seconds + memory_seconds);
    self->velocity_x += weight * ((place.x - self->last.x) / seconds - self->velocity_x);
    self->velocity_y += weight * ((place.y - self->last.y) / seconds - self->velocity_y);
    self->speed += weight * (site_distance(place, self->last) / seconds - self->speed);
    self->last = place;
    self->last_ms = now_ms;
    self->state = classify(self, view);
}

site motion_predict(const motion *self, site place, double seconds, double limit)
{
    if (self->state != MOTION_TRAVELLING)
        return place;
    seconds = fmin(seconds, limit / hypot(self->velocity_x, self->velocity_y));
    return site_at(place.x + self->velocity_x * seconds, place.y + self->velocity_y * seconds);
}
