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

/* The row with this one's key, as row_read takes it. False if that is not yet known. */
static bool look_up(table_clerk *clerk, const uint32_t *row, cursor *found)
{
    buffer *question = &clerk->scratch;
    question->count = 0;
    put_u8(question, QUESTION_ROW);
    row_write_entry(&clerk->overlay.shape, 0, row, question);
    if (overlay_find(&clerk->overlay, cursor_over(question->items + 1, question->count - 1), found))
        return true;
    cursor said;
    bool is_known = consult(clerk, &said);
    *found = take_blob(&said);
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
    if (!look_up(clerk, request->row, &found) || !may_answer)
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

typedef struct index_range {
    buffer bounds[BOUND_COUNT];
    range_question question;
    /* These are known once it is measured. */
    int64_t stored_below[BOUND_COUNT], below[BOUND_COUNT];
    cursor rows;
} index_range;

static index_range open_range(const table_shape *shape, const page_words *query,
                              const uint32_t *row)
{
    index_range range = {.question.is_backwards = query->backwards};
    buffer *bounds = range.bounds;
    uint32_t index = MIN(query->index, shape->table->indexes.count - 1);
    row_write_prefix(shape, index, query->matching, row, &bounds[BOUND_LOW]);
    row_write_prefix(shape, index, query->matching, row, &bounds[BOUND_HIGH]);
    entry_go_past(&bounds[BOUND_HIGH]);
    bool is_first = query->start == START_FIRST;
    if (is_first)
        row_write_prefix(shape, index, query->matching, row, &bounds[BOUND_START]);
    else
        row_write_entry(shape, index, row, &bounds[BOUND_START]);
    if ((query->start == START_AFTER) != range.question.is_backwards)
        entry_go_past(&bounds[BOUND_START]);
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        range.question.bounds[bound] = bytes_of(&bounds[bound]);
    return range;
}

static void release_range(index_range *range)
{
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        free(range->bounds[bound].items);
}

static bool measure(table_clerk *clerk, index_range *range, uint32_t reach)
{
    range->question.reach = reach;
    clerk->scratch.count = 0;
    range_question_write(&range->question, &clerk->scratch);
    if (!consult(clerk, &range->rows))
        return false;
    for (int bound = 0; bound < BOUND_COUNT; bound++) {
        range->stored_below[bound] = (int64_t)take_varint(&range->rows);
        range->below[bound] = range->stored_below[bound] +
                              overlay_gain_below(&clerk->overlay, range->question.bounds[bound]);
    }
    return true;
}

/* Rewrites the request if the store must be asked about another place. */
static bool settle_rank(table_clerk *clerk, answer_words *request, const index_range *range,
                        bool is_measured)
{
    const table_shape *shape = &clerk->overlay.shape;
    cursor low = range->question.bounds[BOUND_LOW];
    cursor asked = range->question.bounds[BOUND_START];
    buffer *entry = &clerk->scratch;
    entry->count = 0;
    row_write_entry(shape, *low.at, clerk->row, entry);
    int order = entry_compare(bytes_of(entry), asked);
    /* A row that kept changing would be chased for ever, so it is ranked as it was first found. */
    bool was_found = request->rank;
    if (order == 0 || !was_found)
        memcpy(request->row, clerk->row, shape->words * sizeof(uint32_t));
    request->rank = 1;
    if (!is_measured || (order != 0 && !was_found))
        return false;
    bool is_within = entry_compare(bytes_of(entry), low) >= 0 &&
                     entry_compare(bytes_of(entry), range->question.bounds[BOUND_HIGH]) < 0;
    request->rank += range->below[BOUND_START] - range->below[BOUND_LOW] - (is_within && order < 0);
    request->count = range->below[BOUND_HIGH] - range->below[BOUND_LOW] + !is_within;
    request->status = STATUS_DONE;
    return true;
}

static index_range open_rank(const table_clerk *clerk, const answer_words *request)
{
    const page_words query = {
        .index = request->index, .matching = request->matching, .start = START_AT};
    return open_range(&clerk->overlay.shape, &query, request->row);
}

/* It asks at once where the request's own row would stand, which is often the row as it is. */
bool clerk_rank(table_clerk *clerk, answer_words *request, bool may_answer)
{
    cursor found;
    bool is_answered = look_up(clerk, request->row, &found) && may_answer;
    if (is_answered && !row_read(&clerk->overlay.shape, found, clerk->row)) {
        request->status = STATUS_MISSING;
        request->rank = 0;
        return true;
    }
    index_range range = open_rank(clerk, request);
    bool is_measured = measure(clerk, &range, 0);
    bool was_found = request->rank;
    is_answered = is_answered && settle_rank(clerk, request, &range, is_measured);
    release_range(&range);
    if (!is_answered && request->rank && !was_found) {
        range = open_rank(clerk, request);
        measure(clerk, &range, 0);
        release_range(&range);
    }
    return is_answered;
}

static bool fill_page(table_clerk *clerk, page_words *request, const index_range *range,
                      uint32_t limit)
{
    const table_shape *shape = &clerk->overlay.shape;
    int end = request->backwards ? BOUND_LOW : BOUND_HIGH;
    uint32_t left = llabs(range->below[end] - range->below[BOUND_START]);
    uint32_t wanted = MIN(limit, left);
    const stored_stretch stretch = {
        .start = range->question.bounds[BOUND_START],
        .end = range->question.bounds[end],
        .is_backwards = request->backwards,
        .rows = range->rows,
        .is_all = llabs(range->stored_below[end] - range->stored_below[BOUND_START]) <=
                  range->question.reach};
    uint32_t *list = request->row + shape->words;
    uint32_t count = wanted ? overlay_read_page(&clerk->overlay, &stretch, wanted, list + 1) : 0;
    if (count < wanted && !stretch.is_all) {
        memset(list + 1, 0, count * shape->words * sizeof *list);
        return false;
    }
    *list = count;
    request->count = range->below[BOUND_HIGH] - range->below[BOUND_LOW];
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
    uint32_t reach = limit ? limit + MAX(limit / 2, LEAST_SPARE_ROWS) : 0;
    index_range range = open_range(shape, request, request->row);
    bool is_answered = false;
    while (measure(clerk, &range, reach) && may_answer) {
        is_answered = fill_page(clerk, request, &range, limit);
        if (is_answered || reach == MOST_REACH)
            break;
        reach = MIN(reach * REACH_GROWTH, MOST_REACH);
    }
    release_range(&range);
    return is_answered;
}
