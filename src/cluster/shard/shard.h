/* A shard: it recovers from its stream, then each tick reads its inbox, runs the game, appends one
   frame, and pushes what that sent. It does no I/O and reads no clock. */
#pragma once

#include "cluster/log/follower.h"
#include "cluster/log/log.h"
#include "cluster/post/rules.h"
#include "model/game/game.h"
#include "model/wire/layout.h"
#include "model/wire/status.h"

#include <stdatomic.h>

/* What a tick has read of the log, beside the shard's own frames. */
typedef struct tick_inputs {
    const loaded_game *game;
    const layout *plan;
    const follower *neighbours;
    const log_news_list *pushes;
    uint32_t shard;
    uint64_t tick;
} tick_inputs;

/* A call of game code, with what is needed to record it or to keep it. */
typedef struct call_details {
    game_call call;
    const throng_entity *entity; /* Or NULL. */
    throng_id from;
    uint64_t sequence; /* Of a delivery. */
    bool is_returned;
    cursor payload;
    const char *erased; /* The account that an erasure is of, with its avatar as `from`; or NULL. */
    bool is_unfit;      /* The payload is of an earlier schema, and this one cannot hold it. */
} call_details;

/* What game code is handling, for another thread to read when it crashes or hangs. */
typedef struct breadcrumb {
    /* Odd while it is inside a callback. Rises with each, and with each entity of a loop. */
    _Atomic uint32_t serial;
    _Atomic uint32_t kind;           /* Of that call. */
    _Atomic uint32_t ticks;          /* That have begun. */
    const tick_inputs *_Atomic tick; /* NULL between ticks. */
    /* Read these only once the shard's thread has stopped. */
    call_details current;
    const char *complaint; /* Why the shard itself aborted, or NULL. */
} breadcrumb;

/* What to report of a tick that is not going to end. Set its `id`, `origin`, `node` and `report`.
 */
game_fault breadcrumb_blame(const breadcrumb *trail);

/* Any may be NULL. */
typedef struct shard_hooks {
    void (*log)(uint32_t shard, uint64_t tick, const char *line);
    breadcrumb *trail;
    cluster_rule broken;
} shard_hooks;

typedef struct throng_shard throng_shard;

/* Takes the link. The game, hooks and layout must outlive the shard. */
throng_shard *shard_create(const loaded_game *game, const shard_hooks *hooks, log_link *link,
                           const layout *plan, const layout_shard *self);
void shard_destroy(throng_shard *shard);

/* Call when the layout has changed, and gives this shard the same epoch or has it go on from that
   one. */
void shard_take_layout(throng_shard *shard, const layout *plan, const layout_shard *self);
/* Goes on with another release, whose lineage includes the last one's. Call it between ticks, and
   then shard_take_layout. */
void shard_take_game(throng_shard *shard, const loaded_game *game);
/* It no longer runs, but keeps its state, in case the log is lost before its successor has that. */
void shard_stand_down(throng_shard *shard);
/* True if the director should hear of it at once. */
bool shard_poll(throng_shard *shard);
/* Runs this tick, or any later one that it has met. False if it did not run: it is recovering,
   fenced or closed, its stream is void, or it is too far ahead of the log. */
bool shard_tick(throng_shard *shard, uint64_t tick);
/* Whether it has something to push once the log has answered. */
bool shard_awaits_log(const throng_shard *shard);

/* The latest that it has run, or that it knows another shard to have run. */
uint64_t shard_newest_tick(const throng_shard *shard);

/* The caller keeps `ticks` up to date. */
shard_status *shard_get_status(throng_shard *shard);
/* Brings that status up to date, and adds it to a node's. */
void shard_report(throng_shard *shard, process_status *report);
