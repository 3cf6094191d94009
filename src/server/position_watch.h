/* Where the entities of the open world are, for `throng forecast spatial`. A director follows the
   shards for this only while somebody keeps asking. */
#pragma once

#include "server/host.h"

typedef struct position_watch position_watch;

position_watch *position_watch_start(const throng_host *host);
void position_watch_stop(position_watch *watch);
/* Call every DIRECTOR_POLL_US. False once nobody has asked for a while. `plan` may be NULL. */
bool position_watch_update(position_watch *watch, const layout *plan);
/* Those of one type, as /v1/admin/positions gives them; or NULL while the shards are being read. */
json_t *position_watch_describe(position_watch *watch, const layout *plan, const schema_type *type);
