/* How much of a forecast is worth ordering servers for. A forecaster's bounds follow its latest
   errors, so after a surprise they are many times the surprise. An order is therefore held to the
   rises that the history supports. */
#pragma once

#include "forecast/forecaster.h"

/* What a count may do by chance, and by a gentle trend, within one start-up. */
double ceiling_usual_change(double count);
/* throng_forecaster_peak, held under the ceiling. A rise of `granted` is always allowed. */
double ceiling_peak(const throng_forecaster *self, double ahead_s, double probability,
                    double granted);
