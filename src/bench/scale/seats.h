/* The players of one mirror. Each sends an input in every tick, and acknowledges all that it gets.
   A few are real clients, which decode. They last as long as the process. */
#pragma once

#include "bench/scale/members.h"
#include "cluster/mirror/mirror.h"

typedef struct scale_seats scale_seats;

extern const mirror_transport seats_transport;

scale_seats *seats_create(const loaded_game *game, throng_mirror *mirror, bool has_decoders,
                          scale_totals *totals);

/* These two are the mirror's work. */
void seats_connect(scale_seats *seats, const scale_travellers *arrivals);
void seats_run_mirror(scale_seats *seats, uint64_t now_us);

/* These are the players'. The second compares what the real clients have with every shard's frames.
 */
void seats_play(scale_seats *seats, scale_cue cue, scale_travellers *departures);
void seats_check(scale_seats *seats, log_service *log);
