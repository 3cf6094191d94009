#include "cluster/mirror/allowance.h"

#include "model/game/game.h"
#include "model/wire/packet.h"

#include <math.h>

/* A window ends at so many datagrams, or sooner if so many are lost. */
enum { WINDOW_DATAGRAMS = 100, WINDOW_LOSSES = 20, LEAST_WINDOW_BEATS = 8 };
/* Rises in loss. Chance seldom makes the first in one window, or the second in three running. A
   link that is known to fill gets less benefit of the doubt. */
static const float alarming = 0.14F;
static const float suspicious = 0.09F;
static const float alarming_if_limited = 0.05F;
/* Beyond this a link is down, and what a cut does for it tells nothing. */
static const float most_usual_loss = 0.7F;

static void cut(link_allowance *link, float loss, float arrived_a_beat)
{
    link->loss_before_cut = loss;
    link->bytes_before_cut = link->bytes;
    /* Below what got through, so that the link's queue drains. But a link that was only down for a
       moment should not lose all that it had. */
    float sent_a_beat = arrived_a_beat / fmaxf(1 - loss, 0.01F);
    float bytes = fmaxf(0.85F * arrived_a_beat / (1 - link->usual_loss), sent_a_beat / 3);
    link->bytes = (uint32_t)fmaxf(bytes, LEAST_BYTES_A_TICK);
}

static void judge_window(link_allowance *link, uint32_t beats)
{
    float loss = (float)link->lost / (float)(link->lost + link->arrived);
    float arrived_a_beat = (float)link->arrived_bytes / (float)beats;
    float before = link->loss_before_cut;
    link->loss_before_cut = 0;
    /* The more a link loses, the more that varies by chance. */
    float rise = loss - link->usual_loss * 1.3F;
    link->suspicions = rise > suspicious ? link->suspicions + 1 : 0;
    if (before > 0 && before < most_usual_loss && loss > (before + link->usual_loss) / 2) {
        link->usual_loss = fminf(loss, before);
        link->bytes = link->bytes_before_cut;
    } else if (rise > (link->bytes ? alarming_if_limited : alarming) || link->suspicions >= 3) {
        cut(link, loss, arrived_a_beat);
    } else {
        /* Faster while it is not all used, or a brief fault would be paid for over minutes. */
        link->bytes += link->bytes / (arrived_a_beat < 0.6F * (float)link->bytes ? 2 : 16);
        if (loss < link->usual_loss * 1.3F)
            link->usual_loss = fminf(link->usual_loss * 0.875F + loss / 8, most_usual_loss);
    }
    if (link->bytes > MOST_SNAPSHOT_BYTES)
        link->bytes = 0;
}

void allowance_take(link_allowance *link, uint32_t beat, uint32_t sent_beat, uint32_t bytes,
                    bool arrived)
{
    /* It was sent under the allowance before this one. */
    if (is_after(link->window_beat, sent_beat))
        return;
    uint32_t beats = sent_beat - link->window_beat;
    bool is_full = link->arrived + link->lost >= WINDOW_DATAGRAMS || link->lost >= WINDOW_LOSSES;
    if (is_full && beats >= LEAST_WINDOW_BEATS) {
        judge_window(link, beats);
        link->window_beat = beat;
        link->arrived = 0;
        link->lost = 0;
        link->arrived_bytes = 0;
        return;
    }
    link->arrived += arrived;
    link->lost += !arrived;
    link->arrived_bytes += arrived ? bytes : 0;
}
