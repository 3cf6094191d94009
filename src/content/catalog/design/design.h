/* The designer's routes. Each uses transactions of its own. */
#pragma once

#include "content/catalog/call.h"

catalog_handler design_analyse, design_analyse_edits;
catalog_handler design_save, design_search, design_change;
catalog_handler design_set_pack, design_list_days, design_set_day;
catalog_handler design_read_settings, design_change_settings, design_read_stock;

/* A board as a designer sends it. */
typedef struct design_draft {
    catalog_kind *kind;
    const char *board;
    const char *caps, *name; /* May be NULL. */
} design_draft;

bool design_read_draft(catalog *self, const catalog_call *call, design_draft *draft,
                       throng_error *error);
