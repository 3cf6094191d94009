#include "quake/protocol/adaptive.h"

enum { SYMBOLS = 256, NODES = 2 * SYMBOLS + 1, ESCAPE = 0, NONE = -1 };

typedef struct tree_node {
    uint32_t weight;
    int16_t parent, children[2]; /* A leaf has no children. */
    int16_t rank;
    uint8_t symbol;
} tree_node;

typedef struct code_tree {
    tree_node nodes[NODES];
    int16_t by_rank[NODES];  /* Heaviest first. */
    int16_t leaves[SYMBOLS]; /* ESCAPE for a symbol not yet seen. */
    int16_t count;
} code_tree;

static void plant(code_tree *tree)
{
    *tree = (code_tree){.nodes = {{.parent = NONE, .children = {NONE, NONE}}}, .count = 1};
}

static int side_of(const code_tree *tree, int node)
{
    return tree->nodes[tree->nodes[node].parent].children[1] == node;
}

static void set_rank(code_tree *tree, int node, int rank)
{
    tree->nodes[node].rank = rank;
    tree->by_rank[rank] = node;
}

static void trade_ranks(code_tree *tree, int first, int second)
{
    int rank = tree->nodes[first].rank;
    set_rank(tree, first, tree->nodes[second].rank);
    set_rank(tree, second, rank);
}

static void hang(code_tree *tree, int node, int parent, int side)
{
    tree->nodes[node].parent = parent;
    if (parent != NONE)
        tree->nodes[parent].children[side] = node;
}

static void trade_places(code_tree *tree, int first, int second)
{
    int first_parent = tree->nodes[first].parent;
    int first_side = side_of(tree, first);
    int second_side = side_of(tree, second);
    hang(tree, first, tree->nodes[second].parent, second_side);
    hang(tree, second, first_parent, first_side);
}

/* Each node on the way to the root first moves ahead of all others of its weight. */
static void add_weight(code_tree *tree, int node)
{
    if (node == NONE)
        return;
    tree_node *own = &tree->nodes[node];
    int rank = own->rank;
    while (rank > 0 && tree->nodes[tree->by_rank[rank - 1]].weight == own->weight)
        rank--;
    int leader = tree->by_rank[rank];
    if (leader != node && leader != own->parent)
        trade_places(tree, node, leader);
    trade_ranks(tree, node, leader);
    own->weight++;
    add_weight(tree, own->parent);
    if (own->parent != NONE && tree->nodes[own->parent].rank == own->rank + 1)
        trade_ranks(tree, node, own->parent);
}

static void learn(code_tree *tree, uint8_t symbol)
{
    if (tree->leaves[symbol] != ESCAPE) {
        add_weight(tree, tree->leaves[symbol]);
        return;
    }
    int fork = tree->count++;
    int leaf = tree->count++;
    int above = tree->nodes[ESCAPE].parent;
    tree->nodes[fork] = (tree_node){.weight = 1};
    tree->nodes[leaf] = (tree_node){.weight = 1, .children = {NONE, NONE}, .symbol = symbol};
    tree->leaves[symbol] = leaf;
    hang(tree, fork, above, above == NONE ? 0 : side_of(tree, ESCAPE));
    hang(tree, ESCAPE, fork, 0);
    hang(tree, leaf, fork, 1);
    set_rank(tree, fork, tree->count - 3);
    set_rank(tree, leaf, tree->count - 2);
    set_rank(tree, ESCAPE, tree->count - 1);
    add_weight(tree, above);
}

static void put_bit(buffer *out, uint32_t *written, int bit)
{
    if (*written % 8 == 0)
        put_u8(out, 0);
    out->items[out->count - 1] |= bit << *written % 8;
    ++*written;
}

static void put_path(buffer *out, uint32_t *written, const code_tree *tree, int node)
{
    if (tree->nodes[node].parent == NONE)
        return;
    put_path(out, written, tree, tree->nodes[node].parent);
    put_bit(out, written, side_of(tree, node));
}

void q3_adaptive_pack(buffer *out, const char *text)
{
    code_tree tree;
    plant(&tree);
    put_u16(out, __builtin_bswap16(strlen(text)));
    uint32_t written = 0;
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        put_path(out, &written, &tree, tree.leaves[*at]);
        for (int bit = 7; tree.leaves[*at] == ESCAPE && bit >= 0; bit--)
            put_bit(out, &written, *at >> bit & 1);
        learn(&tree, *at);
    }
}

static int take_bit(cursor *in, uint32_t *read)
{
    uint32_t place = (*read)++;
    return place / 8 < in->left ? in->at[place / 8] >> place % 8 & 1 : cursor_fail(in);
}

bool q3_adaptive_unpack(cursor packed, char *text, size_t capacity)
{
    code_tree tree;
    plant(&tree);
    size_t length = __builtin_bswap16(take_u16(&packed));
    if (length >= capacity)
        return false;
    uint32_t read = 0;
    for (size_t index = 0; index < length && !packed.failed; index++) {
        int node = tree.by_rank[0];
        while (tree.nodes[node].children[0] != NONE)
            node = tree.nodes[node].children[take_bit(&packed, &read)];
        uint8_t symbol = tree.nodes[node].symbol;
        for (int bit = 0; node == ESCAPE && bit < 8; bit++)
            symbol = symbol << 1 | take_bit(&packed, &read);
        text[index] = (char)symbol;
        learn(&tree, symbol);
    }
    text[length] = 0;
    return !packed.failed;
}
