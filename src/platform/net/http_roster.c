/* Bounds how many connections there are, and how long each may keep us waiting. libwebsockets has
   timeouts too, but walks a list of them all to set one, and restarts some with every byte. */
#include "platform/net/connection.h"

#include "base/clock.h"

#include <sys/resource.h>

enum { SPARE_DESCRIPTORS = 256 }; /* For the store, the log and pages' files. */
enum { SWEEP_MS = 500 };

/* A connection's opaque data in libwebsockets. */
typedef struct entry {
    GList link; /* Its data is the connection. */
    GQueue *queue;
    uint64_t due_us;
} entry;

static void move_to_end(GQueue *queue, struct lws *wire)
{
    entry *moved = lws_get_opaque_user_data(wire);
    if (!moved)
        return;
    g_queue_unlink(moved->queue, &moved->link);
    moved->queue = queue;
    g_queue_push_tail_link(queue, &moved->link);
}

void roster_remove(roster *all, struct lws *wire)
{
    if (all->last_fed == wire)
        all->last_fed = NULL;
    g_autofree entry *removed = lws_get_opaque_user_data(wire);
    if (removed)
        g_queue_unlink(removed->queue, &removed->link);
    lws_set_opaque_user_data(wire, NULL);
}

static void drop(roster *all, struct lws *wire)
{
    roster_remove(all, wire);
    lws_set_timeout(wire, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

void roster_expire_in(struct lws *wire, int seconds)
{
    entry *timed = lws_get_opaque_user_data(wire);
    if (!timed)
        return;
    timed->due_us = seconds ? clock_monotonic_us() + seconds * UINT64_C(1000000) : UINT64_MAX;
    lws_set_timeout(wire, NO_PENDING_TIMEOUT, 0);
}

void roster_renew(roster *all, struct lws *wire)
{
    move_to_end(&all->plain, wire);
}

/* libwebsockets sets its timeout after handing the piece over, so it is taken off at the next. */
void roster_note_piece(roster *all, struct lws *wire)
{
    if (all->last_fed)
        lws_set_timeout(all->last_fed, NO_PENDING_TIMEOUT, 0);
    all->last_fed = wire;
}

void roster_upgrade(roster *all, struct lws *wire)
{
    move_to_end(&all->websockets, wire);
    roster_expire_in(wire, 0);
}

static uint64_t room_for_connections(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur - MIN(SPARE_DESCRIPTORS, files.rlim_cur / 2);
}

void roster_admit(roster *all, struct lws *wire, int seconds)
{
    entry *added = g_new(entry, 1);
    *added = (entry){{wire}, &all->plain};
    g_queue_push_tail_link(&all->plain, &added->link);
    lws_set_opaque_user_data(wire, added);
    roster_expire_in(wire, seconds);
    if (all->plain.length > HTTP_MAX_CONNECTIONS ||
        all->plain.length + all->websockets.length > room_for_connections())
        drop(all, all->plain.head->data);
}

static void sweep(uv_timer_t *timer)
{
    roster *all = timer->data;
    uint64_t now_us = clock_monotonic_us();
    GList *const heads[] = {all->plain.head, all->websockets.head};
    for (size_t index = 0; index < G_N_ELEMENTS(heads); index++) {
        for (GList *link = heads[index], *next; link; link = next) {
            next = link->next;
            if (now_us >= ((entry *)link)->due_us && !all->reprieve(link->data))
                drop(all, link->data);
        }
    }
}

void roster_open(roster *all, uv_loop_t *loop, bool (*reprieve)(struct lws *wire))
{
    *all = (roster){.reprieve = reprieve, .timer.data = all};
    uv_timer_init(loop, &all->timer);
    uv_timer_start(&all->timer, sweep, SWEEP_MS, SWEEP_MS);
}

void roster_close(roster *all)
{
    uv_close((uv_handle_t *)&all->timer, NULL);
    while (all->plain.head)
        roster_remove(all, all->plain.head->data);
    while (all->websockets.head)
        roster_remove(all, all->websockets.head->data);
}
