/* A table has a layer for each number of pieces. Its method lays a layer out and fills it. */
#pragma once

#include "base/random.h"

#include <throng/puzzle.h>

enum { TABLE_MAX_PIECES = 64, TABLE_MAX_LENGTH = 254 };

typedef struct table_layer {
    bool complete;
    uint8_t *data; /* NULL if only the census was kept. */
    uint64_t bytes;
    bool mapped; /* The data lies in the table's file. */
    throng_puzzle_census census;
} table_layer;

/* In doubles, because a request may be far beyond 64 bits. */
typedef struct layer_plan {
    double positions;
    double bytes;
    double scratch_bytes; /* Needed only while it is built. */
} layer_plan;

typedef struct table_job table_job;

typedef struct table_method {
    /* Each layer is built from the one below, so none can be left out. */
    bool stacked;
    /* It cannot count without the layers' data. */
    bool needs_data;
    /* Entries in each byte of a layer. */
    uint32_t entries_per_byte;
    /* Makes what the method needs to number boards. Released with g_free. */
    void *(*create_index)(const throng_puzzle_setup *setup, throng_error *error);
    layer_plan (*plan)(const throng_puzzle_table *table, uint32_t pieces);
    /* Fills this layer's data and census. It may fill later layers of the job too. */
    bool (*build)(table_job *job, uint32_t pieces, throng_error *error);
    /* THRONG_PUZZLE_UNKNOWN for a board outside the table. */
    int32_t (*look_up)(const throng_puzzle_table *table, const throng_puzzle_board *board);
    int32_t (*entry_length)(const throng_puzzle_table *table, uint32_t pieces, uint64_t entry);
    /* Where an entry stands for several images of a board, gives one at random. */
    void (*entry_board)(const throng_puzzle_table *table, uint32_t pieces, uint64_t entry,
                        rng *random, throng_puzzle_board *board);
} table_method;

struct throng_puzzle_table {
    const throng_puzzle_kind *kind;
    const table_method *method;
    throng_puzzle_setup setup;
    void *index;
    void *mapping;
    uint64_t mapping_bytes;
    table_layer layers[TABLE_MAX_PIECES + 1];
};

/* One call of throng_puzzle_table_build. */
struct table_job {
    throng_puzzle_table *table;
    throng_puzzle_table_options options;
    uint32_t first_pieces, last_pieces;
    bool keeps_data;
    double bytes_done, bytes_in_hand, bytes_in_all; /* For the progress. */
};

extern const table_method lunar_table_method, fling_table_method, ranked_table_method;

/* A table with no layers. Returns NULL on failure. */
throng_puzzle_table *table_create(const throng_puzzle_kind *kind, const throng_puzzle_setup *setup,
                                  throng_error *error);

/* Whether the table has the data for a prepared set-up. */
bool table_covers(const throng_puzzle_table *table, const throng_puzzle_setup *setup);

/* Whether two prepared set-ups differ in nothing that matters but their number of pieces. */
bool table_same_family(const throng_puzzle_setup *first, const throng_puzzle_setup *second);

/* The entry_length of layers that hold a byte an entry: 0 if unsolvable, or else length + 1. */
int32_t table_byte_length(const throng_puzzle_table *table, uint32_t pieces, uint64_t entry);

/* Zeroed, or NULL after setting the error. Release with g_free. */
void *table_allocate(uint64_t bytes, throng_error *error);

/* Gives a layer zeroed data, if the job keeps any. */
bool table_allocate_layer(table_job *job, uint32_t pieces, throng_error *error);

/* Tells the caller how far the layer in hand has come. Call on the job's own thread. */
void table_report(const table_job *job, double fraction);
