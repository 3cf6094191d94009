/* Sending players to other mirrors: off one that is draining or over its quota, and to the one
   whose territory they are in. */
#include "cluster/mirror/state.h"

#include "model/game/territory.h"

enum { REDIRECTS_A_BEAT = 40, PATIENCE_SECONDS = 2, ARRIVAL_SECONDS = 3 };
/* With fewer, each follows most of the world in any case, and a move would gain nothing. */
enum { LEAST_MIRRORS_TO_MOVE = 4 };

static void find_refuges(throng_mirror *mirror, const layout_mirror *self)
{
    const layout_mirror *refuge = layout_find_mirror(&mirror->plan, self->refuge);
    mirror->quota = refuge ? self->quota : 0;
    if (refuge && !refuge->silent)
        *ARRAY_PUSH(mirror->refuges) = *refuge;
    /* Its own region if that has any, since players may have been promised a latency. */
    for (int anywhere = 0; self->draining && anywhere < 2 && !mirror->refuges.count; anywhere++) {
        for (uint32_t index = 0; index < mirror->plan.mirrors.count; index++) {
            const layout_mirror *other = &mirror->plan.mirrors.items[index];
            if (layout_mirror_is_open(other) &&
                (anywhere || strcmp(other->region, self->region) == 0))
                *ARRAY_PUSH(mirror->refuges) = *other;
        }
    }
}

void moving_take_layout(throng_mirror *mirror)
{
    mirror->refuges.count = 0;
    mirror->moves_players = false;
    const layout_mirror *self = layout_find_mirror(&mirror->plan, mirror->status.id);
    if (!self || !mirror->transport.write_redirect)
        return;
    find_refuges(mirror, self);
    uint32_t peers = 0;
    for (uint32_t index = 0; index < mirror->plan.mirrors.count; index++) {
        const layout_mirror *other = &mirror->plan.mirrors.items[index];
        peers += other->first_spot && strcmp(other->region, self->region) == 0;
    }
    mirror->moves_players = peers >= LEAST_MIRRORS_TO_MOVE;
}

void moving_redirect(mirror_player *player, const layout_mirror *to)
{
    notices_redirect(player, to);
    player->redirects++;
    player->redirect_beat = player->mirror->scene.beat;
}

bool moving_is_under_way(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    return player->redirects &&
           mirror->scene.beat - player->redirect_beat < PATIENCE_SECONDS * mirror->beats_a_second;
}

void moving_note_gone(const mirror_player *player)
{
    id_map_put(&player->mirror->moved[0], player->session, player->mirror);
}

bool moving_may_arrive(const throng_mirror *mirror, uint64_t session)
{
    return id_map_get(&mirror->moved[0], session) || id_map_get(&mirror->moved[1], session);
}

void moving_begin_beat(throng_mirror *mirror)
{
    mirror->redirects_left = REDIRECTS_A_BEAT;
    mirror->were_leaving = mirror->leaving;
    mirror->leaving = 0;
    if (mirror->scene.beat % (ARRIVAL_SECONDS * mirror->beats_a_second))
        return;
    free(mirror->moved[1].entries);
    mirror->moved[1] = mirror->moved[0];
    mirror->moved[0] = (id_map){0};
}

/* NULL if it is this one, or if that can take nobody. */
static const layout_mirror *better_for(const throng_mirror *mirror, uint64_t spot)
{
    const layout_mirror *owner = territory_owner(&mirror->plan, mirror->status.region, spot);
    bool is_better = owner && owner->id != mirror->status.id && layout_mirror_is_open(owner) &&
                     !owner->crowded && !owner->refuge;
    return is_better ? owner : NULL;
}

void moving_place_newcomer(mirror_player *player, uint64_t spot)
{
    const throng_mirror *mirror = player->mirror;
    const layout_mirror *better = better_for(mirror, spot);
    /* Their avatar may have jumped while they were on their way here. */
    bool may_move =
        !player->ticket.redirected ||
        (mirror->moves_players && !follower_find(&mirror->shards, player->located_shard));
    if (better && may_move && mirror->transport.write_redirect)
        moving_redirect(player, better);
}

static uint64_t spot_near(const mirror_player *player, throng_vec3 offset)
{
    const throng_mirror *mirror = player->mirror;
    return territory_spot(&mirror->plan, &mirror->game->areas,
                          entity_wide(player->avatar, HEAD_INSTANCE),
                          throng_vec3_add(entity_position(player->avatar), offset));
}

/* A player stays until well past the edge, so that walking along it costs nothing. */
static const layout_mirror *find_better(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    const layout_mirror *better = better_for(mirror, spot_near(player, (throng_vec3){0}));
    for (int way = 0; better && way < 8; way++) {
        throng_vec3 offset =
            throng_vec3_polar((float)way * (float)M_PI / 4, mirror->game->view_radius / 2);
        const layout_mirror *near =
            territory_owner(&mirror->plan, mirror->status.region, spot_near(player, offset));
        better = near && near->id == mirror->status.id ? NULL : better;
    }
    return better;
}

/* One who has jumped goes before this mirror would begin to follow the shards there. */
static void move_if_astray(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    bool has_jumped = player->teleports_seen != player->avatar->words[HEAD_TELEPORTS];
    player->teleports_seen = player->avatar->words[HEAD_TELEPORTS];
    if (!has_jumped && (mirror->scene.beat + player->avatar_id) % mirror->beats_a_second)
        return;
    const layout_mirror *better = find_better(player);
    if (!better)
        return;
    mirror->redirects_left--;
    moving_redirect(player, better);
}

void moving_review(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    mirror->leaving += player->phase == PLAYING && moving_is_under_way(player);
    if (moving_is_under_way(player) || !mirror->redirects_left)
        return;
    bool is_surplus =
        player->phase == PLAYING && mirror->refuges.count &&
        (!mirror->quota || mirror->status.players > mirror->quota + mirror->were_leaving);
    if (is_surplus) {
        mirror->redirects_left--;
        mirror->leaving++;
        mirror->were_leaving++;
        moving_redirect(player,
                        &mirror->refuges.items[mirror->redirects_left % mirror->refuges.count]);
    } else if (mirror->moves_players && player->avatar) {
        move_if_astray(player);
    }
}
