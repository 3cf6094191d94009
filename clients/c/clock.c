/* Which tick the server is at, judged from when its snapshots arrive. */
#include "c/state.h"

/* How much of each arrival's error is believed, once settled. The rest is taken for jitter. */
static const double trust = 0.05;
/* An error beyond this is no jitter, but a stall or another server. */
static const double reset_ticks = 8;
static const double latency_trust = 0.2;

/* The tick whose snapshot is arriving, with its fraction. */
static double arriving_tick(const throng_client *client, double seconds)
{
    return client->tick_us ? seconds / throng_client_tick_seconds(client) + client->clock.offset
                           : 0;
}

void tick_clock_observe(throng_client *client)
{
    tick_clock *clock = &client->clock;
    if (clock->probing && is_after(client->inputs.first, clock->probe)) {
        double error = clock->now - clock->probe_sent - clock->latency;
        clock->latency += error * (clock->latency > 0 ? latency_trust : 1);
        clock->probing = false;
    }
    if (clock->arrivals && client->tick == clock->newest)
        return;
    clock->newest = client->tick;
    double error = (double)client->tick - arriving_tick(client, clock->now);
    if (fabs(error) > reset_ticks)
        clock->arrivals = 0;
    clock->arrivals++;
    clock->offset += error * fmax(trust, 1.0 / (double)clock->arrivals);
}

void tick_clock_note_reply(throng_client *client)
{
    tick_clock *clock = &client->clock;
    if (clock->probing || !client->inputs.unsent)
        return;
    clock->probing = true;
    clock->probe = client->inputs.first + client->inputs.count - 1;
    clock->probe_sent = clock->now;
}

double tick_clock_time_of_drawing(const throng_client *client, double tick)
{
    return (tick + client->delay_ticks - client->clock.offset) * throng_client_tick_seconds(client);
}

void throng_client_set_time(throng_client *client, double seconds)
{
    client->clock.now = seconds;
}

double throng_client_draw_tick(const throng_client *client)
{
    return arriving_tick(client, client->clock.now) - client->delay_ticks;
}

double throng_client_server_tick(const throng_client *client)
{
    return arriving_tick(client, client->clock.now + client->clock.latency / 2);
}

double throng_client_latency_seconds(const throng_client *client)
{
    return client->clock.latency;
}
