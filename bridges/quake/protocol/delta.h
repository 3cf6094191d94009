/* Entities, players and moves as changes from ones that the reader has. */
#pragma once

#include "quake/protocol/bits.h"

/* These begin with the entity's number. An entity that `enters` a snapshot is written even if it
   equals its base, which is then its baseline. */
void q3_put_entity(q3_writer *out, uint32_t number, const q3_entity *base, const q3_entity *now,
                   bool enters);
void q3_put_removal(q3_writer *out, uint32_t number);
/* Reads what follows the number, and changes `entity` from the base. False for a removal. */
bool q3_take_entity(q3_reader *in, q3_entity *entity);

void q3_put_player(q3_writer *out, const q3_player *base, const q3_player *now);
void q3_take_player(q3_reader *in, q3_player *player);

/* What disguises a packet's moves. */
uint32_t q3_move_key(uint32_t checksum_feed, uint32_t last_message, const char *last_command);
void q3_put_moves(q3_writer *out, uint32_t key, const q3_move *moves, uint32_t count);
/* Returns how many, which is at least one unless it failed. */
uint32_t q3_take_moves(q3_reader *in, uint32_t key, q3_move moves[Q3_PACKET_MOVES]);
