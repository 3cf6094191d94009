/* How much detail a player gets. A view that fits their budget goes whole in every beat, under
   handles of their own. One that does not is thinned, and goes under the seats of the rosters.

   An entity changes from one to the other by entering under its new handle. Its old handle is given
   up only well after that, so the player never sees it leave. */
#include "cluster/mirror/state.h"

enum { OVERFLOWS_TO_THIN = 4, CRAMPED_SECONDS_TO_THIN = 3, CALM_SECONDS = 2, MOST_DOUBLINGS = 5 };
enum { HANDOVER_BEATS = 12, MOST_STREAMED_HANDOVER_SECONDS = 30, IDLE_ROSTER_SECONDS = 10 };

/* Shedding keeps a beat between these shares of a tick. The rest is for reading what players send,
   and for whatever else shares the processor. */
static const float busy_share = 0.7F;
static const float easy_share = 0.6F;
/* Below this, a snapshot's time goes on its datagram and not on its bytes. */
enum { LEAST_SHED_BYTES = PACKET_MAX_BYTES * 3 / 4 };

void mirror_note_beat(throng_mirror *mirror, uint64_t took_us, bool late)
{
    float share = (float)took_us / (float)mirror->game->tick_us;
    /* A short beat that is late was kept waiting by something else. */
    if (share > busy_share || (late && share > busy_share / 2))
        mirror->shedding += CLAMP(share - busy_share, 0.03F, 0.1F);
    else if (share < easy_share)
        mirror->shedding -= CLAMP((easy_share - share) / 10, 0.004F, 0.02F);
    mirror->shedding = CLAMP(mirror->shedding, 0, 1);
}

static uint32_t full_budget(const throng_mirror *mirror)
{
    uint64_t bytes = (uint64_t)mirror->game->bandwidth * mirror->game->tick_us / 1000000;
    return (uint32_t)MIN(bytes, MOST_SNAPSHOT_BYTES);
}

void detail_begin_beat(throng_mirror *mirror)
{
    float full = (float)full_budget(mirror);
    float least = fminf(full, LEAST_SHED_BYTES);
    mirror->shed_budget = (uint32_t)lroundf(full * powf(least / full, mirror->shedding));
    bool is_in_use = mirror->rosters.by_key;
    uint32_t idle_beats = mirror->scene.beat - mirror->rosters_wanted_beat;
    /* Where no view is thinned there is nothing to shed, however long a beat takes. */
    bool withholds = is_in_use && idle_beats <= 1 && least < full;
    mirror->status.quality.shed_percent = withholds ? (uint32_t)ceilf(mirror->shedding * 100) : 0;
    crowd_codes_begin_beat(&mirror->crowd_codes);
    if (is_in_use && idle_beats > IDLE_ROSTER_SECONDS * mirror->beats_a_second)
        rosters_release(&mirror->rosters);
    else if (is_in_use)
        rosters_refresh(&mirror->rosters, &mirror->scene, &mirror->layers);
}

uint32_t detail_budget(const mirror_player *player)
{
    uint32_t bytes = player->mirror->shed_budget;
    return player->link.bytes ? MIN(bytes, player->link.bytes) : bytes;
}

static void begin_handover(mirror_player *player, crowd_phase phase)
{
    crowd_state *crowd = &player->crowd;
    crowd->phase = phase;
    crowd->phase_beat = player->mirror->scene.beat;
    crowd->handover_beat = crowd->phase_beat;
    crowd->is_handing_over = true;
    crowd->rounds = 0;
    crowd->overflows = 0;
    crowd->cramped_beats = 0;
    crowd->calm_beats = 0;
}

void detail_thin(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    if (!mirror->rosters.by_key)
        rosters_refresh(&mirror->rosters, &mirror->scene, &mirror->layers);
    mirror->rosters_wanted_beat = mirror->scene.beat;
    /* A view that was whole only briefly waits longer before the next try. */
    crowd_state *crowd = &player->crowd;
    bool was_brief = mirror->scene.beat - crowd->phase_beat < 10 * mirror->beats_a_second;
    crowd->doublings = crowd->rounds && was_brief ? MIN(crowd->doublings + 1, MOST_DOUBLINGS) : 0;
    begin_handover(player, CROWD_ON);
    crowd->last_round = (crowd_round){.bytes = UINT32_MAX, .beats = UINT32_MAX};
    /* If it was thinned just before, the client may have any of those under its own handles. */
    for (uint32_t index = 0; index < player->view.crowd.blocks.count; index++) {
        const crowd_block *block = &player->view.crowd.blocks.items[index];
        crowd_restate(player, index, block->in_use & ~block->leaving, 0);
    }
    interest_hand_over(player);
    crowd_look_around(player, true);
}

static void restore_whole(mirror_player *player)
{
    begin_handover(player, CROWD_FROZEN);
    player->crowd.rounds = 1;
    player->eye.scale = -1;
}

static void finish_handover(mirror_player *player)
{
    player->crowd.is_handing_over = false;
    view_release_superseded(&player->view, player->mirror->scene.beat);
    if (player->crowd.phase != CROWD_FROZEN)
        return;
    player->crowd.phase = CROWD_CLOSING;
    for (uint32_t index = 0; index < player->view.crowd.blocks.count; index++) {
        const crowd_block *block = &player->view.crowd.blocks.items[index];
        crowd_restate(player, index, 0, block->in_use & ~block->leaving);
    }
}

static void close_if_empty(mirror_player *player)
{
    for (uint32_t index = 0; index < player->view.crowd.blocks.count; index++) {
        if (player->view.crowd.blocks.items[index].source != NO_BLOCK)
            return;
    }
    crowd_view_release(&player->view.crowd);
    for (uint32_t index = 0; index < player->view.sent.note_capacity; index++) {
        if (player->view.sent.notes[index].in_crowd)
            player->view.sent.notes[index].block = UINT16_MAX;
    }
    player->crowd.phase = CROWD_OFF;
    player->crowd.turn = 0;
    player->crowd.unsent = 0;
    player->crowd.important.count = 0;
}

static bool would_fit_whole(const mirror_player *player)
{
    const crowd_round *round = &player->crowd.last_round;
    uint32_t budget = detail_budget(player);
    return round->bytes < budget * 3 / 5 && !player->crowd.cramped_beats &&
           round->entities + view_count(&player->view) < budget * 3 / 4 &&
           !notices_delay_an_enter(player);
}

/* Not for ever, since one that leaves the view meanwhile lingers under its old handle. */
static bool may_prolong_handover(const mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    return (mirror->scene.beat - player->crowd.phase_beat) / mirror->beats_a_second <
           MOST_STREAMED_HANDOVER_SECONDS;
}

/* Whether the player has yet to acknowledge the seat of an entity that they have under a handle of
   their own. A poor link may lose it in every round. */
static bool awaits_a_seat(const mirror_player *player)
{
    for (uint32_t index = 0; index < player->view.block_count; index++) {
        const view_block *block = &player->view.blocks[index];
        for (uint64_t rest = block->superseded; rest; rest &= rest - 1) {
            uint32_t slot = block->slots[lowest_bit(rest)];
            const throng_entity *entity = player->mirror->scene.slots[slot].entity;
            if (entity &&
                crowd_awaited_seat(player, &(seat_history){entity->id, slot}) != NO_HANDLE)
                return true;
        }
    }
    return false;
}

/* Whether some entity may have yet to be sent under its new handle. */
static bool is_still_entering(const mirror_player *player)
{
    const crowd_state *crowd = &player->crowd;
    if (may_prolong_handover(player) && notices_delay_an_enter(player))
        return true;
    /* Two rounds give each entity two chances, besides those that its loss earns it. */
    return crowd->phase == CROWD_ON ? crowd->rounds < 2 : crowd->cramped_beats > 0;
}

void detail_review(mirror_player *player)
{
    throng_mirror *mirror = player->mirror;
    crowd_state *crowd = &player->crowd;
    if (crowd->phase == CROWD_OFF)
        return;
    mirror->rosters_wanted_beat = mirror->scene.beat;
    if (crowd->is_handing_over) {
        if (is_still_entering(player))
            crowd->handover_beat = mirror->scene.beat;
        if (is_after(player->view.acknowledged_beat, crowd->handover_beat + HANDOVER_BEATS) &&
            !(may_prolong_handover(player) && awaits_a_seat(player)))
            finish_handover(player);
    } else if (crowd->phase == CROWD_CLOSING) {
        close_if_empty(player);
    } else {
        view_trim(&player->view);
        crowd->calm_beats = would_fit_whole(player) ? crowd->calm_beats + 1 : 0;
        if (crowd->calm_beats > CALM_SECONDS * mirror->beats_a_second << crowd->doublings)
            restore_whole(player);
    }
}

void detail_note_fit(mirror_player *player, pieces_fit fit)
{
    crowd_state *crowd = &player->crowd;
    crowd->overflows = fit == FIT_OVERFLOWED ? crowd->overflows + 1 : 0;
    crowd->cramped_beats = fit == FIT_WHOLE ? 0 : crowd->cramped_beats + 1;
}

/* Each entity takes a byte at the least, and much more of the mirror's memory. */
bool detail_is_too_many(const mirror_player *player, uint32_t entering)
{
    uint32_t budget = detail_budget(player);
    return player->crowd.phase != CROWD_ON &&
           player->view.block_count * BLOCK_HANDLES + entering > budget &&
           view_count(&player->view) + entering > budget;
}

bool detail_has_outgrown(const mirror_player *player)
{
    const crowd_state *crowd = &player->crowd;
    return crowd->phase != CROWD_ON &&
           (crowd->overflows >= OVERFLOWS_TO_THIN ||
            crowd->cramped_beats > CRAMPED_SECONDS_TO_THIN * player->mirror->beats_a_second);
}
