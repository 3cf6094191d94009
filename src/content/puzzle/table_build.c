/* Building a table: see that it fits, then fill and save one layer after another. */
#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "content/puzzle/kind.h"
#include "content/puzzle/table_file.h"

#include <glib.h>
#include <unistd.h>

static bool accepts(const throng_puzzle_table *table, uint32_t pieces)
{
    throng_puzzle_setup setup = table->setup;
    setup.pieces = pieces;
    return kind_prepare(table->kind, &setup, NULL);
}

static void choose_layers(table_job *job)
{
    const throng_puzzle_table *table = job->table;
    bool every = job->options.every_piece_count;
    job->first_pieces = table->setup.pieces;
    job->last_pieces = table->setup.pieces;
    while ((every || table->method->stacked) && job->first_pieces > 1 &&
           accepts(table, job->first_pieces - 1))
        job->first_pieces--;
    while (every && job->last_pieces < TABLE_MAX_PIECES && accepts(table, job->last_pieces + 1))
        job->last_pieces++;
}

static double memory_limit_bytes(const table_job *job)
{
    if (job->options.memory_limit_mb)
        return job->options.memory_limit_mb * 1e6;
    return 0.75 * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static char *size_text(double bytes)
{
    return bytes < 1e18 ? g_format_size((uint64_t)bytes) : g_strdup_printf("%.0f EB", bytes / 1e18);
}

static bool refuse_size(const char *what, double needed, double allowed, throng_error *error)
{
    g_autofree char *needed_text = size_text(needed);
    g_autofree char *allowed_text = size_text(allowed);
    return error_set(
        error, THRONG_NO_MEMORY,
        "this table needs %s of %s and may use %s; ask for fewer pieces, or allow more",
        needed_text, what, allowed_text);
}

static bool check_fit(table_job *job, throng_error *error)
{
    double scratch_bytes = 0;
    for (uint32_t pieces = job->first_pieces; pieces <= job->last_pieces; pieces++) {
        layer_plan plan = job->table->method->plan(job->table, pieces);
        job->bytes_in_all += plan.bytes;
        scratch_bytes = MAX(scratch_bytes, plan.scratch_bytes);
    }
    double needed = scratch_bytes + (job->keeps_data ? job->bytes_in_all : 0);
    double allowed = memory_limit_bytes(job);
    return needed <= allowed || refuse_size("memory", needed, allowed, error);
}

static bool check_disk(const table_job *job, const table_file *file, throng_error *error)
{
    double needed = 0;
    for (uint32_t pieces = job->first_pieces; pieces <= job->last_pieces; pieces++) {
        if (!job->table->layers[pieces].complete)
            needed += job->table->method->plan(job->table, pieces).bytes;
    }
    double allowed = table_file_free_bytes(file);
    return needed <= allowed || refuse_size("disk", needed, allowed, error);
}

static bool build_layers(table_job *job, table_file *file, throng_error *error)
{
    throng_puzzle_table *table = job->table;
    for (uint32_t pieces = job->first_pieces; pieces <= job->last_pieces; pieces++) {
        table_layer *layer = &table->layers[pieces];
        layer_plan plan = table->method->plan(table, pieces);
        job->bytes_in_hand = plan.bytes;
        if (!layer->complete && !table->method->build(job, pieces, error))
            return false;
        layer->complete = true;
        if (!layer->mapped) {
            layer->census.positions = (uint64_t)plan.positions;
            for (uint32_t index = 0; index < TABLE_MAX_LENGTH; index++)
                layer->census.solvable += layer->census.by_length[index];
            if (file && !table_file_append(file, table, pieces, error))
                return false;
        }
        table_report(job, 1);
        job->bytes_done += plan.bytes;
    }
    return true;
}

static bool run_job(table_job *job, throng_error *error)
{
    choose_layers(job);
    if (!check_fit(job, error))
        return false;
    if (!job->options.path)
        return build_layers(job, NULL, error);
    table_file file;
    bool built = table_file_resume(&file, job->options.path, job->table, error) &&
                 check_disk(job, &file, error) && build_layers(job, &file, error);
    table_file_close(&file);
    return built;
}

throng_puzzle_table *throng_puzzle_table_build(const throng_puzzle_kind *kind,
                                               const throng_puzzle_table_options *options,
                                               throng_error *error)
{
    table_job job = {0};
    if (!kind_check(kind, error) || !options_copy(&job.options, sizeof job.options, options, error))
        return NULL;
    job.options.threads = parallel_threads(job.options.threads);
    job.options.setup.min_length = 0;
    job.options.setup.max_length = 0;
    if (!kind_prepare(kind, &job.options.setup, error))
        return NULL;
    job.table = table_create(kind, &job.options.setup, error);
    if (!job.table)
        return NULL;
    job.keeps_data = !job.options.counts_only || job.options.path || job.table->method->needs_data;
    if (run_job(&job, error))
        return job.table;
    throng_puzzle_table_destroy(job.table);
    return NULL;
}
