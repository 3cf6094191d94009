/* A Redis Cluster of three masters on loopback, which ends with this process. */
#pragma once

#include "cluster/log/redis_address.h"
#include "platform/launch/local.h"

enum { TRIO = 3 };

typedef struct redis_trio {
    local_process servers[TRIO];
    redis_address address;
} redis_trio;

/* Stop it whether or not this succeeds. Its files go in the folder. */
bool redis_trio_start(redis_trio *trio, const char *folder, throng_error *error);
void redis_trio_stop(redis_trio *trio);
