/* How shards scale, and what failures and changes cost players. */
#pragma once

#include <throng/base.h>

#include <glib.h>
#include <jansson.h>

/* With this many players in each zone. The figures, or NULL on failure. */
json_t *bench_cluster(uint32_t players, throng_error *error);
/* The same, for deploys with this many players in all. */
json_t *bench_deploys(uint32_t players, throng_error *error);
