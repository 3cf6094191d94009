/* Follows the director's stream, for a host with a node or a mirror. */
#pragma once

#include "server/host.h"

typedef struct layout_watch layout_watch;

/* `heard` is called for each new layout, and may stop the watch. */
layout_watch *layout_watch_start(throng_host *host,
                                 void (*heard)(throng_host *host, const layout *plan));
void layout_watch_stop(layout_watch *watch);
/* NULL until a director has written since the watch began. */
const layout *layout_watch_plan(const layout_watch *watch);
/* How long it is since the director last wrote. */
uint64_t layout_watch_silence_us(const layout_watch *watch);
