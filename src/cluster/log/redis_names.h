/* The names of keys and channels, and the slots of a cluster that they fall in.

     throng:DATABASE:INCARNATION:stream:ADDRESS{TAG}     a hash, and a channel
     throng:DATABASE:INCARNATION:inbox:ADDRESS{TAG}      a channel

   The director's incarnation is "all". Channels know no database, so it is in their names. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { REDIS_SLOTS = 16384 };

typedef struct redis_name {
    char text[72];
    uint16_t slot;
} redis_name;

redis_name redis_stream_name(int database, uint64_t incarnation, uint32_t address);
redis_name redis_inbox_name(int database, uint64_t incarnation, uint32_t address);

/* Whether a key is one that this incarnation uses. */
bool redis_name_is_of(const char *key, int database, uint64_t incarnation);
