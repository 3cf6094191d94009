/* One layer, by searching only its solvable boards. */
#include "content/puzzle/lunar/build.h"
#include "content/puzzle/lunar/frontier.h"

#include <glib.h>

double lunar_sparse_scratch_bytes(double entries)
{
    /* Two successive frontiers hold under half of the entries, at eight bytes each. */
    return entries * (1.0 / 8 + 4);
}

bool lunar_build_sparse(table_job *job, uint32_t pins, throng_error *error)
{
    enum { LINE_WORDS = 16 }; /* No two homes share a cache line. */
    const lunar_index *index = job->table->index;
    uint64_t words_per_home = lunar_index_stride(index, pins - 1) / 32 + 1 + LINE_WORDS;
    g_autofree uint32_t *seen =
        table_allocate(index->home_count * words_per_home * sizeof *seen, error);
    if (!seen || !table_allocate_layer(job, pins, error))
        return false;
    frontier_options options = {.job = job, .pins = pins};
    for (uint32_t home = 0; home < index->home_count; home++)
        options.seen[home] = seen + home * words_per_home;
    frontier *search = frontier_create(&options, 0);
    bool is_built = frontier_exhaust(search, error);
    frontier_destroy(search);
    return is_built;
}
