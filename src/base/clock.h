/* Clocks, for hosts and benchmarks. The modules that decide things are told the time instead. */
#pragma once

#include <stdint.h>

uint64_t clock_monotonic_us(void);
uint64_t clock_unix_us(void);
double clock_process_cpu_seconds(void);
double clock_thread_cpu_seconds(void);
