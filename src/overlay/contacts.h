/* The peers around us: our Delaunay neighbours, those within reach, and those who want us. */
#pragma once

#include "base/memory.h"
#include "overlay/remote.h"

enum {
    CONTACTS_MAX = 512,
    CONTACTS_MAX_IN_REACH = 128, /* In a thicker crowd the reach shrinks. */
};

typedef struct contact {
    remote remote;
    site focus;           /* Where it says it is about to be. */
    uint64_t told_ms;     /* When we last sent it a beat, */
    uint16_t told_serial; /* and for which of our sites. */
    bool told_neighbour;
    bool neighbour;
    bool wanted; /* By us. */
    bool wants_us;
    bool named;
    char name[THRONG_OVERLAY_MAX_NAME + 1];
} contact;

typedef struct contact_table {
    ARRAY(contact) all;
    ARRAY(uint64_t) ids;  /* Those of `all`, packed, because every datagram searches them. */
    ARRAY(uint32_t) ring; /* The neighbours' places in `all`, anticlockwise. */
    bool ring_stale;
    double reach; /* We want everyone this close. */
} contact_table;

void contacts_free(contact_table *table);

/* Pointers last until the next addition or removal. */
contact *contacts_find(const contact_table *table, uint64_t id);
/* Adds a peer known by hearsay. Returns NULL when the table is full. */
contact *contacts_add(contact_table *table, const card *peer);
/* Moves the last contact into the gap. */
void contacts_remove(contact_table *table, contact *gone);

/* Works out the neighbours among the contacts that have answered. */
void contacts_rebuild_ring(contact_table *table, site centre);
static inline contact *contacts_neighbour(const contact_table *table, uint32_t place)
{
    return &table->all.items[table->ring.items[place]];
}

/* Sets the reach to `full`, or to less if that takes in too many. */
void contacts_fit_reach(contact_table *table, site centre, double full);
