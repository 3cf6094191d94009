#include "cluster/tables/tables.h"

#include "cluster/tables/overlay.h"
#include "cluster/tables/questions.h"
#include "cluster/tables/stored.h"

static void open_table(const world_tables *tables, const schema_table *table, stored_table *stored)
{
    stored_table_open(stored, tables->kept, tables->world, table_shape_of(tables->schema, table));
}

void tables_commit(const world_tables *tables, const row_change *changes, uint32_t count)
{
    g_autofree row_change *own = g_new(row_change, count);
    for (uint32_t which = 0; count && which < tables->schema->tables.count; which++) {
        stored_table stored;
        open_table(tables, &tables->schema->tables.items[which], &stored);
        uint32_t own_count = 0;
        for (uint32_t index = 0; index < count; index++) {
            if (changes[index].table == stored.shape.id)
                own[own_count++] = changes[index];
        }
        stored_table_change(&stored, own, own_count);
        stored_table_close(&stored);
    }
}

/* Replying ------------------------------------------------------------------------------------ */

/* The rows of all the replies are fetched together. */
typedef struct planned_reply {
    cursor question;
    bool is_range, is_backwards;
    uint64_t below[BOUND_COUNT];
    uint32_t row_count;
} planned_reply;

static planned_reply plan_reply(stored_table *table, cursor question, buffer *entries)
{
    planned_reply plan = {.question = question};
    plan.is_range = take_u8(&question) == QUESTION_RANGE;
    if (!plan.is_range) {
        put_blob(entries, question.at, question.left);
        plan.row_count = 1;
        return plan;
    }
    range_question range = range_question_read(question);
    uint64_t *below = plan.below;
    for (int bound = 0; bound < BOUND_COUNT; bound++) {
        below[bound] = tree_count_below(&table->tree, range.bounds[bound]);
        below[bound] = MAX(below[bound], below[MAX(bound - 1, 0)]);
    }
    plan.is_backwards = range.is_backwards;
    uint64_t left = range.is_backwards ? below[BOUND_START] - below[BOUND_LOW]
                                       : below[BOUND_HIGH] - below[BOUND_START];
    plan.row_count = MIN(left, range.reach);
    uint64_t first = below[BOUND_START] - (range.is_backwards ? plan.row_count : 0);
    tree_list(&table->tree, first, first + plan.row_count, entries);
    return plan;
}

static void write_reply(const planned_reply *plan, cursor *rows, buffer *out)
{
    for (int bound = 0; plan->is_range && bound < BOUND_COUNT; bound++)
        put_varint(out, plan->below[bound]);
    g_autofree cursor *own = g_new0(cursor, plan->row_count);
    for (uint32_t index = 0; index < plan->row_count; index++)
        own[plan->is_backwards ? plan->row_count - 1 - index : index] = take_blob(rows);
    /* An entry has no row if someone has deleted that by hand. */
    for (uint32_t index = 0; index < plan->row_count; index++) {
        if (own[index].left || !plan->is_range)
            put_blob(out, own[index].at, own[index].left);
    }
}

bool tables_reply(const world_tables *tables, uint64_t table, cursor questions, buffer *replies)
{
    const schema_table *found = table_with_id(tables->schema, table);
    if (!found)
        return true;
    stored_table stored;
    open_table(tables, found, &stored);
    ARRAY(planned_reply) plans = {0};
    buffer entries = {0};
    while (questions.left)
        *ARRAY_PUSH(plans) = plan_reply(&stored, take_blob(&questions), &entries);
    buffer rows = {0};
    stored_table_fetch(&stored, bytes_of(&entries), &rows);

    cursor rest = bytes_of(&rows);
    buffer reply = {0};
    for (uint32_t index = 0; index < plans.count; index++) {
        const planned_reply *plan = &plans.items[index];
        reply.count = 0;
        write_reply(plan, &rest, &reply);
        put_blob(replies, plan->question.at, plan->question.left);
        put_blob(replies, reply.items, reply.count);
    }
    free(reply.items);
    free(rows.items);
    free(entries.items);
    free(plans.items);
    stored_table_close(&stored);
    return !stored.tree.is_damaged;
}

/* Listing ------------------------------------------------------------------------------------- */

static void lay_over(table_overlay *overlay, const row_change *changes, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        if (changes[index].table == overlay->shape.id)
            overlay_add(overlay, changes[index]);
    }
}

bool tables_list(const world_tables *tables, const schema_table *table, const char *account,
                 const row_change *changes, uint32_t count, buffer *rows)
{
    stored_table stored;
    open_table(tables, table, &stored);
    const table_shape *shape = &stored.shape;
    g_autofree uint32_t *like = g_new0(uint32_t, shape->words);
    if (account)
        g_strlcpy((char *)(like + row_account_offset(shape)), account, SCHEMA_ACCOUNT_BYTES + 1);
    buffer low = {0};
    buffer high = {0};
    row_write_prefix(shape, account ? table->account_index : 0, account != NULL, like, &low);
    put_bytes(&high, low.items, low.count);
    entry_go_past(&high);

    uint64_t first = tree_count_below(&stored.tree, bytes_of(&low));
    uint64_t end = tree_count_below(&stored.tree, bytes_of(&high));
    buffer saved = {0};
    stored_table_list(&stored, first, end, &saved);
    table_overlay overlay;
    overlay_begin(&overlay, *shape);
    lay_over(&overlay, changes, count);
    const stored_stretch stretch = {
        .start = bytes_of(&low), .end = bytes_of(&high), .rows = bytes_of(&saved), .is_all = true};
    int64_t wanted = (int64_t)(end - first) + overlay_gain_below(&overlay, stretch.end) -
                     overlay_gain_below(&overlay, stretch.start);
    g_autofree uint32_t *page = g_new(uint32_t, (MAX(wanted, 0) + 1) * shape->words);
    uint32_t found = overlay_read_page(&overlay, &stretch, MAX(wanted, 0), page);
    for (uint32_t index = 0; index < found; index++)
        row_put(shape, page + index * shape->words, rows);
    overlay_release(&overlay);
    free(saved.items);
    free(low.items);
    free(high.items);
    stored_table_close(&stored);
    return first < end;
}
