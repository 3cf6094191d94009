/* The report on one zone: where frustration arises, a run to watch, and how many players fit. */
#include "content/quest/report/report.h"

enum { HEAT_CELLS = 64, MOST_FRAMES = 360, MOST_DRAWN = 200, MOST_WATCHED_TRIALS = 10 };

typedef ARRAY(double) points;

/* Watches trials, and draws what it sees. */
typedef struct observer {
    const throng_quest_zone *zone;
    throng_vec3 min, max;
    double cell;
    uint32_t columns, rows;
    double heat[HEAT_CELLS * HEAT_CELLS];
    double searching[THRONG_QUEST_MAX_QUESTS], hunting[THRONG_QUEST_MAX_QUESTS]; /* Seconds. */
    report_map *film;                                                            /* Or NULL. */
} observer;

static void frame_zone(observer *view)
{
    const throng_quest_zone *zone = view->zone;
    view->min = zone->hubs[0].is.at;
    view->max = zone->hubs[0].is.at;
    for (uint32_t index = 0; index < zone->hub_count + zone->region_count; index++) {
        bool hub = index < zone->hub_count;
        throng_vec3 min =
            hub ? zone->hubs[index].is.at : zone->regions[index - zone->hub_count].min;
        throng_vec3 max = hub ? min : zone->regions[index - zone->hub_count].max;
        view->min = (throng_vec3){MIN(view->min.x, min.x), MIN(view->min.y, min.y)};
        view->max = (throng_vec3){MAX(view->max.x, max.x), MAX(view->max.y, max.y)};
    }
    throng_vec3 size = throng_vec3_sub(view->max, view->min);
    view->cell = fmax(fmaxf(size.x, size.y), 30) / (HEAT_CELLS - 6);
    view->columns = (uint32_t)ceil(size.x / view->cell) + 4;
    view->rows = (uint32_t)ceil(size.y / view->cell) + 5;
    view->min.x -= 2 * view->cell;
    view->max.y += 2 * view->cell;
}

/* A zone's y grows to the south, and a map's to the north. */
static throng_vec3 on_map(const observer *view, throng_vec3 at)
{
    return (throng_vec3){at.x - view->min.x, view->max.y - at.y};
}

static void add_point(const observer *view, points *list, throng_vec3 at)
{
    *ARRAY_PUSH(*list) = round(10 * (double)on_map(view, at).x) / 10;
    *ARRAY_PUSH(*list) = round(10 * (double)on_map(view, at).y) / 10;
}

/* Frees the list. */
static void add_marks(report_map *map, const char *name, report_shape shape, points *list)
{
    report_map_add(
        map,
        &(report_marks){.name = name, .shape = shape, .count = list->count / 2, .xy = list->items});
    free(list->items);
}

static void add_label(report_map *map, const observer *view, const char *name, throng_vec3 at)
{
    points under = {0};
    add_point(view, &under, at);
    add_marks(map, name, REPORT_LABEL, &under);
}

static report_map *add_map(report *page, const observer *view, const char *title,
                           const char *caption)
{
    report_map *map =
        report_add_map(page, &(report_map_options){.title = title,
                                                   .caption = caption,
                                                   .width = view->columns * view->cell,
                                                   .height = view->rows * view->cell,
                                                   .frames_per_second = 8});
    points hubs = {0};
    for (uint32_t hub = 0; hub < view->zone->hub_count; hub++) {
        add_point(view, &hubs, view->zone->hubs[hub].is.at);
        add_label(map, view, view->zone->hubs[hub].is.name, view->zone->hubs[hub].is.at);
    }
    add_marks(map, "hub", REPORT_DOTS, &hubs);
    for (uint32_t index = 0; index < view->zone->region_count; index++) {
        const zone_region *region = &view->zone->regions[index];
        add_label(map, view, region->name,
                  (throng_vec3){(region->min.x + region->max.x) / 2, region->min.y});
    }
    return map;
}

/* Outlines the sites: all of them, or with a board those whose camp is in this state. */
static void add_sites(report_map *map, const observer *view, const char *name,
                      const throng_quest_board *board, uint32_t state)
{
    points corners = {0};
    throng_vec3 inset = {view->cell / 6, view->cell / 6};
    for (uint32_t site = 0; site < view->zone->site_count; site++) {
        if (board && board->camps[site].state != state)
            continue;
        add_point(view, &corners, throng_vec3_add(view->zone->sites[site].is.min, inset));
        add_point(view, &corners, throng_vec3_sub(view->zone->sites[site].is.max, inset));
    }
    add_marks(map, name, REPORT_BOXES, &corners);
}

static void add_frame(const observer *view, const quest_run *run)
{
    char label[16];
    g_snprintf(label, sizeof label, "%u:%02u", run->now / 60, run->now % 60);
    report_map_begin_frame(view->film, label);
    add_sites(view->film, view, "open camp", &run->board, THRONG_QUEST_OPEN);
    if (quest_model_adapts(view->zone->model))
        add_sites(view->film, view, "closed camp", &run->board, THRONG_QUEST_CLOSED);

    points mobs = {0};
    for (uint32_t site = 0; site < view->zone->site_count; site++) {
        const quest_herd *herd = &run->herds[site];
        for (uint32_t mob = 0; mob < MIN(herd->mobs.count, 2 * MOST_DRAWN / view->zone->site_count);
             mob++)
            add_point(view, &mobs, herd->mobs.items[mob].at);
    }
    add_marks(view->film, "free mob", REPORT_SPECKS, &mobs);

    points players[2] = {0};
    uint32_t stride = (run->condition->players - 1) / MOST_DRAWN + 1;
    for (uint32_t index = 0; index < run->player_count; index += stride) {
        const quest_player *player = &run->players[index];
        add_point(view, &players[player->activity == ACTIVITY_SEARCHING],
                  quest_player_position(player));
    }
    add_marks(view->film, "player", REPORT_DOTS, &players[0]);
    add_marks(view->film, "frustrated player", REPORT_DOTS, &players[1]);
}

static void watch(void *context, const quest_run *run)
{
    observer *view = context;
    for (const quest_player *player = run->players; player < run->players + run->player_count;
         player++) {
        if (player->activity != ACTIVITY_SEARCHING && player->activity != ACTIVITY_FIGHTING)
            continue;
        uint32_t quest = player->log.tasks[player->task].quest;
        view->hunting[quest]++;
        if (player->activity == ACTIVITY_FIGHTING)
            continue;
        view->searching[quest]++;
        throng_vec3 at = on_map(view, player->body.at);
        uint32_t column = CLAMP(at.x / view->cell, 0, view->columns - 1);
        uint32_t row = CLAMP(at.y / view->cell, 0, view->rows - 1);
        view->heat[row * view->columns + column]++;
    }
    uint32_t interval = (run->condition->minutes * 60 - 1) / MOST_FRAMES + 1;
    if (view->film && run->now % interval == 0)
        add_frame(view, run);
}

static json_t *describe_quests(const observer *view, uint32_t trials)
{
    const throng_quest_zone *zone = view->zone;
    double total = 0;
    for (uint32_t index = 0; index < zone->quest_count; index++)
        total += view->searching[index];
    json_t *rows = json_array();
    for (uint32_t index = 0; index < zone->quest_count; index++) {
        const zone_quest *quest = &zone->quests[index];
        if (!quest->is.count)
            continue;
        double searching = view->searching[index];
        json_array_append_new(rows,
                              json_pack("{ss ss ss sf so so}", "quest", quest->is.name, "hub",
                                        zone->hubs[quest->is.hub].is.name, "written_for",
                                        zone->regions[quest->region].name, "minutes_searching",
                                        round(searching / 60 / trials), "percent_of_its_hunting",
                                        quest_number(round(100 * searching / view->hunting[index])),
                                        "percent_of_all_frustration",
                                        quest_number(round(100 * searching / total))));
    }
    return rows;
}

static void add_places(report *page, const quest_condition *condition)
{
    g_autofree observer *view = g_new0(observer, 1);
    view->zone = condition->zone;
    frame_zone(view);
    report_add_heading(page, "Where frustration arises");
    report_map *heat = add_map(page, view, "Time spent with no mob in sight",
                               "Summed over the players of a trial. North is up.");
    add_sites(heat, view, "site", NULL, 0);
    view->film = add_map(page, view, "The first trial",
                         condition->players > MOST_DRAWN ? "It shows a sample of the players."
                                                         : "A defeated camp leaves a bare site.");
    add_sites(view->film, view, "site", NULL, 0);
    uint32_t trials = MIN(condition->trials, MOST_WATCHED_TRIALS);
    for (uint32_t trial = 0; trial < trials; trial++) {
        quest_run_trial(condition, trial, watch, view);
        view->film = NULL;
    }
    for (size_t cell = 0; cell < COUNT_OF(view->heat); cell++)
        view->heat[cell] /= trials;
    report_map_set_heat(heat, &(report_heat){.unit = "seconds",
                                             .columns = view->columns,
                                             .rows = view->rows,
                                             .values = view->heat});
    report_add_table(page, "By quest, in a trial", describe_quests(view, trials));
}

static void add_comparison(report *page, const zone_findings *found, const quest_workers *workers)
{
    enum { STEPS = 8 };
    uint32_t most = found->condition.players;
    for (quest_model model = 0; model < MODEL_COUNT; model++)
        most = MAX(most, found->capacity[model] * 5 / 4);
    double players[STEPS];
    quest_condition conditions[MODEL_COUNT * STEPS];
    quest_result results[MODEL_COUNT * STEPS];
    for (uint32_t index = 0; index < COUNT_OF(conditions); index++) {
        conditions[index] = found->condition;
        conditions[index].zone = found->by_model[index / STEPS];
        conditions[index].players = (most * (index % STEPS + 1) + STEPS - 1) / STEPS;
        players[index % STEPS] = conditions[index].players;
    }
    quest_experiment(conditions, COUNT_OF(conditions), workers, results);

    static const char *const titles[] = {"Frustration", "Completeness", "Time to completion",
                                         "Players who finish"};
    for (quest_measure measure = 0; measure < COUNT_OF(titles); measure++) {
        report_chart *chart = quest_add_chart(page, titles[measure], NULL, measure);
        for (quest_model model = 0; model < MODEL_COUNT; model++)
            quest_draw_curve(chart, quest_model_names[model], players, &results[model * STEPS],
                             STEPS, measure);
        if (measure == MEASURE_FRUSTRATION)
            report_chart_add(
                chart, &(report_series){.name = "limit",
                                        .style = REPORT_DASHED,
                                        .count = 2,
                                        .x = (double[]){players[0], most},
                                        .y = (double[]){100 * found->limit, 100 * found->limit}});
    }
}

static const char *unit_of_capacity(const zone_findings *found, quest_model model)
{
    return found->capacity[model] == found->most_players ? "players or more" : "players";
}

report *quest_zone_page(const zone_findings *found, const quest_workers *workers)
{
    const quest_condition *condition = &found->condition;
    const quest_estimate *measured = found->result.of;
    g_autofree char *subtitle = g_strdup_printf(
        "%u players under the %s model: %u trials of %u minutes", condition->players,
        quest_model_names[condition->zone->model], condition->trials, condition->minutes);
    report *page = report_new(condition->zone->name, subtitle);
    report_add_figure(page, "Frustration", 100 * measured[MEASURE_FRUSTRATION].mean, "%");
    report_add_figure(page, "Completeness", 100 * measured[MEASURE_COMPLETENESS].mean, "%");
    report_add_figure(page, "Time to completion", round(measured[MEASURE_SECONDS].mean), "s");
    report_add_figure(page, "Finished in a trial", measured[MEASURE_FINISHED].mean, "players");
    report_add_figure(page, "Defeated in a trial", measured[MEASURE_DEFEATED].mean, "camps");

    report_add_heading(page, "What would help");
    report_add_table(page, "The same crowd, with one rule halved or doubled", found->remedies);

    g_autofree char *heading =
        g_strdup_printf("The largest population under %g%% frustration", 100 * found->limit);
    report_add_heading(page, heading);
    for (quest_model model = 0; model < MODEL_COUNT; model++)
        report_add_figure(page, quest_model_names[model], found->capacity[model],
                          unit_of_capacity(found, model));
    add_comparison(page, found, workers);
    add_places(page, condition);
    report_add_heading(page, "Rules");
    report_add_table(page, NULL, quest_describe_rules(condition->zone->rules));
    return page;
}
