/* A recording as JSON lines. docs/recordings.md gives their form. */
#pragma once

#include "cluster/record/recording.h"

#include <jansson.h>
#include <stdio.h>

/* Its world, tick rate and extent. */
json_t *dump_describe(const recording *source);

/* Writes the description, the world as it now stands, and each change up to `last_tick`. */
void dump_recording(recording *source, uint64_t last_tick, FILE *out);
