#include "cluster/log/local_log.h"

#include "base/id_map.h"
#include "cluster/log/proxy.h"

typedef struct local_log {
    log_service service;
    local_socket *socket; /* Or NULL. */
    id_map links;
    uint32_t last_link;
} local_log;

typedef struct local_link {
    log_proxy proxy;
    local_log *owner;
    uint32_t number;
    log_waker waker;
    log_news_list news;
} local_link;

static void take_news(void *user, cursor record)
{
    local_log *log = user;
    local_link *link = id_map_get(&log->links, take_u32(&record));
    while (link && record.left) {
        log_news *news = ARRAY_PUSH(link->news);
        news->kind = take_u8(&record);
        news->stream = take_u32(&record);
        news->number = take_u64(&record);
        cursor bytes = take_blob(&record);
        bool has_bytes = news->kind == NEWS_FRAME || news->kind == NEWS_MESSAGES;
        news->bytes = has_bytes ? log_bytes_copy(bytes.at, bytes.left) : NULL;
    }
    if (link && link->waker.wake)
        link->waker.wake(link->waker.user);
}

static void send_request(const local_link *link, const log_request *request)
{
    buffer record = {0};
    put_u32(&record, link->number);
    log_request_write(request, &record);
    local_socket_send(link->owner->socket, &record);
}

static void ask(log_proxy *proxy, log_request request)
{
    local_link *link = (local_link *)proxy;
    const local_socket *socket = link->owner->socket;
    if (socket && (request.kind != REQUEST_PUSH || local_socket_unsent(socket) < LOG_INBOX_BYTES))
        send_request(link, &request);
    log_entry_release(&request.entry);
    if (request.kind != REQUEST_CLOSE)
        return;
    id_map_remove(&link->owner->links, link->number);
    log_news_release(&link->news);
    g_free(link);
}

static void give_news(log_proxy *proxy, log_news_list *news)
{
    log_news_move(news, &((local_link *)proxy)->news);
}

static log_link *open_link(log_service *service, log_waker waker)
{
    local_log *log = (local_log *)service;
    log->last_link++;
    local_link *link = g_new(local_link, 1);
    *link = (local_link){.proxy = {.link = {&log_proxy_operations}, .ask = ask, .poll = give_news},
                         .owner = log,
                         .number = log->last_link,
                         .waker = waker};
    id_map_put(&log->links, link->number, link);
    return &link->proxy.link;
}

static void destroy(log_service *service)
{
    local_log *log = (local_log *)service;
    local_socket_close(log->socket);
    free(log->links.entries);
    g_free(log);
}

log_service *local_log_create(uv_loop_t *loop, const char *name)
{
    local_log *log = g_new0(local_log, 1);
    log->service = (log_service){open_link, destroy};
    log->socket =
        local_socket_connect(loop, name, (local_handlers){.take = take_news, .user = log});
    return &log->service;
}
