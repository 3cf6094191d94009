#include "sim/bugs.h"

enum { ONE_RISK_IN = 25 };

/* Game code's log is told nothing but its line. */
static _Thread_local bug_plan *followed;

void bugs_follow(bug_plan *plan)
{
    followed = plan;
}

static bool is_bug(bug_plan *plan, const game_call *call)
{
    for (uint32_t index = 0; index < plan->count; index++) {
        if (memcmp(&plan->bugs[index], call, sizeof *call) == 0)
            return true;
    }
    if (plan->count == MOST_BUGS || random_below(plan->harm->random, ONE_RISK_IN))
        return false;
    plan->bugs[plan->count++] = *call;
    return true;
}

static void report(test_stand *stand, const stand_process *node, const game_fault *fault)
{
    buffer out = {0};
    uint32_t start = message_begin(&out, ROUTE_DIRECT, MESSAGE_FAULT, DIRECTOR_ADDRESS, 0);
    fault_write(fault, &out);
    message_end(&out, start);
    log_link *link = stand->log->open(stand->log, (log_waker){0});
    link->log->enter(link, node->trail.tick->plan->nonce);
    link->log->push(link, DIRECTOR_ADDRESS, cursor_over(out.items, out.count));
    link->log->push(link, KEEPER_ADDRESS, cursor_over(out.items, out.count));
    link->log->close(link);
    free(out.items);
}

void bugs_hear(uint32_t shard, uint64_t tick, const char *line)
{
    (void)shard;
    (void)tick;
    (void)line;
    test_stand *stand = followed ? followed->harm->stand : NULL;
    for (uint32_t index = 0; stand && index < stand->processes.count; index++) {
        stand_process *node = stand->processes.items[index];
        if (!node->trail.tick || node->has_crashed || !harm_may_crash(followed->harm) ||
            !is_bug(followed, &node->trail.current.call))
            continue;
        game_fault fault = breadcrumb_blame(&node->trail);
        fault.id = random_next(followed->harm->random) | 1;
        fault.origin = fault.id;
        fault.node = node->id;
        if (stand->now_us >= node->cut_off_until_us)
            report(stand, node, &fault);
        node->has_crashed = true;
        followed->harm->crashed_us = stand->now_us;
        followed->harm->counts->faults++;
    }
}
