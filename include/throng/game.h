/* The game API: what a game's module gives Throng, and what it can ask of the world.

   A world runs on several shards, each of which owns some entities and calls the same module for
   them. Three rules make one module work on any number:
     - Keep all state in entities. Only read-only assets live in the module.
     - Change only the entity that a callback is about, its children, and what you have just
       spawned. Act on any other by sending it an event.
     - Take time and random numbers from here, so that a tick can be run again.

   Use a throng_world, and every pointer that it gives, only inside the callback that got it.
   Callbacks for different shards may run at once, in different processes.

   Fields, spawning and iteration are typed: `throng schema` generates them. See docs/games.md. */
#ifndef THRONG_GAME_H
#define THRONG_GAME_H

#include <throng/map.h>

typedef struct throng_world throng_world;
typedef struct throng_loader throng_loader;
typedef struct throng_former throng_former;

/* A position in the open world, in a lasting area, or in one private copy of an area. */
typedef struct throng_place {
    throng_vec3 position;
    throng_id instance; /* 0 for the open world. A lasting area has one too: see throng_area. */
} throng_place;

/* An event to send. The generated macro of its name makes one: `realm_damage(.amount = 5)`. */
typedef struct throng_payload {
    uint32_t type;
    void (*pack)(const void *value, uint32_t *words);
    const void *value;
} throng_payload;

/* An input or event that has arrived. The generated `realm_damage_read(event)` gives its fields. */
typedef struct throng_event {
    uint32_t type;  /* A generated constant, such as REALM_DAMAGE. */
    throng_id to;   /* The entity that it is for, which this shard owns. */
    throng_id from; /* Its sender, or 0. For a returned event, whom it failed to reach. */
    const uint32_t *words;
    /* For an input, the tick at which its player saw the others, within `rewind_ms` of world.yaml.
       Otherwise the present tick. */
    double seen_tick;
} throng_event;

/* Any callback may be NULL. */
typedef struct throng_game {
    uint32_t size;        /* sizeof(throng_game) */
    uint32_t schema_hash; /* The generated constant, such as REALM_SCHEMA_HASH. */

    /* Once in each process and for each release, before all else. Returns what throng_assets() will
     * give. */
    const void *(*load)(throng_loader *loader);
    /* Once for the world, with `area` NULL and `instance` 0; then once for each lasting area, and
       once for each new instance. */
    void (*start)(throng_world *world, const char *area, throng_id instance);
    /* A character's first avatar exists, with every field zero or its `default`. */
    void (*join)(throng_world *world, throng_id avatar, const char *name);
    /* The player has been away for the whole grace period. After this the avatar and its
       children leave the world and their groups, and are stored. Destroy it here to forget it. */
    void (*leave)(throng_world *world, throng_id avatar);
    /* A player's inputs arrive once each, in order, and within the ranges that the schema gives. */
    void (*input)(throng_world *world, const throng_event *input);
    /* An event from an entity or a timer; or, with `from` 0, from a backend or a service. */
    void (*event)(throng_world *world, const throng_event *event);
    /* An event has come back to its sender undelivered, or a service has refused a request. */
    void (*returned)(throng_world *world, const throng_event *event);
    /* Every tick on every shard, after that tick's inputs, events and timers. */
    void (*tick)(throng_world *world);
    /* A stored avatar is back, as it was and with the same id, since its account has joined again.
       Timers that fell due meanwhile fire next. A reconnection within the grace period calls
       nothing. */
    void (*rejoin)(throng_world *world, throng_id avatar, const char *name);
    /* `game_version` in world.yaml has risen. Once for each entity, before any other callback meets
       it; for a stored avatar, when it is next back. Its fields are converted already. */
    void (*migrate)(throng_world *world, throng_id entity, const throng_former *former);
    /* The same, once for the world. */
    void (*upgraded)(throng_world *world, uint32_t from_version);
    /* On the home shard, once for each avatar of a character that has been deleted; and with
       `avatar` 0, once for an account that has been erased. Remove what you have copied of them. */
    void (*erased)(throng_world *world, const char *account, throng_id avatar);
} throng_game;

/* The one symbol that a module defines. */
THRONG_API const throng_game throng_game_module;

/* Loading ------------------------------------------------------------------------------------- */

/* A file of the game's folder, with a zero byte after it, that lasts as long as the module.
   NULL if it cannot be read, and the world will then refuse to start. `size` may be NULL. */
THRONG_API const char *throng_loader_read(throng_loader *loader, const char *path, size_t *size);
/* Zeroed memory that lasts as long as the module. */
THRONG_API void *throng_loader_allocate(throng_loader *loader, size_t size);
/* A number from `settings` in world.yaml, or from `--set`. */
THRONG_API double throng_loader_setting(throng_loader *loader, const char *name, double fallback);
/* The world's map, which is empty if world.yaml names none. */
THRONG_API const throng_map *throng_loader_map(throng_loader *loader);
/* The names of the lasting areas and of those under `instances`; NULL past the last. */
THRONG_API const char *throng_loader_area(throng_loader *loader, uint32_t index);
/* NULL if there is no such area. */
THRONG_API const throng_map *throng_loader_area_map(throng_loader *loader, const char *area);
/* Makes the world refuse to start, with this message. */
THRONG_API __attribute__((format(printf, 2, 3))) void throng_loader_fail(throng_loader *loader,
                                                                         const char *format, ...);

/* Migrating -----------------------------------------------------------------------------------
   An entity as it last was under an earlier version of the game, with the names that it then had. A
   path is such as "hp", "stats.speed", "bag.0.count" or "paid.0.key". What is not there, or is of
   another kind, gives zero or "". */

THRONG_API uint32_t throng_former_version(const throng_former *former);
THRONG_API bool throng_former_has(const throng_former *former, const char *path);
/* Of any number or bool. */
THRONG_API double throng_former_number(const throng_former *former, const char *path);
/* Of an entity or a 64-bit integer, exactly. */
THRONG_API throng_id throng_former_id(const throng_former *former, const char *path);
THRONG_API throng_vec3 throng_former_vector(const throng_former *former, const char *path);
/* A string, or the name of an enum's value. */
THRONG_API const char *throng_former_text(const throng_former *former, const char *path);
/* Of the items in an array, list or map. */
THRONG_API uint32_t throng_former_count(const throng_former *former, const char *path);

/* Surroundings -------------------------------------------------------------------------------- */

THRONG_API const void *throng_assets(const throng_world *world);
/* These two are the open world's: throng_map_at(world, 0). */
THRONG_API const throng_geometry *throng_world_geometry(const throng_world *world);
THRONG_API const throng_map *throng_world_map(const throng_world *world);
/* Ticks since the world began. A shard that falls behind skips some. */
THRONG_API uint64_t throng_tick(const throng_world *world);
THRONG_API float throng_tick_seconds(const throng_world *world);
/* Seconds since the world began. */
THRONG_API double throng_time(const throng_world *world);
/* Seconds since 1970 began in UTC, by the director's clock. Unlike throng_time, it goes on while
   the world is down, and follows that clock if it is set. */
THRONG_API double throng_unix_time(const throng_world *world);
/* A number that no other call gives and no entity has: a key for a table's row, say. */
THRONG_API uint64_t throng_new_id(throng_world *world);
/* From `low` up to, but not including, `high`. Follows from the world's seed, shard and tick. */
THRONG_API float throng_random(throng_world *world, float low, float high);
/* From 0 to limit - 1. */
THRONG_API uint32_t throng_random_below(throng_world *world, uint32_t limit);
/* A line on standard error, marked with shard and tick. At most 100 a second are kept. */
THRONG_API __attribute__((format(printf, 2, 3))) void throng_log(throng_world *world,
                                                                 const char *format, ...);

/* Entities ------------------------------------------------------------------------------------
   A shard can read what it owns, what lies within `reach` of its zone, and every entity with no
   position and no parent. Of a type with `scope: members`, it can read only those whose owner or
   one of whose members it owns. Functions that change an entity return false, and do nothing, if it
   is destroyed or belongs to another shard. */

/* True if the entity exists and this shard can read it. */
THRONG_API bool throng_exists(const throng_world *world, throng_id entity);
/* All zeroes if it cannot be read. */
THRONG_API throng_place throng_where(const throng_world *world, throng_id entity);
/* Destroys its children too. Destroying an avatar disconnects its player. */
THRONG_API bool throng_destroy(throng_world *world, throng_id entity);
/* Moves by `step` with its type's radius, sliding along static geometry. */
THRONG_API bool throng_move(throng_world *world, throng_id entity, throng_vec3 step);
/* Moves it at `speed` for one tick, along the shortest way to `goal` or as near as its radius lets
   it stand. Returns a THRONG_PATH_ status, which is NONE if it cannot be moved. Keep `memory` in a
   vector field of the entity: it starts as zeroes, and spares a search on most ticks. */
THRONG_API uint32_t throng_walk(throng_world *world, throng_id entity, throng_vec3 goal,
                                float speed, throng_vec3 *memory);
/* Walks it for one tick towards another entity, which it must be able to read, and gives
   THRONG_PATH_ARRIVED while they touch. Those that chase one target share their searches. It keeps
   out of the entities of type `apart_from`, which may be THRONG_ANY_TYPE, by their radii. `memory`
   is as for throng_walk, and one field can serve both. */
THRONG_API uint32_t throng_chase(throng_world *world, throng_id entity, throng_id target,
                                 float speed, uint32_t apart_from, throng_vec3 *memory);
/* Moves anywhere at once; clients snap to it. Not for children, which go with their parent. */
THRONG_API bool throng_teleport(throng_world *world, throng_id entity, throng_place place);

/* A child moves with its parent, is on its shard, is seen only by those who see the parent, and
   is destroyed with it. It takes the parent's owner. 0 sets it free. At most 4 levels deep. */
THRONG_API bool throng_set_parent(throng_world *world, throng_id child, throng_id parent);
THRONG_API throng_id throng_parent(const throng_world *world, throng_id child);
/* The children, in order of id; 0 past the last. */
THRONG_API throng_id throng_child(const throng_world *world, throng_id parent, uint32_t index);

/* Gives an entity one name, by which any shard can find it. Shards, this one too, learn of it
   within a few ticks. The latest entity to take a name has it. False too past 100,000 names. */
THRONG_API bool throng_set_name(throng_world *world, throng_id entity, const char *name);
/* These give 0 if there is none. The entity may be too far away to read, but events reach it. */
THRONG_API throng_id throng_find_name(const throng_world *world, const char *name);
/* In a game that calls this anywhere, every process keeps a list of all who are in the world. A
   large one should use throng_send_account. */
THRONG_API throng_id throng_find_account(const throng_world *world, const char *account);

/* An avatar's account, or NULL. */
THRONG_API const char *throng_account(const throng_world *world, throng_id avatar);
/* Which of its account's characters an avatar is, from 1; or 0. */
THRONG_API uint32_t throng_character(const throng_world *world, throng_id avatar);
/* What a backend or a provider has granted an avatar's account. It may change while they play. */
THRONG_API bool throng_has_role(const throng_world *world, throng_id avatar, const char *role);
THRONG_API bool throng_has_entitlement(const throng_world *world, throng_id avatar,
                                       const char *entitlement);
/* False during the grace period after its player has gone. */
THRONG_API bool throng_is_connected(const throng_world *world, throng_id avatar);

/* Areas --------------------------------------------------------------------------------------- */

/* The `instance` of a lasting area, which depends only on its name; 0 if there is no such area. */
THRONG_API throng_id throng_area(const throng_world *world, const char *area);
/* The name of a lasting area; or, from within an instance, of the area that it is a copy of.
   Otherwise NULL. */
THRONG_API const char *throng_area_name(const throng_world *world, throng_id instance);
/* An area's map as it was drawn, with every door shut; NULL if there is no such area. */
THRONG_API const throng_map *throng_area_map(const throng_world *world, const char *area);
/* The map of a place, with its doors as they are. For no such place, that of the open world. */
THRONG_API const throng_map *throng_map_at(const throng_world *world, throng_id instance);

/* Teleports an avatar into an area that world.yaml declares: at once if it is a lasting one, and
   otherwise into a copy, a few ticks from now. All who give the same `party` (any id) share a copy,
   up to its capacity; 0 is a party too. A copy goes, with all that is in it, once it has had no
   avatar for its `linger_seconds`. */
THRONG_API bool throng_enter(throng_world *world, throng_id avatar, const char *area,
                             throng_id party, throng_vec3 position);
/* The same. If this makes a new copy, `start` can read the payload. */
THRONG_API bool throng_enter_with(throng_world *world, throng_id avatar, const char *area,
                                  throng_id party, throng_vec3 position, throng_payload payload);
/* In `start`: that payload, from the avatar that entered. Otherwise NULL. */
THRONG_API const throng_event *throng_start_payload(const throng_world *world);
/* From within an instance: the party for which it was made. Otherwise 0. */
THRONG_API throng_id throng_instance_party(const throng_world *world, throng_id instance);

/* Opens or shuts a door, which is an object of the map of that place. Every shard and player there
   learns of it within a few ticks. False if it is no door of that map. */
THRONG_API bool throng_set_door(throng_world *world, throng_id instance, const throng_object *door,
                                bool is_open);
THRONG_API bool throng_door_is_open(const throng_world *world, throng_id instance,
                                    const throng_object *door);

/* Queries ------------------------------------------------------------------------------------- */

#define THRONG_ANY_TYPE UINT32_MAX

/* Writes the nearest `capacity` entities of a type within `radius`, nearest first, and returns how
   many it wrote. Hidden entities are among them; those whose type has no position are not. */
THRONG_API uint32_t throng_query_radius(throng_world *world, throng_place centre, float radius,
                                        uint32_t type, throng_id *found, uint32_t capacity);

typedef struct throng_hit {
    throng_id entity;  /* 0 if it was static geometry, or nothing. */
    throng_vec3 point; /* Where the ray ended. */
    bool hit;
} throng_hit;

/* The first thing on the way to `to`: static geometry, or an entity whose type has a radius. */
THRONG_API throng_hit throng_query_ray(throng_world *world, throng_place from, throng_vec3 to,
                                       throng_id ignore);

/* The same, with entities where they were at a tick: pass an input's `seen_tick`, and a shot hits
   what its player aimed at. They go back at most `rewind_ms` of world.yaml, and never to before an
   entity spawned or teleported. Only the positions of types that have a radius go back. */
THRONG_API throng_place throng_where_at(const throng_world *world, double tick, throng_id entity);
THRONG_API uint32_t throng_query_radius_at(throng_world *world, double tick, throng_place centre,
                                           float radius, uint32_t type, throng_id *found,
                                           uint32_t capacity);
THRONG_API throng_hit throng_query_ray_at(throng_world *world, double tick, throng_place from,
                                          throng_vec3 to, throng_id ignore);

/* Events --------------------------------------------------------------------------------------
   An event takes effect exactly once, on a later tick, in order from each sender, wherever its
   entity is; or it comes back to `from`, which may be 0 if nobody cares. One sent to 0 comes back.
 */

THRONG_API void throng_send(throng_world *world, throng_id from, throng_id to,
                            throng_payload event);
/* To an account's avatar, exactly once. If that is not in the world, the event waits in the store
   and arrives after its next `join` or `rejoin`; one that waited may be overtaken by a later one.
   False, with nothing sent, if `account` could be no account's, or too much is waiting. */
THRONG_API bool throng_send_account(throng_world *world, throng_id from, const char *account,
                                    throng_payload event);
/* To an avatar's player. It waits while they reconnect, and comes back if too many are waiting. */
THRONG_API void throng_tell(throng_world *world, throng_id from, throng_id avatar,
                            throng_payload event);
/* To every player within `radius` of `from` from whom it is not hidden. At most once. */
THRONG_API bool throng_tell_nearby(throng_world *world, throng_id from, float radius,
                                   throng_payload event);

/* Asks a service that world.yaml names, over HTTP, until it answers. The request goes out only once
   this tick is saved, so no crash takes it back. The answer reaches `from` once, as an event; an
   avatar gets it even if it has left meanwhile, on its return. See docs/backend.md. */
THRONG_API bool throng_request(throng_world *world, throng_id from, const char *service,
                               throng_payload request);

/* Sends an entity an event after a delay, and then every `repeat_seconds` unless that is 0. A
   timer is part of the entity's state. Starting one replaces any of that entity with this `name`.
 */
THRONG_API bool throng_timer_start(throng_world *world, throng_id entity, const char *name,
                                   double delay_seconds, double repeat_seconds,
                                   throng_payload event);
/* The same by the calendar: at a time of throng_unix_time, or every day at an hour of UTC, such as
   4.5 for 04:30. Dates that pass while the world is down, or its avatar is away, fire it once. */
THRONG_API bool throng_timer_at(throng_world *world, throng_id entity, const char *name,
                                double unix_seconds, double repeat_seconds, throng_payload event);
THRONG_API bool throng_timer_daily(throng_world *world, throng_id entity, const char *name,
                                   double hour, throng_payload event);
/* False if there was no such timer. */
THRONG_API bool throng_timer_cancel(throng_world *world, throng_id entity, const char *name);
/* Seconds until it next fires, or -1 if there is no such timer. */
THRONG_API double throng_timer_left(const throng_world *world, throng_id entity, const char *name);

/* Groups --------------------------------------------------------------------------------------
   Any entity can be a group; usually it is one with no position, such as a party. These work from
   any shard. The group's own shard sees a change at once, and all others within a few ticks.
   Whatever is destroyed leaves its groups. */

/* False if the group is full, which one with `scope: members` is at 256. That is exact in a
   callback about the group; elsewhere it goes by what this shard can read of it. */
THRONG_API bool throng_group_add(throng_world *world, throng_id group, throng_id member);
THRONG_API void throng_group_remove(throng_world *world, throng_id group, throng_id member);
THRONG_API uint32_t throng_group_size(const throng_world *world, throng_id group);
/* The members, in order of id; 0 past the last. */
THRONG_API throng_id throng_group_member(const throng_world *world, throng_id group,
                                         uint32_t index);
/* throng_send to each member. */
THRONG_API void throng_group_send(throng_world *world, throng_id from, throng_id group,
                                  throng_payload event);
/* throng_tell to each member. */
THRONG_API void throng_group_tell(throng_world *world, throng_id from, throng_id group,
                                  throng_payload event);

/* Who sees what ------------------------------------------------------------------------------- */

/* Whose player sees this entity's `visible: owner` fields. An avatar owns itself. */
THRONG_API bool throng_set_owner(throng_world *world, throng_id entity, throng_id avatar);
/* Hides an entity from all but its owner and a group's members. An avatar counts as a group that
   holds itself. 0 shows it to everyone again. */
THRONG_API bool throng_set_seen_by(throng_world *world, throng_id entity, throng_id group);
/* Whose members see this entity's `visible: group` fields, as its owner always does. */
THRONG_API bool throng_set_group(throng_world *world, throng_id entity, throng_id group);
/* How far an avatar's player sees, up to four times `view_radius` in world.yaml; 0 restores that.
   Types with a view radius of their own are seen from proportionally nearer or farther. */
THRONG_API bool throng_set_view_radius(throng_world *world, throng_id avatar, float radius);

#define THRONG_MAX_IMPORTANT 64

/* In a crowd too large to send whole, a player gets the nearest in every tick and the rest less
   often. These come in every tick too, from anywhere in view: a target, say. A group stands for its
   first THRONG_MAX_IMPORTANT members. It replaces the avatar's last list, and shows nothing that is
   hidden. False also if `count` is above THRONG_MAX_IMPORTANT. */
THRONG_API bool throng_set_important(throng_world *world, throng_id avatar,
                                     const throng_id *entities, uint32_t count);

#endif
