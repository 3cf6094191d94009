#include "cluster/shard/node.h"

#include "model/schema/lineage.h"
#include "model/wire/world_clock.h"

#include <assert.h>

/* Between ticks it looks for a new layout this often, so that a shard moves with little pause. */
enum { POLL_US = 10000 };
/* And this often while a push waits for its frame to be accepted. */
enum { EAGER_POLL_US = 1000 };

struct throng_node {
    node_options options;
    log_link *link;
    log_news_list news;
    layout plan;
    ARRAY(throng_shard *) shards;
    ARRAY(throng_shard *) kept; /* Those that it has run, until their successors do. */
    world_clock clock;
    uint64_t tick, next_status_us;
    bool lost, has_new_layout;
};

throng_node *node_create(const node_options *options)
{
    throng_node *node = memory_new(1, sizeof *node);
    node->options = *options;
    game_share(options->game);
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
    for (uint32_t index = 0; index < node->kept.count; index++)
        shard_destroy(node->kept.items[index]);
    node->link->log->close(node->link);
    log_news_release(&node->news);
    layout_release(&node->plan);
    free(node->shards.items);
    free(node->kept.items);
    game_free(node->options.game);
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

static bool is_holder(const throng_node *node, const layout_shard *planned, uint32_t epoch)
{
    for (uint32_t index = 0; index < planned->custody.holder_count; index++) {
        shard_holder holder = planned->custody.holders[index];
        if (holder.node == node->options.identity.id && holder.epoch == epoch)
            return true;
    }
    return false;
}

/* Has it run on, keeps it, or destroys it. */
static void review_shard(throng_node *node, throng_shard *shard)
{
    const shard_status *status = shard_get_status(shard);
    const layout_shard *planned = layout_find_shard(&node->plan, status->id);
    bool is_here = planned && planned->node == node->options.identity.id;
    if (is_here &&
        (planned->epoch == status->epoch || planned->custody.from_epoch == status->epoch)) {
        shard_take_layout(shard, &node->plan, planned);
        *ARRAY_PUSH(node->shards) = shard;
    } else if (planned && status->has_state && is_holder(node, planned, status->epoch)) {
        shard_stand_down(shard);
        *ARRAY_PUSH(node->kept) = shard;
    } else {
        shard_destroy(shard);
    }
}

static void take_layout(throng_node *node)
{
    const node_options *options = &node->options;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (uint32_t index = 0; index < node->shards.count; index++)
        g_ptr_array_add(all, node->shards.items[index]);
    for (uint32_t index = 0; index < node->kept.count; index++)
        g_ptr_array_add(all, node->kept.items[index]);
    node->shards.count = 0;
    node->kept.count = 0;
    for (guint index = 0; index < all->len; index++)
        review_shard(node, all->pdata[index]);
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

static bool lacks_release(const throng_node *node)
{
    return node->plan.releases.running.number != node->options.game->release && node->plan.nonce;
}

static void switch_release(throng_node *node)
{
    uint64_t wanted = node->plan.releases.running.number;
    const loaded_game *game =
        lacks_release(node) ? game_find(node->options.releases, wanted) : NULL;
    node->lost |= game && !lineage_includes(game->schema, node->options.game->schema);
    if (!game || node->lost)
        return;
    for (uint32_t index = 0; index < node->shards.count; index++)
        shard_take_game(node->shards.items[index], game);
    for (uint32_t index = 0; index < node->kept.count; index++)
        shard_take_game(node->kept.items[index], game);
    game_free(node->options.game);
    node->options.game = game_share(game);
    node->next_status_us = 0;
}

static void poll_layout(throng_node *node)
{
    uint64_t nonce = node->plan.nonce;
    node->link->log->poll(node->link, &node->news);
    for (uint32_t index = 0; index < node->news.count; index++) {
        const log_news *news = &node->news.items[index];
        heartbeat pulse = {0};
        if (news->kind == NEWS_FRAME)
            node->has_new_layout |= layout_read(log_cursor(news->bytes), &node->plan, &pulse);
        if (pulse.epoch)
            world_clock_follow(&node->clock, pulse.world_us);
    }
    log_news_clear(&node->news);
    node->lost = nonce && node->plan.nonce != nonce;
    if (node->lost)
        return;
    switch_release(node);
    if (node->has_new_layout && !lacks_release(node)) {
        take_layout(node);
        node->has_new_layout = false;
    }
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
        shard_poll(shard);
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
    report.build = node->options.game->build;
    report.release.running = node->options.game->release;
    report.world_us = node->clock.now_us;
    report.nonce = node->plan.nonce;
    report.revision = node->plan.revision;
    for (uint32_t index = 0; index < node->kept.count; index++) {
        const shard_status *status = shard_get_status(node->kept.items[index]);
        *ARRAY_PUSH(report.kept) = (kept_shard){.id = status->id, .epoch = status->epoch};
    }
    for (uint32_t index = 0; index < node->shards.count; index++)
        shard_report(node->shards.items[index], &report);
    buffer out = {0};
    status_write(&report, &out);
    node->link->log->push(node->link, DIRECTOR_ADDRESS, cursor_over(out.items, out.count));
    free(out.items);
    status_release(&report);
}

uint64_t node_update(throng_node *node, uint64_t now_us)
{
    uint32_t tick_us = node->options.game->tick_us;
    world_clock_advance(&node->clock, now_us);
    if (!node->lost)
        poll_layout(node);
    if (node->lost || lacks_release(node))
        return now_us + POLL_US;
    uint64_t world_us = node->clock.now_us;
    if (world_us / tick_us > node->tick)
        run_tick(node, world_us / tick_us, world_us % tick_us);
    bool has_news = false;
    uint64_t wait_us = POLL_US;
    for (uint32_t index = 0; index < node->shards.count; index++) {
        throng_shard *shard = node->shards.items[index];
        has_news |= shard_poll(shard);
        wait_us = shard_awaits_log(shard) ? EAGER_POLL_US : wait_us;
        /* With no heartbeats, this is what keeps nodes together. */
        world_clock_catch_up(&node->clock, shard_newest_tick(shard) * tick_us);
    }
    for (uint32_t index = 0; index < node->kept.count; index++)
        shard_poll(node->kept.items[index]);
    /* Until the director knows of it, it repeats itself quickly. */
    bool known = layout_find_node(&node->plan, node->options.identity.id);
    if (now_us >= node->next_status_us || has_news) {
        send_status(node);
        node->next_status_us = now_us + (known ? STATUS_INTERVAL_US : STATUS_INTERVAL_US / 4);
    }
    /* It may have just caught up with a tick, which is then due. */
    uint64_t next_tick_us = (node->tick + 1) * tick_us;
    return now_us + MIN(wait_us, next_tick_us - MIN(next_tick_us, node->clock.now_us));
}

process_status *node_get_identity(throng_node *node)
{
    return &node->options.identity;
}

bool node_is_lost(const throng_node *node)
{
    return node->lost;
}
