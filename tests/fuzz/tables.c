/* A game's table: the requests of game code, the questions and replies between its desk and the
   store, what desks hold, and the nodes of its tree. Each run is a transaction that is undone. */
#include "cluster/tables/tables.h"

#include "cluster/tables/clerk.h"
#include "cluster/tables/held.h"
#include "fuzz/fuzz.h"
#include "model/schema/payload.h"
#include "model/schema/tools.h"
#include "sim/stand.h"

enum { FIRST_ROWS = 60, MOST_REQUESTS = 16 };

static const char schema_text[] =
    "name: a\nenums: {metal: [tin, gold]}\ntables:\n  lot:\n    key: [id, metal]\n"
    "    account: seller\n    page: 3\n    indexes: {by_price: [-price, name], by_at: at.x}\n"
    "    fields:\n      id: i64\n      metal: metal\n      price: float\n      at: vector\n"
    "      sold: bool\n      name: {type: string, max: 5}\n      seal: {type: bytes, max: 3}\n"
    "      seller: {type: string, max: 128}\n      bids: {type: list, of: i16, max: 2}\n"
    "      notes: {type: map, key: {type: string, max: 3}, of: metal, max: 2}\n";

static world_tables tables = {.world = "a"};
static table_shape shape;
static buffer usual_requests; /* Blobs. */
static bool is_seeding;

static void questions(cursor in);
static void replies(cursor in);

static void ask_store(table_clerk *clerk, const cursor *forged)
{
    buffer said = {0};
    tables_reply(&tables, shape.id, bytes_of(&clerk->questions), &said);
    if (is_seeding && said.count) {
        fuzz_seed(questions, bytes_of(&clerk->questions));
        cursor pair = bytes_of(&said);
        take_blob(&pair);
        fuzz_seed(replies, take_blob(&pair));
    }
    if (forged) {
        said.count = 0;
        for (cursor rest = bytes_of(&clerk->questions); rest.left;) {
            cursor asked = take_blob(&rest);
            put_blob(&said, asked.at, asked.left);
            put_blob(&said, forged->at, forged->left);
        }
    }
    clerk->questions.count = 0;
    clerk_take_replies(clerk, 0, bytes_of(&said));
    free(said.items);
}

static bool try_request(table_clerk *clerk, bool is_page, uint32_t *words, buffer *change)
{
    answer_words *request = (answer_words *)words;
    row_tidy(shape.row, is_page ? ((page_words *)words)->row : request->row);
    if (is_page)
        return clerk_find(clerk, (page_words *)words, true);
    return request->action == ACTION_RANK ? clerk_rank(clerk, request, true)
                                          : clerk_act(clerk, request, true, change);
}

/* As a desk does. Appends a blob for each change. */
static void serve(cursor requests, const cursor *forged_reply, buffer *changes)
{
    table_clerk clerk;
    word_list words = {0};
    buffer change = {0};
    clerk_begin(&clerk, shape, 3);
    for (int count = 0; requests.left && count < MOST_REQUESTS; count++) {
        cursor payload = take_blob(&requests);
        const schema_type *type = payload_read(tables.schema, &payload, &words, NULL);
        if (type != shape.page && type != shape.answer)
            continue;
        change.count = 0;
        for (int tries = 0;
             tries < 4 && !try_request(&clerk, type == shape.page, words.items, &change); tries++)
            ask_store(&clerk, forged_reply);
        if (!change.count)
            continue;
        overlay_add(&clerk.overlay, row_change_read(bytes_of(&change), 1));
        put_blob(changes, change.items, change.count);
    }
    clerk_release(&clerk);
    free(words.items);
    free(change.items);
}

static void list_and_commit(const held_changes *changes)
{
    buffer rows = {0};
    tables_list(&tables, shape.table, "ann", changes->items, changes->count, &rows);
    tables_commit(&tables, changes->items, changes->count);
    free(rows.items);
}

static void serve_and_commit(cursor requests, const cursor *forged_reply)
{
    buffer bytes = {0};
    held_changes changes = {0};
    serve(requests, forged_reply, &bytes);
    for (cursor rest = bytes_of(&bytes); rest.left;)
        *ARRAY_PUSH(changes) = row_change_read(take_blob(&rest), 1);
    list_and_commit(&changes);
    free(changes.items);
    free(bytes.items);
}

/* A blob for each. Whatever game code asks, the store must take it, and give it back. */
static void requests(cursor in)
{
    store_begin(tables.kept, STORE_WRITE);
    serve_and_commit(in, NULL);
    serve_and_commit(in, NULL);
    g_assert_false(store_has_failed(tables.kept));
    store_abandon(tables.kept);
}

static void questions(cursor in)
{
    buffer said = {0};
    store_begin(tables.kept, STORE_READ);
    tables_reply(&tables, shape.id, in, &said);
    store_abandon(tables.kept);
    free(said.items);
}

/* The one reply to every question. */
static void replies(cursor in)
{
    store_begin(tables.kept, STORE_WRITE);
    serve_and_commit(bytes_of(&usual_requests), &in);
    store_abandon(tables.kept);
}

/* Changes to a shard's records, as a frame has them. */
static void desk_records(cursor in)
{
    post_records records = {0};
    records_apply(&records, in);
    RECORDS_EACH (&records, RECORD_ACCOUNT, account) {
        cursor family;
        desk_find_avatar(&records, account);
        desk_find_visit(&records, account);
        desk_find_departed(&records, account, &family);
    }
    held_changes changes = {0};
    held_changes_list(&records, desk_counter_read(&records, DESK_STORED), &changes);
    store_begin(tables.kept, STORE_WRITE);
    list_and_commit(&changes);
    store_abandon(tables.kept);
    free(changes.items);
    records_release(&records);
}

/* u8 its number, and a node */
static void tree_node(cursor in)
{
    uint8_t number = take_u8(&in);
    store_begin(tables.kept, STORE_WRITE);
    STORE_RUN(tables.kept, "UPDATE world_a__lot___order SET node = $2 WHERE number = $1",
              sql_integer(number), sql_blob(in.at, in.left));
    serve_and_commit(bytes_of(&usual_requests), NULL);
    store_abandon(tables.kept);
}

fuzz_parser *const fuzz_parsers[] = {requests, questions, replies, desk_records, tree_node, NULL};

/* `head` is the request up to its row, which follows from the id. */
static void put_request(const schema_type *type, cursor head, uint32_t id, buffer *out)
{
    g_autofree uint32_t *words = g_new0(uint32_t, type->root.words);
    uint32_t *row = words + head.left / sizeof *words;
    memcpy(words, head.at, head.left);
    for (uint32_t index = 0; index < shape.row->children.count; index++)
        row[shape.row->children.items[index].offset] = index ? id % 3 : id;
    memcpy(row + row_account_offset(&shape), id % 8 ? "bob" : "ann", sizeof "ann");
    buffer payload = {0};
    payload_write(type, words, &payload);
    put_blob(out, payload.items, payload.count);
    free(payload.items);
}

static void put_action(table_action action, uint32_t id, buffer *out)
{
    const answer_words head = {.action = action, .index = 1, .matching = 1};
    put_request(shape.answer, cursor_over(&head, sizeof head), id, out);
}

static void fill_table(void)
{
    buffer insert = {0};
    store_begin(tables.kept, STORE_WRITE);
    g_assert_true(tables_convert(&tables, tables.schema, NULL));
    for (uint32_t id = 1; id <= FIRST_ROWS; id++) {
        insert.count = 0;
        put_action(ACTION_INSERT, id, &insert);
        serve_and_commit(bytes_of(&insert), NULL);
    }
    g_assert_true(store_commit(tables.kept, NULL));
    free(insert.items);
}

static void seed_records(cursor changes)
{
    buffer record = {0};
    buffer input = {0};
    put_u64(&record, 1);
    message_write(&record, ROUTE_SYSTEM, MESSAGE_ROWS, FIRST_DESK, 0, changes);
    records_state(RECORD_HELD, 2, bytes_of(&record), &input);
    record.count = 0;
    desk_write_account(9, "ann", &(account_visit){0}, &record);
    records_state(RECORD_ACCOUNT, 2, bytes_of(&record), &input);
    fuzz_seed(desk_records, bytes_of(&input));
    free(record.items);
    free(input.items);
}

static void seed_from_store(void)
{
    buffer bytes = {0};
    store_begin(tables.kept, STORE_READ);
    is_seeding = true;
    serve(bytes_of(&usual_requests), NULL, &bytes);
    is_seeding = false;
    seed_records(bytes_of(&bytes));
    store_rows *rows =
        STORE_QUERY(tables.kept, "SELECT number, node FROM world_a__lot___order WHERE number < 3");
    while (store_next(rows)) {
        bytes.count = 0;
        put_u8(&bytes, store_integer(rows, 0));
        put_bytes(&bytes, store_blob(rows, 1).at, store_blob(rows, 1).left);
        fuzz_seed(tree_node, bytes_of(&bytes));
    }
    store_abandon(tables.kept);
    free(bytes.items);
}

void fuzz_prepare(void)
{
    tables.schema =
        schema_load(fuzz_write("schema.yaml", cursor_over(schema_text, strlen(schema_text))), NULL);
    g_assert_nonnull(tables.schema);
    tables.kept = stand_open_store(NULL);
    shape = table_shape_of(tables.schema, tables.schema->tables.items);
    fill_table();

    put_action(ACTION_PUT, FIRST_ROWS + 1, &usual_requests);
    put_action(ACTION_TAKE, 8, &usual_requests);
    put_action(ACTION_RANK, 5, &usual_requests);
    for (uint32_t index = 0; index < 2; index++) {
        const page_words query = {.index = index, .start = START_AFTER, .backwards = index};
        put_request(shape.page, cursor_over(&query, sizeof query), 7, &usual_requests);
    }
    fuzz_seed(requests, bytes_of(&usual_requests));
    seed_from_store();
}
