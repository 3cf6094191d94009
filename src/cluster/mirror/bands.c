/* The near crowd. What is important to a player and the nearest go in every beat, and bands of the
   next nearest every few. Each band is a number of entities, not a distance, so it costs the same
   in any crowd. Nothing is remembered of them: the passes make good what is lost. */
#include "cluster/mirror/state.h"

#include "base/random.h"
#include "model/wire/crowd_code.h"

#include <throng/game.h>

/* The player's own avatar is among them. */
enum { LEAST_NEAREST = 33, MOST_NEAREST = 47 };
enum {
    USUAL_ENTRY_BYTES = 8,
    HANDLE_MAX_BYTES = 3,
    SCATTER_HEAD_BYTES = 2,
    SCATTER_MAX_ENTRIES = 255
};
/* News this long is not worth repeating in every beat until its block's turn. */
enum { LONG_ENTRY_BYTES = 24 };
enum { LEAST_IN_A_BAND = 12, MOST_IN_A_BAND = 200, MOST_DEPARTED = 64 };
/* The bands leave the passes enough to go round in this time. */
static const float round_seconds = 1.1F;

/* Picking -------------------------------------------------------------------------------------- */

static void pick(mirror_player *player, uint32_t seat)
{
    *ARRAY_PUSH(player->mirror->picks) = seat;
}

/* The entity that left it may need to enter its new seat. */
static void pick_former(mirror_player *player, uint32_t seat)
{
    const roster_block *source = player->mirror->rosters.blocks.items[seat / BLOCK_HANDLES];
    uint32_t bit = seat % BLOCK_HANDLES;
    uint32_t index = crowd_view_find(&player->view.crowd, source->index);
    if (index == NO_BLOCK || !(player->view.crowd.blocks.items[index].in_use >> bit & 1))
        return;
    uint32_t awaited = source->vacated >> bit & 1
                           ? crowd_awaited_seat(player, &source->histories[bit])
                           : NO_HANDLE;
    pick(player, awaited == NO_HANDLE ? seat : awaited);
}

static void pick_if_visible(mirror_player *player, const throng_entity *entity)
{
    const throng_mirror *mirror = player->mirror;
    uint32_t seat = entity && entity->slot ? mirror->rosters.seat_of.items[entity->slot] : 0;
    if (!seat || interest_access(player, &mirror->scene.slots[entity->slot]) == HIDDEN)
        return;
    pick(player, seat - 1);
    *ARRAY_PUSH(player->crowd.important) = seat - 1;
}

static void pick_important(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    /* Those of the last beat may have to leave. */
    name_list *former = &player->crowd.important;
    for (uint32_t index = 0; index < former->count; index++) {
        uint32_t block = crowd_view_find(&player->view.crowd, former->items[index] / BLOCK_HANDLES);
        if (block != NO_BLOCK)
            crowd_review(player, block);
        pick_former(player, former->items[index]);
    }
    former->count = 0;

    const attachment *marked = entity_attachment(player->avatar, ATTACHED_IMPORTANT, 0);
    cursor ids = marked ? attachment_bytes(marked) : (cursor){0};
    while (ids.left) {
        const throng_entity *entity = table_find(&mirror->table, take_u64(&ids));
        if (!entity)
            continue;
        pick_if_visible(player, entity);
        attachment_span members = entity_attachments(entity, ATTACHED_MEMBER);
        for (uint32_t index = 0; index < MIN(members.count, THRONG_MAX_IMPORTANT); index++)
            pick_if_visible(player, table_find(&mirror->table, members.items[index].key));
    }
    const rosters *seating = &mirror->rosters;
    for (uint32_t at = rosters_first_owned(seating, player->avatar_id); at;
         at = seating->owned.items[at - 1].next) {
        uint32_t seat = seating->owned.items[at - 1].seat;
        const roster_block *source = seating->blocks.items[seat / BLOCK_HANDLES];
        pick_if_visible(player,
                        mirror->scene.slots[source->histories[seat % BLOCK_HANDLES].slot].entity);
    }
}

typedef struct band_search {
    mirror_player *player;
    uint32_t band;
} band_search;

static void gather_band(void *user, float radius, uint32_t most, name_list *found)
{
    const band_search *search = user;
    const mirror_player *player = search->player;
    const throng_mirror *mirror = player->mirror;
    for (uint32_t index = 0; index < player->crowd.rosters.count; index++) {
        roster *each = player->crowd.rosters.items[index];
        float within = MIN(radius, each->radius * player->eye.scale);
        if (roster_distance_squared(each, player->eye.position) <= within * within)
            points_gather(roster_band(&mirror->rosters, each, search->band, mirror->scene.beat),
                          mirror->within, player->eye.position, within, most, found);
    }
}

static void pick_band(mirror_player *player, uint32_t band, uint32_t least, uint32_t most)
{
    throng_mirror *mirror = player->mirror;
    const nearest_search search = {.gather = gather_band,
                                   .user = &(band_search){player, band},
                                   .least = least,
                                   .most = most,
                                   .widest = mirror->layers.widest * player->eye.scale};
    float *radius = &player->crowd.band_radii[band];
    *radius = nearest_find(&search, *radius, &mirror->found);
    ARRAY_RESERVE(mirror->picks, mirror->picks.count + mirror->found.count);
    for (uint32_t index = 0; index < mirror->found.count; index++)
        mirror->picks.items[mirror->picks.count++] = mirror->found.items[index];
}

static void pick_departed(mirror_player *player, float radius)
{
    throng_mirror *mirror = player->mirror;
    mirror->found.count = 0;
    for (uint32_t index = 0; index < player->crowd.rosters.count; index++)
        points_gather(&player->crowd.rosters.items[index]->departed, mirror->within,
                      player->eye.position, radius, MOST_DEPARTED, &mirror->found);
    for (uint32_t index = 0; index < mirror->found.count; index++)
        pick_former(player, mirror->found.items[index]);
}

/* Sending -------------------------------------------------------------------------------------- */

/* The scattered section that is being written. */
typedef struct scatter {
    uint32_t count_at; /* In the datagram. */
    uint32_t count;    /* 0 if none is open. */
} scatter;

/* Writes the entry's handle. Returns false if there is no room for that and `size` more. */
static inline bool begin_entry(mirror_player *player, scatter *section, uint32_t handle,
                               uint32_t size)
{
    buffer *out = &player->mirror->datagram;
    size += SCATTER_HEAD_BYTES + HANDLE_MAX_BYTES;
    if (!section->count || section->count == SCATTER_MAX_ENTRIES ||
        size > snapshot_room(player->mirror)) {
        if (!snapshot_make_room(player, size))
            return false;
        put_u8(out, SECTION_CROWD_SCATTER);
        *section = (scatter){.count_at = out->count};
        put_u8(out, 0);
    }
    out->items[section->count_at] = (uint8_t)++section->count;
    put_varint(out, handle);
    return true;
}

static void hasten_block(mirror_player *player, uint32_t index)
{
    crowd_block *block = &player->view.crowd.blocks.items[index];
    uint32_t beat = player->mirror->scene.beat;
    if (beat - block->passed_beat <= player->round_trip_eighths / 8 + 1)
        return;
    block->passed_beat = beat;
    crowd_view_owe(&player->view.crowd, index, UINT64_MAX);
}

static void send_unusual(mirror_player *player, scatter *section, uint32_t index, uint32_t bit)
{
    throng_mirror *mirror = player->mirror;
    const crowd_block *block = &player->view.crowd.blocks.items[index];
    const roster_block *source = mirror->rosters.blocks.items[block->source];
    if (!((block->in_use & ~block->pending) >> bit & 1) ||
        is_after(source->seats[bit].changed_beat, block->reviewed_beat) ||
        is_after(player->crowd.afresh_beat, block->reviewed_beat))
        crowd_review(player, index);
    if (block->pending >> bit & 1) {
        section->count = 0;
        crowd_view_owe(&player->view.crowd, index,
                       passes_send_handles(player, index, only_bit(bit)));
        return;
    }
    if (!((block->in_use & ~block->parked & source->taken) >> bit & 1))
        return;
    buffer *entry = &mirror->scratch;
    entry->count = 0;
    passes_write_entry(player, index * BLOCK_HANDLES + bit, entry);
    if (entry->count > LONG_ENTRY_BYTES)
        hasten_block(player, index);
    if (entry->count && entry->count <= mirror->largest_piece &&
        begin_entry(player, section, index * BLOCK_HANDLES + bit, entry->count))
        put_bytes(&mirror->datagram, entry->items, entry->count);
}

/* The hot loop's body. */
static inline void send_pick(mirror_player *player, scatter *section, uint32_t picked)
{
    throng_mirror *mirror = player->mirror;
    uint32_t index = crowd_view_find(&player->view.crowd, picked / BLOCK_HANDLES);
    if (index == NO_BLOCK)
        index = crowd_view_add(&player->view.crowd, picked / BLOCK_HANDLES, mirror->scene.beat);
    if (index == NO_BLOCK)
        return;
    uint32_t bit = picked % BLOCK_HANDLES;
    const crowd_block *block = &player->view.crowd.blocks.items[index];
    const roster_seat *seat = &mirror->rosters.blocks.items[picked / BLOCK_HANDLES]->seats[bit];
    uint64_t usual = block->in_use & ~(block->pending | block->parked | block->privileged);
    if (!(usual >> bit & 1) || !seat->exact_code || is_after(seat->ready_beat, block->base) ||
        is_after(seat->changed_beat, block->reviewed_beat) ||
        is_after(player->crowd.afresh_beat, block->reviewed_beat)) {
        send_unusual(player, section, index, bit);
        return;
    }
    /* With no branch, since none could be foreseen. */
    uint64_t is_patched = is_after(seat->patched_beat, block->base);
    uint64_t code = seat->exact_code | is_patched * CROWD_HAS_PATCH;
    uint32_t size = CROWD_EXACT_BYTES + (uint32_t)is_patched * seat->patch_size;
    if (!begin_entry(player, section, index * BLOCK_HANDLES + bit, size))
        return;
    uint8_t *out = buffer_room(&mirror->datagram, sizeof code + sizeof seat->patch);
    memcpy(out, &code, sizeof code);
    memcpy(out + CROWD_EXACT_BYTES, seat->patch, sizeof seat->patch);
    mirror->datagram.count += size;
}

/* Drops those that this snapshot has had, and starts to fetch what the rest will need. */
static void sift_picks(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    const crowd_view *view = &player->view.crowd;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < mirror->picks.count; at++) {
        uint32_t seat = mirror->picks.items[at];
        uint64_t *had = &mirror->picked.items[seat / BLOCK_HANDLES];
        mirror->picks.items[kept] = seat;
        kept += !(*had >> seat % BLOCK_HANDLES & 1);
        *had |= only_bit(seat % BLOCK_HANDLES);
        __builtin_prefetch(
            &mirror->rosters.blocks.items[seat / BLOCK_HANDLES]->seats[seat % BLOCK_HANDLES]);
        uint32_t index = crowd_view_find(view, seat / BLOCK_HANDLES);
        if (index != NO_BLOCK)
            __builtin_prefetch(&view->blocks.items[index]);
    }
    mirror->picks.count = kept;
}

/* In about `bytes` at most. */
static void send_picks(mirror_player *player, uint32_t bytes)
{
    throng_mirror *mirror = player->mirror;
    sift_picks(player);
    uint32_t count = mirror->picks.count;
    mirror->picks.count = 0;
    uint32_t reserved = snapshot_bytes_left(mirror) - MIN(bytes, snapshot_bytes_left(mirror));
    scatter section = {0};
    /* If they do not all fit, it is not always the same that wait. */
    uint32_t at = count ? (uint32_t)random_mix(mirror->scene.beat) % count : 0;
    for (uint32_t left = count; left && snapshot_bytes_left(mirror) > reserved; left--) {
        send_pick(player, &section, mirror->picks.items[at]);
        at = at + 1 < count ? at + 1 : 0;
    }
}

/* How many entities each of the outer bands can have. */
static uint32_t band_size(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    float left = (float)snapshot_bytes_left(mirror);
    float for_passes =
        (float)player->crowd.last_round.bytes / (round_seconds * (float)mirror->beats_a_second);
    float bytes = CLAMP(left - for_passes, left / 8, left / 3);
    return MIN((uint32_t)(bytes / USUAL_ENTRY_BYTES / (BANDS - 1)), MOST_IN_A_BAND);
}

void bands_send(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    ARRAY_RESERVE(mirror->picked, mirror->rosters.blocks.count);
    pick_important(player);
    send_picks(player, snapshot_bytes_left(mirror) / 3);

    uint32_t bytes = snapshot_bytes_left(mirror) * 2 / 3;
    uint32_t nearest = CLAMP(bytes / USUAL_ENTRY_BYTES, 4, MOST_NEAREST);
    pick_band(player, 0, MIN(nearest * 3 / 4, LEAST_NEAREST), nearest);
    float reach = player->crowd.band_radii[0];
    send_picks(player, bytes);

    uint32_t size = band_size(player);
    for (uint32_t band = 1; band < BANDS && size >= LEAST_IN_A_BAND; band++) {
        /* The passes may come nearly as often. */
        if (player->crowd.last_round.beats < band_periods[band] * 3 / 2)
            break;
        pick_band(player, band, size / 2, size * 3 / 2);
        reach = MAX(reach, player->crowd.band_radii[band]);
    }
    pick_departed(player, reach * 1.5F);
    send_picks(player, snapshot_bytes_left(mirror) / 2);
    memset(mirror->picked.items, 0, mirror->rosters.blocks.count * sizeof(uint64_t));
}
