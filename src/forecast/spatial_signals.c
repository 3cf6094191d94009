/* What the spatial forecast is told about a subarea. */
#include "forecast/spatial.h"

#include <assert.h>
#include <math.h>

enum { RECENT_CHANGES = 6 };

static float here(const subarea *place)
{
    return place->counts.of[TALLY_HERE];
}

/* Steps before the first read as the first. */
static const subarea *earlier(const throng_spatial *self, int64_t step, int64_t back)
{
    while (!spatial_at(self, step - back))
        back--;
    return spatial_at(self, step - back);
}

static float *put_tallies(float *next, const subarea *place, float count)
{
    for (tally_kind kind = TALLY_BLURRED; kind < TALLY_MOVING; kind++)
        *next++ = place->counts.of[kind] - count;
    return next;
}

static float *put_own(float *next, const throng_spatial *self, int64_t step, int64_t cell)
{
    const subarea *now = &earlier(self, step, 0)[cell];
    for (int back = 0; back < RECENT_CHANGES; back++)
        *next++ =
            here(&earlier(self, step, back)[cell]) - here(&earlier(self, step, back + 1)[cell]);
    for (int mean = 0; mean < SPATIAL_MEANS; mean++)
        *next++ = now->means[mean] - here(now);
    for (int back = 0; back < 3; back++) {
        const subarea *then = &earlier(self, step, back)[cell];
        next = put_tallies(next, then, here(then));
        *next++ = then->counts.of[TALLY_MOVING];
    }
    *next++ = here(now);
    return next;
}

static float *put_neighbours(float *next, const throng_spatial *self, int64_t step, int64_t cell)
{
    const subarea *now = earlier(self, step, 0);
    const subarea *before = earlier(self, step, 1);
    int64_t columns = self->options.columns;
    float moving[2] = {0};
    float counts[2] = {0};
    for (int around = 0; around < 9; around++) {
        int64_t column = cell % columns + around % 3 - 1;
        int64_t row = cell / columns + around / 3 - 1;
        int64_t other = row * columns + column;
        if (around == 4)
            continue;
        if (column >= 0 && column < columns && row >= 0 && row < self->options.rows) {
            next[0] = here(&now[other]) - here(&before[other]);
            next[1] = here(&now[other]) - now[other].means[SPATIAL_MEANS - 1];
            next[2] = now[other].counts.of[TALLY_HEADING_BLURRED] - here(&now[other]);
            moving[around % 2] += now[other].counts.of[TALLY_MOVING];
            counts[around % 2] += here(&now[other]);
        }
        next += 3;
    }
    for (int beside = 0; beside < 2; beside++) {
        *next++ = moving[beside];
        *next++ = counts[beside];
    }
    return next;
}

void spatial_describe(const throng_spatial *self, int64_t step, int64_t cell, example *result)
{
    const subarea *now = &earlier(self, step, 0)[cell];
    /* Chance changes in a count grow as its square root. */
    *result = (example){.scale = sqrtf(1 + (here(now) + now->means[1]) / 2)};
    float *end = put_neighbours(put_own(result->signals, self, step, cell), self, step, cell);
    assert(end <= result->signals + REGRESSION_INPUTS);
    for (float *signal = result->signals; signal < end; signal++)
        *signal /= result->scale;

    /* Where it is, so that the networks can learn the ways of each place. */
    int64_t row = cell / self->options.columns;
    const float across[] = {(cell % self->options.columns + 0.5F) / self->options.columns,
                            (row + 0.5F) / self->options.rows};
    float *settings = result->settings;
    for (int axis = 0; axis < 2; axis++) {
        for (int waves = 1; waves <= 4; waves *= 2) {
            *settings++ = sinf(M_PI * waves * across[axis]);
            *settings++ = cosf(M_PI * waves * across[axis]);
        }
    }
    *settings++ = logf(result->scale);
    *settings++ = here(now) == 0;
    assert(settings == result->settings + LEARNER_SETTINGS);
}
