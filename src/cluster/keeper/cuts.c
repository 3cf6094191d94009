/* Dividing the shards among the scribes, and taking those through the steps of a cut. See orders.h.
 */
#include "cluster/keeper/state.h"

enum {
    REPEAT_US = 100000,
    /* A scribe that has been silent for so long loses its shards. It is silent while it writes. */
    SILENCE_US = 2000000,
    WRITING_US = 60000000,
};

static crew_member *find_member(const throng_keeper *keeper, uint32_t id)
{
    for (uint32_t index = 0; index < keeper->crew.count; index++) {
        if (keeper->crew.items[index].id == id)
            return &keeper->crew.items[index];
    }
    return NULL;
}

static void add_member(throng_keeper *keeper, uint32_t id)
{
    if (!find_member(keeper, id))
        *ARRAY_PUSH(keeper->crew) = (crew_member){.id = id, .heard_us = keeper->now_us};
}

static void keep_receipts(throng_keeper *keeper)
{
    layout *cut = &keeper->cut_plan;
    uint64_t newest =
        cut->receipts.count ? cut->receipts.items[cut->receipts.count - 1].revision : 0;
    for (uint32_t index = 0; index < keeper->plan.receipts.count; index++) {
        if (keeper->plan.receipts.items[index].revision > newest)
            *ARRAY_PUSH(cut->receipts) = keeper->plan.receipts.items[index];
    }
}

void cuts_take_layout(throng_keeper *keeper)
{
    add_member(keeper, KEEPER_ADDRESS);
    for (uint32_t index = 0; index < keeper->plan.keepers.count; index++)
        add_member(keeper, keeper->plan.keepers.items[index]);
    if (keeper->order.step == STEP_HOLD)
        keep_receipts(keeper);
    keeper->must_order = true;
}

void cuts_take_report(throng_keeper *keeper, const message *arrived)
{
    crew_member *member = find_member(keeper, (uint32_t)arrived->from);
    if (!member || member == keeper->crew.items)
        return;
    take_bytes((cursor[]){arrived->body}, &member->report, sizeof member->report);
    member->report.problem.message[sizeof member->report.problem.message - 1] = 0;
    member->heard_us = keeper->now_us;
}

/* The keeper's own scribe has home, for its names; and the rest only if there is no other. */
static uint32_t scribe_of(const throng_keeper *keeper, uint32_t shard)
{
    uint32_t best = KEEPER_ADDRESS;
    uint64_t strongest = 0;
    for (uint32_t index = 1; shard != HOME_SHARD && index < keeper->crew.count; index++) {
        const crew_member *member = &keeper->crew.items[index];
        if (member->is_working && layout_claim(member->id, shard) > strongest) {
            best = member->id;
            strongest = layout_claim(best, shard);
        }
    }
    return best;
}

static void give_orders(throng_keeper *keeper)
{
    const layout *plan = keeper->order.step == STEP_WRITE ? &keeper->cut_plan : &keeper->plan;
    scribe_order order = {.head = keeper->order};
    for (uint32_t index = 0; index < keeper->crew.count; index++) {
        const crew_member *member = &keeper->crew.items[index];
        order.head.step = member->is_working ? keeper->order.step : STEP_FOLLOW;
        order.shards.count = 0;
        for (uint32_t at = 0; at < plan->shards.count; at++) {
            const layout_shard *shard = &plan->shards.items[at];
            if (scribe_of(keeper, shard->id) == member->id)
                *ARRAY_PUSH(order.shards) = (ordered_shard){shard->id, shard->custody.is_new};
        }
        if (index)
            order_push(keeper->link, member->id, &order);
        else
            scribe_obey(keeper->scribe, &keeper->plan, &order, keeper->now_us);
    }
    free(order.shards.items);
    keeper->must_order = false;
    keeper->ordered_us = keeper->now_us;
}

static bool is_answering(const throng_keeper *keeper, const crew_member *member)
{
    bool is_writing = keeper->order.step == STEP_WRITE;
    return member->id == KEEPER_ADDRESS ||
           (layout_has_keeper(&keeper->plan, member->id) &&
            keeper->now_us - member->heard_us < (is_writing ? WRITING_US : SILENCE_US));
}

/* Between cuts. */
static void review_crew(throng_keeper *keeper)
{
    bool has_changed = false;
    for (uint32_t index = keeper->crew.count; index-- > 0;) {
        crew_member *member = &keeper->crew.items[index];
        has_changed |= member->is_working != is_answering(keeper, member);
        member->is_working = is_answering(keeper, member);
        if (index && !layout_has_keeper(&keeper->plan, member->id))
            *member = keeper->crew.items[--keeper->crew.count];
    }
    if (!has_changed)
        return;
    keeper->order.division++;
    looks_tidy(keeper, true);
    give_orders(keeper);
}

static void take_step(throng_keeper *keeper, cut_step step)
{
    keeper->order.step = step;
    keeper->must_order = true;
}

/* Chains hold an erased avatar's earlier states. Writing them whole is dear, so erasures share it.
 */
static void purge_if_due(throng_keeper *keeper)
{
    if (!keeper->has_erased || keeper->now_us < keeper->next_purge_us)
        return;
    keeper->has_erased = false;
    keeper->next_purge_us = keeper->now_us + G_TIME_SPAN_HOUR;
    keeper->order.renewals++;
}

void cuts_begin(throng_keeper *keeper)
{
    review_crew(keeper);
    purge_if_due(keeper);
    keeper->status.cuts_begun++;
    keeper->cut_us = keeper->now_us;
    keep_receipts(keeper);
    take_step(keeper, STEP_HOLD);
}

void cuts_end(throng_keeper *keeper)
{
    layout_release(&keeper->cut_plan);
    keeper->order.cut++;
    take_step(keeper, STEP_FOLLOW);
}

/* What the scribes have done, together. */
static scribe_report sum_reports(const throng_keeper *keeper)
{
    scribe_report sum = {.step = STEP_WRITE};
    for (uint32_t index = 0; index < keeper->crew.count; index++) {
        const crew_member *member = &keeper->crew.items[index];
        const scribe_report *report = &member->report;
        if (!member->is_working)
            continue;
        bool is_current = report->term == keeper->order.term && report->cut == keeper->order.cut;
        sum.step = MIN(sum.step, is_current ? report->step : STEP_FOLLOW);
        sum.has_given_up |= (is_current && report->has_given_up) || !is_answering(keeper, member);
        sum.tick = MAX(sum.tick, is_current ? report->tick : 0);
        sum.revision = MAX(sum.revision, is_current ? report->revision : 0);
    }
    return sum;
}

static void name_the_cut(throng_keeper *keeper, uint64_t tick)
{
    const layout *plan = &keeper->plan;
    /* All that closed shards sent had been taken by the last tick of each. */
    keeper->order.tick = MAX(tick, plan->closed_tick);
    keeper->order.revision = plan->revision;
    keeper->cut_plan.revision = plan->revision;
    for (uint32_t index = 0; index < plan->shards.count; index++)
        *ARRAY_PUSH(keeper->cut_plan.shards) = plan->shards.items[index];
    take_step(keeper, STEP_WRITE);
}

static scribe_report hear_all(throng_keeper *keeper)
{
    if (keeper->must_order ||
        (keeper->crew.count > 1 && keeper->now_us - keeper->ordered_us >= REPEAT_US))
        give_orders(keeper);
    keeper->crew.items->report = *scribe_update(keeper->scribe, keeper->now_us);
    return sum_reports(keeper);
}

bool cuts_advance(throng_keeper *keeper)
{
    if (!keeper->crew.count)
        return false;
    if (keeper->order.step == STEP_FOLLOW)
        review_crew(keeper);
    scribe_report sum = hear_all(keeper);
    if (keeper->order.step == STEP_HOLD && sum.step == STEP_HOLD && !sum.has_given_up &&
        sum.revision <= keeper->plan.revision) {
        name_the_cut(keeper, sum.tick);
        sum = hear_all(keeper);
    }
    if (keeper->order.step != STEP_FOLLOW && sum.has_given_up) {
        keeper->status.abandoned_cuts++;
        keeper->earliest_cut_us = keeper->now_us + REPEAT_US;
        cuts_end(keeper);
    }
    return keeper->order.step == STEP_WRITE && sum.step == STEP_WRITE;
}

void cuts_release(throng_keeper *keeper)
{
    scribe_destroy(keeper->scribe);
    layout_release(&keeper->cut_plan);
    free(keeper->crew.items);
}
