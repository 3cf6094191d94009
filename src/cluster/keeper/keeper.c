/* When to save. */
#include "cluster/keeper/state.h"

enum {
    CUT_PATIENCE_US = 2000000,
    LEAST_GAP_US = 50000,
    GAP_IN_SAVES = 4, /* It rests this many times as long as a save took. */
};

throng_keeper *keeper_create(const loaded_game *game, log_link *link, store *kept)
{
    throng_keeper *keeper = g_new(throng_keeper, 1);
    *keeper = (throng_keeper){
        .game = game,
        .link = link,
        .kept = kept,
        .world = sql_text(game->name),
        .present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .arrivals = g_ptr_array_new_with_free_func(g_free),
    };
    link->log->follow(link, DIRECTOR_ADDRESS);
    return keeper;
}

void keeper_destroy(throng_keeper *keeper)
{
    if (!keeper)
        return;
    tracking_release(keeper);
    keeper->link->log->close(keeper->link);
    g_hash_table_unref(keeper->present);
    g_ptr_array_unref(keeper->arrivals);
    for (uint32_t index = 0; index < keeper->kicks.count; index++)
        g_free(keeper->kicks.items[index].reason);
    free(keeper->kicks.items);
    free(keeper->in_flight.items);
    free(keeper->joins.items);
    free(keeper->reports.items);
    free(keeper->outbox.items);
    g_free(keeper);
}

/* A request or a delivery moves on only once it is saved. So does a stranded event, though nobody
   waits for one whose sender is still away. */
static bool is_urgent(const throng_keeper *keeper, message held)
{
    message returned;
    if (held.kind == MESSAGE_STRANDED)
        return message_read(&held.body, &returned) && keeper_find(keeper, returned.to);
    return held.kind != MESSAGE_DEPARTED;
}

static bool has_urgent_message(const throng_keeper *keeper)
{
    attachment_span unstored = entity_attachments(tracking_directory(keeper), ATTACHED_UNSTORED);
    for (uint32_t index = 0; index < unstored.count; index++) {
        message held;
        if (listing_read_unstored(&unstored.items[index], &held) > keeper->stored &&
            is_urgent(keeper, held))
            return true;
    }
    return false;
}

static bool is_save_due(const throng_keeper *keeper)
{
    return keeper->status.cut_finished < keeper->cut_wanted ||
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

static void try_to_claim(throng_keeper *keeper)
{
    if (keeper->now_us < keeper->earliest_cut_us || !tracking_is_caught_up(keeper))
        return;
    keeper->status.ready = transaction_claim(keeper);
    keeper->earliest_cut_us = keeper->status.ready ? 0 : keeper->now_us + KEEPER_RETRY_US;
}

void keeper_update(throng_keeper *keeper, uint64_t now_us, uint64_t unix_us)
{
    uint64_t elapsed_us = now_us - keeper->now_us;
    keeper->now_us = now_us;
    keeper->unix_us = unix_us;
    if (keeper->just_saved)
        plan_next_save(keeper, elapsed_us);
    if (keeper->phase != CUT_NONE && now_us - keeper->cut_us > CUT_PATIENCE_US)
        tracking_end_cut(keeper);

    bool has_cut = tracking_advance(keeper);
    if (keeper->status.lost)
        return;
    if (has_cut) {
        save_cut(keeper);
        keeper->just_saved = true;
        tracking_end_cut(keeper);
    } else if (!keeper->status.ready && !keeper->status.superseded) {
        try_to_claim(keeper);
    } else if (keeper->status.ready && tracking_is_caught_up(keeper)) {
        visitors_answer_joins(keeper);
        visitors_greet(keeper);
        visitors_repeat_kicks(keeper);
        fault_rows_update(keeper);
        verdicts_carry_out(keeper);
        transaction_tell_log(keeper);
        deliveries_send(keeper);
        if (keeper->phase == CUT_NONE && is_save_due(keeper))
            tracking_begin_cut(keeper);
    }
    keeper->status.awaits_first_tick = tracking_awaits_first_tick(keeper);
    if (keeper->outbox.count)
        keeper->link->log->push(keeper->link, HOME_SHARD,
                                cursor_over(keeper->outbox.items, keeper->outbox.count));
    keeper->outbox.count = 0;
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
