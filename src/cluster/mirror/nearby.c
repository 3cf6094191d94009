/* Events for whoever is nearby. Each is encoded once. A player has an allowance for them, which the
   types share evenly, and of a type that exceeds its share they get the nearest. */
#include "cluster/mirror/state.h"

/* The part of a thinned view's budget that they may take, and for how many beats it can be saved.
 */
enum { CROWD_SHARE = 5, CROWD_SAVED_BEATS = 10 };

void nearby_collect(throng_mirror *mirror, cursor events)
{
    nearby_events *all = &mirror->nearby;
    for (heard_event heard; events.left && nearby_event_read(&events, &heard.event);) {
        heard.start = all->notices.count;
        const schema_type *type = notices_write_nearby(mirror, heard.event.payload, &all->notices);
        if (!type)
            continue;
        heard.size = all->notices.count - heard.start;
        heard.event.payload = (cursor){0};
        ARRAY_RESERVE(all->by_type, mirror->game->schema->types.count);
        nearby_type *of = &all->by_type.items[type->index];
        if (!of->events.places.count)
            *ARRAY_PUSH(all->types) = of;
        points_add(&of->events, heard.event.position, all->heard.count);
        of->bytes += heard.size;
        of->widest = fmaxf(of->widest, heard.event.radius);
        *ARRAY_PUSH(all->heard) = heard;
    }
}

static int compare_bytes(const void *first, const void *second)
{
    const nearby_type *a = *(nearby_type *const *)first;
    const nearby_type *b = *(nearby_type *const *)second;
    return a->bytes != b->bytes ? (a->bytes > b->bytes) - (a->bytes < b->bytes) : (a > b) - (a < b);
}

void nearby_begin_beat(nearby_events *all)
{
    for (uint32_t index = 0; index < all->types.count; index++)
        points_sort(&all->types.items[index]->events);
    /* The quiet types go first, and leave what they do not need to the rest. */
    if (all->types.count > 1)
        qsort(all->types.items, all->types.count, sizeof(nearby_type *), compare_bytes);
    ARRAY_RESERVE(all->chosen, all->heard.count / 64 + 1);
}

void nearby_end_beat(nearby_events *all)
{
    for (uint32_t index = 0; index < all->types.count; index++) {
        points_clear(&all->types.items[index]->events);
        all->types.items[index]->bytes = 0;
        all->types.items[index]->widest = 0;
    }
    all->types.count = 0;
    all->heard.count = 0;
    all->notices.count = 0;
}

void nearby_release(nearby_events *all)
{
    for (uint32_t index = 0; index < all->by_type.capacity; index++)
        points_release(&all->by_type.items[index].events);
    free(all->by_type.items);
    free(all->types.items);
    free(all->heard.items);
    free(all->notices.items);
    free(all->chosen.items);
}

static bool hears(const mirror_player *player, const nearby_event *event)
{
    bool heard =
        event->instance == player->eye.instance &&
        scan_is_within(event->position, player->eye.position, event->radius * event->radius);
    for (uint32_t index = 0; heard && index < event->audience_count; index++)
        heard = interest_is_in_audience(player, event->audiences[index]);
    return heard;
}

typedef struct type_search {
    const mirror_player *player;
    const nearby_type *of;
} type_search;

static void gather_heard(void *user, float radius, uint32_t most, name_list *found)
{
    const type_search *search = user;
    const throng_mirror *mirror = search->player->mirror;
    uint32_t first = found->count;
    bool was_cut_short = true;
    for (uint32_t looked_for = most; was_cut_short && found->count <= most; looked_for *= 4) {
        found->count = first;
        points_gather(&search->of->events, mirror->within, search->player->eye.position, radius,
                      looked_for, found);
        uint32_t count = found->count;
        was_cut_short = count > looked_for;
        found->count = first;
        for (uint32_t index = first; index < count; index++) {
            if (hears(search->player, &mirror->nearby.heard.items[found->items[index]].event))
                found->items[found->count++] = found->items[index];
        }
    }
}

/* Marks about so many bytes' worth in `chosen`, and returns their size. */
static uint32_t choose(mirror_player *player, const nearby_type *of, uint32_t bytes,
                       bool is_busiest)
{
    throng_mirror *mirror = player->mirror;
    uint32_t most = (uint32_t)((uint64_t)bytes * of->events.places.count / of->bytes) + 1;
    const nearest_search search = {.gather = gather_heard,
                                   .user = &(type_search){player, of},
                                   .least = most - most / 3,
                                   .most = most,
                                   .widest = of->widest};
    bool has_guess = is_busiest && player->nearby_radius > 0;
    float radius =
        nearest_find(&search, has_guess ? player->nearby_radius : of->widest, &mirror->found);
    bool left_some = radius < of->widest && mirror->found.count < of->events.places.count;
    mirror->status.counters[DROP_NEARBY] += left_some;
    player->nearby_radius = is_busiest ? radius : player->nearby_radius;
    uint32_t size = 0;
    for (uint32_t index = 0; index < mirror->found.count; index++) {
        uint32_t event = mirror->found.items[index];
        mirror->nearby.chosen.items[event / 64] |= only_bit(event % 64);
        size += mirror->nearby.heard.items[event].size;
    }
    return size;
}

static void queue_chosen(mirror_player *player)
{
    const nearby_events *all = &player->mirror->nearby;
    for (uint32_t word = 0; word * 64 < all->heard.count; word++) {
        for (uint64_t *rest = &all->chosen.items[word]; *rest; *rest &= *rest - 1) {
            const heard_event *heard = &all->heard.items[word * 64 + lowest_bit(*rest)];
            put_bytes(&player->stream.pending, all->notices.items + heard->start, heard->size);
        }
    }
}

void nearby_queue(mirror_player *player, uint32_t room)
{
    const nearby_events *all = &player->mirror->nearby;
    int32_t bytes = (int32_t)room;
    if (player->crowd.phase == CROWD_ON) {
        int32_t a_beat = (int32_t)detail_budget(player) / CROWD_SHARE;
        player->nearby_credit = MIN(player->nearby_credit + a_beat, a_beat * CROWD_SAVED_BEATS);
        bytes = MIN(bytes, player->nearby_credit);
    }
    int32_t left = bytes;
    for (uint32_t index = 0; index < all->types.count; index++) {
        uint32_t sharers = all->types.count - index;
        if (left > 0)
            left -= (int32_t)choose(player, all->types.items[index], (uint32_t)left / sharers,
                                    sharers == 1);
        else
            player->mirror->status.counters[DROP_NEARBY]++;
    }
    if (player->crowd.phase == CROWD_ON)
        player->nearby_credit -= bytes - left;
    if (left != bytes)
        queue_chosen(player);
}
