/* The same random requests go to the memory log and to Redis, and everyone must hear the same. */
#include "cluster/log/memory_log.h"
#include "scene.h"

enum { STREAMS = 3, STEPS = 400 };
enum { WRITER, READER, OTHER_READER, PARTIES };

typedef struct random_step {
    int kind, reader;
    log_entry entry;
    bool knows_mark;
} random_step;

static int seed_count;

static party *party_at(const log_scene *scene, int index)
{
    return scene->parties->pdata[index];
}

/* Most entries are nearly right, so that streams grow. */
static random_step choose_step(GRand *random, const log_scene *memory)
{
    random_step step = {g_rand_int_range(random, 0, 100), g_rand_int_range(random, READER, PARTIES),
                        .entry.stream = g_rand_int_range(random, 0, STREAMS),
                        .knows_mark = g_rand_boolean(random)};
    log_entry *entry = &step.entry;
    memory_log_look(party_at(memory, WRITER)->link, entry->stream, &entry->epoch, &entry->number);
    int epoch_slip = g_rand_int_range(random, 0, step.kind < 70 ? 16 : 3);
    int number_slip = g_rand_int_range(random, 0, 16);
    entry->epoch = MAX(entry->epoch + (epoch_slip == 0), 1 + (epoch_slip == 1)) - (epoch_slip == 1);
    entry->number += entry->number ? 1 : g_rand_int_range(random, 2, 200);
    entry->number += (number_slip == 0) - (number_slip == 1);
    uint64_t length = g_rand_int_range(random, 0, 16);
    entry->keyframe = length < 4 && length < entry->number ? entry->number - length : 0;
    entry->opens = g_rand_int_range(random, 0, 4) ? 0 : LOG_ANY_MARK;
    return step;
}

static void take_step(log_scene *scene, random_step step)
{
    party *writer = party_at(scene, WRITER);
    log_link *reader = party_at(scene, step.reader)->link;
    uint32_t stream = step.entry.stream;
    step.entry.opens = step.knows_mark ? writer->mark : step.entry.opens;
    if (step.kind < 70)
        party_append(writer, step.entry);
    else if (step.kind < 78)
        reader->log->take_over(reader, stream, step.entry.epoch);
    else if (step.kind < 83)
        reader->log->follow(reader, stream);
    else if (step.kind < 87)
        reader->log->unfollow(reader, stream);
    else if (step.kind < 91)
        reader->log->peek(reader, stream);
    else if (step.kind < 93)
        writer->link->log->remove(writer->link, stream, step.entry.epoch);
    else if (step.kind < 94)
        scene_lose(scene, stream);
    else if (step.kind < 96)
        reader->log->listen(reader, stream);
    else
        party_push(writer, stream, "news");
    scene_settle(scene);
}

static void compare_one_seed(test_servers *servers, int seed)
{
    print_message("seed %d\n", seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    void *begun = servers;
    scene_begin(&begun);
    log_scene *redis = begun;
    log_scene *memory = scene_open(NULL);
    for (int index = 0; index < PARTIES; index++) {
        party_join(memory);
        party_join(redis);
    }
    scene_settle(redis);
    for (int count = 0; count < STEPS; count++) {
        random_step step = choose_step(random, memory);
        take_step(memory, step);
        take_step(redis, step);
        for (int index = 0; index < PARTIES; index++) {
            party *model = party_at(memory, index);
            party_hear(model);
            party_expect(party_at(redis, index), model->heard->str);
            g_string_truncate(model->heard, 0);
        }
    }
    scene_close(memory);
    scene_close(redis);
}

static void redis_does_as_the_memory_log_does(void **state)
{
    for (int seed = 1; seed <= seed_count; seed++)
        compare_one_seed(*state, seed);
}

int run_comparison(int servers, int seeds)
{
    seed_count = seeds;
    const struct CMUnitTest tests[] = {cmocka_unit_test(redis_does_as_the_memory_log_does)};
    return scene_run("comparison", servers, tests, COUNT_OF(tests));
}
