/* Two ways to fill Lunar Lockout tables. Both work back from the goal, one length at a time. */
#pragma once

#include "content/puzzle/lunar/cube.h"
#include "content/puzzle/table.h"

/* Fills one layer by visiting its solvable boards alone: best where they are few. */
bool lunar_build_sparse(table_job *job, uint32_t pins, throng_error *error);
double lunar_sparse_scratch_bytes(double entries);

/* Fills all the job's layers of a 5 by 5 table at once, 256 boards an instruction. */
bool lunar_build_dense(table_job *job, throng_error *error);
double lunar_dense_scratch_bytes(const lunar_index *index);
