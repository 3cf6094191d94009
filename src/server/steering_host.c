#include "server/steering_host.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/net/web_client.h"
#include "server/data/steering_store.h"

enum { STEP_US = 1000000, SURVEY_US = 2000000, SAVE_US = 60000000 };

static void print_action(const char *line)
{
    g_printerr("throng: %s\n", line);
}

/* Hosters and the store ------------------------------------------------------------------------ */

static void visit_store(steering_host *self)
{
    const host_options *options = &self->host->options;
    steering_sync *sync = &self->sync;
    if (!self->kept)
        self->kept = steering_store_open(options->store_url, options->data_folder, &sync->problem);
    if (self->kept && sync->saves)
        steering_store_write(self->kept, options->game->name,
                             cursor_over(sync->state.items, sync->state.count), &sync->problem);
    else if (self->kept)
        steering_store_read(self->kept, options->game->name, &sync->state, &sync->problem);
}

static void run_sync(void *context)
{
    steering_host *self = context;
    hosters_run(self->hosters, &self->sync.round);
    if (self->sync.loads || self->sync.saves)
        visit_store(self);
}

/* On the thread that started their processes, whose end would kill them. */
static void stop_hosters(void *context)
{
    const steering_host *self = context;
    hosters_destroy(self->hosters);
}

/* `problem` is NULL if they were stored. */
static void send_answers(held_answers *answers, const char *problem)
{
    for (uint32_t index = 0; index < answers->count; index++) {
        held_answer held = answers->items[index];
        if (problem) {
            g_bytes_unref(held.response.body);
            held.response = http_error(503, "it was not stored: %s", problem);
        }
        http_answer(held.deferred, held.response);
    }
    free(answers->items);
    *answers = (held_answers){0};
}

static void take_news(steering_host *self, const steering_sync *sync)
{
    for (uint32_t index = 0; index < sync->round.news.count; index++) {
        const server_news *news = &sync->round.news.items[index];
        if (news->failure)
            steering_note_gone(self->role, news->tag, news->failure);
        else
            steering_note_found(self->role, news->hoster, news->tag);
    }
    for (uint32_t index = 0; index < self->policy.hoster_count; index++) {
        if (sync->round.others[index] >= 0)
            steering_note_others(self->role, index, sync->round.others[index]);
    }
    if (sync->loads) {
        bool was_refused = self->refusal.code;
        cursor state = cursor_over(sync->state.items, sync->state.count);
        self->refusal = sync->problem;
        self->has_loaded = !sync->problem.code && steering_load(self->role, state, &self->refusal);
        if (!self->has_loaded && !was_refused)
            print_action(self->refusal.message);
    }
}

static void finish_sync(void *context)
{
    steering_host *self = context;
    steering_sync *sync = &self->sync;
    if (self->role)
        take_news(self, sync);
    send_answers(&sync->answers, sync->problem.code ? sync->problem.message : NULL);
    hoster_round_release(&sync->round);
    free(sync->state.items);
}

static void start_sync(steering_host *self, uint64_t now_us, bool surveys)
{
    steering_sync *sync = &self->sync;
    *sync = (steering_sync){.round.surveys = surveys, .loads = !self->has_loaded};
    for (server_order order; steering_take_order(self->role, &order);)
        *ARRAY_PUSH(sync->round.orders) = order;
    sync->saves = self->has_loaded && (self->unsaved.count || now_us >= self->next_save_us);
    if (sync->saves) {
        steering_save(self->role, &sync->state);
        self->next_save_us = now_us + SAVE_US;
        sync->answers = self->unsaved;
        self->unsaved = (held_answers){0};
    }
    background_start(self->syncing);
}

void steering_host_save_soon(steering_host *self)
{
    self->next_save_us = 0;
}

/* Other worlds --------------------------------------------------------------------------------- */

static void release_offers(offer_list *offers)
{
    for (uint32_t index = 0; index < offers->count; index++)
        g_free(offers->items[index].online.items);
    free(offers->items);
    *offers = (offer_list){0};
}

/* `url` is NULL for this world. One that does not answer offers nothing. */
static void fetch_offer(steering_host *self, const char *url)
{
    const char *key = self->host->options.keys.admin;
    g_autofree char *route = g_build_path("/", url ? url : "", "v1/admin/offer", NULL);
    web_request *request = url ? web_request_foreign(route, key, NULL)
                               : web_request_create(self->own_url, route, key, NULL);
    json_auto_t *given = web_request_finish(request, curl_easy_perform(request->curl), NULL);
    world_offer offer = {.url = url};
    if (offer_from_json(given, &offer))
        *ARRAY_PUSH(self->new_offers) = offer;
    else
        g_free(offer.online.items);
}

static void fetch_offers(void *context)
{
    steering_host *self = context;
    fetch_offer(self, NULL); /* For who is online here. */
    for (uint32_t index = 0; index < self->policy.world_count; index++)
        fetch_offer(self, self->policy.worlds[index]);
}

static void take_offers(void *context)
{
    steering_host *self = context;
    release_offers(&self->offers);
    self->offers = self->new_offers;
    self->new_offers = (offer_list){0};
}

/* The console's crowd -------------------------------------------------------------------------- */

static void send_crowd_home(steering_host *self)
{
    if (self->crowd)
        bots_finish(g_steal_pointer(&self->crowd), NULL);
}

bool steering_host_send_crowd(steering_host *self, uint32_t bots, double seconds,
                              throng_error *error)
{
    send_crowd_home(self);
    if (!bots)
        return true;
    self->crowd_until_us = clock_monotonic_us() + (uint64_t)(seconds * 1e6);
    self->crowd = bots_start(&(bots_options){.url = self->own_url,
                                             .count = bots,
                                             .seed = self->crowd_until_us,
                                             .module = self->host->game->bots_path},
                             error);
    return self->crowd;
}

/* Its life ------------------------------------------------------------------------------------- */

void steering_host_update(steering_host *self)
{
    uint64_t now_us = clock_monotonic_us();
    /* A new mirror can take players only once steering has seen it. */
    uint32_t mirrors = director_get_layout(self->director)->mirrors.count;
    if (now_us < self->next_step_us && mirrors <= self->mirrors_seen)
        return;
    self->next_step_us = now_us + STEP_US;
    self->mirrors_seen = mirrors;
    steering_step(self->role, (double)now_us / 1e6, (double)clock_unix_us() / 1e6);
    forecast_host_update(self->forecasts, self->role, director_is_in_charge(self->director));
    if (self->policy.enabled)
        leg_watch_update(self->legs, director_get_layout(self->director), self->role);
    if (now_us >= self->crowd_until_us)
        send_crowd_home(self);

    bool surveys = now_us >= self->next_survey_us;
    if (surveys)
        self->next_survey_us = now_us + SURVEY_US;
    if (!director_is_in_charge(self->director))
        self->has_loaded = false;
    else if (self->policy.enabled && !background_is_running(self->syncing))
        start_sync(self, now_us, surveys);
    if (surveys && self->policy.world_count && !background_is_running(self->fetching))
        background_start(self->fetching);
}

void steering_host_begin(steering_host *self, throng_director *director)
{
    const throng_host *host = self->host;
    self->director = director;
    self->role =
        steering_create(&self->policy, host->game, director, host->options.zones, print_action);
    self->has_loaded = false;
    self->mirrors_seen = 0;
    self->last_state.count = 0;
}

void steering_host_end(steering_host *self)
{
    send_crowd_home(self);
    if (self->role && self->has_loaded)
        steering_save(self->role, &self->last_state);
    g_clear_pointer(&self->role, steering_destroy);
    self->director = NULL;
    send_answers(&self->unsaved, "the world is stopping");
}

static bool read_policy(const host_options *options, steering_policy *policy, throng_error *error)
{
    if (!policy_read(options->game, policy, error))
        return false;
    for (uint32_t index = 0; policy->enabled && index < policy->hoster_count; index++) {
        if (policy->hosters[index].kind == HOSTER_NOMAD && options->memory_log)
            return error_set(
                error, THRONG_INVALID,
                "the hoster %s is on Nomad, whose servers need --log redis://…; or try "
                "the game here with --set steering=true",
                policy->hosters[index].name);
    }
    return true;
}

steering_host *steering_host_open(const throng_host *host, throng_error *error)
{
    g_autofree steering_host *self = g_new0(steering_host, 1);
    if (!read_policy(&host->options, &self->policy, error))
        return NULL;
    self->host = host;
    self->own_url = host_url(host);
    self->hosters = hosters_create(&host->options, &self->policy);
    self->forecasts = forecast_host_open(host, &self->policy);
    self->legs = leg_watch_open(host->loop);
    self->syncing = background_open(host->loop, &(background_options){.work = run_sync,
                                                                      .finish = finish_sync,
                                                                      .end = stop_hosters,
                                                                      .context = self});
    self->fetching = background_open(
        host->loop,
        &(background_options){.work = fetch_offers, .finish = take_offers, .context = self});
    return g_steal_pointer(&self);
}

void steering_host_close(steering_host *self)
{
    background_close(self->fetching);
    background_close(self->syncing);
    leg_watch_close(self->legs);
    forecast_host_close(self->forecasts);
    throng_error error;
    if (self->last_state.count &&
        !steering_store_write(self->kept, self->host->options.game->name,
                              cursor_over(self->last_state.items, self->last_state.count), &error))
        print_action(error.message);
    free(self->last_state.items);
    store_close(self->kept);
    release_offers(&self->offers);
    g_free(self->own_url);
    g_free(self);
}
