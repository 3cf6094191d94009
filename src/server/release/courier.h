/* Getting a shelf's files to another process, through the log's inboxes. They are those of no
   incarnation, and nothing is stored there. A file's name is its hash, so no answer is trusted.

     question := u32 inbox for the answers, (hash, varint offset)*
     answer   := hash, varint size of the file, varint offset, some of its bytes */
#pragma once

#include "cluster/log/log.h"
#include "server/release/shelf.h"

/* The active director listens to the first. Nodes listen to the second, for a director that lacks
   the world's release when no other is left. */
enum { DIRECTOR_SHELF = 0x7fffffff, NODES_SHELF = 0x7ffffffe };

/* Answers what a link that listens to one of those has been asked, unless `shelf` is NULL. */
void courier_answer(log_link *link, const char *shelf);

typedef struct courier {
    log_link *link; /* Set these three, and leave the rest zero. */
    const char *shelf;
    bool may_ask_nodes;

    uint32_t inbox;
    bool pleads, has_given_up;
    ARRAY(struct errand) errands;
    uint64_t news_us; /* When it last got anything, or began. */
} courier;

/* Begins to fetch these files. The link must listen to nothing else. */
void courier_begin(courier *self, char **digests, uint64_t now_us);
/* Call until it has no errands left, or this fails. */
bool courier_update(courier *self, uint64_t now_us, throng_error *error);
void courier_release(courier *self);
