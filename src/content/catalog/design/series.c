/* Putting packs together, and setting the puzzles of days to come. */
#include "base/error.h"
#include "content/catalog/daily.h"
#include "content/catalog/design/design.h"

enum { MOST_PACKS = 1000 };

static bool read_pack(const catalog_call *call, const char **name, const json_t **ids,
                      throng_error *error)
{
    *name = "";
    if (!call_text(call, "name", name, error) || !card_check_name(*name, error))
        return false;
    if (!**name)
        return error_set(error, THRONG_INVALID, "a pack needs a name");
    *ids = json_object_get(call->body, "puzzles");
    bool is_list = json_is_array(*ids) && json_array_size(*ids) <= PACK_MAX_PUZZLES;
    for (size_t index = 0; is_list && index < json_array_size(*ids); index++)
        is_list = json_is_string(json_array_get(*ids, index));
    return is_list ||
           error_set(error, THRONG_INVALID,
                     "puzzles must be a list of up to %d ids; an empty one removes the pack",
                     PACK_MAX_PUZZLES);
}

/* Adds the number of each puzzle to `numbers`. Returns their kind; or NULL, with the refusal. */
static catalog_kind *find_members(catalog *self, const json_t *ids, int64_t *numbers,
                                  catalog_reply *refusal)
{
    catalog_kind *first_kind = NULL;
    for (size_t index = 0; index < json_array_size(ids); index++) {
        const char *id = json_string_value(json_array_get(ids, index));
        catalog_kind *kind;
        stored_puzzle puzzle;
        if (!call_find_puzzle(self, id, &kind, &puzzle, refusal))
            return NULL;
        if (first_kind && kind != first_kind) {
            *refusal = reply_error(400, "'%.60s' is of another kind than the pack's first", id);
            return NULL;
        }
        for (size_t earlier = 0; earlier < index; earlier++) {
            if (numbers[earlier] != puzzle.number)
                continue;
            *refusal = reply_error(400, "'%.60s' is in the pack twice", id);
            return NULL;
        }
        first_kind = kind;
        numbers[index] = puzzle.number;
    }
    return first_kind;
}

/* A pack is listed without its retired puzzles, so whoever edits that list means them to stay.
   Puts each that `numbers` lacks back in its place, and returns the new count. */
static size_t keep_retired(catalog *self, const char *key, int64_t *numbers, size_t count)
{
    store_rows *rows = STORE_QUERY(self->kept,
                                   "SELECT p.place, p.puzzle FROM catalog_pack_puzzles p"
                                   " JOIN catalog_puzzles z ON z.number = p.puzzle"
                                   " WHERE p.pack = $1 AND z.is_retired <> 0 ORDER BY p.place",
                                   sql_text(key));
    while (store_next(rows)) {
        int64_t retired = store_integer(rows, 1);
        size_t index = 0;
        while (index < count && numbers[index] != retired)
            index++;
        if (index < count || count == PACK_MAX_PUZZLES)
            continue;
        for (index = count++; index > 0 && (int64_t)index >= store_integer(rows, 0); index--)
            numbers[index] = numbers[index - 1];
        numbers[index] = retired;
    }
    return count;
}

static catalog_reply set_pack(catalog *self, const char *name, const json_t *ids)
{
    size_t count = json_array_size(ids);
    int64_t numbers[PACK_MAX_PUZZLES] = {0};
    catalog_reply refusal = {0};
    const catalog_kind *kind = find_members(self, ids, numbers, &refusal);
    if (count && !kind)
        return refusal;
    g_autofree char *key = catalog_fold(name);
    store_rows *other =
        STORE_QUERY(self->kept, "SELECT kind FROM catalog_packs WHERE pack = $1", sql_text(key));
    bool exists = store_next(other);
    if (kind && exists && strcmp(store_text(other, 0), kind->rules->name) != 0)
        return reply_error(409, "a pack of %s has that name; choose another", store_text(other, 0));
    if (kind && !exists &&
        catalog_read_number(STORE_QUERY(self->kept, "SELECT count(*) FROM catalog_packs")) >=
            MOST_PACKS)
        return reply_error(400, "there are %d packs already; remove one", MOST_PACKS);

    size_t with_retired = kind ? keep_retired(self, key, numbers, count) : 0;
    STORE_RUN(self->kept, "DELETE FROM catalog_pack_puzzles WHERE pack = $1", sql_text(key));
    STORE_RUN(self->kept, "DELETE FROM catalog_packs WHERE pack = $1", sql_text(key));
    if (kind)
        STORE_RUN(self->kept, "INSERT INTO catalog_packs VALUES ($1, $2, $3)", sql_text(key),
                  sql_text(name), sql_text(kind->rules->name));
    for (size_t index = 0; index < with_retired; index++)
        STORE_RUN(self->kept, "INSERT INTO catalog_pack_puzzles VALUES ($1, $2, $3)", sql_text(key),
                  sql_integer((int64_t)index + 1), sql_integer(numbers[index]));
    return reply_ok(json_pack("{ss sI}", "name", name, "places", (json_int_t)count));
}

catalog_reply design_set_pack(catalog *self, const catalog_call *call)
{
    throng_error error;
    const char *name;
    const json_t *ids = NULL;
    if (!read_pack(call, &name, &ids, &error))
        return reply_failure(&error);
    catalog_begin(self, STORE_WRITE);
    return reply_commit(self, set_pack(self, name, ids));
}

static json_t *days_json(catalog *self, const catalog_kind *kind)
{
    calendar_day today = daily_today(self);
    store_rows *rows = STORE_QUERY(self->kept,
                                   "SELECT d.day, z.id, z.name, z.level FROM catalog_days d"
                                   " JOIN catalog_puzzles z ON z.number = d.puzzle"
                                   " WHERE d.kind = $1 AND d.day >= $2 AND z.is_retired = 0"
                                   " ORDER BY d.day",
                                   sql_text(kind->rules->name), sql_text(today.text));
    json_t *days = json_array();
    while (store_next(rows)) {
        json_t *day =
            json_pack("{ss ss ss si}", "day", store_text(rows, 0), "id", store_text(rows, 1),
                      "name", store_text(rows, 2), "level", (int)store_integer(rows, 3));
        json_array_append_new(days, day);
    }
    return json_pack("{ss so}", "today", today.text, "days", days);
}

catalog_reply design_list_days(catalog *self, const catalog_call *call)
{
    throng_error error;
    const catalog_kind *kind = call_kind(self, call, &error);
    if (!kind)
        return reply_failure(&error);
    catalog_begin(self, STORE_READ);
    return reply_commit(self, reply_ok(days_json(self, kind)));
}

static catalog_reply set_day(catalog *self, const catalog_call *call)
{
    throng_error error;
    calendar_day today = daily_today(self);
    calendar_day day;
    const char *typed = today.text;
    const char *id = "";
    if (!call_text(call, "day", &typed, &error) || !daily_parse(typed, &day, &error) ||
        !call_text(call, "id", &id, &error))
        return reply_failure(&error);
    if (!*id)
        return reply_error(400, "id is missing; name a puzzle of the catalog");
    if (strcmp(day.text, today.text) < 0)
        return reply_error(400, "%s is past; in UTC, today is %s", day.text, today.text);
    catalog_kind *kind;
    stored_puzzle puzzle;
    catalog_reply refusal;
    if (!call_find_puzzle(self, id, &kind, &puzzle, &refusal))
        return refusal;
    if (puzzle.is_retired)
        return reply_error(400, "this puzzle is retired; restore it first");
    daily_set(self, kind, &day, puzzle.number);
    return reply_ok(days_json(self, kind));
}

catalog_reply design_set_day(catalog *self, const catalog_call *call)
{
    catalog_begin(self, STORE_WRITE);
    return reply_commit(self, set_day(self, call));
}
