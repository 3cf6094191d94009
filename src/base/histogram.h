/* A distribution of whole numbers in fixed space, with quantiles good to about 3%. */
#pragma once

#include <stdint.h>

enum { HISTOGRAM_BUCKETS = 60 * 32 };

/* All zeroes is an empty one. */
typedef struct histogram {
    uint64_t count, sum, max;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} histogram;

void histogram_add(histogram *values, uint64_t value);

/* The least value that `fraction` of all values do not exceed, rounded up; 0 when empty. */
uint64_t histogram_quantile(const histogram *values, double fraction);
