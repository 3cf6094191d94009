#include "server/data/salvage.h"

#include "base/clock.h"
#include "base/error.h"
#include "cluster/keeper/identity.h"
#include "cluster/keeper/keeper.h"
#include "server/data/log_files.h"
#include "server/release/release.h"

/* The keeper waits a while for streams that are silent. These always will be, so its time is made
   up. */
enum { STEP_US = 50000, PATIENCE_US = 10000000 };

static void read_layout(log_service *log, layout *plan)
{
    log_link *link = log->open(log, (log_waker){0});
    log_news_list news = {0};
    link->log->follow(link, DIRECTOR_ADDRESS);
    link->log->poll(link, &news);
    for (uint32_t index = 0; index < news.count; index++) {
        if (news.items[index].kind == NEWS_FRAME)
            layout_read(log_cursor(news.items[index].bytes), plan, NULL);
    }
    log_news_release(&news);
    link->log->close(link);
}

/* The store has yet to hear of a release that had only just begun. */
static schema *read_shelved_lineage(const char *folder, const char *world, const layout *plan)
{
    g_autofree char *shelf = shelf_folder(folder, world);
    return release_read_lineage(shelf, &plan->releases.running);
}

/* Completes a game that has only its name with what a keeper needs, as that was when it ran. */
static bool read_store(store *kept, loaded_game *game, stored_world *stored, throng_error *error)
{
    store_begin(kept, STORE_READ);
    *stored = stored_world_read(kept, game->name, (const uint8_t[SIGNING_KEY_BYTES]){0});
    game->schema = game->schema ? game->schema : stored_world_read_schema(kept, game->name);
    game->tick_us = game->schema ? game->schema->tick_us : 0;
    return store_commit(kept, error) &&
           (game->schema || !stored->exists ||
            error_set(error, THRONG_FAILED, "its saved schema is damaged"));
}

static keeper_status run_keeper(const loaded_game *game, log_service *log, store *kept)
{
    throng_keeper *keeper = keeper_create(game, log, kept);
    const keeper_status *status = keeper_get_status(keeper);
    keeper_save_soon(keeper);
    for (uint64_t now_us = STEP_US; now_us < PATIENCE_US; now_us += STEP_US) {
        keeper_update(keeper, now_us, clock_unix_us());
        if (status->saves || status->problem.code)
            break;
    }
    keeper_status last = *status;
    keeper_destroy(keeper);
    return last;
}

static void report_loss(const char *world, const char *cause)
{
    g_printerr("throng: %s did not stop cleanly, and its log on disk %s; what came after its last "
               "save is lost\n",
               world, cause);
}

static bool save_run(const loaded_game *game, log_service *log, store *kept, throng_error *error)
{
    keeper_status status = run_keeper(game, log, kept);
    if (status.problem.code)
        return error_set(error, status.problem.code, "%s", status.problem.message);
    if (status.saves)
        g_printerr("throng: %s did not stop cleanly; all that it had done is now saved\n",
                   game->name);
    else if (!status.awaits_first_tick)
        report_loss(game->name, "holds no whole moment of it");
    return true;
}

static bool save_if_it_belongs(const char *folder, const char *world, log_service *log, store *kept,
                               throng_error *error)
{
    layout plan = {0};
    read_layout(log, &plan);
    loaded_game game = {.name = world,
                        .schema = read_shelved_lineage(folder, world, &plan),
                        .release = plan.releases.running.number};
    stored_world stored;
    bool ok = read_store(kept, &game, &stored, error);
    if (ok && (!stored.exists || plan.identity != stored.identity))
        report_loss(world, "is not this store's");
    else if (ok && plan.run != stored.run && plan.basis != stored.saves)
        report_loss(world, "is of another run than this store has saved since");
    else if (ok)
        ok = save_run(&game, log, kept, error);
    schema_free(game.schema);
    layout_release(&plan);
    return ok;
}

bool salvage_log(const char *folder, const char *world, store *kept, throng_error *error)
{
    log_service *log = memory_log_create();
    throng_error cause;
    log_files_verdict verdict = log_files_load(folder, world, log, &cause);
    if (verdict == LOG_FILES_USELESS)
        report_loss(world, cause.message);
    bool ok = verdict == LOG_FILES_LOADED ? save_if_it_belongs(folder, world, log, kept, &cause)
                                          : verdict != LOG_FILES_REFUSED;
    log->destroy(log);
    return ok || error_set(error, cause.code,
                           "%s did not stop cleanly, and its log on disk cannot be saved: %s. "
                           "Nothing is lost; a start with --from-save discards that log",
                           world, cause.message);
}
