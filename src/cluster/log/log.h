/* The log, where shards, mirrors and the director meet. It holds for each address a stream of
   frames and an inbox of messages, and it knows which shard owns each entity.

   Nothing here waits. Requests go out in order, and whatever comes of them arrives as news. */
#pragma once

#include "model/wire/message.h"

#include <glib.h>

enum {
    LOG_INBOX_BYTES = 16 << 20, /* Unread. Past this, inputs are dropped and events return. */
    LOG_SPARE_FRAMES = 64,      /* Kept before the last keyframe, for readers just behind. */
    LOG_DIRECT_BATCHES = 1024,  /* Kept in the inbox of the director or a mirror. */
};

/* As an inbox position: only what arrives from now on. */
#define LOG_INBOX_END UINT64_MAX

typedef struct log_epoch {
    uint32_t stream;
    uint32_t epoch; /* 0 removes the stream and its inbox. */
} log_epoch;

/* One atomic append. The log accepts only the next number, and only from the stream's epoch; on the
   layout's stream a higher epoch takes over. An entry that it already holds is accepted again, and
   changes nothing. */
typedef struct log_entry {
    uint32_t stream;
    uint64_t epoch;
    uint64_t number;   /* From 1. */
    uint64_t keyframe; /* If this completes one, the number of the frame that began it. */
    buffer frame;

    /* How many bytes of its inbox the writer has read. Those go. Unread messages follow an entity
       that is handed off, and return if it is destroyed, ahead of any in `messages`. Copies of them
       stay where they were, for the writer to skip. */
    uint64_t inbox_position;
    ARRAY(throng_id) spawned, destroyed;
    buffer messages;

    /* The writer owns nothing. If nothing is unread either, hand-offs to it go home from now on. */
    bool close;
    ARRAY(log_epoch) epochs; /* Only on the layout's stream. */
} log_entry;

void log_entry_release(log_entry *entry);

/* Bytes that readers on several threads share. Not GBytes, whose counting TSan cannot see. */
typedef struct log_bytes {
    _Atomic uint32_t references;
    uint32_t size;
    uint8_t data[];
} log_bytes;

log_bytes *log_bytes_copy(const void *data, size_t size);
log_bytes *log_bytes_share(log_bytes *bytes);
void log_bytes_release(log_bytes *bytes);

typedef enum log_news_kind {
    /* A stream's frames start here, or start again because the reader fell too far behind. Its last
       whole keyframe and all since come in the same poll, and then NEWS_CAUGHT_UP. */
    NEWS_RESTART,
    NEWS_FRAME,
    NEWS_CAUGHT_UP,
    NEWS_MESSAGES, /* A batch; `number` is the inbox position after it. */
    NEWS_ACCEPTED,
    NEWS_CLOSED, /* Accepted, and the stream is closed. */
    NEWS_FENCED,
    /* For each stream asked about: u32 stream, u64 tail, u32 size, and its unread messages. */
    NEWS_CUT,
    NEWS_LOST, /* The log has lost its contents, and this link is of no more use. */
} log_news_kind;

typedef struct log_news {
    log_news_kind kind;
    uint32_t stream;
    uint64_t number;
    log_bytes *bytes; /* Or NULL. */
} log_news;

typedef ARRAY(log_news) log_news_list;

static inline cursor log_cursor(const log_bytes *bytes)
{
    return cursor_over(bytes->data, bytes->size);
}

/* Moves all of `from` to the end of `to`. */
void log_news_move(log_news_list *to, log_news_list *from);
void log_news_clear(log_news_list *news);
void log_news_release(log_news_list *news);

/* One reader's or writer's connection. Use it from one thread. */
typedef struct log_link log_link;
typedef struct log_operations {
    /* Takes the entry's contents, and leaves it zero. */
    void (*append)(log_link *link, log_entry *entry);
    /* Messages with no frame. They are lost if the log cannot be reached. */
    void (*send)(log_link *link, cursor messages);
    /* Following a stream again restarts it. */
    void (*follow)(log_link *link, uint32_t stream);
    void (*unfollow)(log_link *link, uint32_t stream);
    /* A link reads at most one inbox. */
    void (*read_inbox)(log_link *link, uint32_t inbox, uint64_t position);
    /* Appends all that has arrived. */
    void (*poll)(log_link *link, log_news_list *news);
    void (*close)(log_link *link);
    /* Reads these streams' positions and inboxes at one instant. The answer has this `number`, and
       may never come if the log cannot be reached. */
    void (*cut)(log_link *link, uint64_t number, const uint32_t *streams, uint32_t count);
} log_operations;

struct log_link {
    const log_operations *log;
};

/* Called, perhaps from another thread, when a link has news. It must not touch the log. */
typedef struct log_waker {
    void (*wake)(void *user);
    void *user;
} log_waker;

typedef struct log_service log_service;
struct log_service {
    log_link *(*open)(log_service *service, log_waker waker);
    /* After all its links are closed. */
    void (*destroy)(log_service *service);
};

/* A log in this process, which any thread may open links to. */
log_service *memory_log_create(void);

/* For the simulator: a stream's epoch and last frame. */
void memory_log_peek(log_service *service, uint32_t stream, uint64_t *epoch, uint64_t *tail);
