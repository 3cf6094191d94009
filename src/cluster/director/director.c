/* Holding the layout's stream: standing by, taking over, and writing. */
#include "cluster/director/state.h"

#include "base/random.h"

#include <assert.h>

enum {
    HEARTBEAT_US = 200000,
    TAKEOVER_US = 1000000, /* Of silence from the active director. */
    CUT_OFF_US = 500000,   /* Of silence from the log, after which it takes nobody for dead. */
    CALENDAR_SLACK_US = 500000,
    MOST_UNACCEPTED = 8,
    FRAMES_BETWEEN_LAYOUTS = 100,
};

throng_director *director_create(const director_options *options)
{
    throng_director *director = memory_new(1, sizeof *director);
    director->options = *options;
    game_share(options->game);
    director->is_patient = options->has_company;
    log_link *link = options->link;
    link->log->follow(link, DIRECTOR_ADDRESS);
    link->log->listen(link, DIRECTOR_ADDRESS);
    return director;
}

void director_destroy(throng_director *director)
{
    if (!director)
        return;
    director->options.link->log->close(director->options.link);
    members_begin_world(director);
    founding_release(director);
    free(director->members.items);
    free(director->lost.items);
    free(director->spent.items);
    layout_release(&director->plan);
    log_news_release(&director->news);
    game_free(director->options.game);
    free(director);
}

static void forget_time(throng_director *director)
{
    director->clock = (world_clock){.monotonic_us = director->now_us};
}

void director_describe_game(throng_director *director)
{
    const loaded_game *game = director->options.game;
    g_strlcpy(director->plan.folder, game->source, sizeof director->plan.folder);
    g_strlcpy(director->plan.settings, game->settings, sizeof director->plan.settings);
}

/* Becoming active -------------------------------------------------------------------------------
 */

/* The id goes into the epoch, so that the log can tell apart two directors that take over at once.
 */
static void raise_epoch(throng_director *director)
{
    uint64_t id = director->options.id % (1U << EPOCH_ID_BITS);
    director->epoch = ((director->epoch >> EPOCH_ID_BITS) + 1) << EPOCH_ID_BITS | id;
    director->has_term = false;
    director->accepted = director->written;
    director->lone_frame = director->written + 1;
    director->changed = true;
}

static void become_active(throng_director *director)
{
    director->state = DIRECTOR_ACTIVE;
    director->basis = director->epoch;
    raise_epoch(director);
    director->heard_log_us = director->now_us;
    members_reset_timeouts(director);
    closing_take_over(director);
}

static void enter_world(const throng_director *director)
{
    director->options.link->log->enter(director->options.link, director->plan.nonce);
}

/* No other director has had this world, so it needs no word from the store. */
static void found_world(throng_director *director)
{
    layout_release(&director->plan);
    members_begin_world(director);
    director->epoch = 0;
    director->written = 0;
    director->keyframe = 0;
    become_active(director);
    director->has_term = true;
    director->must_sweep = true;
    director_describe_game(director);
    world_releases *releases = &director->plan.releases;
    *releases = director->options.first_releases;
    releases->running.number = director->options.game->release;
    releases->generation = director->options.game->schema->generation;
    releases->next = (release_order){0};
    releases->since_us = 0;
    if (!founding_begin(director))
        director->state = DIRECTOR_FAILED;
    enter_world(director);
}

static void stand_down(throng_director *director)
{
    director->state = DIRECTOR_STARTING;
    director->is_in_charge = false;
    director->is_patient &= !director->is_ending;
    director->is_ending = false;
    director->is_giving_up = false;
    director->must_sweep = false;
    director->void_mark = 0;
    director->opened_mark = 0;
    director->lost.count = 0;
    director->spent.count = 0;
    director->epoch = 0;
    forget_time(director); /* The world that it founded may not be the one that runs. */
    founding_release(director);
    layout_release(&director->plan);
    director->options.link->log->follow(director->options.link, DIRECTOR_ADDRESS);
}

void director_begin_again(throng_director *director)
{
    if (director->is_ending)
        return;
    director->is_ending = true;
    director->options.link->log->remove(director->options.link, DIRECTOR_ADDRESS, director->epoch);
}

/* What it takes for lost may only have been moved by a director that has taken over unnoticed. So
   it asks the store first. */
void director_abandon_world(throng_director *director)
{
    if (!director->is_giving_up)
        raise_epoch(director);
    director->is_giving_up = true;
}

bool director_wants_term(const throng_director *director, term_claim *claim)
{
    *claim = (term_claim){.basis = director->basis,
                          .epoch = director->epoch,
                          .identity = director->plan.identity,
                          .run = director->plan.run,
                          .saves = director->plan.basis};
    return director->is_in_charge && !director->has_term;
}

void director_take_term(throng_director *director, uint64_t epoch, bool is_granted)
{
    if (!director_wants_term(director, &(term_claim){0}) || epoch != director->epoch)
        return;
    director->has_term = is_granted;
    members_reset_timeouts(director);
    if (!is_granted)
        stand_down(director);
    else if (director->is_giving_up)
        director_begin_again(director);
}

/* Reading the log -------------------------------------------------------------------------------
 */

/* Its own layout is the newest that there is, unless another director has taken over unnoticed. The
   store will say. */
static void take_loss(throng_director *director, uint64_t mark)
{
    if (mark == director->void_mark || mark == director->opened_mark)
        return;
    if (!director->is_in_charge || director->is_ending) {
        stand_down(director);
        return;
    }
    director->void_mark = mark;
    raise_epoch(director);
}

static void take_news_of_seed(throng_director *director, const log_news *news)
{
    if (!director->seed.entries.count)
        return;
    if (news->kind == NEWS_ACCEPTED) {
        director->seed.accepted++;
        director->heard_log_us = director->now_us;
    } else {
        stand_down(director);
    }
}

static void take_news_while_active(throng_director *director, const log_news *news)
{
    if (news->stream != DIRECTOR_ADDRESS) {
        take_news_of_seed(director, news);
    } else if (news->kind == NEWS_VOID) {
        take_loss(director, news->number);
    } else if (news->kind == NEWS_ACCEPTED && news->number > director->accepted &&
               news->number <= director->written) {
        director->accepted = news->number;
        director->heard_log_us = director->now_us;
        director->is_in_charge = true;
        director->is_patient = true;
    } else if (news->kind == NEWS_FENCED && news->number > director->accepted &&
               news->number <= director->written) {
        stand_down(director);
    }
}

static void take_layout_frame(throng_director *director, const log_news *news)
{
    uint64_t nonce = director->plan.nonce;
    heartbeat pulse = {.epoch = director->epoch};
    layout_read(log_cursor(news->bytes), &director->plan, &pulse);
    if (director->plan.nonce != nonce) {
        forget_time(director);
        members_begin_world(director);
        enter_world(director);
    }
    director->epoch = pulse.epoch;
    world_clock_follow(&director->clock, pulse.world_us);
    director->written = news->number;
    director->heard_log_us = director->now_us;
}

static void take_news_while_waiting(throng_director *director, const log_news *news)
{
    if (news->stream != DIRECTOR_ADDRESS)
        return;
    director->reading_afresh |= news->kind == NEWS_RESTART;
    if (news->kind == NEWS_VOID) {
        director->void_since_us = director->void_mark ? director->void_since_us : director->now_us;
        director->void_mark = news->number;
        director->state = DIRECTOR_STARTING;
    } else if (news->kind == NEWS_FRAME &&
               (director->reading_afresh || director->state == DIRECTOR_STANDING_BY)) {
        take_layout_frame(director, news);
    } else if (news->kind == NEWS_CAUGHT_UP) {
        director->reading_afresh = false;
        director->void_mark = 0;
        director->is_patient = true;
        const loaded_game *game = director->options.game;
        bool ours = director->plan.releases.running.number ||
                    (!game->release && director->plan.game_hash == game->hash);
        director->state = ours ? DIRECTOR_STANDING_BY : DIRECTOR_MISMATCHED;
    }
}

static void poll_log(throng_director *director)
{
    log_link *link = director->options.link;
    link->log->poll(link, &director->news);
    for (uint32_t index = 0; index < director->news.count; index++) {
        const log_news *news = &director->news.items[index];
        if (news->kind == NEWS_MESSAGES)
            members_take_messages(director, log_cursor(news->bytes));
        else if (director->state == DIRECTOR_ACTIVE)
            take_news_while_active(director, news);
        else if (director->state < DIRECTOR_ACTIVE)
            take_news_while_waiting(director, news);
    }
    log_news_clear(&director->news);
}

/* Writing ---------------------------------------------------------------------------------------
 */

static void write_frame(throng_director *director)
{
    assert(director->state == DIRECTOR_ACTIVE && director->clock.is_set);
    director->written++;
    log_entry entry = {.stream = DIRECTOR_ADDRESS,
                       .epoch = director->epoch,
                       .number = director->written,
                       .opens = director->void_mark};
    if (director->changed || entry.number > director->keyframe + FRAMES_BETWEEN_LAYOUTS) {
        director->keyframe = entry.number;
        entry.keyframe = entry.number;
    }
    director->plan.revision += director->changed;
    const heartbeat pulse = {.epoch = director->epoch, .world_us = director->clock.now_us};
    layout_write(entry.keyframe ? &director->plan : NULL, &pulse, &entry.frame);
    director->opened_mark = entry.opens ? entry.opens : director->opened_mark;
    director->void_mark = 0;
    director->changed = false;
    director->written_us = director->now_us;
    director->options.link->log->append(director->options.link, &entry);
}

/* It writes no second frame until the first is accepted. If the old director had taken the first's
   number, the log would accept the second, whose layout is out of date. */
static bool may_write(const throng_director *director)
{
    if (director->void_mark && !director->has_term)
        return false;
    bool is_proven = director->accepted >= director->lone_frame;
    return director->written - director->accepted < (is_proven ? MOST_UNACCEPTED : 1);
}

static void keep_calendar(throng_director *director)
{
    uint64_t calendar_us = director->unix_us - director->clock.now_us;
    uint64_t error_us = calendar_us - (uint64_t)director->plan.calendar_us;
    if (director->unix_us && MIN(error_us, -error_us) > CALENDAR_SLACK_US) {
        director->plan.calendar_us = (int64_t)calendar_us;
        director->changed = true;
    }
}

static void direct(throng_director *director)
{
    if (!founding_advance(director))
        return;
    /* A new world's time begins once it is all in the log. */
    if (!director->clock.is_set)
        world_clock_catch_up(&director->clock,
                             director->plan.first_tick * director->options.game->tick_us);
    if (memcmp(&director->plan.charter, &director->charter, sizeof director->charter) != 0) {
        director->plan.charter = director->charter;
        director->changed = true;
    }
    keep_calendar(director);
    if (director->has_term)
        members_review(director);
    /* A new node starts only on hearing a beat, and after a fault a shard waits for one. */
    bool is_due = director->now_us - director->written_us >= HEARTBEAT_US ||
                  restraints_calm_us(director, 0) < TAKEOVER_US;
    if ((director->changed || is_due) && may_write(director))
        write_frame(director);
    closing_remove_streams(director);
    if (director->must_sweep && director->is_in_charge) {
        director->options.link->log->sweep(director->options.link);
        director->must_sweep = false;
    }
}

bool director_is_cut_off(const throng_director *director)
{
    return director->now_us - director->heard_log_us > CUT_OFF_US;
}

uint64_t director_patience_us(const throng_director *director)
{
    return (uint64_t)(director->options.game->patience_seconds * 1e6);
}

static void consider_leading(throng_director *director)
{
    uint64_t now_us = director->now_us;
    if (director->state == DIRECTOR_STANDING_BY && releases_catch_up(director) &&
        now_us - director->heard_log_us > TAKEOVER_US) {
        become_active(director);
    } else if (director->state == DIRECTOR_STARTING && director->void_mark &&
               (!director->is_patient ||
                now_us - director->void_since_us >= director_patience_us(director))) {
        forget_time(director);
        found_world(director);
    }
}

void director_update(throng_director *director, uint64_t now_us)
{
    /* After a pause of its own it has no idea who else was silent. */
    bool was_paused = now_us - director->now_us > CUT_OFF_US;
    bool was_cut_off = director_is_cut_off(director);
    bool was_active = director->state == DIRECTOR_ACTIVE;
    director->now_us = now_us;
    world_clock_advance(&director->clock, now_us);
    if (was_paused) {
        director->heard_log_us = now_us;
        director->written_us = now_us;
        director->void_since_us = now_us;
    }
    poll_log(director);
    if (director->is_ending && director->void_mark)
        stand_down(director);
    /* Its host must see it stand down, and stop its keeper, before it recalls a save. */
    if (!was_active)
        consider_leading(director);
    if (director->state != DIRECTOR_ACTIVE)
        return;
    if (was_paused || was_cut_off)
        members_reset_timeouts(director);
    direct(director);
}

uint64_t director_world_us(const throng_director *director, uint64_t now_us)
{
    return world_clock_at(&director->clock, now_us);
}

void director_set_date(throng_director *director, uint64_t unix_us)
{
    director->unix_us = unix_us;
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
    return director->is_in_charge;
}

bool director_can_act(const throng_director *director)
{
    return director->is_in_charge && director->has_term && !director_is_cut_off(director);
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
