/* Carries out steering's orders: threads or processes on this machine, or jobs on Nomad. Calls
   wait, so they run off the host's loop, one at a time. */
#pragma once

#include "cluster/steering/steering.h"
#include "server/host.h"

typedef struct server_news {
    uint32_t hoster, tag;
    char *failure; /* NULL for one that exists. */
} server_news;

typedef struct hoster_round {
    ARRAY(server_order) orders;
    bool surveys; /* Also ask Nomad what it runs. */

    ARRAY(server_news) news;
    double others[MOST_HOSTERS]; /* Servers' worth, or below 0 if it was not learnt. */
} hoster_round;

void hoster_round_release(hoster_round *round);

typedef struct hoster_pool hoster_pool;

/* Borrows both. */
hoster_pool *hosters_create(const host_options *options, const steering_policy *policy);
void hosters_run(hoster_pool *pool, hoster_round *round);
/* Stops the servers on this machine. Nomad's go on, and the next director adopts them. */
void hosters_destroy(hoster_pool *pool);
