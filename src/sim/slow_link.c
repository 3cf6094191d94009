/* A link to a log on several servers. It keeps order with each, as TCP does, but takes time and can
   be cut. What was sent before its process died may still arrive. */
#include "sim/stand_parts.h"

#include "cluster/log/memory_log.h"

typedef enum request_kind {
    APPEND,
    TAKE_OVER,
    FOLLOW,
    UNFOLLOW,
    PEEK,
    REMOVE,
    SWEEP,
    PUSH,
    LISTEN
} request_kind;

typedef struct request {
    request_kind kind;
    uint64_t due_us, incarnation;
    log_entry entry; /* Its stream, epoch and frame serve the other kinds too. */
} request;

typedef struct delayed_news {
    uint64_t due_us;
    log_news_list news;
} delayed_news;

typedef struct slow_link {
    log_link link;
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
    log_entry *entry = &made->entry;
    inner->log->enter(inner, made->incarnation);
    switch (made->kind) {
    case APPEND:
        sabotage_entry(link, entry);
        inner->log->append(inner, entry);
        break;
    case TAKE_OVER:
        inner->log->take_over(inner, entry->stream, entry->epoch);
        break;
    case FOLLOW:
        inner->log->follow(inner, entry->stream);
        break;
    case UNFOLLOW:
        inner->log->unfollow(inner, entry->stream);
        break;
    case PEEK:
        inner->log->peek(inner, entry->stream);
        break;
    case REMOVE:
        inner->log->remove(inner, entry->stream, entry->epoch);
        break;
    case SWEEP:
        inner->log->sweep(inner);
        break;
    case PUSH:
        inner->log->push(inner, entry->stream, cursor_over(entry->frame.items, entry->frame.count));
        break;
    case LISTEN:
        inner->log->listen(inner, entry->stream);
        break;
    }
    inner->log->enter(inner, link->incarnation);
}

static void free_request(void *made)
{
    log_entry_release(&((request *)made)->entry);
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

static void ask(log_link *opened, request_kind kind, log_entry entry)
{
    slow_link *link = (slow_link *)opened;
    uint32_t server = slow_link_server_of(link->stand, entry.stream);
    const request made = {.kind = kind,
                          .due_us = draw_due_us(link),
                          .incarnation = link->incarnation,
                          .entry = entry};
    g_queue_push_tail(&link->requests[server], g_memdup2(&made, sizeof made));
    carry_requests(link, server);
}

static void link_enter(log_link *opened, uint64_t incarnation)
{
    slow_link *link = (slow_link *)opened;
    link->incarnation = incarnation;
    link->inner->log->enter(link->inner, incarnation);
}

static void link_append(log_link *opened, log_entry *entry)
{
    ask(opened, APPEND, *entry);
    *entry = (log_entry){0};
}

static void link_take_over(log_link *opened, uint32_t stream, uint64_t epoch)
{
    ask(opened, TAKE_OVER, (log_entry){.stream = stream, .epoch = epoch});
}

static void link_follow(log_link *opened, uint32_t stream)
{
    ask(opened, FOLLOW, (log_entry){.stream = stream});
}

static void link_unfollow(log_link *opened, uint32_t stream)
{
    ask(opened, UNFOLLOW, (log_entry){.stream = stream});
}

static void link_peek(log_link *opened, uint32_t stream)
{
    ask(opened, PEEK, (log_entry){.stream = stream});
}

static void link_remove(log_link *opened, uint32_t stream, uint64_t epoch)
{
    ask(opened, REMOVE, (log_entry){.stream = stream, .epoch = epoch});
}

static void link_sweep(log_link *opened)
{
    ask(opened, SWEEP, (log_entry){0});
}

static void link_push(log_link *opened, uint32_t inbox, cursor bytes)
{
    slow_link *link = (slow_link *)opened;
    double loss = link->process->push_loss;
    if (is_cut(link, slow_link_server_of(link->stand, inbox)) ||
        (loss > 0 && random_between(&link->stand->random, 0, 1) < loss))
        return;
    log_entry entry = {.stream = inbox};
    put_bytes(&entry.frame, bytes.at, bytes.left);
    ask(opened, PUSH, entry);
}

static void link_listen(log_link *opened, uint32_t inbox)
{
    ask(opened, LISTEN, (log_entry){.stream = inbox});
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

static void link_poll(log_link *opened, log_news_list *news)
{
    slow_link *link = (slow_link *)opened;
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

static void link_close(log_link *opened)
{
    slow_link *link = (slow_link *)opened;
    link->cut_off_until_us = link->process->cut_off_until_us;
    link->process = NULL;
    for (GQueue *sent = link->requests; sent < link->requests + MOST_LOG_SERVERS; sent++) {
        for (uint64_t lost = random_below(&link->stand->random, sent->length + 1); lost; lost--)
            free_request(g_queue_pop_tail(sent));
    }
}

log_link *slow_link_open(log_service *process, log_waker waker)
{
    static const log_operations operations = {.enter = link_enter,
                                              .append = link_append,
                                              .take_over = link_take_over,
                                              .follow = link_follow,
                                              .unfollow = link_unfollow,
                                              .peek = link_peek,
                                              .remove = link_remove,
                                              .sweep = link_sweep,
                                              .push = link_push,
                                              .listen = link_listen,
                                              .poll = link_poll,
                                              .close = link_close};
    test_stand *stand = ((stand_process *)process)->stand;
    slow_link *link = g_new(slow_link, 1);
    *ARRAY_PUSH(stand->links) = link;
    *link = (slow_link){.link = {.log = &operations},
                        .stand = stand,
                        .process = (stand_process *)process,
                        .inner = stand->log->open(stand->log, waker)};
    return &link->link;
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
