/* Keeps a host's game that of the layout. It fetches and loads each release in the background,
   where its roles then find it, and hands its files on to others. */
#pragma once

#include "model/wire/status.h"
#include "server/host.h"

typedef struct release_host release_host;

release_host *release_host_open(throng_host *host);
void release_host_close(release_host *self);
/* For as long as the host has a log. Ending twice does no harm. */
void release_host_begin(release_host *self);
void release_host_end(release_host *self);

/* Call for each new layout. It may call host_take_release or host_fail, now or later. */
void release_host_review(release_host *self, const layout *plan);
/* Takes the game of the layout's next release, which is loaded already. */
void release_host_offer(release_host *self, loaded_game *game);

game_finder release_host_finder(release_host *self);
/* For a role's status. */
release_status release_host_status(const release_host *self);
/* As they were when the host last had the running one. */
const world_releases *release_host_settled(const release_host *self);
