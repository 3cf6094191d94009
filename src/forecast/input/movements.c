#include "forecast/input/movements.h"

#include "base/error.h"
#include "base/hash.h"
#include "forecast/input/readings.h"

#include <glib.h>
#include <math.h>

typedef struct timed_sighting {
    double step, distance_s; /* From the time of that step. */
    throng_sighting sighting;
} timed_sighting;

bool movements_end_step(movements *self, throng_error *error)
{
    *ARRAY_PUSH(self->ends) = self->sightings.count;
    return (self->sightings.count <= MOVEMENTS_MAX_SIGHTINGS &&
            self->ends.count <= MOVEMENTS_MAX_STEPS) ||
           error_set(error, THRONG_INVALID,
                     "that is over %d steps or %d positions; give a longer --step",
                     MOVEMENTS_MAX_STEPS, MOVEMENTS_MAX_SIGHTINGS);
}

void movements_release(movements *self)
{
    free(self->sightings.items);
    free(self->ends.items);
    free(self->gaps.items);
}

static int by_step_and_entity(const void *first, const void *second)
{
    const timed_sighting *left = first;
    const timed_sighting *right = second;
    if (left->step != right->step)
        return left->step < right->step ? -1 : 1;
    if (left->sighting.id != right->sighting.id)
        return left->sighting.id < right->sighting.id ? -1 : 1;
    return (left->distance_s > right->distance_s) - (left->distance_s < right->distance_s);
}

static bool set_on_steps(movements *self, timed_sighting *all, size_t count, throng_error *error)
{
    qsort(all, count, sizeof *all, by_step_and_entity);
    double *bounds = self->bounds;
    memcpy(bounds, (double[]){INFINITY, INFINITY, -INFINITY, -INFINITY}, sizeof self->bounds);
    for (size_t index = 0; index < count; index++) {
        const throng_sighting *seen = &all[index].sighting;
        bounds[0] = fmin(bounds[0], floor(seen->x));
        bounds[1] = fmin(bounds[1], floor(seen->y));
        bounds[2] = fmax(bounds[2], floor(seen->x) + 1);
        bounds[3] = fmax(bounds[3], floor(seen->y) + 1);
        bool same_step = index > 0 && all[index].step == all[index - 1].step;
        if (index > 0 && !same_step && !movements_end_step(self, error))
            return false;
        if (index > 0 && all[index].step > all[index - 1].step + 1)
            *ARRAY_PUSH(self->gaps) = self->ends.count;
        if (!same_step || seen->id != all[index - 1].sighting.id)
            *ARRAY_PUSH(self->sightings) = *seen;
        else
            self->merged_rows++;
    }
    return movements_end_step(self, error);
}

static uint64_t id_of(const char *name)
{
    return hash_bytes(1, name, strlen(name));
}

enum { TIME, ID, X, Y, COLUMNS };
static const char *const names[COLUMNS][4] = {
    {"time", "timestamp", "seconds"}, {"id", "entity", "player"}, {"x"}, {"y"}};

/* The usual time between two rows of one entity, or 0. */
static double measure_interval(const sheet *table, int id_column, const double *times)
{
    g_autofree reading *readings = g_new(reading, table->count);
    for (size_t index = 0; index < table->count; index++) {
        uint64_t id = id_of(sheet_text(&table->rows[index], id_column));
        readings[index] = (reading){.time_s = times[index], .part = (uint32_t)id};
    }
    return parts_measure(readings, table->count).period_s;
}

static bool read_rows(movements *self, const sheet *table, date_order order, throng_error *error)
{
    int columns[COLUMNS];
    for (int column = 0; column < COLUMNS; column++) {
        if (!sheet_need_column(table, names[column], &columns[column], error))
            return false;
    }
    const sheet_row *rows = table->rows;
    size_t count = table->count;
    g_autofree double *times = g_new(double, count);
    g_autofree timed_sighting *all = g_new(timed_sighting, count);
    if (!timestamp_read_column(table, rows, count, columns[TIME], order, times, error))
        return false;
    /* At a shorter step, most entities would seem to vanish between their rows. */
    double interval_s = measure_interval(table, columns[ID], times);
    if (interval_s > 1.1 * self->step_s)
        self->step_s = round(10 * interval_s) / 10;
    for (size_t index = 0; index < count; index++) {
        double step = floor(times[index] / self->step_s + 0.5);
        timed_sighting *next = &all[index];
        *next = (timed_sighting){.step = step,
                                 .distance_s = fabs(times[index] - step * self->step_s),
                                 .sighting = {.id = id_of(sheet_text(&rows[index], columns[ID]))}};
        if (!sheet_to_number(table, &rows[index], columns[X], -1e12, 1e12, &next->sighting.x,
                             error) ||
            !sheet_to_number(table, &rows[index], columns[Y], -1e12, 1e12, &next->sighting.y,
                             error))
            return false;
    }
    return set_on_steps(self, all, count, error);
}

bool movements_read_table(movements *self, const char *path, date_order order, throng_error *error)
{
    sheet *table = sheet_read_file(path, names[X], error);
    bool good = table && read_rows(self, table, order, error);
    sheet_free(table);
    return good;
}
