/* Filling a layer of a Fling! table from the layer below. */
#pragma once

#include "content/puzzle/fling/index.h"

bool fling_build(table_job *job, uint32_t balls, throng_error *error);
double fling_scratch_bytes(const fling_index *index, uint32_t balls);
