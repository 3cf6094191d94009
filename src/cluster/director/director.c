/* Holding the layout's stream: standing by, taking over, and writing. */
#include "cluster/director/state.h"

#include "base/random.h"

#include <assert.h>

enum {
    HEARTBEAT_US = 200000,
    TAKEOVER_US = 1000000, /* Of silence from the active director. */
    CUT_OFF_US = 500000,   /* Of silence from the log, after which it takes nobody for dead. */
    MOST_UNACCEPTED = 8,
    FRAMES_BETWEEN_LAYOUTS = 100,
    EPOCH_ID_BITS = 20,
};

throng_director *director_create(const director_options *options)
{
    throng_director *director = memory_new(1, sizeof *director);
    director->options = *options;
    log_link *link = options->link;
    link->log->follow(link, DIRECTOR_ADDRESS);
    link->log->read_inbox(link, DIRECTOR_ADDRESS, LOG_INBOX_END);
    return director;
}

void director_destroy(throng_director *director)
{
    if (!director)
        return;
    director->options.link->log->close(director->options.link);
    for (uint32_t index = 0; index < director->members.count; index++)
        status_release(&director->members.items[index].status);
    free(director->members.items);
    free(director->epochs.items);
    free(director->messages.items);
    layout_release(&director->plan);
    log_news_release(&director->news);
    free(director);
}

static void forget_time(throng_director *director)
{
    director->clock = (world_clock){.monotonic_us = director->now_us};
}

/* Those of an earlier director must not outlive it. */
static void impose_settings(throng_director *director)
{
    const director_options *options = &director->options;
    layout *plan = &director->plan;
    g_strlcpy(plan->folder, options->game->folder, sizeof plan->folder);
    g_strlcpy(plan->settings, options->settings ? options->settings : "", sizeof plan->settings);
}

static void found_world(throng_director *director)
{
    const director_options *options = &director->options;
    layout *plan = &director->plan;
    plan->nonce = random_mix(options->id);
    plan->first_tick = options->first_tick;
    plan->seed = options->seed;
    plan->game_hash = options->game->hash;
    memcpy(plan->key_digest, options->key_digest, sizeof plan->key_digest);
    g_strlcpy(plan->name, options->game->name, sizeof plan->name);
    changes_lay_out_zones(director, MAX(options->zones, 1));
    if (options->recall && !options->recall(options->user, plan, &director->messages))
        director->state = DIRECTOR_FAILED;
    forget_time(director);
    world_clock_catch_up(&director->clock, plan->first_tick * options->game->tick_us);
}

/* The id goes into the epoch, so that the log can tell apart two directors that take over at once.
 */
static void take_over(throng_director *director)
{
    assert(director->state == DIRECTOR_STANDING_BY);
    uint64_t id = director->options.id % (1U << EPOCH_ID_BITS);
    director->epoch = ((director->epoch >> EPOCH_ID_BITS) + 1) << EPOCH_ID_BITS | id;
    director->state = DIRECTOR_ACTIVE;
    director->accepted = director->written;
    director->took_over_at = director->written;
    director->changed = true;
    director->heard_log_us = director->now_us;
    members_reset_timeouts(director);
    impose_settings(director);
    if (!director->plan.shards.count)
        found_world(director);
}

static void stand_down(throng_director *director)
{
    director->state = DIRECTOR_STARTING;
    director->epochs.count = 0;
    director->messages.count = 0;
    director->epoch = 0;
    forget_time(director); /* The world that it founded may not be the one that runs. */
    layout_release(&director->plan);
    director->options.link->log->follow(director->options.link, DIRECTOR_ADDRESS);
}

static void take_news_while_active(throng_director *director, const log_news *news)
{
    if (news->kind == NEWS_ACCEPTED) {
        director->accepted = news->number;
        director->heard_log_us = director->now_us;
    } else if (news->kind == NEWS_FENCED && news->number > director->accepted) {
        stand_down(director);
    }
}

static void take_news_while_waiting(throng_director *director, const log_news *news)
{
    if (news->kind == NEWS_RESTART)
        director->reading_afresh = true;
    if (news->kind == NEWS_FRAME &&
        (director->reading_afresh || director->state == DIRECTOR_STANDING_BY)) {
        heartbeat pulse = {.epoch = director->epoch};
        layout_read(log_cursor(news->bytes), &director->plan, &pulse);
        director->epoch = pulse.epoch;
        world_clock_follow(&director->clock, pulse.world_us);
        director->written = news->number;
        director->heard_log_us = director->now_us;
    } else if (news->kind == NEWS_CAUGHT_UP) {
        director->reading_afresh = false;
        director->written = news->number;
        bool ours = !news->number || director->plan.game_hash == director->options.game->hash;
        director->state = ours ? DIRECTOR_STANDING_BY : DIRECTOR_MISMATCHED;
    }
}

static void poll_log(throng_director *director)
{
    log_link *link = director->options.link;
    link->log->poll(link, &director->news);
    for (uint32_t index = 0; index < director->news.count; index++) {
        const log_news *news = &director->news.items[index];
        if (news->kind == NEWS_LOST)
            director->state = DIRECTOR_LOST;
        else if (news->kind == NEWS_MESSAGES)
            members_take_messages(director, log_cursor(news->bytes));
        else if (director->state == DIRECTOR_ACTIVE)
            take_news_while_active(director, news);
        else if (director->state < DIRECTOR_ACTIVE)
            take_news_while_waiting(director, news);
    }
    log_news_clear(&director->news);
}

static void write_frame(throng_director *director)
{
    assert(director->state == DIRECTOR_ACTIVE && director->clock.is_set);
    /* The log must never raise an epoch without the layout that says who has it. */
    assert(director->changed || !director->epochs.count);
    director->written++;
    log_entry entry = {
        .stream = DIRECTOR_ADDRESS, .epoch = director->epoch, .number = director->written};
    if (director->changed || entry.number > director->keyframe + FRAMES_BETWEEN_LAYOUTS) {
        director->keyframe = entry.number;
        entry.keyframe = entry.number;
    }
    const heartbeat pulse = {.epoch = director->epoch, .world_us = director->clock.now_us};
    layout_write(entry.keyframe ? &director->plan : NULL, &pulse, &entry.frame);
    for (uint32_t index = 0; index < director->epochs.count; index++)
        *ARRAY_PUSH(entry.epochs) = director->epochs.items[index];
    director->epochs.count = 0;
    entry.messages = director->messages;
    director->messages = (buffer){0};
    director->changed = false;
    director->written_us = director->now_us;
    director->options.link->log->append(director->options.link, &entry);
}

bool director_is_cut_off(const throng_director *director)
{
    return director->now_us - director->heard_log_us > CUT_OFF_US;
}

void director_update(throng_director *director, uint64_t now_us)
{
    /* After a pause of its own it has no idea who else was silent. */
    bool was_paused = now_us - director->now_us > CUT_OFF_US;
    bool was_cut_off = director_is_cut_off(director);
    director->now_us = now_us;
    world_clock_advance(&director->clock, now_us);
    if (was_paused) {
        director->heard_log_us = now_us;
        director->written_us = now_us;
    }
    poll_log(director);
    if (director->state == DIRECTOR_STANDING_BY &&
        (!director->written || now_us - director->heard_log_us > TAKEOVER_US))
        take_over(director);
    if (director->state != DIRECTOR_ACTIVE)
        return;
    if (was_paused || was_cut_off)
        members_reset_timeouts(director);
    if (memcmp(&director->plan.charter, &director->charter, sizeof director->charter) != 0) {
        director->plan.charter = director->charter;
        director->changed = true;
    }
    members_review(director);
    /* It writes no second frame until the first is accepted. If the old director had taken the
       first's number, the log would accept the second, whose layout is out of date. */
    uint64_t most_unaccepted = director->accepted == director->took_over_at ? 1 : MOST_UNACCEPTED;
    if ((director->changed || now_us - director->written_us >= HEARTBEAT_US) &&
        director->written - director->accepted < most_unaccepted)
        write_frame(director);
}

uint64_t director_world_us(const throng_director *director, uint64_t now_us)
{
    return world_clock_at(&director->clock, now_us);
}

void director_set_charter(throng_director *director, const world_charter *charter)
{
    director->charter = *charter;
}

director_state director_get_state(const throng_director *director)
{
    return director->state;
}

bool director_is_in_charge(const throng_director *director)
{
    return director->state == DIRECTOR_ACTIVE && director->accepted > director->took_over_at;
}

bool director_can_act(const throng_director *director)
{
    return director_is_in_charge(director) && !director_is_cut_off(director);
}

const layout *director_get_layout(const throng_director *director)
{
    return &director->plan;
}

bool director_is_healthy(const throng_director *director)
{
    if ((director->state != DIRECTOR_ACTIVE && director->state != DIRECTOR_STANDING_BY) ||
        director_is_cut_off(director))
        return false;
    for (uint32_t index = 0; index < director->plan.shards.count; index++) {
        const layout_shard *shard = &director->plan.shards.items[index];
        const shard_status *status = director_shard_status(director, shard);
        if (shard->role != SHARD_INSTANCE && !shard->closing && !(status && status->running))
            return false;
    }
    return director->plan.shards.count > 0;
}
