/* Which vector instructions to use. Kernels carry a target attribute and are picked at run time. */
#pragma once

typedef enum simd_level { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 } simd_level;

#define SIMD_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

/* The best level that this processor has. THRONG_SIMD=portable or avx2 lowers it. */
simd_level simd_best(void);
const char *simd_name(simd_level level);
