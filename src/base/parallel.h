/* A loop over several threads. It uses POSIX threads and not OpenMP, whose runtime hides its
   synchronisation from ThreadSanitizer. */
#pragma once

#include "base/simd.h"

#include <pthread.h>
#include <stdint.h>

enum { PARALLEL_MAX_THREADS = 256 };

/* `worker` is below the number of threads, and 0 on the calling thread. */
typedef void parallel_task(void *context, uint32_t worker, uint64_t task);

/* The number of threads for an option in which 0 means one for each core. */
uint32_t parallel_threads(uint32_t wanted);

/* Runs tasks 0 to count - 1, and returns when all have ended. */
void parallel_run(uint32_t threads, uint64_t count, parallel_task *run, void *context);

/* All zeroes is one that has finished. */
typedef struct parallel_loop {
    parallel_task *run;
    void *context;
    uint64_t count;
    _Atomic uint64_t next_task;
    _Atomic uint32_t next_worker;
    uint32_t started;
    pthread_t helpers[PARALLEL_MAX_THREADS];
} parallel_loop;

/* The same in two halves, between which the calling thread is free. The others begin at once. */
void parallel_start(parallel_loop *work, uint32_t threads, uint64_t count, parallel_task *run,
                    void *context);
/* Joins in with the tasks that are left, and returns when all have ended. */
void parallel_finish(parallel_loop *work);

/* For the parts of a kernel, so that each is compiled with the kernel's instructions. */
#define KERNEL_INLINE static inline __attribute__((always_inline))

#ifdef __x86_64__
#define KERNEL_TARGET SIMD_TARGET_AVX2
#else
#define KERNEL_TARGET
#endif

/* Compiles the KERNEL_INLINE task `name` twice, portably and for AVX2, and defines name_kernel(),
   which picks one for this processor. */
#define KERNEL(name)                                                                               \
    static void name##_portable(void *context, uint32_t worker, uint64_t task)                     \
    {                                                                                              \
        name(context, worker, task);                                                               \
    }                                                                                              \
    KERNEL_TARGET static void name##_avx2(void *context, uint32_t worker, uint64_t task)           \
    {                                                                                              \
        name(context, worker, task);                                                               \
    }                                                                                              \
    static parallel_task *name##_kernel(void)                                                      \
    {                                                                                              \
        return simd_best() >= SIMD_AVX2 ? name##_avx2 : name##_portable;                           \
    }
