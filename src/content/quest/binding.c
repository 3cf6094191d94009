/* Handing out quests. The adaptive models follow Tomai and Salazar (2012):

     1. Bind every quest that can be to a camp whose demand is low.
     2. Bind every other that can be to a new camp, of a mob for which its hub has none open.
     3. Keep the rest back, unless the player would be left with nothing to do. Then hand out one
        that fits a medium camp: at a duplicate of it, which closes it, or else at the camp itself.
     4. Failing that, do the same with the high camps.

   The last step is ours. In a quiet zone, a camp that is neither beaten nor needed would otherwise
   keep a quest for another mob from its site for ever.

   5. Failing that, a camp with no claims makes way for the first quest that can use its site. */
#include "content/quest/camps.h"

typedef enum demand { DEMAND_LOW, DEMAND_MEDIUM, DEMAND_HIGH } demand;

enum { NONE = THRONG_QUEST_NONE };

typedef struct binder {
    const throng_quest_zone *zone;
    throng_quest_board *board;
    uint16_t waiting[THRONG_QUEST_MAX_TASKS]; /* Quests; NONE once handed out. */
    uint32_t waiting_count;
    throng_quest_task *tasks;
    uint32_t count;
} binder;

static void hand_out(binder *at, uint32_t waiting, uint32_t site)
{
    uint32_t mob = NONE;
    if (site != NONE) {
        at->board->camps[site].claims++;
        mob = at->board->camps[site].mob;
    }
    at->tasks[at->count++] = (throng_quest_task){.layout = at->zone->layout,
                                                 .quest = at->waiting[waiting],
                                                 .mob = mob,
                                                 .site = site,
                                                 .place = site};
    at->waiting[waiting] = NONE;
}

/* NULL if it has been handed out. */
static const zone_quest *still_waiting(const binder *at, uint32_t waiting)
{
    return at->waiting[waiting] == NONE ? NULL : &at->zone->quests[at->waiting[waiting]];
}

static bool mob_fits(const throng_quest_zone *zone, const zone_quest *quest, uint32_t mob)
{
    if (zone->model == MODEL_ADAPTIVE_CLASS)
        return zone->mobs[mob].class == zone->mobs[quest->mob].class;
    return mob == quest->mob;
}

static bool is_linked(const throng_quest_zone *zone, const zone_quest *quest, uint32_t site)
{
    return quest_set_has(zone->hubs[quest->is.hub].regions, zone->sites[site].region);
}

static double claims_per_mob(const binder *at, uint32_t site)
{
    return (double)at->board->camps[site].claims / at->board->camps[site].strength;
}

static demand demand_at(const binder *at, uint32_t site)
{
    double ratio = claims_per_mob(at, site);
    if (ratio < at->zone->rules[RULE_LOW_DEMAND])
        return DEMAND_LOW;
    return ratio < at->zone->rules[RULE_HIGH_DEMAND] ? DEMAND_MEDIUM : DEMAND_HIGH;
}

static bool can_bind(const binder *at, const zone_quest *quest, uint32_t site, demand level)
{
    const throng_quest_camp *camp = &at->board->camps[site];
    return camp->state == THRONG_QUEST_OPEN && is_linked(at->zone, quest, site) &&
           mob_fits(at->zone, quest, camp->mob) && demand_at(at, site) == level;
}

/* The low camp of the mob that the designer wrote, or else the one in least demand. */
static uint32_t find_low_camp(const binder *at, const zone_quest *quest)
{
    uint32_t best = NONE;
    for (uint32_t site = 0; site < at->zone->site_count; site++) {
        if (!can_bind(at, quest, site, DEMAND_LOW))
            continue;
        if (at->board->camps[site].mob == quest->mob)
            return site;
        if (best == NONE || claims_per_mob(at, site) < claims_per_mob(at, best))
            best = site;
    }
    return best;
}

/* So that a victory lasts, ground where this mob was just beaten comes last, and ground that has
   been quiet longest comes first. Among untouched sites, the quest's own region does. */
static double appeal(const binder *at, const zone_quest *quest, uint32_t site, uint32_t mob)
{
    const throng_quest_camp *camp = &at->board->camps[site];
    if (camp->state == THRONG_QUEST_EMPTY)
        return at->zone->sites[site].region == quest->region ? 3 : 2;
    return (camp->mob != mob) + camp->seconds / (camp->seconds + 1.0);
}

static uint32_t find_empty_site(const binder *at, const zone_quest *quest, uint32_t mob)
{
    uint32_t best = NONE;
    for (uint32_t site = 0; site < at->zone->site_count; site++) {
        if (!quest_camp_stands(&at->board->camps[site]) && is_linked(at->zone, quest, site) &&
            (best == NONE || appeal(at, quest, site, mob) > appeal(at, quest, best, mob)))
            best = site;
    }
    return best;
}

static uint32_t count_camps(const binder *at, const zone_quest *quest, uint32_t mob, uint32_t state)
{
    uint32_t count = 0;
    for (uint32_t site = 0; site < at->zone->site_count; site++) {
        const throng_quest_camp *camp = &at->board->camps[site];
        count += camp->state == state && camp->mob == mob && is_linked(at->zone, quest, site);
    }
    return count;
}

static uint32_t found_camp(binder *at, const zone_quest *quest, uint32_t mob)
{
    uint32_t site = find_empty_site(at, quest, mob);
    if (site != NONE)
        quest_camp_found(at->zone, at->board, site, mob, quest->population);
    return site;
}

/* Tries the mob that the designer wrote first. */
static uint32_t found_camp_of_new_mob(binder *at, const zone_quest *quest)
{
    for (uint32_t step = 0; step < at->zone->mob_count; step++) {
        uint32_t mob = (quest->mob + step) % at->zone->mob_count;
        if (mob_fits(at->zone, quest, mob) && !count_camps(at, quest, mob, THRONG_QUEST_OPEN))
            return found_camp(at, quest, mob);
    }
    return NONE;
}

static bool can_duplicate(const binder *at, const zone_quest *quest, uint32_t site)
{
    uint32_t mob = at->board->camps[site].mob;
    uint32_t duplicates = count_camps(at, quest, mob, THRONG_QUEST_OPEN) +
                          count_camps(at, quest, mob, THRONG_QUEST_CLOSED) - 1;
    return duplicates < at->zone->rules[RULE_DUPLICATES] && find_empty_site(at, quest, mob) != NONE;
}

/* Duplicates the busiest camp of this level that it can, or else joins the least busy. */
static void hand_out_one(binder *at, demand level)
{
    struct {
        uint32_t waiting, site;
    } busiest = {.waiting = 0, .site = NONE}, calmest = {.waiting = 0, .site = NONE};
    for (uint32_t waiting = 0; waiting < at->waiting_count; waiting++) {
        const zone_quest *quest = still_waiting(at, waiting);
        for (uint32_t site = 0; quest && site < at->zone->site_count; site++) {
            if (!can_bind(at, quest, site, level))
                continue;
            double ratio = claims_per_mob(at, site);
            if (calmest.site == NONE || ratio < claims_per_mob(at, calmest.site)) {
                calmest.waiting = waiting;
                calmest.site = site;
            }
            if ((busiest.site == NONE || ratio > claims_per_mob(at, busiest.site)) &&
                can_duplicate(at, quest, site)) {
                busiest.waiting = waiting;
                busiest.site = site;
            }
        }
    }
    if (busiest.site != NONE) {
        throng_quest_camp *old = &at->board->camps[busiest.site];
        old->state = THRONG_QUEST_CLOSED;
        hand_out(at, busiest.waiting, found_camp(at, still_waiting(at, busiest.waiting), old->mob));
    } else if (calmest.site != NONE) {
        hand_out(at, calmest.waiting, calmest.site);
    }
}

static void replace_unclaimed_camp(binder *at)
{
    for (uint32_t waiting = 0; waiting < at->waiting_count; waiting++) {
        const zone_quest *quest = still_waiting(at, waiting);
        for (uint32_t site = 0; quest && site < at->zone->site_count; site++) {
            throng_quest_camp *camp = &at->board->camps[site];
            if (camp->claims || !is_linked(at->zone, quest, site))
                continue;
            quest_camp_defeat(camp);
            quest_camp_found(at->zone, at->board, site, quest->mob, quest->population);
            hand_out(at, waiting, site);
            return;
        }
    }
}

static void rebind(binder *at, bool idle)
{
    for (int founding = 0; founding <= 1; founding++) {
        for (uint32_t waiting = 0; waiting < at->waiting_count; waiting++) {
            const zone_quest *quest = still_waiting(at, waiting);
            if (!quest)
                continue;
            uint32_t site = founding ? found_camp_of_new_mob(at, quest) : NONE;
            if (site == NONE) /* An earlier quest may just have founded one. */
                site = find_low_camp(at, quest);
            if (site != NONE)
                hand_out(at, waiting, site);
        }
    }
    for (demand level = DEMAND_MEDIUM; idle && at->count == 0 && level <= DEMAND_HIGH; level++)
        hand_out_one(at, level);
    if (idle && at->count == 0)
        replace_unclaimed_camp(at);
}

uint32_t throng_quest_board_assign(const throng_quest_zone *zone, throng_quest_board *board,
                                   const throng_quest_request *request, throng_quest_task *tasks)
{
    binder at = {.zone = zone, .board = board, .tasks = tasks};
    for (uint32_t quest = 0; quest < zone->quest_count; quest++) {
        if (quest_set_has(request->wanted, quest) && at.waiting_count < THRONG_QUEST_MAX_TASKS)
            at.waiting[at.waiting_count++] = quest;
    }
    for (uint32_t waiting = 0; waiting < at.waiting_count; waiting++) {
        const zone_quest *quest = still_waiting(&at, waiting);
        if (quest && !quest->is.count)
            hand_out(&at, waiting, NONE);
        else if (quest && !quest_model_adapts(zone->model))
            hand_out(&at, waiting, quest->site);
    }
    if (quest_model_adapts(zone->model))
        rebind(&at, request->idle);
    return at.count;
}
