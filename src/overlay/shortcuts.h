/* The far links that make the overlay a small world. A strategy says where each should lead; this
   finds a peer there, keeps an eye on it, and replaces it. */
#pragma once

#include "overlay/remote.h"

enum { SHORTCUTS_MAX = 32 };

typedef struct shortcut {
    remote remote; /* Its id is 0 while the slot is empty. */
    bool racing;   /* Candidates were called for, and the first to answer takes the slot. */
} shortcut;

/* A strategy's verdict on one slot. */
typedef struct shortcut_plan {
    bool misplaced; /* The peer in the slot is no longer where the slot should lead. */
    bool has_target;
    site target; /* A fresh draw of where it should lead. */
} shortcut_plan;

typedef struct shortcut_strategy {
    /* Fills in a zeroed plan for each of the peer's slots. NULL means no shortcuts. */
    void (*plan)(void *context, throng_overlay *peer, shortcut_plan *plans);
    void *context;
    uint8_t candidates; /* How many peers at the target race for a slot. */
    bool uses_map;
} shortcut_strategy;

typedef struct shortcut_table {
    shortcut_strategy strategy;
    shortcut slots[SHORTCUTS_MAX];
    uint32_t count;
    uint32_t fixed_count; /* 0 to follow the map's population. */
    uint32_t reviews;     /* Since we arrived at this place. */
    uint64_t review_ms;
} shortcut_table;

/* Reviews the slots soon and often for a while, as after a join or a teleport. */
void shortcuts_arrive(throng_overlay *peer);
void shortcuts_upkeep(throng_overlay *peer);
remote *shortcuts_find(shortcut_table *table, uint64_t id);

/* A probe ended here. `request` is what the prober put in it. */
void shortcuts_answer_probe(throng_overlay *peer, const card *prober, site target,
                            uint32_t request);
bool shortcuts_take_offer(throng_overlay *peer, const wire_header *header, cursor *in);
bool shortcuts_take_ping(throng_overlay *peer, const wire_header *header, cursor *in);
bool shortcuts_take_pong(throng_overlay *peer, const wire_header *header, cursor *in);
