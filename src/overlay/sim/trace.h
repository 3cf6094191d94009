/* Recorded movement, for simulated avatars to repeat. */
#pragma once

#include "overlay/sim/crowd.h"

/* One avatar's places, a second apart. */
typedef ARRAY(point) track;

typedef struct trace {
    ARRAY(track) tracks;
} trace;

/* A table with a row a second, and the columns x and y, or x0, y0, x1, y1 and so on. Lengths are
   scaled so that a brisk pace, the ninth decile of the steps, becomes `brisk_speed`. */
bool trace_read_file(trace *self, const char *path, double brisk_speed, throng_error *error);
void trace_free(trace *self);

/* At its end a track runs backwards. It jumps where the recording did, as at a respawn. */
point trace_place(const track *path, double seconds, double brisk_speed);
