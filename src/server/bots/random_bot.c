#include "server/bots/bots.h"

#include "base/random.h"

#include <glib.h>

static void fill(throng_value value, rng *random)
{
    const char *class = throng_value_class(value, "");
    if (strcmp(class, "struct") == 0) {
        for (uint32_t index = 0; index < throng_value_count(value, ""); index++) {
            char path[12];
            g_snprintf(path, sizeof path, "%u", index);
            fill(throng_value_at(value, path), random);
        }
    } else if (strcmp(class, "vector") == 0) {
        throng_value_set_number(value, "x", random_between(random, -1, 1));
        throng_value_set_number(value, "y", random_between(random, -1, 1));
    } else if (strcmp(class, "text") == 0) {
        throng_value_set_text(value, "", "hello");
    } else {
        throng_value_set_number(value, "",
                                strcmp(class, "number") == 0 ? random_between(random, -4, 4)
                                                             : random_chance(random, 0.5));
    }
}

/* Each tick it sends the first input, which is usually the one that moves, with values that it
   keeps for a second. Now and then it sends another. */
static void think(throng_client *client, void *memory, uint32_t number, uint64_t seed)
{
    (void)number;
    uint32_t ticks = ++*(uint32_t *)memory;
    rng random = random_stream(seed, ticks / 25);
    uint32_t kinds = 0;
    while (ticks % 100 == 0 && throng_client_input_at(client, kinds))
        kinds++;
    const char *type = throng_client_input_at(client, random_below(&random, kinds));
    if (!type)
        return;
    fill(throng_client_begin_input(client, type), &random);
    throng_client_send_input(client);
}

const throng_bot random_bot = {sizeof(throng_bot), sizeof(uint32_t), think};
