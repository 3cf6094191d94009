/* What one of the benchmark's processes runs. It lasts until that is killed. */
#pragma once

#include "bench/scale/members.h"

typedef struct scale_role scale_role;

/* NULL, having said why, on failure. */
scale_role *role_create(const scale_member *member, const scale_setup *setup);
const scale_totals *role_step(scale_role *role, scale_cue cue, const scale_travellers *arrivals,
                              scale_travellers *departures);
