/* Who is alive, and what follows for the layout. */
#include "cluster/director/state.h"

#include "base/id_map.h"

#include <assert.h>

enum {
    NODE_SILENCE_US = 1000000,
    /* Longer, since dropping a mirror starts its players' grace periods and speeds no recovery. */
    MIRROR_SILENCE_US = 3000000,
    MOST_CULPRITS = 256,
    /* Heartbeats hold a fast clock closer than this, so it never sets the pace. */
    MOST_LEAD_US = 250000,
};

enum { OWN_NODE_US = 1000000 };

static member *find_member(const throng_director *director, uint32_t id)
{
    for (uint32_t index = 0; index < director->members.count; index++) {
        if (director->members.items[index].status.id == id)
            return &director->members.items[index];
    }
    return NULL;
}

static member *add_member(throng_director *director, uint32_t id)
{
    member *found = find_member(director, id);
    if (!found) {
        found = ARRAY_PUSH(director->members);
        *found = (member){
            .status = {.role = id & MIRROR_ADDRESS_BIT ? PROCESS_MIRROR : PROCESS_NODE, .id = id}};
    }
    found->heard_us = director->now_us;
    return found;
}

static bool heard_within(const throng_director *director, uint32_t id, uint64_t span_us)
{
    const member *found = find_member(director, id);
    return found && !found->is_dying && director->now_us - found->heard_us <= span_us;
}

static bool is_known_alive(const throng_director *director, uint32_t id)
{
    return director_status_of(director, id) && heard_within(director, id, NODE_SILENCE_US) &&
           director->now_us - find_member(director, id)->spoke_us <= NODE_SILENCE_US;
}

bool members_may_be_alive(const throng_director *director, uint32_t id)
{
    return heard_within(director, id, MIRROR_SILENCE_US);
}

bool director_hears(const throng_director *director, uint32_t id)
{
    return director_status_of(director, id) && heard_within(director, id, 3 * STATUS_INTERVAL_US);
}

const process_status *director_status_of(const throng_director *director, uint32_t id)
{
    const member *found = find_member(director, id);
    return found && *found->status.host ? &found->status : NULL;
}

const shard_status *director_shard_status(const throng_director *director,
                                          const layout_shard *shard)
{
    const process_status *node = heard_within(director, shard->node, NODE_SILENCE_US)
                                     ? director_status_of(director, shard->node)
                                     : NULL;
    for (uint32_t index = 0; node && index < node->shards.count; index++) {
        const shard_status *status = &node->shards.items[index];
        if (status->id == shard->id && status->epoch == shard->epoch)
            return status;
    }
    return NULL;
}

/* Its shards need not wait for its silence to be noticed. */
static void take_fault(throng_director *director, cursor body)
{
    game_fault fault;
    member *node = fault_read(body, &fault) ? find_member(director, fault.node) : NULL;
    if (!node)
        return;
    node->is_dying = true;
    restraints_add(director, &fault);
}

/* Play goes on while there is no director, and the next one must take it up where it has got to. */
static void catch_up_with(throng_director *director, const process_status *status)
{
    if (status->nonce && status->world_us > director->clock.now_us + MOST_LEAD_US)
        world_clock_catch_up(&director->clock, status->world_us);
}

void members_take_messages(throng_director *director, cursor batch)
{
    for (message arrived; message_read(&batch, &arrived);) {
        process_status status = {0};
        if (arrived.kind == MESSAGE_FAULT && director->state == DIRECTOR_ACTIVE) {
            take_fault(director, arrived.body);
        } else if (arrived.kind == MESSAGE_LIFT && director->state == DIRECTOR_ACTIVE) {
            restraints_lift(director, take_u64(&arrived.body));
        } else if (arrived.kind == MESSAGE_STATUS && status_read(arrived.body, &status) &&
                   status.id && (!status.nonce || status.nonce == director->plan.nonce)) {
            catch_up_with(director, &status);
            member *sender = add_member(director, status.id);
            status_release(&sender->status);
            sender->status = status;
            sender->spoke_us = director->now_us;
            sender->promised /= 2;
            status = (process_status){0};
        }
        status_release(&status);
    }
}

void members_begin_world(throng_director *director)
{
    for (uint32_t index = 0; index < director->members.count; index++)
        status_release(&director->members.items[index].status);
    director->members.count = 0;
}

void members_reset_timeouts(throng_director *director)
{
    for (uint32_t index = 0; index < director->lost.count; index++)
        director->lost.items[index].since_us = director->now_us;
    for (uint32_t index = 0; index < director->plan.nodes.count; index++)
        add_member(director, director->plan.nodes.items[index].id);
    for (uint32_t index = 0; index < director->plan.mirrors.count; index++)
        add_member(director, director->plan.mirrors.items[index].id);
    for (uint32_t index = 0; index < director->plan.keepers.count; index++)
        add_member(director, director->plan.keepers.items[index]);
}

/* Nodes -----------------------------------------------------------------------------------------
 */

/* The home shard and the directory shards have little to do, so they count for less. */
static bool is_light(const layout_shard *shard)
{
    return shard->role == SHARD_HOME || shard->role == SHARD_DIRECTORY;
}

static uint32_t load_of(const layout *plan, uint32_t node)
{
    uint32_t load = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        if (plan->shards.items[index].node == node)
            load += is_light(&plan->shards.items[index]) ? 1 : 4;
    }
    return load;
}

uint32_t members_quietest_node(const throng_director *director, uint32_t except)
{
    uint32_t best = 0;
    uint32_t least = UINT32_MAX;
    for (uint32_t index = 0; index < director->plan.nodes.count; index++) {
        const layout_node *node = &director->plan.nodes.items[index];
        uint32_t load = load_of(&director->plan, node->id) + (node->draining ? 1U << 30 : 0);
        load += restraints_suspect_node(director, node->id) ? 1U << 29 : 0;
        if (node->id != except && load < least && is_known_alive(director, node->id)) {
            best = node->id;
            least = load;
        }
    }
    return best;
}

/* A node that joins takes its share. After that shards move only when asked to, or when they must.
 */
static void admit_node(throng_director *director, uint32_t id)
{
    layout *plan = &director->plan;
    assert(!layout_find_node(plan, id));
    *ARRAY_PUSH(plan->nodes) = (layout_node){.id = id};
    director->changed = true;
    while (!director->options.is_steered && restraints_calm_us(director, 0) > OWN_NODE_US) {
        layout_shard *taken = NULL;
        uint32_t most = load_of(plan, id) + 4;
        for (uint32_t index = 0; index < plan->nodes.count; index++) {
            uint32_t load = load_of(plan, plan->nodes.items[index].id);
            for (uint32_t at = 0; load > most && at < plan->shards.count; at++) {
                layout_shard *shard = &plan->shards.items[at];
                if (shard->node == plan->nodes.items[index].id && !is_light(shard)) {
                    taken = shard;
                    most = load;
                }
            }
        }
        if (!taken)
            return;
        changes_assign(director, taken, id);
    }
}

static uint32_t find_empty_node(const throng_director *director)
{
    uint32_t quietest = members_quietest_node(director, 0);
    const layout_node *node = layout_find_node(&director->plan, quietest);
    return node && !node->draining && !load_of(&director->plan, quietest) ? quietest : 0;
}

/* A shard that has crashed the game may again, so it waits a while for a node of its own. */
static void place_shard(throng_director *director, layout_shard *shard, bool is_suspect)
{
    layout *plan = &director->plan;
    const layout_node *node = layout_find_node(plan, shard->node);
    bool is_at_risk = node && !is_suspect && restraints_suspect_node(director, node->id);
    /* One that is refilling a stream must finish that, even if it is draining. */
    if (node && ((!node->draining && !is_at_risk) || shard->custody.from_epoch))
        return;
    if (!node && restraints_calm_us(director, shard->id) < OWN_NODE_US &&
        !find_empty_node(director))
        return;
    const layout_node *better = layout_find_node(plan, members_quietest_node(director, 0));
    if (better && (!node || (!better->draining &&
                             (node->draining || !restraints_suspect_node(director, better->id)))))
        changes_assign(director, shard, better->id);
}

static void review_nodes(throng_director *director)
{
    layout *plan = &director->plan;
    /* With nowhere else to put them, shards stay with a silent node, which may only be slow. */
    bool any_is_alive = false;
    for (uint32_t index = 0; !any_is_alive && index < plan->nodes.count; index++)
        any_is_alive = is_known_alive(director, plan->nodes.items[index].id);
    for (uint32_t index = plan->nodes.count; index-- > 0;) {
        const member *node = find_member(director, plan->nodes.items[index].id);
        if ((any_is_alive || (node && node->is_dying)) &&
            !heard_within(director, plan->nodes.items[index].id, NODE_SILENCE_US)) {
            plan->nodes.items[index] = plan->nodes.items[--plan->nodes.count];
            director->changed = true;
        }
    }
    for (int suspects = 1; suspects >= 0; suspects--) {
        for (uint32_t index = 0; index < plan->shards.count; index++) {
            layout_shard *shard = &plan->shards.items[index];
            if (restraints_suspect(director, shard->id) == suspects)
                place_shard(director, shard, suspects);
        }
    }
}

/* Mirrors and keepers----------------------------------------------------------------------------
 */

static uint32_t players_on(const throng_director *director, uint32_t id)
{
    const member *found = find_member(director, id);
    return found ? found->status.players + found->promised : 0;
}

const layout_mirror *director_pick_mirror(throng_director *director)
{
    const layout_mirror *best = NULL;
    uint64_t least = UINT64_MAX;
    for (uint32_t index = 0; index < director->plan.mirrors.count; index++) {
        const layout_mirror *mirror = &director->plan.mirrors.items[index];
        uint64_t players = players_on(director, mirror->id);
        /* One that has missed its last few statuses may be dead, but is better than none. One that
           this director has never heard most likely ended with the last. */
        uint64_t cost = players + ((uint64_t)!director_hears(director, mirror->id) << 32);
        if (!mirror->draining && director_status_of(director, mirror->id) && cost < least &&
            players < director->options.game->max_players) {
            best = mirror;
            least = cost;
        }
    }
    if (best)
        find_member(director, best->id)->promised++;
    return best;
}

static void review_mirrors(throng_director *director)
{
    layout *plan = &director->plan;
    uint64_t total = 0;
    for (uint32_t index = plan->mirrors.count; index-- > 0;) {
        uint32_t id = plan->mirrors.items[index].id;
        total += players_on(director, id);
        if (heard_within(director, id, MIRROR_SILENCE_US))
            continue;
        plan->mirrors.items[index] = plan->mirrors.items[--plan->mirrors.count];
        director->changed = true;
    }
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        layout_mirror *mirror = &plan->mirrors.items[index];
        double share = (double)total / plan->mirrors.count;
        uint32_t players = players_on(director, mirror->id);
        const process_status *status = director_status_of(director, mirror->id);
        bool crowded = players > (mirror->crowded ? 1.1 : 1.25) * share + 16 ||
                       players >= director->options.game->max_players ||
                       (players > share && status && status->quality.shed_percent);
        bool silent = !director_hears(director, mirror->id);
        director->changed |= crowded != mirror->crowded || silent != mirror->silent;
        mirror->silent = silent;
        mirror->crowded = crowded;
    }
}

static void review_keepers(throng_director *director)
{
    layout *plan = &director->plan;
    for (uint32_t index = plan->keepers.count; index-- > 0;) {
        if (heard_within(director, plan->keepers.items[index], NODE_SILENCE_US))
            continue;
        plan->keepers.items[index] = plan->keepers.items[--plan->keepers.count];
        director->changed = true;
    }
}

/* Shards ----------------------------------------------------------------------------------------
 */

/* Home has any instance that no other shard can take. */
static void review_instances(throng_director *director)
{
    layout *plan = &director->plan;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        layout_shard *shard = &plan->shards.items[index];
        if (!shard->instance || shard->closing)
            continue;
        const shard_status *status = director_shard_status(director, shard);
        shard->closing = status && status->has_lost_purpose;
        director->changed |= shard->closing;
    }
    const shard_status *home = director_shard_status(director, layout_find_shard(plan, HOME_SHARD));
    if (home && home->instances && layout_sharer_of(plan, 0) == HOME_SHARD &&
        changes_have_room(director, NULL))
        changes_add_sharer(director);
}

/* Early enough that a shard can play on for hours if the director then dies. */
static void renew_ids(throng_director *director)
{
    for (uint32_t index = 0; index < director->plan.shards.count; index++) {
        layout_shard *shard = &director->plan.shards.items[index];
        const shard_status *status = director_shard_status(director, shard);
        if (status &&
            layout_ids_left(&director->plan, shard, status->last_id) < shard->id_count / 2)
            changes_grant_ids(director, shard);
    }
}

static void review_members(throng_director *director)
{
    layout *plan = &director->plan;
    for (uint32_t index = director->members.count; index-- > 0;) {
        member *each = &director->members.items[index];
        const process_status *status = &each->status;
        if (layout_find_node(plan, status->id) || layout_find_mirror(plan, status->id) ||
            layout_has_keeper(plan, status->id))
            continue;
        if (!*status->host || director->now_us - each->heard_us > 2 * STATUS_INTERVAL_US) {
            status_release(&each->status);
            *each = director->members.items[--director->members.count];
        } else if (status->role == PROCESS_NODE) {
            if (!each->is_dying)
                admit_node(director, status->id);
        } else if (status->role == PROCESS_KEEPER) {
            *ARRAY_PUSH(plan->keepers) = status->id;
            director->changed = true;
        } else {
            layout_mirror *added = ARRAY_PUSH(plan->mirrors);
            *added = (layout_mirror){.id = status->id,
                                     .udp = status->udp,
                                     .http = status->http,
                                     .secure = status->secure};
            memcpy(added->public_host, status->public_host, sizeof added->public_host);
            memcpy(added->region, status->region, sizeof added->region);
            director->changed = true;
        }
    }
}

void members_review(throng_director *director)
{
    assert(director->state == DIRECTOR_ACTIVE && layout_find_shard(&director->plan, HOME_SHARD));
    review_members(director);
    review_nodes(director);
    restraints_review(director);
    releases_review(director);
    review_mirrors(director);
    review_keepers(director);
    review_instances(director);
    renew_ids(director);
    custody_review(director);
    closing_review(director);
    territories_review(director);
}
