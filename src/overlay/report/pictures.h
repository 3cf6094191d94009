/* The parts of the simulator's report. */
#pragma once

#include "base/report.h"
#include "overlay/sim/experiment.h"

report *pictures_begin(const scenario *plan);
/* The true density, one peer's map and links, and a route. Changes nothing in the world. */
void pictures_add_world(report *page, const population *world);
/* `results` has one for each of the first `count` strategies. */
void pictures_add_comparison(report *page, const measures *results, uint32_t count);
