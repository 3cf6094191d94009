/* Collects all that is wrong with a zone, so that a designer sees it in one go. */
#pragma once

#include "base/memory.h"
#include "content/quest/zone.h"

typedef struct quest_problems {
    ARRAY(throng_quest_problem) found; /* In order of line. */
    uint32_t errors;
} quest_problems;

__attribute__((format(printf, 3, 4))) void quest_error(quest_problems *problems, uint32_t line,
                                                       const char *format, ...);
__attribute__((format(printf, 3, 4))) void quest_warning(quest_problems *problems, uint32_t line,
                                                         const char *format, ...);
/* Adds an error from base/yaml.h about a text whose file name is "". */
void quest_yaml_error(quest_problems *problems, const throng_error *error);
/* Tells the caller of each and frees them. Returns false, with the first, if any is an error. */
bool quest_problems_deliver(quest_problems *problems, const throng_quest_zone_options *options,
                            throng_error *error);

/* read.c: fills in all but the sites. A name that is not known becomes THRONG_QUEST_NONE. */
void quest_zone_read(throng_quest_zone *zone, const yaml_value *file, const char *variant,
                     const quest_tuning *tuning, quest_problems *problems);
/* check.c: what takes more than one line to see. */
void quest_zone_check_order(const throng_quest_zone *zone, quest_problems *problems);
void quest_zone_check_room(const throng_quest_zone *zone, quest_problems *problems);
void quest_check_text(const throng_quest_zone *zone, const zone_quest *quest,
                      const yaml_value *text, quest_problems *problems);
