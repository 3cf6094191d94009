/* Values below 64 have a bucket each. Above, each power of two is cut into 32. */
#include "base/histogram.h"

#include <math.h>

static unsigned bucket_of(uint64_t value)
{
    if (value < 64)
        return (unsigned)value;
    unsigned shift = 58 - (unsigned)__builtin_clzll(value);
    return shift * 32 + (unsigned)(value >> shift);
}

static uint64_t largest_in(unsigned bucket)
{
    if (bucket < 64)
        return bucket;
    unsigned shift = bucket / 32 - 1;
    return ((uint64_t)(bucket % 32 + 33) << shift) - 1;
}

void histogram_add(histogram *values, uint64_t value)
{
    values->buckets[bucket_of(value)]++;
    values->count++;
    values->sum += value;
    if (value > values->max)
        values->max = value;
}

uint64_t histogram_quantile(const histogram *values, double fraction)
{
    uint64_t wanted = (uint64_t)fmax(1, ceil(fraction * (double)values->count));
    uint64_t seen = 0;
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        seen += values->buckets[bucket];
        if (seen >= wanted)
            return largest_in(bucket) < values->max ? largest_in(bucket) : values->max;
    }
    return values->max;
}

const uint32_t duration_bounds_us[DURATION_BUCKETS] = {100,   250,   500,    1000,   2500,
                                                       5000,  10000, 20000,  25000,  30000,
                                                       40000, 50000, 100000, 500000, 2500000};

void duration_histogram_add(duration_histogram *durations, uint64_t took_us)
{
    durations->count++;
    durations->total_us += took_us;
    for (int bucket = 0; bucket < DURATION_BUCKETS; bucket++)
        durations->within[bucket] += took_us <= duration_bounds_us[bucket];
}
