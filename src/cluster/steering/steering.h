/* Steering keeps a world within its limits on as few servers as it can. It reads what the director
   has heard, forecasts it, changes the layout, and orders servers from hosters. A *server* is one
   node or mirror, and takes one core. It does no I/O and reads no clock. */
#pragma once

#include "cluster/director/director.h"
#include "cluster/steering/crowd_forecast.h"

#include <jansson.h>

typedef struct steering steering;

/* Borrows all three. It never merges the world into fewer than `least_zones`. `log` gets a line for
   each action, and may be NULL. */
steering *steering_create(const steering_policy *policy, const loaded_game *game,
                          throng_director *director, uint32_t least_zones,
                          void (*log)(const char *line));
void steering_take_game(steering *self, const loaded_game *game);
void steering_destroy(steering *self);

/* Call every 1 to 10 s. The Unix time is only for reservations and for dating what it shows. It
   acts only while its director is in charge. */
void steering_step(steering *self, double monotonic_s, double unix_s);

/* The crowd as the last step found it, for a crowd_forecaster; and what that has made of it. With
   no recent outlook, steering goes by quick forecasts of its own. */
void steering_sample(const steering *self, crowd_sample *sample);
void steering_note_outlook(steering *self, const crowd_outlook *outlook);

/* THRONG_INVALID unless it is empty, or the name of a region. */
bool steering_check_region(const steering *self, const char *name, throng_error *error);
/* A measured round trip between a region and the log. */
void steering_note_leg(steering *self, const char *region, double round_trip_ms);

/* Operators ------------------------------------------------------------------------------------ */

enum { MOST_AUTHOR_BYTES = 64 };

typedef enum change_kind {
    CHANGE_SPLIT,
    CHANGE_MERGE,
    CHANGE_ADD_REPLICA,
    CHANGE_REMOVE_REPLICA,
    CHANGE_MOVE,
    CHANGE_DRAIN,
} change_kind;

typedef struct manual_change {
    change_kind kind;
    uint32_t id, other, added;
    const char *author;
    double hold_s;
} manual_change;

/* Logs a change that the director has just made, and returns for how long it will not undo it. */
double steering_note_change(steering *self, const manual_change *change);
/* Ends the holds on a shard, or with 0 all of them. Returns how many. */
uint32_t steering_release(steering *self, uint32_t shard, const char *author);
/* Logs anything else that an operator has done. */
__attribute__((format(printf, 4, 5))) void
steering_record_by(steering *self, const char *author, const char *reason, const char *what, ...);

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

/* Room that is kept for some players; or an announced event, which keeps nobody out. */
typedef struct reservation {
    char name[65]; /* Players who give it may use its room. */
    char region[MAX_REGION_BYTES + 1];
    uint32_t players;
    double from_s, until_s;
    uint32_t taken;

    bool is_event;       /* Then an empty `region` means all of them. */
    double x, y, radius; /* Where its crowd will gather, if there is a radius. */
    double usual;        /* The players who were expected without it. */
} reservation;

/* Replaces any of that name. THRONG_INVALID if the region's hosters could not hold it. */
bool steering_reserve(steering *self, const reservation *wanted, throng_error *error);
bool steering_cancel(steering *self, const char *name);

/* What outlasts a director: reservations, holds, the log of actions and its quick forecasts. */
void steering_save(const steering *self, buffer *out);
/* False if a later release saved it. Then do not save over it. */
bool steering_load(steering *self, cursor in, throng_error *error);

/* All that the console shows. docs/openapi.yaml describes it. */
json_t *steering_describe(const steering *self);
json_t *steering_describe_reservations(const steering *self, bool are_events);
