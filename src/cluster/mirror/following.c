/* Which shards' streams a mirror needs, and what of each: the home shard's, and as much of the
   others as its players can see. */
#include "cluster/mirror/state.h"

/* It starts to follow a zone this far before anything in it could be seen, and stops this late. */
static const float lead_metres = 20;
enum { LINGER_SECONDS = 5, REVIEW_BEATS = 8 };

/* To change a window is to read the stream again from its keyframe, so one has room to spare. */
static const float spare_metres = 96;
static const float most_window_share = 0.7F, most_window_waste = 2.5F;

#define NOWHERE ((rectangle){INFINITY, INFINITY, -INFINITY, -INFINITY})

typedef struct player_sight {
    uint32_t shard; /* That has their avatar; or 0 if they need nothing. */
    throng_id instance;
    rectangle area; /* NOWHERE until the avatar has shown up. */
} player_sight;

/* Nothing is fetched for one who has been sent to another mirror, and is out of this one's sight.
 */
static bool has_gone_far(const mirror_player *player)
{
    if (player->redirects != 1 || !moving_is_under_way(player))
        return false;
    const throng_entity *avatar = player->avatar;
    const followed_stream *stream =
        avatar ? follower_find(&player->mirror->shards, avatar->source) : NULL;
    throng_vec3 at = stream ? entity_position(avatar) : (throng_vec3){0};
    return !stream || !rectangle_covers(stream->window, (rectangle){at.x, at.y, at.x, at.y});
}

static player_sight sight_of(const mirror_player *player)
{
    const throng_entity *avatar = player->avatar;
    if (player->phase >= CLOSING || has_gone_far(player))
        return (player_sight){.area = NOWHERE};
    if (!avatar)
        return (player_sight){.shard = player->located_shard, .area = NOWHERE};
    const throng_mirror *mirror = player->mirror;
    float scale =
        fmaxf(1, word_to_float(avatar->words[HEAD_VIEW_RADIUS]) / mirror->game->view_radius);
    throng_vec3 at = entity_position(avatar);
    return (player_sight){.shard = avatar->source,
                          .instance = entity_wide(avatar, HEAD_INSTANCE),
                          .area = rectangle_grown((rectangle){at.x, at.y, at.x, at.y},
                                                  mirror->layers.widest * scale + lead_metres)};
}

static bool sees(const player_sight *sight, const layout_shard *shard)
{
    return shard->id == sight->shard ||
           (shard->role == SHARD_ZONE && shard->instance == sight->instance &&
            rectangle_meets(shard->region, sight->area));
}

bool following_covers(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    const player_sight sight = sight_of(player);
    for (uint32_t index = 0; index < mirror->plan.shards.count; index++) {
        const layout_shard *shard = &mirror->plan.shards.items[index];
        if (!sees(&sight, shard))
            continue;
        const followed_stream *stream = follower_find(&mirror->shards, shard->id);
        /* One that has stalled may have reached another mirror with later frames. */
        if (!stream || !stream->caught_up || stream->tick < player->found_tick ||
            !rectangle_covers(stream->window, rectangle_within(sight.area, shard->region)))
            return false;
    }
    return true;
}

static float size_of(const throng_mirror *mirror, const layout_shard *shard, rectangle window)
{
    const throng_box *box = areas_bounds(&mirror->game->areas, shard->instance);
    const rectangle bounds = {box->min.x, box->min.y, box->max.x, box->max.y};
    rectangle part = rectangle_within(rectangle_within(window, shard->region), bounds);
    return fmaxf(part.max_x - part.min_x, 0) * fmaxf(part.max_y - part.min_y, 0);
}

static rectangle choose_window(const throng_mirror *mirror, const layout_shard *shard,
                               rectangle needed)
{
    rectangle window = rectangle_grown(needed, spare_metres);
    bool pays =
        mirror->moves_players && shard->role == SHARD_ZONE && shard->instance != SHARED_AREAS &&
        size_of(mirror, shard, window) < most_window_share * size_of(mirror, shard, EVERYWHERE);
    return pays ? window : EVERYWHERE;
}

static void follow(throng_mirror *mirror, const layout_shard *shard, rectangle needed)
{
    bool is_new = !follower_find(&mirror->shards, shard->id);
    followed_stream *stream = follower_want(&mirror->shards, shard->id,
                                            REVIEW_BEATS + LINGER_SECONDS * mirror->beats_a_second);
    /* Only scoped entities are not at the border of these. */
    stream->border_only = shard->role == SHARD_HOME || shard->role == SHARD_DIRECTORY;
    rectangle window = choose_window(mirror, shard, needed);
    bool serves = rectangle_covers(stream->window, needed) &&
                  size_of(mirror, shard, stream->window) <=
                      most_window_waste * size_of(mirror, shard, window);
    if (is_new)
        stream->window = window;
    else if (!serves && !rectangle_equal(window, stream->window))
        follower_restart(&mirror->shards, stream, window);
}

static void review_shard(throng_mirror *mirror, const layout_shard *shard)
{
    bool is_wanted = shard->role == SHARD_HOME;
    rectangle needed = NOWHERE;
    for (uint32_t index = 0; index < mirror->sights.count; index++) {
        const player_sight *sight = &mirror->sights.items[index];
        if (!sees(sight, shard))
            continue;
        is_wanted = true;
        needed = rectangle_around(needed, sight->shard == shard->id
                                              ? sight->area
                                              : rectangle_within(sight->area, shard->region));
    }
    if (is_wanted)
        follow(mirror, shard, needed);
}

void following_update(throng_mirror *mirror)
{
    if (!mirror->must_refollow && mirror->scene.beat % REVIEW_BEATS)
        return;
    mirror->must_refollow = false;
    id_map with_avatars = {0};
    rectangle seen = NOWHERE;
    mirror->sights.count = 0;
    for (uint32_t index = 0; index < mirror->players.count; index++) {
        player_sight sight = sight_of(mirror->players.items[index]);
        if (!sight.shard)
            continue;
        *ARRAY_PUSH(mirror->sights) = sight;
        seen = rectangle_around(seen, sight.area);
        id_map_put(&with_avatars, sight.shard, mirror);
    }
    for (uint32_t index = 0; index < mirror->plan.shards.count; index++) {
        const layout_shard *shard = &mirror->plan.shards.items[index];
        if (shard->role == SHARD_HOME || id_map_get(&with_avatars, shard->id) ||
            (shard->role == SHARD_ZONE && rectangle_meets(shard->region, seen)))
            review_shard(mirror, shard);
    }
    free(with_avatars.entries);
    for (uint32_t index = mirror->shards.streams.count; index-- > 0;) {
        if (!layout_find_shard(&mirror->plan, mirror->shards.streams.items[index].id))
            follower_drop(&mirror->shards, mirror->shards.streams.items[index].id);
    }
    mirror->status.streams = mirror->shards.streams.count;
}
