#include "base/simd.h"

#include <stdlib.h>
#include <string.h>

static simd_level supported(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return SIMD_PORTABLE;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return SIMD_AVX512;
    return SIMD_AVX2;
#else
    return SIMD_PORTABLE;
#endif
}

simd_level simd_best(void)
{
    simd_level best = supported();
    const char *wanted = getenv("THRONG_SIMD");
    for (simd_level level = SIMD_PORTABLE; wanted && level < best; level++) {
        if (strcmp(wanted, simd_name(level)) == 0)
            return level;
    }
    return best;
}

const char *simd_name(simd_level level)
{
    static const char *const names[] = {"portable", "avx2", "avx512"};
    return names[level];
}
