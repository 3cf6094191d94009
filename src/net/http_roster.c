/* Bounds the connections that are not WebSockets. The stalest makes room for a new one, so slow
   clients cannot keep the others out. Each has its link as libwebsockets' opaque data. */
#include "net/connection.h"

#include <sys/resource.h>

/* For the store, the log and pages' files. */
enum { SPARE_DESCRIPTORS = 256 };

void roster_remove(GQueue *roster, struct lws *wire)
{
    GList *link = lws_get_opaque_user_data(wire);
    if (link)
        g_queue_delete_link(roster, link);
    lws_set_opaque_user_data(wire, NULL);
}

void roster_renew(GQueue *roster, struct lws *wire)
{
    roster_remove(roster, wire);
    g_queue_push_tail(roster, wire);
    lws_set_opaque_user_data(wire, roster->tail);
}

static uint64_t room_for_connections(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur - MIN(SPARE_DESCRIPTORS, files.rlim_cur / 2);
}

void roster_admit(GQueue *roster, struct lws *wire, uint32_t websockets)
{
    roster_renew(roster, wire);
    if (roster->length <= HTTP_MAX_CONNECTIONS &&
        roster->length + websockets <= room_for_connections())
        return;
    struct lws *stalest = roster->head->data;
    roster_remove(roster, stalest);
    lws_set_timeout(stalest, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}
