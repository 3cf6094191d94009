#include "cluster/shard/state.h"

#include <assert.h>

enum { LEAST_IDS_FOR_A_TICK = 1 << 24 };

throng_shard *shard_create(const loaded_game *game, const shard_hooks *hooks, log_link *link,
                           const layout *plan, const layout_shard *self)
{
    throng_shard *shard = memory_new(1, sizeof *shard);
    throng_world *world = &shard->world;
    world->table.schema = game->schema;
    world->game = game;
    world->hooks = hooks;
    world->trail = hooks->trail ? hooks->trail : &world->own_trail;
    world->plan = plan;
    world->self = *self;
    world->censuses = memory_new(game->schema->builtin.index + 1, sizeof(census));
    world->neighbours = (follower){.table = &world->table, .link = link};
    world->channels =
        (post_channels){.records = &world->records, .self = self->id, .broken = hooks->broken};
    world->opened_maps = world_new_opened_maps();
    world->flows.channels = &world->channels;
    shard->link = link;
    shard->status = (shard_status){.id = self->id, .epoch = self->epoch};
    link->log->enter(link, plan->nonce);
    link->log->listen(link, self->id);
    follower_take_over(&world->neighbours, self->id, self->epoch);
    return shard;
}

static void release_censuses(throng_world *world)
{
    for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++)
        census_release(&world->censuses[type]);
    free(world->censuses);
}

void shard_destroy(throng_shard *shard)
{
    throng_world *world = &shard->world;
    shard->link->log->close(shard->link);
    release_censuses(world);
    follower_release(&world->neighbours);
    table_release(&world->table);
    frame_writer_release(&world->changes);
    tables_release(world);
    flows_release(&world->flows);
    channels_release(&world->channels);
    records_release(&world->records);
    log_news_release(&shard->news);
    log_news_release(&shard->pushes);
    g_hash_table_unref(world->opened_maps);
    void *arrays[] = {
        world->unmigrated.items,       world->replicas.items,
        world->timers.items,           world->joined.items,
        world->just_destroyed.entries, world->sent.items,
        world->transit.items,          world->departures.entries,
        world->routes[0].entries,      world->routes[1].entries,
        world->scratch.items,          world->sent_words.items,
        world->received_words.items,   world->nearby.items,
        world->spawners.items,         shard->to_restate.items,
        world->hosts.entries,          world->wanted_squares.entries,
        world->unplaced.items,         world->closed_instances.entries,
        world->trails.items,           world->last_trails.entries,
    };
    for (size_t index = 0; index < COUNT_OF(arrays); index++)
        free(arrays[index]);
    free(shard);
}

void shard_take_game(throng_shard *shard, const loaded_game *game)
{
    throng_world *world = &shard->world;
    if (game->schema->generation != world->game->schema->generation) {
        release_censuses(world);
        world->censuses = memory_new(game->schema->builtin.index + 1, sizeof(census));
    }
    table_take_schema(&world->table, game->schema);
    world->rebalancing |= game->hash != world->game->hash;
    world->game = game;
    g_hash_table_remove_all(world->opened_maps);
    shard->has_started_areas = false;
    if (!shard->status.has_state)
        return;
    census_settle(world);
    timers_adopt_all(world);
}

void shard_take_layout(throng_shard *shard, const layout *plan, const layout_shard *self)
{
    assert(self->id == shard->status.id);
    assert(self->epoch == shard->status.epoch || self->custody.from_epoch == shard->status.epoch);
    shard->has_announced &= self->is_full == shard->world.self.is_full;
    shard->world.self = *self;
    if (shard->status.has_state)
        placement_take_layout(&shard->world, plan, self);
    shard->knows_neighbours &= self->epoch == shard->status.epoch;
    stream_refill_if_allowed(shard);
}

/* Reading the log -------------------------------------------------------------------------------
 */

static void meet_tick(throng_world *world, uint64_t tick)
{
    if (world->hooks->broken != RULE_LATER_TICK)
        world->newest_tick = MAX(world->newest_tick, tick);
}

static void keep_push(throng_shard *shard, log_news *news)
{
    if (shard->phase == STOPPED || shard->push_bytes >= LOG_INBOX_BYTES)
        return;
    message first;
    if (message_read((cursor[]){log_cursor(news->bytes)}, &first) && first.kind == MESSAGE_BATCHES)
        meet_tick(&shard->world, channels_tick_of(&first));
    shard->push_bytes += news->bytes->size;
    *ARRAY_PUSH(shard->pushes) = (log_news){.bytes = g_steal_pointer(&news->bytes)};
}

static void drop_taken_pushes(throng_shard *shard)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < shard->pushes.count; index++) {
        log_news push = shard->pushes.items[index];
        if (!push.number) {
            shard->pushes.items[kept++] = push;
            continue;
        }
        shard->push_bytes -= push.bytes->size;
        log_bytes_release(push.bytes);
    }
    shard->pushes.count = kept;
}

static void take_news(throng_shard *shard, log_news *news)
{
    throng_world *world = &shard->world;
    frame read;
    if (news->kind == NEWS_MESSAGES) {
        keep_push(shard, news);
    } else if (news->stream == world->self.id) {
        stream_take_news(shard, news);
    } else if (follower_take(&world->neighbours, news, &read)) {
        rewind_note_frame(world, read.head.tick);
        meet_tick(world, read.head.tick);
    }
}

/* A frame of a later schema waits for the layout that brings that, with all that came after it. */
static void take_all_news(throng_shard *shard)
{
    log_news_list *news = &shard->news;
    if (!news->count)
        shard->link->log->poll(shard->link, news);
    uint32_t taken = 0;
    while (taken < news->count &&
           !follower_is_behind(&shard->world.neighbours, &news->items[taken])) {
        take_news(shard, &news->items[taken]);
        log_bytes_release(news->items[taken].bytes);
        taken++;
    }
    news->count -= taken;
    if (taken)
        memmove(news->items, news->items + taken, news->count * sizeof *news->items);
}

bool shard_poll(throng_shard *shard)
{
    /* Twice when it has just recovered, so that its first tick has its neighbours. */
    for (bool again = true; again;) {
        shard_phase before = shard->phase;
        take_all_news(shard);
        again = before == RECOVERING && shard->phase == RUNNING;
    }
    channels_push(&shard->world.channels, shard->link, shard->accepted);
    return shard->has_news;
}

bool shard_awaits_log(const throng_shard *shard)
{
    return shard->world.channels.held.count && shard->written - shard->accepted <= 1;
}

/* Ticking ---------------------------------------------------------------------------------------
 */

static uint32_t count_owned(const census *of_type)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < of_type->members.count; index++)
        count += of_type->members.items[index]->standing == ENTITY_OWNED;
    return count;
}

static uint32_t count_all_owned(const throng_world *world)
{
    uint32_t count = 0;
    for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++)
        count += count_owned(&world->censuses[type]);
    return count;
}

/* The director gives it more long before this. A pause is better than an id that another has. */
static bool awaits_ids(const throng_world *world)
{
    return layout_ids_left(world->plan, &world->self, world->last_id) < LEAST_IDS_FOR_A_TICK;
}

/* From its first tick on, game code may count on names, on what has no position, and on shadows. */
static bool awaits_neighbours(throng_shard *shard)
{
    const throng_world *world = &shard->world;
    if (shard->knows_neighbours)
        return false;
    for (uint32_t index = 0; index < world->neighbours.streams.count; index++) {
        const followed_stream *stream = &world->neighbours.streams.items[index];
        if (layout_shard_is_unopened(layout_find_shard(world->plan, stream->id)))
            continue;
        if (!stream->caught_up || (stream->id == HOME_SHARD && !stream->tick))
            return true;
    }
    shard->knows_neighbours = true;
    return false;
}

static bool is_unfounded(const throng_world *world)
{
    return world->self.role == SHARD_HOME && !world->plan->is_restored &&
           !world_owned(world, DIRECTORY_ID);
}

static void call_tick(throng_world *world)
{
    faults_obey(world);
    migration_run(world);
    if (!world->game->callbacks.tick || world->suspension)
        return;
    calls_begin(world, CALL_TICK, NULL, (call_details){0});
    world->game->callbacks.tick(world);
    calls_end(world);
}

static void run_game(throng_shard *shard, uint64_t last_tick)
{
    throng_world *world = &shard->world;
    const tick_inputs inputs = {.game = world->game,
                                .plan = world->plan,
                                .neighbours = &world->neighbours,
                                .pushes = &shard->pushes,
                                .shard = world->self.id,
                                .tick = world->tick};
    world->trail->ticks++;
    world->trail->tick = &inputs;
    world->spawners.count = 0;
    world->spawned = 0;
    if (is_unfounded(world)) {
        /* A client that outlives a world must not take its new avatar for its old one. */
        uint64_t skipped = (random_mix(world->plan->nonce) >> 29) % (world->self.id_count / 2);
        world->last_id = layout_id_floor(world->plan, &world->self) + skipped;
        directory_found_world(world);
    }
    faults_obey(world);
    migration_run(world);
    if (!shard->has_started_areas && !world->suspension) {
        directory_review_accounts(world);
        world_start_areas(world);
        shard->has_started_areas = true;
    }
    if (!shard->has_announced)
        instances_announce_all(world);
    shard->has_announced = true;
    inbox_take_all(world, &shard->pushes, last_tick);
    tables_run(world);
    timers_fire(world);
    instances_clear_closed(world);
    call_tick(world);
    world->trail->tick = NULL;
    drop_taken_pushes(shard);
}

/* What is still on its way here is taken back by its senders, once the director has told them. */
static void close_if_empty(throng_world *world)
{
    const id_map *records = world->records.by_key;
    if (world->self.closing && !records[RECORD_BATCH].count && !records[RECORD_LOCAL].count &&
        !records[RECORD_FLOW].count && !count_all_owned(world))
        records_put(&world->records, RECORD_CLOSED, 1, (cursor){0});
}

static bool can_tick(throng_shard *shard)
{
    const throng_world *world = &shard->world;
    if (is_unfounded(world) && layout_find_suspension(world->plan, HOME_SHARD, world->game->build))
        return false;
    return shard->phase == RUNNING && !shard->news.count &&
           !records_have(&world->records, RECORD_CLOSED, 1) &&
           shard->written - shard->accepted < MOST_UNACCEPTED_FRAMES && !awaits_neighbours(shard) &&
           !awaits_ids(world);
}

bool shard_tick(throng_shard *shard, uint64_t tick)
{
    throng_world *world = &shard->world;
    /* No tick may depend on a later one, or the end of a tick would be no cut. */
    tick = MAX(tick, world->newest_tick);
    if (tick <= world->tick)
        return false;
    if (!can_tick(shard)) {
        stream_mark_time(shard);
        return false;
    }
    /* Nothing is sent between ticks, where no frame would answer for it. */
    assert(!world->sent.count && !world->changes.records.count);
    uint64_t second = world_ticks_in(world, 1);
    bool is_new_second = tick / second != world->tick / second || !shard->has_ticked;
    world->lines_logged = is_new_second ? 0 : world->lines_logged;
    uint64_t last_tick = world->tick;
    world->tick = tick;
    world->random = random_stream(world->plan->seed ^ random_mix(world->self.id), tick);
    follower_age(&world->neighbours);
    census_settle(world);
    places_take_new_ids(world);
    chase_begin_tick(world);

    run_game(shard, last_tick);
    if (is_new_second) {
        sessions_check_mirrors(world);
        world_tidy_maps(world);
    }
    scope_send_changes(world);
    placement_run(world);
    sessions_announce(world);
    routing_run(world);
    channels_end_tick(&world->channels, world->plan, tick, shard->written + 1);
    close_if_empty(world);

    publish_changes(world);
    assert(!world->just_destroyed.count);
    shard->has_ticked = true;
    shard->ticks_missed = 0;
    stream_append_tick(shard);
    census_settle(world);
    return true;
}

/* Reporting -------------------------------------------------------------------------------------
 */

uint64_t shard_newest_tick(const throng_shard *shard)
{
    return MAX(shard->world.tick, shard->world.newest_tick);
}

shard_status *shard_get_status(throng_shard *shard)
{
    return &shard->status;
}

static void report_receipts(const throng_world *world, process_status *report)
{
    RECORDS_EACH (&world->records, RECORD_CHANNEL, source) {
        *ARRAY_PUSH(report->receipts) =
            (layout_receipt){.shard = world->self.id,
                             .source = (uint32_t)source,
                             .taken = channel_read(&world->records, (uint32_t)source).taken};
    }
}

static void report_instances(throng_shard *shard)
{
    const throng_world *world = &shard->world;
    const layout_shard *self = &world->self;
    shard->status.instances = instances_count(world);
    if (shard->status.entities || !shard->busy_tick || !shard->has_ticked)
        shard->busy_tick = shard->has_ticked ? world->tick : 0;
    bool is_for_instances =
        self->role == SHARD_INSTANCE ||
        (self->instance == SHARED_AREAS && !areas_need_sharer(&world->game->areas, world->plan));
    shard->status.has_lost_purpose = is_for_instances && shard->busy_tick &&
                                     world->tick > shard->busy_tick + world_ticks_in(world, 0.5);
}

void shard_report(throng_shard *shard, process_status *report)
{
    const throng_world *world = &shard->world;
    shard->has_news = false;
    shard->status.entities = count_all_owned(world);
    shard->status.players = count_owned(&world->censuses[world->game->avatar->index]);
    shard->status.last_id = world->last_id;
    shard->status.handoffs = world->handoffs;
    report_instances(shard);
    crowds_report(world, &shard->status, report);
    *ARRAY_PUSH(report->shards) = shard->status;
    if (shard->status.closed)
        report_receipts(world, report);
}
