/* The log, where shards, mirrors and the director meet. It only stores bytes. For each address it
   has a stream of frames and an inbox, and no request touches two addresses.

   A stream is whole or void. It is void until it is first opened, and again whenever the log cannot
   be sure that it has every frame which it accepted. Each such time has a mark of its own, which
   is never 0. An inbox stores nothing: what is pushed reaches whoever listens just then, or is
   lost.

   Nothing here waits. Whatever comes of a request arrives as news. A link's requests about one
   stream take effect in order, and are repeated until they are answered. */
#pragma once

#include "model/wire/message.h"

#include <glib.h>

enum {
    LOG_SPARE_FRAMES = 64,      /* Kept before the last keyframe, for readers just behind. */
    LOG_INBOX_BYTES = 16 << 20, /* That a link holds for its listener. More is lost. */
};

/* Opens a stream whatever its mark. Only for one that nobody else can have written to. */
#define LOG_ANY_MARK UINT64_MAX

/* A whole stream accepts only the next number, and only from its epoch. An entry that it already
   holds is accepted again, and changes nothing. On the layout's stream a higher epoch takes over,
   and a link of another incarnation is fenced.

   A void stream accepts only an entry that names its mark, with any number, from an epoch no lower
   than that of any `take_over` since it became void. It then takes entries as a whole one does, but
   shows them to nobody until one completes a keyframe. */
typedef struct log_entry {
    uint32_t stream;
    uint64_t epoch;
    uint64_t number;   /* From 1. */
    uint64_t keyframe; /* If this completes one, the number of the frame that began it. */
    uint64_t opens;    /* A mark, or 0. */
    buffer frame;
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

/* Crash files hold the first four of these numbers. */
typedef enum log_news_kind {
    /* A stream's frames start here, or start again because it was opened anew or the reader fell
       too far behind. Its last whole keyframe and all since come in the same poll, and then
       NEWS_CAUGHT_UP with the number of the last. */
    NEWS_RESTART,
    NEWS_FRAME,
    NEWS_CAUGHT_UP,
    NEWS_MESSAGES, /* The bytes of one push. */
    NEWS_ACCEPTED, /* With the entry's number. */
    NEWS_FENCED,   /* With the entry's number, or 0 for a `take_over`. */
    /* With the mark. It answers an append or a `take_over`. A follower hears of each mark once, and
       goes on following. */
    NEWS_VOID,
    NEWS_TAIL, /* Answers a `peek` with the number of the last frame, or 0 if none is shown. */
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
    /* Each time that a world begins, it has an incarnation with addresses of its own. Only the
       director's is common to all. A link starts in incarnation 0, and may enter another while it
       follows and listens to no other address. */
    void (*enter)(log_link *link, uint64_t incarnation);
    /* Takes the entry's contents, and leaves it zero. */
    void (*append)(log_link *link, log_entry *entry);
    /* Raises a stream to this epoch, and follows it from that moment. If its first keyframe is not
       complete, it becomes void. */
    void (*take_over)(log_link *link, uint32_t stream, uint64_t epoch);
    /* Following a stream again restarts it. */
    void (*follow)(log_link *link, uint32_t stream);
    void (*unfollow)(log_link *link, uint32_t stream);
    void (*peek)(log_link *link, uint32_t stream);
    /* Makes a stream void, unless it has a higher epoch or is of another incarnation. */
    void (*remove)(log_link *link, uint32_t stream, uint64_t epoch);
    /* Removes the streams of every other incarnation, in its own time. */
    void (*sweep)(log_link *link);
    void (*push)(log_link *link, uint32_t inbox, cursor bytes);
    /* A link listens to at most one inbox, and any number of links may listen to the same. */
    void (*listen)(log_link *link, uint32_t inbox);
    /* Appends all that has arrived. */
    void (*poll)(log_link *link, log_news_list *news);
    void (*close)(log_link *link);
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
