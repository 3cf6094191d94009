/* A porter's thread, with a connection to the store of its own. */
#pragma once

#include "model/wire/status.h"
#include "server/host.h"

typedef struct porter_thread porter_thread;

/* Borrows the options. `identity` is as for porter_create. */
porter_thread *porter_thread_start(const host_options *options, const loaded_game *game,
                                   const process_status *identity);
void porter_thread_stop(porter_thread *thread);
void porter_thread_take_game(porter_thread *thread, const loaded_game *game);
