/* A test's world: starting it, letting time pass, and harming it. */
#include "sim/kit.h"

#include "base/error.h"
#include "base/options.h"
#include "cluster/shard/world.h"
#include "sim/stand_parts.h"

#include <dlfcn.h>

enum { MOST_SHARDS = 64, PATIENCE_US = 30000000 };
/* But for this long at each end of an advance, mirrors beat only this often. */
enum { WATCHED_SECONDS = 5, UNWATCHED_BEAT_US = 400000 };

static void tick(throng_world *world)
{
    throng_test *test = (throng_test *)world->game;
    kit_call call = test->call;
    if (call.function && world_owned(world, call.entity ? call.entity : DIRECTORY_ID)) {
        test->call.function = NULL;
        call.function(world, call.entity, call.user);
    }
    if (test->loaded->callbacks.tick)
        test->loaded->callbacks.tick(world);
}

static void start_world(throng_test *test, const stand_options *options)
{
    test->stand = stand_create(options);
    test->ledger = ledger_create(test->game.schema, test->stand->log);
}

static void stop_world(throng_test *test)
{
    moment_release(&test->reading->moment);
    test->reading->is_current = false;
    ledger_destroy(test->ledger);
    stand_destroy(test->stand);
}

throng_test *kit_open(loaded_game *game, stand_options options, throng_error *error)
{
    options.kept = stand_open_store(error);
    if (!options.kept)
        return NULL;
    throng_test *test = g_new(throng_test, 1);
    *test = (throng_test){.game = *game, .loaded = game, .reading = g_new0(kit_reading, 1)};
    test->game.callbacks.tick = tick;
    *(void **)&test->invariant = dlsym(game->module, "throng_game_invariant");
    options.game = &test->game;
    start_world(test, &options);
    return test;
}

void kit_close(throng_test *test)
{
    store *kept = test->stand->options.kept;
    stop_world(test);
    store_close(kept);
    g_free(test->reading);
    g_free(test);
}

/* Time ------------------------------------------------------------------------------------------
 */

bool kit_follow(throng_test *test)
{
    test->reading->is_current = false;
    return ledger_update(test->ledger) && ledger_is_whole(test->ledger);
}

static void check(throng_test *test)
{
    throng_error violation;
    if (kit_follow(test) && !kit_check(test, &violation))
        throng_test_fail(test, "%s", violation.message);
}

void kit_wait(throng_test *test, bool (*is_done)(throng_test *test, const void *about),
              const void *about, const char *what)
{
    for (uint64_t began_us = test->stand->now_us; !is_done(test, about);) {
        if (test->stand->now_us - began_us > PATIENCE_US)
            throng_test_fail(test, "waited %d seconds for %s", PATIENCE_US / 1000000, what);
        stand_run_ticks(test->stand, 1);
        check(test);
    }
}

static bool has_unapplied_input(const test_stand *stand)
{
    for (uint32_t index = 0; index < stand->players.count; index++) {
        const stand_player *player = stand->players.items[index];
        if (player->wants_to_play &&
            throng_client_count(player->client, THRONG_COUNT_INPUTS_SENT) !=
                throng_client_count(player->client, THRONG_COUNT_INPUTS_APPLIED))
            return true;
    }
    return false;
}

/* Snapshots are most of a small world's work, and nobody looks at those in the middle of a wait. */
static void run_unwatched(test_stand *stand, uint32_t ticks)
{
    uint32_t stride = MAX(UNWATCHED_BEAT_US / stand->options.game->tick_us, 1);
    for (uint32_t left = ticks; left; left -= MIN(left, stride)) {
        uint64_t rest_us = (uint64_t)(MIN(left, stride) - 1) * stand->options.game->tick_us;
        for (uint32_t index = 0; index < stand->processes.count; index++) {
            if (stand->processes.items[index]->mirror)
                stand->processes.items[index]->paused_until_us = stand->now_us + rest_us;
        }
        stand_run_ticks(stand, MIN(left, stride));
    }
}

void throng_test_advance_ticks(throng_test *test, uint32_t ticks)
{
    uint32_t a_second = MAX(1000000 / test->game.tick_us, 1);
    for (uint32_t left = ticks; left; left -= MIN(left, a_second)) {
        bool is_watched = MIN(left, ticks - left) < WATCHED_SECONDS * a_second ||
                          has_unapplied_input(test->stand);
        (is_watched ? stand_run_ticks : run_unwatched)(test->stand, MIN(left, a_second));
        check(test);
    }
}

void throng_test_advance(throng_test *test, double seconds)
{
    double ticks = round(seconds * 1e6 / test->game.tick_us);
    if (!(ticks >= 0 && ticks <= UINT32_MAX))
        throng_test_fail(test, "cannot advance by %g seconds", seconds);
    throng_test_advance_ticks(test, (uint32_t)ticks);
}

void throng_test_set_date(throng_test *test, double unix_seconds)
{
    enum { TICKS_TO_SPREAD = 5 };
    if (!(unix_seconds >= 1 && unix_seconds <= 1e11))
        throng_test_fail(test, "cannot set the date to %g; give seconds since 1970", unix_seconds);
    test->stand->options.date_offset_us =
        (int64_t)(unix_seconds * 1e6) - (int64_t)test->stand->now_us;
    throng_test_advance_ticks(test, TICKS_TO_SPREAD + DIRECTOR_POLL_US / test->game.tick_us);
}

/* Starting and ending ---------------------------------------------------------------------------
 */

static __attribute__((noreturn)) void report(void (*fail)(const char *message), const char *text)
{
    if (fail)
        fail(text);
    g_printerr("throng test: %s\n", text);
    abort();
}

void throng_test_fail(const throng_test *test, const char *format, ...)
{
    char what[1024];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    char told[sizeof what + 128];
    const stand_options *options = &test->stand->options;
    g_snprintf(told, sizeof told,
               "%s (tick %" G_GUINT64_FORMAT ", shards %u, seed %" G_GUINT64_FORMAT ")", what,
               throng_test_tick(test), options->zones, options->seed);
    report(test->fail, told);
}

static bool has_started(throng_test *test, const void *unused)
{
    (void)unused;
    const throng_keeper *keeper = stand_keeper(test->stand);
    return keeper && keeper_get_status(keeper)->ready && ledger_is_whole(test->ledger);
}

throng_test *throng_test_create(const char *folder, const throng_test_options *options)
{
    throng_test_options own = {0};
    throng_error error;
    bool ok = options_copy(&own, sizeof own, options, &error) &&
              (own.shards <= MOST_SHARDS ||
               error_set(&error, THRONG_INVALID, "shards is %u; use at most %d", own.shards,
                         MOST_SHARDS));
    loaded_game *game = ok ? game_load(folder, own.settings, &error) : NULL;
    uint32_t zones = MAX(own.shards, 1);
    const stand_options wanted = {
        .seed = own.seed, .zones = zones, .nodes = zones, .log = stand_print_game_line};
    throng_test *test = game ? kit_open(game, wanted, &error) : NULL;
    if (!test) {
        game_free(game);
        report(own.fail, error.message);
    }
    test->fail = own.fail;
    kit_wait(test, has_started, NULL, "the world to start");
    return test;
}

void throng_test_destroy(throng_test *test)
{
    if (!test)
        return;
    loaded_game *game = test->loaded;
    kit_close(test);
    game_free(game);
}

/* What happens to a world -----------------------------------------------------------------------
 */

static bool has_called(throng_test *test, const void *unused)
{
    (void)unused;
    return !test->call.function;
}

void throng_test_call(throng_test *test, throng_id entity,
                      void (*function)(throng_world *world, throng_id entity, void *user),
                      void *user)
{
    test->call = (kit_call){entity, function, user};
    kit_wait(test, has_called, NULL, "a shard to own the entity of throng_test_call");
}

bool throng_test_kill_node(throng_test *test, uint32_t shard)
{
    if (!layout_find_shard(&test->ledger->plan, shard))
        throng_test_fail(test, "there is no shard %u; throng_test_shard gives an entity's", shard);
    stand_process *node = stand_node_of(test->stand, shard);
    if (!node)
        return false;
    stand_crash(node);
    stand_add(test->stand, PROCESS_NODE);
    return true;
}

static bool has_saved(throng_test *test, const void *cut)
{
    return keeper_get_status(stand_keeper(test->stand))->cut_finished >= *(const uint64_t *)cut;
}

void throng_test_save(throng_test *test)
{
    throng_keeper *keeper = stand_keeper(test->stand);
    uint64_t cut = keeper_save_soon(keeper);
    kit_wait(test, has_saved, &cut, "a save");
    if (keeper_get_status(keeper)->problem.code)
        throng_test_fail(test, "cannot save: %s", keeper_get_status(keeper)->problem.message);
}

void throng_test_restart(throng_test *test)
{
    g_autoptr(GPtrArray) playing = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t index = 0; index < test->stand->players.count; index++) {
        const stand_player *player = test->stand->players.items[index];
        if (player->wants_to_play)
            g_ptr_array_add(playing, g_strdup(player->ticket.account));
    }
    stand_options options = test->stand->options;
    options.date_offset_us += (int64_t)(test->stand->now_us - STAND_START_US);
    stop_world(test);
    start_world(test, &options);
    kit_wait(test, has_started, NULL, "the world to start again");
    for (guint index = 0; index < playing->len; index++)
        throng_test_join(test, playing->pdata[index]);
}
