/* Who may open a void stream. It must be the last node that could have written to it, since
   players may have seen whatever that one wrote. If that node stays silent, the world is lost. */
#include "cluster/director/state.h"

#include "base/error.h"

void custody_note_move(const throng_director *director, layout_shard *shard)
{
    shard_custody *custody = &shard->custody;
    const shard_status *status = director_shard_status(director, shard);
    custody->from_epoch = 0;
    /* One that found the stream void can write only with leave. */
    bool never_wrote =
        status && status->void_mark && !status->has_state && custody->opens_epoch != shard->epoch;
    if (!shard->node || never_wrote)
        return;
    if (custody->holder_count == MOST_HOLDERS) {
        custody->holder_count--;
        memmove(custody->holders, custody->holders + 1,
                custody->holder_count * sizeof(shard_holder));
    }
    custody->holders[custody->holder_count] =
        (shard_holder){.node = shard->node, .epoch = shard->epoch};
    custody->holder_count++;
}

static void allow_opening(throng_director *director, layout_shard *shard, uint64_t mark)
{
    director->changed |= shard->custody.mark != mark || shard->custody.opens_epoch != shard->epoch;
    shard->custody.mark = mark;
    shard->custody.opens_epoch = shard->epoch;
}

static void settle(throng_director *director, layout_shard *shard)
{
    shard_custody *custody = &shard->custody;
    director->changed |= custody->holder_count || custody->is_new || custody->from_epoch;
    custody->holder_count = 0;
    custody->is_new = false;
    custody->from_epoch = 0;
}

static lost_shard *find_lost(const throng_director *director, uint32_t id)
{
    for (uint32_t index = 0; index < director->lost.count; index++) {
        if (director->lost.items[index].id == id)
            return &director->lost.items[index];
    }
    return NULL;
}

static lost_shard *note_lost(throng_director *director, const layout_shard *shard)
{
    lost_shard *lost = find_lost(director, shard->id);
    if (!lost) {
        lost = ARRAY_PUSH(director->lost);
        *lost = (lost_shard){.id = shard->id, .since_us = director->now_us};
    }
    if (lost->epoch != shard->epoch)
        lost->revision = director->plan.revision;
    lost->epoch = shard->epoch;
    return lost;
}

static void note_found(throng_director *director, uint32_t id)
{
    lost_shard *lost = find_lost(director, id);
    if (lost)
        *lost = director->lost.items[--director->lost.count];
}

static bool keeps(const process_status *node, uint32_t shard, uint32_t epoch)
{
    for (uint32_t index = 0; index < node->kept.count; index++) {
        if (node->kept.items[index].id == shard && node->kept.items[index].epoch == epoch)
            return true;
    }
    return false;
}

/* Asks each earlier node, the latest first. One that has nothing never got as far as writing. */
static void seek_state(throng_director *director, layout_shard *shard, uint64_t mark)
{
    lost_shard *lost = note_lost(director, shard);
    for (uint32_t left = shard->custody.holder_count; left > 0; left--) {
        shard_holder holder = shard->custody.holders[left - 1];
        const process_status *node = director_status_of(director, holder.node);
        bool has_answered = node && node->revision >= lost->revision &&
                            layout_find_node(&director->plan, holder.node);
        if (has_answered && keeps(node, shard->id, holder.epoch)) {
            changes_assign(director, shard, holder.node);
            shard->custody.from_epoch = holder.epoch;
            shard->custody.is_new = false;
            allow_opening(director, shard, mark);
            note_found(director, shard->id);
            return;
        }
        /* The stream has been void since before that one had it. */
        if (has_answered ||
            (shard->custody.mark == mark && holder.epoch > shard->custody.opens_epoch))
            continue;
        lost->awaited = holder.node;
        if (director->now_us - lost->since_us >= director_patience_us(director))
            director_abandon_world(director);
        return;
    }
    if (shard->custody.is_new && shard->custody.holder_count < MOST_HOLDERS)
        allow_opening(director, shard, mark);
    else
        director_abandon_world(director);
}

static void review_void(throng_director *director, layout_shard *shard, const shard_status *status)
{
    shard_custody *custody = &shard->custody;
    custody->is_new &= !status->has_state;
    /* The mark is still the one that an earlier node was given, so that node never used it. */
    bool is_unwritten = custody->is_new && (!custody->mark || custody->mark == status->void_mark ||
                                            custody->opens_epoch == shard->epoch);
    if (director->options.broken == RULE_LAST_HOLDER && !status->has_state) {
        custody->is_new = true;
        is_unwritten = true;
    }
    if (status->has_state || is_unwritten) {
        allow_opening(director, shard, status->void_mark);
        note_found(director, shard->id);
    } else {
        seek_state(director, shard, status->void_mark);
    }
}

void custody_review(throng_director *director)
{
    for (uint32_t index = 0; index < director->plan.shards.count; index++) {
        layout_shard *shard = &director->plan.shards.items[index];
        const shard_status *status = director_shard_status(director, shard);
        if (!status || director->is_giving_up)
            continue;
        if (status->void_mark) {
            review_void(director, shard, status);
        } else if (status->is_fenced) {
            changes_assign(director, shard, shard->node);
        } else if (status->running || status->closed) {
            settle(director, shard);
            note_found(director, shard->id);
        }
    }
}

bool director_awaits_writer(const throng_director *director, log_loss *loss)
{
    uint64_t since_us = director->void_since_us;
    *loss = (log_loss){.stream = DIRECTOR_ADDRESS};
    if (director->state == DIRECTOR_ACTIVE && director->lost.count) {
        const lost_shard *lost = director->lost.items;
        since_us = lost->since_us;
        *loss = (log_loss){.stream = lost->id, .node = lost->awaited};
    } else if (director->state != DIRECTOR_STARTING || !director->void_mark) {
        return false;
    }
    uint64_t patience_us = director_patience_us(director);
    loss->left_us = patience_us - MIN(patience_us, director->now_us - since_us);
    return true;
}

bool director_give_up(throng_director *director, throng_error *error)
{
    if (!director_awaits_writer(director, &(log_loss){0}))
        return error_set(error, THRONG_INVALID,
                         "this director is waiting for nobody, so there is nothing to give up");
    if (director->state == DIRECTOR_ACTIVE)
        director_abandon_world(director);
    else
        director->is_patient = false;
    return true;
}
