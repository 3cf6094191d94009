/* Reading the directory: the entity that lists names and accounts, and holds what is on its way to
   the store. `directory` may be NULL. */
#pragma once

#include "model/entities/entity.h"
#include "model/wire/message.h"

/* Even for a name, and odd for an account. */
uint64_t listing_hash_name(const char *name);
uint64_t listing_hash_account(const char *account);

/* The entity with this hash, or 0. */
throng_id listing_find(const throng_entity *directory, uint64_t hash);

typedef enum directory_counter {
    COUNTER_SERIAL,    /* Of the last thing that it was given for the store. */
    COUNTER_STORED,    /* Of the last that it knows to be there, and has forgotten. */
    COUNTER_DELIVERED, /* The sequence number of the last delivery that it took. */
    COUNTER_COMMITS,   /* How many the store is known to have made. */
} directory_counter;

uint64_t listing_counter(const throng_entity *directory, directory_counter which);

/* Gives the message in an ATTACHED_UNSTORED, and returns its serial. */
uint64_t listing_read_unstored(const attachment *unstored, message *held);
/* The family in one that holds a departure. It is empty if the avatar was destroyed. */
cursor listing_departed_family(const attachment *unstored);
