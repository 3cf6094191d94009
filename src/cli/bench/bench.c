#include "cli/bench/bench.h"

#include "cli/commands.h"

loaded_game *bench_load_game(double side, const char *settings, throng_error *error)
{
    g_autofree char *all = g_strdup_printf("bounds=[0, 0, %f, %f]\n%s", side, side, settings);
    return game_load_bundled("views", all, error);
}

void bench_join(test_stand *stand, uint32_t players, bool blind)
{
    const throng_client_options options = {sizeof options, blind};
    for (uint32_t number = 0; number < players; number++) {
        g_autofree char *account = g_strdup_printf("%u", number);
        stand_join(stand, account, &options);
    }
    stand_run_ticks(stand, 25);
}

int bench_command(int argc, char **argv)
{
    static const command commands[] = {
        {"views", "What a mirror spends on keeping many players up to date", bench_views},
        {"cluster", "How shards scale, and what failures and changes cost players", bench_cluster},
        {"catalog", "How fast and how well the puzzle service deals", bench_catalog},
        {"steering", "How well the director keeps contracts, and on how many servers",
         bench_steering},
        {0},
    };
    return command_dispatch("throng bench", commands, argc, argv);
}
