/* What an operator tells steering, and its log of actions. */
#include "cli/world/admin.h"

#include "cli/forecast/forecast.h"
#include "cli/output.h"

#include <math.h>

/* Three weeks at this step fit in one request. */
enum { SEED_STEP_S = 300, SEED_S = 21 * 86400 };

int admin_actions_command(int argc, char **argv)
{
    const command_usage usage = {.path = "throng admin actions",
                                 .summary = "Lists what steering and operators have done, and why.",
                                 .example = "throng admin actions"};
    g_auto(admin_call) call = {0};
    const GOptionEntry flags[] = {ADMIN_FLAGS(call), {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    json_auto_t *all = admin_ask(&call, "steering", NULL, &error);
    if (!all)
        return command_fail(&error);
    output_result(json_pack("{sO* sO*}", "holds", json_object_get(all, "holds"), "actions",
                            json_object_get(all, "actions")),
                  call.as_json);
    return EXIT_SUCCESS;
}

static bool read_place(const char *text, json_t *body)
{
    char *end;
    double x = g_ascii_strtod(text, &end);
    const char *second = end > text && *end == ',' ? end + 1 : "";
    double y = g_ascii_strtod(second, &end);
    if (end == second || *end || !isfinite(x + y)) {
        command_reject("--at is '%s'; give a place as X,Y", text);
        return false;
    }
    json_object_update_new(body, json_pack("{sf sf}", "x", x, "y", y));
    return true;
}

int admin_announce_command(int argc, char **argv)
{
    g_auto(admin_call) call = {0};
    int players = 0;
    double radius = 0;
    g_autofree char *from = NULL;
    g_autofree char *until = NULL;
    g_autofree char *place = NULL;
    g_autofree char *region = NULL;
    const GOptionEntry flags[] = {
        {"players", 0, 0, G_OPTION_ARG_INT, &players, "How many more than usual", "N"},
        {"start", 0, 0, G_OPTION_ARG_STRING, &from, "When they come (now)", "DATE"},
        {"until", 0, 0, G_OPTION_ARG_STRING, &until, "When they go (an hour later)", "DATE"},
        {"at", 0, 0, G_OPTION_ARG_STRING, &place, "Where they gather (anywhere)", "X,Y"},
        {"radius", 0, 0, G_OPTION_ARG_DOUBLE, &radius, "Of that place (view_radius)", "R"},
        {"region", 0, 0, G_OPTION_ARG_STRING, &region, "Where they play from (all)", "NAME"},
        ADMIN_FLAGS(call),
        AUTHOR_FLAG(call),
        {0},
    };
    const command_usage usage = {
        .path = "throng admin announce",
        .arguments = "NAME",
        .summary = "Tells steering of a crowd to come, so that its servers and zones are ready.",
        .example = "throng admin announce siege --players 20000 --at 400,120 --start "
                   "2027-03-06T20:00:00Z",
        .min_arguments = 1,
        .max_arguments = 1};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--players", players, 1, 1e9) ||
        !command_check_range("--radius", radius, 0, 1e9))
        return EXIT_USAGE;
    g_autofree char *name = g_utf8_make_valid(argv[1], -1);
    json_auto_t *body = json_pack("{ss si ss* ss* ss* so*}", "name", name, "players", players,
                                  "from", from, "until", until, "region", region, "radius",
                                  radius > 0 ? json_real(radius) : NULL);
    if (place && !read_place(place, body))
        return EXIT_USAGE;
    return admin_finish(&call, "announce", json_incref(body));
}

int admin_cancel_command(int argc, char **argv)
{
    const command_usage usage = {.path = "throng admin cancel",
                                 .arguments = "NAME",
                                 .summary = "Calls off an announced event or a reservation.",
                                 .example = "throng admin cancel siege",
                                 .min_arguments = 1,
                                 .max_arguments = 1};
    g_auto(admin_call) call = {0};
    const GOptionEntry flags[] = {ADMIN_FLAGS(call), AUTHOR_FLAG(call), {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    g_autofree char *name = g_utf8_make_valid(argv[1], -1);
    return admin_finish(&call, "cancel", json_pack("{ss}", "name", name));
}

/* Its last three weeks, as means where its steps are finer than a request has room for. */
static json_t *describe_history(const series *counts)
{
    size_t width = (size_t)ceil(SEED_STEP_S / counts->step_s);
    size_t samples =
        MIN(counts->steps / width, (size_t)ceil(SEED_S / (counts->step_s * (double)width)));
    size_t first = counts->steps - samples * width;
    json_t *players = json_array();
    for (size_t from = first; from < counts->steps; from += width) {
        double sum = 0;
        double observed = 0;
        for (size_t step = from; step < from + width; step++) {
            sum += isnan(counts->values[step]) ? 0 : counts->values[step];
            observed += !isnan(counts->values[step]);
        }
        json_array_append_new(players,
                              observed ? json_integer(llround(sum / observed)) : json_null());
    }
    double start_s = counts->start_s + ((double)first + (double)(width - 1) / 2) * counts->step_s;
    return json_pack("{ss sf so}", "start", timestamp_format(start_s).text, "step_seconds",
                     (double)width * counts->step_s, "players", players);
}

int admin_seed_command(int argc, char **argv)
{
    g_autofree char *region = NULL;
    g_auto(admin_call) call = {0};
    const GOptionEntry flags[] = {
        {"region", 0, 0, G_OPTION_ARG_STRING, &region, "Whose history it is (all)", "NAME"},
        ADMIN_FLAGS(call),
        AUTHOR_FLAG(call),
        {0},
    };
    const command_usage usage = {
        .path = "throng admin seed",
        .arguments = "FILE",
        .summary = "Gives steering a history of player counts to learn the crowd's rhythm from.",
        .example = "throng admin seed players.csv --region eu",
        .min_arguments = 1,
        .max_arguments = 1};
    g_auto(forecast_call) input = {.only_reads = true};
    if (!forecast_parse(&input, &usage, flags, argc, argv))
        return EXIT_USAGE;
    throng_error error;
    if (!forecast_begin(&input, NULL, 0, &error) || !forecast_need_one(&input, &error))
        return command_fail(&error);
    json_t *body = describe_history(input.histories.items);
    if (region)
        json_object_set_new(body, "region", json_string(region));
    return admin_finish(&call, "seed", body);
}
