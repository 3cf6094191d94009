/* Keeps a player's share of the rosters holding exactly what they may see. A block is reviewed only
   when some of it is about to be sent, so the cost follows the bytes and not the crowd. */
#include "cluster/mirror/state.h"

enum { SEARCH_BEATS = 8 };

static void list_rosters_of(mirror_player *player, throng_id group)
{
    const viewpoint *eye = &player->eye;
    for (roster *each = rosters_find(&player->mirror->rosters, eye->instance, group); each;
         each = each->next) {
        /* By its square, since its entities may be anywhere near that until the next listing. */
        float side = MAX(each->radius, 1);
        float reach = each->radius * eye->scale + side * 1.25F;
        if (fabsf(((float)each->key.x + 0.5F) * side - eye->position.x) <= reach &&
            fabsf(((float)each->key.y + 0.5F) * side - eye->position.y) <= reach)
            *ARRAY_PUSH(player->crowd.rosters) = each;
    }
}

static void list_rosters(mirror_player *player)
{
    player->crowd.rosters.count = 0;
    player->crowd.rosters_version = player->mirror->rosters.version;
    if (!player->avatar)
        return;
    list_rosters_of(player, 0);
    list_rosters_of(player, player->avatar_id);
    attachment_span groups = entity_attachments(player->avatar, ATTACHED_GROUP);
    for (uint32_t index = 0; index < groups.count; index++) {
        if (groups.items[index].key != player->avatar_id)
            list_rosters_of(player, groups.items[index].key);
    }
}

static uint64_t seats_in_range(const mirror_player *player, const roster_block *block)
{
    if (!block->taken || !player->avatar)
        return 0;
    const roster *of = block->roster;
    throng_vec3 eye = player->eye.position;
    float radius = of->radius * player->eye.scale;
    throng_vec3 corner = {eye.x - of->low.x > of->high.x - eye.x ? of->low.x : of->high.x,
                          eye.y - of->low.y > of->high.y - eye.y ? of->low.y : of->high.y,
                          eye.z - of->low.z > of->high.z - eye.z ? of->low.z : of->high.z};
    if (scan_is_within(corner, eye, radius * radius))
        return block->taken;
    const float *const axes[] = {block->coordinates[0], block->coordinates[1],
                                 block->coordinates[2]};
    return block->taken & player->mirror->within(axes, 0, BLOCK_HANDLES, eye, radius * radius);
}

static void find_new_blocks(mirror_player *player, const roster *of)
{
    crowd_view *view = &player->view.crowd;
    float radius = of->radius * player->eye.scale;
    if (roster_distance_squared(of, player->eye.position) > radius * radius)
        return;
    for (uint32_t index = 0; index < of->blocks.count; index++) {
        uint32_t source = of->blocks.items[index];
        if (crowd_view_find(view, source) == NO_BLOCK &&
            seats_in_range(player, player->mirror->rosters.blocks.items[source]))
            crowd_view_add(view, source, player->mirror->scene.beat);
    }
}

void crowd_look_around(mirror_player *player, bool afresh)
{
    throng_mirror *mirror = player->mirror;
    if (afresh)
        player->crowd.afresh_beat = mirror->scene.beat;
    bool is_due = afresh || (mirror->scene.beat + player->avatar_id) % SEARCH_BEATS == 0;
    if (is_due || player->crowd.rosters_version != mirror->rosters.version)
        list_rosters(player);
    for (uint32_t index = 0; is_due && index < player->crowd.rosters.count; index++)
        find_new_blocks(player, player->crowd.rosters.items[index]);
}

/* The avatar is always among the player's own handles. */
static access_level access_in_crowd(const mirror_player *player, uint32_t slot)
{
    const scene_slot *seen = &player->mirror->scene.slots[slot];
    return seen->entity == player->avatar ? HIDDEN : interest_access(player, seen);
}

uint32_t crowd_awaited_seat(const mirror_player *player, const seat_history *former)
{
    const throng_mirror *mirror = player->mirror;
    const throng_entity *entity = mirror->scene.slots[former->slot].entity;
    uint32_t seat = mirror->rosters.seat_of.items[former->slot] - 1;
    if (!entity || entity->id != former->id || seat == NO_HANDLE ||
        access_in_crowd(player, former->slot) == HIDDEN)
        return NO_HANDLE;
    uint32_t index = crowd_view_find(&player->view.crowd, seat / BLOCK_HANDLES);
    if (index == NO_BLOCK)
        return seat;
    const crowd_block *block = &player->view.crowd.blocks.items[index];
    return (block->in_use & ~block->pending) >> seat % BLOCK_HANDLES & 1 ? NO_HANDLE : seat;
}

static const seat_history *history_of(const rosters *seating, uint32_t seat)
{
    return &seating->blocks.items[seat / BLOCK_HANDLES]->histories[seat % BLOCK_HANDLES];
}

static bool is_shown_in(const mirror_player *player, uint32_t seat, throng_id id)
{
    uint32_t index = crowd_view_find(&player->view.crowd, seat / BLOCK_HANDLES);
    if (index == NO_BLOCK)
        return false;
    const crowd_block *block = &player->view.crowd.blocks.items[index];
    const seat_history *history = history_of(&player->mirror->rosters, seat);
    return (block->in_use & ~block->leaving) >> seat % BLOCK_HANDLES & 1 && history->id == id &&
           !is_after(history->taken_beat, block->reviewed_beat);
}

bool crowd_shows(const mirror_player *player, uint32_t slot)
{
    const rosters *seating = &player->mirror->rosters;
    uint32_t seat = player->crowd.phase == CROWD_OFF ? 0 : seating->seat_of.items[slot];
    if (!seat)
        return false;
    const seat_history *history = history_of(seating, seat - 1);
    return is_shown_in(player, seat - 1, history->id) ||
           (history->former_seat && is_shown_in(player, history->former_seat - 1, history->id));
}

void crowd_restate(mirror_player *player, uint32_t index, uint64_t entering, uint64_t leaving)
{
    crowd_block *block = &player->view.crowd.blocks.items[index];
    uint64_t changed = entering | leaving;
    if (!changed)
        return;
    block->in_use |= entering;
    block->pending |= changed;
    block->leaving = (block->leaving & ~entering) | leaving;
    block->at_next &= ~changed;
    block->streamed &= ~changed;
    sent_void_notes(&player->view.sent, index, changed);
    for (uint32_t each = 0; changed & block->parked && each < player->parked.count; each++) {
        parked_entity *parked = &player->parked.items[each];
        if (parked->in_crowd && parked->handle / BLOCK_HANDLES == index)
            parked->is_void |= changed >> parked->handle % BLOCK_HANDLES & 1;
    }
}

static void set_access(crowd_block *block, uint32_t bit, access_level access)
{
    block->privileged &= ~only_bit(bit);
    block->privileged |= (uint64_t)(access != ACCESS_ALL) << bit;
    block->owned &= ~only_bit(bit);
    block->owned |= (uint64_t)(access == ACCESS_OWNER) << bit;
}

/* Those whose entity or audience may not be what it was at the last review. */
static uint64_t changed_seats(const mirror_player *player, const crowd_block *block,
                              const roster_block *source)
{
    if (is_after(player->crowd.afresh_beat, block->reviewed_beat))
        return UINT64_MAX;
    if (!is_after(source->changed_beat, block->reviewed_beat))
        return 0;
    uint64_t changed = 0;
    for (uint32_t bit = 0; bit < BLOCK_HANDLES; bit++)
        changed |= (uint64_t)is_after(source->seats[bit].changed_beat, block->reviewed_beat) << bit;
    return changed;
}

void crowd_review(mirror_player *player, uint32_t index)
{
    const throng_mirror *mirror = player->mirror;
    crowd_block *block = &player->view.crowd.blocks.items[index];
    if (block->reviewed_beat == mirror->scene.beat || player->crowd.phase != CROWD_ON)
        return;
    const roster_block *source = mirror->rosters.blocks.items[block->source];
    uint64_t shown = block->in_use & ~block->leaving;
    uint64_t in_range = seats_in_range(player, source);
    uint64_t doubted = in_range & (~shown | changed_seats(player, block, source));
    uint64_t staying = in_range & ~doubted;
    uint64_t entering = 0;
    for (; doubted; doubted &= doubted - 1) {
        uint32_t bit = lowest_bit(doubted);
        const seat_history *seat = &source->histories[bit];
        access_level access = access_in_crowd(player, seat->slot);
        bool is_new = !(shown >> bit & 1) || is_after(seat->taken_beat, block->reviewed_beat);
        if (access == HIDDEN || (is_new && !interest_may_enter(player, seat->slot)))
            continue;
        staying |= only_bit(bit);
        if (is_new || access != crowd_block_access(block, bit))
            entering |= only_bit(bit);
        set_access(block, bit, access);
    }
    /* One that has only changed its seat must not leave before it has entered there. */
    for (uint64_t rest = shown & source->vacated; rest; rest &= rest - 1) {
        if (crowd_awaited_seat(player, &source->histories[lowest_bit(rest)]) != NO_HANDLE)
            staying |= only_bit(lowest_bit(rest));
    }
    block->reviewed_beat = mirror->scene.beat;
    crowd_restate(player, index, entering, shown & ~staying);
}
