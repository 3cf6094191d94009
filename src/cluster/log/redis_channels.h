/* Keeps one subscription for each channel that anyone listens to, wherever its slot goes. */
#pragma once

#include "cluster/log/log.h"
#include "cluster/log/redis_servers.h"

typedef struct redis_listener {
    /* Neither may add or remove a listener. */
    void (*heard)(struct redis_listener *listener, cursor bytes);
    /* Messages come from now on, and some may have been missed. May be NULL. */
    void (*subscribed)(struct redis_listener *listener);
    void *user;
    struct redis_channel *channel; /* NULL unless it listens. */
} redis_listener;

typedef struct redis_channels {
    redis_servers *servers;
    GHashTable *by_name;
} redis_channels;

/* Before the servers are opened. */
void redis_channels_open(redis_channels *channels, redis_servers *servers);
void redis_channels_close(redis_channels *channels);

/* The listener must stay where it is until it is removed. */
void redis_channels_add(redis_channels *channels, const redis_name *name, redis_listener *listener);
/* Accepts one that does not listen. */
void redis_channels_remove(redis_channels *channels, redis_listener *listener);

/* Call when the servers change, and every turn. */
void redis_channels_resume(redis_channels *channels);
bool redis_channels_are_subscribed(const redis_channels *channels);

/* Sends it once, or not at all if its server is away or far behind. */
void redis_channels_publish(redis_channels *channels, const redis_name *name, cursor bytes);
