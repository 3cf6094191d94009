/* The player's own avatar, ahead of the server: its last exact state, and then every step that the
   server has yet to apply. The game takes those steps itself, so nothing here calls back. */
#include "c/state.h"

#include "model/wire/patch.h"

#include <stdlib.h>

/* A smaller error is only rounding. */
static const float least_correction_metres = 0.01F;
/* In this time, what is left to show of a correction falls to a third. */
static const double smoothing_seconds = 0.1;
/* A program that was busy for longer does not make up the rest. */
static const double most_catch_up_seconds = 0.25;

/* The words are a count of teleports, the position, and then the other fields. */
enum { OWN_TELEPORTS, OWN_POSITION };

static throng_vec3 position_of(const prediction *own)
{
    throng_vec3 position;
    memcpy(&position, own->words + OWN_POSITION, sizeof position);
    return position;
}

static bool read_field(prediction *own, const schema_type *avatar, cursor *in)
{
    char name[SCHEMA_MAX_NAME + 1];
    take_text(in, name, sizeof name);
    const schema_field *field = schema_find_child(&avatar->root, name, strlen(name));
    if (!field || (field->kind > FIELD_ENTITY && field->kind != FIELD_ENUM) ||
        (own->layout.children.count == 0 && field != avatar->position))
        return false;
    if (field == avatar->facing)
        own->facing_word = own->layout.words;
    schema_field *exact = ARRAY_TRY_PUSH(own->layout.children);
    if (!exact)
        return false;
    *exact = *field;
    exact->offset = own->layout.words;
    exact->scale = EXACT_SCALE;
    own->layout.words += field->words;
    return own->layout.words <= COUNT_OF(own->words);
}

bool prediction_read_welcome(throng_client *client, cursor *in)
{
    prediction *own = &client->own;
    const schema_type *input = schema_type_at(client->schema, take_varint(in), ROLE_INPUT);
    const schema_type *avatar = schema_type_at(client->schema, take_varint(in), ROLE_ENTITY);
    double radius = take_f64(in);
    uint32_t count = take_count(in, MAX_PREDICTED_WORDS);
    if (!input || input->root.words > SCHEMA_MAX_INPUT_WORDS || !avatar || !count ||
        !(radius >= 0 && radius <= 1000) || !client->tick_us)
        return false;
    own->radius = (float)radius;
    own->layout = (schema_field){.kind = FIELD_STRUCT, .words = OWN_POSITION};
    memcpy(own->layout.name, avatar->root.name, sizeof own->layout.name);
    for (uint32_t index = 0; index < count; index++) {
        if (!read_field(own, avatar, in))
            return false;
    }
    own->input = input;
    return true;
}

void prediction_release(prediction *own)
{
    free(own->layout.children.items);
    *own = (prediction){0};
}

/* Its type, which may be of an earlier schema; or NULL if it is no step. */
static const schema_type *take_step_type(const throng_client *client, cursor *input)
{
    const schema_type *type = schema_type_numbered(client->schema, take_varint(input));
    bool is_step = type && type->root.words <= SCHEMA_MAX_INPUT_WORDS &&
                   strcmp(type->root.name, client->own.input->root.name) == 0;
    return is_step ? type : NULL;
}

static uint32_t count_unapplied_steps(const throng_client *client)
{
    uint32_t count = 0;
    for (cursor rest = cursor_over(client->inputs.bytes.items, client->inputs.bytes.count);
         rest.left;) {
        cursor input = take_blob(&rest);
        count += take_step_type(client, &input) != NULL;
    }
    return count;
}

/* The server takes a step a tick, and up to a second's worth at once. */
static bool is_blocked(const throng_client *client)
{
    return (uint64_t)count_unapplied_steps(client) * client->tick_us >= 1000000;
}

bool throng_client_step_is_due(throng_client *client)
{
    prediction *own = &client->own;
    if (!own->known || client->state != THRONG_CLIENT_PLAYING)
        return false;
    double ahead = is_blocked(client) ? throng_client_tick_seconds(client) : -most_catch_up_seconds;
    own->due = fmax(own->due, client->clock.now + ahead);
    return own->due <= client->clock.now;
}

bool prediction_admit_step(throng_client *client)
{
    if (is_blocked(client))
        return false;
    prediction *own = &client->own;
    double now = client->clock.now;
    double tick_seconds = throng_client_tick_seconds(client);
    own->stride_began = now - own->due < tick_seconds ? fmin(own->due, now) : now;
    own->due += tick_seconds;
    return true;
}

static void finish_stride(prediction *own)
{
    if (own->striding)
        own->stride = throng_vec3_sub(position_of(own), own->before);
    own->striding = false;
}

void prediction_reconcile(throng_client *client, const uint32_t *words)
{
    prediction *own = &client->own;
    uint32_t first = client->inputs.first;
    finish_stride(own);
    if (!own->checking)
        own->before = position_of(own);
    bool continues = own->known && words[OWN_TELEPORTS] == own->words[OWN_TELEPORTS];
    own->checking = continues && !is_after(first, own->first_new);
    if (!continues) {
        own->error = (throng_vec3){0};
        own->stride = (throng_vec3){0};
    }
    if (!own->known || is_after(first, own->first_new))
        own->first_new = first;
    /* Steps that an earlier connection left take their time on this one. */
    if (!own->known)
        own->due =
            client->clock.now + count_unapplied_steps(client) * throng_client_tick_seconds(client);
    memcpy(own->words, words, sizeof own->words);
    own->next_input = first;
    own->known = true;
}

static throng_vec3 error_left(const prediction *own, double now)
{
    return throng_vec3_scale(own->error,
                             (float)exp(fmin(own->corrected - now, 0) / smoothing_seconds));
}

/* The steps that had been predicted have been taken again, from the server's state. */
static void check(throng_client *client)
{
    prediction *own = &client->own;
    throng_vec3 miss = throng_vec3_sub(own->before, position_of(own));
    client->counters[THRONG_COUNT_CORRECTIONS] +=
        own->in_use && throng_vec3_length(miss) >= least_correction_metres;
    if (own->in_use)
        own->error = throng_vec3_add(miss, error_left(own, client->clock.now));
    own->corrected = client->clock.now;
    own->checking = false;
}

throng_value throng_client_next_step(throng_client *client)
{
    prediction *own = &client->own;
    if (!own->known)
        return (throng_value){0};
    finish_stride(own);
    cursor rest = cursor_over(client->inputs.bytes.items, client->inputs.bytes.count);
    for (uint32_t number = client->inputs.first;; number++) {
        if (own->checking && number == own->first_new && number == own->next_input)
            check(client);
        if (!rest.left)
            break;
        cursor input = take_blob(&rest);
        if (is_after(own->next_input, number))
            continue;
        own->next_input = number + 1;
        bool is_new = !is_after(own->first_new, number);
        if (is_new)
            own->first_new = number + 1;
        const schema_type *step = take_step_type(client, &input);
        if (!step)
            continue;
        own->striding = is_new;
        if (is_new)
            own->before = position_of(own);
        patch_read_whole(&input, own->step_words, step->root.words);
        return (throng_value){.field = &step->root, .words = own->step_words};
    }
    own->in_use = true;
    return (throng_value){0};
}

throng_value throng_client_predicted(throng_client *client)
{
    prediction *own = &client->own;
    return own->known ? (throng_value){.field = &own->layout, .words = own->words}
                      : (throng_value){0};
}

void throng_client_move(throng_client *client, throng_vec3 step)
{
    prediction *own = &client->own;
    if (!own->known || !isfinite(step.x + step.y + step.z) ||
        (step.x == 0 && step.y == 0 && step.z == 0))
        return;
    throng_vec3 moved = throng_geometry_move(client->geometry, position_of(own), step, own->radius);
    memcpy(own->words + OWN_POSITION, &moved, sizeof moved);
}

void prediction_adjust_pose(const throng_client *client, double seconds, throng_pose *pose)
{
    const prediction *own = &client->own;
    if (!own->in_use)
        return;
    double done = (seconds - own->stride_began) / throng_client_tick_seconds(client);
    throng_vec3 to_go = throng_vec3_scale(own->stride, (float)(1 - fmin(fmax(done, 0), 1)));
    throng_vec3 reached = own->checking ? own->before : position_of(own);
    pose->position = throng_vec3_add(throng_vec3_sub(reached, to_go), error_left(own, seconds));
    if (own->facing_word)
        memcpy(&pose->facing, own->words + own->facing_word, sizeof pose->facing);
}
