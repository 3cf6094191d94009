/* What a desk asks the store about one table. The bounds are bytes that compare with entries.

     question := u8 QUESTION_ROW, the entry of a key
               | u8 QUESTION_RANGE, blob low, blob start, blob high, u8 backwards, varint reach
     reply    := blob row
               | varint entries below low, below start, and below high, then blob row* */
#pragma once

#include "cluster/tables/rows.h"

typedef enum question_kind { QUESTION_ROW, QUESTION_RANGE } question_kind;

enum { BOUND_LOW, BOUND_START, BOUND_HIGH, BOUND_COUNT };
enum { MOST_REACH = 2048 };

typedef struct range_question {
    cursor bounds[BOUND_COUNT];
    bool is_backwards;
    uint32_t reach; /* How many rows to give, from the start. */
} range_question;

static inline void range_question_write(const range_question *range, buffer *out)
{
    put_u8(out, QUESTION_RANGE);
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        put_blob(out, range->bounds[bound].at, range->bounds[bound].left);
    put_u8(out, range->is_backwards);
    put_varint(out, range->reach);
}

/* From after its kind. */
static inline range_question range_question_read(cursor in)
{
    range_question range;
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        range.bounds[bound] = take_blob(&in);
    range.is_backwards = take_u8(&in);
    range.reach = take_count(&in, MOST_REACH);
    return range;
}
