/* Tables as people save them: cells parted by commas, semicolons, tabs, bars or spaces, perhaps
   under a title. Every failure here is THRONG_INVALID, and names the file and the line. */
#pragma once

#include <throng/base.h>

enum { SHEET_MAX_BYTES = 128 << 20, SHEET_NO_COLUMN = -1 };

typedef struct sheet_row {
    uint32_t line;
    uint32_t count; /* Blank cells at the end are left out. */
    char **cells;   /* Without the space around them. */
} sheet_row;

typedef struct sheet {
    char *file;
    char separator;
    uint32_t count; /* Blank rows are left out, and so is a closing row of totals. */
    sheet_row *rows;
    struct _GStringChunk *text;
} sheet;

/* Returns NULL on failure. */
sheet *sheet_read_file(const char *path, throng_error *error);
/* The two halves of that, for a file that may be something else. The text has no byte-order mark;
   it is NULL on failure, and is released with g_free. */
char *sheet_read_text(const char *path, throng_error *error);
sheet *sheet_parse(const char *path, const char *text);
void sheet_free(sheet *table);

/* The place of the first cell that is one of `names`, which are in lower case and end with NULL.
   The cell may have capitals, and spaces or hyphens for underscores. */
int sheet_find_column(const sheet_row *header, const char *const *names);
/* The first row that has such a cell; the data are the rows after it. Returns NULL on failure. */
const sheet_row *sheet_find_header(const sheet *table, const char *const *names,
                                   throng_error *error);
/* Like sheet_find_column, but fails if there is none. */
bool sheet_need_column(const sheet *table, const sheet_row *header, const char *const *names,
                       int *column, throng_error *error);

/* "" for a cell that the row lacks. */
const char *sheet_text(const sheet_row *row, int column);
/* Accepts a decimal comma, unless it could as well part thousands. */
bool sheet_to_number(const sheet *table, const sheet_row *row, int column, double low, double high,
                     double *result, throng_error *error);
