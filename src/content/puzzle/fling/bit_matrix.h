/* A matrix of bits, row by row. Each row is padded with zeroes to whole words. */
#pragma once

#include <stdint.h>

typedef struct bit_matrix {
    uint64_t *words;
    uint64_t rows, row_words;
} bit_matrix;

static inline uint64_t bit_matrix_words(uint64_t bits)
{
    return (bits + 63) / 64;
}

static inline uint64_t *bit_matrix_row(bit_matrix matrix, uint64_t row)
{
    return matrix.words + row * matrix.row_words;
}

/* Makes each the other's transpose by adding to it the other's bits, and returns how many bits they
   then hold together. They may be one matrix, whose bits count once. */
uint64_t bit_matrix_merge_transposes(bit_matrix tall, bit_matrix wide, uint32_t threads);

enum { BIT_MATRIX_NO_ROW = INT32_MAX };

/* Copies bits between two matrices, reordering the columns as well as the rows. That can be done a
   tile at a time because the source is read through its transpose, where columns are rows. */
typedef struct bit_gather {
    bit_matrix into;
    const uint64_t *mask;        /* The columns of `into` to set. The others keep their bits. */
    bit_matrix transposed;       /* The source. */
    const uint32_t *source_rows; /* For each column of `into`, its row in `transposed`. */
    uint64_t source_columns;
    /* For each column of `transposed`, its row in `into` or BIT_MATRIX_NO_ROW. NULL keeps the
     * order. */
    const uint32_t *into_rows;
} bit_gather;

void bit_matrix_gather(const bit_gather *work, uint32_t threads);
