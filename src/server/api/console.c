/* The console's page, and the admin routes that show steering. */
#include "server/api/parts.h"

extern const char console_page[], console_script[], console_css[], report_chart_library[];

enum { MOST_CROWD = 5000, LONGEST_CROWD_S = 3600 };

const http_route console_routes[] = {
    ROUTE_FILE("", ACCESS_ANYONE, "index.html", console_page),
    ROUTE_FILE("/", ACCESS_ANYONE, "index.html", console_page),
    ROUTE_FILE("/main.js", ACCESS_ANYONE, "main.js", console_script),
    ROUTE_FILE("/chart.js", ACCESS_ANYONE, "chart.js", report_chart_library),
    ROUTE_FILE("/style.css", ACCESS_ANYONE, "style.css", console_css),
    {0},
};

static http_response describe(const http_call *call)
{
    const throng_host *host = call->context;
    const char *puzzles = game_service_url(host->game, "puzzles");
    json_t *described = steering_describe(host->director->steering->role);
    json_object_set_new(described, "areas", areas_describe(host));
    json_object_set_new(described, "takes_guests", json_boolean(host->game->guests));
    json_object_set_new(described, "has_puzzles", json_boolean(puzzles && *puzzles == '/'));
    return http_json(200, described);
}

static http_response add_online(keeper_job *job)
{
    buffer hashes = {0};
    keeper_list_online(job->keeper, &hashes);
    g_autofree char *text = g_base64_encode(hashes.items, hashes.count);
    free(hashes.items);
    json_object_set_new(job->asked, "online", json_string(text));
    return http_json(200, json_incref(job->asked));
}

static http_response offer(const http_call *call)
{
    const director_host *director = director_of(call);
    world_offer own;
    scheduler_offer(director->steering->role, &own);
    return keeper_thread_ask(director->keeper, call->request,
                             (keeper_job){.work = add_online, .asked = offer_to_json(&own)});
}

static http_response send_crowd(const http_call *call)
{
    const throng_host *host = call->context;
    int bots = -1;
    double seconds = 60;
    if (json_unpack(call->body, "{si s?F}", "bots", &bots, "seconds", &seconds) || bots < 0 ||
        bots > MOST_CROWD || seconds <= 0 || seconds > LONGEST_CROWD_S)
        return http_error(400, "give from 0 to %d bots, for up to %d seconds", MOST_CROWD,
                          LONGEST_CROWD_S);
    if (!host->game->guests)
        return http_error(400, "bots are guests, and this world takes none");
    throng_error error;
    if (!steering_host_send_crowd(host->director->steering, bots, seconds, &error))
        return http_error(503, "%s", error.message);
    return http_json(200, json_pack("{si sf}", "bots", bots, "seconds", seconds));
}

const http_route steering_routes[] = {
    {"GET", "/steering", ACCESS_ADMIN, describe},
    {"GET", "/boxes", ACCESS_ADMIN, areas_respond_with_boxes},
    {"GET", "/offer", ACCESS_ADMIN, offer},
    {"POST", "/crowd", ACCESS_ADMIN, send_crowd},
    {0},
};
