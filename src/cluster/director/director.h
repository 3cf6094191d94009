/* The director keeps the layout: it hears from every node and mirror, moves shards off those that
   fall silent, and makes the changes that an operator asks for. Of several, one is active and the
   rest stand by. It does no I/O and reads no clock. */
#pragma once

#include "cluster/log/log.h"
#include "cluster/post/rules.h"
#include "model/game/game.h"
#include "model/wire/layout.h"
#include "model/wire/saved_world.h"
#include "model/wire/status.h"

enum { DIRECTOR_POLL_US = 20000 };

typedef struct director_options {
    const loaded_game *game; /* The director shares it. */
    game_finder releases;    /* It takes over a world only once it has that one's release. */
    log_link *link;          /* The director takes it. */
    uint32_t id; /* Random, to tell two directors apart, and two worlds that they found. */

    /* For a new world, if the log holds none. */
    uint32_t zones;
    uint64_t seed;
    uint64_t first_tick;           /* Unless `recall` gives one. */
    world_releases first_releases; /* Of which `game` is the running one. */
    uint8_t key_digest[SIGNING_KEY_BYTES];
    /* Brings back the saved world, by completing a new layout and giving the messages to go with
       it. False if it cannot. May be NULL. */
    bool (*recall)(void *user, layout *plan, saved_world *saved);
    void *user;
    /* Another director may be about to refill a log that seems empty, so this one waits for that.
     */
    bool has_company;
    cluster_rule broken;
    bool is_steered; /* So a node that joins is given nothing until steering says. */
} director_options;

typedef struct throng_director throng_director;

throng_director *director_create(const director_options *options);
void director_destroy(throng_director *director);

/* Call every DIRECTOR_POLL_US, with the time of any monotonic clock. */
void director_update(throng_director *director, uint64_t now_us);
/* Call before each update. Only the calendar that game code reads goes by this. */
void director_set_date(throng_director *director, uint64_t unix_us);
/* The world time at this time of that clock. */
uint64_t director_world_us(const throng_director *director, uint64_t now_us);

/* It goes into the layout whenever this director is the active one. */
void director_set_charter(throng_director *director, const world_charter *charter);

typedef enum director_state {
    DIRECTOR_STARTING,
    DIRECTOR_STANDING_BY,
    DIRECTOR_ACTIVE,
    DIRECTOR_MISMATCHED, /* The log holds a world that it cannot read, or of another game. */
    DIRECTOR_FAILED,     /* `recall` did. */
} director_state;

director_state director_get_state(const throng_director *director);
const layout *director_get_layout(const throng_director *director);
/* True if the log is answering and every shard is running. */
bool director_is_healthy(const throng_director *director);

/* True if it is active, and the log has accepted that. */
bool director_is_in_charge(const throng_director *director);

/* A director that has taken over, or must open the layout's stream again, changes nothing until the
   store has noted its epoch. So of two that both think themselves active, only the later can refill
   a lost log. True while it waits for that; answer with director_take_term. */
bool director_wants_term(const throng_director *director, term_claim *claim);
void director_take_term(throng_director *director, uint64_t epoch, bool is_granted);

/* The log has lost a shard, or the layout, and whoever had that is silent. */
typedef struct log_loss {
    uint32_t stream, node; /* The node is 0 for the layout. */
    uint64_t left_us;      /* Until the world goes back to its last save. */
} log_loss;

/* False if it is waiting for nobody. */
bool director_awaits_writer(const throng_director *director, log_loss *loss);
/* Takes the world back to its last save. Only while it is in charge. */
void director_begin_again(throng_director *director);
/* Stops waiting. Fails with THRONG_INVALID if it is not. */
bool director_give_up(throng_director *director, throng_error *error);

/* True if it could make a change now. */
bool director_can_act(const throng_director *director);
/* True if one of the last few statuses of a node or mirror has arrived. */
bool director_hears(const throng_director *director, uint32_t id);

/* What a node or mirror last said, or NULL. */
const process_status *director_status_of(const throng_director *director, uint32_t id);
/* NULL until its present node has reported on it. */
const shard_status *director_shard_status(const throng_director *director,
                                          const layout_shard *shard);
/* The mirror for a new player, or NULL if there is none with room. */
const layout_mirror *director_pick_mirror(throng_director *director);

/* Live changes. Each fails with THRONG_INVALID if it makes no sense, and with THRONG_FAILED if this
   director is not the active one or cannot hear the log. Those that make a shard give its id in
   `added`. */

/* The area or instance with most of a shared zone's crowd, and its share. 0 if all are empty. */
throng_id director_busiest_place(const throng_director *director, uint32_t shard, double *share);
/* Gives that a shard of its own. Node 0 is the quietest. */
bool director_set_apart(throng_director *director, uint32_t shard, uint32_t node, uint32_t *added,
                        throng_error *error);
/* Does that to a shard that areas share. Cuts any other zone in half across its longer side. */
bool director_split(throng_director *director, uint32_t shard, uint32_t *added,
                    throng_error *error);
typedef struct zone_cut {
    int axis; /* 0 cuts at an x, and 1 at a y. */
    float at;
    uint32_t node; /* For the higher side. */
} zone_cut;

bool director_split_at(throng_director *director, uint32_t shard, const zone_cut *where,
                       uint32_t *added, throng_error *error);
/* Joins the second zone to the first. Together they must make a rectangle, unless one is a whole
   lasting area and the other is shared by areas. */
bool director_merge(throng_director *director, uint32_t shard, uint32_t other, throng_error *error);
bool director_add_replica(throng_director *director, uint32_t shard, uint32_t *added,
                          throng_error *error);
bool director_remove_replica(throng_director *director, uint32_t shard, throng_error *error);
/* Node 0 is the quietest other one. */
bool director_move(throng_director *director, uint32_t shard, uint32_t node, throng_error *error);
/* Moves all shards off a node, or all players off a mirror, and gives it no more. */
bool director_drain(throng_director *director, uint32_t id, throng_error *error);

/* Has a mirror send its players beyond `quota` to another; or, if that is 0, stop doing so. */
void director_shed(throng_director *director, uint32_t mirror, uint32_t refuge, uint32_t quota);
/* Closes an instance to newcomers, who then get another; or opens it again. */
void director_set_full(throng_director *director, uint32_t shard, bool is_full);

/* Releases ------------------------------------------------------------------------------------- */

typedef struct deploy_request {
    release_order order; /* Its game must be found already, and go on from the running one's. */
    bool is_rollback;
    bool is_of_own_folder;
} deploy_request;

/* Has every process load a release, and once all have, switch to it. Fails as a live change does.
 */
bool director_deploy(throng_director *director, const deploy_request *request, throng_error *error);
/* Why the last that was asked of this director was given up, or "". */
const char *director_deploy_refusal(const throng_director *director);
/* True once every process that is alive runs the layout's release. */
bool director_release_is_everywhere(const throng_director *director);
/* True if a new release has many more faults than the one before. */
bool director_release_is_failing(const throng_director *director);
