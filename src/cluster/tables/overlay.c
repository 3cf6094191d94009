/* The marks are one sorted array, since a save forgets tens of thousands at once, and a tree would
   take several ticks over that. A tick's new ones are merged in together. */
#include "cluster/tables/overlay.h"

typedef struct overlay_change {
    cursor key; /* First, so that a change is its key. */
    cursor after;
    uint64_t serial;
    uint8_t bytes[]; /* Those two, and its marks' entries. */
} overlay_change;

static guint hash_key(const void *key)
{
    const cursor *bytes = key;
    guint hash = 0;
    for (size_t index = 0; index < bytes->left; index++)
        hash = (hash ^ bytes->at[index]) * 16777619;
    return hash;
}

static gboolean keys_are_equal(const void *first, const void *second)
{
    return entry_compare(*(const cursor *)first, *(const cursor *)second) == 0;
}

void overlay_begin(table_overlay *overlay, table_shape shape)
{
    *overlay = (table_overlay){.shape = shape,
                               .latest = g_hash_table_new(hash_key, keys_are_equal),
                               .rows = g_new(uint32_t, 2 * shape.words)};
}

void overlay_release(table_overlay *overlay)
{
    for (uint32_t index = 0; index < overlay->changes.count; index++)
        free(overlay->changes.items[index]);
    g_hash_table_unref(overlay->latest);
    free(overlay->changes.items);
    free(overlay->marks.items);
    free(overlay->fresh.items);
    free(overlay->scratch.items);
    g_free(overlay->rows);
}

static cursor entry_of(const overlay_mark *mark)
{
    return cursor_over(mark->entry, mark->size);
}

/* Changes ------------------------------------------------------------------------------------- */

/* Appends the row's entry to the scratch, and gives its size. */
static uint32_t write_entry(table_overlay *overlay, uint32_t index, const uint32_t *row)
{
    uint32_t start = overlay->scratch.count;
    if (row)
        row_write_entry(&overlay->shape, index, row, &overlay->scratch);
    return overlay->scratch.count - start;
}

static void mark_index(table_overlay *overlay, uint32_t index, const uint32_t *before,
                       const uint32_t *after)
{
    buffer *bytes = &overlay->scratch;
    uint32_t start = bytes->count;
    uint32_t old_size = write_entry(overlay, index, before);
    uint32_t new_size = write_entry(overlay, index, after);
    const uint8_t *old = bytes->items + start;
    if (old_size == new_size && memcmp(old, old + old_size, old_size) == 0) {
        bytes->count = start;
        return;
    }
    if (old_size)
        *ARRAY_PUSH(overlay->fresh) = (overlay_mark){.size = old_size, .sign = -1};
    if (new_size)
        *ARRAY_PUSH(overlay->fresh) = (overlay_mark){.size = new_size, .sign = 1};
}

void overlay_add(table_overlay *overlay, row_change added)
{
    const table_shape *shape = &overlay->shape;
    uint32_t *second = overlay->rows + shape->words;
    const uint32_t *before = row_read(shape, added.before, overlay->rows) ? overlay->rows : NULL;
    const uint32_t *after = row_read(shape, added.after, second) ? second : NULL;
    if (!before && !after)
        return;
    buffer *bytes = &overlay->scratch;
    bytes->count = 0;
    uint32_t key_size = write_entry(overlay, 0, after ? after : before);
    put_blob(bytes, added.after.at, added.after.left);
    uint32_t first_mark = overlay->fresh.count;
    for (uint32_t index = 0; index < overlay->shape.table->indexes.count; index++)
        mark_index(overlay, index, before, after);

    overlay_change *change = memory_new(1, sizeof *change + bytes->count);
    memcpy(change->bytes, bytes->items, bytes->count);
    cursor rest = cursor_over(change->bytes, bytes->count);
    change->serial = added.serial;
    change->key = take_span(&rest, key_size);
    change->after = take_blob(&rest);
    for (uint32_t index = first_mark; index < overlay->fresh.count; index++) {
        overlay_mark *mark = &overlay->fresh.items[index];
        mark->change = change;
        mark->entry = take_span(&rest, mark->size).at;
    }
    *ARRAY_PUSH(overlay->changes) = change;
    g_hash_table_add(overlay->latest, change);
}

static void drop_marks(overlay_marks *marks, uint64_t serial)
{
    uint32_t kept = 0;
    int32_t sum = 0;
    for (uint32_t index = 0; index < marks->count; index++) {
        if (marks->items[index].change->serial <= serial)
            continue;
        sum += marks->items[index].sign;
        marks->items[kept] = marks->items[index];
        marks->items[kept++].sum = sum;
    }
    marks->count = kept;
}

void overlay_forget(table_overlay *overlay, uint64_t serial)
{
    if (!overlay->changes.count || overlay->changes.items[0]->serial > serial)
        return;
    drop_marks(&overlay->marks, serial);
    drop_marks(&overlay->fresh, serial);
    /* Most have gone, so it is quicker to list the rest again. */
    g_hash_table_remove_all(overlay->latest);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < overlay->changes.count; index++) {
        overlay_change *change = overlay->changes.items[index];
        if (change->serial <= serial) {
            free(change);
            continue;
        }
        overlay->changes.items[kept++] = change;
        g_hash_table_add(overlay->latest, change);
    }
    overlay->changes.count = kept;
}

/* Reading ------------------------------------------------------------------------------------- */

bool overlay_find(const table_overlay *overlay, cursor key, cursor *row)
{
    const overlay_change *change = g_hash_table_lookup(overlay->latest, &key);
    if (change)
        *row = change->after;
    return change;
}

static uint32_t count_marks_below(const overlay_mark *marks, uint32_t count, cursor bound)
{
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (entry_compare(entry_of(&marks[middle]), bound) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_marks(const void *first, const void *second)
{
    return entry_compare(entry_of(first), entry_of(second));
}

static void merge_fresh(table_overlay *overlay)
{
    const overlay_marks *fresh = &overlay->fresh;
    if (!fresh->count)
        return;
    qsort(fresh->items, fresh->count, sizeof *fresh->items, compare_marks);
    uint32_t unmoved = overlay->marks.count;
    ARRAY_RESERVE(overlay->marks, unmoved + fresh->count);
    overlay->marks.count += fresh->count;
    overlay_mark *marks = overlay->marks.items;
    for (uint32_t left = fresh->count; left > 0; left--) {
        uint32_t place = count_marks_below(marks, unmoved, entry_of(&fresh->items[left - 1]));
        memmove(marks + place + left, marks + place, (unmoved - place) * sizeof *marks);
        marks[place + left - 1] = fresh->items[left - 1];
        unmoved = place;
    }
    for (uint32_t index = unmoved; index < overlay->marks.count; index++)
        marks[index].sum = (index ? marks[index - 1].sum : 0) + marks[index].sign;
    overlay->fresh.count = 0;
}

static uint32_t place_of(table_overlay *overlay, cursor bound)
{
    merge_fresh(overlay);
    return count_marks_below(overlay->marks.items, overlay->marks.count, bound);
}

int64_t overlay_gain_below(table_overlay *overlay, cursor bound)
{
    uint32_t place = place_of(overlay, bound);
    return place ? overlay->marks.items[place - 1].sum : 0;
}

/* Goes through the stored rows and the marks together. */
typedef struct page_walk {
    table_overlay *overlay;
    uint32_t index;
    int direction;
    int64_t next_mark, end_mark;
    cursor stored;
    bool has_stored;
    uint32_t *stored_row;
    buffer stored_entry, last_entry, other;
} page_walk;

static void step_stored(page_walk *walk)
{
    const table_shape *shape = &walk->overlay->shape;
    walk->has_stored = row_read(shape, take_blob(&walk->stored), walk->stored_row);
    walk->stored_entry.count = 0;
    if (walk->has_stored)
        row_write_entry(shape, walk->index, walk->stored_row, &walk->stored_entry);
}

/* Whether the row that had or has this entry still has it, and is not on the page already. */
static bool take_row(page_walk *walk, cursor entry, const overlay_mark *mark, uint32_t *row)
{
    const table_shape *shape = &walk->overlay->shape;
    if ((mark && mark->sign < 0) || entry_compare(entry, bytes_of(&walk->last_entry)) == 0)
        return false;
    walk->last_entry.count = 0;
    put_bytes(&walk->last_entry, entry.at, entry.left);
    walk->other.count = 0;
    if (!mark)
        row_write_entry(shape, 0, walk->stored_row, &walk->other);
    cursor latest;
    if (!overlay_find(walk->overlay, mark ? mark->change->key : bytes_of(&walk->other), &latest)) {
        memcpy(row, walk->stored_row, shape->words * sizeof *row);
        return true;
    }
    if (!row_read(shape, latest, row))
        return false;
    walk->other.count = 0;
    row_write_entry(shape, walk->index, row, &walk->other);
    return entry_compare(entry, bytes_of(&walk->other)) == 0;
}

uint32_t overlay_read_page(table_overlay *overlay, const stored_stretch *stretch, uint32_t wanted,
                           uint32_t *rows)
{
    int behind = stretch->is_backwards;
    page_walk walk = {.overlay = overlay,
                      .index = *(behind ? stretch->end : stretch->start).at,
                      .direction = behind ? -1 : 1,
                      .next_mark = (int64_t)place_of(overlay, stretch->start) - behind,
                      .end_mark = (int64_t)place_of(overlay, stretch->end) - behind,
                      .stored = stretch->rows,
                      .stored_row = overlay->rows};
    uint32_t count = 0;
    for (step_stored(&walk); count < wanted && (walk.has_stored || stretch->is_all);) {
        uint32_t *row = rows + count * overlay->shape.words;
        const overlay_mark *mark =
            walk.next_mark != walk.end_mark ? &overlay->marks.items[walk.next_mark] : NULL;
        cursor stored = bytes_of(&walk.stored_entry);
        if (mark &&
            (!walk.has_stored || entry_compare(entry_of(mark), stored) * walk.direction < 0)) {
            count += take_row(&walk, entry_of(mark), mark, row);
            walk.next_mark += walk.direction;
        } else if (walk.has_stored) {
            count += take_row(&walk, stored, NULL, row);
            step_stored(&walk);
        } else {
            break;
        }
    }
    memset(rows + count * overlay->shape.words, 0,
           (wanted - count) * overlay->shape.words * sizeof *rows);
    free(walk.stored_entry.items);
    free(walk.last_entry.items);
    free(walk.other.items);
    return count;
}
