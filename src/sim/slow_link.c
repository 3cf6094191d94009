/* A link to a log on several servers. It keeps order with each, as TCP does, but takes time and can
   be cut. What was sent before its process died may still arrive. */
#include "sim/stand_parts.h"

#include "cluster/log/memory_log.h"
#include "cluster/log/proxy.h"

typedef struct request {
    log_request asked;
    uint64_t due_us, incarnation;
} request;

typedef struct delayed_news {
    uint64_t due_us;
    log_news_list news;
} delayed_news;

typedef struct slow_link {
    log_proxy proxy;
    test_stand *stand;
    stand_process *process; /* NULL once it is closed. */
    uint64_t cut_off_until_us;
    uint64_t incarnation;
    log_link *inner;
    GQueue requests[MOST_LOG_SERVERS], deliveries[MOST_LOG_SERVERS];
} slow_link;

uint32_t slow_link_server_of(const test_stand *stand, uint32_t stream)
{
    return stream % MAX(stand->options.log_servers, 1);
}

static bool is_cut(const slow_link *link, uint32_t server)
{
    const stand_process *process = link->process;
    uint64_t until_us = process ? process->cut_off_until_us : link->cut_off_until_us;
    if (process && process->spared_servers >> server & 1)
        until_us = 0;
    return link->stand->now_us < MAX(until_us, link->stand->down_until_us[server]);
}

static uint64_t draw_due_us(slow_link *link)
{
    uint32_t most_us = link->process->log_delay_us;
    return link->stand->now_us + (most_us ? random_below(&link->stand->random, most_us) : 0);
}

/* Requests --------------------------------------------------------------------------------------
 */

static void sabotage_entry(const slow_link *link, log_entry *entry)
{
    sabotage fault = link->stand->options.sabotage;
    if (entry->stream == DIRECTOR_ADDRESS || entry->opens)
        return;
    if (fault == SABOTAGE_MARK) {
        entry->opens = LOG_ANY_MARK;
    } else if (fault == SABOTAGE_FENCE) {
        uint64_t tail;
        memory_log_look(link->inner, entry->stream, &entry->epoch, &tail);
        entry->keyframe = entry->number == tail + 1 ? entry->keyframe : 0;
        entry->number = tail + 1;
    }
}

static void perform(const slow_link *link, request *made)
{
    log_link *inner = link->inner;
    inner->log->enter(inner, made->incarnation);
    if (made->asked.kind == REQUEST_APPEND)
        sabotage_entry(link, &made->asked.entry);
    log_request_perform(&made->asked, inner);
    inner->log->enter(inner, link->incarnation);
}

static void free_request(void *made)
{
    log_entry_release(&((request *)made)->asked.entry);
    g_free(made);
}

static void carry_requests(slow_link *link, uint32_t server)
{
    GQueue *waiting = &link->requests[server];
    request *next;
    while (!is_cut(link, server) && (next = g_queue_peek_head(waiting)) &&
           next->due_us <= link->stand->now_us) {
        perform(link, next);
        free_request(g_queue_pop_head(waiting));
    }
}

static bool is_lost(const slow_link *link, uint32_t server)
{
    double loss = link->process->push_loss;
    return is_cut(link, server) || (loss > 0 && random_between(&link->stand->random, 0, 1) < loss);
}

static void hang_up(slow_link *link)
{
    link->cut_off_until_us = link->process->cut_off_until_us;
    link->process = NULL;
    for (GQueue *sent = link->requests; sent < link->requests + MOST_LOG_SERVERS; sent++) {
        for (uint64_t lost = random_below(&link->stand->random, sent->length + 1); lost; lost--)
            free_request(g_queue_pop_tail(sent));
    }
}

static void ask(log_proxy *proxy, log_request asked)
{
    slow_link *link = (slow_link *)proxy;
    uint32_t server = slow_link_server_of(link->stand, asked.entry.stream);
    if (asked.kind == REQUEST_CLOSE) {
        hang_up(link);
    } else if (asked.kind == REQUEST_ENTER) {
        link->incarnation = asked.entry.epoch;
        log_request_perform(&asked, link->inner);
    } else if (link->process->has_crashed ||
               (asked.kind == REQUEST_PUSH && is_lost(link, server))) {
        log_entry_release(&asked.entry);
    } else {
        const request made = {
            .asked = asked, .due_us = draw_due_us(link), .incarnation = link->incarnation};
        g_queue_push_tail(&link->requests[server], g_memdup2(&made, sizeof made));
        carry_requests(link, server);
    }
}

/* News ------------------------------------------------------------------------------------------
 */

static void free_delivery(void *delivery)
{
    log_news_release(&((delayed_news *)delivery)->news);
    g_free(delivery);
}

static void set_news_on_its_way(slow_link *link)
{
    log_news_list fresh = {0};
    link->inner->log->poll(link->inner, &fresh);
    delayed_news *parts[MOST_LOG_SERVERS] = {0};
    for (uint32_t index = 0; index < fresh.count; index++) {
        log_news news = fresh.items[index];
        uint32_t server = slow_link_server_of(link->stand, news.stream);
        if (news.kind == NEWS_MESSAGES && is_cut(link, server)) {
            log_bytes_release(news.bytes);
            continue;
        }
        if (!parts[server]) {
            parts[server] = g_new0(delayed_news, 1);
            parts[server]->due_us = draw_due_us(link);
            g_queue_push_tail(&link->deliveries[server], parts[server]);
        }
        *ARRAY_PUSH(parts[server]->news) = news;
    }
    free(fresh.items);
}

static void take_news(log_proxy *proxy, log_news_list *news)
{
    slow_link *link = (slow_link *)proxy;
    set_news_on_its_way(link);
    for (uint32_t server = 0; server < MOST_LOG_SERVERS; server++) {
        delayed_news *next;
        while ((next = g_queue_peek_head(&link->deliveries[server])) && !is_cut(link, server) &&
               next->due_us <= link->stand->now_us) {
            log_news_move(news, &next->news);
            free_delivery(g_queue_pop_head(&link->deliveries[server]));
        }
    }
}

/* Opening and closing ---------------------------------------------------------------------------
 */

log_link *slow_link_open(log_service *process, log_waker waker)
{
    test_stand *stand = ((stand_process *)process)->stand;
    slow_link *link = g_new(slow_link, 1);
    *ARRAY_PUSH(stand->links) = link;
    *link = (slow_link){.proxy = {.link = {&log_proxy_operations}, .ask = ask, .poll = take_news},
                        .stand = stand,
                        .process = (stand_process *)process,
                        .inner = stand->log->open(stand->log, waker)};
    return &link->proxy.link;
}

static void free_link(slow_link *link)
{
    link->inner->log->close(link->inner);
    for (uint32_t server = 0; server < MOST_LOG_SERVERS; server++) {
        g_queue_clear_full(&link->requests[server], free_request);
        g_queue_clear_full(&link->deliveries[server], free_delivery);
    }
    g_free(link);
}

void slow_links_advance(test_stand *stand)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < stand->links.count; index++) {
        slow_link *link = stand->links.items[index];
        bool is_in_use = link->process;
        for (uint32_t server = 0; server < MOST_LOG_SERVERS; server++) {
            carry_requests(link, server);
            is_in_use |= link->requests[server].length > 0;
        }
        if (is_in_use)
            stand->links.items[kept++] = link;
        else
            free_link(link);
    }
    stand->links.count = kept;
}

void slow_links_release(test_stand *stand)
{
    for (uint32_t index = 0; index < stand->links.count; index++)
        free_link(stand->links.items[index]);
    free(stand->links.items);
}
