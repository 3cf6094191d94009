/* One shard's part of the world, as game code sees it, and what the files of this module share. */
#pragma once

#include "base/random.h"
#include "cluster/log/follower.h"
#include "cluster/post/desk_records.h"
#include "cluster/post/flows.h"
#include "cluster/shard/shard.h"
#include "model/entities/grid.h"
#include "model/entities/listing.h"
#include "model/game/game.h"
#include "model/schema/payload.h"

/* How far an entity may move before queries stop finding it where it was indexed. */
#define CENSUS_SLACK 2.0F

/* The known entities of one type. An entity's slot is its index in `members`, plus one. */
typedef struct census {
    entity_list members; /* In order of id, up to `sorted`; then in order of arrival. */
    uint32_t sorted;
    uint32_t first_gone; /* The least slot of those that have gone, or 0. */

    /* For queries, built when first needed. Entities that have moved far since are strays. */
    bool indexed;
    grid cells;
    entity_list by_cell;
    ARRAY(throng_vec3) points; /* Where each of `by_cell` was indexed. */
    float drift_squared;       /* The farthest that any but a stray has moved from there. */
    entity_list strays;
    /* Areas that share a shard lie side by side in its index, each in a tile of its own. */
    id_map tiles; /* By instance: the tile's number, plus one. */
    uint32_t tile_columns;
    float tile_metres;

    struct longest_stride *strides; /* For rewinding: one for each recent tick, or NULL. */
} census;

typedef struct due_timer {
    uint64_t tick;
    throng_id entity;
    uint64_t key;
} due_timer;

typedef struct joined_player {
    throng_id avatar;
    uint64_t session;
    uint32_t mirror;
} joined_player;

typedef struct nearby_entity {
    float distance_squared;
    throng_id id;
} nearby_entity;

enum { MOST_NESTED_LOOPS = 8 };

/* The call that spawned the entities from this id on. */
typedef struct spawning_call {
    throng_id first;
    call_details details;
} spawning_call;

/* Has no padding. */
typedef struct fault_hold {
    uint64_t fault, origin, build;
} fault_hold;

enum { TRAIL_POINTS = 5 };

/* The beginning of a way that one chaser has found in this tick. */
typedef struct chase_trail {
    uint32_t earlier; /* The one before it to the same target, plus one; or 0. */
    float radius;
    uint32_t count; /* Of all its points. */
    throng_vec3 points[TRAIL_POINTS];
} chase_trail;

struct throng_world {
    entity_table table; /* First, so that an entity's table is its world. */
    const loaded_game *game;
    const shard_hooks *hooks;
    follower neighbours;
    census *censuses; /* By type. */

    const layout *plan;
    layout_shard self;
    ARRAY(uint32_t) replicas;  /* The open shards of this zone. */
    id_map hosts;              /* On a shared zone: the shard for each instance that it has met. */
    uint64_t shape;            /* A hash of all in the layout that says what belongs here. */
    bool rebalancing;          /* Any entity may belong elsewhere, not only those that changed. */
    ARRAY(throng_id) unplaced; /* So may these. */
    id_map closed_instances;   /* In this tick. */
    bool overlapped;           /* Other shards need to see all that this one owns. */

    uint64_t tick;
    uint64_t newest_tick; /* Of any frame or hand-off that it has read. */
    throng_id last_id;
    rng random;
    ARRAY(due_timer) timers; /* A heap. Some may since have been cancelled or handed off. */
    int64_t calendar_us;     /* By which those with a date were put in. */
    uint32_t timers_kept;    /* When those were last cleared out. */
    ARRAY(joined_player) joined;
    id_map just_destroyed; /* In this tick. */
    uint32_t lines_logged;
    uint64_t handoffs;

    frame_writer changes;  /* What this tick will append. */
    id_map wanted_squares; /* By mirrors. No state: they ask again. */

    post_records records;
    post_channels channels;
    post_flows flows;
    uint64_t revision; /* Of the layout that the last tick ran under. */
    throng_id speaker; /* The entity whose callback is running, or 0. */
    buffer sent;       /* In this tick: each message after the u64 that it keeps order by. */
    buffer transit;    /* Parcels whose target is not here, and confirmations. */
    id_map departures; /* The shard that each entity has left for in this tick. */
    id_map routes[2];  /* Where far targets were last found, in two generations. */

    breadcrumb *trail; /* The hooks', or else the next. */
    breadcrumb own_trail;
    const message *arrived;                        /* That is being delivered, or NULL. */
    uint64_t cause;                                /* Of that, or of the timer that is firing. */
    const throng_entity *loops[MOST_NESTED_LOOPS]; /* Where `tick` is, the innermost last. */
    uint32_t loop_count;
    ARRAY(spawning_call) spawners; /* In this tick. */
    uint32_t spawned, spawner_serial;
    uint64_t suspension; /* The fault for which it calls no game code, or 0. */

    GHashTable *opened_maps;     /* By instance, for those with a door that stands open. */
    const throng_event *payload; /* Of the instance that is starting. */
    ARRAY(struct table_desk *) table_desks;
    ARRAY(chase_trail) trails;
    id_map last_trails; /* By target: an index in those, plus one. */

    buffer scratch;
    word_list sent_words, received_words;
    ARRAY(throng_id) unmigrated; /* Some may since have been migrated or handed off. */
    ARRAY(nearby_entity) nearby;
};

static inline throng_world *world_of(const throng_entity *entity)
{
    return (throng_world *)entity->table;
}

static inline throng_entity *world_owned(const throng_world *world, throng_id id)
{
    throng_entity *entity = table_find(&world->table, id);
    return entity && entity->standing == ENTITY_OWNED ? entity : NULL;
}

static inline bool world_has_desk(const throng_world *world, throng_id id)
{
    return id_is_desk(id) && layout_directory_of(world->plan, id) == world->self.id;
}

/* Whether a message to this id is for this shard. */
static inline bool world_answers_for(const throng_world *world, throng_id id)
{
    return world_owned(world, id) || world_has_desk(world, id);
}

static inline uint64_t world_ticks_in(const throng_world *world, double seconds)
{
    return (uint64_t)round(fmin(fmax(seconds, 0), 1e9) * 1e6 / world->game->tick_us);
}

static inline int64_t world_unix_us(const throng_world *world)
{
    return (int64_t)((uint64_t)world->plan->calendar_us + world->tick * world->game->tick_us);
}

/* Whether game code may see it. Accepts NULL. */
static inline bool world_shows(const throng_entity *entity)
{
    return entity && !entity->is_quarantined;
}

/* calls.c: every call of game code goes through these, which leave a trail. */
/* False if it must not be made. Whatever it was for has then been returned, kept or dropped. */
bool calls_begin(throng_world *world, call_kind kind, throng_entity *entity, call_details details);
void calls_end(throng_world *world);
/* A loop of `tick` goes from one entity to the next. Either may be NULL. */
void calls_note_step(throng_world *world, const throng_entity *previous, const throng_entity *next);
/* Aborts if game code has run away. */
void calls_note_spawn(throng_world *world, throng_id id);
bool calls_is_established(const throng_entity *avatar, uint64_t world_us);

/* faults.c: obeying the layout's restraints. */
/* Call as a tick begins, and again before the game's `tick`. */
void faults_obey(throng_world *world);
/* False if nothing stands in the call's way. */
bool faults_intercept(throng_world *world, throng_entity *entity, const call_details *details);
/* Whether an entity is quarantined, or its shard suspended. */
bool faults_hold(const throng_world *world, const throng_entity *entity);
/* What its player is told. */
const char *faults_explain(const throng_entity *avatar);
/* Whether it holds anything that this build has not tried, and trying that. */
bool faults_may_retry(const throng_entity *entity);
void faults_retry(throng_world *world, throng_entity *entity);
void faults_take_verdict(throng_world *world, throng_entity *entity, cursor body);

/* Quarantines one that its schema cannot hold. */
void faults_keep_unfit(throng_world *world, throng_entity *entity);
/* Keeps a request to insert a row that its table has refused, and that no entity can take back. */
void faults_keep_row(throng_world *world, throng_id desk, const char *account, cursor insert);

/* migration.c */
/* For an entity that has come, or has been converted. */
void migration_adopt(throng_entity *entity);
/* Call before any other callback could meet those. */
void migration_run(throng_world *world);

/* census.c */
void census_add(throng_entity *entity);
void census_note_moved(throng_entity *entity);
/* Takes in the table's changes, and settles it. */
void census_settle(throng_world *world);
void census_index(const throng_world *world, census *of_type);
/* Where a place lies in that index. False if nothing of its instance is there. */
bool census_locate(const census *of_type, throng_place place, throng_vec3 *point);
void census_release(census *of_type);

/* crowds.c */
/* Adds the counts of its entities in each cell to a node's status. */
void crowds_report(const throng_world *world, shard_status *status, process_status *report);

/* entities.c */
throng_entity *entities_spawn(throng_world *world, throng_id id, const schema_type *type,
                              throng_place place);
/* Like world_owned, but never one of Throng's own, which an id from a player could name. */
throng_entity *entities_editable(const throng_world *world, throng_id id);
void entities_place(throng_entity *entity, throng_vec3 position);
void entities_destroy(throng_world *world, throng_entity *entity);

/* areas.c */
/* NULL if there is no such place, or this shard has yet to hear of it. */
const game_area *world_area(const throng_world *world, throng_id instance);
const throng_map *world_map(const throng_world *world, throng_id instance);
GHashTable *world_new_opened_maps(void);
/* On the home shard: runs `start` for the lasting areas that are new. */
void world_start_areas(throng_world *world);
void world_take_door(throng_world *world, throng_entity *holder, cursor body);
/* Frees the maps whose doors have all shut, or whose instances have gone. */
void world_tidy_maps(throng_world *world);

/* chase.c */
void chase_begin_tick(throng_world *world);

/* rewind.c */
/* Notes where an entity is as of a tick, if the game rewinds. */
void rewind_note(throng_entity *entity, uint64_t tick);
/* Call after each frame that is applied to the table. */
void rewind_note_frame(throng_world *world, uint64_t tick);
/* The nearest tick that a query may ask for. Not-a-number gives the present. */
double rewind_clamp(const throng_world *world, double tick);
/* These take a tick that has been clamped. */
throng_vec3 rewind_position(const throng_entity *entity, double tick);
/* No entity of this type is further than this from where it then was. */
float rewind_travel(const throng_world *world, const census *of_type, double tick);

/* events.c */
void events_write_payload(throng_world *world, throng_payload payload, buffer *out);
/* Within a call that has begun. The callback may be NULL. */
void events_call_with(throng_world *world, void (*callback)(throng_world *, const throng_event *),
                      throng_id to, throng_id from, cursor payload);
/* Calls the game with the payload of an input or an event. */
void events_call(throng_world *world, call_kind kind, throng_entity *to, call_details details);
/* Begins a message in `sent`, which message_end ends. */
uint32_t events_begin(throng_world *world, message_route route, message_kind kind, throng_id to,
                      throng_id from);
void events_write(throng_world *world, message_route route, message_kind kind, throng_id to,
                  throng_id from, cursor body);
/* Keeps order with all else that has this `sender`. */
void events_write_as(throng_world *world, throng_id sender, const message *sent);
void events_return(throng_world *world, const message *undeliverable);
/* A message of Throng's own, whose body is one number. */
void events_post(throng_world *world, message_kind kind, throng_id to, throng_id from,
                 uint64_t operand);

/* inbox.c */
/* Handles this tick's messages. Sets the `number` of each push that it has done with. */
void inbox_take_all(throng_world *world, log_news_list *pushes, uint64_t last_tick);

/* routing.c */
/* Sends on all that this tick has sent or could not deliver. */
void routing_run(throng_world *world);
/* Whether too much waits to leave this shard. */
bool routing_is_full(const throng_world *world);

/* places.c: what the directory shards are told of where entities are. */
void places_note_arrival(throng_world *world, const throng_entity *entity);
/* Call before it is handed off, or leaves the world by way of a desk. */
void places_note_departure(throng_world *world, const throng_entity *entity, uint32_t shard);
void places_note_destroyed(throng_world *world, const throng_entity *entity);
/* A desk has the family of an avatar that left. */
void places_note_stored(throng_world *world, cursor family);
/* It is about to bring one back, which it may do once the directory shards know. */
void places_note_return(throng_world *world, cursor family);
bool places_are_known(const throng_world *world, cursor family);
/* Lists what this shard made with ids that it no longer gives. */
void places_take_new_ids(throng_world *world);
/* On a directory shard: takes MESSAGE_PLACEs. */
void places_take(throng_world *world, cursor notices);

/* tables.c */
/* These take a MESSAGE_EVENT for a desk, and a MESSAGE_LOOKED_UP. */
void tables_take_request(throng_world *world, const message *request);
void tables_take_replies(throng_world *world, cursor body);
/* Call after the inbox. */
void tables_run(throng_world *world);
/* Whether an event that has come back is a table's answer. */
bool tables_is_answer(const throng_world *world, throng_id from, cursor payload);
/* If such an answer carries a row and has no entity to reach, this puts the row in its table, or
   else keeps it as a fault. */
void tables_restore_row(throng_world *world, cursor payload);
void tables_release(throng_world *world);

/* timers.c */
void timers_start(throng_entity *entity, uint64_t key, uint64_t delay_ticks);
bool timers_remove(throng_entity *entity, uint64_t key);
/* For an entity that has come with timers. */
void timers_adopt(throng_entity *entity);
/* For the whole shard, whose held timers may be due. */
void timers_adopt_all(throng_world *world);
void timers_fire(throng_world *world);

/* groups.c */
/* Adds or removes a member, in order with all else from `sender`. */
void groups_change(throng_world *world, message_kind kind, throng_id group, throng_id member,
                   throng_id sender);
void groups_take(throng_world *world, throng_entity *entity, message *arrived);
void groups_note_destroyed(throng_world *world, const throng_entity *entity);

/* visits.c */
void visits_attach(throng_entity *avatar, const account_visit *visit);
void visits_take_grants(throng_entity *avatar, cursor grants);

/* sessions.c */
void sessions_take(throng_world *world, throng_entity *avatar, message *arrived);
/* Sends its player away, and starts its grace period. */
void sessions_disconnect(throng_world *world, throng_entity *avatar, const char *why);
/* Takes the avatar out of the world, for the store. */
void sessions_end(throng_world *world, throng_entity *avatar, bool calls_game);
/* Starts the grace period of players whose mirror has gone, and asks after the others. */
void sessions_check_mirrors(throng_world *world);
/* Tells mirrors where the avatars of this tick's joins have ended up. */
void sessions_announce(throng_world *world);

/* directory.c */
void directory_found_world(throng_world *world);
void directory_take(throng_world *world, throng_entity *directory, message *arrived);
/* Lists an account's avatar there or takes it off, if the game looks for accounts. */
void directory_announce(throng_world *world, message_kind kind, throng_id avatar, uint64_t hash);
/* Call before the first tick of each build. */
void directory_review_accounts(throng_world *world);
/* For an entity that is back from the store. */
void directory_list_name_again(throng_world *world, const throng_entity *entity);
void directory_note_destroyed(throng_world *world, const throng_entity *entity);

/* seating.c: a desk finds each avatar an instance, or opens one. */
void seating_take(throng_world *world, throng_id desk, const message *arrived);

/* instances.c */
/* Makes one on this shard, runs `start`, and returns it; or NULL if that must not run. */
throng_entity *instances_open(throng_world *world, throng_id avatar, cursor entry);
/* Takes a MESSAGE_SEAT, or a MESSAGE_PROBE either way. */
void instances_take(throng_world *world, throng_entity *entity, const message *arrived);
/* Tells the desks what room this shard's instances have. */
void instances_announce_all(throng_world *world);
uint32_t instances_count(const throng_world *world);
void instances_note_left(throng_world *world, throng_entity *group, throng_id member);
void instances_close_if_vacant(throng_world *world, throng_entity *instance);
/* Deals with all that was in those which have closed in this tick. */
void instances_clear_closed(throng_world *world);
/* For a root that stays on this shard. False while it is unknown whether its place exists. */
bool instances_check(throng_world *world, throng_entity *root);

/* An instance is the group of the avatars in it, and lasts while it has any. An area is no group.
 */
static inline throng_id instance_group(throng_id instance)
{
    return instance_is_copy(instance) ? instance : 0;
}

/* desks.c */
/* The directory passes on to this whatever is not about names or doors. */
void desks_take(throng_world *world, throng_id desk, message *arrived);
/* Keeps a message until a cut has stored it. It replaces any other with this odd `key`, unless that
   is 0. */
void desks_hold(throng_world *world, uint64_t key, const message *held);
/* Whether what a porter read after so many saves has all that this shard has forgotten. */
bool desks_trust(const throng_world *world, uint64_t saves);
/* To a desk's porter, which may never answer. */
void desks_ask_porter(throng_world *world, throng_id desk, message_kind kind, cursor body);
/* Takes a MESSAGE_STORED. */
void desks_take_stored(throng_world *world, cursor body);
void desks_set_counter(throng_world *world, desk_counter which, uint64_t value);

/* accounts.c */
void accounts_take(throng_world *world, throng_id desk, const message *arrived);
/* Tells its desk, just before an avatar is destroyed. */
void accounts_note_gone(throng_world *world, throng_entity *avatar, bool to_return);

/* outside.c */
/* Takes a MESSAGE_DELIVERY at a desk or the directory. */
void outside_pass_on(throng_world *world, throng_id desk, const message *arrived);
void outside_deliver(throng_world *world, throng_entity *entity, cursor body);

/* scope.c: sending copies to the readers of entities with `scope: members`. */
/* Takes a MESSAGE_COPY or a MESSAGE_COPY_WANTED, either way. */
void scope_take(throng_world *world, throng_entity *entity, const message *arrived);
/* Asks for the copies that an avatar left behind when it was stored. */
void scope_ask_again(throng_world *world, const throng_entity *reader);
void scope_ask_for(throng_world *world, throng_id reader, throng_id original);
void scope_send_changes(throng_world *world);
void scope_note_destroyed(throng_world *world, const throng_entity *entity);

/* placement.c */
void placement_take_layout(throng_world *world, const layout *plan, const layout_shard *self);
void placement_take_handoff(throng_world *world, const message *handoff);
/* Marks which entities are at the border, and hands off those that belong elsewhere. */
void placement_run(throng_world *world);

/* publish.c */
void publish_changes(throng_world *world);
void publish_departure(throng_world *world, throng_entity *entity, uint32_t shard);
/* Restates an entity for the keyframe. */
void publish_restatement(throng_world *world, const throng_entity *entity);
/* The operands of OP_WHOLE. */
void publish_write_whole(throng_world *world, const throng_entity *entity, buffer *out);

/* squares.c */
void squares_take_wanted(throng_world *world, cursor keys);
void squares_state_wanted(throng_world *world);
