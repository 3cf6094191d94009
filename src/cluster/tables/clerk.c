#include "cluster/tables/clerk.h"

#include "cluster/tables/questions.h"

/* A page asks for more than it needs, since some of those rows may have changed. */
enum { LEAST_SPARE_ROWS = 8, REACH_GROWTH = 4 };

typedef struct store_reply {
    GBytes *bytes; /* NULL while it is awaited. */
    uint64_t asked_tick, wanted_tick;
} store_reply;

static void free_reply(void *reply)
{
    g_bytes_unref(((store_reply *)reply)->bytes);
    g_free(reply);
}

void clerk_begin(table_clerk *clerk, table_shape shape, uint32_t patience_ticks)
{
    *clerk =
        (table_clerk){.replies = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                       (GDestroyNotify)g_bytes_unref, free_reply),
                      .patience_ticks = patience_ticks,
                      .row = g_new(uint32_t, shape.words)};
    overlay_begin(&clerk->overlay, shape);
}

void clerk_release(table_clerk *clerk)
{
    overlay_release(&clerk->overlay);
    g_hash_table_unref(clerk->replies);
    free(clerk->questions.items);
    free(clerk->scratch.items);
    g_free(clerk->row);
}

/* The store ----------------------------------------------------------------------------------- */

static gboolean is_unwanted(G_GNUC_UNUSED void *question, void *reply, void *clerk)
{
    return ((store_reply *)reply)->wanted_tick != ((table_clerk *)clerk)->tick;
}

void clerk_begin_tick(table_clerk *clerk, uint64_t tick)
{
    g_hash_table_foreach_remove(clerk->replies, is_unwanted, clerk);
    clerk->tick = tick;
}

static gboolean has_come(G_GNUC_UNUSED void *question, void *reply, G_GNUC_UNUSED void *unused)
{
    return ((store_reply *)reply)->bytes != NULL;
}

void clerk_note_stored(table_clerk *clerk, uint64_t serial)
{
    if (serial <= clerk->stored)
        return;
    clerk->stored = serial;
    overlay_forget(&clerk->overlay, serial);
    g_hash_table_foreach_remove(clerk->replies, has_come, NULL);
}

void clerk_take_replies(table_clerk *clerk, uint64_t serial, cursor replies)
{
    clerk_note_stored(clerk, serial);
    while (replies.left) {
        cursor asked = take_blob(&replies);
        cursor said = take_blob(&replies);
        g_autoptr(GBytes) question = g_bytes_new_static(asked.at, asked.left);
        store_reply *reply = g_hash_table_lookup(clerk->replies, question);
        if (!reply || reply->bytes || replies.failed)
            continue;
        /* An older one lacks changes that the overlay has forgotten, so it is asked again. */
        if (serial == clerk->stored)
            reply->bytes = g_bytes_new(said.at, said.left);
        else
            g_hash_table_remove(clerk->replies, question);
    }
}

/* Gives the reply to the question in the scratch; or asks that, and returns false. */
static bool consult(table_clerk *clerk, cursor *said)
{
    const buffer *asked = &clerk->scratch;
    g_autoptr(GBytes) question = g_bytes_new(asked->items, asked->count);
    store_reply *reply = g_hash_table_lookup(clerk->replies, question);
    bool must_ask =
        !reply || (!reply->bytes && clerk->tick - reply->asked_tick >= clerk->patience_ticks);
    if (!reply) {
        reply = g_new0(store_reply, 1);
        g_hash_table_insert(clerk->replies, g_bytes_ref(question), reply);
    }
    if (must_ask) {
        put_blob(&clerk->questions, asked->items, asked->count);
        reply->asked_tick = clerk->tick;
    }
    reply->wanted_tick = clerk->tick;
    *said = (cursor){0};
    if (reply->bytes)
        said->at = g_bytes_get_data(reply->bytes, &said->left);
    return reply->bytes;
}

/* Ends the question that the scratch has begun with this row's key. Gives the row with that key, as
   row_read takes it, and any rest of the store's reply. False if that is not yet known. */
static bool look_up(table_clerk *clerk, const uint32_t *row, cursor *found, cursor *rest)
{
    buffer *question = &clerk->scratch;
    uint32_t start = question->count;
    row_write_entry(&clerk->overlay.shape, 0, row, question);
    cursor key = cursor_over(question->items + start, question->count - start);
    *rest = (cursor){0};
    if (overlay_find(&clerk->overlay, key, found))
        return true;
    bool is_known = consult(clerk, rest);
    *found = take_blob(rest);
    return is_known;
}

/* By key -------------------------------------------------------------------------------------- */

static bool is_same_account(const table_shape *shape, const uint32_t *row, const uint32_t *other)
{
    uint32_t offset = row_account_offset(shape);
    return shape->table->has_account &&
           strcmp((const char *)(row + offset), (const char *)(other + offset)) == 0;
}

static table_status judge(const table_shape *shape, const answer_words *request,
                          const uint32_t *present)
{
    if (request->action == ACTION_INSERT)
        return present ? STATUS_EXISTS : STATUS_DONE;
    if (request->action == ACTION_ERASE && present &&
        !is_same_account(shape, present, request->row))
        return STATUS_MISSING;
    return present || request->action == ACTION_PUT ? STATUS_DONE : STATUS_MISSING;
}

bool clerk_act(table_clerk *clerk, answer_words *request, bool may_answer, buffer *change)
{
    const table_shape *shape = &clerk->overlay.shape;
    cursor found;
    clerk->scratch.count = 0;
    put_u8(&clerk->scratch, QUESTION_ROW);
    if (!look_up(clerk, request->row, &found, &(cursor){0}) || !may_answer)
        return false;
    const uint32_t *present = row_read(shape, found, clerk->row) ? clerk->row : NULL;
    request->status = judge(shape, request, present);
    if (request->status != STATUS_DONE)
        return true;
    table_action action = request->action;
    bool gives_row = action == ACTION_INSERT || action == ACTION_UPDATE || action == ACTION_PUT;
    if (action != ACTION_GET) {
        put_u64(change, shape->id);
        row_put(shape, present, change);
        row_put(shape, gives_row ? request->row : NULL, change);
    }
    if (!gives_row && present)
        memcpy(request->row, present, shape->words * sizeof(uint32_t));
    request->carries_row = action == ACTION_TAKE;
    return true;
}

/* By index ------------------------------------------------------------------------------------ */

/* How many entries lie below each bound of a range. */
typedef struct range_counts {
    int64_t stored[BOUND_COUNT], present[BOUND_COUNT];
    cursor rows; /* The rest of the reply. */
} range_counts;

static range_counts read_counts(table_clerk *clerk, const index_range *range, cursor reply)
{
    range_counts counts;
    for (int bound = 0; bound < BOUND_COUNT; bound++) {
        counts.stored[bound] = (int64_t)take_varint(&reply);
        counts.present[bound] = counts.stored[bound] +
                                overlay_gain_below(&clerk->overlay, range->question.bounds[bound]);
    }
    counts.rows = reply;
    return counts;
}

static bool consult_range(table_clerk *clerk, const index_range *range, cursor *reply)
{
    clerk->scratch.count = 0;
    range_question_write(&range->question, &clerk->scratch);
    return consult(clerk, reply);
}

/* The rank is that of the request's row. The clerk's is the same row as it now is, which must not
   count as another. */
static void give_rank(table_clerk *clerk, answer_words *request, const index_range *range,
                      cursor reply)
{
    const cursor *bounds = range->question.bounds;
    clerk->scratch.count = 0;
    row_write_entry(&clerk->overlay.shape, *bounds[BOUND_LOW].at, clerk->row, &clerk->scratch);
    cursor entry = bytes_of(&clerk->scratch);
    bool is_within = entry_compare(entry, bounds[BOUND_LOW]) >= 0 &&
                     entry_compare(entry, bounds[BOUND_HIGH]) < 0;
    bool is_ahead = is_within && entry_compare(entry, bounds[BOUND_START]) < 0;
    range_counts counts = read_counts(clerk, range, reply);
    request->rank = counts.present[BOUND_START] - counts.present[BOUND_LOW] + !is_ahead;
    request->count = counts.present[BOUND_HIGH] - counts.present[BOUND_LOW] + !is_within;
    request->status = STATUS_DONE;
}

/* The store gives a saved row together with its counts. For one that has changed it must be asked
   about that place. A row that kept changing would be chased for ever, so the request keeps it as
   it was first found, and says so by a rank of 1. */
bool clerk_rank(table_clerk *clerk, answer_words *request, bool may_answer)
{
    const table_shape *shape = &clerk->overlay.shape;
    clerk->scratch.count = 0;
    put_u8(&clerk->scratch, QUESTION_RANK);
    put_u32(&clerk->scratch, request->index);
    put_u32(&clerk->scratch, request->matching);
    cursor found;
    cursor reply;
    if (!look_up(clerk, request->row, &found, &reply) || !may_answer)
        return false;
    if (!row_read(shape, found, clerk->row)) {
        request->status = STATUS_MISSING;
        request->rank = 0;
        return true;
    }
    if (reply.left || !request->rank)
        memcpy(request->row, clerk->row, shape->words * sizeof(uint32_t));
    request->rank = 1;
    index_range range;
    range_open_at(&range, shape, request->index, request->matching, request->row);
    bool is_answered = reply.left || consult_range(clerk, &range, &reply);
    if (is_answered)
        give_rank(clerk, request, &range, reply);
    range_release(&range);
    return is_answered;
}

static bool fill_page(table_clerk *clerk, page_words *request, const index_range *range,
                      cursor reply, uint32_t limit)
{
    const table_shape *shape = &clerk->overlay.shape;
    const range_counts counts = read_counts(clerk, range, reply);
    int end = request->backwards ? BOUND_LOW : BOUND_HIGH;
    uint32_t left = llabs(counts.present[end] - counts.present[BOUND_START]);
    uint32_t wanted = MIN(limit, left);
    const stored_stretch stretch = {
        .start = range->question.bounds[BOUND_START],
        .end = range->question.bounds[end],
        .is_backwards = request->backwards,
        .rows = counts.rows,
        .is_all = llabs(counts.stored[end] - counts.stored[BOUND_START]) <= range->question.reach};
    uint32_t *list = request->row + shape->words;
    uint32_t count = wanted ? overlay_read_page(&clerk->overlay, &stretch, wanted, list + 1) : 0;
    if (count < wanted && !stretch.is_all) {
        memset(list + 1, 0, count * shape->words * sizeof *list);
        return false;
    }
    *list = count;
    request->count = counts.present[BOUND_HIGH] - counts.present[BOUND_LOW];
    request->before = request->count - left;
    request->more = left > wanted;
    request->status = STATUS_DONE;
    return true;
}

/* If even the longest reach finds only rows that have changed, the page waits for a save. */
bool clerk_find(table_clerk *clerk, page_words *request, bool may_answer)
{
    const table_shape *shape = &clerk->overlay.shape;
    uint32_t limit = request->limit ? MIN(request->limit, shape->page_rows) : shape->page_rows;
    limit = request->count_only ? 0 : limit;
    index_range range;
    range_open(&range, shape, request, request->row);
    uint32_t *reach = &range.question.reach;
    *reach = limit ? limit + MAX(limit / 2, LEAST_SPARE_ROWS) : 0;
    bool is_answered = false;
    for (cursor reply; consult_range(clerk, &range, &reply) && may_answer;) {
        is_answered = fill_page(clerk, request, &range, reply, limit);
        if (is_answered || *reach == MOST_REACH)
            break;
        *reach = MIN(*reach * REACH_GROWTH, MOST_REACH);
    }
    range_release(&range);
    return is_answered;
}
