/* What the linear and neural predictors are told about a series. */
#pragma once

#include "forecast/history.h"
#include "forecast/learner.h"

/* Describes the observed step `now`, for a forecast `ahead` steps on, from nothing later than
   `now`. Leaves `change` zero. */
void signals_describe(const history *past, int64_t now, int64_t ahead, example *result);
/* The change that the rhythms alone would bring. */
double signals_usual_change(const history *past, int64_t now, int64_t ahead);
