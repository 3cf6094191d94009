/* Zones from text, for tests. */
#pragma once

#include "test.h"

#include <throng/quest.h>

/* NULL, with the error, if it has a mistake. */
throng_quest_zone *try_zone(const char *text, const char *model, throng_error *error);
throng_quest_zone *make_zone(const char *text, const char *model);
