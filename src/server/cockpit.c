#include "server/state.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/net/web_client.h"

enum { STEP_US = 1000000, SURVEY_US = 2000000, SAVE_US = 60000000 };

bool cockpit_open(throng_host *host, throng_error *error)
{
    cockpit *deck = &host->deck;
    const host_options *options = &host->options;
    if (!policy_read(options->game, &deck->policy, error))
        return false;
    deck->policy.enabled &= !options->is_unsteered;
    for (uint32_t index = 0; deck->policy.enabled && index < deck->policy.hoster_count; index++) {
        if (deck->policy.hosters[index].kind == HOSTER_NOMAD && options->memory_log)
            return error_set(
                error, THRONG_INVALID,
                "the hoster %s is on Nomad, whose servers need --log redis://…; or try "
                "the game here with --set steering=true",
                deck->policy.hosters[index].name);
    }
    deck->hosters = hosters_create(options, &deck->policy);
    deck->own_url = host_url(host);
    return true;
}

static void log_action(const char *line)
{
    g_printerr("throng: %s\n", line);
}

void cockpit_begin(throng_host *host)
{
    cockpit *deck = &host->deck;
    deck->pilot =
        steering_create(&deck->policy, host->game, host->director, host->options.zones, log_action);
    deck->has_loaded = false;
    deck->mirrors_seen = 0;
}

/* Trips ------------------------------------------------------------------------------------------
 */

static void visit_store(const throng_host *host, cockpit *deck)
{
    static const char *const migrations[] = {
        "CREATE TABLE steering_states (world TEXT PRIMARY KEY, state BYTEA NOT NULL)", NULL};
    cockpit_trip *trip = &deck->trip;
    const sql_value world = sql_text(host->options.game->name);
    if (!deck->kept)
        deck->kept = store_open(&(store_options){host->options.store_url, host->options.data_folder,
                                                 "steering", migrations},
                                &trip->problem);
    if (!deck->kept)
        return;
    store_begin(deck->kept, trip->saves ? STORE_WRITE : STORE_READ);
    if (trip->saves) {
        STORE_RUN(deck->kept,
                  "INSERT INTO steering_states VALUES ($1, $2) ON CONFLICT (world) DO UPDATE SET "
                  "state = excluded.state",
                  world, sql_blob(trip->state.items, trip->state.count));
    } else {
        store_rows *row =
            STORE_QUERY(deck->kept, "SELECT state FROM steering_states WHERE world = $1", world);
        cursor state = store_next(row) ? store_blob(row, 0) : (cursor){0};
        put_bytes(&trip->state, state.at, state.left);
    }
    store_commit(deck->kept, &trip->problem);
}

static void make_trip(uv_work_t *work)
{
    throng_host *host = work->data;
    hosters_run(host->deck.hosters, &host->deck.trip.round);
    if (host->deck.trip.loads || host->deck.trip.saves)
        visit_store(host, &host->deck);
}

static void answer(held_answer held, const char *problem)
{
    if (problem)
        g_bytes_unref(held.response.body);
    http_answer(held.deferred,
                problem ? http_error(503, "it was not stored: %s", problem) : held.response);
}

static void end_trip(uv_work_t *work, int status)
{
    (void)status;
    cockpit *deck = &((throng_host *)work->data)->deck;
    cockpit_trip *trip = &deck->trip;
    for (uint32_t index = 0; index < trip->round.news.count; index++) {
        const server_news *news = &trip->round.news.items[index];
        if (deck->pilot && news->failure)
            steering_note_gone(deck->pilot, news->tag, news->failure);
        else if (deck->pilot)
            steering_note_found(deck->pilot, news->hoster, news->tag);
        g_free(news->failure);
    }
    for (uint32_t index = 0; deck->pilot && index < deck->policy.hoster_count; index++) {
        if (trip->round.others[index] >= 0)
            steering_note_others(deck->pilot, index, trip->round.others[index]);
    }
    if (deck->pilot && trip->loads && !trip->problem.code) {
        bool was_refused = deck->refusal.code;
        deck->has_loaded = steering_load(
            deck->pilot, cursor_over(trip->state.items, trip->state.count), &deck->refusal);
        if (!deck->has_loaded && !was_refused)
            log_action(deck->refusal.message);
    }
    for (uint32_t index = 0; index < trip->answers.count; index++)
        answer(trip->answers.items[index], trip->problem.code ? trip->problem.message : NULL);
    free(trip->round.orders.items);
    free(trip->round.news.items);
    free(trip->state.items);
    free(trip->answers.items);
    *trip = (cockpit_trip){0};
}

static void begin_trip(throng_host *host, uint64_t now_us, bool surveys)
{
    cockpit *deck = &host->deck;
    cockpit_trip *trip = &deck->trip;
    *trip = (cockpit_trip){
        .work.data = host, .is_away = true, .round.surveys = surveys, .loads = !deck->has_loaded};
    for (server_order order; steering_take_order(deck->pilot, &order);)
        *ARRAY_PUSH(trip->round.orders) = order;
    trip->saves = deck->has_loaded && (deck->unsaved.count || now_us >= deck->next_save_us);
    if (trip->saves) {
        steering_save(deck->pilot, &trip->state);
        deck->next_save_us = now_us + SAVE_US;
        while (deck->unsaved.count)
            *ARRAY_PUSH(trip->answers) = deck->unsaved.items[--deck->unsaved.count];
    }
    uv_queue_work(&host->loop, &trip->work, make_trip, end_trip);
}

/* Other worlds -----------------------------------------------------------------------------------
 */

static void release_offers(offer_list *offers)
{
    while (offers->count)
        g_free(offers->items[--offers->count].online.items);
    free(offers->items);
    *offers = (offer_list){0};
}

/* It asks this world too, for who is online in it. One that does not answer offers nothing. */
static void canvass(uv_work_t *work)
{
    throng_host *host = work->data;
    cockpit *deck = &host->deck;
    for (uint32_t index = 0; index <= deck->policy.world_count; index++) {
        world_offer offer = {index ? deck->policy.worlds[index - 1] : NULL};
        const char *key = host->options.keys.admin;
        g_autofree char *url =
            g_build_path("/", offer.url ? offer.url : "", "v1/admin/offer", NULL);
        web_request *request = index ? web_request_foreign(url, key, NULL)
                                     : web_request_create(deck->own_url, url, key, NULL);
        json_t *given = web_request_finish(request, curl_easy_perform(request->curl), NULL);
        if (offer_from_json(given, &offer))
            *ARRAY_PUSH(deck->new_offers) = offer;
        else
            g_free(offer.online.items);
        json_decref(given);
    }
}

static void end_canvass(uv_work_t *work, int status)
{
    (void)status;
    cockpit *deck = &((throng_host *)work->data)->deck;
    release_offers(&deck->offers);
    deck->offers = deck->new_offers;
    deck->new_offers = (offer_list){0};
    deck->is_canvassing = false;
}

static void send_crowd_home(cockpit *deck)
{
    if (deck->crowd)
        bots_finish(g_steal_pointer(&deck->crowd), NULL);
}

void cockpit_update(throng_host *host)
{
    cockpit *deck = &host->deck;
    uint64_t now_us = clock_monotonic_us();
    /* A new mirror can take players only once steering has seen it. */
    uint32_t mirrors = director_get_layout(host->director)->mirrors.count;
    if (now_us < deck->next_step_us && mirrors <= deck->mirrors_seen)
        return;
    deck->next_step_us = now_us + STEP_US;
    deck->mirrors_seen = mirrors;
    steering_step(deck->pilot, (double)now_us / 1e6, (double)clock_unix_us() / 1e6);
    if (now_us >= deck->crowd_until_us)
        send_crowd_home(deck);

    bool surveys = now_us >= deck->next_survey_us;
    deck->next_survey_us = surveys ? now_us + SURVEY_US : deck->next_survey_us;
    deck->has_loaded &= director_is_in_charge(host->director);
    if (deck->policy.enabled && !deck->trip.is_away && director_is_in_charge(host->director))
        begin_trip(host, now_us, surveys);
    if (surveys && deck->policy.world_count && !deck->is_canvassing) {
        deck->is_canvassing = true;
        deck->canvass.data = host;
        uv_queue_work(&host->loop, &deck->canvass, canvass, end_canvass);
    }
}

void cockpit_end(throng_host *host)
{
    cockpit *deck = &host->deck;
    send_crowd_home(deck);
    g_clear_pointer(&deck->pilot, steering_destroy);
    while (deck->unsaved.count)
        answer(deck->unsaved.items[--deck->unsaved.count], "the world is stopping");
}

void cockpit_close(throng_host *host)
{
    cockpit *deck = &host->deck;
    g_clear_pointer(&deck->hosters, hosters_destroy);
    store_close(deck->kept);
    release_offers(&deck->offers);
    free(deck->unsaved.items);
    g_free(deck->own_url);
}
