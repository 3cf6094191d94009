/* What a game's module can write to beside entities: its variables, and its assets. After `load`,
   none of that may change. */
#pragma once

#include "model/game/game.h"

typedef struct module_memory module_memory;

/* Copies it all. The game must outlive the copy. */
module_memory *module_memory_copy(const loaded_game *game);
/* The first byte that differs from the copy, or NULL. */
const void *module_memory_find_change(const module_memory *copy);
void module_memory_free(module_memory *copy);
