#include "cluster/steering/sim/rehearsal.h"
#include "cluster/log/memory_log.h"

#include "base/clock.h"
#include "base/error.h"
#include "cluster/steering/sim/fleet.h"

enum {
    WARM_UP_STEPS = 360,
    SESSION_S = 3600,
    JOINS_AS_ONE = 50,
    /* The director's own clock only tells it who has fallen silent, so a step is one heartbeat. */
    HEARTBEAT_US = 250000,
    HEARTBEATS_TO_NOTICE = 13,
};
static const double outside_slowdown = 2.5;

typedef struct rehearsal {
    const rehearsal_options *options;
    rehearsal_results *results;
    steering_policy policy;
    throng_director *director;
    uint64_t director_us;
    steering *steerer;
    crowd_forecaster *forecaster;
    double step_s;
    bool is_warming_up;
    uint32_t step;
    const char *lost_region;
    modelled_crowd crowd;
    fleet servers;
    uint64_t places[MOST_COHORTS], last_place;
} rehearsal;

static bool names_hosters(const rehearsal_options *options)
{
    return options->settings && strstr(options->settings, "hosters");
}

/* Each region has a cheap hoster and a dear one. */
static loaded_game *load_game(const rehearsal_options *options, throng_error *error)
{
    g_autoptr(GString) keys = g_string_new(options->settings);
    if (!names_hosters(options)) {
        g_string_append(keys, keys->len ? ", hosters: {" : "hosters: {");
        for (int index = 0; index < 2 * CROWD_REGIONS; index++)
            g_string_append_printf(
                keys, "%s-%s: {region: %s, capacity: 2000, price: %d, startup_seconds: %d}, ",
                crowd_region_names[index / 2], index % 2 ? "dear" : "cheap",
                crowd_region_names[index / 2], 1 + index % 2, REHEARSAL_STARTUP_S);
        g_string_append(keys, "}");
    }
    g_autofree char *settings = g_strdup_printf("bounds=[0, 0, %d, %d]\nreach=30\nsteering={%s}",
                                                CROWD_SIDE_METRES, CROWD_SIDE_METRES, keys->str);
    return game_load_bundled("views", settings, error);
}

static void apply_style(steering_policy *policy, const rehearsal_options *options)
{
    if (options->style == STYLE_QUICK)
        policy->predictor = THRONG_PREDICT_QUICK;
    if (options->style == STYLE_REACTIVE || options->style == STYLE_STATIC) {
        policy->confidence = 0;
        policy->buffer = options->buffer;
    }
}

static bool is_in(const rehearsal *run, step_span span)
{
    return run->step >= span.from && run->step < span.until;
}

static bool is_in_region(const rehearsal *run, uint32_t hoster, const char *region)
{
    return g_strcmp0(run->policy.hosters[hoster].region, region) == 0;
}

static bool refuses(const rehearsal *run, uint32_t hoster)
{
    return (is_in(run, run->options->first_fails) &&
            is_in_region(run, hoster, crowd_region_names[0])) ||
           (is_in(run, run->options->region_lost) && is_in_region(run, hoster, run->lost_region));
}

/* Returns the players who were cut off. */
static uint32_t carry_out_orders(rehearsal *run)
{
    uint32_t cut_off = 0;
    for (server_order order; steering_take_order(run->steerer, &order);) {
        double startup_s = run->is_warming_up ? 0 : run->policy.hosters[order.hoster].startup_s;
        if (!order.start) {
            cut_off += fleet_remove(&run->servers, order.tag);
        } else if (refuses(run, order.hoster)) {
            steering_note_gone(run->steerer, order.tag, "it refuses");
        } else {
            fleet_add(&run->servers, order.hoster, order.tag, run->servers.now_s + startup_s);
            run->results->starts += !run->is_warming_up;
        }
    }
    return cut_off;
}

static uint32_t round_at_random(rehearsal *run, double count)
{
    return (uint32_t)(count + random_unit(&run->servers.random));
}

/* Sessions end at random, and sooner when the crowd shrinks. Returns how many stay. */
static uint32_t let_leave(rehearsal *run, uint32_t cohort_index, double wanted)
{
    double playing = 0;
    for (uint32_t index = 0; index < run->servers.servers.count; index++)
        playing += run->servers.servers.items[index].players[cohort_index];
    /* Short sessions soon bring players who found their region full back to it. */
    double turnover = run->is_warming_up ? 10.0 / WARM_UP_STEPS : run->step_s / SESSION_S;
    double share = fmax(turnover, 1 - wanted / fmax(playing, 1));
    for (uint32_t index = 0; index < run->servers.servers.count; index++) {
        model_server *mirror = &run->servers.servers.items[index];
        uint32_t leaving = round_at_random(run, mirror->players[cohort_index] * share);
        leaving = MIN(leaving, mirror->players[cohort_index]);
        mirror->players[cohort_index] -= leaving;
        mirror->total -= leaving;
        playing -= leaving;
    }
    return (uint32_t)playing;
}

/* Returns how many are left waiting. */
static uint32_t let_join(rehearsal *run, uint32_t cohort_index, uint32_t count)
{
    join_requirements needs = run->crowd.cohorts.items[cohort_index].needs;
    for (bool is_refused = false; count;) {
        needs.players = is_refused ? count : MIN(count, JOINS_AS_ONE);
        needs.place = run->places[cohort_index];
        join_verdict verdict = scheduler_match(run->steerer, &needs, NULL, 0, ++run->last_place);
        model_server *mirror =
            verdict.kind == JOIN_ADMITTED ? fleet_find(&run->servers, verdict.mirror) : NULL;
        run->places[cohort_index] = mirror ? needs.place : verdict.place;
        if (!mirror && is_refused)
            break;
        is_refused = !mirror;
        count -= verdict.admitted;
        if (mirror) {
            mirror->players[cohort_index] += verdict.admitted;
            mirror->total += verdict.admitted;
        }
    }
    return count;
}

static void follow_redirects(rehearsal *run, const layout *plan)
{
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        const layout_mirror *planned = &plan->mirrors.items[index];
        model_server *from = planned->refuge ? fleet_find(&run->servers, planned->id) : NULL;
        model_server *to = from ? fleet_find(&run->servers, planned->refuge) : NULL;
        for (int each = 0; to && each < MOST_COHORTS && from->total > planned->quota; each++) {
            uint32_t moved = MIN(from->players[each], from->total - planned->quota);
            from->players[each] -= moved;
            from->total -= moved;
            to->players[each] += moved;
            to->total += moved;
        }
    }
}

/* No fewer would do, however the players were placed. */
static double ideal_mirrors(const rehearsal *run, double players, double capacity)
{
    double only[CROWD_REGIONS] = {0};
    for (uint32_t index = 0; index < run->crowd.cohorts.count; index++) {
        const cohort *each = &run->crowd.cohorts.items[index];
        if (__builtin_popcount(each->regions) == 1)
            only[__builtin_ctz(each->regions)] += each->share * players;
    }
    double bound = 0;
    for (int index = 0; index < CROWD_REGIONS; index++)
        bound += ceil(only[index] / capacity);
    return fmax(bound, ceil(players * (1 - run->results->unmeetable) / capacity));
}

static void update_director(rehearsal *run)
{
    run->director_us += HEARTBEAT_US;
    director_update(run->director, run->director_us);
}

static void decide(rehearsal *run)
{
    double began_s = clock_thread_cpu_seconds();
    update_director(run);
    steering_step(run->steerer, run->servers.now_s, run->servers.now_s);
    for (int index = 0; index < CROWD_REGIONS; index++)
        steering_note_leg(run->steerer, crowd_region_names[index], run->crowd.log_ms[index]);
    if (run->is_warming_up)
        return;
    run->results->slowest_decision_ms =
        fmax(run->results->slowest_decision_ms, (clock_thread_cpu_seconds() - began_s) * 1e3);
    /* As from another thread, its answer comes in time for the next step. */
    crowd_sample sample;
    crowd_outlook outlook;
    steering_sample(run->steerer, &sample);
    crowd_forecaster_observe(run->forecaster, &sample, &outlook);
    steering_note_outlook(run->steerer, &outlook);
}

/* Steering starts no servers for the log or the keeper. They are charged for the whole servers that
   they need at each moment, to the planner that knows the future too. */
static void charge_other_roles(rehearsal *run, fleet_outcome outcome, double ideal_streams)
{
    rehearsal_results *results = run->results;
    double tick_ms = run->servers.game->tick_us / 1e3;
    double limit_ms = tick_ms * run->policy.busy;
    double keeper_load = outcome.busy_ms.keeper / limit_ms;
    double ideal_log_ms = fleet_log_ms(ideal_streams, outcome.playing);
    double hours = run->step_s / 3600;
    results->server_hours += hours * (ceil(keeper_load) + ceil(outcome.busy_ms.log / limit_ms));
    results->ideal_server_hours += hours * (ceil(keeper_load) + ceil(ideal_log_ms / limit_ms));
    results->keeper_load = fmax(results->keeper_load, keeper_load);
    results->cpu_seconds.mirrors += outcome.busy_ms.mirrors / tick_ms * run->step_s;
    results->cpu_seconds.nodes += outcome.busy_ms.nodes / tick_ms * run->step_s;
    results->cpu_seconds.keeper += outcome.busy_ms.keeper / tick_ms * run->step_s;
    results->cpu_seconds.log += outcome.busy_ms.log / tick_ms * run->step_s;
}

static void count_servers(const rehearsal *run, rehearsal_step *step)
{
    step->servers = run->servers.servers.count;
    for (uint32_t index = 0; index < run->servers.servers.count; index++) {
        const model_server *each = &run->servers.servers.items[index];
        bool is_node = tag_role(each->tag) == PROCESS_NODE;
        step->nodes += is_node;
        step->far_nodes += is_node && !is_in_region(run, each->hoster, crowd_region_names[0]);
        step->on_slow_hoster += run->servers.slowdown[each->hoster] > 1;
    }
}

static rehearsal_step take_step(rehearsal *run, double players, double gathered)
{
    const layout *plan = director_get_layout(run->director);
    run->servers.now_s += run->step_s;
    rehearsal_step step = {.broken = carry_out_orders(run)};
    follow_redirects(run, plan);
    for (uint32_t index = 0; index < run->crowd.cohorts.count; index++) {
        const cohort *each = &run->crowd.cohorts.items[index];
        uint32_t wanted = each->regions ? (uint32_t)(each->share * players) : 0;
        uint32_t staying = let_leave(run, index, wanted);
        step.broken += let_join(run, index, wanted - MIN(wanted, staying));
    }
    crowd_advance(&run->crowd, run->step_s, gathered / fmax(players, 1));
    fleet_outcome outcome = fleet_work(&run->servers, plan, &run->crowd, run->step_s);
    decide(run);

    step.broken = fmin(step.broken + outcome.overloaded, players * (1 - run->results->unmeetable));
    step.ideal_servers = ideal_mirrors(run, players, outcome.mirror_capacity) +
                         fmax(1, ceil(outcome.unbordered_load));
    step.shards = plan->shards.count;
    count_servers(run, &step);
    if (!run->is_warming_up)
        charge_other_roles(run, outcome, step.ideal_servers + 1);
    return step;
}

/* The one with the most players, outside a region if one is given. */
static uint32_t busiest_hoster(const rehearsal *run, const char *except)
{
    uint32_t counts[MOST_HOSTERS] = {0};
    uint32_t busiest = 0;
    for (uint32_t index = 0; index < run->servers.servers.count; index++) {
        const model_server *each = &run->servers.servers.items[index];
        uint32_t hoster = each->hoster;
        counts[hoster] += is_in_region(run, hoster, except) ? 0 : each->total;
        busiest = counts[hoster] > counts[busiest] ? hoster : busiest;
    }
    return busiest;
}

/* Nobody tells steering. The director notices within a step, as it would. Returns the players who
   were cut off. */
static uint32_t lose_region(rehearsal *run)
{
    run->lost_region = run->policy.hosters[busiest_hoster(run, crowd_region_names[0])].region;
    uint32_t cut_off = 0;
    for (uint32_t index = run->servers.servers.count; index-- > 0;) {
        const model_server *each = &run->servers.servers.items[index];
        if (is_in_region(run, each->hoster, run->lost_region))
            cut_off += fleet_remove(&run->servers, each->tag);
    }
    for (int beat = 0; beat < HEARTBEATS_TO_NOTICE; beat++) {
        fleet_work(&run->servers, director_get_layout(run->director), &run->crowd, 0);
        update_director(run);
    }
    return cut_off;
}

/* The planner that knows the future starts each server a start-up time before it is needed. */
static void add_up(const rehearsal *run)
{
    const rehearsal_options *options = run->options;
    rehearsal_results *results = run->results;
    uint32_t startup_steps = (uint32_t)(run->policy.hosters[0].startup_s / run->step_s);
    double hours = run->step_s / 3600;
    double broken = 0;
    double played = 0;
    for (uint32_t index = 0; index < options->steps; index++) {
        rehearsal_step *step = &results->steps[index];
        for (uint32_t ahead = index; ahead <= index + startup_steps && ahead < options->steps;
             ahead++)
            step->ideal_servers = fmax(step->ideal_servers, results->steps[ahead].ideal_servers);
        results->steered_hours += step->servers * hours;
        results->ideal_steered_hours += step->ideal_servers * hours;
        results->node_hours += step->nodes * hours;
        broken += step->broken;
        played += options->players[index] * (1 - results->unmeetable);
    }
    results->server_hours += results->steered_hours;
    results->ideal_server_hours += results->ideal_steered_hours;
    results->contracts_held = played > 0 ? 1 - broken / played : 1;
}

static void warm_up(rehearsal *run)
{
    const rehearsal_options *options = run->options;
    double first = options->players[0];
    for (uint32_t index = 0; options->style == STYLE_STATIC && index < options->steps; index++)
        first = fmax(first, options->players[index]);
    run->is_warming_up = true;
    double start_s = options->start_s ? options->start_s : 1e9;
    run->servers.now_s = start_s - (WARM_UP_STEPS + 1) * run->step_s;
    for (int count = 0; count < WARM_UP_STEPS; count++)
        take_step(run, first, 0);
    run->is_warming_up = false;
    /* Only now, or it would keep what it ordered before it had learnt the costs. */
    if (options->style == STYLE_STATIC)
        run->policy.calm_s = 1e9;
    crowd_sample sample;
    steering_sample(run->steerer, &sample);
    if (options->past.count && run->policy.confidence > 0)
        crowd_forecaster_seed(run->forecaster, &options->past, &sample);
}

static bool play(rehearsal *run, throng_error *error)
{
    const rehearsal_options *options = run->options;
    warm_up(run);
    if (options->event && !steering_reserve(run->steerer, options->event, error))
        return false;
    for (; run->step < options->steps; run->step++) {
        uint32_t at = run->step;
        if (at && at == options->slow_from)
            run->servers.slowdown[busiest_hoster(run, NULL)] = outside_slowdown;
        uint32_t cut_off = at && at == options->region_lost.from ? lose_region(run) : 0;
        rehearsal_step *step = &run->results->steps[at];
        *step = take_step(run, options->players[at], options->gathered ? options->gathered[at] : 0);
        step->broken = fmax(step->broken, cut_off);
    }
    add_up(run);
    json_t *described = steering_describe(run->steerer);
    json_unpack(described, "{s{sF}}", "microseconds", "mirror_player",
                &run->results->learnt_mirror_us);
    json_decref(described);
    return true;
}

bool rehearsal_run(const rehearsal_options *options, rehearsal_results *results,
                   throng_error *error)
{
    g_autofree rehearsal *run = g_new0(rehearsal, 1);
    loaded_game *game = load_game(options, error);
    if (!game || !policy_read(game, &run->policy, error)) {
        game_free(game);
        return false;
    }
    if (!run->policy.hoster_count) {
        game_free(game);
        return error_set(error, THRONG_INVALID, "the model needs a hoster");
    }
    apply_style(&run->policy, options);
    *results = (rehearsal_results){.steps = g_new0(rehearsal_step, options->steps)};
    log_service *log = memory_log_create();
    run->options = options;
    run->results = results;
    run->step_s = options->step_s ? options->step_s : REHEARSAL_STEP_S;
    run->forecaster = crowd_forecaster_create(&run->policy);
    run->director = director_create(&(director_options){.game = game,
                                                        .link = log->open(log, (log_waker){0}),
                                                        .id = 1,
                                                        .zones = options->zones,
                                                        .is_steered = true});
    run->steerer = steering_create(&run->policy, game, run->director, options->zones, options->log);
    run->servers = (fleet){.policy = &run->policy,
                           .game = game,
                           .link = log->open(log, (log_waker){0}),
                           .random = random_stream(options->seed, 1)};
    for (int index = 0; index < MOST_HOSTERS; index++)
        run->servers.slowdown[index] = 1;
    crowd_init(&run->crowd, options->latencies, options->seed);
    if (names_hosters(options))
        crowd_drop_requirements(&run->crowd);
    for (uint32_t index = 0; index < run->crowd.cohorts.count; index++)
        results->unmeetable +=
            run->crowd.cohorts.items[index].regions ? 0 : run->crowd.cohorts.items[index].share;

    bool ok = play(run, error);

    crowd_forecaster_destroy(run->forecaster);
    steering_destroy(run->steerer);
    director_destroy(run->director);
    run->servers.link->log->close(run->servers.link);
    fleet_release(&run->servers);
    free(run->crowd.cohorts.items);
    log->destroy(log);
    game_free(game);
    return ok;
}
