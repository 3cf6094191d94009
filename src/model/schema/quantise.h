/* Between the exact words that servers hold and the wire words that clients get. */
#pragma once

#include "model/schema/schema.h"

static inline float word_to_float(uint32_t word)
{
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline uint32_t word_from_float(float value)
{
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

/* The nearest whole number, within 32 bits. Not-a-number gives 0. */
static inline int32_t quantise_round(double value)
{
    if (value > -INT32_MAX && value < INT32_MAX)
        return (int32_t)(value + (value < 0 ? -0.5 : 0.5));
    return value > 0 ? INT32_MAX : value < 0 ? -INT32_MAX : 0;
}

/* One wire word of a number, or of one component of a vector. */
uint32_t quantise_number(const schema_field *field, double value);
double dequantise_number(const schema_field *field, uint32_t wire);

uint32_t quantise_word(const schema_word *word, uint32_t exact);

/* Turns a player's wire words into exact ones, in place. Numbers are brought within their range,
   and room that is not in use is cleared. False if a count, text or enum is impossible. */
bool dequantise_input(const schema_field *field, uint32_t *words);

/* libc can check this only through the process's locale, and the client library has no GLib. */
bool text_is_utf8(const char *string);
