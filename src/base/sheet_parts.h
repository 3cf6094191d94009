/* What the files behind sheet.h share. */
#pragma once

#include "base/sheet.h"

typedef struct sheet_layout {
    char separator;
    const char *header; /* Where it begins in the text, or NULL. */
} sheet_layout;

sheet_layout sheet_find_layout(const char *text, const char *const *names);

/* The decimal mark that this cell proves, or 0. */
char sheet_mark_shown_by(const char *text);
bool sheet_is_number(const char *text);
/* The cell without the apostrophe that sheet_write_text may have given it. */
char *sheet_unguard(char *text);
