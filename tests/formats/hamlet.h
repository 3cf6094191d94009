/* A small game that uses every kind of state that a world can hold. The samples of stored formats
   were made with it, and the fuzzers play it, so never change its files. */
#pragma once

#include "sim/stand.h"

enum {
    HAMLET_HERO,
    HAMLET_LAMP,
    HAMLET_POUCH,
    HAMLET_GUILD,
    HAMLET_STEER,
    HAMLET_ORDER,
    HAMLET_NOTE
};

/* The verbs of an order. */
enum { ORDER_CROSS, ORDER_ENTER, ORDER_SEND, ORDER_GREET, ORDER_BUY, ORDER_DROP, ORDER_HIDE };

/* Called in every tick of every shard, if set. */
extern void (*hamlet_on_tick)(throng_world *world);

loaded_game *hamlet_load(void);
loaded_game *hamlet_load_with(const char *settings);

/* Joins, and runs the stand until that player is playing. */
stand_player *hamlet_join(test_stand *stand, const char *account);
void hamlet_order(throng_client *client, uint32_t verb);
void hamlet_steer(throng_client *client);
