/* The serving side of local_log.h. */
#include "cluster/log/local_log.h"

#include "base/id_map.h"
#include "cluster/log/proxy.h"
#include "platform/thread/timer.h"
#include "platform/thread/worker.h"

#include <stdatomic.h>
#include <unistd.h>

/* A process that does not read is sent no more than this, and then asked again so often. */
enum { MOST_UNSENT_BYTES = 16 << 20, RETRY_MS = 20 };

typedef struct served_link {
    local_log_server *server;
    log_link *link;
    atomic_bool has_news;
} served_link;

typedef struct served_process {
    local_log_server *server;
    local_socket *socket;
    id_map links;
} served_process;

struct local_log_server {
    log_service *log;
    worker *thread;
    int listening;
    uv_poll_t *callers;
    uv_async_t *alarm;
    uv_timer_t *retry;
    GPtrArray *processes;
    log_news_list news;
};

static void wake(void *woken)
{
    served_link *served = woken;
    served->has_news = true;
    uv_async_send(served->server->alarm);
}

static void send_news(served_process *process, uint32_t number, log_link *link)
{
    log_news_list *news = &process->server->news;
    link->log->poll(link, news);
    if (!news->count)
        return;
    buffer record = {0};
    put_u32(&record, number);
    for (uint32_t index = 0; index < news->count; index++) {
        const log_news *each = &news->items[index];
        cursor bytes = each->bytes ? log_cursor(each->bytes) : (cursor){0};
        put_u8(&record, each->kind);
        put_u32(&record, each->stream);
        put_u64(&record, each->number);
        put_blob(&record, bytes.at, bytes.left);
    }
    log_news_clear(news);
    local_socket_send(process->socket, &record);
}

static void on_retry(uv_timer_t *timer)
{
    uv_async_send(((local_log_server *)timer->data)->alarm);
}

static void on_alarm(uv_async_t *alarm)
{
    local_log_server *server = alarm->data;
    for (guint index = 0; index < server->processes->len; index++) {
        served_process *process = server->processes->pdata[index];
        if (local_socket_unsent(process->socket) > MOST_UNSENT_BYTES) {
            uv_timer_start(server->retry, on_retry, RETRY_MS, 0);
            continue;
        }
        for (uint32_t slot = 0; slot < process->links.capacity; slot++) {
            served_link *served = process->links.entries[slot].value;
            if (served && atomic_exchange(&served->has_news, false))
                send_news(process, (uint32_t)process->links.entries[slot].key, served->link);
        }
    }
}

static served_link *find_link(served_process *process, uint32_t number)
{
    served_link *served = id_map_get(&process->links, number);
    if (served)
        return served;
    served = g_new0(served_link, 1);
    served->server = process->server;
    served->link = served->server->log->open(served->server->log, (log_waker){wake, served});
    id_map_put(&process->links, number, served);
    return served;
}

static void take_request(void *user, cursor record)
{
    served_process *process = user;
    uint32_t number = take_u32(&record);
    log_request request;
    if (!number || !log_request_read(record, &request))
        return;
    served_link *served = find_link(process, number);
    log_request_perform(&request, served->link);
    if (request.kind == REQUEST_CLOSE) {
        id_map_remove(&process->links, number);
        g_free(served);
    }
}

static void free_process(void *freed)
{
    served_process *process = freed;
    for (uint32_t slot = 0; slot < process->links.capacity; slot++) {
        served_link *served = process->links.entries[slot].value;
        if (served)
            served->link->log->close(served->link);
        g_free(served);
    }
    local_socket_close(process->socket);
    free(process->links.entries);
    g_free(process);
}

static void on_ended(void *ended)
{
    served_process *process = ended;
    g_ptr_array_remove(process->server->processes, process);
}

static void on_caller(uv_poll_t *callers, int status, int events)
{
    (void)status;
    (void)events;
    local_log_server *server = callers->data;
    served_process *process = g_new0(served_process, 1);
    process->server = server;
    process->socket = local_socket_accept(
        callers->loop, server->listening,
        (local_handlers){.take = take_request, .ended = on_ended, .user = process});
    if (process->socket)
        g_ptr_array_add(server->processes, process);
    else
        g_free(process);
}

static void end(void *context)
{
    local_log_server *server = context;
    g_ptr_array_unref(server->processes);
    handle_destroy(server->callers);
    handle_destroy(server->alarm);
    handle_destroy(server->retry);
}

local_log_server *local_log_serve(log_service *log, char name[LOCAL_NAME_BYTES],
                                  throng_error *error)
{
    int listening = local_socket_listen(name, error);
    if (listening < 0)
        return NULL;
    local_log_server *server = g_new(local_log_server, 1);
    *server = (local_log_server){.log = log,
                                 .listening = listening,
                                 .callers = g_new(uv_poll_t, 1),
                                 .alarm = g_new(uv_async_t, 1),
                                 .processes = g_ptr_array_new_with_free_func(free_process)};
    server->thread = worker_create(&(worker_options){.jobs.context = server, .end = end});
    uv_loop_t *loop = worker_loop(server->thread);
    server->retry = timer_new(loop, server);
    uv_async_init(loop, server->alarm, on_alarm);
    server->alarm->data = server;
    uv_poll_init(loop, server->callers, listening);
    server->callers->data = server;
    uv_poll_start(server->callers, UV_READABLE, on_caller);
    worker_start(server->thread);
    return server;
}

void local_log_stop(local_log_server *server)
{
    if (!server)
        return;
    worker_stop(server->thread);
    close(server->listening);
    log_news_release(&server->news);
    g_free(server);
}
