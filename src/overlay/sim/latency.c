#include "overlay/sim/latency.h"

#include "base/sheet.h"
#include "overlay/sim/crowd.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { PLANE_HOSTS = 256, ACCESS_MS = 20, ACROSS_PLANE_MS = 250 };

static void allocate(latency_matrix *self, uint32_t hosts)
{
    self->hosts = hosts;
    self->one_way_ms = memory_new((size_t)hosts * hosts, sizeof *self->one_way_ms);
}

static void set_round_trip(latency_matrix *self, uint32_t from, uint32_t to, double round_trip_ms)
{
    self->one_way_ms[from * self->hosts + to] = (uint16_t)fmax(1, round(round_trip_ms / 2));
}

void latency_make_plane(latency_matrix *self, uint64_t seed)
{
    rng random = random_stream(seed, PLANE_HOSTS);
    point places[PLANE_HOSTS];
    for (int host = 0; host < PLANE_HOSTS; host++)
        places[host] = crowd_draw(&(crowd){0}, &random);
    allocate(self, PLANE_HOSTS);
    for (int from = 0; from < PLANE_HOSTS; from++) {
        for (int to = 0; to < PLANE_HOSTS; to++) {
            double distance = hypot(places[from].x - places[to].x, places[from].y - places[to].y);
            set_round_trip(self, from, to, ACCESS_MS + ACROSS_PLANE_MS * distance);
        }
    }
}

bool latency_read_file(latency_matrix *self, const char *path, throng_error *error)
{
    uint32_t hosts;
    g_autofree double *round_trips_ms =
        sheet_read_square(path, LATENCY_MAX_ROUND_TRIP_MS, &hosts, error);
    if (!round_trips_ms)
        return false;
    allocate(self, hosts);
    for (uint32_t at = 0; at < hosts * hosts; at++)
        set_round_trip(self, at / hosts, at % hosts, round_trips_ms[at]);
    return true;
}

void latency_free(latency_matrix *self)
{
    free(self->one_way_ms);
}
