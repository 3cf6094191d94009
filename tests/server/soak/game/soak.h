/* What the soak adds to the example. Start reading at module.c. */
#pragma once

#include "../../../../examples/realm/server/realm.h"

enum { ITEM_KINDS = REALM_ITEM_KIND_WARD + 1 };

/* books.c */
typedef struct holdings {
    int32_t counts[ITEM_KINDS];
} holdings;

void books_open(throng_world *world);
/* What a hero has in its bag, or what loot holds. */
holdings books_holdings(throng_world *world, throng_id entity);
/* Records a rise as minted, and a fall as burned. */
void books_note_change(throng_world *world, holdings before, holdings after);
void books_note_deed(throng_world *world, realm_deed deed);
/* False if the event is not for the books. */
bool books_take(throng_world *world, const throng_event *event);

/* bugs.c */
/* As releases.mjs numbers them. */
typedef enum bug_site { IN_INPUT = 1, IN_TIMER, IN_TICK, IN_GOODS } bug_site;

void bugs_load(throng_loader *loader);
/* Crashes, if this release has a bug there and the hero is one who meets it. */
void bugs_pass(throng_world *world, bug_site site, throng_id hero);
