#include "platform/launch/nomad.h"

#include "base/error.h"
#include "platform/net/web_client.h"

/* NULL if it is unset or empty, which Nomad's own tools treat alike. */
static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void add_parameter(GString *url, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(url, "%c%s=", strchr(url->str, '?') ? '&' : '?', name);
    g_string_append_uri_escaped(url, value, NULL, FALSE);
}

/* Nomad reads every file there, while libcurl would look only for names that are hashes. */
static void trust_folder(CURL *curl, const char *folder)
{
    g_autoptr(GString) all = g_string_new("\n");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(path, &text, NULL, NULL))
            g_string_append_printf(all, "%s\n", text);
    }
    struct curl_blob blob = {.data = all->str, .len = all->len, .flags = CURL_BLOB_COPY};
    curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
}

static void set_certificates(CURL *curl)
{
    const char *file = setting("NOMAD_CACERT");
    const char *folder = setting("NOMAD_CAPATH");
    /* Either takes the place of the system's authorities, and the file comes first. */
    if (file || folder) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    if (folder && !file)
        trust_folder(curl, folder);
    curl_easy_setopt(curl, CURLOPT_SSLCERT, setting("NOMAD_CLIENT_CERT"));
    curl_easy_setopt(curl, CURLOPT_SSLKEY, setting("NOMAD_CLIENT_KEY"));
}

/* libcurl asks for, and checks, only the name in its URL. So that gets the server's name, while the
   connection and the Host header keep the address. Returns a list to free after the request. */
static struct curl_slist *set_server_name(web_request *request, const char *url, const char *name)
{
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!name || !parts || strcmp(g_uri_get_scheme(parts), "https") != 0)
        return NULL;
    const char *host = g_uri_get_host(parts);
    int port = g_uri_get_port(parts) < 0 ? 443 : g_uri_get_port(parts);
    g_autofree char *place = g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
    g_autofree char *named =
        g_uri_join(G_URI_FLAGS_ENCODED, "https", g_uri_get_userinfo(parts), name, port,
                   g_uri_get_path(parts), g_uri_get_query(parts), NULL);
    g_autofree char *header = g_strconcat("Host: ", place, NULL);
    g_autofree char *route = g_strconcat("::", place, NULL);
    struct curl_slist *routes = curl_slist_append(NULL, route);
    curl_slist_append(request->headers, header);
    curl_easy_setopt(request->curl, CURLOPT_URL, named);
    curl_easy_setopt(request->curl, CURLOPT_CONNECT_TO, routes);
    return routes;
}

/* Takes the body. Returns the answer, or NULL. A list comes whole, since no page is asked for. */
static json_t *call(const char *url, const char *method, const char *path, json_t *body,
                    throng_error *error)
{
    g_autoptr(GString) whole = g_string_new(url);
    g_string_append_printf(whole, "%s%s", g_str_has_suffix(url, "/") ? "" : "/", path);
    if (!strstr(path, "namespace="))
        add_parameter(whole, "namespace", setting("NOMAD_NAMESPACE"));
    add_parameter(whole, "region", setting("NOMAD_REGION"));
    web_request *request = web_request_foreign(whole->str, setting("NOMAD_TOKEN"), body);
    curl_easy_setopt(request->curl, CURLOPT_CUSTOMREQUEST, method);
    set_certificates(request->curl);
    struct curl_slist *routes =
        set_server_name(request, whole->str, setting("NOMAD_TLS_SERVER_NAME"));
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
    curl_slist_free_all(routes);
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
    json_t *answer = call(url, "POST", "v1/jobs",
                          json_pack("{s{ss ss ss s[s] ss* s[o]}}", "Job", "ID", job->id, "Name",
                                    job->id, "Type", "service", "Datacenters", job->datacenter,
                                    "NodePool", job->node_pool, "TaskGroups", group),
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

/* Nomad has two pools built in: "default" for whatever names none, and "all". */
static bool is_in_pool(const json_t *node, const char *pool)
{
    return g_strcmp0(pool, "all") == 0 ||
           strcmp(text_at(node, "NodePool"), pool ? pool : "default") == 0;
}

bool nomad_measure_others(const char *url, const char *datacenter, const char *node_pool,
                          const char *prefix, double *cpu_mhz, throng_error *error)
{
    /* Other tenants are in other namespaces, and Nomad lists the ended for hours. */
    static const char running[] = "v1/allocations?namespace=*&resources=true&task_states=false"
                                  "&filter=ClientStatus%3D%3D%22running%22";
    json_t *nodes = call(url, "GET", "v1/nodes", NULL, error);
    json_t *allocations = nodes ? call(url, "GET", running, NULL, error) : NULL;
    g_autoptr(GHashTable) here = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t index = 0; index < json_array_size(nodes); index++) {
        const json_t *node = json_array_get(nodes, index);
        if (g_pattern_match_simple(datacenter, text_at(node, "Datacenter")) &&
            is_in_pool(node, node_pool))
            g_hash_table_add(here, (char *)text_at(node, "ID"));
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
