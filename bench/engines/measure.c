/* measure TOKEN SECONDS: the baseline. Prints the entities in view and the microseconds of each
   frame that took a snapshot. */
#include "base/clock.h"

#include <throng/client.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ENTITIES = 20000 };

int main(int argc, char **argv)
{
    static throng_id ids[MOST_ENTITIES];
    static throng_pose poses[MOST_ENTITIES];
    throng_client *client = throng_client_create(NULL, NULL);
    if (argc != 3 || !throng_client_connect(client, argv[1], NULL))
        return EXIT_FAILURE;
    uint64_t end_us = clock_monotonic_us() + (uint64_t)(strtod(argv[2], NULL) * 1e6);
    for (; clock_monotonic_us() < end_us; usleep(16000)) {
        uint64_t tick = throng_client_tick(client);
        uint64_t began_us = clock_monotonic_us();
        throng_client_update(client);
        uint32_t count = 0;
        for (; count < throng_client_entity_count(client) && count < MOST_ENTITIES; count++)
            ids[count] = throng_client_entity_at(client, count);
        throng_client_poses(client, ids, count, throng_client_draw_tick(client), poses);
        if (throng_client_tick(client) != tick)
            printf("frame %u %u\n", count, (unsigned)(clock_monotonic_us() - began_us));
    }
    throng_client_destroy(client);
    return EXIT_SUCCESS;
}
