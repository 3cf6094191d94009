#include "cli/world/hosting.h"

#include "base/error.h"
#include "content/catalog/service/service.h"
#include "server/api/api.h"
#include "server/data/account_gate.h"
#include "server/data/world_data.h"
#include "server/first_release.h"
#include "server/local/game_build.h"
#include "server/release/check.h"

bool hosting_find_log(const char *url, redis_address *result, throng_error *error)
{
    url = url ? url : getenv("THRONG_LOG");
    if (!url)
        return error_set(error, THRONG_INVALID,
                         "--log is missing; give one like redis://127.0.0.1:6379");
    if (!redis_address_parse(url, result, error) || !redis_log_find_members(result, error))
        return false;
    g_autofree char *full_url = redis_address_format(result);
    g_setenv("THRONG_LOG", full_url, TRUE); /* For the processes that it starts. */
    return true;
}

/* Whether world.yaml names a service whose URL is a route of the world's own under `prefix`. */
static bool asks_for(const loaded_game *game, const char *prefix)
{
    const yaml_value *const sources[] = {game->file, game->overrides};
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        const yaml_value *services = yaml_find(sources[source], "services");
        for (uint32_t index = 0; services && index < services->count; index++) {
            if (g_str_has_prefix(game_service_url(game, services->items[index]->key), prefix))
                return true;
        }
    }
    return false;
}

static puzzle_service *mount_puzzles(const host_options *options, account_gate *gate,
                                     http_router *router)
{
    const loaded_game *game = options->game;
    puzzle_service_options puzzles = {
        .catalog = {options->data_folder, options->store_url, .seed = options->seed},
        .guests_per_second = game->guests ? game->joins_per_second : 0,
        .workers = 1,
        .gate = {account_gate_judge, gate}};
    memcpy(puzzles.signing_key, options->keys.signing, sizeof puzzles.signing_key);
    puzzle_service *service = puzzle_service_open(&puzzles, NULL);
    puzzle_service_mount(service, router);
    return service;
}

void hosting_mount(void *context, throng_host *host, http_router *router)
{
    api_mount(host, router);
    if (host->director && asks_for(host->options.game, "/v1/puzzles/")) {
        world_flags *flags = context;
        const host_options *options = &host->options;
        flags->gate =
            account_gate_open(options->game->name, options->data_folder, options->store_url);
        flags->puzzles = mount_puzzles(options, flags->gate, router);
        host->options.other_records =
            (other_records){"puzzles", flags->puzzles, puzzle_service_export, puzzle_service_erase};
    }
    api_mount_map(host, router);
    api_mount_page(host, router);
}

char *hosting_find_folder(const char *world)
{
    return world ? game_find_folder(world) : game_bundled_folder(DEFAULT_WORLD);
}

static bool open_data(const world_flags *flags, host_options *options, throng_error *error)
{
    const data_options wanted = {.game = flags->game,
                                 .folder = options->data_folder,
                                 .store_url = options->store_url,
                                 .log = options->redis.port ? &options->redis : NULL,
                                 .may_stand_by = flags->may_stand_by,
                                 .from_save = flags->from_save,
                                 .new_keys = flags->new_keys};
    options->data = world_data_open(&wanted, error);
    if (options->data)
        options->keys = options->data->keys;
    return options->data != NULL;
}

bool hosting_load_world(const char *world, world_flags *flags, host_options *options,
                        throng_error *error)
{
    if (flags->shards < 1 || flags->shards > 4096)
        return error_set(error, THRONG_INVALID, "--shards is %d; use 1 to 4096", flags->shards);
    g_autofree char *folder = hosting_find_folder(world);
    if (!folder)
        return error_set(error, THRONG_FAILED,
                         "the example is missing beside the program; build it again");
    if (!game_build(folder, error))
        return false;
    options->director = true;
    options->mount = hosting_mount;
    options->mount_context = flags;
    options->zones = flags->shards;
    options->seed = flags->seed;
    options->data_folder = flags->data ? flags->data : DEFAULT_DATA;
    options->store_url = flags->store ? flags->store : getenv("THRONG_STORE");
    options->settings = flags->settings ? g_strjoinv("\n", flags->settings) : g_strdup("");
    if (strlen(options->settings) >= sizeof((layout){0}).settings)
        return error_set(error, THRONG_INVALID,
                         "--set takes %zu bytes in all; put the rest in world.yaml",
                         sizeof((layout){0}).settings - 1);
    flags->game = game_load_checked(folder, options->settings, error);
    return flags->game && open_data(flags, options, error) &&
           first_release_choose(flags->game, options, error);
}

void hosting_release_world(world_flags *flags, host_options *options)
{
    puzzle_service_close(flags->puzzles);
    account_gate_close(flags->gate);
    world_data_close(options->data);
    game_free(options->game);
    game_free(flags->game);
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
    if (host->http_address.version) {
        g_autofree char *url = host_url(host);
        g_print("%s\n", url);
    }
    host_start(host);
    while (!serving_is_interrupted(100) && !host->has_failed)
        continue;
    return host_close(host, &error) ? EXIT_SUCCESS : command_fail(&error);
}
