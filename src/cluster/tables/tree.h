/* A table's entries in the store, as a B-tree whose inner nodes count what lies below them. SQL's
   own indexes can give a rank only by counting every row before it. Each node is a row, and the
   root is number 1.

     node := u8 0, (blob entry)* | u8 height, (blob least entry, varint child, varint entries)*

   A node's first child also has all that is less. Nodes split as they grow, and go once empty. */
#pragma once

#include "base/id_map.h"
#include "cluster/tables/rows.h"
#include "platform/store/store.h"

#define TREE_DEFINITION "(number BIGSERIAL PRIMARY KEY, node BYTEA NOT NULL)"

/* For one transaction. A damaged node fails that. */
typedef struct entry_tree {
    store *kept;
    char name[64]; /* Of its SQL table. Set these two, and leave the rest zero. */
    bool is_damaged;
    id_map nodes; /* That have been read. */
} entry_tree;

void tree_release(entry_tree *tree);

uint64_t tree_count_below(entry_tree *tree, cursor bound);
/* Appends, as blobs, the entries that have from `first` to `end` - 1 below them. */
void tree_list(entry_tree *tree, uint64_t first, uint64_t end, buffer *entries);

typedef struct tree_change {
    cursor entry;
    bool adds; /* Or else removes. */
} tree_change;

/* Sorts them. No two may have one entry. */
void tree_apply(entry_tree *tree, tree_change *changes, uint32_t count);
