#include "content/puzzle/rising.h"

#include "base/clock.h"
#include "base/progress.h"
#include "content/puzzle/report_json.h"

#include <glib.h>

typedef struct gathering {
    const throng_puzzle_kind *kind;
    GPtrArray *puzzles;
    uint32_t wanted;
    progress bar;
} gathering;

static void gather(void *context, const throng_puzzle_report *report)
{
    gathering *all = context;
    g_ptr_array_add(all->puzzles, report_json_puzzle(all->kind, report));
    progress_show(&all->bar, (double)all->puzzles->len / all->wanted);
}

static int by_difficulty(const void *left, const void *right)
{
    double first = json_number_value(json_object_get(*(json_t *const *)left, "difficulty"));
    double second = json_number_value(json_object_get(*(json_t *const *)right, "difficulty"));
    return (first > second) - (first < second);
}

throng_puzzle_outcome rising_generate(const throng_puzzle_kind *kind,
                                      throng_puzzle_generate_options options, json_t *pack,
                                      throng_error *error)
{
    g_autoptr(GPtrArray) puzzles = g_ptr_array_new();
    gathering all = {
        .kind = kind, .puzzles = puzzles, .wanted = options.count, .bar = {.label = "generating"}};
    options.found = gather;
    options.context = &all;
    int64_t end_ms = (int64_t)(clock_monotonic_us() / 1000) + options.time_limit_ms;
    uint32_t longest = options.setup.max_length;
    throng_puzzle_outcome outcome = THRONG_PUZZLE_COMPLETE;
    for (uint32_t length = options.setup.min_length; length <= longest; length++) {
        options.count = (all.wanted - puzzles->len) / (longest - length + 1);
        if (options.count == 0)
            continue;
        options.setup.min_length = length;
        options.setup.max_length = length;
        options.time_limit_ms = MAX(1, end_ms - (int64_t)(clock_monotonic_us() / 1000));
        outcome = throng_puzzle_generate(kind, &options, error);
        if (outcome == THRONG_PUZZLE_REFUSED || outcome == THRONG_PUZZLE_TIMED_OUT)
            break;
    }
    progress_clear(&all.bar);
    g_ptr_array_sort(puzzles, by_difficulty); /* Stable, so the shorter of two equals is first. */
    for (uint32_t index = 0; index < puzzles->len; index++)
        json_array_append_new(pack, puzzles->pdata[index]);
    return outcome;
}
