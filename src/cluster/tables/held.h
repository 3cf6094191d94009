/* The changes that a shard's desks hold. Each MESSAGE_ROWS is one table's in one tick. */
#pragma once

#include "cluster/post/desk_records.h"
#include "cluster/tables/rows.h"

typedef ARRAY(row_change) held_changes;

/* Appends those after a serial, in order. They last until the records change. */
void held_changes_list(const post_records *records, uint64_t after, held_changes *changes);
