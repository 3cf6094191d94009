/* Spawn points: how they respawn, wear down and die out. */
#include "content/quest/camps.h"

enum { BOARD_VERSION = 1 };

size_t throng_quest_board_size(const throng_quest_zone *zone)
{
    return offsetof(throng_quest_board, camps) + zone->site_count * sizeof(throng_quest_camp);
}

void quest_camp_found(const throng_quest_zone *zone, throng_quest_board *board, uint32_t site,
                      uint32_t mob, uint32_t population)
{
    throng_quest_camp *camp = &board->camps[site];
    camp->state = THRONG_QUEST_OPEN;
    camp->mob = mob;
    camp->strength = MIN(population, zone->sites[site].is.capacity);
    camp->growth = camp->strength;
}

void quest_camp_defeat(throng_quest_camp *camp)
{
    *camp = (throng_quest_camp){.state = THRONG_QUEST_DEFEATED,
                                .mob = camp->mob,
                                .serial = camp->serial + 1,
                                .visitors = camp->visitors};
}

static void found_as_written(const throng_quest_zone *zone, throng_quest_board *board,
                             uint32_t site)
{
    quest_camp_found(zone, board, site, zone->sites[site].mob, zone->sites[site].population);
}

static bool is_sound(const throng_quest_zone *zone, const throng_quest_board *board)
{
    for (uint32_t site = 0; site < zone->site_count; site++) {
        const throng_quest_camp *camp = &board->camps[site];
        if (camp->state > THRONG_QUEST_DEFEATED ||
            (camp->state != THRONG_QUEST_EMPTY && camp->mob >= zone->mob_count) ||
            !(camp->growth >= 0 && camp->wear >= 0 && camp->seconds >= 0))
            return false;
    }
    return true;
}

bool throng_quest_board_open(const throng_quest_zone *zone, throng_quest_board *board)
{
    if (board->version > BOARD_VERSION)
        return false;
    if (board->version && board->layout == zone->layout)
        return is_sound(zone, board);
    /* Higher than every serial so far, so that all the earlier camp's mobs are removed. */
    uint32_t serial = 0;
    for (uint32_t site = 0; board->version && site < THRONG_QUEST_MAX_SITES; site++)
        serial = MAX(serial, board->camps[site].serial + 1);
    *board = (throng_quest_board){.version = BOARD_VERSION, .layout = zone->layout};
    for (uint32_t site = 0; site < zone->site_count; site++) {
        board->camps[site].serial = serial;
        if (!quest_model_adapts(zone->model))
            found_as_written(zone, board, site);
    }
    return true;
}

/* The most mobs that it would have alive now. */
static uint32_t quest_camp_maximum(const throng_quest_zone *zone, const throng_quest_board *board,
                                   uint32_t site)
{
    const throng_quest_camp *camp = &board->camps[site];
    double added = camp->visitors * zone->rules[RULE_MOBS_PER_VISITOR];
    if (zone->model != MODEL_AGGRESSIVE)
        added *= zone->rules[RULE_REINFORCEMENT];
    return MIN(camp->strength + added, zone->sites[site].is.capacity);
}

static void respawn(const throng_quest_zone *zone, throng_quest_board *board, uint32_t site,
                    float seconds)
{
    throng_quest_camp *camp = &board->camps[site];
    uint32_t maximum = quest_camp_maximum(zone, board, site);
    uint32_t lacking = maximum > camp->alive ? maximum - camp->alive : 0;
    camp->growth += lacking * seconds / zone->rules[RULE_RESPAWN_SECONDS];
    camp->growth = MIN(camp->growth, lacking);
    camp->births = (uint32_t)camp->growth;
    camp->growth -= camp->births;
    camp->alive += camp->births;
}

static bool is_beaten(const throng_quest_zone *zone, const throng_quest_camp *camp)
{
    if (zone->model == MODEL_AGGRESSIVE || camp->claims)
        return false;
    return camp->state == THRONG_QUEST_CLOSED || camp->worn;
}

void throng_quest_board_step(const throng_quest_zone *zone, throng_quest_board *board,
                             float seconds)
{
    for (uint32_t site = 0; site < zone->site_count; site++) {
        throng_quest_camp *camp = &board->camps[site];
        camp->births = 0;
        camp->seconds = quest_camp_stands(camp) ? 0 : camp->seconds + seconds;
        if (quest_camp_stands(camp) && is_beaten(zone, camp))
            quest_camp_defeat(camp);
        else if (zone->model == MODEL_DEFEATABLE && camp->state == THRONG_QUEST_DEFEATED &&
                 camp->seconds >= zone->rules[RULE_RETURN_SECONDS])
            found_as_written(zone, board, site);
        /* It is never founded again, and its zone's population may have changed. */
        if (zone->model == MODEL_AGGRESSIVE)
            camp->strength = MIN(zone->sites[site].population, zone->sites[site].is.capacity);
        if (quest_camp_stands(camp))
            respawn(zone, board, site, seconds);
    }
}

void throng_quest_board_kill(const throng_quest_zone *zone, throng_quest_board *board,
                             uint32_t site, uint32_t serial)
{
    if (site >= zone->site_count)
        return;
    throng_quest_camp *camp = &board->camps[site];
    if (camp->serial != serial || camp->alive == 0)
        return;
    camp->alive--;
    if (zone->model == MODEL_AGGRESSIVE)
        return;
    /* The camp loses one mob of strength when its visitors have made one kill each, on average. */
    camp->wear += 1.0F / MAX(1, camp->visitors);
    if (camp->wear < 0.9999F)
        return;
    camp->wear = MAX(0, camp->wear - 1);
    camp->strength -= camp->strength > zone->rules[RULE_FLOOR];
    camp->worn = camp->strength <= zone->rules[RULE_FLOOR];
}

void throng_quest_board_release(const throng_quest_zone *zone, throng_quest_board *board,
                                const throng_quest_task *task)
{
    if (task->layout == zone->layout && task->site < zone->site_count &&
        board->camps[task->site].claims)
        board->camps[task->site].claims--;
}
