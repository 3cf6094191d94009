/* The one entity that holds the state of all camps. It has no position, so hubs that share a region
   agree about it wherever they are. Each second it sends every camp its orders. */
#include "quests.h"

#include <stdlib.h>

/* A saved world may go on under a zone file with other sites. The old camps are then removed. */
static realm_quest_board *open_board(throng_world *world, throng_id id, throng_quest_board *state)
{
    realm_quest_board *board = realm_quest_board_edit(world, id);
    quests_unpack(state, sizeof *state, realm_quest_board_state(board));
    uint32_t layout = state->layout;
    if (!throng_quest_board_open(quests_zone(world), state))
        abort(); /* A later release saved it. */
    for (uint32_t site = 0; layout != state->layout && site < MOST_SITES; site++) {
        throng_send(world, 0, realm_quest_board_camps_at(board, site),
                    realm_camp_orders(.state = REALM_CAMP_STAGE_EMPTY));
        realm_quest_board_camps_set(board, site, 0);
    }
    return board;
}

static void store(throng_world *world, realm_quest_board *board, const throng_quest_board *state)
{
    realm_quest_board_set_state(
        board, (throng_bytes){state, (uint32_t)throng_quest_board_size(quests_zone(world))});
}

void on_board_turn(throng_world *world, const throng_event *event)
{
    throng_quest_board state;
    realm_quest_board *board = open_board(world, event->to, &state);
    throng_quest_board_step(quests_zone(world), &state, 1);
    store(world, board, &state);

    const throng_quest_site *site;
    for (uint32_t index = 0; (site = throng_quest_site_at(quests_zone(world), index)); index++) {
        const throng_quest_camp *camp = &state.camps[index];
        if (camp->state == THRONG_QUEST_EMPTY)
            continue;
        if (!realm_quest_board_camps_at(board, index))
            realm_quest_board_camps_set(
                board, index,
                realm_camp_spawn(world, (throng_place){.position = quests_middle_of(site)})->id);
        throng_send(world, 0, realm_quest_board_camps_at(board, index),
                    realm_camp_orders(.state = camp->state, .site = index, .mob = camp->mob,
                                      .serial = camp->serial, .strength = camp->strength,
                                      .births = camp->births));
    }
}

void on_camp_census(throng_world *world, const throng_event *event)
{
    realm_camp_census census = realm_camp_census_read(event);
    throng_quest_board state;
    realm_quest_board *board = open_board(world, event->to, &state);
    state.camps[census.site].visitors = census.visitors;
    store(world, board, &state);
}

void quest_board_note_loss(throng_world *world, const throng_event *event)
{
    realm_camp_loss loss = realm_camp_loss_read(event);
    throng_quest_board state;
    realm_quest_board *board = open_board(world, event->to, &state);
    throng_quest_board_kill(quests_zone(world), &state, loss.site, loss.serial);
    store(world, board, &state);
}

void on_quests_wanted(throng_world *world, const throng_event *event)
{
    throng_quest_request request;
    quests_unpack(&request, sizeof request, realm_quests_wanted_read(event).request);
    throng_quest_board state;
    realm_quest_board *board = open_board(world, event->to, &state);
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
    uint32_t count = throng_quest_board_assign(quests_zone(world), &state, &request, tasks);
    store(world, board, &state);
    throng_send(world, board->id, event->from,
                realm_quests_assigned(.tasks = {tasks, count * sizeof *tasks}));
}

void on_claims_released(throng_world *world, const throng_event *event)
{
    throng_bytes released = realm_claims_released_read(event).tasks;
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
    quests_unpack(tasks, sizeof tasks, released);
    throng_quest_board state;
    realm_quest_board *board = open_board(world, event->to, &state);
    for (uint32_t index = 0; index < released.size / sizeof *tasks; index++)
        throng_quest_board_release(quests_zone(world), &state, &tasks[index]);
    store(world, board, &state);
}
