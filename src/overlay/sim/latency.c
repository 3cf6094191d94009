#include "overlay/sim/latency.h"

#include "base/error.h"
#include "base/sheet.h"
#include "overlay/sim/crowd.h"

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

static bool read_matrix(latency_matrix *self, const sheet *table, throng_error *error)
{
    /* Whatever stands above the square is a title or the hosts' names. */
    uint32_t hosts = table->count ? table->rows[table->count - 1].count : 0;
    if (hosts < 2 || hosts > table->count)
        return error_set(error, THRONG_INVALID,
                         "%s has %u rows, and %u columns in the last; give a square table of round "
                         "trips among two or more hosts",
                         table->file, table->count, hosts);
    const sheet_row *rows = table->rows + table->count - hosts;
    double number;
    if (rows > table->rows && sheet_to_number(table, rows - 1, 0, 0, INFINITY, &number, NULL))
        return error_set(error, THRONG_INVALID,
                         "%s:%u: there are more rows of numbers than the %u columns of the last; "
                         "give a square table",
                         table->file, rows[-1].line, hosts);
    for (uint32_t from = 0; from < hosts; from++) {
        if (rows[from].count != hosts)
            return error_set(error, THRONG_INVALID, "%s:%u: the row has %u columns; give %u",
                             table->file, rows[from].line, rows[from].count, hosts);
    }
    allocate(self, hosts);
    for (uint32_t from = 0; from < hosts; from++) {
        for (uint32_t to = 0; to < hosts; to++) {
            if (!sheet_to_number(table, &rows[from], (int)to, 0, LATENCY_MAX_ROUND_TRIP_MS, &number,
                                 error))
                return false;
            set_round_trip(self, from, to, number);
        }
    }
    return true;
}

bool latency_read_file(latency_matrix *self, const char *path, throng_error *error)
{
    sheet *table = sheet_read_file(path, error);
    bool good = table && read_matrix(self, table, error);
    sheet_free(table);
    return good;
}

void latency_free(latency_matrix *self)
{
    free(self->one_way_ms);
}
