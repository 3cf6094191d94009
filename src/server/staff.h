/* What a director keeps in memory of the keys that the admin has given out, and the actions that it
   has yet to record. The store has both, by way of the keeper. Any thread may call these. */
#pragma once

#include "cluster/keeper/accounts.h"
#include "platform/net/router.h"

typedef struct world_staff world_staff;

/* Has the router ask it about keys. */
world_staff *staff_create(http_router *router);
void staff_destroy(world_staff *staff);

/* A new key, to free with g_free, and its digest. */
char *staff_make_key(const world_staff *staff, uint8_t digest[KEY_DIGEST_BYTES]);
/* Has the next update read the keys again. The second also refuses them all until then. */
void staff_doubt_keys(world_staff *staff);
void staff_forget_keys(world_staff *staff);

/* Takes an action, as staff_record has it, for the next update to record. */
void staff_note(world_staff *staff, json_t *action);
/* These are only for the keeper's thread. If the first fails, no key works until an update. */
bool staff_read_keys(world_staff *staff, throng_keeper *keeper);
void staff_update(world_staff *staff, throng_keeper *keeper);
