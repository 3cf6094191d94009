/* Reading the directory, which is the entity that lists names; and finding desks. `directory` may
   be NULL. */
#pragma once

#include "model/entities/table.h"
#include "model/wire/message.h"

/* Even for a name, and odd for an account. */
uint64_t listing_hash_name(const char *name);
uint64_t listing_hash_account(const char *account);

/* The entity with this hash, or 0. Accounts are listed only for a game that looks for them. */
throng_id listing_find(const throng_entity *directory, uint64_t hash);

/* Saved worlds hold these numbers. */
typedef enum directory_counter {
    COUNTER_DELIVERED = 2, /* The sequence number of the last delivery that it took. */
    COUNTER_NAMES = 4,
} directory_counter;

uint64_t listing_counter(const throng_entity *directory, directory_counter which);

throng_id listing_desk_of(const char *account);

/* An instance's *purpose* is its area's key, as a varint, and its party. Empty if the table has no
   such instance. */
cursor listing_purpose(const entity_table *table, throng_id instance);
/* Of the purpose that these bytes begin with. Never 0. */
uint64_t listing_hash_purpose(cursor purpose);
