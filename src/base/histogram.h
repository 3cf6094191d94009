/* Distributions in fixed space: a fine one to read quantiles from, and a small one to export. */
#pragma once

#include <stdint.h>

enum { HISTOGRAM_BUCKETS = 60 * 32 };

/* Of whole numbers, with quantiles good to about 3%. All zeroes is an empty one. */
typedef struct histogram {
    uint64_t count, sum, max;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} histogram;

void histogram_add(histogram *values, uint64_t value);

/* The least value that `fraction` of all values do not exceed, rounded up; 0 when empty. */
uint64_t histogram_quantile(const histogram *values, double fraction);

enum { DURATION_BUCKETS = 15 };
extern const uint32_t duration_bounds_us[DURATION_BUCKETS];

/* Small enough to send for every shard in every status, and with the round bounds that Prometheus
   shows. Made of u64s only. All zeroes is an empty one. */
typedef struct duration_histogram {
    uint64_t count, total_us;
    uint64_t within[DURATION_BUCKETS]; /* How many took no longer than each bound. */
} duration_histogram;

void duration_histogram_add(duration_histogram *durations, uint64_t took_us);
