/* Keeps a player's view holding exactly what they may see. Only entities that have crossed its
   edge, or whose audience has changed, are looked at one by one. */
#include "cluster/mirror/state.h"

#include "base/random.h"

static bool is_member(const mirror_player *player, throng_id group)
{
    return group == player->avatar_id || entity_attachment(player->avatar, ATTACHED_GROUP, group);
}

bool interest_is_in_audience(const mirror_player *player, audience hidden_to)
{
    return !hidden_to.group || hidden_to.owner == player->avatar_id ||
           is_member(player, hidden_to.group);
}

static float radius_squared(const layer *in, const viewpoint *eye)
{
    float radius = in->radius * eye->scale;
    return radius * radius;
}

access_level interest_access(const mirror_player *player, const scene_slot *slot)
{
    const layer *in = slot->layer;
    const viewpoint *eye = &player->eye;
    if (!in || !slot->entity || !player->avatar)
        return HIDDEN;
    if (in != &player->mirror->layers.everywhere &&
        (in->key.instance != eye->instance ||
         !scan_is_within(slot->seen_at, eye->position, radius_squared(in, eye))))
        return HIDDEN;
    const throng_entity *entity = slot->entity;
    const throng_entity *at = entity;
    do {
        if (!interest_is_in_audience(player, (audience){.group = entity_wide(at, HEAD_SEEN_BY),
                                                        .owner = entity_wide(at, HEAD_OWNER)}))
            return HIDDEN;
        if (entity_is_scoped(at) && !entity_attachment(player->avatar, ATTACHED_COPY, at->id))
            return HIDDEN;
        at = slot->is_child ? table_find(at->table, entity_wide(at, HEAD_PARENT)) : NULL;
    } while (at);
    throng_id group = entity_wide(entity, HEAD_GROUP);
    if (slot->most_access == ACCESS_ALL || entity_wide(entity, HEAD_OWNER) == player->avatar_id)
        return slot->most_access;
    return group && is_member(player, group) ? ACCESS_GROUP : ACCESS_ALL;
}

/* While a view is thinned, all else is in its crowd. */
static bool needs_own_handle(const mirror_player *player, const scene_slot *slot)
{
    return player->crowd.phase != CROWD_ON || slot->layer == &player->mirror->layers.everywhere ||
           slot->entity == player->avatar;
}

static access_level access_to(const mirror_player *player, const scene_slot *slot)
{
    return needs_own_handle(player, slot) ? interest_access(player, slot) : HIDDEN;
}

void interest_hand_over(mirror_player *player)
{
    const scene *stage = &player->mirror->scene;
    player_view *view = &player->view;
    for (uint32_t block = 0; block < view->block_count; block++) {
        const view_block *handles = &view->blocks[block];
        for (uint64_t rest = handles->in_use & ~handles->leaving; rest; rest &= rest - 1) {
            const scene_slot *slot = &stage->slots[handles->slots[lowest_bit(rest)]];
            uint32_t handle = block * BLOCK_HANDLES + lowest_bit(rest);
            if (needs_own_handle(player, slot) || handle == player->own_handle)
                continue;
            if (interest_access(player, slot) == HIDDEN)
                view_leave(view, handle, stage->beat);
            else
                view_supersede(view, handle, stage->beat);
        }
    }
}

bool interest_may_enter(const mirror_player *player, uint32_t slot)
{
    const throng_entity *entity = player->mirror->scene.slots[slot].entity;
    /* If it was adrift when they came, their last mirror may have shown them a later state. */
    bool is_restated =
        player->is_resuming && entity->ticks_adrift <= player->mirror->tick - player->found_tick;
    return entity->standing != ENTITY_ADRIFT || entity == player->avatar || is_restated ||
           view_has_superseded(&player->view, slot) || crowd_shows(player, slot);
}

static void enter_if_visible(mirror_player *player, uint32_t slot)
{
    const scene *stage = &player->mirror->scene;
    scene_slot *seen = &stage->slots[slot];
    access_level access = access_to(player, seen);
    if (access == HIDDEN)
        return;
    if (!interest_may_enter(player, slot)) {
        seen->withheld = true;
        return;
    }
    *ARRAY_PUSH(player->mirror->entering) =
        (entering_entity){.id = seen->entity == player->avatar ? 0 : seen->entity->id,
                          .slot = slot,
                          .access = access};
    if (detail_is_too_many(player, player->mirror->entering.count))
        detail_thin(player);
}

static int compare_ids(const void *first, const void *second)
{
    throng_id a = ((const entering_entity *)first)->id;
    throng_id b = ((const entering_entity *)second)->id;
    return (a > b) - (a < b);
}

/* In order of id. The order of finding depends on hidden entities, and handles must not. */
static void give_handles(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < mirror->entering.count; index++) {
        if (needs_own_handle(player, &mirror->scene.slots[mirror->entering.items[index].slot]))
            mirror->entering.items[kept++] = mirror->entering.items[index];
    }
    mirror->entering.count = kept;
    if (mirror->entering.count > 1)
        qsort(mirror->entering.items, mirror->entering.count, sizeof(entering_entity), compare_ids);
    for (uint32_t index = 0; index < mirror->entering.count; index++) {
        const entering_entity *each = &mirror->entering.items[index];
        uint32_t handle = view_enter(&player->view, each->slot, each->access, mirror->scene.beat);
        if (!each->id)
            player->own_handle = handle;
    }
    mirror->entering.count = 0;
}

static void review(mirror_player *player, uint32_t block, uint32_t bit)
{
    const scene *stage = &player->mirror->scene;
    player_view *view = &player->view;
    uint32_t handle = block * BLOCK_HANDLES + bit;
    access_level access = access_to(player, &stage->slots[view->blocks[block].slots[bit]]);
    if (access == HIDDEN) {
        view_leave(view, handle, stage->beat);
        if (handle == player->own_handle)
            player->own_handle = NO_HANDLE;
    } else if (access != view_access(view, block, bit)) {
        view_reenter(view, handle, access, stage->beat);
    }
}

/* Examines each slot in `doubtful` once, whether or not it is in the view already. A slot's mark
   says how far that has got, and needs no clearing between players. */
static void settle_doubtful(mirror_player *player, bool review_all)
{
    throng_mirror *mirror = player->mirror;
    if (mirror->mark > UINT32_MAX - 2) {
        memset(mirror->marks.items, 0, mirror->marks.capacity * sizeof(uint32_t));
        mirror->mark = 0;
    }
    uint32_t *marks = mirror->marks.items;
    const uint32_t doubted = ++mirror->mark;
    const uint32_t settled = ++mirror->mark;
    for (uint32_t index = 0; index < mirror->doubtful.count; index++)
        marks[mirror->doubtful.items[index]] = doubted;

    for (uint32_t block = 0; block < player->view.block_count; block++) {
        const view_block *handles = &player->view.blocks[block];
        for (uint64_t rest = handles->in_use & ~handles->leaving; rest; rest &= rest - 1) {
            uint32_t slot = handles->slots[lowest_bit(rest)];
            if (marks[slot] != doubted && !review_all)
                continue;
            marks[slot] = settled;
            review(player, block, lowest_bit(rest));
        }
    }
    for (uint32_t index = 0; index < mirror->doubtful.count; index++) {
        uint32_t slot = mirror->doubtful.items[index];
        if (marks[slot] == doubted)
            enter_if_visible(player, slot);
        marks[slot] = settled;
    }
}

static void scan_layer(mirror_player *player, const layer *in, throng_vec3 before, float stride)
{
    throng_mirror *mirror = player->mirror;
    const viewpoint *eye = &player->eye;
    float reach = in->radius * eye->scale + sqrtf(in->stride_squared) + stride;
    ARRAY_RESERVE(mirror->runs, in->cells.y.cells);
    uint32_t run_count = 0;
    for (grid_walk walk = grid_near(&in->cells, eye->position, reach); grid_next(&walk);)
        mirror->runs.items[run_count++] = (scan_run){.begin = walk.begin, .end = walk.end};

    const scan_query query = {
        .now = eye->position, .before = before, .radius_squared = radius_squared(in, eye)};
    uint32_t count =
        mirror->scan(&in->points, &query, mirror->runs.items, run_count, mirror->crossings.items);
    for (uint32_t index = 0; index < count; index++) {
        uint32_t crossing = mirror->crossings.items[index];
        uint32_t slot = in->slots.items[crossing / 2];
        /* One that only crossed the edge inwards is not in the view yet, so there is no need to
         * look. */
        if (crossing & 1 && !mirror->scene.slots[slot].reconsider && !isnan(before.x))
            enter_if_visible(player, slot);
        else
            *ARRAY_PUSH(mirror->doubtful) = slot;
    }
}

static void scan_layers(mirror_player *player, throng_vec3 before, float stride)
{
    const layers *sorted = &player->mirror->layers;
    for (uint32_t index = 0; index < sorted->sets.count; index++) {
        const layer *in = layer_find(&sorted->sets.items[index], player->eye.instance);
        if (in)
            scan_layer(player, in, before, stride);
    }
}

static void look_at_crowd(mirror_player *player, bool afresh)
{
    throng_mirror *mirror = player->mirror;
    crowd_look_around(player, afresh);
    uint32_t slot = player->avatar ? player->avatar->slot : 0;
    if (slot && (afresh || player->own_handle == NO_HANDLE || mirror->scene.slots[slot].reconsider))
        *ARRAY_PUSH(mirror->doubtful) = slot;
}

static viewpoint viewpoint_of(const mirror_player *player)
{
    const throng_entity *avatar = player->avatar;
    if (!avatar)
        return (viewpoint){0};
    float radius = word_to_float(avatar->words[HEAD_VIEW_RADIUS]);
    return (viewpoint){.position = entity_position(avatar),
                       .scale = radius > 0 ? radius / player->mirror->game->view_radius : 1,
                       .instance = entity_wide(avatar, HEAD_INSTANCE)};
}

static bool has_regrouped(mirror_player *player, bool is_new)
{
    if (!player->avatar || !(player->avatar->regrouped || is_new))
        return false;
    attachment_span groups = entity_attachments(player->avatar, ATTACHED_GROUP);
    attachment_span copies = entity_attachments(player->avatar, ATTACHED_COPY);
    uint64_t former = player->groups_hash;
    player->groups_hash = 1;
    for (uint32_t index = 0; index < groups.count; index++)
        player->groups_hash = random_mix(player->groups_hash + groups.items[index].key);
    for (uint32_t index = 0; index < copies.count; index++)
        player->groups_hash = random_mix(player->groups_hash - copies.items[index].key);
    return player->groups_hash != former;
}

void interest_update(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    const layers *sorted = &mirror->layers;
    detail_review(player);
    viewpoint before = player->eye;
    player->eye = viewpoint_of(player);
    float stride = throng_vec3_distance(before.position, player->eye.position);
    bool afresh = has_regrouped(player, before.scale < 0) || before.scale != player->eye.scale ||
                  before.instance != player->eye.instance || stride > mirror->game->view_radius / 4;
    if (afresh) {
        before.position = (throng_vec3){NAN, NAN, NAN};
        stride = 0;
    }

    mirror->doubtful.count = 0;
    if (player->crowd.phase == CROWD_ON)
        look_at_crowd(player, afresh);
    else if (player->avatar)
        scan_layers(player, before.position, stride);
    uint32_t count = afresh ? sorted->everywhere_slots.count : sorted->everywhere_changed.count;
    const uint32_t *placeless =
        afresh ? sorted->everywhere_slots.items : sorted->everywhere_changed.items;
    for (uint32_t index = 0; index < count; index++)
        *ARRAY_PUSH(mirror->doubtful) = placeless[index];
    if (mirror->doubtful.count || afresh)
        settle_doubtful(player, afresh);
    if (detail_has_outgrown(player))
        detail_thin(player);
    give_handles(player);
}
