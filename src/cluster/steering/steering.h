/* Steering keeps a world within its limits on as few servers as it can. It reads what the director
   has heard, forecasts it, changes the layout, and orders servers from hosters. A *server* is one
   node or mirror, and takes one core. It does no I/O and reads no clock. */
#pragma once

#include "cluster/director/director.h"
#include "cluster/steering/policy.h"

#include <jansson.h>

typedef struct steering steering;

/* Borrows all three. It never merges the world into fewer than `least_zones`. `log` gets a line for
   each action, and may be NULL. */
steering *steering_create(const steering_policy *policy, const loaded_game *game,
                          throng_director *director, uint32_t least_zones,
                          void (*log)(const char *line));
void steering_destroy(steering *self);

/* Call every 1 to 10 s. The Unix time is only for reservations and for dating what it shows. It
   acts only while its director is in charge. */
void steering_step(steering *self, double monotonic_s, double unix_s);

/* Hosters ----------------------------------------------------------------------------------------
 */

/* A server's tag names it from its order on, and is in its status. Those of mirrors are odd. */
typedef struct server_order {
    bool start; /* Or stop. */
    uint32_t hoster, tag;
} server_order;

static inline process_role tag_role(uint32_t tag)
{
    return tag % 2 ? PROCESS_MIRROR : PROCESS_NODE;
}

/* False when there are no more. */
bool steering_take_order(steering *self, server_order *order);
/* A server did not start, or has ended. */
void steering_note_gone(steering *self, uint32_t tag, const char *why);
/* A hoster has this server. If no order explains it, it is adopted, or stopped if it never joins.
 */
void steering_note_found(steering *self, uint32_t hoster, uint32_t tag);
/* How much of a hoster's capacity others are using. */
void steering_note_others(steering *self, uint32_t hoster, double servers);

/* Reservations -----------------------------------------------------------------------------------
 */

typedef struct reservation {
    char name[65]; /* Players who give it may use its room. */
    char region[MAX_REGION_BYTES + 1];
    uint32_t players;
    double from_s, until_s;
    uint32_t taken;
} reservation;

/* Replaces any of that name. THRONG_INVALID if the region's hosters could not hold it. */
bool steering_reserve(steering *self, const reservation *wanted, throng_error *error);
bool steering_cancel(steering *self, const char *name);

/* What outlasts a director: reservations, and what it has learnt. */
void steering_save(const steering *self, buffer *out);
/* False if a later release saved it. Then do not save over it. */
bool steering_load(steering *self, cursor in, throng_error *error);

/* All that the console shows. docs/openapi.yaml describes it. */
json_t *steering_describe(const steering *self);
json_t *steering_describe_reservations(const steering *self);
