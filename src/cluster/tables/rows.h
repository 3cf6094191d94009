/* The rows of a game's tables, and their order.

   A row has an *entry* in each index: bytes that sort as it does. No entry begins with another, and
   those of all of a table's indexes can be kept together.

     entry := u8 index, the index's fields, and then the key's unless it is the key's own */
#pragma once

#include "model/schema/payload.h"

/* The next five are as parse_rows.c declares them. */
typedef enum table_action {
    ACTION_GET,
    ACTION_INSERT,
    ACTION_UPDATE,
    ACTION_PUT,
    ACTION_DELETE,
    ACTION_TAKE,
    ACTION_RANK,
    ACTION_ERASE, /* The keeper's: deletes the row if it is still the same account's. */
} table_action;

typedef enum table_status { STATUS_BUSY, STATUS_DONE, STATUS_MISSING, STATUS_EXISTS } table_status;
typedef enum table_start { START_FIRST, START_AT, START_AFTER } table_start;

typedef struct answer_words {
    uint32_t tag[2], status, action, carries_row, index, matching, rank, count;
    uint32_t row[];
} answer_words;

/* After the query's row come a count and that many rows. */
typedef struct page_words {
    uint32_t tag[2], status, count, before, more;
    uint32_t index, matching, start, backwards, limit, count_only;
    uint32_t row[];
} page_words;

typedef struct table_shape {
    const schema_table *table;
    const schema_type *answer, *page;
    const schema_field *row;
    uint32_t words;     /* Of a row. */
    uint32_t page_rows; /* The most on a page. */
    uint64_t id;        /* A hash of its name. */
} table_shape;

table_shape table_shape_of(const schema *described, const schema_table *table);
/* NULL if there is none. */
const schema_table *table_with_id(const schema *described, uint64_t id);

/* Changes what SQL could not hold or give back: broken UTF-8, a float that is no finite number, and
   a bool or enum that is out of range. */
void row_tidy(const schema_field *field, uint32_t *words);

/* What the entries begin with whose first `parts` fields are as in this row. */
void row_write_prefix(const table_shape *shape, uint32_t index, uint32_t parts, const uint32_t *row,
                      buffer *out);
void row_write_entry(const table_shape *shape, uint32_t index, const uint32_t *row, buffer *out);
/* Fills in the fields of a zeroed row that an entry holds. */
void row_read_entry(const table_shape *shape, cursor entry, uint32_t *row);
/* Where the account is in a row, of a table that has one. */
uint32_t row_account_offset(const table_shape *shape);

/* A blob with the row's patch, which is empty if `row` is NULL. */
void row_put(const table_shape *shape, const uint32_t *row, buffer *out);
/* From the bytes of such a blob. False if there is no row. */
bool row_read(const table_shape *shape, cursor blob, uint32_t *row);

/* If the payload is an answer that carries a row, gives its table and leaves its answer_words in
   `words`. Otherwise NULL. */
const schema_table *answer_read_carrying(const schema *described, cursor payload, word_list *words);
/* Whose its row is, or "". */
const char *answer_account(const table_shape *shape, const answer_words *answer);

static inline cursor bytes_of(const buffer *bytes)
{
    return cursor_over(bytes->items, bytes->count);
}

static inline int entry_compare(cursor first, cursor second)
{
    size_t shared = first.left < second.left ? first.left : second.left;
    int order = shared ? memcmp(first.at, second.at, shared) : 0;
    return order ? order : (first.left > second.left) - (first.left < second.left);
}

/* Turns a prefix into the least bytes that follow all which begin with it. */
void entry_go_past(buffer *prefix);

/* One change of one row, as a desk holds it until it is saved.

     change := u64 table, blob row before, blob row after */
typedef struct row_change {
    uint64_t table;
    cursor before, after;
    uint64_t serial; /* Under which it is held. */
} row_change;

static inline row_change row_change_read(cursor in, uint64_t serial)
{
    row_change change = {.table = take_u64(&in), .serial = serial};
    change.before = take_blob(&in);
    change.after = take_blob(&in);
    return change;
}
