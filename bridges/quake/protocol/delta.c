/*   entity := number, 1 | number, 0 0 | number, 0 1, fields
     player := fields, 0 | fields, 1, four times (0 | 1, u16 mask, values)
     fields := u8 count, for each of the table's first `count` (0 | 1, value)
     real   := 0, 13 bits of a biased whole number | 1, 32 bits

   In an entity each value has one more bit before it, and if that is 0 so is the value. */
#include "quake/protocol/delta.h"

#include "base/memory.h"

enum { REAL = 0, WHOLE_REAL_BITS = 13, WHOLE_REAL_BIAS = 4096, ARRAY_WORDS = 16 };

typedef struct field {
    uint8_t word;
    int8_t width; /* Negative if it has a sign. */
} field;

/* The order and widths in these tables are interoperability constants. */
static const field entity_fields[] = {
    {4, 32},    {6, REAL},  {7, REAL},  {9, REAL},  {10, REAL}, {8, REAL},  {16, REAL}, {11, REAL},
    {15, REAL}, {45, 10},   {33, REAL}, {1, 8},     {50, 8},    {46, 8},    {49, 8},    {37, 10},
    {3, 8},     {2, 19},    {35, 10},   {48, 8},    {42, 8},    {30, REAL}, {5, 32},    {12, 8},
    {23, REAL}, {24, REAL}, {25, REAL}, {44, 24},   {47, 16},   {40, 8},    {36, 10},   {39, 8},
    {51, 8},    {28, REAL}, {26, REAL}, {27, REAL}, {41, 8},    {29, REAL}, {21, 32},   {13, 32},
    {14, 32},   {17, REAL}, {18, REAL}, {19, REAL}, {20, REAL}, {22, 32},   {31, REAL}, {32, REAL},
    {34, REAL}, {38, 32},   {43, 16},
};
static const field player_fields[] = {
    {0, 32},   {5, REAL}, {6, REAL},  {2, 8},     {8, REAL},  {9, REAL},  {39, REAL}, {38, REAL},
    {11, -16}, {7, REAL}, {10, REAL}, {18, 8},    {4, -16},   {27, 16},   {21, 8},    {22, 4},
    {28, 8},   {19, 8},   {29, 8},    {3, 16},    {17, 10},   {37, 4},    {26, 16},   {32, 10},
    {12, 16},  {13, 16},  {15, 16},   {33, 8},    {41, -8},   {42, 8},    {43, 8},    {44, 8},
    {45, 8},   {110, 8},  {1, 8},     {14, 16},   {16, 16},   {20, 12},   {30, 8},    {31, 8},
    {35, 8},   {36, 5},   {40, REAL}, {23, REAL}, {24, REAL}, {25, REAL}, {112, 10},  {111, 16},
};
/* The first words of stats, scores, ammunition and power-ups. */
static const field player_arrays[] = {{46, -16}, {62, -16}, {94, -16}, {78, 32}};

typedef struct field_table {
    const field *fields;
    uint32_t count;
    bool marks_zero;
} field_table;

static const field_table entity_table = {entity_fields, COUNT_OF(entity_fields), true};
static const field_table player_table = {player_fields, COUNT_OF(player_fields), false};

static bool put_flag(q3_writer *out, bool flag)
{
    q3_put_raw(out, flag, 1);
    return flag;
}

static void put_value(q3_writer *out, uint32_t word, int width)
{
    if (width != REAL) {
        q3_put(out, word, width < 0 ? -width : width);
        return;
    }
    float real;
    memcpy(&real, &word, sizeof real);
    bool whole = real >= -WHOLE_REAL_BIAS && real < WHOLE_REAL_BIAS && (float)(int)real == real;
    if (put_flag(out, !whole))
        q3_put(out, word, 32);
    else
        q3_put(out, (int)real + WHOLE_REAL_BIAS, WHOLE_REAL_BITS);
}

static uint32_t take_value(q3_reader *in, int width)
{
    if (width > 0)
        return q3_take(in, width);
    if (width < 0) {
        uint32_t sign = 1U << (-width - 1);
        return (q3_take(in, -width) ^ sign) - sign;
    }
    if (q3_take(in, 1))
        return q3_take(in, 32);
    float real = (float)((int)q3_take(in, WHOLE_REAL_BITS) - WHOLE_REAL_BIAS);
    uint32_t word;
    memcpy(&word, &real, sizeof word);
    return word;
}

static uint32_t count_to_last_change(const field_table *table, const uint32_t *base,
                                     const uint32_t *now)
{
    uint32_t count = table->count;
    while (count && base[table->fields[count - 1].word] == now[table->fields[count - 1].word])
        count--;
    return count;
}

static void put_fields(q3_writer *out, const field_table *table, uint32_t count,
                       const uint32_t *base, const uint32_t *now)
{
    q3_put(out, count, 8);
    for (const field *each = table->fields; each < table->fields + count; each++) {
        uint32_t word = now[each->word];
        if (put_flag(out, word != base[each->word]) && (!table->marks_zero || put_flag(out, word)))
            put_value(out, word, each->width);
    }
}

static void take_fields(q3_reader *in, const field_table *table, uint32_t *words)
{
    uint32_t count = q3_take(in, 8);
    if (count > table->count)
        count = q3_reader_fail(in);
    for (const field *each = table->fields; each < table->fields + count; each++) {
        if (q3_take(in, 1))
            words[each->word] =
                !table->marks_zero || q3_take(in, 1) ? take_value(in, each->width) : 0;
    }
}

void q3_put_entity(q3_writer *out, uint32_t number, const q3_entity *base, const q3_entity *now,
                   bool enters)
{
    uint32_t count = count_to_last_change(&entity_table, base->words, now->words);
    if (!count && !enters)
        return;
    q3_put(out, number, Q3_ENTITY_BITS);
    put_flag(out, false);
    if (put_flag(out, count))
        put_fields(out, &entity_table, count, base->words, now->words);
}

void q3_put_removal(q3_writer *out, uint32_t number)
{
    q3_put(out, number, Q3_ENTITY_BITS);
    put_flag(out, true);
}

bool q3_take_entity(q3_reader *in, q3_entity *entity)
{
    if (q3_take(in, 1))
        return false;
    if (q3_take(in, 1))
        take_fields(in, &entity_table, entity->words);
    return true;
}

void q3_put_player(q3_writer *out, const q3_player *base, const q3_player *now)
{
    put_fields(out, &player_table, count_to_last_change(&player_table, base->words, now->words),
               base->words, now->words);
    uint32_t masks[COUNT_OF(player_arrays)] = {0};
    bool changed = false;
    for (size_t array = 0; array < COUNT_OF(player_arrays); array++) {
        uint32_t first = player_arrays[array].word;
        for (uint32_t index = 0; index < ARRAY_WORDS; index++)
            masks[array] |= (base->words[first + index] != now->words[first + index]) << index;
        changed |= masks[array] != 0;
    }
    put_flag(out, changed);
    for (size_t array = 0; changed && array < COUNT_OF(player_arrays); array++) {
        field first = player_arrays[array];
        if (put_flag(out, masks[array]))
            q3_put(out, masks[array], ARRAY_WORDS);
        for (uint32_t mask = masks[array]; mask; mask &= mask - 1)
            put_value(out, now->words[first.word + __builtin_ctz(mask)], first.width);
    }
}

void q3_take_player(q3_reader *in, q3_player *player)
{
    take_fields(in, &player_table, player->words);
    bool changed = q3_take(in, 1);
    for (size_t array = 0; changed && array < COUNT_OF(player_arrays); array++) {
        field first = player_arrays[array];
        for (uint32_t mask = q3_take(in, 1) ? q3_take(in, ARRAY_WORDS) : 0; mask; mask &= mask - 1)
            player->words[first.word + __builtin_ctz(mask)] = take_value(in, first.width);
    }
}

/*   moves := u8 count, for each (1, u8 time since the last | 0, i32 time), (0 | 1, controls)

   Each control is 0 if unchanged, and otherwise 1 and its value XOR the key XOR the time. */

enum { CONTROLS = 8 };

static const uint8_t control_widths[CONTROLS] = {16, 16, 16, 8, 8, 8, 16, 8};

typedef struct controls {
    uint16_t values[CONTROLS];
} controls;

static controls controls_of(const q3_move *move)
{
    return (controls){{move->angles[0], move->angles[1], move->angles[2], (uint8_t)move->forward,
                       (uint8_t)move->right, (uint8_t)move->up, move->buttons, move->weapon}};
}

/* -128 would be faster backward than anyone can go forward. */
static int8_t to_speed(uint8_t control)
{
    return (int8_t)(control == 0x80 ? 0x81 : control);
}

uint32_t q3_move_key(uint32_t checksum_feed, uint32_t last_message, const char *last_command)
{
    uint32_t hash = 0;
    for (uint32_t index = 0; index < 32 && last_command[index]; index++)
        hash += (uint8_t)last_command[index] * (119 + index);
    return checksum_feed ^ last_message ^ hash ^ hash >> 10 ^ hash >> 20;
}

void q3_put_moves(q3_writer *out, uint32_t key, const q3_move *moves, uint32_t count)
{
    q3_put(out, count, 8);
    uint32_t time_ms = 0;
    controls before = {0};
    for (const q3_move *move = moves; move < moves + count; move++) {
        uint32_t step_ms = (uint32_t)move->time_ms - time_ms;
        time_ms = move->time_ms;
        if (put_flag(out, step_ms < 256))
            q3_put(out, step_ms, 8);
        else
            q3_put(out, time_ms, 32);
        controls now = controls_of(move);
        bool changed = put_flag(out, memcmp(&before, &now, sizeof now) != 0);
        for (int index = 0; changed && index < CONTROLS; index++) {
            if (put_flag(out, now.values[index] != before.values[index]))
                q3_put(out, now.values[index] ^ key ^ time_ms, control_widths[index]);
        }
        before = now;
    }
}

uint32_t q3_take_moves(q3_reader *in, uint32_t key, q3_move moves[Q3_PACKET_MOVES])
{
    uint32_t count = q3_take(in, 8);
    if (!count || count > Q3_PACKET_MOVES)
        return q3_reader_fail(in);
    uint32_t time_ms = 0;
    uint16_t now[CONTROLS] = {0};
    for (q3_move *move = moves; move < moves + count; move++) {
        time_ms = q3_take(in, 1) ? time_ms + q3_take(in, 8) : q3_take(in, 32);
        bool changed = q3_take(in, 1);
        for (int index = 0; changed && index < CONTROLS; index++) {
            if (q3_take(in, 1))
                now[index] = q3_take(in, control_widths[index]) ^ key ^ time_ms;
        }
        *move =
            (q3_move){(int32_t)time_ms, {now[0], now[1], now[2]}, now[6],          (uint8_t)now[7],
                      to_speed(now[3]), to_speed(now[4]),         to_speed(now[5])};
    }
    return in->failed ? 0 : count;
}
