#include "bench/scale/roles.h"

#include "base/clock.h"
#include "bench/scale/seats.h"
#include "cluster/log/redis_log.h"
#include "sim/stand.h"

#include <poll.h>

/* Any will do. */
#define FIRST_UNIX_US UINT64_C(1800000000000000)

struct scale_role {
    const scale_setup *setup;
    loaded_game *game;
    uv_loop_t loop;
    log_service *log;
    store *kept;
    throng_director *director;
    throng_keeper *keeper;
    throng_porter *porter;
    throng_deputy *deputy;
    throng_node *node;
    throng_mirror *mirror;
    scale_seats *seats;
    scale_totals totals;
};

/* Sends what it has for the log, waits for the answers, and takes all else that has come. */
static void pump(scale_role *role)
{
    struct pollfd events = {.fd = uv_backend_fd(&role->loop), .events = POLLIN};
    do
        uv_run(&role->loop, redis_log_is_idle(role->log) ? UV_RUN_NOWAIT : UV_RUN_ONCE);
    while (!redis_log_is_idle(role->log) || poll(&events, 1, 0) > 0);
}

static bool recall(void *user, layout *plan, saved_world *saved)
{
    const scale_role *role = user;
    return keeper_recall(role->kept, role->game, plan, saved, NULL);
}

static void start_role(scale_role *role, const scale_member *member)
{
    log_service *log = role->log;
    const process_status identity = {.role = member->role, .id = member->id, .host = "bench"};
    if (member->role == PROCESS_NODE) {
        role->node =
            node_create(&(node_options){.game = role->game, .log = log, .identity = identity});
    } else if (member->role == PROCESS_MIRROR) {
        role->mirror = mirror_create(&(mirror_options){.game = role->game,
                                                       .link = log->open(log, (log_waker){0}),
                                                       .identity = identity,
                                                       .transport = seats_transport,
                                                       .least_lead_us = SCALE_STEP_US});
        role->seats = seats_create(role->game, role->mirror, member->checks, &role->totals);
    } else if (member->role == PROCESS_KEEPER) {
        role->deputy = deputy_create(role->game, log, role->kept, member->id);
        role->porter = porter_create(role->game, log, role->kept, &identity);
    } else {
        role->director = director_create(&(director_options){.game = role->game,
                                                             .link = log->open(log, (log_waker){0}),
                                                             .id = member->id,
                                                             .zones = role->setup->zones,
                                                             .recall = recall,
                                                             .user = role});
    }
}

scale_role *role_create(const scale_member *member, const scale_setup *setup)
{
    scale_role *role = g_new0(scale_role, 1);
    throng_error error;
    role->setup = setup;
    role->game = game_load_bundled("scale", setup->settings, &error);
    bool has_store = member->role == PROCESS_DIRECTOR || member->role == PROCESS_KEEPER;
    if (role->game && has_store)
        role->kept = keeper_open_store(NULL, setup->folder, &error);
    if (!role->game || (has_store && !role->kept)) {
        g_printerr("throng: %s\n", error.message);
        return NULL;
    }
    uv_loop_init(&role->loop);
    role->log = redis_log_create(&role->loop, &setup->log);
    start_role(role, member);
    return role;
}

/* As steering would, once instances had filled the first. */
static void add_sharers(const scale_role *role)
{
    const layout *plan = director_get_layout(role->director);
    uint32_t count = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++)
        count += plan->shards.items[index].instance == SHARED_AREAS;
    if (count && count < role->setup->sharers)
        director_add_replica(role->director, layout_sharer_of(plan, 0), &(uint32_t){0}, NULL);
}

static void direct(scale_role *role, uint64_t now_us)
{
    director_set_date(role->director, FIRST_UNIX_US + now_us);
    director_update(role->director, now_us);
    if (!director_is_in_charge(role->director))
        return;
    if (!role->keeper) {
        role->keeper = keeper_create(role->game, role->log, role->kept);
        role->porter = porter_create(role->game, role->log, role->kept, NULL);
    }
    const layout *plan = director_get_layout(role->director);
    if (plan->nodes.count == role->setup->nodes)
        add_sharers(role);
    const keeper_status *saving = keeper_get_status(role->keeper);
    role->totals.saves = saving->saves;
    role->totals.abandoned_cuts = saving->abandoned_cuts;
    role->totals.saved_bytes = saving->saved_bytes;
    role->totals.failures = saving->failures;
    role->totals.is_ready = director_is_healthy(role->director) && saving->ready &&
                            plan->mirrors.count == role->setup->mirrors &&
                            plan->keepers.count == role->setup->keepers;
}

/* Each is called about as often as its host would. */
static void update(scale_role *role, uint64_t now_us)
{
    pump(role);
    if (role->director && now_us % DIRECTOR_POLL_US == 0)
        direct(role, now_us);
    if (role->keeper)
        keeper_update(role->keeper, now_us, FIRST_UNIX_US + now_us);
    if (role->porter)
        porter_update(role->porter, now_us, FIRST_UNIX_US + now_us);
    if (role->deputy)
        deputy_update(role->deputy, now_us);
    if (role->node) {
        node_update(role->node, now_us);
        pump(role);
        node_update(role->node, now_us);
    }
    if (role->mirror)
        seats_run_mirror(role->seats, now_us);
    pump(role);
}

const scale_totals *role_step(scale_role *role, scale_cue cue, const scale_travellers *arrivals,
                              scale_travellers *departures)
{
    double began = clock_process_cpu_seconds();
    if (role->seats)
        seats_connect(role->seats, arrivals);
    update(role, cue.now_us);
    role->totals.cpu_seconds += clock_process_cpu_seconds() - began;
    if (role->seats)
        seats_play(role->seats, cue, departures);
    if (role->seats && cue.is_checking)
        seats_check(role->seats, role->log);
    return &role->totals;
}
