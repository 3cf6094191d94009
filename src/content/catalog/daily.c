#include "content/catalog/daily.h"

#include "base/error.h"
#include "content/catalog/glicko.h"

static calendar_day day_of(GDateTime *time)
{
    g_autofree char *text = g_date_time_format(time, "%F");
    calendar_day day;
    g_strlcpy(day.text, text, sizeof day.text);
    return day;
}

calendar_day daily_today(const catalog *self)
{
    g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(self->now_ms / 1000);
    return day_of(now);
}

bool daily_parse(const char *text, calendar_day *day, throng_error *error)
{
    g_autofree char *midnight = g_strconcat(text, "T00:00:00Z", NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(midnight, NULL);
    if (!time)
        return error_set(error, THRONG_INVALID, "day is '%.20s'; write it as 2027-01-31", text);
    *day = day_of(time);
    return true;
}

void daily_set(catalog *self, const catalog_kind *kind, const calendar_day *day, int64_t puzzle)
{
    STORE_RUN(self->kept,
              "INSERT INTO catalog_days VALUES ($1, $2, $3)"
              " ON CONFLICT (kind, day) DO UPDATE SET puzzle = $3",
              sql_text(kind->rules->name), sql_text(day->text), sql_integer(puzzle));
}

static bool has_had_a_day(void *twins, int64_t twin)
{
    return id_map_get(twins, twin);
}

static void list_those_of_days(void *context, uint32_t level, id_map *listed)
{
    const id_map *twins = context;
    (void)level;
    for (uint32_t slot = 0; slot < twins->capacity; slot++) {
        if (twins->entries[slot].key)
            id_map_put(listed, twins->entries[slot].key, context);
    }
}

/* One that a player of a newcomer's rating solves as often as the aim says, and that is no twin of
   another day's. Returns 0 if there is none. */
static int64_t choose(catalog *self, catalog_kind *kind)
{
    id_map twins = {0};
    store_rows *rows =
        STORE_QUERY(self->kept,
                    "SELECT z.twin FROM catalog_days d"
                    " JOIN catalog_puzzles z ON z.number = d.puzzle WHERE d.kind = $1",
                    sql_text(kind->rules->name));
    while (store_next(rows))
        id_map_put(&twins, store_integer(rows, 0), &twins);
    catalog_follow_designed(self, kind);
    static const player_variety nobody;
    shelf_wish wish = {.rating = GLICKO_NEWCOMER.rating - glicko_lead(kind->settings.aim, 0),
                       .player = &nobody,
                       .retired = &kind->designed.retired,
                       .context = &twins,
                       .has_met = has_had_a_day,
                       .list_met = list_those_of_days};
    shelf_choice choice = shelves_choose(kind->stock, &wish);
    free(twins.entries);
    return choice.puzzle ? choice.puzzle->number : 0;
}

stored_puzzle daily_puzzle(catalog *self, catalog_kind *kind, const calendar_day *day)
{
    int64_t number = catalog_read_number(
        STORE_QUERY(self->kept, "SELECT puzzle FROM catalog_days WHERE kind = $1 AND day = $2",
                    sql_text(kind->rules->name), sql_text(day->text)));
    stored_puzzle puzzle = catalog_read_puzzle(self, number);
    if (puzzle.number && !puzzle.is_retired)
        return puzzle;
    number = choose(self, kind);
    if (number)
        daily_set(self, kind, day, number);
    return catalog_read_puzzle(self, number);
}
