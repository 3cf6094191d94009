/* The invariants of the market game. Each returns false with what it found. */
#pragma once

#include "sim/ledger.h"
#include "sim/stand.h"

/* Each entity has one owner or is in one hand-off, all the gold is there, and no pedlar has had an
   input or a payment out of turn. `gold` is 0 at first, and keeps the total. */
bool audit_ledger(const world_ledger *ledger, uint64_t *gold, throng_error *error);

/* No two shards share ids, and no two zones overlap unless they are replicas. */
bool audit_layout(const layout *plan, throng_error *error);

/* No shard has run a tick after this one, which would fire its timers early. */
bool audit_time(const world_ledger *ledger, uint64_t latest_tick, throng_error *error);
/* Whether all shards are within a few ticks of each other, so that none has frozen. */
bool audit_in_step(const world_ledger *ledger);

/* What one player has seen so far. All zeroes at first; release `ages` and `in_view`. */
typedef struct witness {
    uint32_t nudges, receipts;
    throng_id avatar;
    uint64_t tick, snapshots;
    uint32_t connections, teleports;
    id_map ages;
    ARRAY(throng_id) in_view;
} witness;

/* Time does not go back, nobody flickers, and receipts come once each and in order. */
bool audit_player(stand_player *player, witness *seen, throng_error *error);
