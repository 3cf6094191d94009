#include "overlay/sim/calendar.h"

#include "base/memory.h"

#include <stdlib.h>

enum { PAGE_WORDS = 1020 };

struct calendar_page {
    calendar_page *next;
    uint32_t used;
    uint32_t words[PAGE_WORDS];
};

static uint32_t words_for(uint32_t size)
{
    return (sizeof(event) + size + 3) / 4;
}

static calendar_page *take_page(calendar *self)
{
    calendar_page *page = self->spare_pages;
    if (!page)
        return memory_new(1, sizeof *page);
    self->spare_pages = page->next;
    page->next = NULL;
    page->used = 0;
    return page;
}

event *calendar_add(calendar *self, uint64_t time_ms, uint32_t size)
{
    uint32_t slot = time_ms % CALENDAR_SPAN_MS;
    calendar_page *page = self->queues[slot].last;
    if (!page || page->used + words_for(size) > PAGE_WORDS) {
        calendar_page **link = page ? &page->next : &self->queues[slot].first;
        page = take_page(self);
        *link = page;
        self->queues[slot].last = page;
    }
    event *added = (event *)&page->words[page->used];
    page->used += words_for(size);
    added->size = size;
    return added;
}

void calendar_run(calendar *self, uint64_t time_ms, calendar_handler *handle, void *context)
{
    uint32_t slot = time_ms % CALENDAR_SPAN_MS;
    calendar_page *page = self->queues[slot].first;
    self->queues[slot].first = NULL;
    self->queues[slot].last = NULL;
    while (page) {
        const event *batch[sizeof page->words / (sizeof(event))];
        uint32_t count = 0;
        for (uint32_t offset = 0; offset < page->used; offset += words_for(batch[count++]->size))
            batch[count] = (const event *)&page->words[offset];
        handle(context, batch, count);
        calendar_page *next = page->next;
        page->next = self->spare_pages;
        self->spare_pages = page;
        page = next;
    }
}

static void free_pages(calendar_page *page)
{
    while (page) {
        calendar_page *next = page->next;
        free(page);
        page = next;
    }
}

void calendar_free(calendar *self)
{
    for (int slot = 0; slot < CALENDAR_SPAN_MS; slot++)
        free_pages(self->queues[slot].first);
    free_pages(self->spare_pages);
}
