#include "forecast/host/autoscaler.h"

#include "forecast/ceiling.h"

#include <glib.h>
#include <math.h>

enum {
    RESERVED_AT_START_S = 600, /* How long a new server may stay Reserved of its own accord. */
    CONFIRMED_WITHIN_S = 300,  /* Reviews further apart than this cannot vouch for each other. */
};

/* Keeps the model's steps in line with the time that really passed, when the wall clock is set. */
static void follow_clock(autoscaler *self, fleet_time now)
{
    throng_forecaster *model = self->forecaster;
    if (forecaster_is_empty(model))
        return;
    if (self->reviews == 0) { /* It may have been saved while the clock was fast. */
        double ahead_s = forecaster_time(model) - now.unix_s;
        model->origin_s -= ahead_s >= model->options.step_seconds / 2 ? ahead_s : 0;
        return;
    }
    double passed_s = now.monotonic_s - self->reviewed.monotonic_s;
    model->origin_s += now.unix_s - self->reviewed.unix_s - passed_s;
}

/* The fewest that were Reserved at any review of the last few minutes. */
static double lasting_reserved(autoscaler *self, double reserved, double now_s)
{
    while (self->lows.count && self->lows.items[self->lows.count - 1].reserved >= reserved)
        self->lows.count--;
    *ARRAY_PUSH(self->lows) = (fleet_low){.monotonic_s = now_s, .reserved = reserved};
    uint32_t stale = 0;
    while (self->lows.items[stale].monotonic_s < now_s - RESERVED_AT_START_S)
        stale++;
    self->lows.count -= stale;
    memmove(self->lows.items, self->lows.items + stale, self->lows.count * sizeof(fleet_low));
    return self->lows.items[0].reserved;
}

/* A matchmaker's standing reservations are demand. A passing wave of them may be our own order
   coming back, from servers that reserve themselves as they start; so may any that outnumber the
   allocated. */
static double count_in_use(autoscaler *self, fleet_status status, double now_s)
{
    double reserved = lasting_reserved(self, status.reserved, now_s);
    return status.allocated + fmin(reserved, status.allocated);
}

/* A jump is learned only once the next review confirms it. */
static double without_stray(const autoscaler *self, double in_use, double now_s)
{
    double last = self->in_use[0];
    double earlier = self->in_use[1];
    if (self->reviews == 0 || now_s - self->reviewed.monotonic_s > CONFIRMED_WITHIN_S ||
        fabs(in_use - earlier) <= ceiling_usual_change(earlier))
        return in_use;
    return CLAMP(in_use, fmin(last, earlier), fmax(last, earlier));
}

int32_t autoscaler_review(autoscaler *self, const fleet_policy *policy, fleet_status status,
                          fleet_time now)
{
    follow_clock(self, now);
    double in_use = count_in_use(self, status, now.monotonic_s);
    double level = without_stray(self, in_use, now.monotonic_s);
    throng_forecaster_observe(self->forecaster, now.unix_s, level);
    self->in_use[1] = self->reviews ? self->in_use[0] : in_use;
    self->in_use[0] = in_use;
    self->reviewed = now;
    self->reviews++;
    double ahead_s = policy->startup_s + FLEET_REVIEW_INTERVAL_S;
    /* A full fleet hides how many more were wanted, so it may double. */
    double wanted = ceil(
        ceiling_peak(self->forecaster, ahead_s, policy->probability, status.is_full ? level : 0) -
        1e-6);
    wanted = fmax(wanted, fmax(in_use, level) + policy->spare);
    return (int32_t)CLAMP(wanted, policy->least, policy->most);
}

void autoscaler_release(autoscaler *self)
{
    throng_forecaster_destroy(self->forecaster);
    free(self->lows.items);
}
