#include "cluster/log/memory_log.h"
#include "cluster/steering/sim/rehearsal.h"

#include "base/clock.h"
#include "cluster/steering/sim/fleet.h"

enum {
    WARM_UP_STEPS = 360,
    SESSION_S = 3600,
    JOINS_AS_ONE = 50,
    /* The director's own clock only tells it who has fallen silent, so a step is one heartbeat. */
    HEARTBEAT_US = 250000,
};
static const double outside_slowdown = 2.5;

typedef struct rehearsal {
    const rehearsal_options *options;
    rehearsal_results *results;
    steering_policy policy;
    throng_director *director;
    uint64_t director_us;
    steering *steerer;
    modelled_crowd crowd;
    fleet servers;
    uint64_t places[MOST_COHORTS], last_place;
} rehearsal;

/* Each region has a cheap hoster and a dear one. */
static loaded_game *load_game(const rehearsal_options *options, throng_error *error)
{
    static const char *const styles[] = {"", "confidence: 0, buffer: 0.1,",
                                         "confidence: 0, calm_seconds: 1e9,"};
    g_autoptr(GString) settings = g_string_new(NULL);
    g_string_printf(settings,
                    "bounds=[0, 0, %d, %d]\nreach=30\nsteering={%s spare_nodes: 1, hosters: {",
                    CROWD_SIDE_METRES, CROWD_SIDE_METRES, styles[options->style]);
    for (int index = 0; index < 2 * CROWD_REGIONS; index++)
        g_string_append_printf(
            settings, "%s-%s: {region: %s, capacity: 2000, price: %d, startup_seconds: %d}, ",
            crowd_region_names[index / 2], index % 2 ? "dear" : "cheap",
            crowd_region_names[index / 2], 1 + index % 2, REHEARSAL_STARTUP_S);
    return game_load_bundled("views", g_string_append(settings, "}}")->str, error);
}

/* Returns the players who were cut off. */
static uint32_t carry_out_orders(rehearsal *run, bool at_once)
{
    uint32_t cut_off = 0;
    for (server_order order; steering_take_order(run->steerer, &order);) {
        run->results->starts += order.start && !at_once;
        if (!order.start)
            cut_off += fleet_remove(&run->servers, order.tag);
        else if (order.hoster == 0 && run->options->first_hoster_fails)
            steering_note_gone(run->steerer, order.tag, "it refuses");
        else
            fleet_add(&run->servers, order.hoster, order.tag,
                      run->servers.now_s + (at_once ? 0 : REHEARSAL_STARTUP_S));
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
    double share = fmax((double)REHEARSAL_STEP_S / SESSION_S, 1 - wanted / fmax(playing, 1));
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

/* No fewer would do, however the players were placed and the world was cut. */
static double ideal_servers(const rehearsal *run, double players, fleet_outcome outcome)
{
    double only[CROWD_REGIONS] = {0};
    double all = 0;
    for (uint32_t index = 0; index < run->crowd.cohorts.count; index++) {
        const cohort *each = &run->crowd.cohorts.items[index];
        all += each->regions ? each->share * players : 0;
        if (__builtin_popcount(each->regions) == 1)
            only[__builtin_ctz(each->regions)] += each->share * players;
    }
    double bound = 0;
    for (int index = 0; index < CROWD_REGIONS; index++)
        bound += ceil(only[index] / outcome.mirror_capacity);
    return fmax(bound, ceil(all / outcome.mirror_capacity)) +
           fmax(1, ceil(outcome.unbordered_load));
}

static rehearsal_step take_step(rehearsal *run, double players, bool is_warming_up)
{
    const layout *plan = director_get_layout(run->director);
    run->servers.now_s += REHEARSAL_STEP_S;
    rehearsal_step step = {.broken = carry_out_orders(run, is_warming_up)};
    follow_redirects(run, plan);
    for (uint32_t index = 0; index < run->crowd.cohorts.count; index++) {
        const cohort *each = &run->crowd.cohorts.items[index];
        uint32_t wanted = each->regions ? (uint32_t)(each->share * players) : 0;
        uint32_t staying = let_leave(run, index, wanted);
        step.broken += let_join(run, index, wanted - MIN(wanted, staying));
    }
    crowd_advance(&run->crowd, REHEARSAL_STEP_S);
    fleet_outcome outcome = fleet_work(&run->servers, plan, &run->crowd, REHEARSAL_STEP_S);

    double began_s = clock_thread_cpu_seconds();
    run->director_us += HEARTBEAT_US;
    director_update(run->director, run->director_us);
    steering_step(run->steerer, run->servers.now_s, run->servers.now_s);
    if (!is_warming_up)
        run->results->slowest_decision_ms =
            fmax(run->results->slowest_decision_ms, (clock_thread_cpu_seconds() - began_s) * 1e3);

    step.broken = fmin(step.broken + outcome.overloaded, players * (1 - run->results->unmeetable));
    step.servers = run->servers.servers.count;
    step.ideal_servers = ideal_servers(run, players, outcome);
    step.shards = plan->shards.count;
    for (uint32_t index = 0; index < run->servers.servers.count; index++)
        step.on_slow_hoster += run->servers.slowdown[run->servers.servers.items[index].hoster] > 1;
    return step;
}

static void slow_busiest_hoster(rehearsal *run)
{
    uint32_t counts[MOST_HOSTERS] = {0};
    uint32_t busiest = 0;
    for (uint32_t index = 0; index < run->servers.servers.count; index++) {
        uint32_t hoster = run->servers.servers.items[index].hoster;
        busiest = ++counts[hoster] > counts[busiest] ? hoster : busiest;
    }
    run->servers.slowdown[busiest] = outside_slowdown;
}

/* The planner that knows the future starts each server a start-up time before it is needed. */
static void add_up(const rehearsal_options *options, rehearsal_results *results)
{
    double broken = 0;
    double played = 0;
    for (uint32_t index = 0; index < options->steps; index++) {
        rehearsal_step *step = &results->steps[index];
        for (uint32_t ahead = index;
             ahead <= index + REHEARSAL_STARTUP_S / REHEARSAL_STEP_S && ahead < options->steps;
             ahead++)
            step->ideal_servers = fmax(step->ideal_servers, results->steps[ahead].ideal_servers);
        results->server_hours += step->servers * REHEARSAL_STEP_S / 3600;
        results->ideal_server_hours += step->ideal_servers * REHEARSAL_STEP_S / 3600;
        broken += step->broken;
        played += options->players[index] * (1 - results->unmeetable);
    }
    results->contracts_held = played > 0 ? 1 - broken / played : 1;
}

static void play(rehearsal *run)
{
    const rehearsal_options *options = run->options;
    double first = options->players[0];
    for (uint32_t index = 0; options->style == STYLE_STATIC && index < options->steps; index++)
        first = fmax(first, options->players[index]);
    for (int count = 0; count < WARM_UP_STEPS; count++)
        take_step(run, first, true);
    for (uint32_t index = 0; index < options->steps; index++) {
        if (index && index == options->slow_from)
            slow_busiest_hoster(run);
        run->results->steps[index] = take_step(run, options->players[index], false);
    }
    add_up(options, run->results);
    json_t *described = steering_describe(run->steerer);
    json_unpack(described, "{s{sF}}", "microseconds", "mirror_player",
                &run->results->learnt_mirror_us);
    json_decref(described);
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
    *results = (rehearsal_results){.steps = g_new0(rehearsal_step, options->steps)};
    log_service *log = memory_log_create();
    run->options = options;
    run->results = results;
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
    for (uint32_t index = 0; index < run->crowd.cohorts.count; index++)
        results->unmeetable +=
            run->crowd.cohorts.items[index].regions ? 0 : run->crowd.cohorts.items[index].share;

    play(run);

    steering_destroy(run->steerer);
    director_destroy(run->director);
    run->servers.link->log->close(run->servers.link);
    fleet_release(&run->servers);
    free(run->crowd.cohorts.items);
    log->destroy(log);
    game_free(game);
    return true;
}
