#include "cluster/accounts/characters.h"

#include "base/error.h"
#include "cluster/accounts/erasure.h"
#include "cluster/accounts/search.h"

json_t *characters_list(const account_book *book, const char *account)
{
    json_t *list = json_array();
    store_rows *rows = STORE_QUERY(book->kept,
                                   "SELECT number, name, made_at, played_at FROM world_characters "
                                   "WHERE world = $1 AND account = $2 ORDER BY number",
                                   book->world, sql_text(account));
    while (store_next(rows))
        json_array_append_new(list, json_pack("{sI ss so so}", "character",
                                              (json_int_t)store_integer(rows, 0), "name",
                                              store_text(rows, 1), "made", book_time(rows, 2),
                                              "played", book_time(rows, 3)));
    return list;
}

uint32_t characters_find(const account_book *book, const char *account, const char *name)
{
    folded_name folded = search_fold(name);
    store_rows *row = STORE_QUERY(
        book->kept,
        "SELECT number FROM world_characters WHERE world = $1 AND account = $2 AND folded = $3",
        book->world, sql_text(account), sql_folded(&folded));
    return store_next(row) ? store_integer(row, 0) : 0;
}

uint32_t characters_choose(const account_book *book, const char *account, uint32_t number,
                           const char *name)
{
    folded_name folded = search_fold(name);
    store_rows *row = STORE_QUERY(
        book->kept,
        "SELECT number FROM world_characters WHERE world = $1 AND account = $2 ORDER BY "
        "CASE WHEN number = $3 THEN 0 WHEN folded = $4 THEN 1 ELSE 2 END, played_at DESC, number "
        "LIMIT 1",
        book->world, sql_text(account), sql_integer(number), sql_folded(&folded));
    return store_next(row) ? store_integer(row, 0) : 0;
}

static bool check_name(const account_book *book, const char *name, throng_error *error)
{
    folded_name folded = search_fold(name);
    return !book->game->accounts.unique_names ||
           !store_next(STORE_QUERY(
               book->kept, "SELECT 1 FROM world_characters WHERE world = $1 AND folded = $2",
               book->world, sql_folded(&folded))) ||
           error_set(error, THRONG_INVALID, "the name '%s' is taken; choose another", name);
}

static bool check_room(const account_book *book, const char *account, throng_error *error)
{
    uint32_t most = book->game->accounts.characters;
    store_rows *row = STORE_QUERY(
        book->kept, "SELECT count(*) FROM world_characters WHERE world = $1 AND account = $2",
        book->world, sql_text(account));
    return !store_next(row) || store_integer(row, 0) < most ||
           error_set(error, THRONG_INVALID, "an account may have %u character%s; delete one first",
                     most, most == 1 ? "" : "s");
}

/* An empty name leaves the one that it has. */
static void write_character(const account_book *book, const char *account, uint32_t number,
                            const char *name, int64_t played_us)
{
    folded_name folded = search_fold(name);
    STORE_RUN(book->kept,
              "INSERT INTO world_characters AS c "
              "(world, account, number, name, folded, made_at, played_at) "
              "VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (world, account, number) "
              "DO UPDATE SET played_at = $7, name = CASE WHEN $4 = '' THEN c.name ELSE $4 END, "
              "folded = CASE WHEN $4 = '' THEN c.folded ELSE $5 END, "
              "is_stale = CASE WHEN $4 IN ('', c.name) THEN c.is_stale ELSE 1 END",
              book->world, sql_text(account), sql_integer(number), sql_text(name),
              sql_folded(&folded), sql_integer(book->now_us), sql_integer(played_us));
}

uint32_t characters_create(const account_book *book, const char *account, const char *name,
                           throng_error *error)
{
    if (!check_room(book, account, error) || !check_name(book, name, error))
        return 0;
    store_rows *row = STORE_QUERY(book->kept,
                                  "UPDATE world_accounts SET characters = characters + 1 "
                                  "WHERE world = $1 AND account = $2 RETURNING characters",
                                  book->world, sql_text(account));
    uint32_t number = store_next(row) ? store_integer(row, 0) : 1;
    write_character(book, account, number, name, 0);
    return number;
}

bool characters_name_if_nameless(const account_book *book, const join_ticket *ticket,
                                 throng_error *error)
{
    if (!store_next(STORE_QUERY(book->kept,
                                "SELECT 1 FROM world_characters "
                                "WHERE world = $1 AND account = $2 AND number = $3 AND name = ''",
                                book->world, sql_text(ticket->account),
                                sql_integer(ticket->character))))
        return true;
    if (!*ticket->name)
        return error_set(error, THRONG_INVALID, "this character has no name yet; give one");
    if (!check_name(book, ticket->name, error))
        return false;
    write_character(book, ticket->account, ticket->character, ticket->name, book->now_us);
    return true;
}

void characters_note_visit(const account_book *book, const join_ticket *ticket)
{
    write_character(book, ticket->account, MAX(ticket->character, 1),
                    ticket->character ? "" : ticket->name, book->now_us);
}

bool characters_delete(const account_book *book, const char *account, uint32_t number)
{
    store_rows *row = STORE_QUERY(book->kept,
                                  "SELECT id, indexed FROM world_characters "
                                  "WHERE world = $1 AND account = $2 AND number = $3",
                                  book->world, sql_text(account), sql_integer(number));
    if (!store_next(row))
        return false;
    int64_t id = store_integer(row, 0);
    search_forget(book, id, store_blob(row, 1));
    STORE_RUN(book->kept, "DELETE FROM world_characters WHERE id = $1", sql_integer(id));
    erasure_order(book, account, number);
    return true;
}
