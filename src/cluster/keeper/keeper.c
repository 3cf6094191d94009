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
    *keeper =
        (throng_keeper){game,
                        link,
                        kept,
                        sql_text(game->name),
                        .present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        .arrivals = g_ptr_array_new_with_free_func(g_free)};
    link->log->follow(link, DIRECTOR_ADDRESS);
    link->log->read_inbox(link, KEEPER_ADDRESS, LOG_INBOX_END);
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
    free(keeper->outbox.items);
    g_free(keeper);
}

/* A request goes out only once it is saved, so it brings the next save forward. */
static bool has_unstored_request(const throng_keeper *keeper)
{
    attachment_span unstored = entity_attachments(tracking_directory(keeper), ATTACHED_UNSTORED);
    for (uint32_t index = 0; index < unstored.count; index++) {
        uint64_t key = unstored.items[index].key;
        if (key % 2 == 0 && key / 2 > keeper->stored)
            return true;
    }
    return false;
}

static bool is_save_due(const throng_keeper *keeper)
{
    return keeper->status.cut_finished < keeper->cut_wanted ||
           (keeper->now_us >= keeper->earliest_cut_us &&
            (keeper->now_us >= keeper->next_cut_us || has_unstored_request(keeper)));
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
    keeper->status.ready = save_claim(keeper);
    keeper->earliest_cut_us = keeper->status.ready ? 0 : keeper->now_us + KEEPER_RETRY_US;
}

void keeper_update(throng_keeper *keeper, uint64_t now_us)
{
    uint64_t before_us = keeper->now_us;
    keeper->now_us = now_us;
    if (now_us < before_us) /* The clock was set back. */
        keeper->earliest_cut_us = keeper->next_cut_us = 0;
    if (keeper->just_saved)
        plan_next_save(keeper, now_us - MIN(before_us, now_us));
    if (keeper->phase != CUT_NONE && now_us - keeper->cut_us > CUT_PATIENCE_US)
        tracking_end_cut(keeper);

    if (tracking_advance(keeper)) {
        save_cut(keeper);
        keeper->just_saved = true;
        tracking_end_cut(keeper);
    } else if (!keeper->status.ready && !keeper->status.superseded) {
        try_to_claim(keeper);
    } else if (keeper->status.ready && tracking_is_caught_up(keeper)) {
        visitors_greet(keeper);
        deliveries_send(keeper);
        if (keeper->phase == CUT_NONE && is_save_due(keeper))
            tracking_begin_cut(keeper);
    }
    if (keeper->outbox.count)
        keeper->link->log->send(keeper->link,
                                cursor_over(keeper->outbox.items, keeper->outbox.count));
    keeper->outbox.count = 0;
}

const keeper_status *keeper_get_status(const throng_keeper *keeper)
{
    return &keeper->status;
}

uint64_t keeper_save_soon(throng_keeper *keeper)
{
    return keeper->cut_wanted = keeper->status.cuts_begun + 1;
}
