#include "cluster/log/log.h"

log_bytes *log_bytes_copy(const void *data, size_t size)
{
    log_bytes *bytes = g_malloc(sizeof *bytes + size);
    bytes->references = 1;
    bytes->size = (uint32_t)size;
    if (size)
        memcpy(bytes->data, data, size);
    return bytes;
}

log_bytes *log_bytes_share(log_bytes *bytes)
{
    bytes->references++;
    return bytes;
}

void log_bytes_release(log_bytes *bytes)
{
    if (bytes && --bytes->references == 0)
        g_free(bytes);
}

void log_entry_release(log_entry *entry)
{
    free(entry->frame.items);
    *entry = (log_entry){0};
}

void log_news_move(log_news_list *to, log_news_list *from)
{
    for (uint32_t index = 0; index < from->count; index++)
        *ARRAY_PUSH(*to) = from->items[index];
    from->count = 0;
}

void log_news_clear(log_news_list *news)
{
    for (uint32_t index = 0; index < news->count; index++)
        log_bytes_release(news->items[index].bytes);
    news->count = 0;
}

void log_news_release(log_news_list *news)
{
    log_news_clear(news);
    free(news->items);
    *news = (log_news_list){0};
}
