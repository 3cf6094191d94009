/* The boards that a search has met, numbered in that order, and the moves between them. */
#pragma once

#include "base/memory.h"

#include <throng/puzzle.h>

typedef struct graph_node {
    uint32_t depth;      /* Moves from node 0, along the way by which it was met. */
    uint32_t first_edge; /* Its edges, once it is expanded, end at the next node's first. */
} graph_node;

typedef struct graph_edge {
    uint32_t node;
    throng_puzzle_move move;
} graph_edge;

/* All zeroes is an empty one. It keeps its memory from one search to the next. */
typedef struct graph {
    uint32_t word_count;
    ARRAY(graph_node) nodes;
    ARRAY(graph_edge) edges;
    ARRAY(uint64_t) words; /* Of each node's board. */
    ARRAY(uint32_t) slots; /* A hash table of node numbers plus one. */
    uint32_t expanded;     /* The nodes before this one have their edges. */
} graph;

/* Leaves only node 0. */
void graph_start(graph *boards, uint32_t word_count, const throng_puzzle_board *root);
void graph_free(graph *boards);

/* Returns the board's node, which is new if it equals the count of nodes before the call. */
uint32_t graph_add(graph *boards, const throng_puzzle_board *board, uint32_t depth);

static inline throng_puzzle_board graph_board(const graph *boards, uint32_t node)
{
    throng_puzzle_board board = {0};
    for (uint32_t word = 0; word < boards->word_count; word++)
        board.words[word] = boards->words.items[(size_t)node * boards->word_count + word];
    return board;
}

static inline const graph_edge *graph_edges_end(const graph *boards, uint32_t node)
{
    bool is_last = node + 1 == boards->expanded;
    return boards->edges.items +
           (is_last ? boards->edges.count : boards->nodes.items[node + 1].first_edge);
}

/* The node must be expanded. `edge` is a name to declare, which takes no parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_EDGE(edge, boards, node)                                                          \
    for (const graph_edge *edge = (boards)->edges.items + (boards)->nodes.items[node].first_edge,  \
                          *end_##edge = graph_edges_end(boards, node);                             \
         (edge) < end_##edge; (edge)++)
/* NOLINTEND(bugprone-macro-parentheses) */
