#include "base/error.h"
#include "cli/commands.h"
#include "cli/world/hosting.h"

/* Opening a store that is not there would make one. */
static bool check_data(const host_options *options, throng_error *error)
{
    g_autofree char *path = g_build_filename(options->data_folder, "world.db", NULL);
    return options->store_url || g_file_test(path, G_FILE_TEST_EXISTS) ||
           error_set(
               error, THRONG_INVALID,
               "there is no %s; start the director first, and give this its --data or --store",
               path);
}

int keeper_command(int argc, char **argv)
{
    g_autofree char *log = NULL;
    g_autofree char *data = NULL;
    g_autofree char *url = NULL;
    const GOptionEntry flags[] = {
        {"log", 0, 0, G_OPTION_ARG_STRING, &log, "The world's Redis (or set THRONG_LOG)", "URL"},
        {"store", 0, 0, G_OPTION_ARG_STRING, &url,
         "The director's PostgreSQL (or set THRONG_STORE)", "URL"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data,
         "Or its data folder, on the same machine (" DEFAULT_DATA ")", "DIR"},
        {0},
    };
    const command_usage usage = {
        "throng keeper", NULL,
        "Saves a share of a large world, and looks up a share of its joins, in place of the "
        "director.",
        "throng keeper --log redis://127.0.0.1:6379 --store postgres://db/throng"};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    serving_prepare();
    host_options options = {.keeper = true,
                            .data_folder = data ? data : DEFAULT_DATA,
                            .store_url = url ? url : getenv("THRONG_STORE")};
    throng_error error;
    if (!hosting_find_log(log, &options.redis, &error) || !check_data(&options, &error))
        return command_fail(&error);
    return hosting_run(&options);
}
