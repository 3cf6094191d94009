/* How many bytes a beat one player's link will carry.

   Loss alone does not show that a link is full, since radio loses packets at any rate. So after a
   rise in loss the allowance is cut, and the cut stands only if the loss then falls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeroes is a link of which nothing is known. */
typedef struct link_allowance {
    uint32_t bytes; /* 0 if there is no limit. */

    /* Datagrams are judged in windows, by the beats in which they were sent. */
    uint32_t window_beat;
    uint32_t arrived, lost, arrived_bytes;
    uint32_t suspicions;
    float usual_loss;
    float loss_before_cut; /* 0 unless the last window led to a cut. */
    uint32_t bytes_before_cut;
} link_allowance;

/* Takes the fate of each datagram, in the order of sending. `beat` is the present one. */
void allowance_take(link_allowance *link, uint32_t beat, uint32_t sent_beat, uint32_t bytes,
                    bool arrived);
