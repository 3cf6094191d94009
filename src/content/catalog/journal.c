#include "content/catalog/journal.h"

#include <glib.h>

enum {
    /* About how many changes wait in memory under load. More of them share pages better, and take
       longer to read at a start. */
    WAITING_CHANGES = 50000,
    TRIM_EVERY = 16, /* Entries. */
};

static const journal_key first_key = {0};
static const journal_key last_key = {.table = INT64_MAX};

typedef struct unwritten_row {
    journal_key key;
    buffer value;
    bool is_in_next_entry;
} unwritten_row;

/* Where the journal stands after one of its entries. */
typedef struct journal_place {
    int64_t number;
    int64_t stamp;       /* Tells it from another of that number, in a store that has gone back. */
    int64_t lap_began;   /* The entry that began the present lap. */
    int64_t needed_from; /* All that earlier entries hold is in the tables. */
    journal_key next;    /* The lap goes on from here. */
} journal_place;

struct journal {
    store *kept;
    journal_writer *write;
    GTree *rows; /* Of unwritten_row, by key. */
    journal_place latest;
    /* Of the present transaction. */
    bool is_caught_up, writes_all;
    GPtrArray *changed;
    uint64_t change_count;
};

static int compare_numbers(int64_t first, int64_t second)
{
    return (first > second) - (first < second);
}

static int compare_keys(const void *first_pointer, const void *second_pointer, void *unused)
{
    (void)unused;
    const journal_key *first = first_pointer;
    const journal_key *second = second_pointer;
    if (first->table != second->table)
        return compare_numbers(first->table, second->table);
    if (first->row != second->row)
        return compare_numbers(first->row, second->row);
    return compare_numbers(first->part, second->part);
}

static void put_key(buffer *out, journal_key key)
{
    put_varint(out, key.table);
    put_varint(out, key.row);
    put_varint(out, key.part);
}

static journal_key take_key(cursor *in)
{
    journal_key key;
    key.table = (int64_t)take_varint(in);
    key.row = (int64_t)take_varint(in);
    key.part = (int64_t)take_varint(in);
    return key;
}

static void free_row(void *row)
{
    free(((unwritten_row *)row)->value.items);
    g_free(row);
}

journal *journal_new(store *kept, journal_writer *write)
{
    journal *self = g_new(journal, 1);
    *self = (journal){.kept = kept,
                      .write = write,
                      .rows = g_tree_new_full(compare_keys, NULL, NULL, free_row),
                      .changed = g_ptr_array_new()};
    return self;
}

void journal_free(journal *self)
{
    if (!self)
        return;
    g_tree_unref(self->rows);
    g_ptr_array_unref(self->changed);
    g_free(self);
}

void journal_begin(journal *self)
{
    self->is_caught_up = false;
    self->writes_all = false;
    self->change_count = 0;
}

void journal_forget(journal *self)
{
    g_ptr_array_set_size(self->changed, 0);
    g_tree_remove_all(self->rows);
    self->latest = (journal_place){0};
}

static unwritten_row *remember(journal *self, journal_key key, cursor value)
{
    unwritten_row *row = g_tree_lookup(self->rows, &key);
    if (!row) {
        row = g_new0(unwritten_row, 1);
        row->key = key;
        g_tree_insert(self->rows, &row->key, row);
    }
    row->value.count = 0;
    put_bytes(&row->value, value.at, value.left);
    return row;
}

static unwritten_row *row_from(const journal *self, journal_key key)
{
    GTreeNode *node = g_tree_lower_bound(self->rows, &key);
    return node ? g_tree_node_value(node) : NULL;
}

static bool ends_lap(journal_key key)
{
    return key.table == last_key.table;
}

static void apply_entry(journal *self, cursor entry)
{
    journal_key written_from = take_key(&entry);
    journal_key written_to = take_key(&entry);
    while (entry.left) {
        journal_key key = take_key(&entry);
        remember(self, key, take_blob(&entry));
    }
    const unwritten_row *row = row_from(self, written_from);
    while (row && compare_keys(&row->key, &written_to, NULL) < 0) {
        g_tree_remove(self->rows, &row->key);
        row = row_from(self, written_from);
    }
    self->latest.next = ends_lap(written_to) ? first_key : written_to;
}

static store_rows *read_entries(journal *self, int64_t first_number)
{
    return STORE_QUERY(
        self->kept,
        "SELECT number, stamp, lap_began, needed_from, entry, checksum = sha256(entry)"
        " FROM catalog_journal"
        " WHERE number >= $1 ORDER BY number",
        sql_integer(first_number));
}

/* The entries after the last one applied, or all that are needed if that one is no longer there. */
static store_rows *read_news(journal *self)
{
    if (self->latest.number) {
        store_rows *rows = read_entries(self, self->latest.number);
        if (store_next(rows) && store_integer(rows, 1) == self->latest.stamp)
            return rows;
        journal_forget(self);
    }
    store_rows *last = STORE_QUERY(
        self->kept, "SELECT needed_from FROM catalog_journal ORDER BY number DESC LIMIT 1");
    return read_entries(self, store_next(last) ? store_integer(last, 0) : 0);
}

static void catch_up(journal *self)
{
    if (self->is_caught_up)
        return;
    self->is_caught_up = true;
    for (store_rows *rows = read_news(self); store_next(rows);) {
        self->latest.number = store_integer(rows, 0);
        self->latest.stamp = store_integer(rows, 1);
        self->latest.lap_began = store_integer(rows, 2);
        self->latest.needed_from = store_integer(rows, 3);
        if (store_integer(rows, 5))
            apply_entry(self, store_blob(rows, 4));
        else
            store_fail(self->kept, "a row of catalog_journal is damaged; restore a backup");
    }
}

bool journal_find(journal *self, journal_key key, cursor *value)
{
    catch_up(self);
    const unwritten_row *row = g_tree_lookup(self->rows, &key);
    if (row)
        *value = cursor_over(row->value.items, row->value.count);
    return row != NULL;
}

bool journal_seek(journal *self, journal_key *key)
{
    catch_up(self);
    const unwritten_row *row = row_from(self, *key);
    if (row)
        *key = row->key;
    return row != NULL;
}

void journal_put(journal *self, journal_key key, cursor value)
{
    catch_up(self);
    unwritten_row *row = remember(self, key, value);
    if (!row->is_in_next_entry)
        g_ptr_array_add(self->changed, row);
    row->is_in_next_entry = true;
    self->change_count++;
}

void journal_write_all(journal *self)
{
    catch_up(self);
    self->writes_all = g_tree_nnodes(self->rows) > 0;
}

static void put_changes(journal *self, buffer *out)
{
    for (uint32_t index = 0; index < self->changed->len; index++) {
        unwritten_row *row = self->changed->pdata[index];
        put_key(out, row->key);
        put_blob(out, row->value.items, row->value.count);
        row->is_in_next_entry = false;
    }
    g_ptr_array_set_size(self->changed, 0);
}

/* Returns the key at which it stopped. */
static journal_key write_rows(journal *self, journal_key from, uint64_t count)
{
    const unwritten_row *row = row_from(self, from);
    for (; row && count > 0; count--) {
        self->write(self->kept, row->key, cursor_over(row->value.items, row->value.count));
        g_tree_remove(self->rows, &row->key);
        row = row_from(self, from);
    }
    return row ? row->key : last_key;
}

/* A few at a time, and faster than they come, so that no commit has a whole lap's to delete. */
static void trim(journal *self)
{
    STORE_RUN(self->kept,
              "DELETE FROM catalog_journal WHERE number < $1"
              " AND number < (SELECT min(number) FROM catalog_journal) + $2",
              sql_integer(self->latest.needed_from), sql_integer((int64_t)2 * TRIM_EVERY));
}

void journal_append(journal *self)
{
    if (self->change_count == 0 && !self->writes_all)
        return;
    journal_place *place = &self->latest;
    place->number++;
    place->stamp = (int64_t)((uint64_t)g_random_int() << 31 ^ g_random_int());
    journal_key from = self->writes_all ? first_key : place->next;
    if (compare_keys(&from, &first_key, NULL) == 0)
        place->lap_began = place->number;

    buffer changes = {0};
    put_changes(self, &changes);
    /* The more rows wait, the faster they go, so a lap takes about as many changes at any load. */
    uint64_t waiting = g_tree_nnodes(self->rows);
    uint64_t due = self->writes_all ? waiting : 1 + self->change_count * waiting / WAITING_CHANGES;
    journal_key to = write_rows(self, from, due);
    place->next = ends_lap(to) ? first_key : to;
    if (ends_lap(to))
        place->needed_from = place->lap_began;

    buffer entry = {0};
    put_key(&entry, from);
    put_key(&entry, to);
    put_bytes(&entry, changes.items, changes.count);
    STORE_RUN(self->kept, "INSERT INTO catalog_journal VALUES ($1, $2, $3, $4, $5, sha256($5))",
              sql_integer(place->number), sql_integer(place->stamp), sql_integer(place->lap_began),
              sql_integer(place->needed_from), sql_blob(entry.items, entry.count));
    if (place->number % TRIM_EVERY == 0)
        trim(self);
    free(changes.items);
    free(entry.items);
}
