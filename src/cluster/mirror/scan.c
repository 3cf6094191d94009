#include "cluster/mirror/scan.h"

static uint32_t scan_portable(const scan_points *points, const scan_query *query,
                              const scan_run *runs, uint32_t run_count, uint32_t *crossings)
{
    uint32_t count = 0;
    for (const scan_run *run = runs; run < runs + run_count; run++) {
        for (uint32_t at = run->begin; at < run->end; at++) {
            throng_vec3 now = {points->now[0][at], points->now[1][at], points->now[2][at]};
            throng_vec3 before = {points->before[0][at], points->before[1][at],
                                  points->before[2][at]};
            bool within = scan_is_within(now, query->now, query->radius_squared);
            if (within != scan_is_within(before, query->before, query->radius_squared))
                crossings[count++] = at * 2 + within;
        }
    }
    return count;
}

static uint64_t within_portable(const float *const *axes, uint32_t begin, uint32_t count,
                                throng_vec3 centre, float radius_squared)
{
    uint64_t inside = 0;
    for (uint32_t bit = 0; bit < count; bit++) {
        throng_vec3 point = {axes[0][begin + bit], axes[1][begin + bit], axes[2][begin + bit]};
        inside |= (uint64_t)scan_is_within(point, centre, radius_squared) << bit;
    }
    return inside;
}

#ifdef __x86_64__
#include <immintrin.h>

typedef struct lanes3 {
    __m256 x, y, z;
} lanes3;

SIMD_TARGET_AVX2 static inline lanes3 spread(throng_vec3 point)
{
    return (lanes3){_mm256_set1_ps(point.x), _mm256_set1_ps(point.y), _mm256_set1_ps(point.z)};
}

SIMD_TARGET_AVX2 static inline __m256 lanes_within(const float *const *axes, uint32_t at,
                                                   lanes3 centre, __m256 radius_squared)
{
    __m256 x = _mm256_loadu_ps(axes[0] + at) - centre.x;
    __m256 y = _mm256_loadu_ps(axes[1] + at) - centre.y;
    __m256 z = _mm256_loadu_ps(axes[2] + at) - centre.z;
    return _mm256_cmp_ps(x * x + y * y + z * z, radius_squared, _CMP_LE_OQ);
}

SIMD_TARGET_AVX2 static uint32_t scan_avx2(const scan_points *given, const scan_query *query,
                                           const scan_run *runs, uint32_t run_count,
                                           uint32_t *crossings)
{
    const scan_points points = *given;
    const lanes3 now = spread(query->now);
    const lanes3 before = spread(query->before);
    const __m256 radius_squared = _mm256_set1_ps(query->radius_squared);
    uint32_t count = 0;
    for (const scan_run *run = runs; run < runs + run_count; run++) {
        for (uint32_t at = run->begin, end = run->end; at < end; at += SCAN_LANES) {
            __m256 within = lanes_within((const float *const *)points.now, at, now, radius_squared);
            __m256 was_within =
                lanes_within((const float *const *)points.before, at, before, radius_squared);
            unsigned crossed = (unsigned)_mm256_movemask_ps(_mm256_xor_ps(within, was_within));
            for (; __builtin_expect(crossed, 0); crossed &= crossed - 1) {
                unsigned lane = (unsigned)__builtin_ctz(crossed);
                if (at + lane < end)
                    crossings[count++] = (at + lane) * 2 + (_mm256_movemask_ps(within) >> lane & 1);
            }
        }
    }
    return count;
}

SIMD_TARGET_AVX2 static uint64_t within_avx2(const float *const *axes, uint32_t begin,
                                             uint32_t count, throng_vec3 centre,
                                             float radius_squared)
{
    const lanes3 centres = spread(centre);
    const __m256 radii_squared = _mm256_set1_ps(radius_squared);
    uint64_t inside = 0;
    for (uint32_t bit = 0; bit < count; bit += SCAN_LANES) {
        __m256 within = lanes_within(axes, begin + bit, centres, radii_squared);
        inside |= (uint64_t)_mm256_movemask_ps(within) << bit;
    }
    return count < WITHIN_POINTS ? inside & ((UINT64_C(1) << count) - 1) : inside;
}
#endif

scan_kernel *scan_choose(simd_level level)
{
#ifdef __x86_64__
    if (level >= SIMD_AVX2)
        return scan_avx2;
#endif
    (void)level;
    return scan_portable;
}

within_kernel *within_choose(simd_level level)
{
#ifdef __x86_64__
    if (level >= SIMD_AVX2)
        return within_avx2;
#endif
    (void)level;
    return within_portable;
}
