/* Tables as people save them: cells parted by commas, semicolons, tabs, bars or spaces, perhaps
   under a title. Every failure here is THRONG_INVALID, and names the file and the line. */
#pragma once

#include <throng/base.h>

#include <stdio.h>

enum {
    SHEET_MAX_BYTES = 128 << 20,
    SHEET_MAX_ROWS = 10000000,
    SHEET_MAX_COLUMNS = 16384,
    SHEET_MAX_CELLS = 40000000,
    SHEET_MAX_TITLE_LINES = 100,
    SHEET_NO_COLUMN = -1,
};

typedef struct sheet_row {
    uint32_t line;
    uint32_t count; /* Blank cells at the end are left out. */
    char **cells;   /* Without the space around them. */
} sheet_row;

typedef struct sheet {
    char *file;
    char separator;
    sheet_row header; /* It has no cells unless one was asked for. */
    /* Those below it, less blank ones, comments, repeats of the header and a closing total. */
    uint32_t count;
    sheet_row *rows;
    /* For each column, '.' or ',' if its numbers show which, or else 0. A caller may set one. */
    char decimal_marks[SHEET_MAX_COLUMNS];
    char **cells;
    struct _GStringChunk *text;
} sheet;

/* Lists of names are in lower case, and end with NULL. A cell that has one may have capitals, and
   spaces or hyphens for underscores. */

/* The header is the first line that has one of `names`, and there must be rows below it. If `names`
   is NULL, every line is a row. Returns NULL on failure. */
sheet *sheet_read_file(const char *path, const char *const *names, throng_error *error);
void sheet_free(sheet *table);

/* The steps of sheet_read_file, for a file that may not be a table. The text has no byte-order
   mark; it is NULL on failure, and is released with g_free. */
char *sheet_read_text(const char *path, throng_error *error);
bool sheet_has_header(const char *text, const char *const *names);
sheet *sheet_parse(const char *path, const char *text, const char *const *names,
                   throng_error *error);
/* Fails if a row after `header` looks as if a stray separator has shifted its cells. */
bool sheet_check_width(const sheet *table, const sheet_row *header, const sheet_row *first,
                       throng_error *error);

/* The place of the first cell that is one of `names`. */
int sheet_find_column(const sheet_row *header, const char *const *names);
/* The same in the table's header, failing if there is none. */
bool sheet_need_column(const sheet *table, const char *const *names, int *column,
                       throng_error *error);

/* "" for a cell that the row lacks. */
const char *sheet_text(const sheet_row *row, int column);
/* Whether it is like 1.234 or 1,234, whose value depends on the decimal mark. */
bool sheet_is_doubtful_number(const char *text);
/* These accept a decimal comma and marks between thousands, unless it could be read two ways. */
bool sheet_read_number(const sheet *table, int column, const char *text, double *result);
bool sheet_to_number(const sheet *table, const sheet_row *row, int column, double low, double high,
                     double *result, throng_error *error);
/* A square of numbers from 0 to `high`, row by row, perhaps with names above it and to its left.
   Returns NULL on failure. Release with g_free. */
double *sheet_read_square(const char *path, double high, uint32_t *side, throng_error *error);

/* Writes one quoted cell. Text that a spreadsheet would run as a formula gets an apostrophe before
   it, which reading takes off again. */
void sheet_write_text(FILE *out, const char *text);
