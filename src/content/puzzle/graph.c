#include "content/puzzle/graph.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOTS = 256 };

static inline uint32_t first_slot(const graph *boards, const uint64_t *words)
{
    uint64_t hash = words[0];
    for (uint32_t word = 1; word < boards->word_count; word++)
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 + words[word];
    return random_mix(hash) & (boards->slots.count - 1);
}

static inline const uint64_t *words_of(const graph *boards, uint32_t node)
{
    return boards->words.items + (size_t)node * boards->word_count;
}

static inline bool holds(const graph *boards, uint32_t node, const uint64_t *words)
{
    uint64_t differing = 0;
    for (uint32_t word = 0; word < boards->word_count; word++)
        differing |= words_of(boards, node)[word] ^ words[word];
    return differing == 0;
}

static void resize_slots(graph *boards, uint32_t count)
{
    ARRAY_RESERVE(boards->slots, count);
    boards->slots.count = count;
    memset(boards->slots.items, 0, count * sizeof *boards->slots.items);
    for (uint32_t node = 0; node < boards->nodes.count; node++) {
        uint32_t slot = first_slot(boards, words_of(boards, node));
        while (boards->slots.items[slot])
            slot = (slot + 1) & (count - 1);
        boards->slots.items[slot] = node + 1;
    }
}

void graph_start(graph *boards, uint32_t word_count, const throng_puzzle_board *root)
{
    boards->word_count = word_count;
    boards->nodes.count = 0;
    boards->edges.count = 0;
    boards->words.count = 0;
    boards->expanded = 0;
    ARRAY_RESERVE(boards->edges, 1);
    /* Most searches are small, and must not pay to clear the table of a large one. */
    resize_slots(boards, FIRST_SLOTS);
    graph_add(boards, root, 0);
}

void graph_free(graph *boards)
{
    free(boards->nodes.items);
    free(boards->edges.items);
    free(boards->words.items);
    free(boards->slots.items);
}

uint32_t graph_add(graph *boards, const throng_puzzle_board *board, uint32_t depth)
{
    uint32_t *slots = boards->slots.items;
    uint32_t slot = first_slot(boards, board->words);
    for (; slots[slot]; slot = (slot + 1) & (boards->slots.count - 1)) {
        if (holds(boards, slots[slot] - 1, board->words))
            return slots[slot] - 1;
    }
    uint32_t node = boards->nodes.count;
    slots[slot] = node + 1;
    *ARRAY_PUSH(boards->nodes) = (graph_node){.depth = depth};
    for (uint32_t word = 0; word < boards->word_count; word++)
        *ARRAY_PUSH(boards->words) = board->words[word];
    if (boards->nodes.count > boards->slots.count / 2)
        resize_slots(boards, boards->slots.count * 4);
    return node;
}
