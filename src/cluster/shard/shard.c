#include "cluster/shard/world.h"

#include "model/entities/family.h"

#include <assert.h>

enum {
    KEYFRAME_SLICE_BYTES = 64000,
    MOST_UNACCEPTED_FRAMES = 25,
    MOST_INBOX_BYTES_A_TICK = 4 << 20,
    MOST_TICKS_AWAITING_CULPRIT = 10,
    LEAST_IDS_FOR_A_TICK = 1 << 24,
};

typedef enum shard_phase { RECOVERING, RUNNING, FENCED } shard_phase;

struct throng_shard {
    throng_world world;
    log_link *link;
    shard_phase phase;
    shard_status status;
    log_news_list news;
    log_news_list inbox; /* Batches that have arrived and are not yet read. */
    uint64_t inbox_position;
    uint64_t written, accepted; /* Frame numbers. */
    uint32_t ticks_awaited;
    bool knows_neighbours;

    uint64_t keyframe_start;
    uint32_t keyframe_size;
    ARRAY(throng_id) to_restate;
};

throng_shard *shard_create(const loaded_game *game, const shard_hooks *hooks, log_link *link,
                           const layout *plan, const layout_shard *self)
{
    throng_shard *shard = memory_new(1, sizeof *shard);
    throng_world *world = &shard->world;
    world->table.schema = game->schema;
    world->game = game;
    world->hooks = hooks;
    world->plan = plan;
    world->self = *self;
    world->censuses = memory_new(game->schema->builtin.index + 1, sizeof(census));
    world->neighbours = (follower){.table = &world->table, .link = link};
    shard->link = link;
    shard->status = (shard_status){.id = self->id, .epoch = self->epoch};
    /* The epoch was raised before this layout could be read, so the tail can no longer grow. */
    follower_want(&world->neighbours, self->id, UINT32_MAX);
    return shard;
}

void shard_destroy(throng_shard *shard)
{
    throng_world *world = &shard->world;
    shard->link->log->close(shard->link);
    for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++)
        census_release(&world->censuses[type]);
    free(world->censuses);
    follower_release(&world->neighbours);
    table_release(&world->table);
    log_entry_release(&world->entry);
    frame_writer_release(&world->changes);
    free(world->replicas.items);
    free(world->timers.items);
    free(world->joined.items);
    free(world->just_destroyed.entries);
    free(world->scratch.items);
    free(world->sent_words.items);
    free(world->received_words.items);
    free(world->nearby.items);
    log_news_release(&shard->news);
    log_news_release(&shard->inbox);
    free(shard->to_restate.items);
    free(shard);
}

void shard_take_layout(throng_shard *shard, const layout *plan, const layout_shard *self)
{
    assert(self->id == shard->status.id && self->epoch == shard->status.epoch);
    shard->world.self = *self;
    if (shard->phase == RUNNING)
        placement_take_layout(&shard->world, plan, self);
}

static void finish_recovery(throng_shard *shard, uint64_t tail)
{
    throng_world *world = &shard->world;
    assert(shard->phase == RECOVERING && !shard->written);
    entity_list owned = {0};
    TABLE_EACH (&world->table, entity) {
        if (entity->standing == ENTITY_FOLLOWED) {
            *ARRAY_PUSH(owned) = entity;
            entity->standing = ENTITY_OWNED;
            timers_adopt(entity);
        }
    }
    family_mend(&owned);
    free(owned.items);
    census_settle(world);
    follower_drop(&world->neighbours, world->self.id);
    world->neighbours.border_only = true;
    shard->written = tail;
    shard->accepted = tail;
    shard->phase = RUNNING;
    shard->link->log->read_inbox(shard->link, world->self.id, shard->inbox_position);
    placement_take_layout(world, world->plan, &world->self);
}

static void take_frame_head(throng_shard *shard, const frame_head *head)
{
    throng_world *world = &shard->world;
    rewind_note_frame(world, head->tick);
    world->newest_tick = MAX(world->newest_tick, head->tick);
    if (shard->phase != RECOVERING)
        return;
    world->tick = head->tick;
    world->last_id = head->last_id;
    if (head->last_id < ID_BLOCK)
        world->last_id += layout_id_floor(world->plan, &world->self);
    shard->inbox_position = head->inbox_position;
}

static void take_news(throng_shard *shard, log_news *news)
{
    frame read;
    bool is_frame = follower_take(&shard->world.neighbours, news, &read);
    if (is_frame)
        take_frame_head(shard, &read.head);
    if (news->kind == NEWS_CAUGHT_UP && shard->phase == RECOVERING)
        finish_recovery(shard, news->number);
    if (news->kind == NEWS_MESSAGES)
        *ARRAY_PUSH(shard->inbox) =
            (log_news){.number = news->number, .bytes = g_steal_pointer(&news->bytes)};
    if (news->kind == NEWS_ACCEPTED || news->kind == NEWS_CLOSED)
        shard->accepted = news->number;
    shard->status.closed |= news->kind == NEWS_CLOSED;
    if (news->kind == NEWS_FENCED || news->kind == NEWS_LOST)
        shard->phase = FENCED;
}

void shard_poll(throng_shard *shard)
{
    /* Twice when it has just recovered, so that its first tick has its inbox and neighbours. */
    for (bool again = shard->phase != FENCED; again;) {
        shard_phase before = shard->phase;
        shard->link->log->poll(shard->link, &shard->news);
        for (uint32_t index = 0; index < shard->news.count; index++)
            take_news(shard, &shard->news.items[index]);
        log_news_clear(&shard->news);
        again = before == RECOVERING && shard->phase == RUNNING;
    }
}

static void read_inbox(throng_shard *shard)
{
    uint64_t limit = shard->inbox_position + MOST_INBOX_BYTES_A_TICK;
    uint32_t taken = 0;
    for (; taken < shard->inbox.count && shard->inbox_position < limit; taken++) {
        log_news *batch = &shard->inbox.items[taken];
        inbox_take_batch(&shard->world, log_cursor(batch->bytes), batch->number);
        shard->inbox_position = batch->number;
        log_bytes_release(batch->bytes);
    }
    shard->inbox.count -= taken;
    if (taken)
        memmove(shard->inbox.items, shard->inbox.items + taken,
                shard->inbox.count * sizeof(log_news));
}

static void begin_keyframe(throng_shard *shard)
{
    const throng_world *world = &shard->world;
    for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++) {
        const entity_list *members = &world->censuses[type].members;
        for (uint32_t index = members->count; index-- > 0;) {
            if (members->items[index]->standing == ENTITY_OWNED)
                *ARRAY_PUSH(shard->to_restate) = members->items[index]->id;
        }
    }
    shard->keyframe_start = shard->written;
    shard->keyframe_size = shard->to_restate.count;
}

/* It covers the entities that were here when it began. Later ones are stated whole as they come. */
static void write_keyframe_slice(throng_shard *shard)
{
    throng_world *world = &shard->world;
    if (!shard->to_restate.count) {
        if (shard->keyframe_start && shard->written < shard->keyframe_start + KEYFRAME_INTERVAL)
            return;
        begin_keyframe(shard);
    }
    const buffer *parts = world->changes.parts;
    for (uint32_t done = 0; shard->to_restate.count; done++) {
        if (done > shard->keyframe_size / KEYFRAME_SLICES &&
            parts[PART_BORDER_KEYFRAME].count + parts[PART_INTERIOR_KEYFRAME].count >
                KEYFRAME_SLICE_BYTES)
            return;
        const throng_entity *entity =
            world_owned(world, shard->to_restate.items[--shard->to_restate.count]);
        if (entity)
            publish_restatement(world, entity);
    }
    world->entry.keyframe = shard->keyframe_start;
}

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

static void append_frame(throng_shard *shard)
{
    throng_world *world = &shard->world;
    log_entry *entry = &world->entry;
    assert(shard->phase == RUNNING);
    /* A mirror would otherwise wait for ever to hear where its player is. */
    assert(!world->joined.count);
    entry->stream = world->self.id;
    entry->epoch = world->self.epoch;
    entry->number = ++shard->written;
    entry->inbox_position = shard->inbox_position;
    entry->close = world->self.closing && count_all_owned(world) == 0;
    publish_changes(world);
    /* The log has been told of every entity that this tick destroyed. */
    assert(!world->just_destroyed.count);
    write_keyframe_slice(shard);
    const frame_head head = {
        .tick = world->tick, .last_id = world->last_id, .inbox_position = shard->inbox_position};
    frame_finish(&world->changes, &head, &entry->frame);
    shard->status.bytes_appended += entry->frame.count + entry->messages.count;
    shard->link->log->append(shard->link, entry);
}

/* A message that crashed the game is set aside by its position in this shard's inbox, so the shard
   waits for that inbox. If it ticked first it might hand the entity off, and the message would
   follow and crash another shard. */
static bool awaits_culprit(throng_shard *shard)
{
    const layout *plan = shard->world.plan;
    for (uint32_t index = 0; !shard->inbox.count && index < plan->culprits.count; index++) {
        if (plan->culprits.items[index].shard == shard->status.id &&
            shard->ticks_awaited < MOST_TICKS_AWAITING_CULPRIT) {
            shard->ticks_awaited++;
            return true;
        }
    }
    shard->ticks_awaited = MOST_TICKS_AWAITING_CULPRIT;
    return false;
}

/* Game code must not meet a restored world before its entities have come. */
static bool awaits_save(const throng_shard *shard)
{
    return shard->status.id <= shard->world.plan->restored_shards && !shard->inbox_position &&
           !shard->inbox.count;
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
        if (!stream->caught_up || (stream->id == HOME_SHARD && !stream->tick))
            return true;
    }
    shard->knows_neighbours = true;
    return false;
}

static void run_game(throng_shard *shard)
{
    throng_world *world = &shard->world;
    uint64_t inbox_to = shard->inbox.count ? shard->inbox.items[shard->inbox.count - 1].number
                                           : shard->inbox_position;
    const tick_inputs inputs = {.game = world->game,
                                .plan = world->plan,
                                .neighbours = &world->neighbours,
                                .shard = world->self.id,
                                .tick = world->tick,
                                .inbox_from = shard->inbox_position,
                                .inbox_to = inbox_to};
    breadcrumb *trail = world->hooks->trail;
    if (trail)
        trail->tick = &inputs;
    if (world->self.role == SHARD_HOME && shard->written == 0 && !world->plan->restored_shards) {
        /* A client that outlives a world must not take its new avatar for its old one. */
        uint64_t skipped = (random_mix(world->plan->nonce) >> 29) % (world->self.id_count / 2);
        world->last_id = layout_id_floor(world->plan, &world->self) + skipped;
        directory_found_world(world);
    }
    read_inbox(shard);
    timers_fire(world);
    if (world->game->callbacks.tick)
        world->game->callbacks.tick(world);
    if (trail)
        trail->tick = NULL;
}

bool shard_tick(throng_shard *shard, uint64_t tick)
{
    throng_world *world = &shard->world;
    if (shard->phase != RUNNING || tick <= world->tick ||
        shard->written - shard->accepted >= MOST_UNACCEPTED_FRAMES || awaits_neighbours(shard) ||
        awaits_culprit(shard) || awaits_save(shard) || awaits_ids(world))
        return false;
    /* Nothing is sent between ticks, where no frame would answer for it. */
    assert(!world->entry.messages.count);
    uint64_t second = world_ticks_in(world, 1);
    if (tick / second != world->tick / second)
        world->lines_logged = 0;
    world->tick = tick;
    world->random = random_stream(world->plan->seed ^ random_mix(world->self.id), tick);
    follower_age(&world->neighbours);
    census_settle(world);

    run_game(shard);
    if (shard->written % second == 0)
        sessions_check_mirrors(world);
    placement_run(world);
    sessions_announce(world);

    append_frame(shard);
    census_settle(world);
    return true;
}

uint64_t shard_newest_tick(const throng_shard *shard)
{
    return MAX(shard->world.tick, shard->world.newest_tick);
}

shard_status *shard_get_status(throng_shard *shard)
{
    return &shard->status;
}

void shard_report(throng_shard *shard, process_status *report)
{
    const throng_world *world = &shard->world;
    shard->status.running = shard->phase == RUNNING && shard->accepted > 0;
    shard->status.entities = count_all_owned(world);
    shard->status.players = count_owned(&world->censuses[world->game->avatar->index]);
    shard->status.last_id = world->last_id;
    shard->status.handoffs = world->handoffs;
    census_report_cells(world, &shard->status, report);
    *ARRAY_PUSH(report->shards) = shard->status;

    const throng_entity *directory = world_owned(world, DIRECTORY_ID);
    attachment_span instances =
        directory ? entity_attachments(directory, ATTACHED_INSTANCE) : (attachment_span){0};
    for (uint32_t index = 0; index < instances.count; index++)
        *ARRAY_PUSH(report->instances) = instances.items[index].key;
}
