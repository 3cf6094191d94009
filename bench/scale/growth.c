/* What must not follow the size of a world, each at a small size and a large one. Whole worlds run
   in one thread. Usage is `bench_growth FOLDER`, for a store of some gigabytes. */
#include "base/clock.h"
#include "schema.h"
#include "sim/stand.h"

#include <inttypes.h>
#include <malloc.h>

enum {
    INSTANCES = 10000,
    EXPLORERS = 100,
    TIMED_OPENINGS = 400,
    ENTITIES = 1000000,
    SPAWNS_A_TICK = 20000,
    SAVES = 5,
    AVATARS = 10000000,
};

/* What the next ticks are to do. */
static struct {
    const char *area;
    uint32_t explorers; /* Accounts below this open instances, one after another. */
    uint64_t wanted, opened;
    uint32_t unspawned, changing; /* The second is 1 more than the hundredth that is to change. */
} script;

static test_stand *begin(const char *settings, const throng_game *callbacks, store *kept)
{
    throng_error error;
    loaded_game *game = game_load_with("bench/scale/world", settings, callbacks, &error);
    if (!game || !kept)
        g_error("%s", game ? "cannot open a store" : error.message);
    return stand_create(&(stand_options){game, 1, .kept = kept});
}

static void end(test_stand *stand)
{
    const stand_options options = stand->options;
    stand_destroy(stand);
    store_close(options.kept);
    game_free((loaded_game *)options.game);
}

static uint64_t await_save(test_stand *stand)
{
    const keeper_status *status = keeper_get_status(stand_keeper(stand));
    for (uint64_t before = status->saves; status->saves == before;)
        stand_step(stand);
    return status->saved_bytes;
}

/* Instances ------------------------------------------------------------------------------------ */

static void count_opening(throng_world *world, const char *area, throng_id instance)
{
    (void)world;
    (void)instance;
    script.opened += area != NULL;
}

/* An explorer's `party` is that of the instance which it last asked for. */
static void explore(throng_world *world)
{
    SCALE_EACH_WALKER(world, walker)
    {
        throng_id here = throng_instance_party(world, throng_where(world, walker->id).instance);
        if (!script.wanted || here != scale_walker_party(walker) ||
            g_ascii_strtoull(throng_account(world, walker->id), NULL, 10) >= script.explorers)
            continue;
        script.wanted--;
        scale_walker_set_party(walker, throng_new_id(world));
        throng_enter(world, walker->id, script.area, scale_walker_party(walker), (throng_vec3){0});
    }
}

/* Gives the processor time, and appends how many ticks that took. */
static double open_instances(test_stand *stand, const char *area, uint32_t explorers,
                             uint64_t count, uint32_t *ticks)
{
    script.area = area;
    script.explorers = explorers;
    script.wanted = count;
    double began = clock_process_cpu_seconds();
    for (uint64_t last = script.opened + count; script.opened < last; ++*ticks)
        stand_run_ticks(stand, 1);
    return clock_process_cpu_seconds() - began;
}

/* Beyond what as many ticks cost with none opened. */
static void time_opening(test_stand *stand, const char *beside)
{
    uint32_t ticks = 0;
    stand_run_ticks(stand, 200);
    double busy = open_instances(stand, "hall", 1, TIMED_OPENINGS, &ticks);
    stand_run_ticks(stand, 200);
    double began = clock_process_cpu_seconds();
    stand_run_ticks(stand, ticks);
    double idle = clock_process_cpu_seconds() - began;
    printf("With %s open: %.0f us to open, enter and close one more; an idle tick takes %.0f us\n",
           beside, (busy - idle) / TIMED_OPENINGS * 1e6, idle / ticks * 1e6);
}

static double bytes_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void measure_instances(void)
{
    static const throng_game callbacks = {sizeof callbacks, .start = count_opening,
                                          .tick = explore};
    test_stand *stand = begin("instances={hall: {}, vault: {linger_seconds: 86400}}", &callbacks,
                              stand_open_store(NULL));
    stand_join(stand, "0", NULL);
    time_opening(stand, "about 10");
    for (int index = 1; index < EXPLORERS; index++) {
        g_autofree char *account = g_strdup_printf("%d", index);
        stand_join(stand, account, NULL);
    }
    stand_run_ticks(stand, 200);
    double before = bytes_in_use();
    open_instances(stand, "vault", EXPLORERS, INSTANCES, &(uint32_t){0});
    stand_run_ticks(stand, 200);
    printf("An empty instance takes %.0f bytes, in all roles, the log and the store together\n",
           (bytes_in_use() - before) / INSTANCES);
    for (int index = 1; index < EXPLORERS; index++)
        stand_leave(stand->players.items[index]);
    time_opening(stand, "10,000");
    end(stand);
}

/* Saves ---------------------------------------------------------------------------------------- */

static throng_vec3 anywhere(throng_world *world)
{
    return (throng_vec3){throng_random(world, 0, 1000), throng_random(world, 0, 1000), 0};
}

static void stir(throng_world *world)
{
    for (int count = 0; script.unspawned && count < SPAWNS_A_TICK; count++, script.unspawned--)
        scale_walker_set_waypoint(scale_walker_spawn(world, (throng_place){anywhere(world)}),
                                  anywhere(world));
    if (!script.changing)
        return;
    uint32_t number = 0;
    SCALE_EACH_WALKER(world, walker)
    {
        if (++number % 100 == script.changing)
            scale_walker_set_position(walker, anywhere(world));
    }
    script.changing = number ? 0 : script.changing;
}

static void measure_saves(void)
{
    static const throng_game callbacks = {sizeof callbacks, .tick = stir};
    test_stand *stand = begin("save_seconds=1", &callbacks, stand_open_store(NULL));
    for (script.unspawned = ENTITIES; script.unspawned;)
        stand_run_ticks(stand, 1);
    await_save(stand);
    await_save(stand);
    /* The first save of a run is whole. */
    const stand_options options = stand->options;
    stand_destroy(stand);
    stand = stand_create(&options);
    uint64_t whole = await_save(stand);
    uint64_t most = 0;
    for (uint32_t round = 1; round <= SAVES; round++) {
        script.changing = round;
        uint64_t bytes = await_save(stand);
        most = MAX(most, bytes);
    }
    printf("%" PRIu64 " entities: a whole save is %" PRIu64
           " bytes, and with 1%% changed %.2f%% of that\n",
           keeper_get_status(stand_keeper(stand))->saved_entities, whole,
           100 * (double)most / (double)whole);
    end(stand);
}

/* Stored avatars ------------------------------------------------------------------------------- */

/* Until a player who has been there before is in, and a save has been made. */
static double time_start(const char *folder)
{
    static const throng_game callbacks = {sizeof callbacks};
    gint64 began = g_get_monotonic_time();
    test_stand *stand =
        begin("save_seconds=0.1", &callbacks, keeper_open_store(NULL, folder, NULL));
    stand_player *player = stand_join(stand, "first", NULL);
    while (throng_client_state(player->client) != THRONG_CLIENT_PLAYING)
        stand_step(stand);
    await_save(stand);
    double milliseconds = (double)(g_get_monotonic_time() - began) / 1e3;
    stand_leave(player);
    stand_run_ticks(stand, 100);
    end(stand);
    return milliseconds;
}

static void measure_avatars(const char *folder)
{
    time_start(folder);
    printf("With one stored avatar, a start takes %.0f ms\n", time_start(folder));
    store *kept = keeper_open_store(NULL, folder, NULL);
    store_begin(kept, STORE_WRITE);
    STORE_RUN(kept,
              "WITH RECURSIVE numbers(n) AS (SELECT 100000001 UNION ALL "
              "SELECT n + 1 FROM numbers WHERE n < 100000000 + $1) "
              "INSERT INTO world_avatars (world, account, left_at, family, checksum) "
              "SELECT world, n, left_at, family, checksum FROM numbers, "
              "(SELECT * FROM world_avatars LIMIT 1)",
              sql_integer(AVATARS));
    throng_error error;
    if (!store_commit(kept, &error))
        g_error("%s", error.message);
    store_close(kept);
    printf("With %d, it takes %.0f ms\n", AVATARS, time_start(folder));
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        g_printerr("usage: bench_growth FOLDER\n");
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    measure_instances();
    measure_saves();
    measure_avatars(argv[1]);
    return 0;
}
