/* The designer's routes. Each uses transactions of its own. */
#pragma once

#include "content/catalog/call.h"

catalog_handler design_analyse, design_analyse_edits, design_save, design_search;
catalog_handler design_read_settings, design_change_settings, design_read_stock;
