#include "content/quest/sim/run.h"

const char *const quest_choice_names[] = {"random", "distance", "reward", "mixed", NULL};

static void count_player(quest_run *run, const quest_player *player)
{
    run->tally.players++;
    run->tally.frustration += (double)player->searched_seconds / MAX(1, run->now - player->joined);
}

static void replace(quest_run *run, quest_player *player)
{
    count_player(run, player);
    run->tally.finished++;
    run->tally.completeness += (double)player->turned_in / run->zone->quest_count;
    run->tally.seconds += run->now - player->joined;
    quest_player_log_in(player, run);
}

static void ramp_up(quest_run *run)
{
    double share = (run->now + 1) / fmax(1, run->zone->rules[RULE_RAMP_SECONDS]);
    while (run->player_count < run->condition->players * fmin(share, 1))
        quest_player_log_in(&run->players[run->player_count++], run);
}

static void step_camps(quest_run *run)
{
    throng_quest_board_step(run->zone, &run->board, 1);
    for (uint32_t site = 0; site < run->zone->site_count; site++) {
        const throng_quest_camp *camp = &run->board.camps[site];
        run->tally.camps_defeated += camp->serial - run->herds[site].serial;
        quest_herd_step(&run->herds[site], camp, &run->zone->sites[site].is,
                        run->zone->rules[RULE_MOB_SPEED], &run->random);
    }
}

/* Whoever acts first gets a new mob, so each step starts with another player. */
static void step_players(quest_run *run)
{
    uint32_t first = random_below(&run->random, run->player_count);
    for (uint32_t turn = first; turn < first + run->player_count; turn++) {
        uint32_t index = turn < run->player_count ? turn : turn - run->player_count;
        if (run->wakes[index] > run->now)
            continue;
        if (!quest_player_act(&run->players[index]))
            replace(run, &run->players[index]);
        run->wakes[index] = run->players[index].busy_until;
    }
}

quest_tally quest_run_trial(const quest_condition *condition, uint32_t trial, quest_watcher *watch,
                            void *context)
{
    quest_run run = {.condition = condition,
                     .zone = condition->zone,
                     .random = random_stream(condition->seed, trial)};
    run.players = memory_new(condition->players, sizeof *run.players);
    run.wakes = memory_new(condition->players, sizeof *run.wakes);
    throng_quest_board_open(run.zone, &run.board);
    for (; run.now < condition->minutes * 60; run.now++) {
        ramp_up(&run);
        step_camps(&run);
        step_players(&run);
        if (watch)
            watch(context, &run);
    }
    for (uint32_t player = 0; player < run.player_count; player++)
        count_player(&run, &run.players[player]);
    for (uint32_t site = 0; site < run.zone->site_count; site++)
        free(run.herds[site].mobs.items);
    free(run.players);
    free(run.wakes);
    return run.tally;
}
