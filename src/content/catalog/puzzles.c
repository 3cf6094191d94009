#include "content/catalog/puzzles.h"

#include "content/catalog/records.h"

enum { ADDED_AT_ONCE = 250 };

#define STORED_PUZZLE "z.number, z.twin, z.is_designed, z.is_retired, " CATALOG_TRAITS

card_traits catalog_read_traits(store_rows *rows, int first_column)
{
    return (card_traits){.difficulty = store_real(rows, first_column),
                         .alternatives = store_real(rows, first_column + 1),
                         .is_unique = store_integer(rows, first_column + 2),
                         .level = store_integer(rows, first_column + 3),
                         .pieces = store_integer(rows, first_column + 4),
                         .pieces_used = store_integer(rows, first_column + 5),
                         .skill_moves = store_integer(rows, first_column + 6),
                         .busiest = store_integer(rows, first_column + 7),
                         .directions = store_integer(rows, first_column + 8)};
}

static stored_puzzle puzzle_in(store_rows *row)
{
    return (stored_puzzle){.number = store_integer(row, 0),
                           .twin = store_integer(row, 1),
                           .is_designed = store_integer(row, 2),
                           .is_retired = store_integer(row, 3),
                           .traits = catalog_read_traits(row, 4)};
}

stored_puzzle catalog_read_puzzle(catalog *self, int64_t number)
{
    store_rows *row =
        STORE_QUERY(self->kept, "SELECT " STORED_PUZZLE " FROM catalog_puzzles z WHERE number = $1",
                    sql_integer(number));
    return store_next(row) ? puzzle_in(row) : (stored_puzzle){0};
}

stored_puzzle catalog_find_puzzle(catalog *self, const catalog_kind *kind, const char *id)
{
    throng_puzzle_board board;
    if (!throng_puzzle_parse(kind->rules, id, &board, NULL))
        return (stored_puzzle){0};
    throng_puzzle_text exact;
    throng_puzzle_id(kind->rules, &board, &exact);
    store_rows *row =
        STORE_QUERY(self->kept, "SELECT " STORED_PUZZLE " FROM catalog_puzzles z WHERE id = $1",
                    sql_text(exact.text));
    return store_next(row) ? puzzle_in(row) : (stored_puzzle){0};
}

catalog_kind *catalog_kind_of_id(catalog *self, const char *id)
{
    g_autofree char *prefix = g_strndup(id, strcspn(id, "-"));
    return catalog_find_kind(self, prefix, NULL);
}

/* False if the store has gone back to before the last puzzle that was shelved. */
static bool are_shelves_sound(catalog *self)
{
    const shelved_puzzle *last = &self->last_shelved;
    if (!last->number)
        return self->kinds->stock != NULL;
    return catalog_read_puzzle(self, last->number).twin == last->twin ||
           store_has_failed(self->kept);
}

static void empty_shelves(catalog *self)
{
    self->last_shelved = (shelved_puzzle){0};
    for (uint32_t index = 0; index < self->kind_count; index++) {
        shelves_free(self->kinds[index].stock);
        self->kinds[index].stock = shelves_new(self->options.seed + index);
    }
}

/* Writers take turns, so puzzles are committed in the order of their numbers. Results that are only
   in the journal are missed here, and found when the puzzle is next chosen. */
void catalog_follow(catalog *self)
{
    if (!are_shelves_sound(self))
        empty_shelves(self);
    store_rows *rows =
        STORE_QUERY(self->kept,
                    "SELECT z.number, z.kind, z.twin, r.rating_offset, r.served, " CATALOG_TRAITS
                    " FROM catalog_puzzles z LEFT JOIN catalog_results r ON r.puzzle = z.number"
                    " WHERE z.number > $1 ORDER BY z.number",
                    sql_integer(self->last_shelved.number));
    while (store_next(rows)) {
        catalog_kind *kind = catalog_find_kind(self, store_text(rows, 1), NULL);
        card_traits traits = catalog_read_traits(rows, 5);
        self->last_shelved = (shelved_puzzle){.twin = store_integer(rows, 2),
                                              .number = store_integer(rows, 0),
                                              .offset = (int16_t)store_real(rows, 3),
                                              .directions = traits.directions,
                                              .busiest = traits.busiest};
        bool is_fresh = store_integer(rows, 4) == 0;
        if (kind)
            shelves_add(kind->stock, &traits, self->last_shelved, is_fresh);
    }
}

bool catalog_shelve(catalog *self, throng_error *error)
{
    catalog_begin(self, STORE_READ);
    catalog_follow(self);
    return catalog_commit(self, error);
}

void catalog_follow_designed(catalog *self, catalog_kind *kind)
{
    designed_index *index = &catalog_read_kind(self, kind)->designed;
    if (index->is_read && index->edition == kind->edition)
        return;
    designed_clear(index);
    store_rows *rows = STORE_QUERY(self->kept,
                                   "SELECT " STORED_PUZZLE " FROM catalog_puzzles z"
                                   " WHERE kind = $1 AND " CATALOG_IS_CURATED " ORDER BY number",
                                   sql_text(kind->rules->name));
    while (store_next(rows)) {
        stored_puzzle puzzle = puzzle_in(rows);
        if (puzzle.is_retired)
            id_map_put(&index->retired, puzzle.number, index);
        else
            designed_add(index, puzzle.number, &puzzle.traits,
                         results_read(self, puzzle.number).offset);
    }
    index->edition = kind->edition;
    index->is_read = !store_has_failed(self->kept);
}

/* Designing what the generator has made already makes it the designer's, unless they gave it caps:
   it would then be dealt as a puzzle that they did not design. */
static void adopt(catalog *self, catalog_kind *kind, const card *puzzle)
{
    stored_puzzle old = catalog_find_puzzle(self, kind, puzzle->id);
    if (puzzle->is_designed && (old.is_designed || !puzzle->caps))
        STORE_RUN(self->kept,
                  "UPDATE catalog_puzzles SET is_designed = 1, name = coalesce(name, $2)"
                  " WHERE number = $1",
                  sql_integer(old.number), sql_text(puzzle->name));
    if (puzzle->is_retired)
        STORE_RUN(self->kept, "UPDATE catalog_puzzles SET is_retired = 1 WHERE number = $1",
                  sql_integer(old.number));
}

static bool insert_puzzle(catalog *self, const catalog_kind *kind, const card *puzzle, int64_t task)
{
    const card_traits *traits = &puzzle->traits;
    sql_value kind_name = sql_text(kind->rules->name);
    if (!STORE_RUN(self->kept,
                   "INSERT INTO catalog_puzzles (kind, id, board, solution, caps, name, twin,"
                   " difficulty, alternatives, level, pieces, pieces_used, skill_moves, busiest,"
                   " directions, is_unique, is_designed, is_retired)"
                   " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15,"
                   " $16, $17, $18) ON CONFLICT (id) DO NOTHING",
                   kind_name, sql_text(puzzle->id), sql_text(puzzle->board),
                   sql_text(puzzle->solution), sql_text(puzzle->caps), sql_text(puzzle->name),
                   sql_integer(puzzle->twin), sql_real(traits->difficulty),
                   sql_real(traits->alternatives), sql_integer(traits->level),
                   sql_integer(traits->pieces), sql_integer(traits->pieces_used),
                   sql_integer(traits->skill_moves), sql_integer(traits->busiest),
                   sql_integer(traits->directions), sql_integer(traits->is_unique),
                   sql_integer(puzzle->is_designed), sql_integer(puzzle->is_retired)))
        return false;
    STORE_RUN(self->kept,
              "INSERT INTO catalog_levels (kind, level, stocked) VALUES ($1, $2, 1)"
              " ON CONFLICT (kind, level) DO UPDATE SET stocked = catalog_levels.stocked + 1",
              kind_name, sql_integer(traits->level));
    if (task)
        STORE_RUN(self->kept,
                  "INSERT INTO catalog_finds VALUES ($1, $2, 1)"
                  " ON CONFLICT (task, level) DO UPDATE SET added = catalog_finds.added + 1",
                  sql_integer(task), sql_integer(traits->level));
    return true;
}

bool catalog_add(catalog *self, catalog_kind *kind, const card *puzzle, int64_t task)
{
    bool is_new = insert_puzzle(self, kind, puzzle, task);
    if (puzzle->is_designed || puzzle->is_retired) {
        if (!is_new)
            adopt(self, kind, puzzle);
        catalog_raise_edition(self, kind);
    }
    return is_new;
}

bool catalog_add_all(catalog *self, catalog_kind *kind, const GArray *cards, int64_t task,
                     uint64_t *added, throng_error *error)
{
    for (uint32_t index = 0; index < cards->len;) {
        uint32_t count = 0;
        catalog_begin(self, STORE_WRITE);
        for (uint32_t end = MIN(index + ADDED_AT_ONCE, cards->len); index < end; index++)
            count += catalog_add(self, kind, &g_array_index(cards, card, index), task);
        if (!catalog_commit(self, error))
            return false;
        *added += count;
        /* SQLite keeps no queue of writers, so those who wait need a gap to find. */
        if (index < cards->len)
            g_usleep(3000);
    }
    return true;
}

bool catalog_has_stock(catalog *self, const catalog_kind *kind)
{
    return store_next(STORE_QUERY(self->kept, "SELECT 1 FROM catalog_levels WHERE kind = $1",
                                  sql_text(kind->rules->name)));
}

json_t *catalog_entry_json(catalog *self, catalog_kind *kind, store_rows *rows)
{
    card_traits traits = catalog_read_traits(rows, 8);
    puzzle_results results = results_read(self, store_integer(rows, 1));
    double rating = scale_rate(&catalog_read_kind(self, kind)->scale, &traits) + results.offset;
    json_t *alternatives = traits.alternatives < 0x1p53
                               ? json_integer((json_int_t)traits.alternatives)
                               : json_real(traits.alternatives);
    json_t *entry = json_object();
    json_object_set_new(entry, "kind", json_string(kind->rules->name));
    json_object_set_new(entry, "id", json_string(store_text(rows, 2)));
    json_object_set_new(entry, "board", json_string(store_text(rows, 3)));
    json_object_set_new(entry, "name", json_string(store_text(rows, 0)));
    json_object_set_new(entry, "caps", json_string(store_text(rows, 4)));
    json_object_set_new(entry, "level", json_integer(traits.level));
    json_object_set_new(entry, "rating", catalog_rounded(rating));
    json_object_set_new(entry, "difficulty", catalog_rounded(traits.difficulty));
    json_object_set_new(entry, "alternatives", alternatives);
    json_object_set_new(entry, "unique", json_boolean(traits.is_unique));
    json_object_set_new(entry, "pieces", json_integer(traits.pieces));
    json_object_set_new(entry, "pieces_used", json_integer(traits.pieces_used));
    json_object_set_new(entry, "skill_moves", json_integer(traits.skill_moves));
    json_object_set_new(entry, "served", json_integer(results.served));
    json_object_set_new(entry, "ended", json_integer(results.ended));
    json_object_set_new(entry, "solved", json_integer(results.solved));
    json_object_set_new(entry, "solution", move_line_json(store_text(rows, 5)));
    json_object_set_new(entry, "designed", json_boolean(store_integer(rows, 6)));
    json_object_set_new(entry, "retired", json_boolean(store_integer(rows, 7)));
    return entry;
}

json_t *catalog_read_entry(catalog *self, catalog_kind *kind, int64_t number)
{
    store_rows *row =
        STORE_QUERY(self->kept, "SELECT " CATALOG_ENTRY " FROM catalog_puzzles z WHERE number = $1",
                    sql_integer(number));
    return store_next(row) ? catalog_entry_json(self, kind, row) : json_null();
}
