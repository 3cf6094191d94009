/* /healthz */
#include "server/api/parts.h"
#include "server/mirror_host.h"

http_response health_respond(const http_call *call)
{
    const throng_host *host = call->context;
    const layout *plan = host_layout(host);
    if (!plan || (host->director && !director_is_healthy(host->director->role)))
        return http_error(503, "not every shard is running, or the log is not answering");
    if (host->director ? !plan->mirrors.count
                       : !layout_find_mirror(plan, mirror_get_status(host->mirror->role)->id))
        return http_error(503, "no mirror is ready");
    return http_json(200, json_pack("{ss}", "status", "ok"));
}
