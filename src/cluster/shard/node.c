#include "cluster/shard/node.h"

#include "model/wire/world_clock.h"

#include <assert.h>

/* Between ticks it looks for a new layout this often, so that a shard moves with little pause. */
enum { POLL_US = 10000 };

struct throng_node {
    node_options options;
    log_link *link;
    log_news_list news;
    layout plan;
    ARRAY(throng_shard *) shards;
    world_clock clock;
    uint64_t tick, next_status_us;
    bool lost;
};

throng_node *node_create(const node_options *options)
{
    throng_node *node = memory_new(1, sizeof *node);
    node->options = *options;
    node->link = options->log->open(options->log, (log_waker){0});
    node->link->log->follow(node->link, DIRECTOR_ADDRESS);
    return node;
}

void node_destroy(throng_node *node)
{
    if (!node)
        return;
    for (uint32_t index = 0; index < node->shards.count; index++)
        shard_destroy(node->shards.items[index]);
    node->link->log->close(node->link);
    log_news_release(&node->news);
    layout_release(&node->plan);
    free(node->shards.items);
    free(node);
}

static bool runs(throng_node *node, uint32_t shard)
{
    for (uint32_t index = 0; index < node->shards.count; index++) {
        if (shard_get_status(node->shards.items[index])->id == shard)
            return true;
    }
    return false;
}

static void take_layout(throng_node *node)
{
    const node_options *options = &node->options;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < node->shards.count; index++) {
        throng_shard *shard = node->shards.items[index];
        const shard_status *status = shard_get_status(shard);
        const layout_shard *planned = layout_find_shard(&node->plan, status->id);
        if (planned && planned->epoch == status->epoch) {
            shard_take_layout(shard, &node->plan, planned);
            node->shards.items[kept++] = shard;
        } else {
            shard_destroy(shard);
        }
    }
    node->shards.count = kept;
    for (uint32_t index = 0; index < node->plan.shards.count; index++) {
        const layout_shard *planned = &node->plan.shards.items[index];
        if (planned->node != options->identity.id || runs(node, planned->id))
            continue;
        log_link *link = options->log->open(options->log, (log_waker){0});
        throng_shard *shard =
            shard_create(options->game, &options->hooks, link, &node->plan, planned);
        *ARRAY_PUSH(node->shards) = shard;
    }
}

static void poll_layout(throng_node *node)
{
    bool changed = false;
    node->link->log->poll(node->link, &node->news);
    for (uint32_t index = 0; index < node->news.count; index++) {
        const log_news *news = &node->news.items[index];
        node->lost |= news->kind == NEWS_LOST;
        heartbeat pulse = {0};
        if (news->kind == NEWS_FRAME)
            changed |= layout_read(log_cursor(news->bytes), &node->plan, &pulse);
        if (pulse.epoch)
            world_clock_follow(&node->clock, pulse.world_us);
    }
    log_news_clear(&node->news);
    if (changed)
        take_layout(node);
}

static stopwatch_reading read_stopwatch(const throng_node *node)
{
    return node->options.stopwatch ? node->options.stopwatch() : (stopwatch_reading){0};
}

static void run_tick(throng_node *node, uint64_t tick, uint64_t behind_us)
{
    assert(tick > node->tick);
    stopwatch_reading began = read_stopwatch(node);
    stopwatch_reading before = began;
    for (uint32_t index = 0; index < node->shards.count; index++) {
        throng_shard *shard = node->shards.items[index];
        shard_poll(shard);
        bool ran = shard_tick(shard, tick);
        stopwatch_reading after = read_stopwatch(node);
        tick_stats *stats = &shard_get_status(shard)->ticks;
        bool late = behind_us + after.wall_us - began.wall_us > node->options.game->tick_us;
        if (ran)
            tick_stats_add(stats, after.wall_us - before.wall_us, after.cpu_us - before.cpu_us,
                           late || (stats->wall.count && tick > node->tick + 1));
        before = after;
    }
    node->tick = tick;
}

static void send_status(throng_node *node)
{
    process_status report = node->options.identity;
    report.role = PROCESS_NODE;
    report.world_us = node->clock.now_us;
    for (uint32_t index = 0; index < node->shards.count; index++)
        shard_report(node->shards.items[index], &report);
    buffer out = {0};
    status_write(&report, &out);
    node->link->log->send(node->link, cursor_over(out.items, out.count));
    free(out.items);
    status_release(&report);
}

uint64_t node_update(throng_node *node, uint64_t now_us)
{
    uint32_t tick_us = node->options.game->tick_us;
    world_clock_advance(&node->clock, now_us);
    poll_layout(node);
    uint64_t world_us = node->clock.now_us;
    if (world_us / tick_us > node->tick)
        run_tick(node, world_us / tick_us, world_us % tick_us);
    for (uint32_t index = 0; index < node->shards.count; index++) {
        throng_shard *shard = node->shards.items[index];
        if (!shard_get_status(shard)->ticks.wall.count)
            shard_poll(shard);
        /* With no heartbeats, this is what keeps nodes together. */
        world_clock_catch_up(&node->clock, shard_newest_tick(shard) * tick_us);
    }
    /* Until the director knows of it, it repeats itself quickly. */
    bool known = layout_find_node(&node->plan, node->options.identity.id);
    if (now_us >= node->next_status_us) {
        send_status(node);
        node->next_status_us = now_us + (known ? STATUS_INTERVAL_US : STATUS_INTERVAL_US / 4);
    }
    return now_us + MIN(POLL_US, tick_us - node->clock.now_us % tick_us);
}

process_status *node_get_identity(throng_node *node)
{
    return &node->options.identity;
}

bool node_is_lost(const throng_node *node)
{
    return node->lost;
}
