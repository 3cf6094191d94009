#include "sim/ledger.h"

#include "model/schema/lineage.h"

world_ledger *ledger_create(const schema *described, log_service *log)
{
    world_ledger *ledger = g_new(world_ledger, 1);
    *ledger =
        (world_ledger){.schema = described, .log = log, .link = log->open(log, (log_waker){0})};
    ledger->link->log->follow(ledger->link, DIRECTOR_ADDRESS);
    return ledger;
}

static void free_shard(shard_copy *shard)
{
    log_link *link = shard->reader.link;
    shard_copy_release(shard);
    link->log->close(link);
    g_free(shard);
}

void ledger_destroy(world_ledger *ledger)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++)
        free_shard(ledger->shards.items[index]);
    ledger->link->log->close(ledger->link);
    log_news_release(&ledger->news);
    layout_release(&ledger->plan);
    free(ledger->shards.items);
    g_free(ledger);
}

static void take_layout(world_ledger *ledger, bool is_new_world)
{
    uint32_t newest = 0;
    for (uint32_t index = ledger->shards.count; index-- > 0;) {
        shard_copy *shard = ledger->shards.items[index];
        newest = is_new_world ? 0 : MAX(newest, shard->id);
        if (is_new_world || !layout_find_shard(&ledger->plan, shard->id)) {
            free_shard(shard);
            ledger->shards.items[index] = ledger->shards.items[--ledger->shards.count];
        }
    }
    ledger->worlds += is_new_world;
    const loaded_game *game = game_find(ledger->releases, ledger->plan.releases.running.number);
    if (game && !is_new_world && !lineage_includes(game->schema, ledger->schema)) {
        ledger->has_lost_schema = true;
        return;
    }
    for (uint32_t index = 0; game && game->schema != ledger->schema && index < ledger->shards.count;
         index++)
        table_take_schema(&ledger->shards.items[index]->table, game->schema);
    ledger->schema = game ? game->schema : ledger->schema;
    for (uint32_t index = 0; index < ledger->plan.shards.count; index++) {
        uint32_t id = ledger->plan.shards.items[index].id;
        if (id <= newest)
            continue;
        shard_copy *shard = g_new(shard_copy, 1);
        *ARRAY_PUSH(ledger->shards) = shard;
        log_link *link = ledger->log->open(ledger->log, (log_waker){0});
        link->log->enter(link, ledger->plan.nonce);
        shard_copy_begin(shard, id, ledger->schema, link);
    }
}

static bool update_shard(world_ledger *ledger, shard_copy *shard)
{
    shard->reader.link->log->poll(shard->reader.link, &ledger->news);
    bool appended = ledger->news.count > 0;
    for (uint32_t index = 0; index < ledger->news.count; index++)
        shard_copy_take(shard, &ledger->news.items[index]);
    log_news_clear(&ledger->news);
    if (appended)
        shard_copy_settle(shard);
    return appended;
}

bool ledger_update(world_ledger *ledger)
{
    ledger->link->log->poll(ledger->link, &ledger->news);
    for (uint32_t index = 0; index < ledger->news.count; index++) {
        const log_news *news = &ledger->news.items[index];
        uint64_t nonce = ledger->plan.nonce;
        if (news->kind == NEWS_FRAME && layout_read(log_cursor(news->bytes), &ledger->plan, NULL))
            take_layout(ledger, ledger->plan.nonce != nonce);
    }
    log_news_clear(&ledger->news);
    bool appended = false;
    for (uint32_t index = 0; index < ledger->shards.count; index++)
        appended |= update_shard(ledger, ledger->shards.items[index]);
    return appended;
}

bool ledger_is_whole(const world_ledger *ledger)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        const shard_copy *shard = ledger->shards.items[index];
        if (!shard->number && !layout_find_shard(&ledger->plan, shard->id)->custody.is_new)
            return false;
    }
    return ledger_find(ledger, DIRECTORY_ID);
}

const shard_copy *ledger_shard(const world_ledger *ledger, uint32_t id)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        if (ledger->shards.items[index]->id == id)
            return ledger->shards.items[index];
    }
    return NULL;
}

const throng_entity *ledger_find(const world_ledger *ledger, throng_id id)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        const throng_entity *entity = table_find(&ledger->shards.items[index]->table, id);
        if (entity && entity->standing == ENTITY_FOLLOWED)
            return entity;
    }
    return NULL;
}
