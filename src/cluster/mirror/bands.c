/* The near crowd. What is important to a player and the nearest go in every beat, and bands of the
   next nearest every few. Each band is a number of entities, not a distance, so it costs the same
   in any crowd. Nothing is remembered of them: the passes make good what is lost. */
#include "cluster/mirror/state.h"

#include "model/wire/crowd_code.h"

#include <throng/game.h>

/* The player's own avatar is among them. */
enum { LEAST_NEAREST = 33, MOST_NEAREST = 47 };
enum {
    USUAL_ENTRY_BYTES = 7,
    GAP_MAX_BYTES = 3,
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
    throng_mirror *mirror = player->mirror;
    uint32_t index = crowd_view_find(&player->view.crowd, seat / BLOCK_HANDLES);
    if (index == NO_BLOCK)
        index = crowd_view_add(&player->view.crowd, seat / BLOCK_HANDLES, mirror->scene.beat);
    if (index == NO_BLOCK)
        return;
    mirror->picks->handles[index] |= only_bit(seat % BLOCK_HANDLES);
    mirror->picks->blocks[index / 64] |= only_bit(index % 64);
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
    for (uint32_t index = 0; index < mirror->found.count; index++)
        pick(player, mirror->found.items[index]);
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
    uint32_t count_at, end; /* In the datagram. It is open if nothing has followed `end`. */
    uint32_t next_handle;
    uint16_t sequence;
} scatter;

static bool is_open(const mirror_player *player, const scatter *section, uint32_t handle)
{
    const buffer *out = &player->mirror->datagram;
    return section->end == out->count && section->sequence == player->view.sent.next_sequence &&
           handle >= section->next_handle && out->items[section->count_at] < SCATTER_MAX_ENTRIES;
}

/* Writes all but the entry itself, for which there is then room. */
static bool begin_entry(mirror_player *player, scatter *section, uint32_t handle, uint32_t size)
{
    buffer *out = &player->mirror->datagram;
    if (!snapshot_make_room(player, SCATTER_HEAD_BYTES + GAP_MAX_BYTES + size))
        return false;
    if (!is_open(player, section, handle)) {
        put_u8(out, SECTION_CROWD_SCATTER);
        *section = (scatter){.count_at = out->count, .sequence = player->view.sent.next_sequence};
        put_u8(out, 0);
    }
    out->items[section->count_at]++;
    put_varint(out, handle - section->next_handle);
    section->next_handle = handle + 1;
    section->end = out->count + size;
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

static void send_unusual(mirror_player *player, scatter *section, uint32_t handle)
{
    throng_mirror *mirror = player->mirror;
    buffer *entry = &mirror->scratch;
    entry->count = 0;
    passes_write_entry(player, handle, entry);
    if (entry->count > LONG_ENTRY_BYTES)
        hasten_block(player, handle / BLOCK_HANDLES);
    if (entry->count && entry->count <= mirror->largest_piece &&
        begin_entry(player, section, handle, entry->count))
        put_bytes(&mirror->datagram, entry->items, entry->count);
}

static void send_block_picks(mirror_player *player, scatter *section, uint32_t index,
                             uint64_t handles)
{
    throng_mirror *mirror = player->mirror;
    const crowd_block *block = &player->view.crowd.blocks.items[index];
    const roster_block *source = mirror->rosters.blocks.items[block->source];
    bool is_stale = handles & (~block->in_use | block->pending) ||
                    is_after(player->crowd.afresh_beat, block->reviewed_beat);
    for (uint64_t rest = handles; rest; rest &= rest - 1)
        is_stale |= is_after(source->seats[lowest_bit(rest)].changed_beat, block->reviewed_beat);
    if (is_stale) {
        crowd_review(player, index);
        uint64_t unsent = passes_send_handles(player, index, handles & block->pending);
        crowd_view_owe(&player->view.crowd, index, unsent);
    }
    handles &= block->in_use & ~block->pending & ~block->parked & source->taken;
    for (; handles; handles &= handles - 1) {
        uint32_t bit = lowest_bit(handles);
        const roster_seat *seat = &source->seats[bit];
        if (!seat->exact_code || is_after(seat->plain_beat, block->base) ||
            block->privileged >> bit & 1)
            send_unusual(player, section, index * BLOCK_HANDLES + bit);
        else if (begin_entry(player, section, index * BLOCK_HANDLES + bit, CROWD_EXACT_BYTES))
            put_bytes(&mirror->datagram, &seat->exact_code, CROWD_EXACT_BYTES);
    }
}

/* Sends what has been picked and not yet sent in this snapshot, in about `bytes` at most. */
static void send_picks(mirror_player *player, uint32_t bytes)
{
    throng_mirror *mirror = player->mirror;
    crowd_picks *picks = mirror->picks;
    name_list *blocks = &mirror->found;
    blocks->count = 0;
    for (uint32_t word = 0; word * 64 < player->view.crowd.blocks.count; word++) {
        for (; picks->blocks[word]; picks->blocks[word] &= picks->blocks[word] - 1) {
            uint32_t index = word * 64 + lowest_bit(picks->blocks[word]);
            __builtin_prefetch(&player->view.crowd.blocks.items[index]);
            *ARRAY_PUSH(*blocks) = index;
        }
    }
    uint32_t reserved = snapshot_bytes_left(mirror) - MIN(bytes, snapshot_bytes_left(mirror));
    scatter section = {0};
    /* If they do not all fit, it is not always the same that wait. */
    uint32_t at = blocks->count ? mirror->scene.beat * 2654435761U % blocks->count : 0;
    for (uint32_t left = blocks->count; left; left--) {
        uint32_t index = blocks->items[at];
        at = at + 1 < blocks->count ? at + 1 : 0;
        uint64_t handles = picks->handles[index] & ~picks->sent[index];
        picks->handles[index] = 0;
        if (!handles || snapshot_bytes_left(mirror) <= reserved)
            continue;
        picks->sent[index] |= handles;
        send_block_picks(player, &section, index, handles);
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
    if (!mirror->picks)
        mirror->picks = memory_new(1, sizeof *mirror->picks);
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
    memset(mirror->picks->sent, 0, player->view.crowd.blocks.count * sizeof(uint64_t));
}
