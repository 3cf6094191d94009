/* One entity counts all that is minted, burned and done. It is saved with the rest of the world, so
   its counts hold also after that has gone back to a save. */
#include "soak.h"

void books_open(throng_world *world)
{
    throng_set_name(world, realm_books_spawn(world)->id, "books");
}

holdings books_holdings(throng_world *world, throng_id entity)
{
    holdings held = {0};
    const realm_hero *hero = realm_hero_see(world, entity);
    for (realm_item_kind kind = 0; hero && kind < (int)ITEM_KINDS; kind++)
        held.counts[kind] = (int32_t)items_count(hero, kind);
    const realm_loot *loot = realm_loot_see(world, entity);
    if (loot)
        held.counts[realm_loot_item(loot).kind] = realm_loot_item(loot).count;
    return held;
}

static void note(throng_world *world, throng_payload entry)
{
    throng_send(world, 0, throng_find_name(world, "books"), entry);
}

void books_note_change(throng_world *world, holdings before, holdings after)
{
    for (realm_item_kind kind = 0; kind < (int)ITEM_KINDS; kind++) {
        int32_t rise = after.counts[kind] - before.counts[kind];
        if (rise > 0)
            note(world, realm_minted(.item = {.kind = kind, .count = rise}));
        if (rise < 0)
            note(world, realm_burned(.item = {.kind = kind, .count = -rise}));
    }
}

void books_note_deed(throng_world *world, realm_deed deed)
{
    note(world, realm_done(.deed = deed));
}

bool books_take(throng_world *world, const throng_event *event)
{
    realm_books *books = realm_books_edit(world, event->to);
    if (!books)
        return false;
    if (event->type == REALM_MINTED) {
        realm_item item = realm_minted_read(event).item;
        realm_books_minted_set(books, item.kind,
                               realm_books_minted_get(books, item.kind) + item.count);
    } else if (event->type == REALM_BURNED) {
        realm_item item = realm_burned_read(event).item;
        realm_books_burned_set(books, item.kind,
                               realm_books_burned_get(books, item.kind) + item.count);
    } else {
        realm_deed deed = realm_done_read(event).deed;
        realm_books_deeds_set(books, deed, realm_books_deeds_get(books, deed) + 1);
    }
    return true;
}
