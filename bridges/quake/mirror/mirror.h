/* Serves a match to stock clients. It reads the match from the log, sends each viewer what that
   viewer can see, and passes players' moves and commands back. It does no I/O and reads no clock.
 */
#pragma once

#include "base/address.h"
#include "cluster/log/log.h"

typedef struct q3_mirror q3_mirror;

typedef struct q3_mirror_options {
    uint32_t most_viewers;
    uint32_t delay_ms; /* For spectators. */
    bool spectators_only;
    bool public_queries; /* Ration answers to short queries from anywhere, and not only nearby. */
    uint8_t secret[16];  /* Random. Challenges and sessions follow from it. */
    void (*send)(void *user, const address *to, const uint8_t *bytes, size_t size);
    void *user;
} q3_mirror_options;

q3_mirror *q3_mirror_create(const q3_mirror_options *options);
void q3_mirror_destroy(q3_mirror *mirror);

/* Call first. The link stays the caller's. */
void q3_mirror_attach(q3_mirror *mirror, log_link *link);

void q3_mirror_receive(q3_mirror *mirror, const address *from, cursor packet, uint64_t now_us);

typedef enum q3_mirror_state {
    Q3_MIRROR_DONE,
    Q3_MIRROR_BUSY, /* More snapshots are due. Deliver what has been received, and step again. */
} q3_mirror_state;

/* Call when the link has news, and every few milliseconds: that is how long a move waits here. */
q3_mirror_state q3_mirror_step(q3_mirror *mirror, uint64_t now_us);

/* Frees the players' slots, and tells every viewer to leave with the next snapshots. */
void q3_mirror_close(q3_mirror *mirror);
