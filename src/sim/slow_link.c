/* A link that keeps order, as TCP does, but takes time and can be cut. What was sent before its
   process died may still arrive. */
#include "sim/stand_parts.h"

typedef enum request_kind { APPEND, SEND, FOLLOW, UNFOLLOW, READ_INBOX, CUT } request_kind;

typedef struct request {
    request_kind kind;
    uint64_t due_us;
    log_entry entry; /* Its stream, messages and inbox position serve the other kinds too. */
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
    log_link *inner;
    GQueue requests, deliveries;
} slow_link;

static bool is_cut(const slow_link *link)
{
    return link->stand->now_us <
           (link->process ? link->process->cut_off_until_us : link->cut_off_until_us);
}

static uint64_t draw_due_us(slow_link *link)
{
    uint32_t most_us = link->process->log_delay_us;
    return link->stand->now_us + (most_us ? random_below(&link->stand->random, most_us) : 0);
}

static void sabotage_request(const test_stand *stand, request *made)
{
    log_entry *entry = &made->entry;
    if (entry->stream == DIRECTOR_ADDRESS || entry->stream & MIRROR_ADDRESS_BIT)
        return;
    if (stand->options.sabotage == SABOTAGE_INBOX_POSITION)
        entry->inbox_position = 0;
    if (stand->options.sabotage == SABOTAGE_FENCE && made->kind == APPEND) {
        uint64_t tail;
        memory_log_peek(stand->log, entry->stream, &entry->epoch, &tail);
        entry->keyframe = entry->number == tail + 1 ? entry->keyframe : 0;
        entry->number = tail + 1;
    }
}

static void free_request(void *made)
{
    log_entry_release(&((request *)made)->entry);
    g_free(made);
}

static void carry_requests(slow_link *link)
{
    log_link *inner = link->inner;
    request *next;
    while (!is_cut(link) && (next = g_queue_peek_head(&link->requests)) &&
           next->due_us <= link->stand->now_us) {
        log_entry *entry = &next->entry;
        sabotage_request(link->stand, next);
        if (next->kind == APPEND)
            inner->log->append(inner, entry);
        else if (next->kind == SEND)
            inner->log->send(inner, cursor_over(entry->messages.items, entry->messages.count));
        else if (next->kind == FOLLOW)
            inner->log->follow(inner, entry->stream);
        else if (next->kind == UNFOLLOW)
            inner->log->unfollow(inner, entry->stream);
        else if (next->kind == CUT)
            inner->log->cut(inner, entry->number, (const void *)entry->messages.items,
                            entry->messages.count / sizeof(uint32_t));
        else
            inner->log->read_inbox(inner, entry->stream, entry->inbox_position);
        free_request(g_queue_pop_head(&link->requests));
    }
}

static void ask(log_link *opened, request_kind kind, log_entry entry)
{
    slow_link *link = (slow_link *)opened;
    const request made = {.kind = kind, .due_us = draw_due_us(link), .entry = entry};
    g_queue_push_tail(&link->requests, g_memdup2(&made, sizeof made));
    carry_requests(link);
}

static void link_append(log_link *opened, log_entry *entry)
{
    ask(opened, APPEND, *entry);
    *entry = (log_entry){0};
}

static void link_send(log_link *opened, cursor messages)
{
    if (is_cut((slow_link *)opened))
        return;
    log_entry entry = {0};
    put_bytes(&entry.messages, messages.at, messages.left);
    ask(opened, SEND, entry);
}

static void link_follow(log_link *opened, uint32_t stream)
{
    ask(opened, FOLLOW, (log_entry){.stream = stream});
}

static void link_unfollow(log_link *opened, uint32_t stream)
{
    ask(opened, UNFOLLOW, (log_entry){.stream = stream});
}

static void link_read_inbox(log_link *opened, uint32_t inbox, uint64_t position)
{
    ask(opened, READ_INBOX, (log_entry){.stream = inbox, .inbox_position = position});
}

static void link_cut(log_link *opened, uint64_t number, const uint32_t *streams, uint32_t count)
{
    log_entry entry = {.number = number};
    put_bytes(&entry.messages, streams, count * sizeof *streams);
    ask(opened, CUT, entry);
}

static void free_delivery(void *delivery)
{
    log_news_release(&((delayed_news *)delivery)->news);
    g_free(delivery);
}

static void link_poll(log_link *opened, log_news_list *news)
{
    slow_link *link = (slow_link *)opened;
    if (is_cut(link))
        return;
    delayed_news fresh = {0};
    link->inner->log->poll(link->inner, &fresh.news);
    if (fresh.news.count) {
        fresh.due_us = draw_due_us(link);
        g_queue_push_tail(&link->deliveries, g_memdup2(&fresh, sizeof fresh));
    }
    delayed_news *next;
    while ((next = g_queue_peek_head(&link->deliveries)) && next->due_us <= link->stand->now_us) {
        log_news_move(news, &next->news);
        free_delivery(g_queue_pop_head(&link->deliveries));
    }
}

static void link_close(log_link *opened)
{
    slow_link *link = (slow_link *)opened;
    link->cut_off_until_us = link->process->cut_off_until_us;
    link->process = NULL;
    for (uint64_t lost = random_below(&link->stand->random, link->requests.length + 1); lost;
         lost--)
        free_request(g_queue_pop_tail(&link->requests));
}

log_link *slow_link_open(log_service *process, log_waker waker)
{
    static const log_operations operations = {.append = link_append,
                                              .send = link_send,
                                              .follow = link_follow,
                                              .unfollow = link_unfollow,
                                              .read_inbox = link_read_inbox,
                                              .poll = link_poll,
                                              .close = link_close,
                                              .cut = link_cut};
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
    g_queue_clear_full(&link->requests, free_request);
    g_queue_clear_full(&link->deliveries, free_delivery);
    g_free(link);
}

void slow_links_advance(test_stand *stand)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < stand->links.count; index++) {
        slow_link *link = stand->links.items[index];
        carry_requests(link);
        if (link->process || link->requests.length)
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
