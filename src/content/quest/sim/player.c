/* A simulated player: a behaviour tree, at the foot of this file, over the quest library. */
#include "content/quest/sim/behaviour.h"
#include "content/quest/sim/run.h"

enum { NONE = THRONG_QUEST_NONE };

static double rule(const quest_player *player, quest_rule which)
{
    return player->run->zone->rules[which];
}

static const throng_quest_site *site_at(const quest_player *player, uint32_t site)
{
    return &player->run->zone->sites[site].is;
}

static throng_vec3 hub_position(const quest_player *player, uint32_t hub)
{
    return player->run->zone->hubs[hub].is.at;
}

static behaviour_status done_if(bool condition)
{
    return condition ? BEHAVIOUR_DONE : BEHAVIOUR_FAILED;
}

/* Walks to `goal` and spends some time there. The tree is not ticked meanwhile. */
static behaviour_status spend(quest_player *player, quest_activity activity, throng_vec3 goal,
                              double seconds)
{
    seconds += throng_vec3_distance(player->body.at, goal) / rule(player, RULE_SPEED);
    player->activity = activity;
    player->from = player->body.at;
    player->body = (quest_wanderer){.at = goal};
    player->began = player->run->now;
    player->busy_until = player->began + MAX(1, (uint32_t)(seconds + 0.5));
    return BEHAVIOUR_RUNNING;
}

throng_vec3 quest_player_position(const quest_player *player)
{
    throng_vec3 way = throng_vec3_sub(player->body.at, player->from);
    float walked = (player->run->now - player->began) * rule(player, RULE_SPEED);
    if (player->activity == ACTIVITY_SEARCHING || walked >= throng_vec3_length(way))
        return player->body.at;
    return throng_vec3_add(player->from, throng_vec3_scale(way, walked / throng_vec3_length(way)));
}

/* Choosing ------------------------------------------------------------------------------------ */

static double appeal(quest_player *player, throng_vec3 goal, uint32_t reward)
{
    double tie_break = random_unit(&player->run->random);
    if (player->choice == CHOICE_DISTANCE)
        return tie_break / 1000 - throng_vec3_distance(player->body.at, goal);
    return tie_break + (player->choice == CHOICE_REWARD ? reward : 0);
}

/* A task that is complete stands for turning it in. */
static behaviour_status choose_task(void *agent, __attribute__((unused)) bool resumed)
{
    quest_player *player = agent;
    double best = -INFINITY;
    for (uint32_t index = 0; index < player->log.count; index++) {
        const throng_quest_task *task = &player->log.tasks[index];
        const throng_quest *quest = &player->run->zone->quests[task->quest].is;
        throng_vec3 goal = hub_position(player, quest->ends_at);
        if (task->site != NONE) {
            const throng_quest_site *site = site_at(player, task->site);
            goal = throng_vec3_scale(throng_vec3_add(site->min, site->max), 0.5F);
        }
        double score = appeal(player, goal, quest->reward);
        if (score > best) {
            best = score;
            player->task = index;
            player->site = task->site;
            player->hub = quest->ends_at;
        }
    }
    return done_if(player->log.count > 0);
}

/* The nearest known hub that may have work. */
static behaviour_status choose_hub(void *agent, __attribute__((unused)) bool resumed)
{
    quest_player *player = agent;
    const throng_quest_zone *zone = player->run->zone;
    float least = INFINITY;
    for (uint32_t hub = 0; hub < zone->hub_count; hub++) {
        throng_quest_request request;
        float distance = throng_vec3_distance(player->body.at, hub_position(player, hub));
        if ((player->known_hubs & ~player->spent_hubs) >> hub & 1 && distance < least &&
            throng_quest_log_request(zone, &player->log, hub, &request)) {
            least = distance;
            player->hub = hub;
        }
    }
    player->site = NONE;
    return done_if(least < INFINITY);
}

/* Hubs ---------------------------------------------------------------------------------------- */

static behaviour_status go_to_hub(void *agent, bool resumed)
{
    quest_player *player = agent;
    if (resumed)
        return BEHAVIOUR_DONE;
    return spend(player, ACTIVITY_TRAVELLING, hub_position(player, player->hub), 0);
}

static behaviour_status talk(void *agent, bool resumed)
{
    quest_player *player = agent;
    if (!resumed)
        return spend(player, ACTIVITY_TALKING, player->body.at, rule(player, RULE_TALK_SECONDS));
    quest_run *run = player->run;
    while (throng_quest_log_turn_in(run->zone, &player->log, player->hub)) {
        player->turned_in++;
        player->spent_hubs = 0;
    }
    throng_quest_request request;
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
    uint32_t count = throng_quest_log_request(run->zone, &player->log, player->hub, &request)
                         ? throng_quest_board_assign(run->zone, &run->board, &request, tasks)
                         : 0;
    for (uint32_t index = 0; index < count; index++)
        throng_quest_log_accept(run->zone, &player->log, &tasks[index]);
    player->known_hubs |= UINT64_C(1) << player->hub;
    player->spent_hubs |= (uint64_t)(player->log.count == 0) << player->hub;
    return BEHAVIOUR_DONE;
}

/* Hunting ------------------------------------------------------------------------------------- */

static behaviour_status needs_kills(void *agent, __attribute__((unused)) bool resumed)
{
    const quest_player *player = agent;
    return done_if(player->site != NONE && player->log.tasks[player->task].site != NONE);
}

static behaviour_status go_to_camp(void *agent, bool resumed)
{
    quest_player *player = agent;
    if (resumed) {
        player->run->board.camps[player->site].visitors++;
        return BEHAVIOUR_DONE;
    }
    throng_vec3 spot = quest_spot_in(site_at(player, player->site), &player->run->random);
    return spend(player, ACTIVITY_TRAVELLING, spot, 0);
}

static behaviour_status leave_camp(void *agent, __attribute__((unused)) bool resumed)
{
    quest_player *player = agent;
    player->run->board.camps[player->site].visitors--;
    return BEHAVIOUR_DONE;
}

/* The first to see a mob has it, as in games where the first blow tags it. */
static behaviour_status fight(void *agent, bool resumed)
{
    quest_player *player = agent;
    quest_run *run = player->run;
    if (!resumed) {
        throng_vec3 prey;
        if (!quest_herd_take(&run->herds[player->site], player->body.at, rule(player, RULE_SIGHT),
                             &prey))
            return BEHAVIOUR_FAILED;
        double seconds = rule(player, RULE_FIGHT_SECONDS) * random_between(&run->random, 0.5, 1.5);
        return spend(player, ACTIVITY_FIGHTING, prey, seconds);
    }
    const throng_quest_camp *camp = &run->board.camps[player->site];
    throng_quest_task claim;
    throng_quest_board_kill(run->zone, &run->board, player->site, camp->serial);
    if (throng_quest_log_kill(run->zone, &player->log, player->site, camp->mob, &claim))
        throng_quest_board_release(run->zone, &run->board, &claim);
    return BEHAVIOUR_DONE;
}

static behaviour_status search(void *agent, __attribute__((unused)) bool resumed)
{
    quest_player *player = agent;
    player->activity = ACTIVITY_SEARCHING;
    player->searched_seconds++;
    quest_wander(&player->body, site_at(player, player->site), rule(player, RULE_SPEED),
                 &player->run->random);
    return BEHAVIOUR_RUNNING;
}

/* The tree ------------------------------------------------------------------------------------ */

static const behaviour fight_or_search =
    BEHAVIOUR_NODE(PRIORITY, BEHAVIOUR_LEAF(fight), BEHAVIOUR_LEAF(search));
static const behaviour until_complete =
    BEHAVIOUR_NODE(LOOP, BEHAVIOUR_LEAF(needs_kills), &fight_or_search);
static const behaviour hunt =
    BEHAVIOUR_NODE(SEQUENCE, BEHAVIOUR_LEAF(needs_kills), BEHAVIOUR_LEAF(go_to_camp),
                   &until_complete, BEHAVIOUR_LEAF(leave_camp));
static const behaviour visit =
    BEHAVIOUR_NODE(SEQUENCE, BEHAVIOUR_LEAF(go_to_hub), BEHAVIOUR_LEAF(talk));
static const behaviour choose_goal =
    BEHAVIOUR_NODE(PRIORITY, BEHAVIOUR_LEAF(choose_task), BEHAVIOUR_LEAF(choose_hub));
static const behaviour pursue_goal = BEHAVIOUR_NODE(PRIORITY, &hunt, &visit);
static const behaviour play = BEHAVIOUR_NODE(LOOP, &choose_goal, &pursue_goal);

bool quest_player_act(quest_player *player)
{
    /* Most of a crowd is searching an empty camp, where the tree could only search again. */
    if (player->activity == ACTIVITY_SEARCHING && !player->run->herds[player->site].mobs.count)
        return search(player, true) == BEHAVIOUR_RUNNING;
    return behaviour_tick(&play, player, &player->path) == BEHAVIOUR_RUNNING;
}

void quest_player_log_in(quest_player *player, quest_run *run)
{
    static const float scatter = 15;
    *player = (quest_player){
        .run = run, .choice = run->condition->choice, .joined = run->now, .began = run->now};
    if (player->choice == CHOICE_MIXED)
        player->choice = random_below(&run->random, CHOICE_MIXED);
    for (uint32_t hub = 0; hub < run->zone->hub_count; hub++)
        player->known_hubs |= (uint64_t)run->zone->hubs[hub].known << hub;
    throng_vec3 start = hub_position(player, 0);
    throng_quest_site around = {.min = {start.x - scatter, start.y - scatter},
                                .max = {start.x + scatter, start.y + scatter}};
    player->body.at = quest_spot_in(&around, &run->random);
    player->from = player->body.at;
    throng_quest_log_open(run->zone, &player->log);
}
