/* One player's quests. */
#include "content/quest/zone.h"

enum { LOG_VERSION = 1, NONE = THRONG_QUEST_NONE };

int32_t throng_quest_task_state(const throng_quest_zone *zone, const throng_quest_task *task)
{
    if (task->site != NONE)
        return THRONG_QUEST_HUNTING;
    bool complete =
        task->quest < zone->quest_count && task->kills >= zone->quests[task->quest].is.count;
    return complete ? THRONG_QUEST_COMPLETE : THRONG_QUEST_SUSPENDED;
}

static void remove_task(throng_quest_log *log, uint32_t index)
{
    log->count--;
    memmove(&log->tasks[index], &log->tasks[index + 1], (log->count - index) * sizeof *log->tasks);
    log->tasks[log->count] = (throng_quest_task){0};
}

/* Its index, or the count if the log lacks it. */
static uint32_t find_task(const throng_quest_log *log, uint32_t quest)
{
    uint32_t index = 0;
    while (index < log->count && log->tasks[index].quest != quest)
        index++;
    return index;
}

void quest_log_fit_tasks(const throng_quest_zone *zone, throng_quest_log *log)
{
    for (uint32_t index = log->count; index-- > 0;) {
        if (log->tasks[index].quest >= zone->quest_count)
            remove_task(log, index);
        else if (log->tasks[index].layout != zone->layout)
            log->tasks[index].site = NONE;
    }
}

bool throng_quest_log_open(const throng_quest_zone *zone, throng_quest_log *log)
{
    if (log->version > LOG_VERSION || log->count > THRONG_QUEST_MAX_TASKS)
        return false;
    log->version = LOG_VERSION;
    quest_log_fit_tasks(zone, log);
    return true;
}

const throng_quest *throng_quest_log_turn_in(const throng_quest_zone *zone, throng_quest_log *log,
                                             uint32_t hub)
{
    for (uint32_t index = 0; index < log->count; index++) {
        const throng_quest_task *task = &log->tasks[index];
        const throng_quest *quest = &zone->quests[task->quest].is;
        if (quest->ends_at != hub || throng_quest_task_state(zone, task) != THRONG_QUEST_COMPLETE)
            continue;
        quest_set_add(log->done, task->quest);
        remove_task(log, index);
        return quest;
    }
    return NULL;
}

bool throng_quest_log_request(const throng_quest_zone *zone, const throng_quest_log *log,
                              uint32_t hub, throng_quest_request *request)
{
    *request = (throng_quest_request){.idle = true};
    bool wants = false;
    uint32_t spare = THRONG_QUEST_MAX_TASKS - log->count;
    for (uint32_t index = 0; index < zone->quest_count; index++) {
        const zone_quest *quest = &zone->quests[index];
        uint32_t held = find_task(log, index);
        if (held < log->count &&
            throng_quest_task_state(zone, &log->tasks[held]) != THRONG_QUEST_SUSPENDED) {
            request->idle = false;
            continue;
        }
        if (quest->is.hub != hub || quest_set_has(log->done, index) ||
            !quest_set_within(quest->after, log->done) || (held == log->count && !spare))
            continue;
        spare -= held == log->count;
        quest_set_add(request->wanted, index);
        wants = true;
    }
    return wants;
}

bool throng_quest_log_accept(const throng_quest_zone *zone, throng_quest_log *log,
                             const throng_quest_task *task)
{
    /* The quests may have been reordered since the request. */
    if (task->layout != zone->layout || task->quest >= zone->quest_count ||
        quest_set_has(log->done, task->quest) ||
        !quest_set_within(zone->quests[task->quest].after, log->done))
        return false;
    uint32_t index = find_task(log, task->quest);
    bool held = index < log->count;
    if (held ? throng_quest_task_state(zone, &log->tasks[index]) != THRONG_QUEST_SUSPENDED
             : index == THRONG_QUEST_MAX_TASKS)
        return false;
    uint16_t kills = held ? log->tasks[index].kills : 0;
    log->tasks[index] = *task;
    log->tasks[index].kills = kills;
    log->count += !held;
    return true;
}

bool throng_quest_log_kill(const throng_quest_zone *zone, throng_quest_log *log, uint32_t site,
                           uint32_t mob, throng_quest_task *claim)
{
    for (uint32_t index = 0; site != NONE && index < log->count; index++) {
        throng_quest_task *task = &log->tasks[index];
        if (task->site == site && task->mob == mob)
            return ++task->kills >= zone->quests[task->quest].is.count &&
                   throng_quest_log_suspend(log, index, claim);
    }
    return false;
}

bool throng_quest_log_suspend(throng_quest_log *log, uint32_t index, throng_quest_task *claim)
{
    if (index >= log->count || log->tasks[index].site == NONE)
        return false;
    *claim = log->tasks[index];
    log->tasks[index].site = NONE;
    return true;
}
