#include "cluster/tables/questions.h"

#include <stdlib.h>

void range_open(index_range *range, const table_shape *shape, const page_words *query,
                const uint32_t *row)
{
    *range = (index_range){.question.is_backwards = query->backwards};
    buffer *bounds = range->bounds;
    uint32_t index = query->index < shape->table->indexes.count ? query->index : 0;
    row_write_prefix(shape, index, query->matching, row, &bounds[BOUND_LOW]);
    row_write_prefix(shape, index, query->matching, row, &bounds[BOUND_HIGH]);
    entry_go_past(&bounds[BOUND_HIGH]);
    if (query->start == START_FIRST)
        row_write_prefix(shape, index, query->matching, row, &bounds[BOUND_START]);
    else
        row_write_entry(shape, index, row, &bounds[BOUND_START]);
    if ((query->start == START_AFTER) != range->question.is_backwards)
        entry_go_past(&bounds[BOUND_START]);
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        range->question.bounds[bound] = bytes_of(&bounds[bound]);
}

void range_open_at(index_range *range, const table_shape *shape, uint32_t index, uint32_t matching,
                   const uint32_t *row)
{
    const page_words query = {.index = index, .matching = matching, .start = START_AT};
    range_open(range, shape, &query, row);
}

void range_release(index_range *range)
{
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        free(range->bounds[bound].items);
}

void range_question_write(const range_question *range, buffer *out)
{
    put_u8(out, QUESTION_RANGE);
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        put_blob(out, range->bounds[bound].at, range->bounds[bound].left);
    put_u8(out, range->is_backwards);
    put_varint(out, range->reach);
}

range_question range_question_read(cursor in)
{
    range_question range;
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        range.bounds[bound] = take_blob(&in);
    range.is_backwards = take_u8(&in);
    range.reach = take_count(&in, MOST_REACH);
    return range;
}
