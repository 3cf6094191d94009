#include "platform/store/batch.h"

#include <assert.h>

void batch_begin(sql_batch *batch, store *kept, sql_pattern pattern)
{
    *batch = (sql_batch){.kept = kept,
                         .pattern = pattern,
                         .most_rows = 1U << (COUNT_OF(batch->texts) - 1),
                         .bytes = g_string_chunk_new(4096)};
    for (const char *at = pattern.item; *at; at++)
        batch->width += *at == '?';
    assert(batch->width && batch->width <= STORE_MAX_VALUES);
    while (batch->most_rows * batch->width > STORE_MAX_VALUES)
        batch->most_rows /= 2;
}

static char *write_statement(sql_pattern pattern, uint32_t rows)
{
    GString *sql = g_string_new(pattern.head);
    uint32_t place = 0;
    for (uint32_t row = 0; row < rows; row++) {
        g_string_append(sql, row ? pattern.joint : "");
        for (const char *at = pattern.item; *at; at++) {
            if (*at == '?')
                g_string_append_printf(sql, "$%u", ++place);
            else
                g_string_append_c(sql, *at);
        }
    }
    return g_string_free(g_string_append(sql, pattern.tail), FALSE);
}

static void run(sql_batch *batch, const char *sql, const sql_value *values)
{
    if (!batch->take) {
        batch->changed += store_run(batch->kept, sql, values);
        return;
    }
    for (store_rows *rows = store_query(batch->kept, sql, values); store_next(rows);)
        batch->take(batch->user, rows);
}

/* In powers of two, since the store keeps every statement that it has prepared. */
static void flush(sql_batch *batch)
{
    uint32_t rows = batch->values.count / batch->width;
    *ARRAY_PUSH(batch->values) = (sql_value){SQL_END};
    sql_value *next = batch->values.items;
    for (uint32_t power = 0; power < COUNT_OF(batch->texts); power++) {
        if (!(rows >> power & 1))
            continue;
        if (!batch->texts[power])
            batch->texts[power] = write_statement(batch->pattern, 1U << power);
        sql_value *end = next + (batch->width << power);
        sql_value following = *end;
        *end = (sql_value){SQL_END};
        run(batch, batch->texts[power], next);
        *end = following;
        next = end;
    }
    batch->values.count = 0;
    g_string_chunk_clear(batch->bytes);
}

void batch_add(sql_batch *batch, sql_value value)
{
    if (value.kind == SQL_TEXT || value.kind == SQL_BLOB)
        value.bytes.at = (const uint8_t *)g_string_chunk_insert_len(
            batch->bytes, (const char *)value.bytes.at, (gssize)value.bytes.left);
    *ARRAY_PUSH(batch->values) = value;
    if (batch->values.count == batch->most_rows * batch->width)
        flush(batch);
}

int64_t batch_end(sql_batch *batch)
{
    assert(batch->values.count % batch->width == 0);
    flush(batch);
    for (size_t power = 0; power < COUNT_OF(batch->texts); power++)
        g_free(batch->texts[power]);
    free(batch->values.items);
    g_string_chunk_free(batch->bytes);
    return batch->changed;
}
