#include "cluster/tables/tree.h"

#include "platform/store/batch.h"

#include <assert.h>

enum {
    ROOT = 1,
    MOST_HEIGHT = 32,
    /* PostgreSQL would move a node of over about 2,000 bytes out of its row. */
    LARGEST_NODE_BYTES = 1800,
    SPLIT_NODE_BYTES = 1300,
    LEAST_ITEMS_TO_SPLIT = 8,
    MOST_NODES_KEPT = 1024,
};

typedef struct tree_item {
    cursor entry;
    uint64_t child;
    uint64_t count; /* 1 in a leaf. */
} tree_item;

typedef ARRAY(tree_item) tree_items;

typedef struct tree_node {
    uint32_t height;
    tree_items items;
    uint8_t bytes[];
} tree_node;

/* Reading nodes ------------------------------------------------------------------------------- */

static void fail_as_damaged(entry_tree *tree)
{
    tree->is_damaged |= !store_has_failed(tree->kept);
    g_autofree char *cause =
        g_strdup_printf("%s is damaged; put the store back from a backup", tree->name);
    store_fail(tree->kept, cause);
}

static void free_node(tree_node *node)
{
    if (node)
        free(node->items.items);
    free(node);
}

static void take_node(void *user, store_rows *row)
{
    entry_tree *tree = user;
    cursor stored = store_blob(row, 1);
    tree_node *node = memory_new(1, sizeof *node + stored.left);
    cursor in = cursor_over(node->bytes, stored.left);
    take_bytes(&stored, node->bytes, in.left);
    node->height = take_count(&in, MOST_HEIGHT);
    while (in.left) {
        tree_item item = {.entry = take_blob(&in)};
        item.child = node->height ? take_varint(&in) : 0;
        item.count = node->height ? take_varint(&in) : 1;
        *ARRAY_PUSH(node->items) = item;
    }
    if (in.failed || (node->height && !node->items.count))
        fail_as_damaged(tree);
    uint64_t number = store_integer(row, 0);
    free_node(id_map_get(&tree->nodes, number));
    id_map_put(&tree->nodes, number, node);
}

static void read_nodes(entry_tree *tree, const uint64_t *numbers, uint32_t count)
{
    g_autofree char *head =
        g_strdup_printf("SELECT number, node FROM %s WHERE number IN (", tree->name);
    sql_batch batch;
    batch_begin(&batch, tree->kept, (sql_pattern){head, "?", ", ", ")"});
    batch.take = take_node;
    batch.user = tree;
    for (uint32_t index = 0; index < count; index++)
        batch_add(&batch, sql_integer((int64_t)numbers[index]));
    batch_end(&batch);
}

/* With `parent` NULL, the root. One that cannot be read is an empty leaf. */
static const tree_node *get_node(entry_tree *tree, const tree_node *parent, uint64_t number)
{
    static const tree_node empty;
    if (number && !id_map_get(&tree->nodes, number))
        read_nodes(tree, &number, 1);
    const tree_node *node = id_map_get(&tree->nodes, number);
    if (parent && (!node || node->height + 1 != parent->height))
        fail_as_damaged(tree);
    return node && !store_has_failed(tree->kept) ? node : &empty;
}

void tree_release(entry_tree *tree)
{
    for (uint32_t slot = 0; slot < tree->nodes.capacity; slot++) {
        if (tree->nodes.entries[slot].key)
            free_node(tree->nodes.entries[slot].value);
    }
    free(tree->nodes.entries);
    tree->nodes = (id_map){0};
}

/* Queries ------------------------------------------------------------------------------------- */

uint64_t tree_count_below(entry_tree *tree, cursor bound)
{
    if (tree->nodes.count > MOST_NODES_KEPT)
        tree_release(tree);
    uint64_t below = 0;
    const tree_node *node = get_node(tree, NULL, ROOT);
    while (node->height) {
        const tree_item *item = node->items.items;
        const tree_item *last = item + node->items.count - 1;
        for (; item < last && entry_compare(item[1].entry, bound) <= 0; item++)
            below += item->count;
        node = get_node(tree, node, item->child);
    }
    for (uint32_t index = 0; index < node->items.count; index++)
        below += entry_compare(node->items.items[index].entry, bound) < 0;
    return below;
}

static void list_within(entry_tree *tree, const tree_node *node, uint64_t below, uint64_t first,
                        uint64_t end, buffer *entries)
{
    for (uint32_t index = 0; index < node->items.count && below < end; index++) {
        const tree_item *item = &node->items.items[index];
        if (below + item->count > first && node->height)
            list_within(tree, get_node(tree, node, item->child), below, first, end, entries);
        else if (below + item->count > first)
            put_blob(entries, item->entry.at, item->entry.left);
        below += item->count;
    }
}

void tree_list(entry_tree *tree, uint64_t first, uint64_t end, buffer *entries)
{
    if (first < end)
        list_within(tree, get_node(tree, NULL, ROOT), 0, first, end, entries);
}

/* Changes ------------------------------------------------------------------------------------- */

typedef struct tree_writer {
    entry_tree *tree;
    sql_batch puts, removals;
    uint64_t last_number;
    GStringChunk *entries; /* The least of each new node. */
    buffer bytes;
} tree_writer;

typedef struct change_span {
    const tree_change *first, *end;
} change_span;

/* Gives its item for its parent. */
static tree_item put_node(tree_writer *writer, uint64_t number, uint32_t height,
                          const tree_item *items, uint32_t count)
{
    buffer *out = &writer->bytes;
    out->count = 0;
    put_u8(out, height);
    tree_item made = {.child = number};
    for (uint32_t index = 0; index < count; index++) {
        put_blob(out, items[index].entry.at, items[index].entry.left);
        if (height) {
            put_varint(out, items[index].child);
            put_varint(out, items[index].count);
        }
        made.count += items[index].count;
    }
    batch_add(&writer->puts, sql_integer((int64_t)number));
    batch_add(&writer->puts, sql_blob(out->items, out->count));
    return made;
}

static uint32_t count_pieces(uint32_t height, const tree_items *items)
{
    size_t bytes = 0;
    for (uint32_t index = 0; index < items->count; index++)
        bytes += items->items[index].entry.left + (height ? 7 : 1);
    if (bytes <= LARGEST_NODE_BYTES || items->count < LEAST_ITEMS_TO_SPLIT)
        return 1;
    return MIN(bytes / SPLIT_NODE_BYTES + 1, items->count / (LEAST_ITEMS_TO_SPLIT / 2));
}

/* Writes the items as the node that `old` stands for, and as more if need be. */
static void put_pieces(tree_writer *writer, const tree_item *old, uint32_t height,
                       const tree_items *items, tree_items *parent)
{
    assert(items->items);
    uint64_t pieces = count_pieces(height, items);
    for (uint64_t piece = 0; piece < pieces; piece++) {
        uint32_t first = piece * items->count / pieces;
        uint32_t end = (piece + 1) * items->count / pieces;
        tree_item made = put_node(writer, piece ? ++writer->last_number : old->child, height,
                                  items->items + first, end - first);
        made.entry = piece ? items->items[first].entry : old->entry;
        if (piece)
            made.entry.at = (const uint8_t *)g_string_chunk_insert_len(
                writer->entries, (const char *)made.entry.at, (gssize)made.entry.left);
        *ARRAY_PUSH(*parent) = made;
    }
}

static void change_leaf(const tree_node *leaf, change_span changes, tree_items *result)
{
    const tree_change *change = changes.first;
    for (uint32_t index = 0; index < leaf->items.count || change < changes.end;) {
        int order = index == leaf->items.count ? 1
                    : change == changes.end
                        ? -1
                        : entry_compare(leaf->items.items[index].entry, change->entry);
        if (order < 0)
            *ARRAY_PUSH(*result) = leaf->items.items[index];
        else if (change->adds)
            *ARRAY_PUSH(*result) = (tree_item){.entry = change->entry, .count = 1};
        index += order <= 0;
        change += order >= 0;
    }
}

/* Takes from the rest those that are for this child. */
static change_span take_share(const tree_node *node, uint32_t child, change_span *rest)
{
    change_span share = {rest->first, rest->end};
    if (child + 1 < node->items.count) {
        cursor next = node->items.items[child + 1].entry;
        for (share.end = rest->first; share.end < rest->end; share.end++) {
            if (entry_compare(share.end->entry, next) >= 0)
                break;
        }
    }
    rest->first = share.end;
    return share;
}

static void read_changed_children(entry_tree *tree, const tree_node *node, change_span changes)
{
    ARRAY(uint64_t) numbers = {0};
    for (uint32_t index = 0; index < node->items.count; index++) {
        change_span share = take_share(node, index, &changes);
        if (share.first < share.end)
            *ARRAY_PUSH(numbers) = node->items.items[index].child;
    }
    read_nodes(tree, numbers.items, numbers.count);
    free(numbers.items);
}

/* Gives the items that the node now has. It keeps only the nodes along its way in memory. */
static tree_items change_node(tree_writer *writer, const tree_node *node, change_span changes)
{
    entry_tree *tree = writer->tree;
    tree_items result = {0};
    if (!node->height) {
        change_leaf(node, changes, &result);
        return result;
    }
    read_changed_children(tree, node, changes);
    for (uint32_t index = 0; index < node->items.count; index++) {
        const tree_item *item = &node->items.items[index];
        change_span share = take_share(node, index, &changes);
        if (share.first == share.end) {
            *ARRAY_PUSH(result) = *item;
            continue;
        }
        tree_items items = change_node(writer, get_node(tree, node, item->child), share);
        if (items.count)
            put_pieces(writer, item, node->height - 1, &items, &result);
        else
            batch_add(&writer->removals, sql_integer((int64_t)item->child));
        free(items.items);
        if (store_has_failed(tree->kept))
            break;
        free_node(id_map_get(&tree->nodes, item->child));
        id_map_remove(&tree->nodes, item->child);
    }
    return result;
}

static void change_root(tree_writer *writer, change_span changes)
{
    const tree_node *root = get_node(writer->tree, NULL, ROOT);
    tree_items items = change_node(writer, root, changes);
    uint32_t height = items.count ? root->height : 0;
    for (; count_pieces(height, &items) > 1; height++) {
        tree_items above = {0};
        put_pieces(writer, &(tree_item){.child = ++writer->last_number}, height, &items, &above);
        free(items.items);
        items = above;
    }
    put_node(writer, ROOT, height, items.items, items.count);
    free(items.items);
}

static int compare_changes(const void *first, const void *second)
{
    return entry_compare(((const tree_change *)first)->entry, ((const tree_change *)second)->entry);
}

void tree_apply(entry_tree *tree, tree_change *changes, uint32_t count)
{
    if (!count)
        return;
    qsort(changes, count, sizeof *changes, compare_changes);
    g_autofree char *last = g_strdup_printf("SELECT max(number) FROM %s", tree->name);
    g_autofree char *put = g_strdup_printf("INSERT INTO %s VALUES ", tree->name);
    g_autofree char *removal = g_strdup_printf("DELETE FROM %s WHERE number IN (", tree->name);
    store_rows *row = STORE_QUERY(tree->kept, last);
    uint64_t last_number = store_next(row) ? store_integer(row, 0) : 0;
    tree_writer writer = {
        .tree = tree, .last_number = MAX(last_number, ROOT), .entries = g_string_chunk_new(4096)};
    batch_begin(&writer.puts, tree->kept,
                (sql_pattern){put, "(?, ?)", ", ",
                              " ON CONFLICT (number) DO UPDATE SET node = excluded.node"});
    batch_begin(&writer.removals, tree->kept, (sql_pattern){removal, "?", ", ", ")"});
    change_root(&writer, (change_span){changes, changes + count});
    batch_end(&writer.puts);
    batch_end(&writer.removals);
    g_string_chunk_free(writer.entries);
    free(writer.bytes.items);
    tree_release(tree);
}
