/* /v1/admin/positions: where the entities of the open world are, for `throng forecast spatial`.
   The director follows the shards for this only while somebody keeps asking. */
#include "server/state.h"

#include "cluster/log/follower.h"

enum { PATIENCE_US = 30000000 };

typedef struct position_watch {
    entity_table table;
    follower shards;
    uint32_t idle_polls;
} position_watch;

void positions_stop(throng_host *host)
{
    position_watch *watch = g_steal_pointer(&host->positions);
    if (!watch)
        return;
    watch->shards.link->log->close(watch->shards.link);
    follower_release(&watch->shards);
    table_release(&watch->table);
    g_free(watch);
}

static void catch_up(position_watch *watch, const layout *plan)
{
    for (uint32_t index = 0; plan && index < plan->shards.count; index++)
        follower_want(&watch->shards, plan->shards.items[index].id, 2);
    log_news_list news = {0};
    watch->shards.link->log->poll(watch->shards.link, &news);
    for (uint32_t index = 0; index < news.count; index++)
        follower_take(&watch->shards, &news.items[index], &(frame){0});
    log_news_release(&news);
    follower_age(&watch->shards);
    table_settle(&watch->table);
}

void positions_update(throng_host *host)
{
    if (host->positions && host->positions->idle_polls++ > PATIENCE_US / DIRECTOR_POLL_US)
        positions_stop(host);
    if (host->positions)
        catch_up(host->positions, routes_layout(host));
}

static position_watch *keep_watch(throng_host *host)
{
    if (!host->positions) {
        position_watch *watch = host->positions = g_new0(position_watch, 1);
        watch->table.schema = host->game->schema;
        watch->shards.table = &watch->table;
        watch->shards.link = host->log->open(host->log, (log_waker){0});
    }
    host->positions->idle_polls = 0;
    catch_up(host->positions, routes_layout(host));
    return host->positions;
}

http_response positions_respond(throng_host *host, const http_request *request)
{
    const char *name = http_query(request, "type");
    const schema_type *type =
        name ? schema_find_type(host->game->schema, name) : host->game->avatar;
    if (!type || !type->position)
        return http_error(400, "the schema has no type '%.100s' with a position", name ? name : "");
    const position_watch *watch = keep_watch(host);
    uint64_t tick = 0;
    for (uint32_t index = 0; index < watch->shards.streams.count; index++) {
        if (!watch->shards.streams.items[index].caught_up)
            return http_error(503, "the shards are being read; try again in a moment");
        tick = MAX(tick, watch->shards.streams.items[index].tick);
    }
    json_t *entities = json_array();
    TABLE_EACH (&watch->table, entity) {
        if (entity->type != type || entity_wide(entity, HEAD_INSTANCE) != 0)
            continue;
        throng_vec3 place = entity_position(entity);
        json_array_append_new(entities,
                              json_pack("[Iff]", (json_int_t)entity->id, place.x, place.y));
    }
    const throng_box *bounds = throng_geometry_bounds(host->game->geometry);
    return http_json(200,
                     json_pack("{sf s[ffff] so}", "seconds", tick * (host->game->tick_us / 1e6),
                               "bounds", bounds->min.x, bounds->min.y, bounds->max.x, bounds->max.y,
                               "entities", entities));
}
