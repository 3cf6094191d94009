#include "platform/launch/nomad.h"

#include "base/error.h"
#include "platform/net/web_client.h"

static void set_from_environment(CURL *curl, CURLoption option, const char *name)
{
    const char *file = getenv(name);
    if (file && *file)
        curl_easy_setopt(curl, option, file);
}

/* Takes the body. Returns the answer, or NULL. A list comes whole, since no page is asked for. */
static json_t *call(const char *url, const char *method, const char *path, json_t *body,
                    throng_error *error)
{
    const char *space = strstr(path, "namespace=") ? NULL : getenv("NOMAD_NAMESPACE");
    g_autofree char *whole =
        g_strconcat(url, g_str_has_suffix(url, "/") ? "" : "/", path,
                    space ? strchr(path, '?') ? "&namespace=" : "?namespace=" : NULL, space, NULL);
    web_request *request = web_request_foreign(whole, getenv("NOMAD_TOKEN"), body);
    curl_easy_setopt(request->curl, CURLOPT_CUSTOMREQUEST, method);
    set_from_environment(request->curl, CURLOPT_CAINFO, "NOMAD_CACERT");
    set_from_environment(request->curl, CURLOPT_SSLCERT, "NOMAD_CLIENT_CERT");
    set_from_environment(request->curl, CURLOPT_SSLKEY, "NOMAD_CLIENT_KEY");
    CURLcode result = curl_easy_perform(request->curl);
    long status = 0;
    curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &status);
    json_t *answer =
        status == 200 ? json_loadb(request->answer->str, request->answer->len, 0, NULL) : NULL;
    if (!answer)
        error_set(error, THRONG_FAILED, "Nomad at %s, %s /%.*s: %.300s", url, method,
                  (int)strcspn(path, "?"), path,
                  result != CURLE_OK ? curl_easy_strerror(result)
                                     : g_strdelimit(request->answer->str, "\r\n\t", ' '));
    web_request_free(request);
    return answer;
}

static json_t *describe_task(const nomad_job *job)
{
    json_t *arguments = json_array();
    for (const char *const *each = job->arguments; *each; each++)
        json_array_append_new(arguments, json_string(*each));
    json_t *environment = json_object();
    for (const char *const *each = job->environment; *each; each += 2)
        json_object_set_new(environment, each[0], json_string(each[1]));
    return json_pack("{ss ss s{ss so} so s{sI sI} s{si si}}", "Name", "throng", "Driver",
                     "raw_exec", "Config", "command", job->program, "args", arguments, "Env",
                     environment, "Resources", "CPU", (json_int_t)job->cpu_mhz, "MemoryMB",
                     (json_int_t)job->memory_mb, "LogConfig", "MaxFiles", 2, "MaxFileSizeMB", 10);
}

bool nomad_start(const char *url, const nomad_job *job, throng_error *error)
{
    json_t *networks = job->has_ports ? json_pack("[{s[{ss} {ss}]}]", "DynamicPorts", "Label",
                                                  "http", "Label", "udp")
                                      : NULL;
    json_t *group =
        json_pack("{ss si s{si ss} s{si sb} s{si} s{si} so* s[o]}", "Name", "server", "Count", 1,
                  "RestartPolicy", "Attempts", 0, "Mode", "fail", "ReschedulePolicy", "Attempts", 0,
                  "Unlimited", false, "Update", "MaxParallel", 0, "EphemeralDisk", "SizeMB", 100,
                  "Networks", networks, "Tasks", describe_task(job));
    json_t *answer =
        call(url, "POST", "v1/jobs",
             json_pack("{s{ss ss ss s[s] s[o]}}", "Job", "ID", job->id, "Name", job->id, "Type",
                       "service", "Datacenters", job->datacenter, "TaskGroups", group),
             error);
    json_decref(answer);
    return answer;
}

bool nomad_stop(const char *url, const char *id, throng_error *error)
{
    g_autofree char *path = g_strdup_printf("v1/job/%s?purge=true", id);
    json_t *answer = call(url, "DELETE", path, NULL, error);
    json_decref(answer);
    return answer;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

bool nomad_list(const char *url, const char *prefix,
                void (*found)(void *user, const char *id, const char *failure), void *user,
                throng_error *error)
{
    g_autofree char *path = g_strconcat("v1/jobs?prefix=", prefix, NULL);
    json_t *jobs = call(url, "GET", path, NULL, error);
    for (size_t index = 0; index < json_array_size(jobs); index++) {
        json_t *job = json_array_get(jobs, index);
        json_int_t failed = 0;
        json_int_t lost = 0;
        json_int_t ended = 0;
        json_unpack(job, "{s{s{s{sI sI sI}}}}", "JobSummary", "Summary", "server", "Failed",
                    &failed, "Lost", &lost, "Complete", &ended);
        found(user, text_at(job, "ID"),
              failed ? "its task failed; see 'nomad alloc logs'"
              : lost ? "Nomad lost its machine"
              : strcmp(text_at(job, "Status"), "dead") == 0 ? "its job was stopped"
              : ended ? "Nomad drained its machine, or gave its place to another job"
                      : NULL);
    }
    json_decref(jobs);
    return jobs;
}

static double cpu_of(const json_t *allocation)
{
    double cpu_mhz = 0;
    const char *name;
    json_t *task;
    json_object_foreach (
        json_object_get(json_object_get(allocation, "AllocatedResources"), "Tasks"), name, task)
        cpu_mhz += json_number_value(json_object_get(json_object_get(task, "Cpu"), "CpuShares"));
    return cpu_mhz;
}

bool nomad_measure_others(const char *url, const char *datacenter, const char *prefix,
                          double *cpu_mhz, throng_error *error)
{
    /* Other tenants are in other namespaces, and Nomad lists the ended for hours. */
    static const char running[] = "v1/allocations?namespace=*&resources=true&task_states=false"
                                  "&filter=ClientStatus%3D%3D%22running%22";
    json_t *nodes = call(url, "GET", "v1/nodes", NULL, error);
    json_t *allocations = nodes ? call(url, "GET", running, NULL, error) : NULL;
    g_autoptr(GHashTable) here = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t index = 0; index < json_array_size(nodes); index++) {
        if (g_pattern_match_simple(datacenter, text_at(json_array_get(nodes, index), "Datacenter")))
            g_hash_table_add(here, (char *)text_at(json_array_get(nodes, index), "ID"));
    }
    *cpu_mhz = 0;
    for (size_t index = 0; index < json_array_size(allocations); index++) {
        const json_t *each = json_array_get(allocations, index);
        if (g_hash_table_contains(here, text_at(each, "NodeID")) &&
            !g_str_has_prefix(text_at(each, "JobID"), prefix))
            *cpu_mhz += cpu_of(each);
    }
    json_decref(nodes);
    json_decref(allocations);
    return allocations;
}
