/* The invariants of the market game. Each returns false with what it found. */
#pragma once

#include "sim/ledger.h"
#include "sim/stand.h"

/* What the market has in all. Visitors take beads with them to the store, and never gold. */
typedef struct market_wealth {
    uint64_t gold, beads;
} market_wealth;

/* Each entity has one owner or is in one hand-off, all the gold and beads are there, and no
   pedlar has had an input or a payment out of turn. `first` is 0 at first, and keeps the totals. */
bool audit_ledger(const world_ledger *ledger, const test_stand *stand, market_wealth *first,
                  throng_error *error);

/* Whether no entity or timer is held, and no fault keeps anything. */
bool audit_nothing_is_kept(const world_ledger *ledger, const test_stand *stand);

/* No two shards share ids, and no two zones overlap unless they are replicas. */
bool audit_layout(const layout *plan, throng_error *error);

/* No shard has run a tick after this one, which would fire its timers early. */
bool audit_time(const world_ledger *ledger, uint64_t latest_tick, throng_error *error);
/* Whether all shards are within a few ticks of each other, so that none has frozen. */
bool audit_in_step(const world_ledger *ledger);

/* What one player has seen so far. All zeroes at first; release `ages` and `in_view`. */
typedef struct witness {
    uint32_t nudges, receipts; /* Their upper half counts the worlds before this one. */
    throng_id avatar;
    uint64_t tick, snapshots;
    uint32_t connections;
    uint64_t instance_tick; /* The last in which the log had their avatar in one, or 0. */
    id_map ages;
    id_map stated; /* By this connection. The rest of the view may be lingering from the last. */
    ARRAY(throng_id) in_view;
} witness;

void audit_note_instance(const world_ledger *ledger, witness *seen);
/* Time does not go back, nobody flickers, and receipts come once each and in order. */
bool audit_player(stand_player *player, witness *seen, throng_error *error);
