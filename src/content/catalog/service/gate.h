/* Who else has a say in whether a player's token still holds. */
#pragma once

#include <throng/base.h>

/* All zeroes lets every token in. */
typedef struct player_gate {
    /* Gives HTTP's status: 200, or another with `refusal`. Called on the service's threads. */
    unsigned (*judge)(void *context, const char *player, uint64_t issued_us, throng_error *refusal);
    void *context;
} player_gate;
