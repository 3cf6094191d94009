/* A deployment's secrets, made on first start and kept in keys.json in its data folder. */
#pragma once

#include "model/wire/layout.h"

typedef struct world_keys {
    char admin[256];
    uint8_t signing[SIGNING_KEY_BYTES]; /* Of credentials and tokens. */
} world_keys;

/* THRONG_ADMIN_KEY takes the place of the admin key in the file. */
bool keys_load(const char *data_folder, bool may_create, world_keys *keys, throng_error *error);

/* The file as it is, for backups. The first gives NULL if it cannot be read. */
char *keys_read_text(const char *data_folder);
bool keys_write_text(const char *data_folder, const char *text, throng_error *error);
