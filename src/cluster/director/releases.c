/* Changing the world's release. Every process loads the next one first, and then one layout makes
   it the running one. Until that is written nothing has changed, and afterwards all follow it. */
#include "cluster/director/state.h"

#include "base/error.h"

enum { LOADING_US = 300000000 };
/* A release is on trial for so long. It fails with so many faults, if the one before had under half
   as many in that time. */
enum { TRIAL_US = 300000000, FAULTS_FOR_ROLLBACK = 3 };

static void take_game(throng_director *director, const loaded_game *game)
{
    game_free(director->options.game);
    director->options.game = game_share(game);
}

bool releases_catch_up(throng_director *director)
{
    const world_releases *releases = &director->plan.releases;
    if (releases->running.number != director->options.game->release) {
        const loaded_game *game = game_find(director->options.releases, releases->running.number);
        if (!game)
            return false;
        take_game(director, game);
    }
    director->options.first_releases = *releases;
    return true;
}

static uint32_t count_faults(const throng_director *director, uint64_t since_us, uint32_t *measures)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < director->plan.restraints.count; index++) {
        const fault_restraint *each = &director->plan.restraints.items[index];
        count += each->since_us >= since_us;
        *measures |= each->since_us >= since_us ? each->measures : 0;
    }
    return count;
}

static void switch_to(throng_director *director, const loaded_game *game)
{
    layout *plan = &director->plan;
    world_releases *releases = &plan->releases;
    uint64_t now_us = director->clock.now_us;
    releases->previous = director->deploy.is_rollback ? (release_order){0} : releases->running;
    releases->running = releases->next;
    releases->next = (release_order){0};
    releases->faults_before =
        count_faults(director, now_us - MIN(now_us, TRIAL_US), &(uint32_t){0});
    releases->since_us = now_us;
    releases->generation = game->schema->generation;
    if (director->deploy.is_of_own_folder)
        memcpy(releases->folder, releases->running.files, sizeof releases->folder);
    plan->game_hash = game->hash;
    releases_catch_up(director);
    director_describe_game(director);
    changes_make_room_for_areas(director);
}

static uint32_t process_at(const layout *plan, uint32_t index)
{
    return index < plan->nodes.count ? plan->nodes.items[index].id
                                     : plan->mirrors.items[index - plan->nodes.count].id;
}

/* False if any has yet to. Sets the refusal if one cannot. */
static bool have_all_loaded(throng_director *director)
{
    const layout *plan = &director->plan;
    bool is_overdue = director->now_us - director->deploy_us > LOADING_US;
    bool have_all = true;
    for (uint32_t index = 0; index < plan->nodes.count + plan->mirrors.count; index++) {
        uint32_t id = process_at(plan, index);
        const char *role = id & MIRROR_ADDRESS_BIT ? "mirror" : "node";
        const process_status *status = director_status_of(director, id);
        bool has_answered = status && status->release.next == plan->releases.next.number;
        if (has_answered && *status->release.refusal)
            return error_set(&director->refusal, THRONG_INVALID, "%s %u cannot load it: %s", role,
                             id, status->release.refusal);
        if (has_answered || !members_may_be_alive(director, id))
            continue;
        if (is_overdue)
            return error_set(&director->refusal, THRONG_FAILED, "%s %u has not loaded it in %d s",
                             role, id, LOADING_US / 1000000);
        have_all = false;
    }
    return have_all;
}

void releases_review(throng_director *director)
{
    release_order *next = &director->plan.releases.next;
    if (!next->number)
        return;
    /* One that an earlier director began is given up. */
    const loaded_game *game = next->number == director->deploy.order.number
                                  ? game_find(director->options.releases, next->number)
                                  : NULL;
    if (game && !director_is_cut_off(director) && have_all_loaded(director))
        switch_to(director, game);
    else if (!game || director->refusal.code)
        *next = (release_order){0};
    director->changed |= !next->number;
}

bool director_deploy(throng_director *director, const deploy_request *request, throng_error *error)
{
    if (!director_can_act(director))
        return error_set(error, THRONG_FAILED,
                         "this director is not the active one, or cannot hear the log");
    if (director->plan.releases.next.number)
        return error_set(error, THRONG_INVALID, "another deploy is under way; try again after it");
    director->deploy = *request;
    director->deploy_us = director->now_us;
    director->refusal = (throng_error){0};
    director->plan.releases.next = request->order;
    director->changed = true;
    return true;
}

const char *director_deploy_refusal(const throng_director *director)
{
    return director->refusal.message;
}

bool director_release_is_everywhere(const throng_director *director)
{
    const layout *plan = &director->plan;
    for (uint32_t index = 0; index < plan->nodes.count + plan->mirrors.count; index++) {
        uint32_t id = process_at(plan, index);
        const process_status *status = director_status_of(director, id);
        if (members_may_be_alive(director, id) &&
            !(status && status->release.running == plan->releases.running.number))
            return false;
    }
    return !director->changed && director->accepted >= director->keyframe;
}

bool director_release_is_failing(const throng_director *director)
{
    const world_releases *releases = &director->plan.releases;
    if (!releases->since_us || !releases->previous.number ||
        director->clock.now_us > releases->since_us + TRIAL_US)
        return false;
    uint32_t measures = 0;
    uint32_t faults = count_faults(director, releases->since_us, &measures);
    return (faults >= FAULTS_FOR_ROLLBACK || measures & MEASURE_SUSPEND) &&
           faults > 2 * releases->faults_before;
}
