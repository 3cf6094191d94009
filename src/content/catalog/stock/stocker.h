/* A thread that keeps a serving catalog stocked, with worker processes on this machine. It looks
   after the kinds that have any puzzles. */
#pragma once

#include "content/catalog/options.h"

typedef struct stocker stocker;

/* The options' strings must outlive it. It tells of failures on standard error, and goes on. */
stocker *stocker_start(const catalog_options *options, uint32_t most_workers);
void stocker_stop(stocker *self);
