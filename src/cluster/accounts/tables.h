/* The tables of accounts, which are part of step 2 of keeper/migrations.c. Times are Unix
 * microseconds.
 */
#pragma once

// clang-format off
#define ACCOUNT_TABLES                                                                             \
    /* `kind` is an account_kind, and `characters` the last number given to one. Roles and         \
       entitlements are a name to a line. */                                                       \
    "CREATE TABLE world_accounts (world TEXT, account TEXT, made_at BIGINT NOT NULL,"              \
    "  seen_at BIGINT NOT NULL, kind BIGINT NOT NULL, characters BIGINT NOT NULL,"                 \
    "  roles TEXT NOT NULL DEFAULT '', entitlements TEXT NOT NULL DEFAULT '',"                     \
    "  PRIMARY KEY (world, account)) WITHOUT ROWID;"                                               \
    "CREATE INDEX world_accounts_guests ON world_accounts (world, seen_at) WHERE kind = 1;"        \
    /* `indexed` is the folded name that world_name_parts holds, which follows a little later.     \
       `is_stale` is 1 until then, or 2 while the name must wait for the avatar to be stored. */   \
    "CREATE TABLE world_characters (id BIGSERIAL PRIMARY KEY, world TEXT NOT NULL,"                \
    "  account TEXT NOT NULL, number BIGINT NOT NULL, name TEXT NOT NULL, folded BYTEA,"           \
    "  indexed BYTEA, is_stale BIGINT NOT NULL DEFAULT 1, made_at BIGINT NOT NULL,"                \
    "  played_at BIGINT NOT NULL, UNIQUE (world, account, number));"                               \
    "CREATE INDEX world_characters_named ON world_characters (world, folded);"                     \
    "CREATE INDEX world_characters_stale ON world_characters (world, id) WHERE is_stale > 0;"      \
    "CREATE TABLE world_name_parts (world TEXT, part BYTEA, holder BIGINT,"                        \
    "  PRIMARY KEY (world, part, holder)) WITHOUT ROWID;"                                          \
    "CREATE TABLE world_sign_ins (world TEXT, subject TEXT, account TEXT NOT NULL,"                \
    "  PRIMARY KEY (world, subject)) WITHOUT ROWID;"                                               \
    "CREATE INDEX world_sign_ins_account ON world_sign_ins (world, account);"                      \
    /* What is to go once it has left the world: a character, or with number 0 the account. */     \
    "CREATE TABLE world_removals (world TEXT, account TEXT, number BIGINT,"                        \
    "  PRIMARY KEY (world, account, number)) WITHOUT ROWID;"                                       \
    /* By the SHA-256 of an account. Those erased after `erased_until` may still be here. */       \
    "CREATE TABLE world_revocations (world TEXT, digest TEXT, revoked_at BIGINT NOT NULL,"         \
    "  erased_at BIGINT NOT NULL, PRIMARY KEY (world, digest)) WITHOUT ROWID;"                     \
    "CREATE INDEX world_revocations_erased ON world_revocations (world, erased_at, digest);"       \
    "ALTER TABLE worlds ADD COLUMN erased_until BIGINT NOT NULL DEFAULT 0;"                        \
    "CREATE TABLE world_keys (world TEXT, digest BYTEA, name TEXT NOT NULL, role TEXT NOT NULL,"   \
    "  made_at BIGINT NOT NULL, revoked_at BIGINT, PRIMARY KEY (world, digest)) WITHOUT ROWID;"    \
    "CREATE TABLE world_actions (world TEXT, at BIGINT, key TEXT NOT NULL, action TEXT NOT NULL,"  \
    "  account TEXT, details TEXT, PRIMARY KEY (world, at));"                                      \
    "CREATE INDEX world_actions_account ON world_actions (world, account, at);"                    \
    "CREATE INDEX world_actions_key ON world_actions (world, key, at);"                            \
    /* A delivery may wait for one character. A `notice` tells the game of an erasure. */         \
    "ALTER TABLE world_deliveries ADD COLUMN for_character BIGINT NOT NULL DEFAULT 0;"             \
    "ALTER TABLE world_deliveries ADD COLUMN notice BIGINT NOT NULL DEFAULT 0;"                    \
    "ALTER TABLE world_requests ADD COLUMN for_character BIGINT NOT NULL DEFAULT 0;"               \
    "UPDATE world_deliveries SET for_character = 1 WHERE account <> '' AND entity <> 0;"           \
    "UPDATE world_requests SET for_character = 1 WHERE account <> '';"                             \
    "CREATE INDEX world_deliveries_account ON world_deliveries (world, account);"                  \
    "CREATE INDEX world_faults_account ON world_faults (world, account);"                          \
    "INSERT INTO world_accounts (world, account, made_at, seen_at, kind, characters)"              \
    "  SELECT world, account, left_at, left_at, 0, 1 FROM world_avatars;"                          \
    "INSERT INTO world_characters (world, account, number, name, made_at, played_at)"              \
    "  SELECT world, account, 1, '', left_at, left_at FROM world_avatars;"
// clang-format on

/* A restore brings back no key or credential that was revoked, and forgets nothing that was done.
 */
#define LASTING_ACCOUNT_TABLES "world_revocations", "world_keys", "world_actions"
