#include "bench/crowd.h"

#include <glib.h>

loaded_game *bench_load_game(double side, const char *settings, throng_error *error)
{
    g_autofree char *all = g_strdup_printf("bounds=[0, 0, %f, %f]\n%s", side, side, settings);
    return game_load_bundled("views", all, error);
}

void bench_join(test_stand *stand, uint32_t players, uint32_t decoders)
{
    for (uint32_t number = 0; number < players; number++) {
        const throng_client_options options = {.size = sizeof options, .blind = number >= decoders};
        g_autofree char *account = g_strdup_printf("%u", number);
        stand_join(stand, account, &options);
    }
    stand_run_ticks(stand, 25);
}
