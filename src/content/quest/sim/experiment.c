#include "content/quest/sim/experiment.h"

#include "base/parallel.h"

const char *const quest_measure_names[MEASURE_COUNT] = {
    "frustration", "completeness", "completion_seconds", "finished", "camps_defeated"};

/* Student's t at 97.5%. Past the table, the first terms of its expansion are within 0.3%. */
static double critical_t(uint32_t freedom)
{
    static const double table[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365};
    if (freedom < COUNT_OF(table))
        return table[freedom];
    return 1.96 + 2.3723 / freedom + 2.8225 / ((double)freedom * freedom);
}

typedef struct fraction {
    double sum, over;
} fraction;

static fraction fraction_of(const quest_tally *trial, quest_measure measure)
{
    const fraction all[MEASURE_COUNT] = {
        [MEASURE_FRUSTRATION] = {.sum = trial->frustration, .over = trial->players},
        [MEASURE_COMPLETENESS] = {.sum = trial->completeness, .over = trial->finished},
        [MEASURE_SECONDS] = {.sum = trial->seconds, .over = trial->finished},
        [MEASURE_FINISHED] = {.sum = trial->finished, .over = 1},
        [MEASURE_DEFEATED] = {.sum = trial->camps_defeated, .over = 1},
    };
    return all[measure];
}

/* The mean pools the players of all trials. Those of one trial affect each other, so the interval
   is that of a ratio of sums over trials. */
static quest_estimate estimate(const quest_tally *trials, uint32_t count, quest_measure measure)
{
    fraction total = {0};
    uint32_t informative = 0;
    for (uint32_t trial = 0; trial < count; trial++) {
        fraction part = fraction_of(&trials[trial], measure);
        total.sum += part.sum;
        total.over += part.over;
        informative += part.over > 0;
    }
    double mean = informative ? total.sum / total.over : NAN;
    if (informative < 2)
        return (quest_estimate){.mean = mean, .low = NAN, .high = NAN};
    double squares = 0;
    for (uint32_t trial = 0; trial < count; trial++) {
        fraction part = fraction_of(&trials[trial], measure);
        squares += pow(part.sum - mean * part.over, 2);
    }
    double error = sqrt(squares * informative / (informative - 1)) / total.over;
    double margin = critical_t(informative - 1) * error;
    double ceiling = measure <= MEASURE_COMPLETENESS ? 1 : INFINITY;
    return (quest_estimate){
        .mean = mean, .low = fmax(mean - margin, 0), .high = fmin(mean + margin, ceiling)};
}

quest_result quest_summarise(const quest_tally *trials, uint32_t count)
{
    quest_result result;
    for (quest_measure measure = 0; measure < MEASURE_COUNT; measure++)
        result.of[measure] = estimate(trials, count, measure);
    return result;
}

typedef struct job {
    const quest_condition *condition;
    uint32_t trial;
} job;

typedef struct batch {
    ARRAY(job) jobs;
    quest_tally *tallies; /* One for each job. */
    const quest_workers *workers;
} batch;

static void run_job(void *context, uint32_t worker, uint64_t index)
{
    batch *work = context;
    const job *own = &work->jobs.items[index];
    if (worker == 0 && work->workers->progress)
        work->workers->progress(work->workers->context, (double)index / work->jobs.count);
    work->tallies[index] = quest_run_trial(own->condition, own->trial, NULL, NULL);
}

void quest_experiment(const quest_condition *conditions, uint32_t count,
                      const quest_workers *workers, quest_result *results)
{
    batch work = {.workers = workers};
    for (uint32_t index = 0; index < count; index++) {
        for (uint32_t trial = 0; trial < conditions[index].trials; trial++)
            *ARRAY_PUSH(work.jobs) = (job){.condition = &conditions[index], .trial = trial};
    }
    work.tallies = memory_new(work.jobs.count, sizeof *work.tallies);
    parallel_run(parallel_threads(workers->threads), work.jobs.count, run_job, &work);
    const quest_tally *next = work.tallies;
    for (uint32_t index = 0; index < count; next += conditions[index++].trials)
        results[index] = quest_summarise(next, conditions[index].trials);
    free(work.jobs.items);
    free(work.tallies);
}

uint32_t quest_find_capacity(quest_condition condition, double limit, uint32_t most,
                             const quest_workers *workers)
{
    uint32_t under = 0;
    uint32_t over = 0; /* 0 until a population is over the limit; it doubles until then. */
    while (over ? over - under > MAX(1, under / 50) : under < most) {
        condition.players = over ? (under + over) / 2 : MIN(MAX(2 * under, 1), most);
        quest_result result;
        quest_experiment(&condition, 1, workers, &result);
        if (result.of[MEASURE_FRUSTRATION].mean <= limit)
            under = condition.players;
        else
            over = condition.players;
    }
    return under;
}
