/* The log in one process. Any thread may open links to it. */
#pragma once

#include "cluster/log/log.h"

log_service *memory_log_create(void);

/* The rest is for tests and the simulator, and takes one of its links. */

/* A stream's epoch and last frame. */
void memory_log_look(log_link *link, uint32_t stream, uint64_t *epoch, uint64_t *tail);
/* Makes a stream void, in every incarnation. */
void memory_log_lose(log_link *link, uint32_t stream);
/* Drops some of a stream's last frames and leaves it whole, as no log may. */
void memory_log_lose_tail(log_link *link, uint32_t stream, uint32_t frames);
