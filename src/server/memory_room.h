/* How much more memory this process can take before the kernel kills it. */
#pragma once

#include <stdint.h>

/* The least that the machine or any of the process' control groups has left. It reads files. */
int64_t memory_room_kb(void);
