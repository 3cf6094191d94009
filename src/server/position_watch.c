#include "server/position_watch.h"

#include "cluster/director/director.h"
#include "cluster/log/follower.h"
#include "model/schema/json.h"

enum { PATIENCE_US = 30000000 };

struct position_watch {
    const loaded_game *game;
    entity_table table;
    follower shards;
    uint64_t nonce;
    uint32_t idle_polls;
};

position_watch *position_watch_start(const throng_host *host)
{
    position_watch *watch = g_new0(position_watch, 1);
    watch->game = host->game;
    watch->table.schema = host->game->schema;
    watch->shards.table = &watch->table;
    watch->shards.link = host->log->open(host->log, (log_waker){0});
    return watch;
}

void position_watch_stop(position_watch *watch)
{
    watch->shards.link->log->close(watch->shards.link);
    follower_release(&watch->shards);
    table_release(&watch->table);
    g_free(watch);
}

bool position_watch_update(position_watch *watch, const layout *plan)
{
    if (!plan || (watch->nonce && plan->nonce != watch->nonce))
        return false;
    if (!watch->nonce)
        watch->shards.link->log->enter(watch->shards.link, plan->nonce);
    watch->nonce = plan->nonce;
    for (uint32_t index = 0; index < plan->shards.count; index++)
        follower_want(&watch->shards, plan->shards.items[index].id, 2);
    log_news_list news = {0};
    watch->shards.link->log->poll(watch->shards.link, &news);
    for (uint32_t index = 0; index < news.count; index++)
        follower_take(&watch->shards, &news.items[index], &(frame){0});
    log_news_release(&news);
    follower_age(&watch->shards);
    table_settle(&watch->table);
    return watch->idle_polls++ <= PATIENCE_US / DIRECTOR_POLL_US;
}

json_t *position_watch_describe(position_watch *watch, const layout *plan, const schema_type *type)
{
    watch->idle_polls = 0;
    position_watch_update(watch, plan);
    uint64_t tick = 0;
    for (uint32_t index = 0; index < watch->shards.streams.count; index++) {
        if (!watch->shards.streams.items[index].caught_up)
            return NULL;
        tick = MAX(tick, watch->shards.streams.items[index].tick);
    }
    json_t *entities = json_array();
    TABLE_EACH (&watch->table, entity) {
        if (entity->type != type || entity_wide(entity, HEAD_INSTANCE) != 0)
            continue;
        throng_vec3 place = entity_position(entity);
        json_array_append_new(entities,
                              json_pack("[off]", id_to_json(entity->id), place.x, place.y));
    }
    const throng_box *bounds = throng_geometry_bounds(watch->game->geometry);
    return json_pack("{sf s[ffff] so}", "seconds", tick * (watch->game->tick_us / 1e6), "bounds",
                     bounds->min.x, bounds->min.y, bounds->max.x, bounds->max.y, "entities",
                     entities);
}
