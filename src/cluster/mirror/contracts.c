/* Watches what each player was promised, for as long as they stay. */
#include "cluster/mirror/state.h"

enum { WINDOW_US = 2000000 };
/* For a tick that falls on the edge of the window, or comes a little late. */
static const double tolerance = 0.9;

/* An acknowledgement waits up to a tick and a quarter in the client, and up to one here. */
static double latency_ms(const mirror_player *player, double waited_ticks)
{
    return fmax(0, player->round_trip_eighths / 8.0 - waited_ticks) *
           player->mirror->game->tick_us / 1e3;
}

static void move_to_other_region(mirror_player *player)
{
    const layout *plan = &player->mirror->plan;
    uint32_t wanted = player->ticket.contract.other_region;
    for (uint32_t turn = 0; wanted && turn < plan->mirrors.count; turn++) {
        const layout_mirror *to =
            &plan->mirrors.items[(turn + player->session) % plan->mirrors.count];
        if (layout_mirror_is_open(to) && !to->refuge && g_str_hash(to->region) == wanted) {
            player->ticket.contract.other_region = 0;
            moving_redirect(player, to);
            return;
        }
    }
}

static void check(mirror_player *player, double seconds, play_quality *quality)
{
    const throng_mirror *mirror = player->mirror;
    const join_contract *contract = &player->ticket.contract;
    const followed_stream *source = follower_find(&mirror->shards, player->avatar->source);
    /* A snapshot is no news unless the avatar's shard has ticked. */
    uint32_t snapshots = mirror->scene.beat - mirror->window_beat;
    if (source && source->is_counted)
        snapshots = MIN(snapshots, source->frames);
    bool was_far = player->seems_far;
    player->seems_far = contract->latency_ms && latency_ms(player, 2.25) > contract->latency_ms;
    quality->contracts++;
    if (snapshots + 1 < tolerance * contract->snapshot_rate * seconds) {
        quality->too_slow++;
    } else if (was_far && player->seems_far) {
        quality->too_far++;
        move_to_other_region(player);
    }
}

void contracts_review(throng_mirror *mirror, uint64_t now_us)
{
    if (now_us - mirror->window_us < WINDOW_US)
        return;
    play_quality quality = {.shed_percent = mirror->status.quality.shed_percent};
    double latency_sum = 0;
    uint32_t playing = 0;
    for (uint32_t index = 0; index < mirror->players.count; index++) {
        mirror_player *player = mirror->players.items[index];
        if (player->phase != PLAYING || !player->avatar || player->avatar->standing == ENTITY_GONE)
            continue;
        playing++;
        latency_sum += latency_ms(player, 1.5);
        if (player->ticket.contract.is_made && mirror->window_us)
            check(player, (double)(now_us - mirror->window_us) / 1e6, &quality);
    }
    quality.latency_ms = playing ? (uint32_t)(latency_sum / playing) : 0;
    mirror->status.quality = quality;
    mirror->window_us = now_us;
    mirror->window_beat = mirror->scene.beat;
    for (uint32_t index = 0; index < mirror->shards.streams.count; index++) {
        followed_stream *stream = &mirror->shards.streams.items[index];
        stream->frames = 0;
        stream->is_counted = stream->caught_up;
    }
}
