/* Real Redis servers on loopback, which end with the test. $REDIS_SERVER names another program. */
#pragma once

#include "cluster/log/redis_address.h"

#include <glib.h>

enum { PATIENCE_US = 30000000, MOST_SERVERS = 4 };

typedef struct test_servers {
    int count; /* Several are a cluster of masters. */
    int ports[MOST_SERVERS], bus_ports[MOST_SERVERS];
    GPid processes[MOST_SERVERS];
    char *folder;
    redis_address address; /* Of the first. */
} test_servers;

/* Repeats its body until the condition holds, and fails the test if that takes too long. */
#define UNTIL(condition)                                                                           \
    for (int64_t end_us = g_get_monotonic_time() + PATIENCE_US; !(condition);                      \
         assert_true(g_get_monotonic_time() < end_us), g_usleep(200))

void servers_start(test_servers *servers, int count);
void servers_stop(test_servers *servers);
/* Kills one, and starts it with whatever it has saved. */
void servers_restart(test_servers *servers, int server);

/* Runs a command of words with spaces between, on a connection of its own. Gives the answer as
   text, which lasts until the next call. An error begins with "-". */
__attribute__((format(printf, 3, 4))) const char *servers_try(const test_servers *servers,
                                                              int server, const char *format, ...);
/* The same, and it must succeed. */
#define servers_ask(...) servers_expect_success(servers_try(__VA_ARGS__))
const char *servers_expect_success(const char *answer);

/* Which one has this key's slot. */
int servers_find_owner(const test_servers *servers, const char *key);
