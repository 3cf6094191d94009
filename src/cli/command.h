/* What all commands share: finding the one that was named, reading its flags, and failing. */
#pragma once

#include "cli/output_files.h"

enum { EXIT_USAGE = 2 };

typedef struct command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv); /* argv[0] is the command's name. Returns the exit code. */
} command;

/* Runs the command that argv[1] names, or lists them. `path` is the words so far, such as
   "throng bench". `commands` ends with a zeroed entry. */
int command_dispatch(const char *path, const command *commands, int argc, char **argv);

typedef struct command_usage {
    const char *path;      /* "throng schema" */
    const char *arguments; /* "FILE", or NULL */
    const char *summary;
    const char *example;
    int min_arguments, max_arguments;
} command_usage;

// clang-format off
#define JSON_FLAG(into) {"json", 0, 0, G_OPTION_ARG_NONE, &(into), "Print the result as JSON"}
#define REPORT_FLAG(into)                                                                          \
    {"report", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &(into), "Write a page with charts",         \
     "FILE.html"}
// clang-format on

/* Reads the flags, and leaves the other arguments in argv[1] onwards. Exits after --help.
   A double whose placeholder is one of units.h's is read with its unit, and a flag
   that has FLAG_WRITES is checked as output_files.h says.
   Returns false after printing what was wrong: return EXIT_USAGE then. */
bool command_parse(const command_usage *usage, const GOptionEntry *flags, int *argc, char ***argv);

/* Returns false after printing that a flag's value lies outside its range. */
bool command_check_range(const char *flag, double value, double low, double high);

/* The index of a flag's value in `choices`, which ends with NULL; or -1, after printing why. */
int command_choose(const char *flag, const char *value, const char *const *choices);

/* Prints a complaint about the call, and returns EXIT_USAGE. */
__attribute__((format(printf, 1, 2))) int command_reject(const char *format, ...);

/* Prints the error, and returns its exit code: 2 for bad input, otherwise 1. */
int command_fail(const throng_error *error);
