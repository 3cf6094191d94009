/* Zones as designers write them, and boards and logs as games store them. */
#include "fuzz/fuzz.h"

#include <throng/quest.h>

static throng_quest_zone *example;

static throng_quest_zone *read_zone(cursor in, const char *model)
{
    throng_quest_zone_options options = {.size = sizeof options,
                                         .file = "zone.yaml",
                                         .text = (const char *)in.at,
                                         .text_size = in.left,
                                         .model = model};
    return throng_quest_zone_create(&options, NULL);
}

static void visit(const throng_quest_zone *zone, throng_quest_board *board, throng_quest_log *log,
                  uint32_t hub)
{
    while (throng_quest_log_turn_in(zone, log, hub))
        continue;
    throng_quest_request request;
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
    uint32_t count = throng_quest_log_request(zone, log, hub, &request)
                         ? throng_quest_board_assign(zone, board, &request, tasks)
                         : 0;
    for (uint32_t index = 0; index < count; index++) {
        if (!throng_quest_log_accept(zone, log, &tasks[index]))
            throng_quest_board_release(zone, board, &tasks[index]);
    }
}

static void hunt(const throng_quest_zone *zone, throng_quest_board *board, throng_quest_log *log)
{
    for (uint32_t index = 0; index < log->count; index++) {
        const throng_quest_task *task = &log->tasks[index];
        const throng_quest *quest = throng_quest_at(zone, task->quest);
        char text[64];
        if (quest)
            throng_quest_fill(zone, task, quest->text, text, sizeof text);
        if (throng_quest_task_state(zone, task) != THRONG_QUEST_HUNTING ||
            !throng_quest_site_at(zone, task->site))
            continue;
        throng_quest_board_kill(zone, board, task->site, board->camps[task->site].serial);
        throng_quest_task claim;
        if (throng_quest_log_kill(zone, log, task->site, task->mob, &claim))
            throng_quest_board_release(zone, board, &claim);
    }
}

static void play(const throng_quest_zone *zone, throng_quest_board *board,
                 throng_quest_stored_log *stored)
{
    throng_quest_claims dropped;
    if (!throng_quest_board_open(zone, board) ||
        !throng_quest_stored_log_open(zone, stored, &dropped))
        return;
    for (uint32_t index = 0; index < dropped.count; index++)
        throng_quest_board_release(zone, board, &dropped.tasks[index]);
    throng_quest_log *log = &stored->log;
    for (uint32_t turn = 0; turn < 6; turn++) {
        hunt(zone, board, log);
        throng_quest_board_step(zone, board, 20);
        visit(zone, board, log, throng_quest_hub_at(zone, turn / 2) ? turn / 2 : 0);
    }
    throng_quest_task claim;
    if (throng_quest_log_suspend(log, 0, &claim))
        throng_quest_board_release(zone, board, &claim);
}

static void zone_file(cursor in)
{
    throng_quest_zone *zone = read_zone(in, NULL);
    if (zone)
        play(zone, &(throng_quest_board){0}, &(throng_quest_stored_log){0});
    throng_quest_zone_destroy(zone);
}

static void stored_state(cursor in)
{
    throng_quest_stored_log log;
    throng_quest_board board = {0};
    take_bytes(&in, &log, sizeof log);
    take_bytes(&in, &board, MIN(in.left, sizeof board));
    play(example, &board, &log);
}

fuzz_parser *const fuzz_parsers[] = {zone_file, stored_state, NULL};

void fuzz_prepare(void)
{
    fuzz_seed_file(zone_file, "examples/quests/one-hub.yaml");
    fuzz_seed_file(zone_file, "examples/quests/three-hubs.yaml");
    fuzz_seed_file(zone_file, "examples/realm/quests.yaml");

    buffer bytes = fuzz_read("examples/quests/three-hubs.yaml");
    example = read_zone(fuzz_over(bytes), "adaptive-class");
    throng_quest_board board = {0};
    throng_quest_stored_log log = {0};
    play(example, &board, &log);
    bytes.count = 0;
    put_bytes(&bytes, &log, sizeof log);
    put_bytes(&bytes, &board, throng_quest_board_size(example));
    fuzz_seed(stored_state, fuzz_over(bytes));
    free(bytes.items);
}
