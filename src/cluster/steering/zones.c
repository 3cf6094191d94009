/* Cuts and joins the world, so that each shard will fit on one node. */
#include "cluster/steering/state.h"

/* The gap between these is what keeps it from flapping. */
static const double busy_load = 0.8, quiet_load = 0.45;
/* A cut that leaves more than this on one side is not worth its border. */
static const double worst_share = 0.75;
/* An area with this much of a busy shard's crowd gets a zone of its own. */
static const double own_zone_share = 0.3;
enum { SETTLING_S = 6, MOST_CHANGES_A_STEP = 32, FEWEST_ENTITIES = 2 };

typedef struct crowd_cut {
    int axis;
    float at;
    double share;  /* On the heavier side. */
    double spread; /* Standard deviation, in metres. */
} crowd_cut;

static uint32_t row_of(uint32_t cell, int axis)
{
    return axis ? cell / WORLD_CELLS : cell % WORLD_CELLS;
}

/* Between the two rows of cells where the crowd, with those who are announced, is most evenly
 * divided. */
static crowd_cut best_cut(const steering *self, const shard_view *shard, int axis)
{
    const throng_box *bounds = areas_bounds(&self->game->areas, shard->planned.instance);
    double low = axis ? bounds->min.y : bounds->min.x;
    double width = ((axis ? bounds->max.y : bounds->max.x) - low) / WORLD_CELLS;
    double rows[WORLD_CELLS] = {0};
    for (uint32_t index = 0; index < shard->cell_count; index++) {
        const cell_count *each = &shard->cells[index];
        rows[row_of(each->cell, axis)] += cell_weight(each);
    }
    for (uint32_t index = 0; !shard->planned.instance && index < self->awaited.count; index++) {
        const awaited_crowd *crowd = &self->awaited.items[index];
        if (rectangle_holds(shard->planned.region, crowd->middle))
            rows[row_of(crowd->cell, axis)] += crowd->players;
    }
    double total = 0;
    double sum = 0;
    double squares = 0;
    for (int row = 0; row < WORLD_CELLS; row++) {
        total += rows[row];
        sum += rows[row] * row;
        squares += rows[row] * row * row;
    }
    total = fmax(total, 1e-9);
    crowd_cut best = {.axis = axis,
                      .at = 0,
                      .share = 1,
                      .spread = width * sqrt(fmax(0, squares / total - pow(sum / total, 2)))};
    double below = 0;
    for (int row = 1; row < WORLD_CELLS; row++) {
        below += rows[row - 1];
        double share = fmax(below, total - below) / total;
        if (share < best.share) {
            best.share = share;
            best.at = (float)(low + row * width);
        }
    }
    return best;
}

static bool is_open_zone(const shard_view *shard)
{
    return shard->planned.role == SHARD_ZONE && !shard->planned.closing;
}

static bool is_settled(const steering *self, const shard_view *shard)
{
    double wait_s = self->is_urgent && shard->load > 1 ? SETTLING_S / 3 : SETTLING_S;
    return shard->work.is_fresh && self->now_s >= shard->changed_s + wait_s;
}

/* Returns the zone's replicas, and gives their load. */
static uint32_t sum_zone_load(const steering *self, const layout_shard *zone, double *expected,
                              double *busy_s)
{
    uint32_t replicas = 0;
    *expected = 0;
    *busy_s = 0;
    EACH (shard_view, shard, self->shards) {
        if (!is_open_zone(shard) || !layout_is_same_zone(&shard->planned, zone))
            continue;
        replicas++;
        *expected += shard->expected;
        *busy_s = fmax(*busy_s, shard->busy_s);
    }
    return replicas;
}

static void note_changed(steering *self, const layout_shard *zone)
{
    EACH (shard_view, shard, self->shards) {
        if (!layout_is_same_zone(&shard->planned, zone))
            continue;
        shard->changed_s = self->now_s;
        shard->busy_s = self->now_s;
    }
}

/* The new shard stays beside the old one, unless another node would be less busy with it. */
static server *node_for_half(const steering *self, const shard_view *shard, server *former)
{
    server *roomiest = nodes_roomiest(self, NULL);
    bool may_stay = former && former->phase == SERVING && !shard->is_unwieldy;
    return may_stay && roomiest->load + worst_share * shard->load > former->load ? former
                                                                                 : roomiest;
}

static bool is_held_together(steering *self, const shard_view *shard, steering_event event,
                             const char *reason)
{
    const operator_hold *hold = holds_find(self, HOLD_TOGETHER, &shard->planned);
    if (!hold)
        return false;
    g_autofree char *what =
        g_strdup_printf("leave zone %u whole, as %s holds it", shard->planned.id, hold->author);
    steering_record_once_a_minute(self, event, reason, what);
    return true;
}

static bool add_replica(steering *self, uint32_t id, const server *node, steering_event event,
                        const char *reason)
{
    uint32_t added;
    if (!director_add_replica(self->director, id, &added, NULL) ||
        !director_move(self->director, added, node->id, NULL))
        return false;
    steering_record(self, event, reason, "give zone %u the replica %u", id, added);
    return true;
}

static void note_divided(steering *self, shard_view *shard, server *node, server *former)
{
    shard->load /= 2;
    node->load += shard->load;
    if (former)
        former->load -= shard->load;
    note_changed(self, &shard->planned);
}

static bool scale_shared_out(steering *self, shard_view *shard)
{
    uint32_t id = shard->planned.id;
    double share;
    throng_id place = director_busiest_place(self->director, id, &share);
    if (!place)
        return false;
    const char *name = areas_label(&self->game->areas, place);
    name = name ? name : "an instance";
    g_autofree char *reason = g_strdup_printf(
        "%s has %.0f%% of its crowd; it is at %.0f%% of its limit, and expects %.0f%%", name,
        100 * share, 100 * shard->load, 100 * shard->expected);
    server *former = id_map_get(&self->servers_by_id, shard->planned.node);
    server *node = node_for_half(self, shard, former);
    bool is_one_instance = share >= own_zone_share && instance_is_copy(place);
    steering_event event = is_one_instance ? EVENT_INSTANCE_BUSY : EVENT_SPREAD_CROWD;
    if (is_held_together(self, shard, event, reason) || !steering_rule(self, event, reason) ||
        !node)
        return false;
    uint32_t added;
    if (share >= own_zone_share && director_set_apart(self->director, id, node->id, &added, NULL))
        steering_record(self, event, reason, "give %s the zone %u", name, added);
    else if (!add_replica(self, id, node, event, reason))
        return false;
    note_divided(self, shard, node, former);
    return true;
}

static bool scale_zone_out(steering *self, shard_view *shard)
{
    if (shard->planned.instance == SHARED_AREAS)
        return scale_shared_out(self, shard);
    crowd_cut across = best_cut(self, shard, 0);
    crowd_cut along = best_cut(self, shard, 1);
    crowd_cut cut = across.spread >= along.spread ? across : along;
    /* Most of a crowd narrower than `reach` would be at the border, and shadowed anyway. */
    bool is_dense = cut.share > worst_share || cut.spread < self->game->reach / 2;
    steering_event event = is_dense ? EVENT_DENSE_CROWD : EVENT_SPREAD_CROWD;
    g_autofree char *reason = g_strdup_printf(
        "its %.0f players%s are %s; it is at %.0f%% of its limit, and expects %.0f%%%s",
        shard->players + shard->awaited, shard->awaited > 0 ? ", with those announced," : "",
        is_dense ? "close together" : "spread out", 100 * shard->load, 100 * shard->expected,
        shard->is_unwieldy ? " on a full node" : "");
    if (is_held_together(self, shard, event, reason))
        return false;
    steering_action action = steering_rule(self, event, reason);
    server *former = id_map_get(&self->servers_by_id, shard->planned.node);
    server *node = node_for_half(self, shard, former);
    if (!action || !node)
        return false;
    uint32_t id = shard->planned.id;
    uint32_t added;
    const zone_cut where = {.axis = cut.axis, .at = cut.at, .node = node->id};
    if (action == DO_SPLIT && cut.share < 1 &&
        director_split_at(self->director, id, &where, &added, NULL))
        steering_record(self, event, reason, "split zone %u at %c = %.0f, adding %u", id,
                        "xy"[cut.axis], cut.at, added);
    else if (!add_replica(self, id, node, event, reason))
        return false;
    note_divided(self, shard, node, former);
    return true;
}

static void steer_instance(steering *self, const shard_view *shard)
{
    bool is_full = shard->expected > (shard->planned.is_full ? quiet_load : busy_load);
    if (is_full == shard->planned.is_full)
        return;
    g_autofree char *reason = g_strdup_printf("with %u players it is at %.0f%% of its limit",
                                              shard->players, 100 * shard->load);
    if (is_full && !steering_rule(self, EVENT_INSTANCE_BUSY, reason))
        return;
    director_set_full(self->director, shard->planned.id, is_full);
    steering_record(self, EVENT_INSTANCE_BUSY, reason,
                    is_full ? "open another instance for those who would enter %u"
                            : "let players enter instance %u again",
                    shard->planned.id);
}

/* The other shards leave its node as that fills, and nothing more can be done for it. */
static void warn_of_fixed_shard(steering *self, const shard_view *shard)
{
    bool is_home = shard->planned.role == SHARD_HOME;
    g_autofree char *reason =
        g_strdup_printf("shard %u is at %.0f%% of its limit%s", shard->planned.id,
                        100 * shard->load, is_home ? "" : "; raise directory_shards");
    steering_record_once_a_minute(self, EVENT_NODES_BUSY, reason,
                                  is_home ? "cannot divide the home shard"
                                          : "cannot divide a directory shard");
}

static bool is_calm(const steering *self, const shard_view *shard)
{
    return is_open_zone(shard) && shard->work.is_fresh &&
           self->now_s >= shard->busy_s + self->policy->calm_s &&
           !holds_find(self, HOLD_APART, &shard->planned) &&
           !holds_find(self, HOLD_IN_PLACE, &shard->planned);
}

static bool remove_replica(steering *self, const shard_view *shard, uint32_t replicas,
                           double expected)
{
    g_autofree char *reason =
        g_strdup_printf("%u replicas will carry its zone at %.0f%% of their limit", replicas - 1,
                        100 * expected / (replicas - 1));
    if (!steering_rule(self, EVENT_ZONE_QUIET, reason) ||
        !director_remove_replica(self->director, shard->planned.id, NULL))
        return false;
    steering_record(self, EVENT_ZONE_QUIET, reason, "remove the replica %u", shard->planned.id);
    return true;
}

/* A lasting area that is down to one zone goes back among those that share a shard. */
static bool can_merge(const steering *self, const layout_shard *zone, const layout_shard *other)
{
    if (zone->instance && rectangle_equal(zone->region, EVERYWHERE))
        return zone->instance != SHARED_AREAS &&
               other->id == layout_sharer_of(director_get_layout(self->director), zone->instance);
    return zone->instance == other->instance && rectangle_shares_side(zone->region, other->region);
}

static bool merge_with_neighbour(steering *self, shard_view *shard)
{
    shard_view *best = NULL;
    EACH (shard_view, other, self->shards) {
        if (shard->expected + other->expected < quiet_load && is_calm(self, other) &&
            can_merge(self, &shard->planned, &other->planned) &&
            (!best || other->expected < best->expected))
            best = other;
    }
    bool rejoins = best && best->planned.instance == SHARED_AREAS;
    if (!best || (!rejoins && sum_zone_load(self, &best->planned, &(double){0}, &(double){0}) > 1))
        return false;
    g_autofree char *reason =
        g_strdup_printf("together they have %u players, and expect %.0f%% of one shard's limit",
                        shard->players + best->players, 100 * (shard->expected + best->expected));
    /* Close the one with fewer entities to hand off. */
    const shard_view *kept = !rejoins && shard->entities >= best->entities ? shard : best;
    const shard_view *closed = kept == shard ? best : shard;
    server *node = id_map_get(&self->servers_by_id, kept->planned.node);
    double added = kept->planned.node == closed->planned.node ? 0 : closed->load;
    if (!node || (added > 0 && !nodes_have_room(node, added)) ||
        !steering_rule(self, EVENT_ZONE_QUIET, reason) ||
        !director_merge(self->director, kept->planned.id, closed->planned.id, NULL))
        return false;
    steering_record(self, EVENT_ZONE_QUIET, reason, "merge zone %u into %u", closed->planned.id,
                    kept->planned.id);
    node->load += added;
    note_changed(self, &best->planned);
    return true;
}

static bool scale_zone_in(steering *self, shard_view *shard)
{
    double expected;
    double busy_s;
    uint32_t replicas = sum_zone_load(self, &shard->planned, &expected, &busy_s);
    bool changed = false;
    if (replicas == 1)
        changed = merge_with_neighbour(self, shard);
    else if (self->now_s >= busy_s + self->policy->calm_s &&
             expected / (replicas - 1) < (quiet_load + busy_load) / 2)
        changed = remove_replica(self, shard, replicas, expected);
    if (changed)
        note_changed(self, &shard->planned);
    return changed;
}

void zones_steer(steering *self)
{
    uint32_t zones = 0;
    uint32_t changes = 0;
    EACH (shard_view, shard, self->shards) {
        zones += is_open_zone(shard) && !shard->planned.instance;
        if (shard->expected > (quiet_load + busy_load) / 2)
            shard->busy_s = self->now_s;
        if (shard->planned.role == SHARD_INSTANCE && shard->work.is_fresh)
            steer_instance(self, shard);
        else if (is_fixed_role(shard->planned.role) && shard->load > busy_load)
            warn_of_fixed_shard(self, shard);
        else if (is_open_zone(shard) && (shard->expected > busy_load || shard->is_unwieldy) &&
                 is_settled(self, shard) && shard->entities + shard->awaited >= FEWEST_ENTITIES &&
                 changes < MOST_CHANGES_A_STEP)
            changes += scale_zone_out(self, shard);
    }
    EACH (shard_view, shard, self->shards) {
        bool may_go = shard->planned.instance || zones > self->least_zones;
        if (may_go && changes < MOST_CHANGES_A_STEP && is_calm(self, shard) &&
            scale_zone_in(self, shard)) {
            zones -= !shard->planned.instance;
            changes++;
        }
    }
}
