/* The parts of the simulator's report. */
#pragma once

#include "base/report.h"
#include "overlay/sim/experiment.h"

report *pictures_begin(const scenario *plan);
/* The true density, one peer's map and links, and a route. Changes nothing in the world. */
void pictures_add_world(report *page, const population *world);
/* What the network did to the scenario's own strategy, and how that fared. */
void pictures_add_faults(report *page, const scenario *plan, const measures *result);
/* `results` has one for each of the first `count` strategies. */
void pictures_add_comparison(report *page, const measures *results, uint32_t count);
