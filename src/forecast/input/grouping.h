/* Counts with their thousands marked: 12,040 or 12.040 or 12 040. */
#pragma once

#include "base/sheet.h"

/* Rewrites a column's cells as plain numbers. `decimal_mark` is '.' or ',', or 0 to go by what the
   column shows; it fails if that could be either. */
bool grouping_remove(const sheet *table, const sheet_row *rows, size_t count, int column,
                     char decimal_mark, throng_error *error);
