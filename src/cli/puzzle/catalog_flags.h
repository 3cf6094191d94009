/* What the subcommands that use a catalog share. */
#pragma once

#include "cli/command.h"
#include "content/catalog/catalog.h"

int puzzle_serve_command(int argc, char **argv);
int puzzle_stock_command(int argc, char **argv);
int puzzle_task_command(int argc, char **argv);
int puzzle_report_command(int argc, char **argv);
int puzzle_import_command(int argc, char **argv);
int puzzle_export_command(int argc, char **argv);

typedef struct catalog_flags {
    char *data, *store, *plugin, *kind;
    gint64 seed;
    gboolean json;
    catalog *library;
} catalog_flags;

void catalog_flags_clear(catalog_flags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(catalog_flags, catalog_flags_clear)

/* clang-format off */
#define CATALOG_FLAGS(into)                                                                        \
    {"data", 0, 0, G_OPTION_ARG_FILENAME, &(into).data, "The data folder (throng-data)", "DIR"},   \
    {"store", 0, 0, G_OPTION_ARG_STRING, &(into).store,                                            \
     "PostgreSQL, in place of SQLite in the folder; or set THRONG_STORE", "URL"},                  \
    {"plugin", 0, 0, G_OPTION_ARG_FILENAME, &(into).plugin, "Load a kind of puzzle", "FILE"}

#define CATALOG_KIND_FLAG(into, text)                                                              \
    {"kind", 0, 0, G_OPTION_ARG_STRING, &(into).kind, text, "NAME"}
/* clang-format on */

/* Sets `library`, and checks --kind. Unless it `may_create` one, the catalog must exist. */
bool catalog_flags_open(catalog_flags *flags, bool may_create, throng_error *error);
/* Whether --kind names this one, or was not given. */
bool catalog_flags_select(const catalog_flags *flags, const catalog_kind *kind);
