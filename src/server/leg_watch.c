#include "server/leg_watch.h"

#include "base/clock.h"
#include "platform/net/web_client.h"
#include "platform/thread/background.h"

enum { INTERVAL_US = 10000000, PATIENCE_MS = 1000, TRIES = 3 };

typedef struct leg {
    char region[MAX_REGION_BYTES + 1];
    address mirror;
    double round_trip_ms; /* Infinite if it could not connect. */
} leg;

struct leg_watch {
    background_task *task;
    leg legs[MOST_REGIONS];
    uint32_t count, regions_seen;
    uint64_t next_us;
};

/* TCP's handshake is one round trip, and the mirror's kernel answers it however busy that is. */
static double connect_ms(const address *mirror)
{
    g_autofree char *url = g_strconcat("http://", address_format(mirror).text, NULL);
    web_request *request = web_request_foreign(url, NULL, NULL);
    curl_easy_setopt(request->curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(request->curl, CURLOPT_TIMEOUT_MS, (long)PATIENCE_MS);
    double seconds = INFINITY;
    if (curl_easy_perform(request->curl) == CURLE_OK)
        curl_easy_getinfo(request->curl, CURLINFO_CONNECT_TIME, &seconds);
    web_request_free(request);
    return seconds * 1e3;
}

static void measure(void *context)
{
    leg_watch *self = context;
    for (leg *each = self->legs; each < self->legs + self->count; each++) {
        each->round_trip_ms = connect_ms(&each->mirror);
        for (int tries = 1; tries < TRIES && isfinite(each->round_trip_ms); tries++)
            each->round_trip_ms = fmin(each->round_trip_ms, connect_ms(&each->mirror));
    }
}

/* The next update takes the results. */
static void finish(void *context)
{
    (void)context;
}

static void choose_mirrors(leg_watch *self, const layout *plan)
{
    self->count = 0;
    for (uint32_t index = 0; index < plan->mirrors.count && self->count < MOST_REGIONS; index++) {
        const layout_mirror *mirror = &plan->mirrors.items[index];
        bool is_wanted = layout_mirror_is_open(mirror) && mirror->http.port;
        for (uint32_t at = 0; at < self->count; at++)
            is_wanted &= strcmp(self->legs[at].region, mirror->region) != 0;
        if (!is_wanted)
            continue;
        leg *added = &self->legs[self->count++];
        *added = (leg){.mirror = mirror->http, .round_trip_ms = INFINITY};
        memcpy(added->region, mirror->region, sizeof added->region);
    }
}

void leg_watch_update(leg_watch *self, const layout *plan, steering *role)
{
    if (background_is_running(self->task))
        return;
    for (const leg *each = self->legs; each < self->legs + self->count; each++) {
        if (isfinite(each->round_trip_ms))
            steering_note_leg(role, each->region, each->round_trip_ms);
    }
    choose_mirrors(self, plan);
    bool is_due = self->count > self->regions_seen || clock_monotonic_us() >= self->next_us;
    self->regions_seen = self->count;
    if (!is_due)
        return;
    self->next_us = clock_monotonic_us() + INTERVAL_US;
    background_start(self->task);
}

leg_watch *leg_watch_open(uv_loop_t *loop)
{
    leg_watch *self = g_new0(leg_watch, 1);
    self->task = background_open(
        loop, &(background_options){.work = measure, .finish = finish, .context = self});
    return self;
}

void leg_watch_close(leg_watch *self)
{
    background_close(self->task);
    g_free(self);
}
