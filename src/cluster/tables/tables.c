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
        const schema_table *table = &tables->schema->tables.items[which];
        uint64_t id = table_shape_of(tables->schema, table).id;
        uint32_t own_count = 0;
        for (uint32_t index = 0; index < count; index++) {
            if (changes[index].table == id)
                own[own_count++] = changes[index];
        }
        if (!own_count)
            continue;
        stored_table stored;
        open_table(tables, table, &stored);
        stored_table_change(&stored, own, own_count);
        stored_table_close(&stored);
    }
}

/* Replying ------------------------------------------------------------------------------------ */

/* The rows of all the replies are fetched together. */
typedef struct planned_reply {
    cursor question;
    question_kind kind;
    uint32_t row_count;
    bool is_backwards; /* These two are of a range, */
    uint64_t below[BOUND_COUNT];
    uint32_t index, matching; /* and these of a rank. */
} planned_reply;

static void count_below(stored_table *table, const range_question *range, uint64_t *below)
{
    for (int bound = 0; bound < BOUND_COUNT; bound++) {
        below[bound] = tree_count_below(&table->tree, range->bounds[bound]);
        below[bound] = MAX(below[bound], below[MAX(bound - 1, 0)]);
    }
}

static planned_reply plan_reply(stored_table *table, cursor question, buffer *entries)
{
    planned_reply plan = {.question = question, .row_count = 1};
    plan.kind = take_u8(&question);
    if (plan.kind == QUESTION_RANK) {
        plan.index = take_u32(&question);
        plan.matching = take_u32(&question);
    }
    if (plan.kind != QUESTION_RANGE) {
        put_blob(entries, question.at, question.left);
        return plan;
    }
    range_question range = range_question_read(question);
    uint64_t *below = plan.below;
    count_below(table, &range, below);
    plan.is_backwards = range.is_backwards;
    uint64_t left = range.is_backwards ? below[BOUND_START] - below[BOUND_LOW]
                                       : below[BOUND_HIGH] - below[BOUND_START];
    plan.row_count = MIN(left, range.reach);
    uint64_t first = below[BOUND_START] - (range.is_backwards ? plan.row_count : 0);
    tree_list(&table->tree, first, first + plan.row_count, entries);
    return plan;
}

static void put_counts(const uint64_t *below, buffer *out)
{
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        put_varint(out, below[bound]);
}

static void write_range(const planned_reply *plan, cursor *rows, buffer *out)
{
    put_counts(plan->below, out);
    g_autofree cursor *own = g_new0(cursor, plan->row_count);
    for (uint32_t index = 0; index < plan->row_count; index++)
        own[plan->is_backwards ? plan->row_count - 1 - index : index] = take_blob(rows);
    /* An entry has no row if someone has deleted that by hand. */
    for (uint32_t index = 0; index < plan->row_count; index++) {
        if (own[index].left)
            put_blob(out, own[index].at, own[index].left);
    }
}

static void write_row(stored_table *table, planned_reply *plan, cursor found, buffer *out)
{
    put_blob(out, found.at, found.left);
    if (plan->kind != QUESTION_RANK || !found.left)
        return;
    g_autofree uint32_t *row = g_new0(uint32_t, table->shape.words);
    row_read(&table->shape, found, row);
    index_range range;
    range_open_at(&range, &table->shape, plan->index, plan->matching, row);
    count_below(table, &range.question, plan->below);
    put_counts(plan->below, out);
    range_release(&range);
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
        planned_reply *plan = &plans.items[index];
        reply.count = 0;
        if (plan->kind == QUESTION_RANGE)
            write_range(plan, &rest, &reply);
        else
            write_row(&stored, plan, take_blob(&rest), &reply);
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
    /* A damaged tree may count any number, but each row takes a byte at least. */
    wanted = MIN(wanted, (int64_t)saved.count + count);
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
