#include "sim/ledger.h"

world_ledger *ledger_create(const schema *described, log_service *log)
{
    world_ledger *ledger = g_new(world_ledger, 1);
    *ledger =
        (world_ledger){.schema = described, .log = log, .link = log->open(log, (log_waker){0})};
    ledger->link->log->follow(ledger->link, DIRECTOR_ADDRESS);
    return ledger;
}

static void free_shard(ledger_shard *shard)
{
    shard->reader.link->log->close(shard->reader.link);
    follower_release(&shard->reader);
    table_release(&shard->table);
    log_news_release(&shard->unread);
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

static void take_layout(world_ledger *ledger)
{
    uint32_t newest = 0;
    for (uint32_t index = ledger->shards.count; index-- > 0;) {
        ledger_shard *shard = ledger->shards.items[index];
        newest = MAX(newest, shard->id);
        if (!layout_find_shard(&ledger->plan, shard->id)) {
            free_shard(shard);
            ledger->shards.items[index] = ledger->shards.items[--ledger->shards.count];
        }
    }
    for (uint32_t index = 0; index < ledger->plan.shards.count; index++) {
        uint32_t id = ledger->plan.shards.items[index].id;
        if (id <= newest)
            continue;
        ledger_shard *shard = g_new(ledger_shard, 1);
        *ARRAY_PUSH(ledger->shards) = shard;
        log_link *link = ledger->log->open(ledger->log, (log_waker){0});
        *shard = (ledger_shard){.id = id,
                                .table = {.schema = ledger->schema},
                                .reader = {.table = &shard->table, .link = link}};
        follower_want(&shard->reader, id, UINT32_MAX);
        link->log->read_inbox(link, id, 0);
    }
}

static void forget_read(ledger_shard *shard, uint64_t position)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < shard->unread.count; index++) {
        if (shard->unread.items[index].number > position)
            shard->unread.items[kept++] = shard->unread.items[index];
        else
            log_bytes_release(shard->unread.items[index].bytes);
    }
    shard->unread.count = kept;
}

static bool update_shard(world_ledger *ledger, ledger_shard *shard)
{
    bool appended = false;
    frame read = {0};
    shard->reader.link->log->poll(shard->reader.link, &ledger->news);
    for (uint32_t index = 0; index < ledger->news.count; index++) {
        log_news *news = &ledger->news.items[index];
        appended |= follower_take(&shard->reader, news, &read);
        if (news->kind == NEWS_MESSAGES)
            *ARRAY_PUSH(shard->unread) =
                (log_news){.number = news->number, .bytes = g_steal_pointer(&news->bytes)};
    }
    log_news_clear(&ledger->news);
    if (appended) {
        forget_read(shard, read.head.inbox_position);
        follower_age(&shard->reader);
        table_settle(&shard->table);
    }
    return appended;
}

bool ledger_update(world_ledger *ledger)
{
    ledger->link->log->poll(ledger->link, &ledger->news);
    for (uint32_t index = 0; index < ledger->news.count; index++) {
        const log_news *news = &ledger->news.items[index];
        if (news->kind == NEWS_FRAME && layout_read(log_cursor(news->bytes), &ledger->plan, NULL))
            take_layout(ledger);
    }
    log_news_clear(&ledger->news);
    bool appended = false;
    for (uint32_t index = 0; index < ledger->shards.count; index++)
        appended |= update_shard(ledger, ledger->shards.items[index]);
    return appended;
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
