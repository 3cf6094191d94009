#include "server/health.h"

#include "base/clock.h"
#include "server/director_host.h"
#include "server/layout_watch.h"
#include "server/mirror_host.h"

enum {
    LOOK_US = STATUS_INTERVAL_US,
    TICK_PATIENCE_US = 3000000,
    DIRECTOR_PATIENCE_US = 3000000, /* Longer than a standby takes to step in. */
    KEEPER_PATIENCE_US = 10000000,  /* Longer than a large save takes. */
};

/* When a shard's count of ticks last changed. */
typedef struct shard_pulse {
    uint64_t ticks, since_us;
} shard_pulse;

struct health_watch {
    GHashTable *pulses; /* By shard. */
    uint64_t looked_us;
    bool has_stalled;
};

health_watch *health_watch_create(void)
{
    health_watch *watch = g_new0(health_watch, 1);
    watch->pulses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return watch;
}

void health_watch_destroy(health_watch *watch)
{
    g_hash_table_unref(watch->pulses);
    g_free(watch);
}

/* A shard whose node has died or hung still counts as running, if there is no other to take it. */
static void look_for_stalls(health_watch *watch, const throng_director *director)
{
    const layout *plan = director_get_layout(director);
    g_autoptr(GHashTable) former = watch->pulses;
    watch->pulses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    watch->looked_us = clock_monotonic_us();
    watch->has_stalled = false;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *shard = &plan->shards.items[index];
        const shard_status *status = director_shard_status(director, shard);
        if (!status || !status->running || shard->closing)
            continue;
        shard_pulse pulse = {.ticks = status->ticks.wall.count, .since_us = watch->looked_us};
        const shard_pulse *last = g_hash_table_lookup(former, GUINT_TO_POINTER(shard->id));
        if (last && last->ticks == pulse.ticks)
            pulse.since_us = last->since_us;
        watch->has_stalled |= watch->looked_us - pulse.since_us > TICK_PATIENCE_US;
        g_hash_table_insert(watch->pulses, GUINT_TO_POINTER(shard->id),
                            g_memdup2(&pulse, sizeof pulse));
    }
}

static world_trouble judge(const director_host *director)
{
    if (!director_is_healthy(director->role) || director->health->has_stalled)
        return TROUBLE_TICKS;
    if (director_get_state(director->role) == DIRECTOR_STANDING_BY)
        return director_get_layout(director->role)->charter.trouble;
    keeper_status status = keeper_thread_status(director->keeper);
    if (!(status.ready || status.is_switching) || status.problem.code ||
        keeper_thread_silence_us(director->keeper) > KEEPER_PATIENCE_US)
        return TROUBLE_STORE;
    return TROUBLE_NONE;
}

world_trouble health_watch_update(health_watch *watch, const throng_host *host)
{
    if (clock_monotonic_us() - watch->looked_us >= LOOK_US)
        look_for_stalls(watch, host->director->role);
    return judge(host->director);
}

const char *health_diagnose(const throng_host *host)
{
    const layout *plan = host_layout(host);
    world_trouble trouble = TROUBLE_TICKS;
    if (plan)
        trouble = host->director ? judge(host->director) : plan->charter.trouble;
    if (trouble == TROUBLE_TICKS)
        return "not every shard is ticking, or the log is not answering";
    if (trouble != TROUBLE_NONE)
        return "the store is not ready or takes no saves, so stored players cannot join; see "
               "'throng admin status'";
    if (host->director && deploy_host_is_starting(host->director->deploys))
        return "the world is taking up the release in the director's folder";
    if (host->director)
        return plan->mirrors.count ? NULL : "no mirror is ready";
    if (layout_watch_silence_us(host->layouts) > DIRECTOR_PATIENCE_US)
        return "no director is active, or the log is not answering, so stored players cannot join";
    uint32_t own = mirror_get_status(host->mirror->role)->id;
    return layout_find_mirror(plan, own) ? NULL : "this mirror is not in the layout yet";
}
