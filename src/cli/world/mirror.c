#include "cli/commands.h"
#include "cli/world/front.h"
#include "cli/world/hosting.h"
#include "cli/world/link_flags.h"
#include "cluster/steering/policy.h"

int mirror_command(int argc, char **argv)
{
    g_autofree char *log = NULL;
    g_autofree char *key_file = NULL;
    g_autofree char *data = NULL;
    g_autofree char *http = NULL;
    g_autofree char *udp = NULL;
    link_flags link = {0};
    g_autofree char *region = NULL;
    int tag = 0;
    front_flags front = {0};
    link_faults each_way;
    const GOptionEntry flags[] = {
        {"log", 0, 0, G_OPTION_ARG_STRING, &log, "The world's Redis (or set THRONG_LOG)", "URL"},
        {"cluster-key-file", 0, 0, G_OPTION_ARG_FILENAME, &key_file,
         "Holds the cluster key (keys.json in --data; or set " CLUSTER_KEY_VARIABLE ")", "FILE"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data, "Where it keeps releases (" DEFAULT_DATA ")",
         "DIR"},
        {"http", 0, 0, G_OPTION_ARG_STRING, &http,
         "For joins and browsers (a free port on 127.0.0.1)", "ADDR:PORT"},
        {"udp", 0, 0, G_OPTION_ARG_STRING, &udp, "For other clients (a free port on 127.0.0.1)",
         "ADDR:PORT"},
        {"region", 0, 0, G_OPTION_ARG_STRING, &region,
         "Where it is, for players' pings (" DEFAULT_REGION ")", "NAME"},
        TAG_FLAG(tag),
        FRONT_FLAGS(front),
        LINK_FLAGS(link),
        {0},
    };
    const command_usage usage = {
        "throng mirror", NULL, "Serves players. It fetches the game from the director.",
        "throng mirror --log redis://127.0.0.1:6379 --http 127.0.0.1:7780 --udp 127.0.0.1:7780"};
    if (!command_parse(&usage, flags, &argc, &argv) || !link_flags_read(&link, &each_way))
        return EXIT_USAGE;
    if (region && !policy_is_name(region))
        return command_reject("--region is '%s'; use up to %d letters, digits and dashes", region,
                              MAX_REGION_BYTES);
    serving_prepare();
    host_options options = {.mirror = true,
                            .mount = hosting_mount,
                            .data_folder = data ? data : DEFAULT_DATA,
                            .simulated = each_way,
                            .tag = tag,
                            .region = region};
    throng_error error;
    bool ok = serving_parse_address("--http", http, "127.0.0.1:0", &options.http, &error) &&
              serving_parse_address("--udp", udp, "127.0.0.1:0", &options.udp, &error) &&
              front_flags_read(&front, &options, &error) &&
              hosting_find_log(log, &options.redis, &error) &&
              keys_find_cluster_key(key_file, options.data_folder, &options.keys, &error);
    int status = ok ? hosting_run(&options) : command_fail(&error);
    front_flags_release(&front);
    return status;
}
