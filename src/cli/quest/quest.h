/* What the `throng quest` commands share. */
#pragma once

#include "base/progress.h"
#include "cli/command.h"
#include "content/quest/report/report.h"

int quest_check_command(int argc, char **argv);
int quest_simulate_command(int argc, char **argv);
int quest_study_command(int argc, char **argv);

/* quest.c */
/* Sets `file`, `text` and `text_size`. Returns the text to free, or NULL. */
char *quest_read_file(const char *path, throng_quest_zone_options *options, throng_error *error);

/* The flags of `simulate` and `study`, and what they come to. */
typedef struct quest_call {
    quest_condition condition; /* With no zone or players. */
    quest_tuning tuning;
    quest_workers workers;
    progress bar;
    char *report_path; /* Free it. */
    gboolean json;
} quest_call;

/* command_parse, with the shared flags added to the command's own. */
bool quest_parse(quest_call *call, const command_usage *usage, const GOptionEntry *own_flags,
                 int *argc, char ***argv);
/* Prints the result, and writes and frees the page, which may be NULL. Returns the exit code. */
int quest_finish(quest_call *call, json_t *result, report *page);
