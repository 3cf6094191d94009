/* Finds a joining player a mirror: by the scheduler, if this is a director and there is call for
 * it. */
#include "server/state.h"

#include <sodium.h>

static const layout_mirror *pick_any(const throng_host *host)
{
    if (host->director)
        return director_pick_mirror(host->director);
    const layout *plan = routes_layout(host);
    const layout_mirror *own = layout_find_mirror(plan, mirror_get_status(host->mirror)->id);
    for (uint32_t index = 0; own && own->draining && index < plan->mirrors.count; index++)
        own = &plan->mirrors.items[index];
    return own;
}

static http_response not_yet(const join_wishes *wishes, const join_verdict *verdict)
{
    g_autofree char *place = g_strdup_printf("%" G_GINT64_MODIFIER "x", verdict->place);
    if (!verdict->place || (!wishes->is_stated && !wishes->place))
        return http_error(503, "%s", verdict->reason);
    return http_json(202, json_pack("{ss sI ss ss}", "queue", place, "position",
                                    (json_int_t)verdict->position, "waiting_for",
                                    verdict->requirement, "reason", verdict->reason));
}

/* `matched` keeps that world from sending the player on again. */
static http_response send_elsewhere(const char *url)
{
    g_autofree char *whole = g_build_path("/", url, "v1/join?matched=1", NULL);
    http_response response = http_json(307, json_pack("{ss}", "url", whole));
    g_strlcpy(response.location, whole, sizeof response.location);
    return response;
}

static json_t *describe_contract(const throng_host *host, const join_wishes *wishes,
                                 const join_verdict *verdict)
{
    return json_pack("{ss so sf sI}", "region", verdict->region, "latency_ms",
                     wishes->latency_ms ? json_real(wishes->latency_ms) : json_null(),
                     "snapshot_rate", wishes->snapshot_rate, "bandwidth",
                     (json_int_t)host->game->bandwidth);
}

/* A client that states no requirements is told nothing of the queue, so its name stands for it. */
static uint64_t fresh_place(const join_wishes *wishes, const json_t *body)
{
    uint64_t place = g_str_hash(json_string_value(json_object_get(body, "name")));
    if (wishes->is_stated)
        randombytes_buf(&place, sizeof place);
    return place << 1 | 1;
}

bool seating_find(throng_host *host, const http_request *request, const json_t *body, seat *found,
                  http_response *refusal)
{
    cockpit *deck = &host->deck;
    join_wishes wishes;
    throng_error error;
    if (!wishes_read(body, &wishes, &error)) {
        *refusal = http_error(400, "%s", error.message);
    } else if (wishes.is_stated && !deck->pilot) {
        *refusal =
            http_error(400, "this is a mirror; a join with requirements goes to the director");
    } else if (!deck->pilot || (!wishes.is_stated && !deck->policy.enabled)) {
        found->mirror = pick_any(host);
        if (!found->mirror)
            *refusal = http_error(503, "no mirror has room yet; try again in a moment");
    } else {
        join_verdict verdict = scheduler_match(
            deck->pilot, &wishes, deck->offers.items,
            http_query(request, "matched") ? 0 : deck->offers.count, fresh_place(&wishes, body));
        found->mirror = layout_find_mirror(routes_layout(host), verdict.mirror);
        found->terms = verdict.contract;
        if (verdict.kind == JOIN_UNMET)
            *refusal = http_json(
                422, json_pack("{ss ss}", "error", verdict.reason, "unmet", verdict.requirement));
        else if (verdict.kind == JOIN_ELSEWHERE)
            *refusal = send_elsewhere(verdict.url);
        else if (!found->mirror)
            *refusal = not_yet(&wishes, &verdict);
        else if (wishes.is_stated)
            found->contract = describe_contract(host, &wishes, &verdict);
    }
    return found->mirror;
}

http_response seating_list_regions(const throng_host *host, const http_request *request)
{
    const layout *plan = routes_layout(host);
    json_t *regions = json_object();
    for (uint32_t index = 0; plan && index < plan->mirrors.count; index++) {
        const layout_mirror *mirror = &plan->mirrors.items[index];
        if (mirror->draining || json_object_get(regions, mirror->region))
            continue;
        g_autofree char *url = join_mirror_url(host, mirror, request->host, "http", "/v1/ping");
        json_object_set_new(regions, mirror->region, json_pack("{ss}", "ping_url", url));
    }
    return http_json(200, json_pack("{so}", "regions", regions));
}
