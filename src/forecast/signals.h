/* What the linear and neural predictors are told about a series. */
#pragma once

#include "forecast/history.h"
#include "forecast/learner.h"

/* Where a few of them stand in an example. */
enum { SIGNAL_LAST_CHANGE = 0, SIGNAL_USUAL_CHANGE = 14, SIGNAL_ABOVE_RECENT = 51 };

/* Describes the observed step `now`, for a forecast `ahead` steps on, from nothing later than
   `now`. Leaves `change` zero. */
void signals_describe(const history *past, int64_t now, int64_t ahead, example *result);
/* The change that the rhythms alone would bring. */
double signals_usual_change(const history *past, int64_t now, int64_t ahead);
