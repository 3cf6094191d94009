/* Which shards' streams a mirror needs: the home shard's, and those that its players can see. */
#include "cluster/mirror/state.h"

/* It starts to follow a zone this far before anything in it could be seen, and stops this late. */
static const float lead_metres = 20;
enum { LINGER_SECONDS = 5, REVIEW_BEATS = 8 };

static bool is_seen_by(const mirror_player *player, const layout_shard *shard)
{
    const throng_entity *avatar = player->avatar;
    if (!avatar)
        return player->phase < CLOSING && shard->id == player->located_shard;
    if (shard->id == avatar->source)
        return true;
    throng_id instance = entity_wide(avatar, HEAD_INSTANCE);
    if (shard->instance == SHARED_AREAS)
        return instance_is_lasting(instance) &&
               shard->id == layout_place(&player->mirror->plan, instance, (throng_vec3){0}, 0);
    float scale = fmaxf(1, word_to_float(avatar->words[HEAD_VIEW_RADIUS]) /
                               player->mirror->game->view_radius);
    rectangle near =
        rectangle_grown(shard->region, player->mirror->layers.widest * scale + lead_metres);
    return shard->instance == instance && rectangle_holds(near, entity_position(avatar));
}

bool following_covers(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    for (uint32_t index = 0; index < mirror->plan.shards.count; index++) {
        const layout_shard *shard = &mirror->plan.shards.items[index];
        const followed_stream *stream = follower_find(&mirror->shards, shard->id);
        /* One that has stalled may have reached another mirror with later frames. */
        bool is_current = stream && stream->caught_up && stream->tick >= player->found_tick;
        if (!is_current && is_seen_by(player, shard))
            return false;
    }
    return true;
}

void following_update(throng_mirror *mirror)
{
    if (!mirror->must_refollow && mirror->scene.beat % REVIEW_BEATS)
        return;
    mirror->must_refollow = false;
    uint32_t linger = REVIEW_BEATS + LINGER_SECONDS * mirror->beats_a_second;
    for (uint32_t index = 0; index < mirror->plan.shards.count; index++) {
        const layout_shard *shard = &mirror->plan.shards.items[index];
        bool wanted = shard->role == SHARD_HOME;
        for (uint32_t player = 0; !wanted && player < mirror->players.count; player++)
            wanted = is_seen_by(mirror->players.items[player], shard);
        if (wanted)
            follower_want(&mirror->shards, shard->id, linger);
    }
    for (uint32_t index = mirror->shards.streams.count; index-- > 0;) {
        if (!layout_find_shard(&mirror->plan, mirror->shards.streams.items[index].id))
            follower_drop(&mirror->shards, mirror->shards.streams.items[index].id);
    }
    mirror->status.streams = mirror->shards.streams.count;
}
