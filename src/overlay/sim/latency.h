/* The delays between the hosts that simulated peers run on. */
#pragma once

#include <throng/base.h>

enum { LATENCY_MAX_ROUND_TRIP_MS = 8000 };

typedef struct latency_matrix {
    uint32_t hosts;
    uint16_t *one_way_ms; /* From row to column: half the round trip, and at least 1. */
} latency_matrix;

/* Hosts scattered over a plane, with round trips of about 150 ms. */
void latency_make_plane(latency_matrix *self, uint64_t seed);
/* A square table of round trips in milliseconds. */
bool latency_read_file(latency_matrix *self, const char *path, throng_error *error);
void latency_free(latency_matrix *self);
