#include "cli/world/hosting.h"

#include "base/error.h"
#include "server/game_build.h"

bool hosting_find_log(const char *url, redis_address *result, throng_error *error)
{
    url = url ? url : getenv("THRONG_LOG");
    if (!url)
        return error_set(error, THRONG_INVALID,
                         "--log is missing; give one like redis://127.0.0.1:6379");
    g_setenv("THRONG_LOG", url, TRUE); /* For the processes that it starts. */
    return redis_address_parse(getenv("THRONG_LOG"), result, error) &&
           redis_log_check(result, error);
}

bool hosting_load_world(const char *world, const world_flags *flags, host_options *options,
                        throng_error *error)
{
    if (flags->shards < 1 || flags->shards > 4096)
        return error_set(error, THRONG_INVALID, "--shards is %d; use 1 to 4096", flags->shards);
    g_autofree char *folder = world ? game_find_folder(world) : game_bundled_folder(DEFAULT_WORLD);
    if (!folder)
        return error_set(error, THRONG_FAILED,
                         "the example is missing beside the program; build it again");
    if (!game_build(folder, error))
        return false;
    options->director = true;
    options->zones = flags->shards;
    options->seed = flags->seed;
    options->data_folder = flags->data ? flags->data : DEFAULT_DATA;
    options->store_url = flags->store ? flags->store : getenv("THRONG_STORE");
    options->settings = flags->settings ? g_strjoinv("\n", flags->settings) : g_strdup("");
    if (strlen(options->settings) >= sizeof((layout){0}).settings)
        return error_set(error, THRONG_INVALID,
                         "--set takes %zu bytes in all; put the rest in world.yaml",
                         sizeof((layout){0}).settings - 1);
    options->game = game_load(folder, options->settings, error);
    return options->game && keys_load(options->data_folder, true, &options->keys, error) &&
           (!flags->from_save || !options->redis.port || redis_log_forget(&options->redis, error));
}

void hosting_release_world(world_flags *flags, host_options *options)
{
    game_free((loaded_game *)options->game);
    g_free((char *)options->settings);
    g_free(flags->data);
    g_free(flags->store);
    g_strfreev(flags->settings);
}

int hosting_run(const host_options *options)
{
    throng_error error;
    throng_host *host = host_open(options, &error);
    if (!host)
        return command_fail(&error);
    if (host_http_address(host).version) {
        g_autofree char *url = host_url(host);
        g_print("%s\n", url);
    }
    host_start(host);
    while (!serving_is_interrupted(100) && !host_has_failed(host))
        continue;
    return host_close(host, &error) ? EXIT_SUCCESS : command_fail(&error);
}
