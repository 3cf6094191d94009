/* Where a Redis is, and how to sign in. */
#pragma once

#include <throng/base.h>

#include <stdbool.h>

enum { REDIS_MOST_MEMBERS = 8 };

typedef struct redis_member {
    char host[256];
    int port;
} redis_member;

typedef struct redis_address {
    char host[256];
    char user[128], password[256];
    int port, database;
    bool is_secure;
    char ca[1024], cert[1024], key[1024]; /* Absolute paths, or empty. */
    /* Others of the same cluster, for when that one is down. */
    redis_member members[REDIS_MOST_MEMBERS];
    int member_count;
} redis_address;

/* Reads redis[s]://[[user]:password@]host[:port][/database][?name=value&...], where the names are
   ca, cert, key and members. */
bool redis_address_parse(const char *url, redis_address *result, throng_error *error);
/* The URL, password and all. Release with g_free. */
char *redis_address_format(const redis_address *address);
