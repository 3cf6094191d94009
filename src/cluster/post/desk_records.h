/* Reading the records of a shard's desks.

   A desk *holds* each message that is on its way to the store, until a cut has committed it.
   Storing one at once would double whatever it carries, if the world then went back to its last
   cut. What is held under a key lies over the store's row with that key, and is read in its place.
 */
#pragma once

#include "cluster/post/records.h"
#include "model/wire/message.h"

/* The desks of a shard share these. They begin at 0 with each run. */
typedef enum desk_counter {
    DESK_SERIAL = 1, /* Of the last message that was held. */
    DESK_STORED,     /* Of the last that is known to be in the store, and has been forgotten. */
    DESK_SAVES,      /* The store has that once it has made this many saves. */
    DESK_COMMITS,    /* How many the store is known to have made. Only on the home shard. */
    DESK_ANNOUNCED,  /* 1 while the directory is told of every account. */
} desk_counter;

uint64_t desk_counter_read(const post_records *records, desk_counter which);

/* The avatar that the account with this hash has in the world, or 0. */
throng_id desk_find_avatar(const post_records *records, uint64_t account);
/* The bytes of a RECORD_ACCOUNT. */
void desk_write_account(throng_id avatar, const char *account, buffer *out);

/* Gives the message that is held under a key, and returns its serial; or 0 if there is none. */
uint64_t desk_read_held(const post_records *records, uint64_t key, message *held);
/* False if the account has not departed since the last cut. The family is empty if its avatar was
   destroyed. */
bool desk_find_departed(const post_records *records, uint64_t account, cursor *family);

typedef struct held_message {
    uint64_t serial;
    message held;
} held_message;

typedef ARRAY(held_message) held_list;

/* Appends those after a serial, in order. They last until the records change. */
void desk_list_held(const post_records *records, uint64_t after, held_list *list);
