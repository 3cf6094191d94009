#include "server/director_host.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/thread/timer.h"
#include "server/data/world_data.h"
#include "server/release_host.h"

#include <sodium.h>

/* Longer than a standby takes to notice that the active director is dead. */
enum { FIRST_LOOK_POLLS = 2000000 / DIRECTOR_POLL_US };

static bool recall_world(void *user, layout *plan, saved_world *saved)
{
    director_host *self = user;
    throng_host *host = self->host;
    world_data *data = host->options.data;
    bool ok = world_data_check(data, NULL, &host->error) &&
              keeper_recall(data->kept, host->game, plan, saved, &host->error);
    self->checked_run = plan->run;
    if (ok && saved->count)
        g_printerr("throng: %s goes on from its last save\n", host->game->name);
    return ok;
}

/* A standby sees the log's world for a second before it could take that over. The keeper's thread,
   which has the store while it runs, makes checks of its own. */
static bool check_log(director_host *self)
{
    const layout *plan = host_layout(self->host);
    if (self->keeper || !plan || plan->run == self->checked_run)
        return true;
    self->checked_run = plan->run;
    return world_data_check(self->host->options.data, plan, &self->host->error);
}

/* A standby outlasts these looks only beside a director that is alive, and that must then be among
   the users of its store. If it is missed twice, this store is a copy. One that has been
   found right stays so, whoever may be missing from it later. */
static bool check_company(director_host *self)
{
    self->is_store_proven |= self->has_company || director_is_in_charge(self->role);
    if (self->is_store_proven || director_get_state(self->role) != DIRECTOR_STANDING_BY) {
        self->polls_standing_by = 0;
        return true;
    }
    self->polls_standing_by++;
    if (self->polls_standing_by == FIRST_LOOK_POLLS)
        self->was_alone = !world_data_is_shared(self->host->options.data);
    if (self->polls_standing_by != 2 * FIRST_LOOK_POLLS || !self->was_alone ||
        world_data_is_shared(self->host->options.data))
        return true;
    return error_set(&self->host->error, THRONG_INVALID,
                     "the active director does not use this store, which must be a copy of its "
                     "own; give both the same --store");
}

/* Returns false if the store will not have this world. */
static bool tend_keeper(director_host *self)
{
    if (!director_is_in_charge(self->role)) {
        keeper_thread_stop(g_steal_pointer(&self->keeper), false, NULL);
        staff_forget_keys(self->staff);
    } else if (!self->keeper) {
        g_autofree char *url = host_url(self->host);
        self->keeper =
            keeper_thread_start(&self->host->options, self->host->game, url, self->staff);
    }
    term_claim claim;
    term_verdict verdict = director_wants_term(self->role, &claim)
                               ? keeper_thread_claim_term(self->keeper, claim)
                               : TERM_UNKNOWN;
    if (verdict != TERM_UNKNOWN)
        director_take_term(self->role, claim.epoch, verdict == TERM_GRANTED);
    keeper_status status = keeper_thread_status(self->keeper);
    if (status.missed_a_save && director_is_in_charge(self->role))
        director_begin_again(self->role);
    if (status.superseded)
        self->host->error = status.problem;
    return !status.superseded;
}

static void announce_loss(director_host *self)
{
    log_loss loss;
    bool is_waiting = director_awaits_writer(self->role, &loss) &&
                      (double)loss.left_us < (self->host->game->patience_seconds - 1) * 1e6;
    if (is_waiting && !self->was_waiting) {
        g_autofree char *what =
            loss.node ? g_strdup_printf("shard %u, and node %u", loss.stream, loss.node)
                      : g_strdup("the layout, and the director");
        g_printerr("throng: the log has lost %s that had it is silent. In %.0f s the world goes "
                   "back to its last save; 'throng admin give-up' does that at once\n",
                   what, (double)loss.left_us / 1e6);
    }
    self->was_waiting = is_waiting;
}

static void update(uv_timer_t *timer)
{
    director_host *self = timer->data;
    throng_host *host = self->host;
    self->charter.trouble = health_watch_update(self->health, host);
    director_set_charter(self->role, &self->charter);
    director_set_date(self->role, (uint64_t)g_get_real_time());
    director_update(self->role, clock_monotonic_us());
    if (self->positions && !position_watch_update(self->positions, host_layout(host)))
        g_clear_pointer(&self->positions, position_watch_stop);
    steering_host_update(self->steering);
    providers_update(self->providers, &host->game->accounts, clock_monotonic_us());

    director_state state = director_get_state(self->role);
    if (state == DIRECTOR_STANDING_BY && self->announced != state)
        g_printerr(
            "throng: the log holds a world; this director takes it over when no other is active\n");
    self->announced = state;
    announce_loss(self);
    if (state == DIRECTOR_MISMATCHED) {
        error_set(&host->error, THRONG_INVALID, CANNOT_MIX);
        host_fail(host);
    } else if (state == DIRECTOR_FAILED || !check_log(self) || !check_company(self) ||
               !tend_keeper(self) || !deploy_host_update(self->deploys)) {
        host_fail(host);
    } else if (host_layout(host)) {
        release_host_review(host->releases, host_layout(host));
    }
}

void director_host_take_game(director_host *self)
{
    g_clear_pointer(&self->positions, position_watch_stop);
    steering_take_game(self->steering->role, self->host->game);
    if (self->keeper)
        keeper_thread_take_game(self->keeper, self->host->game);
}

void director_host_begin(director_host *self)
{
    const throng_host *host = self->host;
    const host_options *options = &host->options;
    self->has_company = !options->memory_log && world_data_is_shared(options->data);
    director_options founding = {.game = host->game,
                                 .releases = release_host_finder(host->releases),
                                 .first_releases = *release_host_settled(host->releases),
                                 .link = host->log->open(host->log, (log_waker){0}),
                                 .id = randombytes_random(),
                                 .zones = options->zones,
                                 .seed = options->seed,
                                 .recall = recall_world,
                                 .user = self,
                                 .has_company = self->has_company,
                                 .is_steered = self->steering->policy.enabled};
    memcpy(founding.key_digest, options->keys.digest, sizeof founding.key_digest);
    self->role = director_create(&founding);
    steering_host_begin(self->steering, self->role);
    uv_timer_start(self->timer, update, 0, DIRECTOR_POLL_US / 1000);
}

bool director_host_save(director_host *self, throng_error *error)
{
    return keeper_thread_stop(g_steal_pointer(&self->keeper), true, error);
}

void director_host_end(director_host *self)
{
    uv_timer_stop(self->timer);
    keeper_thread_stop(g_steal_pointer(&self->keeper), false, NULL);
    g_clear_pointer(&self->positions, position_watch_stop);
    steering_host_end(self->steering);
    g_clear_pointer(&self->role, director_destroy);
}

director_host *director_host_open(throng_host *host, throng_error *error)
{
    director_host *self = g_new0(director_host, 1);
    self->host = host;
    memcpy(self->charter.admin_digest, host->router.admin_digest, KEY_DIGEST_BYTES);
    self->deploys = deploy_host_open(host);
    self->health = health_watch_create();
    self->timer = timer_new(host->loop, self);
    self->providers = providers_create();
    self->staff = staff_create(&host->router);
    self->steering = steering_host_open(host, error);
    if (self->steering && providers_check(&host->options.game->accounts, error))
        return self;
    director_host_close(self);
    return NULL;
}

void director_host_close(director_host *self)
{
    deploy_host_close(self->deploys);
    g_clear_pointer(&self->steering, steering_host_close);
    health_watch_destroy(self->health);
    staff_destroy(self->staff);
    providers_destroy(self->providers);
    handle_destroy(self->timer);
    g_free(self);
}
