#include "sim/random_inputs.h"

#include "sim/kit.h"

enum { TICKS_ON_ONE_COURSE = 40 };

typedef struct drawing {
    const loaded_game *game;
    throng_client *client;
    rng *random;
} drawing;

/* An end of its range, a small number such as a slot, or any. */
static double draw_number(rng *random, const schema_field *field)
{
    double choices[] = {field->min,
                        field->max,
                        random_between(random, -1, 1),
                        (double)random_below(random, 2),
                        (double)random_below(random, 8),
                        random_between(random, field->min, field->max)};
    double chosen = choices[random_below(random, COUNT_OF(choices))];
    return CLAMP(chosen, field->min, field->max);
}

/* Mostly what the player sees, and of that mostly avatars. */
static throng_id draw_entity(const drawing *with)
{
    uint32_t roll = (uint32_t)random_below(with->random, 10);
    if (roll == 0)
        return random_next(with->random) >> random_below(with->random, 64);
    throng_id id = 0;
    for (uint32_t tries = roll < 4 ? 1 : 50; tries; tries--) {
        uint32_t count = throng_client_entity_count(with->client);
        id = throng_client_entity_at(with->client, (uint32_t)random_below(with->random, count));
        const char *type = throng_value_name(throng_client_entity(with->client, id));
        if (g_strcmp0(type, with->game->avatar->root.name) == 0)
            break;
    }
    return id;
}

/* None, as many as fit, or any number between. */
static uint32_t draw_count(rng *random, const schema_field *field)
{
    uint64_t choices[] = {0, field->capacity, random_below(random, field->capacity + 1)};
    return (uint32_t)choices[random_below(random, COUNT_OF(choices))];
}

static void draw_text(rng *random, const schema_field *field, char *text)
{
    static const char *const pieces[] = {"a", "Z", "0", " ", "\n", "%s", "\"", "<", "\\", "é", "🐉"};
    uint32_t size = draw_count(random, field);
    for (uint32_t used = 0; used < size;) {
        const char *piece = pieces[random_below(random, COUNT_OF(pieces))];
        piece = used + strlen(piece) <= size ? piece : "a";
        used = (uint32_t)(stpcpy(text + used, piece) - text);
    }
}

static void draw_field(const drawing *with, const schema_field *field, uint32_t *words);

static void draw_children(const drawing *with, const schema_field *parent, uint32_t *words)
{
    for (uint32_t index = 0; index < parent->children.count; index++) {
        const schema_field *child = &parent->children.items[index];
        draw_field(with, child, words + child->offset);
    }
}

static void draw_wide(const drawing *with, const schema_field *field, uint32_t *words)
{
    uint64_t number = random_next(with->random);
    number =
        field->kind == FIELD_ENTITY ? draw_entity(with) : number >> random_below(with->random, 64);
    memcpy(words, &number, sizeof number);
}

static void draw_field(const drawing *with, const schema_field *field, uint32_t *words)
{
    rng *random = with->random;
    if (field->kind == FIELD_STRUCT) {
        draw_children(with, field, words);
    } else if (schema_is_collection(field)) {
        if (field->kind != FIELD_ARRAY)
            words[0] = draw_count(random, field);
        for (uint32_t index = 0; index < schema_item_count(field, words); index++)
            draw_children(with, field, words + schema_item_offset(field, index));
    } else if (field->kind == FIELD_STRING) {
        draw_text(random, field, (char *)words);
    } else if (field->kind == FIELD_BYTES) {
        words[0] = draw_count(random, field);
        for (uint32_t index = 0; index < words[0]; index++)
            ((uint8_t *)(words + 1))[index] = (uint8_t)random_next(random);
    } else if (field->kind == FIELD_ENUM) {
        words[0] = (uint32_t)random_below(random, field->children.count);
    } else if (field->kind == FIELD_ENTITY || field->kind == FIELD_U64 ||
               field->kind == FIELD_I64) {
        draw_wide(with, field, words);
    } else {
        for (uint32_t part = 0; part < field->words; part++) {
            double number = draw_number(random, field);
            words[part] = field->kind >= FIELD_FLOAT ? word_from_float((float)number)
                                                     : (uint32_t)llround(number);
        }
    }
}

static void send_drawn(const drawing *with, const schema_type *type)
{
    uint32_t words[SCHEMA_MAX_INPUT_WORDS] = {0};
    draw_field(with, &type->root, words);
    kit_send_words(with->client, type, words);
}

/* The predicted step, or else the first input, is usually the one that moves. It goes in every
   tick, and keeps its values for a while, so that players get somewhere. */
void random_inputs_send(const loaded_game *game, throng_client *client, rng *random, uint64_t seed)
{
    uint32_t kinds = 0;
    while (throng_client_input_at(client, kinds))
        kinds++;
    if (!kinds)
        return;
    const schema_type *moves = game->latency.step;
    if (!moves)
        moves = schema_find_type(game->schema, throng_client_input_at(client, 0));
    rng course = random_stream(seed, throng_client_tick(client) / TICKS_ON_ONE_COURSE);
    if (moves->rate == 0)
        send_drawn(&(drawing){game, client, &course}, moves);
    const char *name = throng_client_input_at(client, (uint32_t)random_below(random, kinds));
    const schema_type *other = schema_find_type(game->schema, name);
    /* Going over a rate would only hold up all the rest. */
    double chance = other->rate > 0 ? MIN(0.5, other->rate * game->tick_us * 1e-6 * kinds) : 0.5;
    if ((other != game->latency.step || other->rate > 0) && random_chance(random, chance))
        send_drawn(&(drawing){game, client, random}, other);
}
