/* What a release's schema and areas would do to all that the store holds. It changes nothing. */
#pragma once

#include "model/game/game.h"
#include "platform/store/store.h"

#include <jansson.h>

/* Lists the changes since that generation, as docs/releases.md has them. Sets the error too, if any
   would lose what is not dropped. */
json_t *survey_store(store *kept, const loaded_game *game, uint32_t generation,
                     throng_error *error);
