/* What a process asks of Redis as it starts, on a loop of its own. */
#include "base/error.h"
#include "cluster/log/redis_link.h"
#include "cluster/log/redis_log.h"

extern const char redis_check_script[];

/* A cluster takes 15 s by default to see that a master has died. */
enum { SERVER_PATIENCE_MS = 5000, CLUSTER_PATIENCE_MS = 30000 };
enum { STANDBY_MS = 1000 }; /* The silence after which a standby director takes over. */

typedef struct redis_visit {
    uv_loop_t loop;
    redis_log *log;
    log_link *link;
    log_news_list news;
    uint64_t end_ms;
    throng_error *error;
    bool is_asking, is_answered, is_refused, has_text; /* Of the last question. */
} redis_visit;

/* False once its time is up. */
static bool wait_a_little(redis_visit *visit)
{
    const redis_servers *servers = &visit->log->servers;
    uv_run(&visit->loop, UV_RUN_ONCE);
    visit->link->log->poll(visit->link, &visit->news);
    if (uv_now(&visit->loop) < visit->end_ms)
        return true;
    if (servers->trouble.code)
        return error_set(visit->error, THRONG_FAILED, "%s", servers->trouble.message);
    return error_set(visit->error, THRONG_FAILED, "Redis at %s:%d does not answer",
                     servers->dialer.address.host, servers->dialer.address.port);
}

static redis_server *find_connected(const redis_servers *servers, bool must_be_ready)
{
    for (guint index = 0; index < servers->list->len; index++) {
        redis_server *server = servers->list->pdata[index];
        if (must_be_ready ? server->commands.is_ready : server->commands.socket != NULL)
            return server;
    }
    return NULL;
}

/* Gives up as soon as every member that the address names has failed. End it even then. */
static bool begin_visit(redis_visit *visit, const redis_address *where, throng_error *error)
{
    *visit = (redis_visit){.error = error};
    uv_loop_init(&visit->loop);
    visit->log = (redis_log *)redis_log_create(&visit->loop, where);
    visit->link = visit->log->service.open(&visit->log->service, (log_waker){0});
    visit->end_ms = uv_now(&visit->loop) + SERVER_PATIENCE_MS;
    redis_servers *servers = &visit->log->servers;
    servers->is_quiet = true;
    while (!servers->has_map || !find_connected(servers, true)) {
        if (!find_connected(servers, false))
            visit->end_ms = 0;
        if (!wait_a_little(visit))
            return false;
    }
    visit->end_ms += servers->is_cluster ? CLUSTER_PATIENCE_MS : 0;
    return true;
}

static void end_visit(redis_visit *visit)
{
    log_news_release(&visit->news);
    visit->link->log->close(visit->link);
    visit->log->service.destroy(&visit->log->service);
    uv_run(&visit->loop, UV_RUN_DEFAULT);
    uv_loop_close(&visit->loop);
}

static bool refuse(const redis_visit *visit, const char *cause)
{
    const redis_address *where = &visit->log->servers.dialer.address;
    return error_set(visit->error, THRONG_FAILED, "cannot use Redis at %s:%d: %s", where->host,
                     where->port, cause);
}

static void on_answer(void *asker, const redisReply *reply)
{
    redis_visit *visit = asker;
    visit->is_asking = false;
    if (!reply)
        return;
    visit->is_answered = true;
    visit->is_refused = !redis_is_answer(reply);
    visit->has_text = reply->str;
    if (visit->is_refused)
        refuse(visit, reply->str);
}

/* Asks any member, and another if that connection closes. The one that told of the masters is
   closed once they answer, unless it is one of them. */
static bool ask(redis_visit *visit, const char *const *words)
{
    visit->is_answered = false;
    while (!visit->is_answered) {
        redis_server *member = find_connected(&visit->log->servers, true);
        if (member && !visit->is_asking) {
            visit->is_asking = true;
            redis_send(&member->commands, words, on_answer, visit);
        }
        if (!wait_a_little(visit))
            return false;
    }
    return !visit->is_refused;
}

static void list_members(const redis_servers *servers, redis_address *where)
{
    for (guint index = 0; index < servers->list->len; index++) {
        const redis_server *server = servers->list->pdata[index];
        if (server->is_listed && !server->is_seed && where->member_count < REDIS_MOST_MEMBERS)
            where->members[where->member_count++] = server->member;
    }
}

bool redis_log_find_members(redis_address *server, throng_error *error)
{
    redis_visit visit;
    bool ok = begin_visit(&visit, server, error) &&
              ask(&visit, (const char *[]){"EVAL", redis_check_script, "0",
                                           visit.log->servers.is_cluster ? "1" : "0", NULL});
    list_members(&visit.log->servers, server);
    end_visit(&visit);
    return ok;
}

bool redis_log_check(const redis_address *server, throng_error *error)
{
    redis_address copy = *server;
    return redis_log_find_members(&copy, error);
}

static bool follow_director(redis_visit *visit)
{
    visit->link->log->follow(visit->link, DIRECTOR_ADDRESS);
    /* There is no news while its first keyframe is incomplete. */
    while (!visit->news.count && g_hash_table_size(visit->log->requests.queues)) {
        if (!wait_a_little(visit))
            return false;
    }
    return true;
}

/* Such a log may hold more than the last save does. It cannot be on a cluster. */
static bool is_of_this_release(redis_visit *visit)
{
    if (visit->log->servers.is_cluster)
        return true;
    return ask(visit, (const char *[]){"HGET", "throng:world", "incarnation", NULL}) &&
           (!visit->has_text || refuse(visit, "another release of Throng wrote this log; stop that "
                                              "cleanly, and start the director with --from-save"));
}

bool redis_log_read_layout(const redis_address *server, layout *plan, throng_error *error)
{
    layout_release(plan);
    redis_visit visit;
    bool ok =
        begin_visit(&visit, server, error) && is_of_this_release(&visit) && follow_director(&visit);
    for (uint32_t index = 0; index < visit.news.count; index++) {
        if (visit.news.items[index].kind == NEWS_FRAME)
            layout_read(log_cursor(visit.news.items[index].bytes), plan, NULL);
    }
    end_visit(&visit);
    return ok;
}

static bool hears_no_director(redis_visit *visit)
{
    log_news_clear(&visit->news);
    uint64_t end_ms = uv_now(&visit->loop) + STANDBY_MS;
    while (uv_now(&visit->loop) < end_ms) {
        if (!wait_a_little(visit))
            return false;
    }
    for (uint32_t index = 0; index < visit->news.count; index++) {
        if (visit->news.items[index].kind == NEWS_FRAME)
            return refuse(visit, "its world has an active director; stop that, or leave out "
                                 "--from-save to stand by");
    }
    return true;
}

static bool remove_all(redis_visit *visit)
{
    visit->link->log->unfollow(visit->link, DIRECTOR_ADDRESS);
    redis_sweep_start(&visit->log->sweep, NULL);
    while (visit->log->sweep.is_running) {
        if (!wait_a_little(visit))
            return false;
    }
    return true;
}

bool redis_log_forget(const redis_address *server, throng_error *error)
{
    redis_visit visit;
    bool ok = begin_visit(&visit, server, error) && follow_director(&visit) &&
              hears_no_director(&visit) && remove_all(&visit);
    end_visit(&visit);
    return ok;
}
