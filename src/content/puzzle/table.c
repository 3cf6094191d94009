/* The life of a table. */
#include "content/puzzle/table.h"

#include "base/error.h"
#include "content/puzzle/kind.h"

#include <glib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static const table_method *find_method(const throng_puzzle_kind *kind)
{
    if (kind == &lunar_kind)
        return &lunar_table_method;
    if (kind == &fling_kind)
        return &fling_table_method;
    return kind->rank ? &ranked_table_method : NULL;
}

throng_puzzle_table *table_create(const throng_puzzle_kind *kind, const throng_puzzle_setup *setup,
                                  throng_error *error)
{
    const table_method *method = find_method(kind);
    if (!method) {
        error_set(error, THRONG_INVALID, "%s has no tables, because it does not rank its boards",
                  kind->name);
        return NULL;
    }
    if (setup->pieces > TABLE_MAX_PIECES) {
        error_set(error, THRONG_INVALID, "the number of pieces is %u; a table takes up to %d",
                  setup->pieces, TABLE_MAX_PIECES);
        return NULL;
    }
    void *index = method->create_index ? method->create_index(setup, error) : NULL;
    if (method->create_index && !index)
        return NULL;
    throng_puzzle_table *table = g_new0(throng_puzzle_table, 1);
    table->kind = kind;
    table->method = method;
    table->setup = *setup;
    table->index = index;
    return table;
}

void throng_puzzle_table_destroy(throng_puzzle_table *table)
{
    if (!table)
        return;
    for (uint32_t pieces = 0; pieces <= TABLE_MAX_PIECES; pieces++) {
        if (!table->layers[pieces].mapped)
            g_free(table->layers[pieces].data);
    }
    if (table->mapping)
        munmap(table->mapping, table->mapping_bytes);
    g_free(table->index);
    g_free(table);
}

const throng_puzzle_census *throng_puzzle_table_census(const throng_puzzle_table *table,
                                                       uint32_t pieces)
{
    if (pieces > TABLE_MAX_PIECES || !table->layers[pieces].complete)
        return NULL;
    return &table->layers[pieces].census;
}

bool table_same_family(const throng_puzzle_setup *first, const throng_puzzle_setup *second)
{
    return first->side == second->side && first->marked == second->marked &&
           first->target == second->target;
}

bool table_covers(const throng_puzzle_table *table, const throng_puzzle_setup *setup)
{
    return table_same_family(&table->setup, setup) && setup->pieces <= TABLE_MAX_PIECES &&
           table->layers[setup->pieces].data;
}

int32_t table_byte_length(const throng_puzzle_table *table, uint32_t pieces, uint64_t entry)
{
    _Static_assert(THRONG_PUZZLE_UNSOLVABLE == -1, "a zero byte must mean unsolvable");
    return table->layers[pieces].data[entry] - 1;
}

void *table_allocate(uint64_t bytes, throng_error *error)
{
    uint8_t *memory = g_try_malloc0(MAX(bytes, 1));
    if (!memory) {
        error_set(error, THRONG_NO_MEMORY, "the system refused %.0f MB for the table", bytes / 1e6);
        return NULL;
    }
    /* Tables are read at random, so small pages would spend much of the time on TLB misses. */
    uint64_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (bytes >= skipped + HUGE_PAGE_BYTES)
        madvise(memory + skipped, bytes - skipped, MADV_HUGEPAGE);
    return memory;
}

bool table_allocate_layer(table_job *job, uint32_t pieces, throng_error *error)
{
    if (!job->keeps_data)
        return true;
    table_layer *layer = &job->table->layers[pieces];
    layer->bytes = (uint64_t)job->table->method->plan(job->table, pieces).bytes;
    layer->data = table_allocate(layer->bytes, error);
    return layer->data != NULL;
}

void table_report(const table_job *job, double fraction)
{
    if (job->options.progress)
        job->options.progress(job->options.context,
                              (job->bytes_done + fraction * job->bytes_in_hand) /
                                  job->bytes_in_all);
}
