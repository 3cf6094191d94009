/* What one player has in view, and how much of it they are known to have.

   Handles come in blocks of 64, and nearly all of a block shares one baseline. So sending a
   datagram and hearing that it arrived each cost a few words for a block, not for an entity. */
#pragma once

#include "cluster/mirror/crowd_view.h"
#include "model/wire/packet.h"

typedef struct view_block {
    uint64_t in_use;
    uint64_t pending; /* Its enter or leave is not yet acknowledged. */
    uint64_t leaving;
    uint64_t superseded; /* It is leaving, but not until it has entered under another handle. */
    uint64_t parked;     /* It is on its way in the reliable stream. */
    uint64_t privileged; /* The player sees more of it than all do. */
    uint64_t at_base;    /* Its baseline is `base`. */
    uint32_t base;
    uint32_t slots[BLOCK_HANDLES]; /* 0 if free, or leaving and not superseded. */
} view_block;

/* What the usual snapshot does not read. */
typedef struct view_details {
    /* The baseline, if not the block's. While pending, the first beat that could tell of that. */
    uint32_t beats[BLOCK_HANDLES];
    uint8_t access[BLOCK_HANDLES];
} view_details;

typedef struct player_view {
    uint32_t block_count;
    uint32_t acknowledged_beat; /* The newest from which anything is known to have arrived. */
    view_block *blocks;
    view_details *details;
    sent_log sent;
    crowd_view crowd;
} player_view;

void view_release(player_view *view);

/* Returns the handle. */
uint32_t view_enter(player_view *view, uint32_t slot, access_level access, uint32_t beat);
/* Has the entity sent whole again, with this access. */
void view_reenter(player_view *view, uint32_t handle, access_level access, uint32_t beat);
void view_leave(player_view *view, uint32_t handle, uint32_t beat);
/* As a leave, which is held back until view_release_superseded. */
void view_supersede(player_view *view, uint32_t handle, uint32_t beat);
void view_release_superseded(player_view *view, uint32_t beat);
bool view_has_superseded(const player_view *view, uint32_t slot);
/* Frees the last blocks if they are empty. */
void view_trim(player_view *view);
/* Of the entities under the player's own handles. */
uint32_t view_count(const player_view *view);

/* That datagram will never be acknowledged. */
void view_give_up(player_view *view, sent_datagram *lost);
/* Returns that datagram if this is the first word of its arrival. */
const sent_datagram *view_acknowledge_datagram(player_view *view, uint16_t sequence);
/* The player has these handles as of this beat. */
void view_acknowledge(player_view *view, uint32_t block, uint64_t handles, uint32_t beat);

static inline uint32_t view_baseline(const player_view *view, uint32_t block, uint32_t bit)
{
    return view->blocks[block].at_base >> bit & 1 ? view->blocks[block].base
                                                  : view->details[block].beats[bit];
}

static inline access_level view_access(const player_view *view, uint32_t block, uint32_t bit)
{
    return view->blocks[block].privileged >> bit & 1 ? view->details[block].access[bit]
                                                     : ACCESS_ALL;
}

static inline uint32_t lowest_bit(uint64_t mask)
{
    return (unsigned)__builtin_ctzll(mask);
}

static inline uint64_t only_bit(uint32_t bit)
{
    return UINT64_C(1) << bit;
}
