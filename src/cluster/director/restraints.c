/* What to do about game code that has crashed. Each fault gets the narrowest measure that its
   evidence allows, and a wider one if it is like those before it. The layout's restraints are also
   the memory of those. */
#include "cluster/director/state.h"

#include "base/id_map.h"
#include "model/wire/message.h"

enum {
    MOST_RESTRAINTS = 256,
    MEMORY_US = 600000000,
    SUSPECT_US = 60000000,
    /* So many faults bring each measure. */
    FAULTS_FOR_SENDER = 2,
    FAULTS_FOR_BACKEND = 4,
    FAULTS_FOR_QUARANTINE = 3,
    SENDERS_FOR_TYPE = 3,
    FAULTS_FOR_SHARD = 8,
    BLAMELESS_FAULTS_FOR_SHARD = 2,
};

/* These hold until another build runs, or an operator lifts them. */
static const uint32_t lasting = MEASURE_NEWCOMERS | MEASURE_TYPE | MEASURE_SUSPEND;

/* Each count includes the fault at hand. */
typedef struct precedents {
    uint32_t by_sender, at_entity, on_shard, blameless;
    uint32_t senders, established_senders; /* Of its type of input, or for its area. */
} precedents;

static uint64_t age_us(const throng_director *director, const fault_restraint *restraint)
{
    return director->clock.now_us - MIN(director->clock.now_us, restraint->since_us);
}

/* These have measures enough of their own, so no player can suspend a shard with them. */
static bool is_players_wish(const game_call *call)
{
    return call->kind == CALL_INPUT || call->kind == CALL_ENTER;
}

static void count_input(const fault_restraint *each, id_map *senders, precedents *counts)
{
    if (!each->call.sender || id_map_get(senders, each->call.sender))
        return;
    id_map_put(senders, each->call.sender, senders);
    counts->senders++;
    counts->established_senders += each->is_established;
}

static precedents count_precedents(const throng_director *director, const fault_restraint *added)
{
    precedents counts = {0};
    id_map senders = {0};
    const game_call *call = &added->call;
    for (uint32_t index = director->plan.restraints.count; index-- > 0;) {
        const fault_restraint *each = &director->plan.restraints.items[index];
        if (each->build != added->build)
            continue;
        counts.by_sender += call->sender && each->call.sender == call->sender;
        counts.at_entity += call->entity > DIRECTORY_ID && each->call.entity == call->entity;
        if (is_players_wish(call) && each->call.kind == call->kind &&
            each->call.type == call->type) {
            count_input(each, &senders, &counts);
        } else if (!is_players_wish(&each->call) && each->shard == added->shard &&
                   age_us(director, each) < SUSPECT_US) {
            counts.on_shard++;
            counts.blameless += !each->call.entity;
        }
    }
    free(senders.entries);
    return counts;
}

static uint32_t choose_measures(const game_call *call, precedents counts)
{
    if (!call->entity)
        return counts.blameless >= BLAMELESS_FAULTS_FOR_SHARD ? MEASURE_SUSPEND : 0;
    bool is_state = call->kind == CALL_TICK || call->kind == CALL_JOIN ||
                    call->kind == CALL_LEAVE || call->kind == CALL_MIGRATE;
    bool is_backend = call->sender == DIRECTORY_ID;
    uint32_t measures = is_state ? MEASURE_QUARANTINE : MEASURE_SET_ASIDE;
    if (counts.by_sender >= (is_backend ? FAULTS_FOR_BACKEND : FAULTS_FOR_SENDER))
        measures |= MEASURE_SENDER;
    if (counts.at_entity >= FAULTS_FOR_QUARANTINE)
        measures |= MEASURE_QUARANTINE;
    else if (counts.by_sender >= FAULTS_FOR_QUARANTINE && !is_backend)
        measures |= MEASURE_QUARANTINE_SENDER;
    if (!is_players_wish(call))
        return measures | (counts.on_shard >= FAULTS_FOR_SHARD ? MEASURE_SUSPEND : 0);
    if (counts.established_senders >= SENDERS_FOR_TYPE)
        return measures | MEASURE_TYPE;
    return measures | (counts.senders >= SENDERS_FOR_TYPE ? MEASURE_NEWCOMERS : 0);
}

static void remove_restraint(throng_director *director, fault_restraint *restraint)
{
    layout *plan = &director->plan;
    plan->restraints.count--;
    fault_restraint *end = plan->restraints.items + plan->restraints.count;
    memmove(restraint, restraint + 1, (end - restraint) * sizeof *restraint);
    director->changed = true;
}

static void make_room(throng_director *director)
{
    layout *plan = &director->plan;
    if (plan->restraints.count < MOST_RESTRAINTS)
        return;
    uint32_t oldest = 0;
    while (oldest < MOST_RESTRAINTS / 2 && plan->restraints.items[oldest].measures & lasting)
        oldest++;
    remove_restraint(director, &plan->restraints.items[oldest]);
}

void restraints_add(throng_director *director, const game_fault *fault)
{
    if (layout_find_restraint(&director->plan, fault->id))
        return;
    make_room(director);
    fault_restraint *added = ARRAY_PUSH(director->plan.restraints);
    *added = (fault_restraint){.call = fault->call,
                               .fault = fault->id,
                               .since_us = director->clock.now_us,
                               .shard = fault->shard,
                               .build = fault->build,
                               .is_established = fault->is_established};
    added->measures = choose_measures(&added->call, count_precedents(director, added));
    director->changed = true;
}

void restraints_lift(throng_director *director, uint64_t fault)
{
    fault_restraint *restraint = layout_find_restraint(&director->plan, fault);
    if (restraint)
        remove_restraint(director, restraint);
}

static void note_build(throng_director *director)
{
    layout *plan = &director->plan;
    uint32_t build = 0;
    for (uint32_t index = 0; index < plan->nodes.count; index++) {
        const process_status *node = director_status_of(director, plan->nodes.items[index].id);
        if (!node)
            return;
        build = !index || node->build == build ? node->build : 0;
    }
    director->changed |= build != plan->build;
    plan->build = build;
}

void restraints_review(throng_director *director)
{
    note_build(director);
    layout *plan = &director->plan;
    for (uint32_t index = plan->restraints.count; index-- > 0;) {
        fault_restraint *each = &plan->restraints.items[index];
        bool is_old = age_us(director, each) >= MEMORY_US;
        bool lasts = each->measures & lasting && layout_find_shard(plan, each->shard);
        lasts |= each->measures & lasting & ~MEASURE_SUSPEND;
        if ((plan->build && each->build != plan->build) || (is_old && !lasts))
            remove_restraint(director, each);
    }
}

uint64_t restraints_calm_us(const throng_director *director, uint32_t shard)
{
    for (uint32_t index = director->plan.restraints.count; index-- > 0;) {
        const fault_restraint *each = &director->plan.restraints.items[index];
        if (!shard || each->shard == shard)
            return age_us(director, each);
    }
    return UINT64_MAX;
}

bool restraints_suspect(const throng_director *director, uint32_t shard)
{
    return restraints_calm_us(director, shard) < SUSPECT_US;
}

bool restraints_suspect_node(const throng_director *director, uint32_t node)
{
    for (uint32_t index = 0; index < director->plan.restraints.count; index++) {
        const fault_restraint *each = &director->plan.restraints.items[index];
        const layout_shard *shard = layout_find_shard(&director->plan, each->shard);
        if (shard && shard->node == node && age_us(director, each) < SUSPECT_US)
            return true;
    }
    return false;
}
