/* Reading the log, and when to save. */
#include "cluster/keeper/state.h"

enum {
    LEAST_GAP_US = 50000,
    GAP_IN_SAVES = 4, /* It rests this many times as long as a save took. */
    HELD_BYTES_TO_HURRY = 4 << 20,
    MOST_REPORT_BYTES = 4 << 20,
};

throng_keeper *keeper_create(const loaded_game *game, log_service *log, store *kept)
{
    throng_keeper *keeper = g_new(throng_keeper, 1);
    *keeper = (throng_keeper){
        .game = game,
        .link = log->open(log, (log_waker){0}),
        .kept = kept,
        .world = sql_text(game->name),
        .regranted = g_ptr_array_new_with_free_func(g_free),
        .order.release = game->release,
        .arrivals = g_ptr_array_new_with_free_func(g_free),
    };
    keeper->scribe = scribe_create(game, log->open(log, (log_waker){0}), kept);
    keeper->link->log->follow(keeper->link, DIRECTOR_ADDRESS);
    return keeper;
}

void keeper_destroy(throng_keeper *keeper)
{
    if (!keeper)
        return;
    looks_tidy(keeper, true);
    cuts_release(keeper);
    desk_watch_release(keeper);
    keeper->link->log->close(keeper->link);
    log_news_release(&keeper->news);
    layout_release(&keeper->plan);
    g_ptr_array_unref(keeper->arrivals);
    g_ptr_array_unref(keeper->regranted);
    for (uint32_t index = 0; index < keeper->kicks.count; index++)
        g_free(keeper->kicks.items[index].reason);
    free(keeper->kicks.items);
    free(keeper->looks.items);
    free(keeper->in_flight.items);
    free(keeper->reports.items);
    free(keeper->outbox.items);
    g_free(keeper);
}

void keeper_take_game(throng_keeper *keeper, const loaded_game *game)
{
    looks_tidy(keeper, true);
    cuts_end(keeper);
    scribe_take_game(keeper->scribe, game);
    keeper->game = game;
    keeper->world = sql_text(game->name);
    keeper->order.release = game->release;
    keeper->status.is_switching |= keeper->status.ready;
    keeper->status.ready = false;
    keeper->earliest_cut_us = 0;
}

/* Reading the log ------------------------------------------------------------------------------ */

static void take_push(throng_keeper *keeper, cursor push)
{
    for (message each; message_read(&push, &each);) {
        if (each.kind == MESSAGE_REPORT)
            cuts_take_report(keeper, &each);
        else if (each.kind == MESSAGE_SEEN)
            looks_take_answer(keeper, &each);
        else if (each.kind == MESSAGE_DAMAGE && each.body.left)
            transaction_note_damage(keeper, "%.*s", (int)each.body.left, each.body.at);
        else if (each.kind == MESSAGE_FAULT && keeper->reports.count < MOST_REPORT_BYTES)
            put_bytes(&keeper->reports, each.whole.at, each.whole.left);
    }
}

static void take_layout(throng_keeper *keeper, const log_news *news)
{
    if (news->kind == NEWS_CAUGHT_UP && !keeper->order.term)
        keeper->order.term = news->number;
    if (!take_layout_news(keeper->link, KEEPER_ADDRESS, news, &keeper->plan, &keeper->status.lost))
        return;
    desk_watch_follow(keeper);
    cuts_take_layout(keeper);
}

static void poll_log(throng_keeper *keeper)
{
    keeper->link->log->poll(keeper->link, &keeper->news);
    for (uint32_t index = 0; index < keeper->news.count; index++) {
        const log_news *news = &keeper->news.items[index];
        if (news->kind == NEWS_MESSAGES)
            take_push(keeper, log_cursor(news->bytes));
        else if (news->stream == DIRECTOR_ADDRESS)
            take_layout(keeper, news);
        else
            desk_watch_take(keeper, news);
    }
    log_news_clear(&keeper->news);
}

/* Saving --------------------------------------------------------------------------------------- */

/* Most of what is held moves on only once it is saved. Nobody waits for a departed avatar, though,
   or for what game code has sent to one, or for rows. */
static bool is_urgent(const throng_keeper *keeper, message held)
{
    message returned;
    if (held.kind == MESSAGE_STRANDED)
        return message_read(&held.body, &returned) && keeper_find(keeper, returned.to);
    if (held.kind != MESSAGE_DELIVERY)
        return held.kind != MESSAGE_DEPARTED && held.kind != MESSAGE_ROWS;
    const backend_message delivery = backend_message_read(held.body);
    return delivery.sequence || keeper_find_listed(keeper, listing_hash_account(delivery.account));
}

static bool has_urgent_message(const throng_keeper *keeper)
{
    for (uint32_t index = 0; index < keeper->desks.count; index++) {
        const watched_desks *desks = &keeper->desks.items[index];
        RECORDS_EACH (&desks->records, RECORD_HELD, key) {
            message held;
            if (desk_read_held(&desks->records, key, &held) > desks->stored &&
                is_urgent(keeper, held))
                return true;
        }
    }
    return false;
}

/* Desks that hold too much refuse changes to tables, so the keeper does without its rest. */
static bool must_hurry(const throng_keeper *keeper)
{
    for (uint32_t index = 0; !keeper->status.problem.code && index < keeper->desks.count; index++) {
        const watched_desks *desks = &keeper->desks.items[index];
        if (desks->records.bytes[RECORD_HELD] > HELD_BYTES_TO_HURRY &&
            desks->stored <= desk_counter_read(&desks->records, DESK_STORED))
            return true;
    }
    return false;
}

static bool is_save_due(const throng_keeper *keeper)
{
    return keeper->status.cut_finished < keeper->cut_wanted || must_hurry(keeper) ||
           (keeper->now_us >= keeper->earliest_cut_us &&
            (keeper->now_us >= keeper->next_cut_us || has_urgent_message(keeper)));
}

static void plan_next_save(throng_keeper *keeper, uint64_t took_us)
{
    keeper->status.save_took_us = took_us;
    keeper->earliest_cut_us =
        keeper->now_us +
        MAX(GAP_IN_SAVES * took_us, keeper->status.problem.code ? KEEPER_RETRY_US : LEAST_GAP_US);
    keeper->next_cut_us = keeper->cut_us + (uint64_t)(keeper->game->save_seconds * 1e6);
    keeper->status.cut_finished = keeper->status.cuts_begun;
    keeper->just_saved = false;
}

static bool is_caught_up(const throng_keeper *keeper)
{
    return desk_watch_is_caught_up(keeper) && scribe_is_caught_up(keeper->scribe) &&
           looks_directory(keeper);
}

static void try_to_claim(throng_keeper *keeper)
{
    if (keeper->now_us < keeper->earliest_cut_us ||
        keeper->plan.releases.running.number != keeper->game->release ||
        !(keeper->status.is_switching || is_caught_up(keeper)))
        return;
    keeper->status.ready = transaction_claim(keeper);
    keeper->status.is_switching &= !keeper->status.ready;
    keeper->earliest_cut_us = keeper->status.ready ? 0 : keeper->now_us + KEEPER_RETRY_US;
}

static void do_chores(throng_keeper *keeper)
{
    visitors_greet(keeper);
    visitors_repeat_kicks(keeper);
    removals_update(keeper);
    fault_rows_update(keeper);
    verdicts_carry_out(keeper);
    desk_watch_tell(keeper);
    deliveries_send(keeper);
    if (keeper->order.step == STEP_FOLLOW && is_save_due(keeper))
        cuts_begin(keeper);
}

static void push_outbox(throng_keeper *keeper)
{
    buffer push = {0};
    message_begin_push(&push, keeper->game->schema->generation);
    put_bytes(&push, keeper->outbox.items, keeper->outbox.count);
    keeper->link->log->push(keeper->link, HOME_SHARD, cursor_over(push.items, push.count));
    keeper->outbox.count = 0;
    free(push.items);
}

void keeper_update(throng_keeper *keeper, uint64_t now_us, uint64_t unix_us)
{
    uint64_t elapsed_us = now_us - keeper->now_us;
    keeper->now_us = now_us;
    keeper->unix_us = unix_us;
    if (keeper->just_saved)
        plan_next_save(keeper, elapsed_us);
    looks_tidy(keeper, false);
    poll_log(keeper);
    if (keeper->status.lost)
        return;
    if (cuts_advance(keeper)) {
        keeper->just_saved = save_cut(keeper);
        keeper->status.abandoned_cuts += !keeper->just_saved;
        cuts_end(keeper);
    } else if (!keeper->status.ready && !keeper->status.superseded) {
        try_to_claim(keeper);
    } else if (keeper->status.ready && is_caught_up(keeper)) {
        do_chores(keeper);
    }
    const shard_copy *home = looks_home(keeper);
    keeper->status.awaits_first_tick = home && home->number && !home->head.tick;
    if (keeper->outbox.count)
        push_outbox(keeper);
}

void keeper_set_other_records(throng_keeper *keeper, other_records records)
{
    keeper->others = records;
}

const keeper_status *keeper_get_status(const throng_keeper *keeper)
{
    return &keeper->status;
}

uint64_t keeper_save_soon(throng_keeper *keeper)
{
    keeper->cut_wanted = keeper->status.cuts_begun + 1;
    return keeper->cut_wanted;
}

bool keeper_is_writing(const throng_keeper *keeper)
{
    return keeper->just_saved ||
           (keeper->order.step == STEP_WRITE && keeper->crew.items->report.step == STEP_WRITE);
}
