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
