#include "content/catalog/records.h"

/* The journal's keys and values, which are stored:

       PLAYERS, number, 0    rating, deviation, volatility and form as doubles; the seven whole
                             numbers of player_record as varints; then the variety
       RESULTS, puzzle, 0    offset and deviation as doubles; served, ended and solved as varints
       MET, player, mark     nothing                                                            */
enum { PLAYERS = 1, RESULTS, MET };

#define PLAYER_COLUMNS                                                                             \
    "number, rating, deviation, volatility, form, level, levelled_ms, attempts_at_level,"          \
    " attempts, solved, last_attempt, open_attempt, taste, checksum = sha256(taste)"

/* Five floats, then the count met at each level from 1 as a varint, as far as the last above 0. */
static void put_variety(buffer *out, const player_variety *variety)
{
    put_bytes(out, variety->directions, sizeof variety->directions);
    put_f32(out, variety->skill_moves);
    uint32_t top = CATALOG_MAX_LEVEL;
    while (top > 0 && variety->met[top] == 0)
        top--;
    for (uint32_t level = 1; level <= top; level++)
        put_varint(out, variety->met[level]);
}

static void take_variety(cursor in, player_variety *variety)
{
    take_bytes(&in, variety->directions, sizeof variety->directions);
    variety->skill_moves = take_f32(&in);
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL && in.left; level++)
        variety->met[level] = take_count(&in, UINT32_MAX);
}

static void put_player(buffer *out, const player_record *player)
{
    put_f64(out, player->skill.rating);
    put_f64(out, player->skill.deviation);
    put_f64(out, player->skill.volatility);
    put_f64(out, player->form);
    put_varint(out, player->level);
    put_varint(out, player->levelled_ms);
    put_varint(out, player->attempts_at_level);
    put_varint(out, player->attempts);
    put_varint(out, player->solved);
    put_varint(out, player->last_attempt);
    put_varint(out, player->open_attempt);
    put_variety(out, &player->variety);
}

static void take_player(cursor in, int64_t number, player_record *player)
{
    *player = (player_record){.number = number};
    player->skill.rating = take_f64(&in);
    player->skill.deviation = take_f64(&in);
    player->skill.volatility = take_f64(&in);
    player->form = take_f64(&in);
    player->level = take_count(&in, CATALOG_MAX_LEVEL + 1);
    player->levelled_ms = (int64_t)take_varint(&in);
    player->attempts_at_level = (int64_t)take_varint(&in);
    player->attempts = (int64_t)take_varint(&in);
    player->solved = (int64_t)take_varint(&in);
    player->last_attempt = (int64_t)take_varint(&in);
    player->open_attempt = (int64_t)take_varint(&in);
    take_variety(in, &player->variety);
}

static bool find_unwritten_player(catalog *self, int64_t number, player_record *player)
{
    cursor value;
    if (!journal_find(self->unwritten, (journal_key){.table = PLAYERS, .row = number}, &value))
        return false;
    take_player(value, number, player);
    return true;
}

static void read_player_row(const catalog *self, store_rows *row, player_record *player)
{
    if (!store_next(row)) {
        *player =
            (player_record){.skill = GLICKO_NEWCOMER, .level = 1, .levelled_ms = self->now_ms};
        return;
    }
    *player = (player_record){.number = store_integer(row, 0),
                              .skill = {.rating = store_real(row, 1),
                                        .deviation = store_real(row, 2),
                                        .volatility = store_real(row, 3)},
                              .form = store_real(row, 4),
                              .level = store_integer(row, 5),
                              .levelled_ms = store_integer(row, 6),
                              .attempts_at_level = store_integer(row, 7),
                              .attempts = store_integer(row, 8),
                              .solved = store_integer(row, 9),
                              .last_attempt = store_integer(row, 10),
                              .open_attempt = store_integer(row, 11)};
    /* It only varies what is dealt, so one that is damaged can begin again. */
    if (store_integer(row, 13))
        take_variety(store_blob(row, 12), &player->variety);
}

static void write_player_row(store *kept, const player_record *player)
{
    buffer variety = {0};
    put_variety(&variety, &player->variety);
    STORE_RUN(kept,
              "UPDATE catalog_players SET rating = $2, deviation = $3, volatility = $4, form = $5,"
              " level = $6, levelled_ms = $7, attempts_at_level = $8, attempts = $9, solved = $10,"
              " last_attempt = $11, open_attempt = $12, taste = $13, checksum = sha256($13)"
              " WHERE number = $1",
              sql_integer(player->number), sql_real(player->skill.rating),
              sql_real(player->skill.deviation), sql_real(player->skill.volatility),
              sql_real(player->form), sql_integer(player->level), sql_integer(player->levelled_ms),
              sql_integer(player->attempts_at_level), sql_integer(player->attempts),
              sql_integer(player->solved), sql_integer(player->last_attempt),
              sql_integer(player->open_attempt), sql_blob(variety.items, variety.count));
    free(variety.items);
}

void player_find(catalog *self, const catalog_kind *kind, const char *name, player_record *player)
{
    store_rows *row = STORE_QUERY(
        self->kept, "SELECT " PLAYER_COLUMNS " FROM catalog_players WHERE name = $1 AND kind = $2",
        sql_text(name), sql_text(kind->rules->name));
    read_player_row(self, row, player);
    find_unwritten_player(self, player->number, player);
}

void player_read(catalog *self, int64_t number, player_record *player)
{
    if (find_unwritten_player(self, number, player))
        return;
    store_rows *row =
        STORE_QUERY(self->kept, "SELECT " PLAYER_COLUMNS " FROM catalog_players WHERE number = $1",
                    sql_integer(number));
    read_player_row(self, row, player);
}

void player_enrol(catalog *self, const catalog_kind *kind, const char *name, player_record *player)
{
    player->number = catalog_read_number(STORE_QUERY(
        self->kept, "INSERT INTO catalog_players (name, kind) VALUES ($1, $2) RETURNING number",
        sql_text(name), sql_text(kind->rules->name)));
    write_player_row(self->kept, player);
}

void player_save(catalog *self, const player_record *player)
{
    buffer value = {0};
    put_player(&value, player);
    journal_put(self->unwritten, (journal_key){.table = PLAYERS, .row = player->number},
                cursor_over(value.items, value.count));
    free(value.items);
}

static journal_key key_of_mark(int64_t player, int64_t mark)
{
    return (journal_key){.table = MET, .row = player, .part = mark};
}

void player_erase(catalog *self, int64_t number)
{
    static const char *const statements[] = {
        "DELETE FROM catalog_levellings WHERE player = $1",
        "DELETE FROM catalog_met WHERE player = $1",
        "DELETE FROM catalog_progress WHERE player = $1",
        "DELETE FROM catalog_players WHERE number = $1",
    };
    /* What is unwritten would go to the next player with this number. */
    journal_key met = key_of_mark(number, 0);
    if (find_unwritten_player(self, number, &(player_record){0}) ||
        (journal_seek(self->unwritten, &met) && met.table == MET && met.row == number))
        store_fail(self->kept, "this player is at a puzzle just now");
    STORE_RUN(self->kept,
              "DELETE FROM catalog_attempts WHERE number IN (WITH RECURSIVE chain (number) AS ("
              " SELECT last_attempt FROM catalog_players WHERE number = $1 UNION"
              " SELECT previous FROM catalog_attempts a JOIN chain ON a.number = chain.number)"
              " SELECT number FROM chain)",
              sql_integer(number));
    for (size_t index = 0; index < COUNT_OF(statements); index++)
        STORE_RUN(self->kept, statements[index], sql_integer(number));
}

bool player_has_attempted(catalog *self, const player_record *player, int64_t puzzle)
{
    return catalog_read_number(
        STORE_QUERY(self->kept,
                    "WITH RECURSIVE chain (previous, puzzle) AS ("
                    " SELECT previous, puzzle FROM catalog_attempts WHERE number = $1 UNION ALL"
                    " SELECT a.previous, a.puzzle FROM catalog_attempts a"
                    " JOIN chain ON a.number = chain.previous AND chain.puzzle <> $2)"
                    " SELECT count(*) FROM chain WHERE puzzle = $2",
                    sql_integer(player->last_attempt), sql_integer(puzzle)));
}

bool player_has_met(catalog *self, int64_t player, int64_t mark)
{
    cursor nothing;
    return journal_find(self->unwritten, key_of_mark(player, mark), &nothing) ||
           store_next(STORE_QUERY(self->kept,
                                  "SELECT 1 FROM catalog_met WHERE player = $1 AND mark = $2",
                                  sql_integer(player), sql_integer(mark)));
}

void player_list_met(catalog *self, int64_t player, int64_t first, int64_t end, id_map *marks)
{
    store_rows *rows = STORE_QUERY(
        self->kept, "SELECT mark FROM catalog_met WHERE player = $1 AND mark >= $2 AND mark < $3",
        sql_integer(player), sql_integer(first), sql_integer(end));
    while (store_next(rows))
        id_map_put(marks, store_integer(rows, 0), self);
    for (journal_key key = key_of_mark(player, first); journal_seek(self->unwritten, &key);
         key.part++) {
        if (key.table != MET || key.row != player || key.part >= end)
            return;
        id_map_put(marks, key.part, self);
    }
}

void player_note_met(catalog *self, int64_t player, int64_t mark)
{
    journal_put(self->unwritten, key_of_mark(player, mark), (cursor){0});
}

static puzzle_results take_results(cursor in)
{
    puzzle_results results;
    results.offset = take_f64(&in);
    results.deviation = take_f64(&in);
    results.served = (int64_t)take_varint(&in);
    results.ended = (int64_t)take_varint(&in);
    results.solved = (int64_t)take_varint(&in);
    return results;
}

puzzle_results results_read(catalog *self, int64_t puzzle)
{
    cursor value;
    if (journal_find(self->unwritten, (journal_key){.table = RESULTS, .row = puzzle}, &value))
        return take_results(value);
    store_rows *row = STORE_QUERY(self->kept,
                                  "SELECT rating_offset, deviation, served, ended, solved"
                                  " FROM catalog_results WHERE puzzle = $1",
                                  sql_integer(puzzle));
    if (!store_next(row))
        return (puzzle_results){.deviation = SCALE_DEVIATION};
    return (puzzle_results){.offset = store_real(row, 0),
                            .deviation = store_real(row, 1),
                            .served = store_integer(row, 2),
                            .ended = store_integer(row, 3),
                            .solved = store_integer(row, 4)};
}

void results_save(catalog *self, int64_t puzzle, const puzzle_results *results)
{
    buffer value = {0};
    put_f64(&value, results->offset);
    put_f64(&value, results->deviation);
    put_varint(&value, results->served);
    put_varint(&value, results->ended);
    put_varint(&value, results->solved);
    journal_put(self->unwritten, (journal_key){.table = RESULTS, .row = puzzle},
                cursor_over(value.items, value.count));
    free(value.items);
}

void records_write_row(store *kept, journal_key key, cursor value)
{
    if (key.table == PLAYERS) {
        player_record player;
        take_player(value, key.row, &player);
        write_player_row(kept, &player);
    } else if (key.table == RESULTS) {
        puzzle_results results = take_results(value);
        STORE_RUN(kept,
                  "INSERT INTO catalog_results VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (puzzle)"
                  " DO UPDATE SET rating_offset = $2, deviation = $3, served = $4, ended = $5,"
                  " solved = $6",
                  sql_integer(key.row), sql_real(results.offset), sql_real(results.deviation),
                  sql_integer(results.served), sql_integer(results.ended),
                  sql_integer(results.solved));
    } else if (key.table == MET) {
        STORE_RUN(kept, "INSERT INTO catalog_met VALUES ($1, $2) ON CONFLICT DO NOTHING",
                  sql_integer(key.row), sql_integer(key.part));
    }
}
