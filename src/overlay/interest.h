/* Who is close enough to keep in touch with. Finding a peer takes a few round trips, so the reach
   is wider than the view.

   A traveller crosses that margin too soon. Blue Banana has it publish a focus, a point ahead on
   its path, and the reach is measured between foci. So it is introduced early to those it is about
   to see, and pays for that by letting go early of those it has passed. */
#pragma once

#include "overlay/contacts.h"

static const double interest_reach_in_views = 1.25;
static const double interest_lookahead_seconds = 0.6;

static inline bool interest_covers(site place, site focus, double reach, const contact *other)
{
    return site_within(focus, other->focus, reach) ||
           site_within(place, other->remote.card.site, reach / interest_reach_in_views);
}
