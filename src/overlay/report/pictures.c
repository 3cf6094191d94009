#include "overlay/report/pictures.h"

#include <glib.h>

enum { TRUE_SQUARES = 64, MAP_SQUARES = 128, MAX_SPECKS = 4000, MAX_ROUTE_HOPS = 200 };

typedef ARRAY(point) points;

report *pictures_begin(const scenario *plan)
{
    static const char *const movement[] = {"standing still", "halting, exploring and travelling",
                                           "moving as recorded"};
    g_autofree char *subtitle = g_strdup_printf(
        "%u peers %s, %s churn, with %u shortcuts each in a world %.0f m across. %u routes were "
        "measured over %g s, with seed %" G_GINT64_FORMAT ".",
        plan->peers, movement[plan->mobility], plan->churn.online.shape > 0 ? "under" : "without",
        scenario_shortcuts(plan), scenario_world_size(plan), plan->routes, plan->seconds / 2.0,
        (gint64)plan->seed);
    return report_new("Overlay simulation", subtitle);
}

static report_map *add_map(report *page, const swarm *world, const char *title, const char *caption)
{
    return report_add_map(page, &(report_map_options){.title = title,
                                                      .caption = caption,
                                                      .width = world->world_size,
                                                      .height = world->world_size});
}

/* Takes the points. */
static void add_marks(report_map *map, const char *name, report_shape shape, points marked)
{
    report_map_add(map, &(report_marks){.name = name,
                                        .shape = shape,
                                        .count = marked.count,
                                        .xy = (const double *)marked.items});
    free(marked.items);
}

static void add_dot(report_map *map, const char *name, point place)
{
    report_map_add(map, &(report_marks){.name = name,
                                        .shape = REPORT_DOTS,
                                        .count = 1,
                                        .xy = (double[]){place.x, place.y}});
}

static void add_specks(report_map *map, const swarm *world)
{
    points places = {0};
    for (uint32_t index = 0; index < world->count && places.count < MAX_SPECKS; index++) {
        if (world->nodes[index].peer)
            *ARRAY_PUSH(places) = world->nodes[index].place;
    }
    add_marks(map, "peers", REPORT_SPECKS, places);
}

/* Both maps share one scale, so that they can be compared by eye. */
static void set_heat(report_map *map, uint32_t squares, const double *times_the_mean)
{
    report_map_set_heat(map, &(report_heat){.unit = "× the mean density",
                                            .columns = squares,
                                            .rows = squares,
                                            .values = times_the_mean,
                                            .low = 0.1,
                                            .high = 20,
                                            .logarithmic = true});
}

static void draw_true_density(report *page, const population *people)
{
    /* Each peer is spread over the squares around it, or the picture would be all noise. */
    static const double spread[] = {1.0 / 9, 2.0 / 9, 3.0 / 9, 2.0 / 9, 1.0 / 9};
    const swarm *world = &people->swarm;
    g_autofree double *density = g_new0(double, TRUE_SQUARES *TRUE_SQUARES);
    double weight = (double)TRUE_SQUARES * TRUE_SQUARES / people->online;
    for (const node *each = world->nodes; each < world->nodes + world->count; each++) {
        for (int square = 0; each->peer && square < 25; square++) {
            int column = (int)(each->place.x / world->world_size * TRUE_SQUARES) + square % 5 - 2;
            int row = (int)(each->place.y / world->world_size * TRUE_SQUARES) + square / 5 - 2;
            if (column >= 0 && column < TRUE_SQUARES && row >= 0 && row < TRUE_SQUARES)
                density[row * TRUE_SQUARES + column] +=
                    weight * spread[square % 5] * spread[square / 5];
        }
    }
    report_map *map =
        add_map(page, world, "The true density", "Where the peers are. No peer sees this.");
    set_heat(map, TRUE_SQUARES, density);
}

static void draw_peers_map(report *page, const population *people, const node *chosen)
{
    g_autofree double *density = g_new(double, MAP_SQUARES *MAP_SQUARES);
    int32_t side = SITE_SPAN / MAP_SQUARES;
    for (int square = 0; square < MAP_SQUARES * MAP_SQUARES; square++) {
        site centre = {square % MAP_SQUARES * side + side / 2,
                       square / MAP_SQUARES * side + side / 2};
        density[square] = density_map_at(&chosen->peer->gossip.map, centre) / people->online;
    }
    report_map *map = add_map(page, &people->swarm, "One peer's map",
                              "What it has pieced together from its neighbours and from gossip.");
    set_heat(map, MAP_SQUARES, density);
    add_dot(map, "the peer", chosen->place);
}

static void add_link(points *ends, const swarm *world, const node *from, const remote *to)
{
    const node *end = swarm_find(world, &to->card);
    if (end) {
        *ARRAY_PUSH(*ends) = from->place;
        *ARRAY_PUSH(*ends) = end->place;
    }
}

static void draw_links(report *page, const swarm *world, const node *chosen)
{
    const throng_overlay *peer = chosen->peer;
    points shortcuts = {0};
    for (uint32_t slot = 0; slot < peer->shortcuts.count; slot++)
        add_link(&shortcuts, world, chosen, &peer->shortcuts.slots[slot].remote);
    report_map *map = add_map(page, world, "Its shortcuts",
                              "One into each partition. The partitions widen with the hops that "
                              "the map says it would take to walk there.");
    add_specks(map, world);
    add_marks(map, "shortcuts", REPORT_SEGMENTS, shortcuts);
    add_dot(map, "the peer", chosen->place);
}

static points follow_route(const swarm *world, const node *from, site target, bool with_shortcuts)
{
    points path = {0};
    while (from && path.count <= MAX_ROUTE_HOPS) {
        *ARRAY_PUSH(path) = from->place;
        const card *next = routing_next_hop(from->peer, target, with_shortcuts);
        from = next ? swarm_find(world, next) : NULL;
    }
    return path;
}

static void draw_route(report *page, const swarm *world, const node *from, const node *to)
{
    points walk = follow_route(world, from, to->peer->site, false);
    points route = follow_route(world, from, to->peer->site, true);
    g_autofree char *caption = g_strdup_printf("Hops: %u with DONUT's shortcuts, and %u without.",
                                               route.count - 1, walk.count - 1);
    report_map *map = add_map(page, world, "A route", caption);
    add_specks(map, world);
    add_marks(map, "without shortcuts", REPORT_PATH, walk);
    add_marks(map, "shortcuts", REPORT_PATH, route);
    add_dot(map, "the peer", from->place);
}

void pictures_add_world(report *page, const population *world)
{
    rng random = random_stream(world->plan->seed, 4);
    const node *nodes = world->swarm.nodes;
    const node *chosen = &nodes[population_pick(world, &random)];
    /* A long route shows more, unless it happens to be one shortcut. */
    const node *far = chosen;
    for (int drawn = 0; drawn < 8; drawn++) {
        const node *other = &nodes[population_pick(world, &random)];
        if (!shortcuts_find(&chosen->peer->shortcuts, other->peer->id) &&
            site_distance_squared(other->peer->site, chosen->peer->site) >
                site_distance_squared(far->peer->site, chosen->peer->site))
            far = other;
    }
    report_add_heading(page, "The world under DONUT");
    draw_true_density(page, world);
    draw_peers_map(page, world, chosen);
    draw_links(page, &world->swarm, chosen);
    draw_route(page, &world->swarm, chosen, far);
}

void pictures_add_faults(report *page, const scenario *plan, const measures *result)
{
    g_autofree char *heading = g_strdup_printf("Loss, crashes and repair, with %s shortcuts",
                                               strategy_names[plan->strategy]);
    report_add_heading(page, heading);
    report_add_figure(page, "Datagrams lost", 100 * plan->loss, "%");
    report_add_figure(page, "Routes that arrived", 100 * result->delivered, "%");
    report_add_figure(page, "Peers that crashed at once", 100 * plan->crash, "%");
    if (plan->crash == 0)
        report_add_text(page, "No peers crashed, so nothing needed repair. Try --crash.");
    else if (result->repair_seconds < 0)
        report_add_text(page, "The survivors had not all found their neighbours when the "
                              "simulation gave up waiting.");
    else
        report_add_figure(page, "Until every survivor had its right neighbours",
                          result->repair_seconds, "s");
}

static void draw_bars(report *page, const char *title, const char *unit, const double *values,
                      uint32_t count)
{
    /* Without shortcuts a route is several times as long, which would flatten the other bars. */
    const char *names[STRATEGY_COUNT] = {0};
    memcpy(names, strategy_names + 1, (count - 1) * sizeof *names);
    g_autofree char *caption = g_strdup_printf("With no shortcuts: %.1f %s.", values[0], unit);
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){
                  .title = title, .caption = caption, .y_label = unit, .categories = names});
    report_chart_add(
        chart,
        &(report_series){.name = unit, .style = REPORT_BARS, .count = count - 1, .y = values + 1});
}

void pictures_add_comparison(report *page, const measures *results, uint32_t count)
{
    report_add_heading(page, "The strategies compared");
    const measures *donut = &results[STRATEGY_DONUT];
    if (count > STRATEGY_OPTIMAL) {
        const measures *optimal = &results[STRATEGY_OPTIMAL];
        report_add_figure(page, "DONUT's hops, against optimal",
                          round(1000 * donut->mean_hops / optimal->mean_hops) / 10, "%");
        report_add_figure(page, "DONUT's latency, against optimal",
                          round(1000 * donut->mean_latency_ms / optimal->mean_latency_ms) / 10,
                          "%");
    }
    report_add_figure(page, "DONUT's routes that arrived", 100 * donut->delivered, "%");
    report_add_figure(page, "Sent for the map, by each peer", round(10 * donut->map_bytes) / 10,
                      "bytes/s");
    double hops[STRATEGY_COUNT] = {0};
    double latencies_ms[STRATEGY_COUNT] = {0};
    for (uint32_t strategy = 0; strategy < count; strategy++) {
        hops[strategy] = results[strategy].mean_hops;
        latencies_ms[strategy] = results[strategy].mean_latency_ms;
    }
    draw_bars(page, "Mean hops", "hops", hops, count);
    draw_bars(page, "Mean latency", "ms", latencies_ms, count);
}
