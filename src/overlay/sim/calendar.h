/* The simulator's future: a queue of events for each of the next few thousand milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CALENDAR_SPAN_MS = 4096 };

typedef struct event {
    uint32_t to, from;
    uint32_t size; /* Of the datagram; 0 for a call to wake up. */
    uint8_t bytes[];
} event;

typedef struct calendar_page calendar_page;

/* All zeroes is an empty one. */
typedef struct calendar {
    struct {
        calendar_page *first, *last;
    } queues[CALENDAR_SPAN_MS];
    calendar_page *spare_pages;
} calendar;

/* Returns the event, with room for its bytes. */
event *calendar_add(calendar *self, uint64_t time_ms, uint32_t size);
/* Gives a millisecond's events to the handler, in batches, in the order they were added. It may add
   only later ones. */
typedef void calendar_handler(void *context, const event *const *batch, uint32_t count);
void calendar_run(calendar *self, uint64_t time_ms, calendar_handler *handle, void *context);
void calendar_free(calendar *self);
