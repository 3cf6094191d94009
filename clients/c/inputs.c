/* Inputs go in every reply until a snapshot shows them applied, so a loss costs no round trip. */
#include "c/state.h"

#include "model/wire/patch.h"

#include <assert.h>

const char *throng_client_input_at(const throng_client *client, uint32_t index)
{
    for (uint32_t at = 0; client->schema && at < client->schema->types.count; at++) {
        const schema_type *type = &client->schema->types.items[at];
        if (type->role == ROLE_INPUT && index-- == 0)
            return type->root.name;
    }
    return NULL;
}

throng_value throng_client_begin_input(throng_client *client, const char *type)
{
    pending_inputs *inputs = &client->inputs;
    const schema_type *found = client->schema ? schema_find_type(client->schema, type) : NULL;
    bool usable = found && found->role == ROLE_INPUT && found->root.words <= SCHEMA_MAX_INPUT_WORDS;
    inputs->begun = usable ? found : NULL;
    if (!usable)
        return (throng_value){0};
    memset(inputs->draft, 0, found->root.words * sizeof *inputs->draft);
    return (throng_value){.field = &found->root, .words = inputs->draft};
}

bool throng_client_send_input(throng_client *client)
{
    pending_inputs *inputs = &client->inputs;
    uint8_t bytes[PACKET_MAX_BYTES];
    if (!inputs->begun || inputs->count == MAX_PENDING_INPUTS ||
        !buffer_try_room(&inputs->bytes, sizeof bytes) ||
        (inputs->begun == client->own.input && !prediction_admit_step(client)))
        return false;
    buffer input = {bytes, 0, sizeof bytes};
    put_varint(&input, inputs->begun->number);
    patch_write_whole(&input, inputs->draft, inputs->begun->root.words);
    if (client->rewinds)
        put_u16(&input, (uint16_t)llround(throng_client_draw_tick(client) * SEEN_STEPS_A_TICK));
    assert(input.items == bytes); /* It never had to grow. */
    put_blob(&inputs->bytes, input.items, input.count);
    inputs->begun = NULL;
    inputs->count++;
    inputs->unsent = true;
    client->counters[THRONG_COUNT_INPUTS_SENT]++;
    return true;
}

void inputs_applied(throng_client *client, uint32_t number)
{
    pending_inputs *inputs = &client->inputs;
    cursor rest = cursor_over(inputs->bytes.items, inputs->bytes.count);
    for (; inputs->count && !is_after(inputs->first, number); inputs->count--) {
        take_blob(&rest);
        inputs->first++;
        client->counters[THRONG_COUNT_INPUTS_APPLIED]++;
    }
    buffer_consume(&inputs->bytes, inputs->bytes.count - rest.left);
}

void inputs_write(pending_inputs *inputs, buffer *reply)
{
    inputs->unsent = false;
    if (!inputs->count)
        return;
    put_u16(reply, (uint16_t)inputs->first);
    cursor rest = cursor_over(inputs->bytes.items, inputs->bytes.count);
    size_t fitting = 0;
    while (rest.left) {
        take_blob(&rest);
        if (reply->count + inputs->bytes.count - rest.left > PACKET_MAX_BYTES)
            break;
        fitting = inputs->bytes.count - rest.left;
    }
    put_bytes(reply, inputs->bytes.items, fitting);
}
