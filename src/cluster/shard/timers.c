/* A timer is an attachment of its entity. The shard's heap only says when to look at which.

   One that goes by the calendar has a date beside it. Its tick follows from that whenever it is
   needed, since the two drift apart while the world is down. */
#include "cluster/shard/world.h"

#include "base/hash.h"

#include <assert.h>

static bool is_sooner(due_timer a, due_timer b)
{
    if (a.tick != b.tick)
        return a.tick < b.tick;
    return a.entity != b.entity ? a.entity < b.entity : a.key < b.key;
}

static void heap_push(throng_world *world, due_timer added)
{
    ARRAY_RESERVE(world->timers, world->timers.count + 1);
    due_timer *heap = world->timers.items;
    uint32_t place = world->timers.count++;
    for (; place > 0 && is_sooner(added, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = added;
}

static due_timer heap_pop(throng_world *world)
{
    assert(world->timers.count);
    due_timer *heap = world->timers.items;
    due_timer soonest = heap[0];
    uint32_t count = --world->timers.count;
    uint32_t place = 0;
    for (uint32_t child = 1; child < count; child = place * 2 + 1) {
        if (child + 1 < count && is_sooner(heap[child + 1], heap[child]))
            child++;
        if (!is_sooner(heap[child], heap[count]))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = heap[count];
    return soonest;
}

/* Has no padding. */
typedef struct timer_date {
    int64_t due_us, period_us; /* Unix microseconds, of at most LAST_DATE_US. */
    int64_t is_from_clock;     /* It is the beat after some moment, and not the game's own date. */
} timer_date;

#define LAST_DATE_US INT64_C(1000000000000000000)

static bool read_date(const throng_entity *entity, uint64_t key, timer_date *date)
{
    const attachment *attached = entity_attachment(entity, ATTACHED_DATE, key);
    if (!attached)
        return false;
    take_bytes((cursor[]){attachment_bytes(attached)}, date, sizeof *date);
    date->due_us = CLAMP(date->due_us, 0, LAST_DATE_US);
    date->period_us = CLAMP(date->period_us, 0, LAST_DATE_US);
    return true;
}

static uint64_t tick_of_date(const throng_world *world, int64_t unix_us)
{
    int64_t world_us = unix_us - CLAMP(world->plan->calendar_us, -LAST_DATE_US, LAST_DATE_US);
    return world_us > 0 ? ((uint64_t)world_us - 1) / world->game->tick_us + 1 : 0;
}

/* The first time after now that is a whole number of periods from its last. */
static int64_t next_date(const throng_world *world, timer_date date)
{
    int64_t now_us = CLAMP(world_unix_us(world), 0, LAST_DATE_US);
    int64_t past_us = (now_us - date.due_us) % date.period_us;
    return now_us - past_us + (past_us < 0 ? 0 : date.period_us);
}

static void move_to_next_date(const throng_world *world, throng_entity *entity, uint64_t key,
                              timer_date date)
{
    date.due_us = next_date(world, date);
    date.is_from_clock = true;
    entity_attach(entity, ATTACHED_DATE, key, cursor_over(&date, sizeof date));
}

/* By a clock that has since been set back by over a day. Less is waited out, so that a correction
   brings no date twice. */
static bool is_stranded(const throng_entity *entity, uint64_t key, timer_date *date)
{
    return read_date(entity, key, date) && date->is_from_clock && date->period_us &&
           date->due_us - date->period_us - G_TIME_SPAN_DAY > world_unix_us(world_of(entity));
}

/* One with a date keeps the earliest tick at which it may fire. */
static uint64_t due_tick(const throng_entity *entity, const attachment *timer)
{
    cursor in = attachment_bytes(timer);
    uint64_t tick = take_varint(&in);
    timer_date date;
    if (!read_date(entity, timer->key, &date))
        return tick;
    return MAX(tick, tick_of_date(world_of(entity), date.due_us));
}

bool timers_remove(throng_entity *entity, uint64_t key)
{
    entity_detach(entity, ATTACHED_DATE, key);
    return entity_detach(entity, ATTACHED_TIMER, key);
}

void timers_adopt(throng_entity *entity)
{
    attachment_span timers = entity_attachments(entity, ATTACHED_TIMER);
    for (uint32_t index = 0; index < timers.count; index++) {
        const attachment *timer = &timers.items[index];
        uint64_t tick =
            is_stranded(entity, timer->key, &(timer_date){0}) ? 0 : due_tick(entity, timer);
        heap_push(world_of(entity),
                  (due_timer){.tick = tick, .entity = entity->id, .key = timer->key});
    }
    migration_adopt(entity);
    if (faults_may_retry(entity))
        heap_push(world_of(entity), (due_timer){.entity = entity->id, .key = TIMER_RETRY});
}

/* Starts the timer whose period and payload are at hand. */
static void schedule(throng_entity *entity, uint64_t key, uint64_t tick, cursor rest)
{
    buffer timer = {0};
    put_varint(&timer, tick);
    put_bytes(&timer, rest.at, rest.left);
    entity_attach(entity, ATTACHED_TIMER, key, cursor_over(timer.items, timer.count));
    tick = due_tick(entity, entity_attachment(entity, ATTACHED_TIMER, key));
    heap_push(world_of(entity), (due_timer){.tick = tick, .entity = entity->id, .key = key});
    free(timer.items);
}

void timers_start(throng_entity *entity, uint64_t key, uint64_t delay_ticks)
{
    schedule(entity, key, world_of(entity)->tick + MAX(delay_ticks, 1), cursor_over("", 1));
}

static void fire(throng_world *world, throng_entity *entity, const attachment *timer)
{
    uint64_t key = timer->key;
    size_t size = timer->size;
    g_autofree uint8_t *copy = g_memdup2(timer->bytes, size);
    cursor rest = cursor_over(copy, size);
    uint64_t due = take_varint(&rest);
    assert(due <= world->tick && entity->standing == ENTITY_OWNED);
    cursor payload = rest;
    uint64_t period = take_varint(&payload);

    const call_details details = {.from = entity->id, .payload = payload};
    bool is_own = key <= TIMER_DOOM;
    if (!is_own && !calls_begin(world, CALL_TIMER, entity, details))
        return;
    /* Repeats that a late shard missed are skipped, and the rest keep their beat. */
    timer_date date;
    if (read_date(entity, key, &date) && date.period_us) {
        move_to_next_date(world, entity, key, date);
        schedule(entity, key, world->tick + 1, rest);
    } else if (period) {
        schedule(entity, key, due + ((world->tick - due) / period + 1) * period, rest);
    } else {
        timers_remove(entity, key);
    }
    if (key == TIMER_GRACE || key == TIMER_RETURN) {
        sessions_end(world, entity, key == TIMER_GRACE);
    } else if (key == TIMER_DOOM) {
        entities_destroy(world, entity);
    } else if (key == TIMER_VACANCY) {
        instances_close_if_vacant(world, entity);
    } else if (!is_own) {
        events_call_with(world, world->game->callbacks.event, entity->id, entity->id, payload);
        calls_end(world);
    }
}

void timers_adopt_all(throng_world *world)
{
    world->timers.count = 0;
    world->calendar_us = world->plan->calendar_us;
    TABLE_EACH (&world->table, entity) {
        if (entity->standing == ENTITY_OWNED)
            timers_adopt(entity);
    }
    world->timers_kept = world->timers.count;
}

void timers_fire(throng_world *world)
{
    /* A long timer that is restarted every tick would otherwise fill the heap. */
    if (world->timers.count > 2 * (world->timers_kept + world->table.by_id.count) + 1024 ||
        world->calendar_us != world->plan->calendar_us)
        timers_adopt_all(world);
    while (world->timers.count && world->timers.items[0].tick <= world->tick) {
        migration_run(world);
        due_timer due = heap_pop(world);
        throng_entity *entity = world_owned(world, due.entity);
        const attachment *timer =
            entity ? entity_attachment(entity, ATTACHED_TIMER, due.key) : NULL;
        world->speaker = due.entity;
        world->cause = due.key;
        timer_date date;
        if (entity && due.key == TIMER_RETRY) {
            faults_retry(world, entity);
        } else if (timer && !due.tick && is_stranded(entity, due.key, &date)) {
            move_to_next_date(world, entity, due.key, date);
            timers_adopt(entity);
        } else if (timer && due_tick(entity, timer) == due.tick && !faults_hold(world, entity) &&
                   !entity_attachment(entity, ATTACHED_HELD, due.key)) {
            fire(world, entity, timer);
        }
    }
    world->speaker = 0;
    world->cause = 0;
}

static uint64_t key_of(const char *name)
{
    return hash_bytes(0, name, strlen(name)) | UINT64_C(1) << 63;
}

/* `date` may be NULL. */
static bool start(throng_world *world, throng_id entity, const char *name, uint64_t delay,
                  uint64_t period, const timer_date *date, throng_payload event)
{
    throng_entity *found = entities_editable(world, entity);
    if (!found)
        return false;
    uint64_t key = key_of(name);
    entity_detach(found, ATTACHED_HELD, key);
    if (date)
        entity_attach(found, ATTACHED_DATE, key, cursor_over(date, sizeof *date));
    else
        entity_detach(found, ATTACHED_DATE, key);
    world->scratch.count = 0;
    put_varint(&world->scratch, period);
    events_write_payload(world, event, &world->scratch);
    schedule(found, key, world->tick + MAX(delay, 1),
             cursor_over(world->scratch.items, world->scratch.count));
    return true;
}

bool throng_timer_start(throng_world *world, throng_id entity, const char *name,
                        double delay_seconds, double repeat_seconds, throng_payload event)
{
    uint64_t period = MAX(world_ticks_in(world, repeat_seconds), repeat_seconds > 0);
    return start(world, entity, name, world_ticks_in(world, delay_seconds), period, NULL, event);
}

static int64_t to_microseconds(double seconds)
{
    return (int64_t)round(fmin(fmax(seconds * 1e6, 0), (double)LAST_DATE_US));
}

bool throng_timer_at(throng_world *world, throng_id entity, const char *name, double unix_seconds,
                     double repeat_seconds, throng_payload event)
{
    const timer_date date = {to_microseconds(unix_seconds), to_microseconds(repeat_seconds)};
    return start(world, entity, name, 1, 0, &date, event);
}

bool throng_timer_daily(throng_world *world, throng_id entity, const char *name, double hour,
                        throng_payload event)
{
    double within_day = hour - 24 * floor(hour / 24);
    timer_date date = {to_microseconds(within_day * 3600), G_TIME_SPAN_DAY, .is_from_clock = true};
    date.due_us = next_date(world, date);
    return start(world, entity, name, 1, 0, &date, event);
}

bool throng_timer_cancel(throng_world *world, throng_id entity, const char *name)
{
    throng_entity *found = entities_editable(world, entity);
    if (found)
        entity_detach(found, ATTACHED_HELD, key_of(name));
    return found && timers_remove(found, key_of(name));
}

double throng_timer_left(const throng_world *world, throng_id entity, const char *name)
{
    const throng_entity *found = table_find(&world->table, entity);
    const attachment *timer = found ? entity_attachment(found, ATTACHED_TIMER, key_of(name)) : NULL;
    if (!timer)
        return -1;
    return fmax(0, (double)due_tick(found, timer) - (double)world->tick) * world->game->tick_us *
           1e-6;
}
