/* Runs steering's crowd_forecaster in the background, and keeps it in the store. */
#pragma once

#include "cluster/steering/steering.h"
#include "server/host.h"

typedef struct forecast_host forecast_host;

/* Borrows both. */
forecast_host *forecast_host_open(const throng_host *host, const steering_policy *policy);
/* Saves what it has learnt. */
void forecast_host_close(forecast_host *self);

/* Call after each step. It gives steering the last outlook, and begins on the next unless it is
   still busy. Only the director in charge learns, and uses the store. */
void forecast_host_update(forecast_host *self, steering *role, bool is_in_charge);

/* Takes the history's players. It answers the request once it has trained and stored the result. */
http_response forecast_host_seed(forecast_host *self, const http_request *request,
                                 crowd_history past);
/* Whether a history is waiting to be learnt, or is being learnt. */
bool forecast_host_is_seeding(const forecast_host *self);
