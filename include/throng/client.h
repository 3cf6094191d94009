/* The client library. It needs only libc and libsodium, and no generated code: the server sends its
   schema, and everything is looked up by name. So any language with a C interface can bind it.

   Join, and call throng_client_update every frame. Use a client from one thread at a time. It never
   ends the process: with no memory, a call fails or the connection is lost. See docs/clients.md. */
#ifndef THRONG_CLIENT_H
#define THRONG_CLIENT_H

#include <throng/geometry.h>

typedef struct throng_client throng_client;

typedef struct throng_client_options {
    uint32_t size; /* sizeof(throng_client_options) */
    /* Nonzero to acknowledge snapshots without reading their entities, for load tests. */
    uint32_t blind;
    /* What this program needs of the server's schema, as words like "hero.health:number". A server
       that lacks any is refused, with the reason. `throng schema` generates the full list. */
    const char *expects;
    /* How far behind the newest snapshot others are drawn: up to 12, and 0 means 2.5. */
    double delay_ticks;
} throng_client_options;

enum {
    THRONG_CLIENT_IDLE = 0,
    THRONG_CLIENT_CONNECTING = 1,
    THRONG_CLIENT_PLAYING = 2,
    THRONG_CLIENT_LOST = 3,    /* One that joined comes back by itself; else connect again. */
    THRONG_CLIENT_REFUSED = 4, /* Trying again would not help. */
};

/* Copies the options, which may be NULL. Returns NULL on failure. */
THRONG_API throng_client *throng_client_create(const throng_client_options *options,
                                               throng_error *error);
/* Says goodbye to the server. The avatar stays for the grace period. */
THRONG_API void throng_client_destroy(throng_client *client);

/* Starts connecting over UDP with `connect_token`, in base64. Connecting again gives the same
   avatar each input that it has not had, and this client each event that it has not had. */
THRONG_API bool throng_client_connect(throng_client *client, const char *connect_token,
                                      throng_error *error);
/* Reads what has arrived and sends what is due. Never waits. Returns the state. */
THRONG_API int32_t throng_client_update(throng_client *client);
/* Sends the inputs queued since then, which would otherwise wait for the next update. */
THRONG_API void throng_client_flush(throng_client *client);
THRONG_API int32_t throng_client_state(const throng_client *client);
/* Why it was lost or refused; otherwise "". */
THRONG_API const char *throng_client_reason(const throng_client *client);

/* Says goodbye to the server, and becomes idle. The last view stays readable. */
THRONG_API void throng_client_leave(throng_client *client);

/* These are 0 or NULL until it first plays. The geometry is that of the avatar's area, and
   changes with it and with its doors. Each lasts until the next connection's. */
THRONG_API throng_id throng_client_avatar(const throng_client *client);
THRONG_API uint64_t throng_client_tick(const throng_client *client);
THRONG_API double throng_client_tick_seconds(const throng_client *client);
THRONG_API const throng_geometry *throng_client_geometry(const throng_client *client);
/* The name of the area whose geometry that is; "" for the open world. */
THRONG_API const char *throng_client_area(const throng_client *client);

enum {
    THRONG_COUNT_SNAPSHOTS = 0, /* However many datagrams each took. */
    THRONG_COUNT_BYTES = 1,     /* Of payloads received. */
    THRONG_COUNT_MALFORMED = 2, /* Payloads that could not be read. */
    THRONG_COUNT_INPUTS_SENT = 3,
    THRONG_COUNT_INPUTS_APPLIED = 4,
    THRONG_COUNT_CORRECTIONS = 5, /* Snapshots that moved the predicted position by 1 cm or more. */
};
THRONG_API uint64_t throng_client_count(const throng_client *client, int32_t counter);

/* Joining -------------------------------------------------------------------------------------
   In place of throng_client_connect, the library can get its own tokens. It then waits in the
   scheduler's queue, goes where it is sent, and rejoins whenever it is lost. It has no HTTP of its
   own, so after each update, make the request that it wants made:

       if (throng_client_next_request(client, &request))
           start_http(&request);   // and later: throng_client_answer(client, request.id, ...) */

typedef struct throng_join_options {
    uint32_t size;            /* sizeof(throng_join_options) */
    const char *url;          /* Such as "http://127.0.0.1:7777". */
    const char *name;         /* The player's. */
    const char *credential;   /* From an earlier join or from a backend, to be that player. */
    const char *requirements; /* A JSON object, which asks the scheduler for a contract. */
} throng_join_options;

/* The texts last until the request is answered, or the client joins again. */
typedef struct throng_http_request {
    const char *url;  /* Do not follow redirects. */
    const char *body; /* JSON to POST, or NULL to GET. */
    double timeout_seconds;
    uint32_t id;
} throng_http_request;

/* Copies the options, and leaves any world that it is in. */
THRONG_API bool throng_client_join(throng_client *client, const throng_join_options *options,
                                   throng_error *error);
/* False if none is due. There is one at a time, and each must be answered. */
THRONG_API bool throng_client_next_request(throng_client *client, throng_http_request *request);
/* `status` is 0 if no answer came, and `seconds` is how long it took, which pings need. An answer
   that is no longer wanted is ignored. */
THRONG_API void throng_client_answer(throng_client *client, uint32_t request, int32_t status,
                                     const uint8_t *body, size_t size, double seconds);

/* A secret. Store it once playing, and join with it next time. These are "" until known. */
THRONG_API const char *throng_client_credential(const throng_client *client);
THRONG_API const char *throng_client_account(const throng_client *client);
/* What the world has promised, as JSON, if the join had requirements. */
THRONG_API const char *throng_client_contract(const throng_client *client);
/* The HTTP status of the last join if it failed, and otherwise 0. */
THRONG_API int32_t throng_client_join_status(const throng_client *client);
/* From 1 while it waits in a queue, and otherwise 0. */
THRONG_API uint32_t throng_client_queue_position(const throng_client *client);

/* Values --------------------------------------------------------------------------------------
   A value is an entity, event or input, or any part of one. It lasts until the next update.
   A path leads into it by names and indexes, as in "bag.3.count", "position.x" or, in a map,
   "scores.0.key"; "" is the value itself. What is absent or hidden reads as zero. */

typedef struct throng_value {
    const void *field; /* NULL if there is no such value. */
    uint32_t *words;
} throng_value;

THRONG_API throng_value throng_value_at(throng_value value, const char *path);
/* An item of a list, the value of a map's entry, or a field of a struct; and an entry's key. */
THRONG_API throng_value throng_value_item(throng_value value, uint32_t index);
THRONG_API throng_value throng_value_key(throng_value value, uint32_t index);
/* The name of an entity's, event's or input's type, or of a field. */
THRONG_API const char *throng_value_name(throng_value value);
/* "bool", "number", "int64", "enum", "entity", "text", "bytes", "vector", "quaternion", "list",
   "map" or "struct"; "" if there is no such value. */
THRONG_API const char *throng_value_class(throng_value value, const char *path);
/* Items of a list or map, fields of a struct, or bytes. Fields can be reached by index too. */
THRONG_API uint32_t throng_value_count(throng_value value, const char *path);

/* Any number, a bool, or an enum's index. Angles are from 0 up to 2 pi. */
THRONG_API double throng_value_number(throng_value value, const char *path);
/* Whether it is an integer of up to 32 bits, for languages that tell those from other numbers. */
THRONG_API bool throng_value_is_integer(throng_value value, const char *path);
/* An entity reference, or the bits of a 64-bit integer. */
THRONG_API uint64_t throng_value_id(throng_value value, const char *path);
/* A string, or an enum's name. Never NULL. */
THRONG_API const char *throng_value_text(throng_value value, const char *path);
THRONG_API const uint8_t *throng_value_bytes(throng_value value, const char *path);
THRONG_API throng_vec3 throng_value_vector(throng_value value, const char *path);

/* For filling in an input, or the predicted avatar. False if there is no such field, or the value
 * does not fit it. */
THRONG_API bool throng_value_set_number(throng_value value, const char *path, double number);
THRONG_API bool throng_value_set_vector(throng_value value, const char *path, throng_vec3 vector);
THRONG_API bool throng_value_set_id(throng_value value, const char *path, uint64_t id);
THRONG_API bool throng_value_set_text(throng_value value, const char *path, const char *text);
THRONG_API bool throng_value_set_bytes(throng_value value, const char *path, const void *bytes,
                                       uint32_t size);
/* Set a list's or map's count before its items. */
THRONG_API bool throng_value_set_count(throng_value value, const char *path, uint32_t count);

/* A handle finds a field with no search, and makes a misspelt name an error. It lasts as long as
   the client, whatever becomes of the server's schema. */
typedef uint32_t throng_field;

/* `path` leads from a type through structs, as in "hero.stats.level". Returns 0, with an error, if
   the server has no such field. Any server that it meets later and that lacks it is refused. */
THRONG_API throng_field throng_client_field(throng_client *client, const char *path,
                                            throng_error *error);
/* That field of an entity, event, input or the predicted avatar, to read or set with the path "".
   There is no such value if `value` is of another type. */
THRONG_API throng_value throng_client_read(const throng_client *client, throng_value value,
                                           throng_field field);

/* Playing ------------------------------------------------------------------------------------- */

/* What the player sees, in no order; 0 past the last. */
THRONG_API throng_id throng_client_entity_at(const throng_client *client, uint32_t index);
THRONG_API uint32_t throng_client_entity_count(const throng_client *client);
THRONG_API throng_value throng_client_entity(throng_client *client, throng_id entity);
THRONG_API throng_id throng_client_parent(const throng_client *client, throng_id entity);
/* Changes when the entity teleports: snap to its new position then, and do not glide. */
THRONG_API uint32_t throng_client_teleports(const throng_client *client, throng_id entity);

enum {
    THRONG_ENTITY_ENTERED = 1,
    THRONG_ENTITY_CHANGED = 2, /* In more than its position and facing. */
    THRONG_ENTITY_LEFT = 3,
};

typedef struct throng_change {
    throng_id entity;
    int32_t kind; /* THRONG_ENTITY_ */
} throng_change;

/* How the view differs from when this last returned false. Take them all after an update. On
   rejoining, every entity leaves and enters afresh. */
THRONG_API bool throng_client_next_change(throng_client *client, throng_change *change);

/* Takes the oldest event, which lasts until the next is taken; `field` is NULL when there are no
   more. Take them regularly: with 4 MiB waiting, the client stops accepting new ones. */
THRONG_API throng_value throng_client_next_event(throng_client *client);

/* The name of each input that the server takes; NULL past the last. */
THRONG_API const char *throng_client_input_at(const throng_client *client, uint32_t index);
/* A blank input of this type to fill in; `field` is NULL if there is no such type. */
THRONG_API throng_value throng_client_begin_input(throng_client *client, const char *type);
/* Queues it for the next update. False if none was begun, if 256 are still unapplied, or if it is
   a step and a second's worth of those are. */
THRONG_API bool throng_client_send_input(throng_client *client);

/* Time and smooth motion ----------------------------------------------------------------------
   These are as of the last update. Ticks have fractions here. */

typedef struct throng_pose {
    throng_vec3 position;
    float facing;
} throng_pose;

/* The tick at which to draw the world now. A server that rewinds is told it with each input. */
THRONG_API double throng_client_draw_tick(const throng_client *client);
/* The tick that the server is at, if the link takes as long each way. */
THRONG_API double throng_client_server_tick(const throng_client *client);
/* From sending an input to seeing it applied, lately. 0 until one has been. */
THRONG_API double throng_client_latency_seconds(const throng_client *client);
/* Where to draw an entity at a tick, between its last 16 snapshots; zeroes if it is not in view.
   It holds still beyond the newest, and snaps on a teleport. One that is far off in a crowd, and so
   comes less often, is carried on along its course. An avatar that is being predicted
   gives where to draw it while the others are drawn at that tick. */
THRONG_API throng_pose throng_client_pose(const throng_client *client, throng_id entity,
                                          double tick);
/* The same for many, in one call. */
THRONG_API void throng_client_poses(const throng_client *client, const throng_id *entities,
                                    uint32_t count, double tick, throng_pose *poses);

/* Prediction ----------------------------------------------------------------------------------
   A step is an input of the type that `predict` names in world.yaml. After each update, send the
   steps that are due, and then take every step that the library gives back:

       while (throng_client_step_is_due(client))
           send_steer(client);
       for (throng_value steer; (steer = throng_client_next_step(client)).field;)
           throng_client_move(client, stride_of(steer)); */

/* From now on, refuses a server whose steps are not inputs of this type. */
THRONG_API void throng_client_expect_steps(throng_client *client, const char *type);
/* True once a tick, until a step is sent. Never true if the server does not predict. */
THRONG_API bool throng_client_step_is_due(throng_client *client);
/* The next step to take; `field` is NULL when there are no more. Do to the predicted avatar what
   the server does for it, and nothing else: it comes again after each snapshot until applied. */
THRONG_API throng_value throng_client_next_step(throng_client *client);
/* The avatar's position and other predicted fields, to read and set. They are the server's exact
   values, and then what the steps taken since did. `field` is NULL until the server sends them. */
THRONG_API throng_value throng_client_predicted(throng_client *client);
/* Moves the predicted avatar exactly as the server's throng_move does. */
THRONG_API void throng_client_move(throng_client *client, throng_vec3 step);

/* Another transport ---------------------------------------------------------------------------
   To use another netcode library, or a WebSocket, call these in place of connect and update. */

/* Call for each new connection. */
THRONG_API void throng_client_restart(throng_client *client);
/* Gives it the time by a steady clock. Call before delivering, and in each frame. */
THRONG_API void throng_client_set_time(throng_client *client, double seconds);
/* Reads one payload from the server. */
THRONG_API void throng_client_deliver(throng_client *client, const uint8_t *payload, size_t size);
/* Writes the payload to send now, of at most 1,200 bytes, and returns its size. Call once a tick,
   and once more before closing, or the last events may come again at the next join. */
THRONG_API size_t throng_client_reply(throng_client *client, uint8_t *payload);
/* The 2,048 bytes of a token for a mirror that the server would rather you used, or NULL. */
THRONG_API const uint8_t *throng_client_redirect(const throng_client *client);

/* Bots ---------------------------------------------------------------------------------------- */

/* What `throng bots` loads from the module that `bots` names in world.yaml. */
typedef struct throng_bot {
    uint32_t size;        /* sizeof(throng_bot) */
    uint32_t memory_size; /* Each bot gets this many bytes, at first zero. */
    /* Each tick while playing. `number` counts the bots from 0, and `seed` is this bot's own. */
    void (*think)(throng_client *client, void *memory, uint32_t number, uint64_t seed);
} throng_bot;

THRONG_API const throng_bot throng_bot_module;

#endif
