/* The far crowd. Its blocks take turns to go whole, in whatever room the snapshot has left, and
   what is lost goes again out of turn. Only these sendings are acknowledged. */
#include "cluster/mirror/state.h"

/* Visiting a block costs about as much time as sending this many bytes. */
enum { BYTES_A_VISIT = 48 };

static void begin_section(mirror_player *player, uint8_t tag, uint32_t index, uint64_t present,
                          uint64_t covers)
{
    if (present)
        section_put_head(&player->mirror->datagram, tag, index, present);
    const sent_note note = {.handles = covers,
                            .beat = player->view.crowd.blocks.items[index].passed_beat,
                            .block = (uint16_t)index,
                            .in_crowd = true};
    if (covers)
        sent_add_note(&player->view.sent, note);
}

uint8_t passes_write_entry(mirror_player *player, uint32_t handle, buffer *out)
{
    throng_mirror *mirror = player->mirror;
    const crowd_block *block = &player->view.crowd.blocks.items[handle / BLOCK_HANDLES];
    uint32_t bit = handle % BLOCK_HANDLES;
    const roster_block *source = mirror->rosters.blocks.items[block->source];
    access_level access = crowd_block_access(block, bit);
    if (block->pending >> bit & 1) {
        codes_write_enter(&mirror->codes, source->histories[bit].slot, access, out);
        return SECTION_CROWD_ENTER;
    }
    crowd_codes_write(
        &mirror->scene, source, bit,
        (seat_request){.baseline = crowd_block_baseline(block, bit), .access = access}, out);
    return SECTION_CROWD_UPDATE;
}

/* Encodes these for this player alone. Like the next two, it returns those that did not fit. */
static uint64_t send_apart(mirror_player *player, uint32_t index, uint8_t tag, uint64_t handles)
{
    throng_mirror *mirror = player->mirror;
    buffer *entries = &mirror->scratch;
    while (handles) {
        uint32_t room = snapshot_room(mirror);
        uint32_t size = 0;
        uint64_t present = 0;
        uint64_t covers = 0;
        entries->count = 0;
        for (; handles; handles &= handles - 1) {
            uint32_t handle = index * BLOCK_HANDLES + lowest_bit(handles);
            uint32_t start = entries->count;
            passes_write_entry(player, handle, entries);
            size = entries->count - start;
            if (size > mirror->largest_piece) {
                *ARRAY_PUSH(mirror->oversized) = handle;
                entries->count = start;
                continue;
            }
            if (size && SECTION_HEAD_MAX_BYTES + entries->count > room) {
                entries->count = start;
                break;
            }
            present |= size ? handles & -handles : 0;
            covers |= handles & -handles;
        }
        begin_section(player, tag, index, present, covers);
        put_bytes(&mirror->datagram, entries->items, entries->count);
        if (handles && !snapshot_make_room(player, SECTION_HEAD_MAX_BYTES + size))
            break;
    }
    return handles;
}

static uint64_t send_leaves(mirror_player *player, uint32_t index, uint64_t handles)
{
    if (handles && !snapshot_make_room(player, SECTION_HEAD_MAX_BYTES))
        return handles;
    begin_section(player, SECTION_CROWD_LEAVE, index, handles, handles);
    return 0;
}

static uint64_t bits_below(uint32_t bit)
{
    return bit < BLOCK_HANDLES ? only_bit(bit) - 1 : UINT64_MAX;
}

/* Each run that no unwanted entry breaks is one copy. */
static void copy_entries(throng_mirror *mirror, const block_encoding *encoding, uint64_t wanted)
{
    const uint8_t *bytes = mirror->crowd_codes.bytes.items + encoding->offset;
    while (wanted) {
        uint32_t first = lowest_bit(wanted);
        uint64_t unwanted = encoding->present & ~wanted & ~bits_below(first);
        uint32_t end = unwanted ? lowest_bit(unwanted) : BLOCK_HANDLES;
        put_bytes(&mirror->datagram, bytes + encoding->starts[first],
                  encoding->starts[end] - encoding->starts[first]);
        wanted &= ~bits_below(end);
    }
}

/* The lowest of these handles, as many as have their entries fit. */
static uint64_t those_that_fit(const block_encoding *encoding, uint64_t handles, uint32_t room)
{
    if (SECTION_HEAD_MAX_BYTES + encoding->starts[BLOCK_HANDLES] <= (int)room)
        return handles;
    uint32_t size = SECTION_HEAD_MAX_BYTES;
    for (uint64_t rest = handles & encoding->present; rest; rest &= rest - 1) {
        uint32_t bit = lowest_bit(rest);
        size += encoding->starts[bit + 1] - encoding->starts[bit];
        if (size > room)
            return handles & bits_below(bit);
    }
    return handles;
}

static uint64_t send_shared(mirror_player *player, uint32_t index, const block_encoding *encoding,
                            uint64_t handles)
{
    throng_mirror *mirror = player->mirror;
    do {
        uint64_t fitting = those_that_fit(encoding, handles, snapshot_room(mirror));
        begin_section(player, SECTION_CROWD_UPDATE, index, fitting & encoding->present, fitting);
        copy_entries(mirror, encoding, fitting & encoding->present);
        handles &= ~fitting;
    } while (handles && snapshot_make_room(player, SECTION_HEAD_MAX_BYTES + LONGEST_SHARED_ENTRY));
    return handles;
}

static uint64_t with_private_news(const scene *stage, const crowd_block *block,
                                  const roster_block *source, uint64_t handles)
{
    uint64_t found = 0;
    for (uint64_t rest = handles & block->privileged; rest; rest &= rest - 1) {
        uint32_t bit = lowest_bit(rest);
        if (codes_has_private_news(stage, source->histories[bit].slot, block->base,
                                   crowd_block_access(block, bit)))
            found |= only_bit(bit);
    }
    return found;
}

uint64_t passes_send_handles(mirror_player *player, uint32_t index, uint64_t handles)
{
    throng_mirror *mirror = player->mirror;
    const crowd_block *block = &player->view.crowd.blocks.items[index];
    roster_block *source = mirror->rosters.blocks.items[block->source];
    handles &= block->in_use & ~block->parked;
    uint64_t unsent = send_leaves(player, index, handles & block->leaving);
    handles &= ~block->leaving;
    /* Those that await a new seat have no news here. */
    uint64_t entering = handles & block->pending & source->taken;
    uint64_t known = handles & ~block->pending;
    uint64_t apart = with_private_news(&mirror->scene, block, source, known & source->taken);
    if (known) {
        const block_encoding *encoding =
            crowd_codes_of_block(&mirror->crowd_codes, &mirror->scene, source, block->base);
        apart |= known & encoding->too_long;
        unsent |= send_shared(player, index, encoding, known & ~apart);
    }
    unsent |= send_apart(player, index, SECTION_CROWD_UPDATE, apart);
    return unsent | send_apart(player, index, SECTION_CROWD_ENTER, entering);
}

/* It leaves half of the room to the blocks whose turn it is. */
static void send_owed(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    crowd_view *view = &player->view.crowd;
    uint32_t reserved = snapshot_bytes_left(mirror) / 2;
    uint32_t done = 0;
    for (; done < view->owing.count && snapshot_bytes_left(mirror) > reserved; done++) {
        uint32_t index = view->owing.items[done];
        crowd_block *block = &view->blocks.items[index];
        if (!block->owed)
            continue;
        crowd_review(player, index);
        block->owed = passes_send_handles(player, index, block->owed);
        if (block->owed)
            break;
    }
    view->owing.count -= done;
    if (done)
        memmove(view->owing.items, view->owing.items + done, view->owing.count * sizeof(uint16_t));
}

/* Returns false if some of the block must wait for the next beat. */
static bool take_turn(mirror_player *player, uint32_t index)
{
    throng_mirror *mirror = player->mirror;
    crowd_state *crowd = &player->crowd;
    crowd_block *block = &player->view.crowd.blocks.items[index];
    if (block->source == NO_BLOCK)
        return true;
    crowd_review(player, index);
    if (!block->in_use && !block->parked) {
        crowd_view_remove(&player->view.crowd, index);
        return true;
    }
    if (!crowd->unsent) {
        crowd->unsent = block->in_use;
        crowd->round.entities += (uint32_t)__builtin_popcountll(block->in_use);
        block->passed_beat = mirror->scene.beat;
        block->owed = 0;
    }
    uint32_t left = snapshot_bytes_left(mirror);
    crowd->unsent = passes_send_handles(player, index, crowd->unsent);
    crowd->round.bytes += left - snapshot_bytes_left(mirror);
    return !crowd->unsent;
}

void passes_send(mirror_player *player)
{
    crowd_state *crowd = &player->crowd;
    if (!crowd->is_stalled)
        send_owed(player);
    uint32_t left = snapshot_bytes_left(player->mirror);
    crowd->round.beats++;
    uint32_t count = player->view.crowd.blocks.count;
    uint32_t visits = MIN(MAX(count, 1), left / BYTES_A_VISIT + 1);
    for (; visits && (!count || take_turn(player, crowd->turn)); visits--) {
        crowd->unsent = 0;
        if (++crowd->turn < count)
            continue;
        crowd->turn = 0;
        crowd->rounds++;
        crowd->last_round = crowd->round;
        crowd->round = (crowd_round){0};
    }
    crowd->is_stalled = crowd->unsent && snapshot_bytes_left(player->mirror) == left;
}
