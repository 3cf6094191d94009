/* A client's state. Only socket.c does I/O or reads a clock, through system.h. Nothing may end the
   host for lack of memory, so room is taken with the forms in base/memory.h that say "try". */
#pragma once

#include "base/id_map.h"
#include "c/entities.h"
#include "model/wire/packet.h"
#include "model/wire/stream.h"
#include "platform/net/link_faults.h"

#include <throng/client.h>

/* Inputs that no snapshot has shown applied: for each, a blob of its type and patch. */
typedef struct pending_inputs {
    buffer bytes;
    uint32_t count;
    uint32_t first; /* The number of the oldest. */
    bool unsent;
    const schema_type *begun;
    uint32_t draft[SCHEMA_MAX_INPUT_WORDS];
} pending_inputs;

/* Times are seconds, by the caller's clock. */
typedef struct tick_clock {
    double now;
    double offset; /* From that time, counted in ticks, to the tick that is arriving. */
    uint64_t newest, arrivals;
    double latency;
    bool probing; /* One input at a time is timed. */
    uint32_t probe;
    double probe_sent;
} tick_clock;

/* As a field's scale: its words are the server's own floats, and not rounded to steps. */
#define EXACT_SCALE 0

typedef struct prediction {
    const schema_type *input; /* NULL unless the server predicts. */
    float radius;
    schema_field layout; /* Of `words`. It owns its children, but not theirs. */
    uint32_t facing_word;

    bool known;  /* The server has sent its words. */
    bool in_use; /* The game takes steps. */
    uint32_t words[1 + MAX_PREDICTED_WORDS];
    uint32_t step_words[SCHEMA_MAX_INPUT_WORDS];
    uint32_t next_input; /* The number of the first that `words` does not show. */
    uint32_t first_new;  /* And of the first that it has never shown. */
    double due;          /* Of the next step. */

    /* The position before a snapshot replaced it, or before a new step, until that is measured. */
    throng_vec3 before;
    bool checking, striding;
    throng_vec3 stride; /* The last step is drawn over the tick that follows it. */
    double stride_began;
    throng_vec3 error; /* From the predicted position to the drawn one, when last corrected. */
    double corrected;
} prediction;

typedef struct field_handle {
    char *path;
    const schema_field *root, *field; /* NULL until a schema has it. */
    uint32_t offset;
} field_handle;

typedef struct view_changes {
    id_map told; /* The entities that the game knows to be in view. */
    ARRAY(throng_change) waiting;
    uint32_t taken;
    bool is_stale;  /* A payload has come since they were compared. */
    bool is_afresh; /* And so has a welcome. */
} view_changes;

/* What starts afresh with each connection. */
typedef struct client_link {
    bool heard, welcomed;
    uint8_t visit; /* That the geometry is for. */
    uint32_t beat;
    uint16_t newest_sequence;
    uint32_t earlier_sequences; /* A bit for each of those before it. */
    bool has_new_mail;          /* Since the last reply. */
    uint32_t unanswered;        /* Payloads since the last reply. */
    stream_receiver stream;
    buffer redirect;
    bool hands_view_on; /* With that, to the next connection. */
    bool has_earlier_view;
} client_link;

struct throng_client {
    int32_t state;
    bool blind;
    char reason[256];
    char *expects;
    char expected_steps[SCHEMA_MAX_NAME + 2];
    uint64_t counters[THRONG_COUNT_CORRECTIONS + 1];
    struct client_join *join;
    uint32_t last_request;
    struct client_socket *socket;
    link_faults simulated; /* Each way, between the client and its socket. For bots. */
    rng chance;            /* Of those faults. */
    client_link link;

    schema *schema; /* With those before it that entities or waiting events may still be of. */
    throng_geometry *geometry; /* One of `maps`. */
    id_map maps;               /* By hash: those that the last connection was sent. */
    char area[MAX_AREA_NAME + 1];
    throng_id avatar;
    uint64_t tick;
    uint32_t tick_us;
    seen_entities entities;
    view_changes changes;
    ARRAY(field_handle) fields;
    pending_inputs inputs;
    bool rewinds; /* The server wants to know what each input's player saw. */
    double delay_ticks;
    tick_clock clock;
    prediction own;

    uint32_t last_mail;
    buffer events; /* For each, a u32 number of its type, and a blob of its patch. */
    uint32_t events_taken;
    ARRAY(uint32_t) event_words;
};

/* Ends the connection as IDLE, LOST or REFUSED. Returns false. */
__attribute__((format(printf, 3, 4))) bool client_end(throng_client *client, int32_t state,
                                                      const char *format, ...);

void client_socket_close(throng_client *client);

/* Returns false after ending the client, if its schema lacks something that is expected. */
bool client_check_expectations(throng_client *client);
/* The same for its handles, which it looks up again. */
bool fields_resolve(throng_client *client);
/* Reads a schema's generation, and the names that its fields once had. */
bool client_read_past(schema *described, cursor *in);
void fields_release(throng_client *client);
void changes_release(view_changes *changes);

/* Reads what may end a welcome, whose geometry the client has. */
bool area_read_first(throng_client *client, cursor *in);
bool area_read(throng_client *client, cursor *in);
void area_release(throng_client *client);

/* Starts a beat with the motions of the one before. */
void entities_advance(seen_entities *entities, uint32_t from_beat, uint32_t to_beat);
/* Reads sections to the end. `streamed` ones come late, from a beat that has passed. */
bool entities_read(throng_client *client, cursor *in, uint32_t beat, bool streamed);
/* At a new release each loses its handle, and stays until it enters again. Once a second's worth of
   beats has brought none back, the rest leave. False if memory runs out. */
bool entities_linger(throng_client *client);
/* They linger into another connection, which is at this beat. */
void entities_change_beats(seen_entities *entities, uint32_t beat);
void entities_age_lingering(seen_entities *entities);
void entities_release(seen_entities *entities);

/* Call for each snapshot, once its tick and last input are taken. */
void tick_clock_observe(throng_client *client);
/* Call before the inputs are written. */
void tick_clock_note_reply(throng_client *client);
/* When `tick` is the tick to draw. */
double tick_clock_time_of_drawing(const throng_client *client, double tick);

bool prediction_read_welcome(throng_client *client, cursor *in);
void prediction_release(prediction *own);
/* Call before a step is queued. False if too many are unapplied. */
bool prediction_admit_step(throng_client *client);
/* Starts again from a snapshot's words, once its last input is taken. */
void prediction_reconcile(throng_client *client, const uint32_t *words);
void prediction_adjust_pose(const throng_client *client, double seconds, throng_pose *pose);

/* Forgets the inputs up to this number. */
void inputs_applied(throng_client *client, uint32_t number);
/* Appends as many of the oldest as fit a reply. */
void inputs_write(pending_inputs *inputs, buffer *reply);
