/* What a node asks of the log of `throng run`, which lives in the director's process. Game code can
   overwrite a node's memory, so that may be anything. */
#include "cluster/log/memory_log.h"
#include "cluster/log/proxy.h"
#include "fuzz/fuzz.h"

enum { LINKS = 2 };

/* For each, a byte that picks its link, and a blob. */
static void requests(cursor in)
{
    log_service *log = memory_log_create();
    log_link *links[LINKS] = {0};
    log_news_list news = {0};
    while (in.left && !in.failed) {
        log_link **link = &links[take_u8(&in) % LINKS];
        log_request request;
        if (!log_request_read(take_blob(&in), &request))
            continue;
        *link = *link ? *link : log->open(log, (log_waker){0});
        log_request_perform(&request, *link);
        if (request.kind == REQUEST_CLOSE)
            *link = NULL;
        else
            (*link)->log->poll(*link, &news);
    }
    for (int index = 0; index < LINKS; index++) {
        if (links[index])
            links[index]->log->close(links[index]);
    }
    log_news_release(&news);
    log->destroy(log);
}

fuzz_parser *const fuzz_parsers[] = {requests, NULL};

static void add(buffer *seed, uint8_t link, log_request_kind kind, log_entry entry)
{
    buffer written = {0};
    log_request_write(&(log_request){kind, entry}, &written);
    put_text(&written, "frame");
    put_u8(seed, link);
    put_blob(seed, written.items, written.count);
    free(written.items);
}

void fuzz_prepare(void)
{
    buffer seed = {0};
    add(&seed, 1, REQUEST_LISTEN, (log_entry){HOME_SHARD});
    add(&seed, 1, REQUEST_FOLLOW, (log_entry){HOME_SHARD});
    add(&seed, 0, REQUEST_APPEND, (log_entry){HOME_SHARD, 1, 1, 1, LOG_ANY_MARK});
    add(&seed, 0, REQUEST_APPEND, (log_entry){HOME_SHARD, 1, 2});
    add(&seed, 0, REQUEST_APPEND, (log_entry){HOME_SHARD, 1, 3, 3});
    for (log_request_kind kind = REQUEST_TAKE_OVER; kind <= REQUEST_CLOSE; kind++)
        add(&seed, kind % LINKS, kind, (log_entry){HOME_SHARD, 2});
    add(&seed, 0, REQUEST_ENTER, (log_entry){.epoch = 7});
    fuzz_seed(requests, fuzz_over(seed));
    free(seed.items);
}
