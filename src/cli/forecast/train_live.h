/* `throng forecast train --http`: training on a thread, and a page that watches and stops it. */
#pragma once

#include "base/address.h"
#include "forecast/study/backtest.h"

typedef struct live_training {
    throng_forecaster *forecaster;
    const char *name; /* Of the history. */
    const char *model_path;
    int most_eras; /* Then it waits to be resumed. */
    address local;
} live_training;

/* Saves the model after each era, and serves until Ctrl-C. Adds at least one era, unless it fails.
 */
bool train_live(const live_training *options, era_list *eras, throng_error *error);
