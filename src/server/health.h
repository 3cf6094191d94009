/* Whether a world can serve players. The active director judges that, and says so in the layout. */
#pragma once

#include "server/host.h"

typedef struct health_watch health_watch;

health_watch *health_watch_create(void);
void health_watch_destroy(health_watch *watch);
/* Call often, on a director's host. */
world_trouble health_watch_update(health_watch *watch, const throng_host *host);

/* Why this host should be sent no players; or NULL. */
const char *health_diagnose(const throng_host *host);
