/* Steering's state, as a row for each world; and its forecasts, as the row "WORLD/forecasts". */
#pragma once

#include "platform/store/store.h"

extern const char *const steering_migrations[];

/* `url` is NULL for SQLite in `folder`. */
store *steering_store_open(const char *url, const char *folder, throng_error *error);
bool steering_store_write(store *kept, const char *world, cursor state, throng_error *error);
/* Appends nothing if the world has none. */
bool steering_store_read(store *kept, const char *world, buffer *state, throng_error *error);
