/* An operator's hand wins: for a stated time, steering does not undo a manual change. It may still
   go further the same way, as by splitting a zone that the operator has split. */
#include "cluster/steering/state.h"

#include "base/timestamp.h"

enum { MOST_HOLDS = 1000, HAS_INSTANCE = 4 };

const char *const hold_names[] = {"apart", "together", "in_place"};

static bool covers(const operator_hold *hold, hold_kind kind, const layout_shard *shard)
{
    if (hold->kind != kind)
        return false;
    return kind == HOLD_IN_PLACE ? hold->shard == shard->id
                                 : shard->role == SHARD_ZONE && shard->instance == hold->instance &&
                                       rectangle_meets(hold->area, shard->region);
}

const operator_hold *holds_find(const steering *self, hold_kind kind, const layout_shard *shard)
{
    for (uint32_t index = 0; index < self->holds.count; index++) {
        if (covers(&self->holds.items[index], kind, shard))
            return &self->holds.items[index];
    }
    return NULL;
}

static void drop(steering *self, uint32_t index)
{
    self->holds.items[index] = self->holds.items[--self->holds.count];
}

void holds_review(steering *self)
{
    for (uint32_t index = self->holds.count; index-- > 0;) {
        if (self->holds.items[index].until_s <= self->now_s)
            drop(self, index);
    }
}

/* A later change takes the place of the same one, and of those that it undoes. */
static bool replaces(const operator_hold *later, const operator_hold *earlier)
{
    if (later->kind == HOLD_IN_PLACE || earlier->kind == HOLD_IN_PLACE)
        return later->kind == earlier->kind && later->shard == earlier->shard;
    if (later->instance != earlier->instance)
        return false;
    return later->kind == earlier->kind ? rectangle_equal(later->area, earlier->area)
                                        : rectangle_meets(later->area, earlier->area);
}

/* False if there is no room for it. */
static bool add(steering *self, const operator_hold *hold)
{
    for (uint32_t index = self->holds.count; index-- > 0;) {
        if (replaces(hold, &self->holds.items[index]))
            drop(self, index);
    }
    if (hold->until_s <= self->now_s)
        return true;
    if (self->holds.count == MOST_HOLDS)
        return false;
    *ARRAY_PUSH(self->holds) = *hold;
    return true;
}

static char *describe_change(const layout *plan, const manual_change *change)
{
    switch (change->kind) {
    case CHANGE_SPLIT:
        return g_strdup_printf("split zone %u, adding %u", change->id, change->added);
    case CHANGE_MERGE:
        return g_strdup_printf("merge zone %u into %u", change->other, change->id);
    case CHANGE_ADD_REPLICA:
        return g_strdup_printf("give zone %u the replica %u", change->id, change->added);
    case CHANGE_REMOVE_REPLICA:
        return g_strdup_printf("remove the replica %u", change->id);
    case CHANGE_MOVE:
        return g_strdup_printf("move shard %u to node %u", change->id,
                               layout_find_shard(plan, change->id)->node);
    default:
        return g_strdup_printf("drain %s %u", change->id & MIRROR_ADDRESS_BIT ? "mirror" : "node",
                               change->id);
    }
}

double steering_note_change(steering *self, const manual_change *change)
{
    static const hold_kind kinds[] = {[CHANGE_SPLIT] = HOLD_APART,
                                      [CHANGE_MERGE] = HOLD_TOGETHER,
                                      [CHANGE_ADD_REPLICA] = HOLD_APART,
                                      [CHANGE_REMOVE_REPLICA] = HOLD_TOGETHER,
                                      [CHANGE_MOVE] = HOLD_IN_PLACE};
    const layout *plan = director_get_layout(self->director);
    /* Steering never takes a server back that is draining, so that needs no hold. */
    bool can_hold = self->policy->enabled && change->kind != CHANGE_DRAIN;
    double hold_s = can_hold ? change->hold_s : 0;
    bool has_room = true;
    if (can_hold) {
        operator_hold hold = {.kind = kinds[change->kind],
                              .shard = change->id,
                              .area = layout_find_shard(plan, change->id)->region,
                              .until_s = self->now_s + hold_s};
        hold.instance =
            layout_find_shard(plan, change->added ? change->added : change->id)->instance;
        if (change->added) {
            rectangle higher = layout_find_shard(plan, change->added)->region;
            hold.area.max_x = higher.max_x;
            hold.area.max_y = higher.max_y;
        }
        g_strlcpy(hold.author, change->author, sizeof hold.author);
        has_room = add(self, &hold);
    }
    g_autofree char *what = describe_change(plan, change);
    if (!has_room) {
        steering_record_by(self, change->author, "it does not hold, as too many others do", "%s",
                           what);
        return 0;
    }
    g_autofree char *reason =
        hold_s > 0 ? g_strconcat("it holds for ", duration_format(hold_s).text, NULL) : NULL;
    steering_record_by(self, change->author, reason ? reason : "", "%s", what);
    return hold_s;
}

uint32_t steering_release(steering *self, uint32_t shard, const char *author)
{
    const layout_shard *found = layout_find_shard(director_get_layout(self->director), shard);
    uint32_t before = self->holds.count;
    for (uint32_t index = self->holds.count; index-- > 0;) {
        const operator_hold *hold = &self->holds.items[index];
        if (!shard || hold->shard == shard || (found && covers(hold, hold->kind, found)))
            drop(self, index);
    }
    uint32_t released = before - self->holds.count;
    if (released)
        steering_record_by(self, author, "", "release %u of %u holds", released, before);
    return released;
}

/* holds := varint count, (u8 kind, u64 instance if kind & 4, u32 shard, 4 f32 area, f64 until, text
 * author)* */
void holds_save(const steering *self, buffer *out)
{
    put_varint(out, self->holds.count);
    for (uint32_t index = 0; index < self->holds.count; index++) {
        const operator_hold *hold = &self->holds.items[index];
        put_u8(out, hold->kind | (hold->instance ? HAS_INSTANCE : 0));
        if (hold->instance)
            put_u64(out, hold->instance);
        put_u32(out, hold->shard);
        put_bytes(out, &hold->area, sizeof hold->area);
        put_f64(out, hold->until_s - self->now_s + self->unix_s);
        put_text(out, hold->author);
    }
}

void holds_load(steering *self, cursor *in)
{
    for (uint32_t left = take_count(in, MOST_HOLDS); left; left--) {
        uint32_t kind = take_count(in, HOLD_IN_PLACE | HAS_INSTANCE);
        operator_hold hold = {.kind = MIN(kind % HAS_INSTANCE, HOLD_IN_PLACE)};
        hold.instance = kind & HAS_INSTANCE ? take_u64(in) : 0;
        hold.shard = take_u32(in);
        take_bytes(in, &hold.area, sizeof hold.area);
        hold.until_s = take_f64(in) - self->unix_s + self->now_s;
        take_text(in, hold.author, sizeof hold.author);
        bool is_replaced = false;
        for (uint32_t index = 0; index < self->holds.count; index++)
            is_replaced |= replaces(&self->holds.items[index], &hold);
        if (!in->failed && !is_replaced && hold.until_s < 1e12)
            add(self, &hold);
    }
}
