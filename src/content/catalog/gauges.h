/* /healthz and /metrics, made from the reply of design_read_stock. */
#pragma once

#include "content/catalog/lane.h"

http_response gauges_health(void *unused, catalog_reply stock);
/* `meter` is a lane_meter. */
http_response gauges_metrics(void *meter, catalog_reply stock);
