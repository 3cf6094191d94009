/* The files of a log in memory, read back as the next start would after a kill. */
#include "server/data/log_files.h"

#include "base/random.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xxhash.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define WORLD "a/world"
enum { INCARNATION = 7, STREAMS = 6, INTERVAL = 20, SLICES = 5, HEAD_BYTES = 16 };

typedef struct scene {
    char *folder, *paths[2];
    log_journal *files;
    log_service *log;
    log_link *link;
    uint64_t tails[STREAMS];
    uint64_t frames;
} scene;

static int set_up(void **state)
{
    scene *made = g_new0(scene, 1);
    made->folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    for (int index = 0; index < 2; index++)
        made->paths[index] = g_strdup_printf("%s/world.db-a%%2Fworld.log%d", made->folder, index);
    made->files = log_files_open(made->folder, WORLD);
    made->log = memory_log_create_with(made->files);
    made->link = made->log->open(made->log, (log_waker){0});
    made->link->log->enter(made->link, INCARNATION);
    *state = made;
    return 0;
}

static int tear_down(void **state)
{
    scene *ended = *state;
    ended->link->log->close(ended->link);
    ended->log->destroy(ended->log);
    log_files_close(ended->files);
    log_files_remove(ended->folder, WORLD);
    assert_int_equal(g_rmdir(ended->folder), 0);
    g_free(ended->paths[0]);
    g_free(ended->paths[1]);
    g_free(ended->folder);
    g_free(ended);
    return 0;
}

/* No two frames are alike, and a keyframe takes several. */
static void append(scene *world, uint32_t stream, uint32_t size)
{
    uint64_t number = ++world->tails[stream];
    uint64_t keyframe = number % INTERVAL == SLICES ? number - SLICES + 1 : 0;
    log_entry entry = {stream, 1, number, keyframe, LOG_ANY_MARK};
    put_u64(&entry.frame, ++world->frames);
    memset(buffer_room(&entry.frame, size), (int)number, size);
    entry.frame.count += size;
    world->link->log->append(world->link, &entry);
    log_news_list answers = {0};
    world->link->log->poll(world->link, &answers);
    assert_int_equal(answers.items[0].kind, NEWS_ACCEPTED);
    log_news_release(&answers);
}

/* Of all that a new reader would be shown. */
static uint64_t hash_of(log_service *log)
{
    log_link *link = log->open(log, (log_waker){0});
    link->log->enter(link, INCARNATION);
    for (uint32_t stream = 0; stream < STREAMS; stream++)
        link->log->follow(link, stream);
    log_news_list news = {0};
    link->log->poll(link, &news);
    uint64_t hash = 0;
    for (uint32_t index = 0; index < news.count; index++) {
        const log_news *each = &news.items[index];
        if (each->kind == NEWS_FRAME)
            hash = XXH3_64bits_withSeed(each->bytes->data, each->bytes->size,
                                        hash + each->number * STREAMS + each->stream);
    }
    log_news_release(&news);
    link->log->close(link);
    return hash;
}

typedef struct loading {
    log_files_verdict verdict;
    uint64_t hash;
    throng_error error;
} loading;

static loading load(const scene *world)
{
    loading result = {0};
    log_service *log = memory_log_create();
    result.verdict = log_files_load(world->folder, WORLD, log, &result.error);
    result.hash = hash_of(log);
    log->destroy(log);
    return result;
}

static void assert_kept(const scene *world)
{
    loading result = load(world);
    assert_int_equal(result.verdict, LOG_FILES_LOADED);
    assert_int_equal(result.hash, hash_of(world->log));
}

static void assert_verdict(const scene *world, log_files_verdict verdict, const char *cause)
{
    loading result = load(world);
    assert_int_equal(result.verdict, verdict);
    assert_non_null(strstr(result.error.message, cause));
}

static int64_t size_of(const char *path)
{
    GStatBuf facts;
    return g_stat(path, &facts) == 0 ? facts.st_size : 0;
}

static void put_back(const char *path, const char *bytes, size_t size)
{
    assert_true(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0600, NULL));
}

/* Returns the newer. Stream 1 has fallen silent, so the older ends with a copy of it. */
static int fill_both_files(scene *world)
{
    for (int count = 0; count < 2 * SLICES; count++)
        append(world, 1, 10);
    while (!size_of(world->paths[0]) || !size_of(world->paths[1]))
        append(world, 2, 3000);
    return size_of(world->paths[1]) < size_of(world->paths[0]);
}

static void the_files_hold_what_readers_are_shown_and_stay_small(void **state)
{
    scene *world = *state;
    assert_int_equal(load(world).verdict, LOG_FILES_ABSENT);
    uint64_t seed = 1;
    for (int step = 1; step <= 12000; step++) {
        seed = random_mix(seed + 1);
        /* Streams fall silent in turn, each for longer than a file lasts. */
        uint32_t stream = (step / 2000 + seed % 3) % STREAMS;
        if (seed >> 32 < UINT32_MAX / 500) {
            world->link->log->remove(world->link, stream, 1);
            world->tails[stream] = 0;
        } else {
            append(world, stream, (seed >> 8) % 3000);
        }
        if (step % 331 == 0)
            assert_kept(world);
        int64_t most_in_memory = (int64_t)STREAMS * (LOG_SPARE_FRAMES + INTERVAL + SLICES) * 1600;
        if (step % 10 == 0)
            assert_true(size_of(world->paths[0]) + size_of(world->paths[1]) < 5 * most_in_memory);
    }
    GStatBuf facts;
    assert_int_equal(g_stat(world->paths[0], &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
    assert_true(log_files_remove(world->folder, WORLD));
    assert_int_equal(load(world).verdict, LOG_FILES_ABSENT);
}

static void a_write_may_be_torn_anywhere(void **state)
{
    scene *world = *state;
    const char *newer = world->paths[fill_both_files(world)];
    uint64_t before = hash_of(world->log);
    append(world, 2, 10);
    assert_kept(world);
    /* Back through that frame, and the start of its file. */
    for (int64_t size = size_of(newer) - 1; size >= 0; size--) {
        assert_int_equal(truncate(newer, size), 0);
        loading result = load(world);
        assert_int_equal(result.verdict, LOG_FILES_LOADED);
        assert_int_equal(result.hash, before);
    }
    assert_int_equal(unlink(newer), 0);
    assert_int_equal(load(world).hash, before);
}

static void any_changed_byte_is_noticed(void **state)
{
    scene *world = *state;
    for (int count = 0; count < 2 * SLICES; count++)
        append(world, count % 2, 3);
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(world->paths[0], &bytes, &size, NULL));
    for (size_t index = 0; index < size; index++) {
        bytes[index] ^= 0x10;
        put_back(world->paths[0], bytes, size);
        assert_verdict(world, LOG_FILES_USELESS, "damaged");
        bytes[index] ^= 0x10;
    }
}

static void a_file_is_useless_without_all_of_the_one_before(void **state)
{
    scene *world = *state;
    const char *older = world->paths[1 - fill_both_files(world)];
    assert_int_equal(truncate(older, size_of(older) / 2), 0);
    assert_verdict(world, LOG_FILES_USELESS, "damaged");
    assert_int_equal(unlink(older), 0);
    assert_verdict(world, LOG_FILES_USELESS, "incomplete");
}

/* Changes a byte of the first record's body, and mends its checksum. */
static void forge_start(const char *path, size_t index)
{
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    bytes[HEAD_BYTES + index] ^= 2;
    cursor head = cursor_over(bytes, size);
    uint64_t checksum = XXH3_64bits(bytes + HEAD_BYTES, take_u32(&head));
    memcpy(bytes + HEAD_BYTES - sizeof checksum, &checksum, sizeof checksum);
    put_back(path, bytes, size);
}

static void another_release_is_refused_and_another_boot_discarded(void **state)
{
    scene *world = *state;
    append(world, 1, 10);
    forge_start(world->paths[0], 1);
    assert_verdict(world, LOG_FILES_REFUSED, "of version 3, and this release reads 1");
    forge_start(world->paths[0], 10);
    assert_verdict(world, LOG_FILES_USELESS, "before the machine last started");
}

static GString *complaints;

static void take_complaint(const char *text)
{
    g_string_append(complaints, text);
}

static void a_full_disk_is_reported_and_leaves_no_earlier_moment(void **state)
{
    scene *world = *state;
    fill_both_files(world);
    complaints = g_string_new(NULL);
    g_set_printerr_handler(take_complaint);
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    append(world, 2, 3000);
    append(world, 2, 3000);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_non_null(strstr(complaints->str, "cannot write"));
    assert_verdict(world, LOG_FILES_USELESS, "full disk");

    for (int tries = 0; tries < 1000 && !strstr(complaints->str, "on disk again"); tries++) {
        g_usleep(10000);
        append(world, 2, 10);
    }
    assert_kept(world);
    g_set_printerr_handler(NULL);
    g_string_free(complaints, TRUE);
}

int main(void)
{
#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_files_hold_what_readers_are_shown_and_stay_small),
        SCENE_TEST(a_write_may_be_torn_anywhere),
        SCENE_TEST(any_changed_byte_is_noticed),
        SCENE_TEST(a_file_is_useless_without_all_of_the_one_before),
        SCENE_TEST(another_release_is_refused_and_another_boot_discarded),
        SCENE_TEST(a_full_disk_is_reported_and_leaves_no_earlier_moment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
