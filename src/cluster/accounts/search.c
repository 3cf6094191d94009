#include "cluster/accounts/search.h"

#include "cluster/accounts/accounts.h"
#include "model/entities/family.h"

#include <sodium.h>

/* Folding -------------------------------------------------------------------------------------- */

/* Marks of other scripts are vowels, and tell names apart. */
static bool is_ignored(gunichar character)
{
    return (character >= 0x300 && character <= 0x36f) ||
           (character >= 0xfe00 && character <= 0xfe0f) ||
           (character >= 0xe0000 && character <= 0xe0fff) || character == 0x1160 ||
           character == 0x115f || character == 0x2800 ||
           g_unichar_type(character) == G_UNICODE_FORMAT;
}

folded_name search_fold(const char *name)
{
    g_autofree char *plain = g_utf8_normalize(name, -1, G_NORMALIZE_NFKD);
    g_autofree char *lower = g_utf8_casefold(plain ? plain : "", -1);
    folded_name folded = {0};
    size_t size = 0;
    bool owes_space = false;
    for (const char *at = lower; *at && size + 5 <= MAX_FOLDED_BYTES; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isspace(character)) {
            owes_space = size > 0;
        } else if (!is_ignored(character)) {
            if (owes_space)
                folded.text[size++] = ' ';
            owes_space = false;
            size += g_unichar_to_utf8(character, folded.text + size);
        }
    }
    return folded;
}

/* Listing names -------------------------------------------------------------------------------- */

/* The endings of the name $3 that begin at a whole character, which no byte from $4 to $5 does. */
#define ENDINGS                                                                                    \
    "WITH RECURSIVE places (place) AS (SELECT 1 UNION ALL "                                        \
    "SELECT place + 1 FROM places WHERE place < length($3)) "                                      \
    "SELECT $1, substr($3, place), $2 FROM places WHERE substr($3, place, 1) NOT BETWEEN $4 AND "  \
    "$5"

static void change_parts(const account_book *book, const char *sql, int64_t id, cursor name)
{
    if (name.left)
        STORE_RUN(book->kept, sql, book->world, sql_integer(id), sql_blob(name.at, name.left),
                  sql_blob("\x80", 1), sql_blob("\xbf", 1));
}

void search_forget(const account_book *book, int64_t id, cursor indexed)
{
    change_parts(book, "DELETE FROM world_name_parts WHERE (world, part, holder) IN (" ENDINGS ")",
                 id, indexed);
}

/* Version 1 stored no names, but most games keep theirs in a field called that. NULL if the
   avatar has yet to be stored. */
static char *guess_name(const account_book *book, const char *account)
{
    const schema_field *field = schema_find_child(&book->game->avatar->root, "name", 4);
    store_rows *row = STORE_QUERY(book->kept,
                                  "SELECT family, checksum = sha256(family) FROM world_avatars "
                                  "WHERE world = $1 AND account = $2",
                                  book->world, sql_text(account));
    if (!field || field->kind != FIELD_STRING)
        return g_strdup("");
    if (!store_next(row))
        return NULL;
    if (!store_integer(row, 1))
        return g_strdup("");
    entity_table table = {book->game->schema};
    family_reader reader = family_begin(store_blob(row, 0));
    const throng_entity *avatar = family_next(&reader, &table);
    const char *text = avatar && avatar->type == book->game->avatar
                           ? (const char *)(avatar->words + field->offset)
                           : "";
    const char *end;
    g_utf8_validate(text, (gssize)strnlen(text, MIN(field->capacity, MAX_NAME_BYTES)), &end);
    char *name = g_strndup(text, end - text);
    table_release(&table);
    return name;
}

static void list_name(const account_book *book, int64_t id)
{
    store_rows *row =
        STORE_QUERY(book->kept, "SELECT account, name, indexed FROM world_characters WHERE id = $1",
                    sql_integer(id));
    if (!store_next(row))
        return;
    g_autofree char *name =
        *store_text(row, 1) ? g_strdup(store_text(row, 1)) : guess_name(book, store_text(row, 0));
    if (!name) {
        STORE_RUN(book->kept, "UPDATE world_characters SET is_stale = 2 WHERE id = $1",
                  sql_integer(id));
        return;
    }
    folded_name folded = search_fold(name);
    search_forget(book, id, store_blob(row, 2));
    change_parts(book, "INSERT INTO world_name_parts " ENDINGS " ON CONFLICT DO NOTHING", id,
                 sql_folded(&folded).bytes);
    STORE_RUN(book->kept,
              "UPDATE world_characters SET name = $2, folded = $3, indexed = $3, is_stale = 0 "
              "WHERE id = $1",
              sql_integer(id), sql_text(name), sql_folded(&folded));
}

void search_catch_up(const account_book *book)
{
    ARRAY(int64_t) stale = {0};
    store_rows *rows = STORE_QUERY(
        book->kept,
        "SELECT id FROM world_characters c WHERE world = $1 AND is_stale > 0 AND (is_stale = 1 OR "
        "EXISTS (SELECT 1 FROM world_avatars a WHERE a.world = $1 AND a.account = c.account)) "
        "ORDER BY id LIMIT 200",
        book->world);
    while (store_next(rows))
        *ARRAY_PUSH(stale) = store_integer(rows, 0);
    for (uint32_t index = 0; index < stale.count; index++)
        list_name(book, stale.items[index]);
    free(stale.items);
}

/* Searching ------------------------------------------------------------------------------------ */

static char *list_all(const account_book *book, const char *after, uint32_t most, json_t *found)
{
    store_rows *rows = STORE_QUERY(
        book->kept,
        "SELECT account FROM world_accounts WHERE world = $1 AND account > $2 ORDER BY account "
        "LIMIT $3",
        book->world, sql_text(after ? after : ""), sql_integer(most + 1));
    while (store_next(rows)) {
        if (json_array_size(found) == most)
            return g_strdup(json_string_value(json_array_get(found, most - 1)));
        json_array_append_new(found, json_string(store_text(rows, 0)));
    }
    return NULL;
}

/* A row of world_name_parts. */
typedef struct name_part {
    folded_name part;
    int64_t holder;
} name_part;

static folded_name take_folded(store_rows *row, int column)
{
    folded_name name = {0};
    cursor bytes = store_blob(row, column);
    take_bytes(&bytes, name.text, MIN(bytes.left, MAX_FOLDED_BYTES));
    return name;
}

static char *write_place(const name_part *place)
{
    char digits[2 * MAX_FOLDED_BYTES + 1];
    sodium_bin2hex(digits, sizeof digits, (const uint8_t *)place->part.text,
                   strlen(place->part.text));
    return g_strdup_printf("%" G_GINT64_FORMAT "-%s", place->holder, digits);
}

/* Gives `start` for anything that write_place did not write, or that lies before it. */
static name_part read_place(const char *text, name_part start)
{
    char *digits;
    name_part place = {.holder = g_ascii_strtoll(text, &digits, 10)};
    bool is_sound =
        *digits == '-' && sodium_hex2bin((uint8_t *)place.part.text, MAX_FOLDED_BYTES, digits + 1,
                                         strlen(digits + 1), NULL, NULL, NULL) == 0;
    return is_sound && strcmp(place.part.text, start.part.text) >= 0 ? place : start;
}

/* An account may match in many places, and is given at the first. */
static bool is_first_match(const account_book *book, const char *account, const char *text,
                           const name_part *match)
{
    store_rows *rows = STORE_QUERY(
        book->kept, "SELECT id, indexed FROM world_characters WHERE world = $1 AND account = $2",
        book->world, sql_text(account));
    while (store_next(rows)) {
        folded_name name = take_folded(rows, 1);
        for (const char *at = strstr(name.text, text); at; at = strstr(at + 1, text)) {
            int order = strcmp(at, match->part.text);
            if (order < 0 || (order == 0 && store_integer(rows, 0) < match->holder))
                return false;
        }
    }
    return true;
}

/* Bounded, so a page of accounts that each match many times may come short. */
static char *list_named(const account_book *book, const char *id, const char *after, uint32_t most,
                        json_t *found)
{
    const folded_name text = search_fold(id);
    name_part place = read_place(after ? after : "", (name_part){.part = text});
    g_autofree char *end = g_strconcat(text.text, "\xff", NULL);
    uint32_t left = 4 * most + 1;
    /* PostgreSQL would not stop at an upper bound that is given as a row. */
    store_rows *rows =
        STORE_QUERY(book->kept,
                    "SELECT part, holder, (SELECT account FROM world_characters WHERE id = holder) "
                    "FROM world_name_parts WHERE world = $1 AND (part, holder) > ($2, $3) "
                    "AND part < $4 ORDER BY part, holder LIMIT $5",
                    book->world, sql_folded(&place.part), sql_integer(place.holder),
                    sql_blob(end, strlen(end)), sql_integer(left));
    while (*text.text && store_next(rows)) {
        const name_part match = {take_folded(rows, 0), store_integer(rows, 1)};
        const char *account = store_text(rows, 2);
        bool is_new = strcmp(account, id) != 0 && is_first_match(book, account, text.text, &match);
        if (--left == 0 || (is_new && json_array_size(found) == most))
            return write_place(&place);
        if (is_new)
            json_array_append_new(found, json_string(account));
        place = match;
    }
    return NULL;
}

char *search_accounts(const account_book *book, const char *text, const char *after, uint32_t most,
                      json_t *found)
{
    if (!*text)
        return list_all(book, after, most, found);
    if (!after && accounts_is_known(book, text))
        json_array_append_new(found, json_string(text));
    return list_named(book, text, after, most, found);
}
