/* A deployment's secrets, made on first start and kept in keys.json in its data folder. */
#pragma once

#include "model/wire/layout.h"

#define CLUSTER_KEY_VARIABLE "THRONG_CLUSTER_KEY"
#define RELEASE_KEY_VARIABLE "THRONG_RELEASE_KEY"

typedef struct world_keys {
    char admin[256];
    /* The cluster key, which signs credentials and tokens. Directors and mirrors hold it. The log
       and the store get only its digest, by which a wrong one is noticed. */
    uint8_t signing[SIGNING_KEY_BYTES], digest[SIGNING_KEY_BYTES];
    uint8_t release[DIGEST_BYTES]; /* Checks what a director has signed. It is no secret. */
} world_keys;

/* THRONG_ADMIN_KEY takes the place of the admin key in the file. */
bool keys_load(const char *data_folder, bool may_create, world_keys *keys, throng_error *error);

/* For a mirror, which is not given the admin key. Takes the cluster key from `file` unless that is
   NULL, or else from CLUSTER_KEY_VARIABLE, or else from the data folder. */
bool keys_find_cluster_key(const char *file, const char *data_folder, world_keys *keys,
                           throng_error *error);
/* For a node. Takes `given` unless that is NULL, or else RELEASE_KEY_VARIABLE, or else what follows
   from the cluster key. */
bool keys_find_release_key(const char *given, const char *data_folder, world_keys *keys,
                           throng_error *error);
/* What a mirror or else a node needs in its environment. Release it with g_free. */
char *keys_format_for(const world_keys *keys, bool is_mirror, const char **variable);

/* The key in WEBHOOK_KEY_FILE of the data folder, which is made if need be. It opens only the
   webhook of `forecast serve`. Release it with g_free. Returns NULL on failure. */
#define WEBHOOK_KEY_FILE "webhook.key"
char *keys_load_webhook_key(const char *data_folder, throng_error *error);

/* The file as it is, for backups. The first gives NULL if it cannot be read. */
char *keys_read_text(const char *data_folder);
bool keys_write_text(const char *data_folder, const char *text, throng_error *error);
