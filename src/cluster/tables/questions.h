/* What a desk asks the store about one table. The bounds are bytes that compare with entries.

     question := u8 QUESTION_ROW, the entry of a key
               | u8 QUESTION_RANGE, blob low, blob start, blob high, u8 backwards, varint reach
               | u8 QUESTION_RANK, u32 index, u32 matching, the entry of a key
     reply    := blob row | counts, blob row* | blob row, and if there is one the counts at it
     counts   := varint entries below low, below start, and below high */
#pragma once

#include "cluster/tables/rows.h"

typedef enum question_kind { QUESTION_ROW, QUESTION_RANGE, QUESTION_RANK } question_kind;

enum { BOUND_LOW, BOUND_START, BOUND_HIGH, BOUND_COUNT };
enum { MOST_REACH = 2048 };

typedef struct range_question {
    cursor bounds[BOUND_COUNT];
    bool is_backwards;
    uint32_t reach; /* How many rows to give, from the start. */
} range_question;

void range_question_write(const range_question *range, buffer *out);
/* From after its kind. */
range_question range_question_read(cursor in);

/* A question, with the bytes of its bounds. */
typedef struct index_range {
    range_question question;
    buffer bounds[BOUND_COUNT];
} index_range;

void range_open(index_range *range, const table_shape *shape, const page_words *query,
                const uint32_t *row);
/* That of a rank, which starts at the row. */
void range_open_at(index_range *range, const table_shape *shape, uint32_t index, uint32_t matching,
                   const uint32_t *row);
void range_release(index_range *range);
