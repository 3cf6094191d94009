/* What a table's unsaved changes make of what the store says. It follows from the changes that a
   desk holds, so it is only in memory. */
#pragma once

#include "cluster/tables/rows.h"

#include <glib.h>

/* An entry that a change has put into an index, or taken out. */
typedef struct overlay_mark {
    const struct overlay_change *change;
    const uint8_t *entry;
    uint16_t size;
    int16_t sign;
    int32_t sum; /* Of the signs up to this one. */
} overlay_mark;

typedef ARRAY(overlay_mark) overlay_marks;

typedef struct table_overlay {
    table_shape shape;
    ARRAY(struct overlay_change *) changes; /* The oldest first. */
    GHashTable *latest;                     /* Of those, by key. */
    overlay_marks marks;                    /* In order. */
    overlay_marks fresh;                    /* Not yet among those. */
    buffer scratch;
    uint32_t *rows; /* Room for two. */
} table_overlay;

void overlay_begin(table_overlay *overlay, table_shape shape);
void overlay_release(table_overlay *overlay);

/* In order of serial. */
void overlay_add(table_overlay *overlay, row_change added);
/* The store has the changes up to this one. */
void overlay_forget(table_overlay *overlay, uint64_t serial);

/* Takes the entry of a key. False if that row has not changed; else gives it as row_read takes it.
 */
bool overlay_find(const table_overlay *overlay, cursor key, cursor *row);
/* How many more entries there are below these bytes than the store has. */
int64_t overlay_gain_below(table_overlay *overlay, cursor bound);

/* What the store has from `start` up to `end`; or, backwards, from below `start` down to `end`. */
typedef struct stored_stretch {
    cursor start, end;
    bool is_backwards;
    cursor rows; /* Blobs, from the start on. */
    bool is_all; /* Or else more follow them. */
} stored_stretch;

/* Writes the first `wanted` rows that the stretch now has, and gives their number. That is less if
   it would take more of the stored rows to tell. */
uint32_t overlay_read_page(table_overlay *overlay, const stored_stretch *stretch, uint32_t wanted,
                           uint32_t *rows);
