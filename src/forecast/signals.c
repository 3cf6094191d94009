#include "forecast/signals.h"

#include <assert.h>
#include <math.h>

enum { RECENT_CHANGES = 12 };

typedef struct describer {
    const history *past;
    int64_t now;
    double scale, per_scale;
    float *next;
} describer;

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

/* Most signals are departures from the daily rhythm, so 0 is a fair guess for one that is unknown.
 */
static void emit(describer *self, double signal)
{
    *self->next++ = or_zero(signal);
}

static inline double daily(const describer *self, int64_t from, int64_t to)
{
    return or_zero(history_usual(self->past, RHYTHM_DAY, self->now, from, to));
}

static inline double change(const describer *self, int64_t from, int64_t to)
{
    double start = history_value(self->past, self->now + from);
    return (history_value(self->past, self->now + to) - start) * self->per_scale;
}

static void emit_recent(describer *self)
{
    for (int back = 0; back < RECENT_CHANGES; back++)
        emit(self, change(self, -back - 1, -back) - daily(self, -back - 1, -back));
    emit(self, change(self, -24, -RECENT_CHANGES) - daily(self, -24, -RECENT_CHANGES));
    emit(self, change(self, -48, -24) - daily(self, -48, -24));
}

/* The steps to come, those just gone, and those on either side. */
static void emit_rhythms(describer *self, int64_t ahead)
{
    const int64_t spans[][2] = {{0, ahead},         {-1, 0}, {-3, -1}, {-12, -3},
                                {ahead, ahead + 2}, {-2, -1}};
    static const int span_counts[RHYTHM_COUNT] = {6, 5, 6, 3};
    for (int span = 0; span < span_counts[RHYTHM_DAY]; span++) {
        int64_t from = spans[span][0];
        int64_t to = spans[span][1];
        double usual = daily(self, from, to);
        emit(self, usual);
        for (rhythm cycle = RHYTHM_DAY + 1; cycle < RHYTHM_COUNT; cycle++) {
            if (span < span_counts[cycle])
                emit(self, history_usual(self->past, cycle, self->now, from, to) -
                               (cycle == RHYTHM_HOUR ? 0 : usual));
        }
    }
}

/* What happened at this time `lag` steps ago, scaled to today's crowd. */
static void emit_echo(describer *self, int64_t lag, int64_t ahead)
{
    const moment *then = history_at(self->past, self->now - lag);
    double growth = then ? fmin(self->scale / then->level, 2) : NAN;
    emit(self, growth * change(self, -lag, ahead - lag) - daily(self, 0, ahead));
    emit(self, growth * change(self, -lag - 1, -lag) - daily(self, -1, 0));
    emit(self, growth * change(self, -lag - 4, -lag - 1) - daily(self, -4, -1));
    emit(self, change(self, -lag, 0));
}

static float *put_phase(float *settings, int64_t step, int64_t period, int harmonics)
{
    float angle = 2 * M_PI * (double)(step % period) / period;
    float sine = sinf(angle);
    float cosine = cosf(angle);
    for (int harmonic = 0; harmonic < harmonics; harmonic++) {
        *settings++ = 1.5F * sine;
        *settings++ = 1.5F * cosine;
        float doubled = 2 * sine * cosine;
        cosine = cosine * cosine - sine * sine;
        sine = doubled;
    }
    return settings;
}

void signals_describe(const history *past, int64_t now, int64_t ahead, example *result)
{
    const moment *present = history_at(past, now);
    *result = (example){.scale = present->level};
    describer self = {.past = past,
                      .now = now,
                      .scale = present->level,
                      .per_scale = 1.0 / present->level,
                      .next = result->signals};
    int64_t day = past->periods[RHYTHM_DAY];
    int64_t week = past->periods[RHYTHM_WEEK];
    result->usual = daily(&self, 0, ahead);
    emit_recent(&self);
    assert(self.next == result->signals + SIGNAL_USUAL_CHANGE);
    emit_rhythms(&self, ahead);
    emit_echo(&self, history_lag(day, ahead), ahead);
    emit_echo(&self, history_lag(day, ahead) + day, ahead);
    emit_echo(&self, history_lag(week, ahead), ahead);
    emit_echo(&self, history_lag(week, ahead) + week, ahead);
    double height = present->value / self.scale - 1;
    double above_recent = (present->value - present->recent) / self.scale;
    double above_yesterday = or_zero(change(&self, -day, 0));
    emit(&self, height);
    assert(self.next == result->signals + SIGNAL_ABOVE_RECENT);
    emit(&self, above_recent);
    emit(&self, daily(&self, 0, ahead) * height);
    emit(&self, daily(&self, 0, ahead) * fmax(-1, above_yesterday));
    /* How far the count is below both its recent and yesterday's level: players return after an
       outage. */
    emit(&self, fmin(0, fmax(above_recent, above_yesterday) + 0.1));
    emit(&self, 1);
    assert(self.next == result->signals + REGRESSION_INPUTS);

    float *settings = put_phase(result->settings, now, day, 4);
    settings = put_phase(settings, now, week, 1);
    settings = put_phase(settings, now, past->periods[RHYTHM_HOUR], 1);
    *settings++ = logf((present->unrest + 1e-6F) / (present->surprise + 1e-6F));
    *settings++ = now - past->first < week ? 1 : 0;
    assert(settings == result->settings + LEARNER_SETTINGS);
}

double signals_usual_change(const history *past, int64_t now, int64_t ahead)
{
    double days = or_zero(history_usual(past, RHYTHM_LAST_DAYS, now, 0, ahead));
    double weeks = history_usual(past, RHYTHM_WEEK, now, 0, ahead);
    return history_at(past, now)->level * (isnan(weeks) ? days : (days + weeks) / 2);
}
