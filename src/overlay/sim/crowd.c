#include "overlay/sim/crowd.h"

#include "base/error.h"
#include "base/sheet.h"

#include <math.h>
#include <stdlib.h>

enum { HOT_SPOTS = 16 };

static const double share_in_hot_spots = 0.8;
/* The density at a spot's centre, as a multiple of the world's mean. */
static const double hot_spot_peak = 12;
static const double file_point_peak = 30;

static double spread_for(double share, double peak)
{
    return sqrt(share / (2 * M_PI * peak));
}

/* Their sizes follow Zipf's law, as those of towns do. */
void crowd_make_hot_spots(crowd *self, uint64_t seed)
{
    rng random = random_stream(seed, HOT_SPOTS);
    double total = 0;
    for (int rank = 1; rank <= HOT_SPOTS; rank++)
        total += 1.0 / rank;
    double share_up_to = 0;
    for (int rank = 1; rank <= HOT_SPOTS; rank++) {
        double share = share_in_hot_spots / rank / total;
        share_up_to += share;
        point centre = {.x = random_between(&random, 0.08, 0.92)};
        centre.y = random_between(&random, 0.08, 0.92);
        *ARRAY_PUSH(self->spots) = (hot_spot){.centre = centre,
                                              .spread = spread_for(share, hot_spot_peak),
                                              .share_up_to = share_up_to};
    }
}

static const char *const x_names[] = {"x", "lon", "lng", "longitude", NULL};

/* Until fit_to_world, a spot's spread holds its weight. */
static bool read_spots(crowd *self, const sheet *table, throng_error *error)
{
    static const char *const y_names[] = {"y", "lat", "latitude", NULL};
    static const char *const weight_names[] = {"weight", "pop", "population", "players", NULL};
    int y_column;
    if (!sheet_need_column(table, y_names, &y_column, error))
        return false;
    int x_column = sheet_find_column(&table->header, x_names);
    int weight_column = sheet_find_column(&table->header, weight_names);
    for (const sheet_row *row = table->rows; row < table->rows + table->count; row++) {
        hot_spot spot = {.spread = 1};
        if (!sheet_to_number(table, row, x_column, -1e12, 1e12, &spot.centre.x, error) ||
            !sheet_to_number(table, row, y_column, -1e12, 1e12, &spot.centre.y, error) ||
            (weight_column != SHEET_NO_COLUMN &&
             !sheet_to_number(table, row, weight_column, 0, 1e15, &spot.spread, error)))
            return false;
        if (spot.spread > 0)
            *ARRAY_PUSH(self->spots) = spot;
    }
    if (self->spots.count == 0)
        return error_set(error, THRONG_INVALID, "%s: every weight is 0; give one that is more",
                         table->file);
    return true;
}

/* Centres the points in the world, and keeps their proportions. */
static void fit_to_world(crowd *self)
{
    point low = {INFINITY, INFINITY};
    point high = {-INFINITY, -INFINITY};
    double total = 0;
    for (uint32_t index = 0; index < self->spots.count; index++) {
        const hot_spot *spot = &self->spots.items[index];
        low = (point){fmin(low.x, spot->centre.x), fmin(low.y, spot->centre.y)};
        high = (point){fmax(high.x, spot->centre.x), fmax(high.y, spot->centre.y)};
        total += spot->spread;
    }
    double extent = fmax(high.x - low.x, high.y - low.y);
    double scale = extent > 0 ? 0.9 / extent : 0;
    double share_up_to = 0;
    for (uint32_t index = 0; index < self->spots.count; index++) {
        hot_spot *spot = &self->spots.items[index];
        double share = spot->spread / total;
        share_up_to += share;
        point centre = {0.5 + (spot->centre.x - (low.x + high.x) / 2) * scale,
                        0.5 + (spot->centre.y - (low.y + high.y) / 2) * scale};
        *spot = (hot_spot){.centre = centre,
                           .spread = spread_for(share, file_point_peak),
                           .share_up_to = share_up_to};
    }
}

bool crowd_read_file(crowd *self, const char *path, throng_error *error)
{
    sheet *table = sheet_read_file(path, x_names, error);
    bool good = table && read_spots(self, table, error);
    sheet_free(table);
    if (good)
        fit_to_world(self);
    return good;
}

void crowd_free(crowd *self)
{
    free(self->spots.items);
}

/* NULL for the background. */
static const hot_spot *draw_spot(const crowd *self, rng *random)
{
    double share = random_unit(random);
    uint32_t low = 0;
    uint32_t high = self->spots.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (self->spots.items[middle].share_up_to > share)
            high = middle;
        else
            low = middle + 1;
    }
    return low < self->spots.count ? &self->spots.items[low] : NULL;
}

static double draw_coordinate(double centre, double spread, rng *random)
{
    for (;;) {
        double drawn = centre + spread * random_normal(random);
        if (drawn >= 0 && drawn < 1)
            return drawn;
    }
}

point crowd_draw(const crowd *self, rng *random)
{
    const hot_spot *spot = draw_spot(self, random);
    double x = spot ? draw_coordinate(spot->centre.x, spot->spread, random) : random_unit(random);
    double y = spot ? draw_coordinate(spot->centre.y, spot->spread, random) : random_unit(random);
    return (point){x, y};
}
