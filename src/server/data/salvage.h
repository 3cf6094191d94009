/* What a killed run left in the files of its log becomes the world's last save. The run is not
   resumed, so the world may then start with another game, log or number of shards. */
#pragma once

#include "platform/store/store.h"

/* Call while no director has the world. Says on standard error what it found, if that is anything.
   The files stay, and a failure loses nothing. */
bool salvage_log(const char *folder, const char *world, store *kept, throng_error *error);
