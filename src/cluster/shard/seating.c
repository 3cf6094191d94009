/* A desk finds each avatar a copy of the area that it wants, or opens one. It goes by what the
   copies last said of their room, less those whom it has sent there since. A copy that turns out to
   be full sends the avatar's wish back. */
#include "cluster/shard/world.h"

/* Has no padding. */
typedef struct open_copy {
    throng_id instance;
    uint64_t seats;
} open_copy;

static uint64_t seat_key(uint64_t purpose, throng_id avatar)
{
    return flow_key(avatar, purpose);
}

static open_copy first_with_room(const throng_world *world, uint64_t purpose)
{
    open_copy first;
    records_read(&world->records, RECORD_ROOM, purpose, &first, sizeof first);
    return first;
}

static void set_room(throng_world *world, uint64_t purpose, open_copy changed)
{
    buffer *after = &world->scratch;
    after->count = 0;
    bool is_listed = false;
    for (cursor before = records_get(&world->records, RECORD_ROOM, purpose); before.left;) {
        open_copy each;
        take_bytes(&before, &each, sizeof each);
        is_listed |= each.instance == changed.instance;
        each = each.instance == changed.instance ? changed : each;
        put_bytes(after, &each, each.seats ? sizeof each : 0);
    }
    put_bytes(after, &changed, changed.seats && !is_listed ? sizeof changed : 0);
    if (after->count)
        records_put(&world->records, RECORD_ROOM, purpose, cursor_over(after->items, after->count));
    else
        records_erase(&world->records, RECORD_ROOM, purpose);
}

static throng_id take_seat(throng_world *world, uint64_t purpose, throng_id avatar, cursor entry)
{
    open_copy copy = first_with_room(world, purpose);
    if (!copy.seats) {
        const throng_entity *opened = instances_open(world, avatar, entry);
        if (!opened)
            return 0;
        copy =
            (open_copy){.instance = opened->id, .seats = world_area(world, opened->id)->capacity};
    }
    copy.seats--;
    set_room(world, purpose, copy);
    records_put(&world->records, RECORD_SEAT, seat_key(purpose, avatar),
                cursor_over(&copy.instance, sizeof copy.instance));
    return copy.instance;
}

/* A copy that already counts this avatar comes first. */
static void seat(throng_world *world, throng_id desk, throng_id avatar, cursor entry)
{
    uint64_t purpose = listing_hash_purpose(entry);
    throng_id instance =
        take_u64((cursor[]){records_get(&world->records, RECORD_SEAT, seat_key(purpose, avatar))});
    instance = instance ? instance : take_seat(world, purpose, avatar, entry);
    if (!instance)
        return;
    uint32_t start = events_begin(world, ROUTE_SYSTEM, MESSAGE_SEAT, instance, desk);
    put_u64(&world->sent, avatar);
    put_bytes(&world->sent, entry.at, entry.left);
    message_end(&world->sent, start);
}

static void note_vacancy(throng_world *world, uint64_t purpose, throng_id avatar, open_copy copy)
{
    uint64_t key = seat_key(purpose, avatar);
    if (take_u64((cursor[]){records_get(&world->records, RECORD_SEAT, key)}) == copy.instance)
        records_erase(&world->records, RECORD_SEAT, key);
    set_room(world, purpose, copy);
}

void seating_take(throng_world *world, throng_id desk, const message *arrived)
{
    cursor body = arrived->body;
    if (arrived->kind == MESSAGE_ENTER) {
        seat(world, desk, arrived->from, body);
    } else if (arrived->kind == MESSAGE_VACANCY) {
        uint64_t purpose = take_u64(&body);
        throng_id avatar = take_u64(&body);
        note_vacancy(world, purpose, avatar,
                     (open_copy){.instance = arrived->from, .seats = take_u32(&body)});
    } else if (arrived->route == ROUTE_RETURNED) {
        throng_id avatar = take_u64(&body);
        note_vacancy(world, listing_hash_purpose(body), avatar,
                     (open_copy){.instance = arrived->from});
        seat(world, desk, avatar, body);
    }
}
