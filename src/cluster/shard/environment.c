/* Time, chance and logging, given so that a tick can be run again with the same result. */
#include "cluster/shard/world.h"

enum { MOST_LINES_A_SECOND = 100 };

const void *throng_assets(const throng_world *world)
{
    return world->game->assets;
}

uint64_t throng_tick(const throng_world *world)
{
    return world->tick;
}

float throng_tick_seconds(const throng_world *world)
{
    return (float)(world->game->tick_us * 1e-6);
}

double throng_time(const throng_world *world)
{
    return (double)world->tick * world->game->tick_us * 1e-6;
}

double throng_unix_time(const throng_world *world)
{
    return (double)world_unix_us(world) * 1e-6;
}

float throng_random(throng_world *world, float low, float high)
{
    float drawn = (float)random_between(&world->random, low, high);
    return drawn == high ? low : drawn;
}

uint32_t throng_random_below(throng_world *world, uint32_t limit)
{
    return (uint32_t)random_below(&world->random, limit);
}

void throng_log(throng_world *world, const char *format, ...)
{
    if (!world->hooks->log || world->lines_logged++ >= MOST_LINES_A_SECOND)
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Players' text may be in it, and must not pass for another line or steer the terminal. */
    for (char *at = line; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    world->hooks->log(world->self.id, world->tick, line);
}
