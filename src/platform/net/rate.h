/* Limits how often each of any number of callers does something, in a fixed amount of memory. */
#pragma once

#include "base/address.h"

/* All zeroes is a fresh one. Use it from one thread. */
typedef struct rate_limit {
    uint64_t *clocks_us;
    uint64_t salt;
} rate_limit;

/* Counts one more, unless it is over `per_second`. Bursts of ten seconds' worth are allowed. */
bool rate_admit_name(rate_limit *limit, const char *name, double per_second);
bool rate_admit_address(rate_limit *limit, const address *from, double per_second);
void rate_release(rate_limit *limit);
