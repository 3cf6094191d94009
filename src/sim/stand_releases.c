/* What hosts do for a deploy, with games that are loaded already. */
#include "sim/stand_parts.h"

#include "cluster/keeper/identity.h"
#include "model/schema/lineage.h"

void stand_follow_store(const loaded_game *game, store *kept)
{
    schema *known;
    stored_world_read_releases(kept, game->name, &(world_releases){0}, &known, NULL);
    if (known && !lineage_includes(game->schema, known))
        lineage_follow(game->schema, known);
    else
        schema_free(known);
}

/* They are numbered in turn, and the first game is release 0. */
static const loaded_game *find_any(void *user, uint64_t release)
{
    const test_stand *stand = user;
    return release ? stand->releases.items[release - 1] : stand->options.game;
}

static const loaded_game *find_loaded(void *user, uint64_t release)
{
    const stand_process *process = user;
    return release <= process->loaded ? find_any(process->stand, release) : NULL;
}

game_finder stand_finder(test_stand *stand)
{
    return (game_finder){find_any, stand};
}

game_finder releases_finder_of(stand_process *process)
{
    return (game_finder){find_loaded, process};
}

bool stand_deploy(test_stand *stand, loaded_game *game, bool is_rollback)
{
    stand_process *active = stand_active_director(stand);
    game->release = stand->releases.count + 1;
    const deploy_request request = {.order.number = game->release, .is_rollback = is_rollback};
    if (!active ||
        director_get_layout(active->director)->releases.running.number != active->game->release ||
        !director_deploy(active->director, &request, NULL)) {
        game_free(game);
        return false;
    }
    buffer lineage = {0};
    lineage_write(active->game->schema, &lineage);
    game->schema->undoes = is_rollback;
    game->schema->drops_all = is_rollback;
    lineage_follow(game->schema, lineage_read(cursor_over(lineage.items, lineage.count), 0));
    free(lineage.items);
    *ARRAY_PUSH(stand->releases) = game;
    active->loaded = stand->releases.count;
    if (!stand->log_watch) {
        stand->log_watch = stand->log->open(stand->log, (log_waker){0});
        stand->log_watch->log->follow(stand->log_watch, DIRECTOR_ADDRESS);
    }
    return true;
}

void releases_read_log(test_stand *stand)
{
    if (!stand->log_watch)
        return;
    log_news_list news = {0};
    stand->log_watch->log->poll(stand->log_watch, &news);
    for (uint32_t index = 0; index < news.count; index++) {
        if (news.items[index].kind == NEWS_FRAME &&
            layout_read(log_cursor(news.items[index].bytes), &stand->logged, NULL))
            stand->running = find_any(stand, stand->logged.releases.running.number);
    }
    log_news_release(&news);
}

void releases_tend(stand_process *process)
{
    const test_stand *stand = process->stand;
    if (stand->now_us >= process->loading_until_us)
        process->loaded = stand->releases.count;
    if (process->node)
        node_get_identity(process->node)->release.next = process->loaded;
    if (process->mirror)
        mirror_get_status(process->mirror)->release.next = process->loaded;

    const layout *plan =
        process->director ? director_get_layout(process->director) : &stand->logged;
    const loaded_game *game =
        plan->nonce ? find_loaded(process, plan->releases.running.number) : NULL;
    if (!game || game == process->game)
        return;
    process->game = game;
    if (process->keeper)
        keeper_take_game(process->keeper, game);
    if (process->deputy)
        deputy_take_game(process->deputy, game);
    if (process->porter)
        porter_take_game(process->porter, game);
}

void releases_forget(test_stand *stand)
{
    if (stand->log_watch)
        stand->log_watch->log->close(stand->log_watch);
    layout_release(&stand->logged);
    for (uint32_t index = 0; index < stand->releases.count; index++)
        game_free(stand->releases.items[index]);
    free(stand->releases.items);
}
