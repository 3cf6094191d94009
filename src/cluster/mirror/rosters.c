#include "cluster/mirror/rosters.h"

#include "base/random.h"
#include "cluster/mirror/codes.h"
#include "cluster/mirror/view.h"
#include "model/wire/crowd_code.h"

/* Until then, a player who has yet to hear of an entity's new seat can keep it in its old one. */
enum { VACANT_BEATS = 64 };
/* A seat's patch serves baselines up to this old. */
enum { PATCH_BEATS = 48 };

_Static_assert(2 * LAP_STEPS < CROWD_ROUGH_REACH && LAPS * LAP_STEPS < CROWD_EXACT_REACH,
               "the laps tell which codes a client can read");

static guint hash_key(const void *hashed)
{
    const roster_key *key = hashed;
    uint64_t square = (uint64_t)(uint32_t)key->x << 32 | (uint32_t)key->y;
    return (guint)random_mix(random_mix(key->instance + square) + key->audience + (key->set << 48));
}

static gboolean is_same_key(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(roster_key)) == 0;
}

roster *rosters_find(const rosters *seating, throng_id instance, throng_id group)
{
    const roster_key key = {.instance = instance, .audience = group};
    return g_hash_table_lookup(seating->by_audience, &key);
}

static void set_first(rosters *seating, const roster_key *of, roster *first)
{
    const roster_key key = {.instance = of->instance, .audience = of->audience};
    if (first)
        g_hash_table_insert(seating->by_audience, g_memdup2(&key, sizeof key), first);
    else
        g_hash_table_remove(seating->by_audience, &key);
}

static void forget_bounds(roster *of)
{
    of->low = (throng_vec3){INFINITY, INFINITY, INFINITY};
    of->high = (throng_vec3){-INFINITY, -INFINITY, -INFINITY};
}

static roster *add_roster(rosters *seating, const roster_key *key, float radius, uint32_t beat)
{
    roster *added = memory_new(1, sizeof *added);
    added->key = *key;
    added->radius = radius;
    forget_bounds(added);
    for (int band = 0; band < BANDS; band++)
        added->sorted_beats[band] = beat - 1;
    added->next = rosters_find(seating, key->instance, key->audience);
    set_first(seating, key, added);
    g_hash_table_insert(seating->by_key, &added->key, added);
    *ARRAY_PUSH(seating->all) = added;
    seating->version++;
    return added;
}

static void free_roster(roster *freed)
{
    for (int band = 0; band < BANDS; band++)
        points_release(&freed->bands[band]);
    points_release(&freed->departed);
    free(freed->blocks.items);
    free(freed);
}

static void remove_roster(rosters *seating, uint32_t index)
{
    roster *removed = seating->all.items[index];
    roster *before = rosters_find(seating, removed->key.instance, removed->key.audience);
    if (before == removed) {
        set_first(seating, &removed->key, removed->next);
    } else {
        while (before->next != removed)
            before = before->next;
        before->next = removed->next;
    }
    g_hash_table_remove(seating->by_key, &removed->key);
    seating->all.items[index] = seating->all.items[--seating->all.count];
    seating->version++;
    free_roster(removed);
}

void rosters_release(rosters *seating)
{
    if (!seating->by_key)
        return;
    g_hash_table_unref(seating->by_key);
    g_hash_table_unref(seating->by_audience);
    for (uint32_t index = 0; index < seating->all.count; index++)
        free_roster(seating->all.items[index]);
    for (uint32_t index = 0; index < seating->blocks.count; index++)
        free(seating->blocks.items[index]);
    free(seating->all.items);
    free(seating->blocks.items);
    free(seating->free_blocks.items);
    free(seating->seat_of.items);
    free(seating->by_owner.entries);
    free(seating->owned.items);
    free(seating->scratch.items);
    *seating = (rosters){0};
}

/* Seats --------------------------------------------------------------------------------------- */

static roster_block *add_block(rosters *seating, roster *to)
{
    if (!seating->free_blocks.count) {
        roster_block *made = memory_new(1, sizeof *made);
        made->index = seating->blocks.count;
        *ARRAY_PUSH(seating->blocks) = made;
        *ARRAY_PUSH(seating->free_blocks) = made->index;
    }
    uint32_t index = seating->free_blocks.items[--seating->free_blocks.count];
    roster_block *block = seating->blocks.items[index];
    block->roster = to;
    *ARRAY_PUSH(to->blocks) = index;
    return block;
}

static roster_block *open_block(rosters *seating, roster *of)
{
    for (; of->first_open < of->blocks.count; of->first_open++) {
        roster_block *block = seating->blocks.items[of->blocks.items[of->first_open]];
        if (~(block->taken | block->vacated))
            return block;
    }
    return add_block(seating, of);
}

static const throng_entity *parent_of(const scene_slot *slot, const throng_entity *link)
{
    return slot->is_child ? table_find(link->table, entity_wide(link, HEAD_PARENT)) : NULL;
}

/* Whoever sees the entity is in this group, or owns it or one of its parents. */
static throng_id audience_of(const scene_slot *slot)
{
    for (const throng_entity *link = slot->entity; link; link = parent_of(slot, link)) {
        if (entity_wide(link, HEAD_SEEN_BY))
            return entity_wide(link, HEAD_SEEN_BY);
    }
    return 0;
}

static void note_change(roster_block *block, uint32_t bit, uint32_t beat)
{
    block->changed_beat = beat;
    block->seats[bit].changed_beat = beat;
}

static void start_laps(seat_history *history, uint32_t beat)
{
    for (int lap = 0; lap < LAPS; lap++)
        history->lap_beats[lap] = beat;
    history->lap_steps = 0;
}

static uint32_t take_seat(rosters *seating, const scene *stage, uint32_t index,
                          uint32_t former_seat)
{
    const scene_slot *slot = &stage->slots[index];
    float radius = slot->layer->radius;
    const roster_key key = {.instance = slot->layer_key.instance,
                            .audience = audience_of(slot),
                            .x = (int32_t)floorf(slot->seen_at.x / fmaxf(radius, 1)),
                            .y = (int32_t)floorf(slot->seen_at.y / fmaxf(radius, 1)),
                            .set = slot->layer_key.set};
    roster *found = g_hash_table_lookup(seating->by_key, &key);
    roster_block *block =
        open_block(seating, found ? found : add_roster(seating, &key, radius, stage->beat));
    uint32_t bit = lowest_bit(~(block->taken | block->vacated));
    block->taken |= only_bit(bit);
    block->encoded_beat = stage->beat - 1;
    note_change(block, bit, stage->beat);
    block->histories[bit] = (seat_history){.id = slot->entity->id,
                                           .slot = index,
                                           .former_seat = former_seat,
                                           .taken_beat = stage->beat,
                                           .climbed_beat = stage->beat,
                                           .teleports = slot->wire[0]};
    start_laps(&block->histories[bit], stage->beat);
    return block->index * BLOCK_HANDLES + bit;
}

static throng_vec3 place_of(const roster_block *block, uint32_t bit)
{
    return (throng_vec3){block->coordinates[0][bit], block->coordinates[1][bit],
                         block->coordinates[2][bit]};
}

static void leave_seat(roster_block *block, uint32_t bit, uint32_t beat)
{
    block->taken &= ~only_bit(bit);
    block->vacated |= only_bit(bit);
    block->seats[bit].exact_code = 0;
    note_change(block, bit, beat);
    points_add(&block->roster->departed, place_of(block, bit), block->index * BLOCK_HANDLES + bit);
}

static bool keeps_seat(const roster_block *block, uint32_t bit, const scene_slot *slot)
{
    const roster *in = block->roster;
    if (slot->wire[0] != block->histories[bit].teleports)
        return false;
    if (slot->reconsider &&
        (slot->layer_key.instance != in->key.instance || slot->layer_key.set != in->key.set ||
         audience_of(slot) != in->key.audience))
        return false;
    /* It may stray by half a square, so that one on a border does not go to and fro. */
    float side = MAX(in->radius, 1);
    return fabsf(slot->seen_at.x - ((float)in->key.x + 0.5F) * side) <= side &&
           fabsf(slot->seen_at.y - ((float)in->key.y + 0.5F) * side) <= side;
}

static void count_laps(seat_history *history, const motion *before, const motion *now,
                       uint32_t beat)
{
    int64_t stride = MAX(llabs((int64_t)now->position[0] - before->position[0]),
                         llabs((int64_t)now->position[1] - before->position[1]));
    if (stride > LAP_STEPS) {
        start_laps(history, beat);
        return;
    }
    if (history->lap_steps + stride > LAP_STEPS) {
        memmove(history->lap_beats + 1, history->lap_beats, (LAPS - 1) * sizeof(uint32_t));
        history->lap_beats[0] = beat - 1;
        history->lap_steps = 0;
    }
    history->lap_steps += (uint32_t)stride;
}

static uint32_t later_of(uint32_t one, uint32_t other)
{
    return is_after(one, other) ? one : other;
}

static void renew_patch(roster_seat *seat, seat_history *history, const scene *stage, buffer *patch)
{
    seat->patched_beat = stage->stamps[history->slot].public_beat;
    history->patch_beat = stage->beat - PATCH_BEATS;
    patch->count = 0;
    codes_write_patch(stage, history->slot, history->patch_beat, ACCESS_ALL, patch);
    seat->patch_size = patch->count <= sizeof seat->patch ? (uint8_t)patch->count : 0;
    memcpy(seat->patch, patch->items, seat->patch_size);
    if (!seat->patch_size || !is_after(seat->patched_beat, history->patch_beat))
        history->patch_beat = seat->patched_beat;
}

static void update_seat(rosters *seating, uint32_t number, const scene *stage)
{
    roster_block *block = seating->blocks.items[number / BLOCK_HANDLES];
    uint32_t bit = number % BLOCK_HANDLES;
    roster_seat *seat = &block->seats[bit];
    seat_history *history = &block->histories[bit];
    const scene_slot *slot = &stage->slots[history->slot];
    const scene_stamps *stamps = &stage->stamps[history->slot];
    const motion *now = &stage->motions[stage->beat % MOTION_HISTORY][history->slot];
    const motion *before = &stage->motions[(stage->beat - 1) % MOTION_HISTORY][history->slot];
    if (history->taken_beat != stage->beat)
        count_laps(history, before, now, stage->beat);
    if (now->position[2] != before->position[2])
        history->climbed_beat = stage->beat;
    if (slot->reconsider)
        note_change(block, bit, stage->beat);

    bool has_code = stage->beat - stamps->moved_beat < REST_BEATS &&
                    stamps->facing_steps <= CROWD_EXACT_FACING_STEPS;
    seat->exact_code = has_code ? crowd_code_exact(now) : 0;
    if (history->taken_beat == stage->beat || stamps->public_beat == stage->beat)
        renew_patch(seat, history, stage, &seating->scratch);
    seat->ready_beat = later_of(later_of(history->patch_beat, history->climbed_beat),
                                history->lap_beats[LAPS - 1]);

    throng_vec3 at = slot->seen_at;
    block->coordinates[0][bit] = at.x;
    block->coordinates[1][bit] = at.y;
    block->coordinates[2][bit] = at.z;
    roster *in = block->roster;
    in->low = (throng_vec3){MIN(in->low.x, at.x), MIN(in->low.y, at.y), MIN(in->low.z, at.z)};
    in->high = (throng_vec3){MAX(in->high.x, at.x), MAX(in->high.y, at.y), MAX(in->high.z, at.z)};
}

uint32_t rosters_first_owned(const rosters *seating, throng_id avatar)
{
    return GPOINTER_TO_UINT(id_map_get(&seating->by_owner, avatar));
}

static void list_owners(rosters *seating, const scene_slot *slot, uint32_t seat)
{
    throng_id listed = slot->entity->id;
    for (const throng_entity *link = slot->entity; link; link = parent_of(slot, link)) {
        throng_id owner = entity_wide(link, HEAD_OWNER);
        if (!owner || owner == listed)
            continue;
        listed = owner;
        uint32_t next = rosters_first_owned(seating, owner);
        *ARRAY_PUSH(seating->owned) = (owned_seat){.seat = seat, .next = next};
        id_map_put(&seating->by_owner, owner, GUINT_TO_POINTER(seating->owned.count));
    }
}

static void seat_slot(rosters *seating, const scene *stage, const layers *sorted, uint32_t index)
{
    const scene_slot *slot = &stage->slots[index];
    bool is_placed = slot->entity && slot->layer && slot->layer != &sorted->everywhere;
    uint32_t *seat_plus_one = &seating->seat_of.items[index];
    uint32_t former_seat = *seat_plus_one;
    if (*seat_plus_one) {
        roster_block *block = seating->blocks.items[(*seat_plus_one - 1) / BLOCK_HANDLES];
        uint32_t bit = (*seat_plus_one - 1) % BLOCK_HANDLES;
        if (!is_placed || !keeps_seat(block, bit, slot)) {
            leave_seat(block, bit, stage->beat);
            *seat_plus_one = 0;
        }
    }
    if (!is_placed)
        return;
    if (!*seat_plus_one)
        *seat_plus_one = take_seat(seating, stage, index, former_seat) + 1;
    uint32_t seat = *seat_plus_one - 1;
    update_seat(seating, seat, stage);
    list_owners(seating, slot, seat);
}

/* Opens the seats that have been vacant for long enough, and gives up the empty blocks. */
static void tidy_roster(rosters *seating, roster *tidied, uint32_t beat)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < tidied->blocks.count; index++) {
        roster_block *block = seating->blocks.items[tidied->blocks.items[index]];
        for (uint64_t rest = block->vacated; rest; rest &= rest - 1) {
            if (beat - block->seats[lowest_bit(rest)].changed_beat >= VACANT_BEATS)
                block->vacated &= ~only_bit(lowest_bit(rest));
        }
        if (block->taken | block->vacated) {
            tidied->blocks.items[kept++] = block->index;
        } else {
            block->roster = NULL;
            *ARRAY_PUSH(seating->free_blocks) = block->index;
        }
    }
    tidied->blocks.count = kept;
    tidied->first_open = 0;
    points_clear(&tidied->departed);
    forget_bounds(tidied);
}

void rosters_refresh(rosters *seating, const scene *stage, const layers *sorted)
{
    if (!seating->by_key) {
        seating->by_key = g_hash_table_new(hash_key, is_same_key);
        seating->by_audience = g_hash_table_new_full(hash_key, is_same_key, g_free, NULL);
    }
    for (uint32_t index = seating->all.count; index-- > 0;) {
        tidy_roster(seating, seating->all.items[index], stage->beat);
        if (!seating->all.items[index]->blocks.count)
            remove_roster(seating, index);
    }
    if (seating->owned.count) {
        memset(seating->by_owner.entries, 0, seating->by_owner.capacity * sizeof(id_map_entry));
        seating->by_owner.count = 0;
        seating->owned.count = 0;
    }
    ARRAY_RESERVE(seating->seat_of, stage->count);
    for (uint32_t index = 1; index < stage->count; index++)
        seat_slot(seating, stage, sorted, index);
    for (uint32_t index = 0; index < seating->all.count; index++)
        points_sort(&seating->all.items[index]->departed);
}

const point_set *roster_band(const rosters *seating, roster *of, uint32_t band, uint32_t beat)
{
    point_set *set = &of->bands[band];
    if (of->sorted_beats[band] == beat)
        return set;
    of->sorted_beats[band] = beat;
    uint64_t turns = 0;
    for (uint32_t bit = beat % band_periods[band]; bit < BLOCK_HANDLES; bit += band_periods[band])
        turns |= only_bit(bit);
    points_clear(set);
    for (uint32_t index = 0; index < of->blocks.count; index++) {
        const roster_block *block = seating->blocks.items[of->blocks.items[index]];
        for (uint64_t rest = block->taken & turns; rest; rest &= rest - 1)
            points_add(set, place_of(block, lowest_bit(rest)),
                       block->index * BLOCK_HANDLES + lowest_bit(rest));
    }
    points_sort(set);
    return set;
}
