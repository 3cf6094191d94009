#include "model/schema/quantise.h"

#include <math.h>

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static bool is_signed(field_kind kind)
{
    return kind >= FIELD_I8 && kind <= FIELD_I32;
}

static bool is_real(field_kind kind)
{
    return kind >= FIELD_FLOAT && kind <= FIELD_QUATERNION;
}

uint32_t quantise_number(const schema_field *field, double value)
{
    if (field->kind == FIELD_ANGLE) {
        int32_t steps = quantise_round(fmod(value / (2 * M_PI), 1) * field->scale);
        return (uint32_t)steps & ((uint32_t)field->scale - 1);
    }
    if (is_real(field->kind))
        return zigzag(quantise_round(clamp(value, field->min, field->max) * field->scale));
    if (isnan(value))
        return 0;
    if (is_signed(field->kind))
        return zigzag((int32_t)clamp(round(value), INT32_MIN, INT32_MAX));
    return (uint32_t)clamp(round(value), 0, UINT32_MAX);
}

double dequantise_number(const schema_field *field, uint32_t wire)
{
    if (field->kind == FIELD_ANGLE)
        return fmod(wire / field->scale, 1) * 2 * M_PI;
    if (is_real(field->kind))
        return unzigzag(wire) / field->scale;
    return is_signed(field->kind) ? (double)unzigzag(wire) : (double)wire;
}

uint32_t quantise_word(const schema_word *word, uint32_t exact)
{
    /* A default, and room that is not in use, must stay zero whatever the field's range. */
    if (!word->field || exact == 0)
        return exact;
    if (is_real(word->field->kind))
        return quantise_number(word->field, word_to_float(exact));
    return is_signed(word->field->kind) ? zigzag((int32_t)exact) : exact;
}

bool text_is_utf8(const char *string)
{
    const uint8_t *text = (const uint8_t *)string;
    while (*text) {
        unsigned length = (unsigned)__builtin_clz(~((uint32_t)*text << 24));
        uint32_t point = *text++ & (0x7fU >> length);
        if (length == 1 || length > 4)
            return false;
        for (unsigned index = 1; index < length; index++) {
            if ((*text & 0xc0) != 0x80)
                return false;
            point = point << 6 | (*text++ & 0x3f);
        }
        static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
        if (point < least[length] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
            return false;
    }
    return true;
}

static void clear_after(const schema_field *field, uint32_t *words, size_t used_bytes)
{
    memset((uint8_t *)words + used_bytes, 0, field->words * sizeof *words - used_bytes);
}

static bool dequantise_children(const schema_field *field, uint32_t *words)
{
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        if (!dequantise_input(child, words + child->offset))
            return false;
    }
    return true;
}

static bool dequantise_items(const schema_field *field, uint32_t *words)
{
    uint32_t count = field->kind == FIELD_ARRAY ? field->capacity : words[0];
    if (count > field->capacity)
        return false;
    for (uint32_t index = 0; index < count; index++) {
        if (!dequantise_children(field, words + schema_item_offset(field, index)))
            return false;
    }
    clear_after(field, words, schema_item_offset(field, count) * sizeof *words);
    return true;
}

bool dequantise_input(const schema_field *field, uint32_t *words)
{
    switch (field->kind) {
    case FIELD_STRUCT:
        return dequantise_children(field, words);
    case FIELD_ARRAY:
    case FIELD_LIST:
    case FIELD_MAP:
        return dequantise_items(field, words);
    case FIELD_STRING: {
        size_t length = strnlen((const char *)words, field->capacity + 1);
        clear_after(field, words, length);
        return length <= field->capacity && text_is_utf8((const char *)words);
    }
    case FIELD_BYTES:
        if (words[0] <= field->capacity)
            clear_after(field, words, sizeof *words + words[0]);
        return words[0] <= field->capacity;
    case FIELD_ENUM:
        return words[0] < field->children.count;
    case FIELD_U64:
    case FIELD_I64:
    case FIELD_ENTITY:
        return true;
    default:
        for (uint32_t part = 0; part < field->words; part++) {
            double value = clamp(dequantise_number(field, words[part]), field->min, field->max);
            words[part] =
                is_real(field->kind) ? word_from_float((float)value) : (uint32_t)(int64_t)value;
        }
        return true;
    }
}
