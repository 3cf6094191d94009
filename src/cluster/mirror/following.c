/* Which shards' streams a mirror needs, and what of each: the home shard's, and as much of the
   others as its players can see. Each player's needs are renewed now and then, and what nobody
   renews is let go. */
#include "cluster/mirror/state.h"

/* It starts to follow a place this far before anything there could be seen, and stops this late. */
static const float lead_metres = 32;
enum { RENEWAL_SECONDS = 2, LINGER_SECONDS = 5 };
/* A player who sees more squares than this is given whole zones. */
enum { MOST_SQUARES_IN_SIGHT = 1024 };
enum { ASKING_BEATS = 6, MOST_SQUARES_ASKED = 2048 };

static player_sight sight_of(const mirror_player *player)
{
    const throng_entity *avatar = player->avatar;
    if (!avatar)
        return (player_sight){.shard = player->located_shard};
    const throng_mirror *mirror = player->mirror;
    float scale =
        MAX(1, word_to_float(avatar->words[HEAD_VIEW_RADIUS]) / mirror->game->view_radius);
    float reach = MIN(mirror->layers.widest * scale + lead_metres, 2 * WORLD_MAX_COORDINATE);
    throng_vec3 at = entity_position(avatar);
    frame_square last = frame_square_at((throng_vec3){at.x + reach, at.y + reach, 0});
    return (player_sight){.shard = avatar->source,
                          .instance = entity_wide(avatar, HEAD_INSTANCE),
                          .first = frame_square_at((throng_vec3){at.x - reach, at.y - reach, 0}),
                          .end = {last.column + 1, last.row + 1}};
}

static uint64_t count_squares(const player_sight *sight)
{
    return (uint64_t)(sight->end.column - sight->first.column) *
           (uint64_t)(sight->end.row - sight->first.row);
}

static frame_square square_in(const player_sight *sight, int32_t index)
{
    int32_t columns = sight->end.column - sight->first.column;
    return (frame_square){sight->first.column + index % columns,
                          sight->first.row + index / columns};
}

static rectangle area_of(const player_sight *sight)
{
    return (rectangle){
        (float)sight->first.column * SQUARE_METRES, (float)sight->first.row * SQUARE_METRES,
        (float)sight->end.column * SQUARE_METRES, (float)sight->end.row * SQUARE_METRES};
}

static bool meets(const player_sight *sight, throng_id instance, rectangle area)
{
    return count_squares(sight) && sight->instance == instance &&
           rectangle_meets(area, area_of(sight));
}

static bool sees(const player_sight *sight, const layout_shard *shard)
{
    return shard->id == sight->shard ||
           (shard->role == SHARD_ZONE && meets(sight, shard->instance, shard->region));
}

/* With few mirrors, each has players everywhere. */
static bool goes_by_squares(const throng_mirror *mirror, const player_sight *sight)
{
    return mirror->moves_players && count_squares(sight) <= MOST_SQUARES_IN_SIGHT;
}

static bool lacks_any(const followed_stream *stream, const player_sight *sight)
{
    for (int32_t index = 0; stream->lacking.count && (uint64_t)index < count_squares(sight);
         index++) {
        if (id_map_get(&stream->lacking, frame_square_key(square_in(sight, index))))
            return true;
    }
    return false;
}

bool following_covers(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    for (uint32_t index = 0; index < mirror->plan.shards.count; index++) {
        const layout_shard *shard = &mirror->plan.shards.items[index];
        if (!sees(&player->sight, shard))
            continue;
        const followed_stream *stream = follower_find(&mirror->shards, shard->id);
        /* One that has stalled may have reached another mirror with later frames. */
        if (!stream || !stream->caught_up || stream->tick < player->found_tick ||
            lacks_any(stream, &player->sight))
            return false;
    }
    return true;
}

static void want_sight(throng_mirror *mirror, const player_sight *sight)
{
    uint32_t ticks = LINGER_SECONDS * mirror->beats_a_second;
    bool needs_squares = false;
    for (uint32_t index = 0; index < mirror->plan.shards.count; index++) {
        const layout_shard *shard = &mirror->plan.shards.items[index];
        if (shard->role == SHARD_HOME || !sees(sight, shard))
            continue;
        bool is_windowed = layout_has_squares(shard) && goes_by_squares(mirror, sight);
        followed_stream *stream = is_windowed
                                      ? follower_want_squares_of(&mirror->shards, shard->id, ticks)
                                      : follower_want(&mirror->shards, shard->id, ticks);
        /* Only scoped entities are not at the border of these. */
        stream->border_only = shard->role == SHARD_DIRECTORY;
        needs_squares |= is_windowed;
    }
    for (int32_t index = 0; needs_squares && (uint64_t)index < count_squares(sight); index++)
        follower_want_square(&mirror->shards, square_in(sight, index), ticks);
}

bool following_is_near(const mirror_player *player)
{
    const player_sight sight = sight_of(player);
    return player->avatar && meets(&player->sight, sight.instance, area_of(&sight));
}

/* Nothing is fetched for one who has jumped out of this mirror's sight and is off to another. */
static bool has_gone_far(const mirror_player *player)
{
    return player->redirects == 1 && moving_is_under_way(player) && !following_is_near(player);
}

void following_review(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    const player_sight sight = sight_of(player);
    bool is_fresh =
        memcmp(&sight, &player->sight, sizeof sight) == 0 &&
        mirror->scene.beat - player->sight_beat < RENEWAL_SECONDS * mirror->beats_a_second;
    if (is_fresh || !sight.shard || has_gone_far(player))
        return;
    player->sight = sight;
    player->sight_beat = mirror->scene.beat;
    want_sight(mirror, &sight);
}

void following_take_layout(throng_mirror *mirror)
{
    follower_want(&mirror->shards, HOME_SHARD, UINT32_MAX)->border_only = true;
    for (uint32_t index = 0; index < mirror->players.count; index++) {
        const mirror_player *player = mirror->players.items[index];
        if (player->phase < CLOSING &&
            mirror->scene.beat - player->sight_beat <= RENEWAL_SECONDS * mirror->beats_a_second)
            want_sight(mirror, &player->sight);
    }
    for (uint32_t index = mirror->shards.streams.count; index-- > 0;) {
        if (!layout_find_shard(&mirror->plan, mirror->shards.streams.items[index].id))
            follower_drop(&mirror->shards, mirror->shards.streams.items[index].id);
    }
}

static void ask_for_squares(throng_mirror *mirror, const followed_stream *stream)
{
    buffer *out = inputs_lane(mirror, stream->id);
    uint32_t start = message_begin(out, ROUTE_DIRECT, MESSAGE_SQUARES_WANTED, 0, 0);
    for (uint32_t index = 0, count = 0;
         index < stream->lacking.capacity && count < MOST_SQUARES_ASKED; index++) {
        uint64_t key = stream->lacking.entries[index].key;
        if (key)
            put_u64(out, key);
        count += key != 0;
    }
    message_end(out, start);
}

void following_end_beat(throng_mirror *mirror)
{
    for (uint32_t index = 0; index < mirror->shards.streams.count; index++) {
        followed_stream *stream = &mirror->shards.streams.items[index];
        if (!stream->caught_up || !stream->lacking.count ||
            (!stream->lacks_more && mirror->scene.beat % ASKING_BEATS))
            continue;
        ask_for_squares(mirror, stream);
        stream->lacks_more = false;
    }
    mirror->status.streams = mirror->shards.streams.count;
}
