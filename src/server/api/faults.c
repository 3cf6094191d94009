/* /v1/admin/faults: what has crashed game code, and retrying or discarding it. */
#include "model/schema/json.h"
#include "server/api/parts.h"

enum { PAGE_FAULTS = 50, MOST_PAGE_FAULTS = 1000 };

static http_response list_faults(keeper_job *job)
{
    const json_t *given_before = json_object_get(job->asked, "before");
    const json_t *given_limit = json_object_get(job->asked, "limit");
    uint64_t before = INT64_MAX;
    uint64_t limit = PAGE_FAULTS;
    if (given_before && (!id_from_json(given_before, &before) || before > INT64_MAX))
        return http_error(400, "'before' must be a fault's number, such as the last page's 'next'");
    if ((given_limit && !id_from_json(given_limit, &limit)) || !limit || limit > MOST_PAGE_FAULTS)
        return http_error(400, "'limit' must be from 1 to %d", MOST_PAGE_FAULTS);
    throng_error error;
    json_t *faults = keeper_list_faults(job->keeper, (int64_t)before, (int64_t)limit, &error);
    if (!faults)
        return http_failure(&error);
    json_t *next = json_object_get(json_array_get(faults, limit - 1), "fault");
    return http_json(200, json_pack("{so sO?}", "faults", faults, "next", next));
}

static http_response judge(keeper_job *job, fault_state verdict)
{
    const json_t *given = json_object_get(job->asked, "fault");
    bool is_all = verdict == FAULT_RETRIED && g_strcmp0(json_string_value(given), "all") == 0;
    uint64_t number = 0;
    if (!is_all && (!given || !id_from_json(given, &number) || !number || number > INT64_MAX))
        return http_error(400, "'fault' must be a number from /v1/admin/faults%s",
                          verdict == FAULT_RETRIED ? ", or \"all\"" : "");
    throng_error error;
    int64_t count;
    if (!keeper_judge_faults(job->keeper, (int64_t)number, verdict, &count, &error))
        return http_failure(&error);
    return http_json(200,
                     json_pack("{ss sI}", "begun", verdict == FAULT_RETRIED ? "retry" : "discard",
                               "faults", (json_int_t)count));
}

static http_response retry(keeper_job *job)
{
    return judge(job, FAULT_RETRIED);
}

static http_response discard(keeper_job *job)
{
    return judge(job, FAULT_DISCARDED);
}

const http_route fault_routes[] = {
    {"GET", "/faults", BY_KEEPER(list_faults), ROUTE_KEYS("before", "limit")},
    {"POST", "/faults/retry", BY_KEEPER(retry), ROUTE_KEYS("fault")},
    {"POST", "/faults/discard", BY_KEEPER(discard), ROUTE_KEYS("fault")},
    {0},
};
