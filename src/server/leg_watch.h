/* Measures how far each region is from the log. A director runs beside the log, so that is the time
   that it takes to connect to one of the region's mirrors. */
#pragma once

#include "cluster/steering/steering.h"

#include <uv.h>

typedef struct leg_watch leg_watch;

leg_watch *leg_watch_open(uv_loop_t *loop);
void leg_watch_close(leg_watch *self);
/* Tells steering what it has measured, and now and then measures again, in the background. */
void leg_watch_update(leg_watch *self, const layout *plan, steering *role);
