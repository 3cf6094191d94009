/* What the store knows of accounts. Every function of this folder is for within a transaction. */
#pragma once

#include "base/timestamp.h"
#include "model/game/game.h"
#include "platform/store/store.h"

#include <jansson.h>

typedef struct account_book {
    const loaded_game *game;
    store *kept;
    sql_value world; /* Its name. */
    int64_t now_us;  /* Unix time. */
} account_book;

/* Ends a row of world_deliveries that waits. Its key stays known, as that of any that is done. */
#define CANCEL_DELIVERY                                                                            \
    "sequence = 0, payload = NULL, checksum = NULL, "                                              \
    "done_at = (SELECT tick * tick_us FROM worlds WHERE name = $1) "

/* A column of Unix microseconds as a date; or null if it is 0. */
static inline json_t *book_time(store_rows *row, int column)
{
    int64_t seconds = store_integer(row, column) / 1000000;
    return seconds ? json_string(timestamp_format((double)seconds).text) : json_null();
}
