/* The page that shows a recording, and the routes behind it. */
#pragma once

#include "cluster/record/recording.h"
#include "platform/net/router.h"

/* Two readers of one file, so that looking at an entity does not make playback seek. */
typedef struct replay_viewer {
    recording *playback, *inspection;
} replay_viewer;

void viewer_mount(replay_viewer *viewer, http_router *router);
