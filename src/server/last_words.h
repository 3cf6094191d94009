/* What a node does once game code has failed: it tells the director, so that the shard's next node
   does not die in turn; it prints where, and tells the keeper; and it keeps what is needed to run
   that tick again. */
#pragma once

#include "cluster/shard/shard.h"
#include "server/host.h"

typedef struct last_words {
    const host_options *options;
    const tick_inputs *inputs;
    game_fault fault;
    const char *manner; /* Such as "crashed". */
    int signal;         /* Or 0. */
    void *const *frames;
    int frame_count;
} last_words;

/* Over a link of its own, since the node's loop is stuck. The process must end afterwards. */
void last_words_say(last_words *words);
