#include "bench/ages.h"

#include "sim/oracle.h"

enum { NEAREST = 32, ROUGH_STEPS = 8, ROUGH_FACINGS = 16 };

typedef struct walker_state {
    int32_t x, y;
    uint16_t facing;
    uint8_t health;
} walker_state;

void ages_init(age_survey *survey, const test_stand *stand, const world_ledger *ledger)
{
    uint32_t count = stand->players.count;
    *survey = (age_survey){.stand = stand,
                           .ledger = ledger,
                           .states = g_new0(walker_state, (size_t)count * AGES_KEPT_TICKS),
                           .walkers = g_new0(const throng_entity *, count),
                           .distances = g_new(float, count)};
}

void ages_release(age_survey *survey)
{
    g_free(survey->states);
    g_free(survey->walkers);
    g_free(survey->distances);
}

static walker_state *state_at(const age_survey *survey, uint32_t walker, uint32_t age)
{
    return &survey->states[(size_t)walker * AGES_KEPT_TICKS +
                           (survey->ticks - 1 - age) % AGES_KEPT_TICKS];
}

/* A walker's fields are its position, its yaw and its health. */
static walker_state state_of(const schema_type *type, const uint32_t *wire)
{
    uint32_t yaw = type->facing->offset;
    return (walker_state){unzigzag(wire[HEAD_POSITION]), unzigzag(wire[HEAD_POSITION + 1]),
                          (uint16_t)wire[yaw], (uint8_t)wire[yaw + 1]};
}

void ages_record(age_survey *survey)
{
    survey->ticks++;
    for (uint32_t index = 0; index < survey->stand->players.count; index++) {
        throng_id id = throng_client_avatar(survey->stand->players.items[index]->client);
        const throng_entity *walker = ledger_find(survey->ledger, id);
        survey->walkers[index] = walker;
        uint32_t wire[HEAD_WORDS + 2];
        for (uint32_t word = 0; walker && word < COUNT_OF(wire); word++)
            wire[word] = quantise_word(&walker->type->words[word], walker->words[word]);
        if (walker)
            *state_at(survey, index, 0) = state_of(walker->type, wire);
    }
}

static uint32_t oldest_age(const age_survey *survey)
{
    return MIN(survey->ticks, AGES_KEPT_TICKS);
}

/* The newest tick in which the walker was as the client has it, or AGES_KEPT_TICKS. */
static uint32_t age_of(const age_survey *survey, uint32_t walker, const uint32_t *seen,
                       bool exactly)
{
    const schema_type *type = survey->walkers[walker]->type;
    const walker_state held = state_of(type, seen);
    int32_t place_mask = exactly ? -1 : -ROUGH_STEPS;
    int32_t facing_mask = exactly ? -1 : -(int32_t)type->facing->scale / ROUGH_FACINGS;
    for (uint32_t age = 0; age < oldest_age(survey); age++) {
        const walker_state *was = state_at(survey, walker, age);
        if (!(((was->x ^ held.x) | (was->y ^ held.y)) & place_mask) &&
            !((was->facing ^ held.facing) & facing_mask) && was->health == held.health)
            return age;
    }
    return AGES_KEPT_TICKS;
}

static bool may_see(const age_survey *survey, uint32_t player, uint32_t walker)
{
    return survey->walkers[walker] &&
           oracle_access(survey->stand->options.game, survey->ledger, survey->walkers[player],
                         survey->walkers[walker]) != ACCESS_SERVER;
}

static const uint32_t *seen_words(const age_survey *survey, uint32_t player, uint32_t walker)
{
    throng_client *client = survey->stand->players.items[player]->client;
    const throng_entity *truth = survey->walkers[walker];
    return truth ? throng_client_entity(client, truth->id).words : NULL;
}

static float metres_between(const age_survey *survey, uint32_t one, uint32_t other, uint32_t age)
{
    float x = (float)(state_at(survey, one, age)->x - state_at(survey, other, age)->x);
    float y = (float)(state_at(survey, one, age)->y - state_at(survey, other, age)->y);
    return sqrtf(x * x + y * y) / (float)survey->walkers[one]->type->position->scale;
}

void ages_survey_near(age_survey *survey, uint32_t player)
{
    if (!survey->walkers[player])
        return;
    /* The nearest so far, in order. */
    uint32_t nearest[NEAREST + 1];
    uint32_t count = 0;
    float *distances = survey->distances;
    for (uint32_t walker = 0; walker < survey->stand->players.count; walker++) {
        if (walker == player || !survey->walkers[walker])
            continue;
        distances[walker] = throng_vec3_distance(entity_position(survey->walkers[player]),
                                                 entity_position(survey->walkers[walker]));
        if ((count == NEAREST && distances[walker] >= distances[nearest[NEAREST - 1]]) ||
            !may_see(survey, player, walker))
            continue;
        uint32_t place = count;
        for (; place && distances[walker] < distances[nearest[place - 1]]; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = walker;
        count = MIN(count + 1, NEAREST);
    }
    for (uint32_t index = 0; index < count; index++) {
        const uint32_t *seen = seen_words(survey, player, nearest[index]);
        survey->near[seen ? age_of(survey, nearest[index], seen, true) : AGES_KEPT_TICKS]++;
    }
}

static uint32_t ticks_in_range(const age_survey *survey, uint32_t player, uint32_t walker)
{
    float radius = survey->stand->options.game->view_radius;
    uint32_t age = 1;
    while (age < oldest_age(survey) && metres_between(survey, player, walker, age) <= radius)
        age++;
    return age < oldest_age(survey) ? age : AGES_KEPT_TICKS;
}

void ages_survey_far(age_survey *survey, uint32_t player)
{
    for (uint32_t walker = 0; survey->walkers[player] && walker < survey->stand->players.count;
         walker++) {
        const uint32_t *seen = seen_words(survey, player, walker);
        bool is_due = may_see(survey, player, walker);
        if (!seen && !is_due)
            continue;
        uint32_t age =
            seen ? age_of(survey, walker, seen, false) : ticks_in_range(survey, player, walker);
        /* Nothing hidden may be there at all. */
        bool is_hidden = !is_due && metres_between(survey, player, walker, 0) <
                                        survey->stand->options.game->view_radius - 0.1F;
        survey->far[age]++;
        survey->checked++;
        survey->mismatches += age == AGES_KEPT_TICKS || is_hidden;
    }
}

uint32_t ages_quantile(const uint64_t *counts, double share)
{
    uint64_t total = 0;
    for (uint32_t age = 0; age <= AGES_KEPT_TICKS; age++)
        total += counts[age];
    uint32_t age = 0;
    for (uint64_t within = counts[0]; (double)within < share * (double)total;)
        within += counts[++age];
    return age;
}
