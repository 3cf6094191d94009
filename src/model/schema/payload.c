#include "model/schema/payload.h"

#include "model/wire/patch.h"

void payload_write(const schema_type *type, const uint32_t *words, buffer *out)
{
    put_varint(out, type->number);
    patch_write_whole(out, words, type->root.words);
}

static const schema_type *read_as_it_is(const schema *present, cursor *in, word_list *words)
{
    const schema_type *type = schema_type_numbered(present, take_varint(in));
    if (type)
        ARRAY_RESERVE(*words, type->root.words + 1);
    if (type && !in->failed && patch_read_whole(in, words->items, type->root.words))
        return type;
    cursor_fail(in);
    return NULL;
}

bool carrier_load(carrier *by, cursor *payload)
{
    by->type = read_as_it_is(by->present, payload, &by->words);
    return by->type;
}

/* Converts the value into `spare`, and returns its type there. */
static const schema_type *try_generation(carrier *by, conversion *change)
{
    change->error.code = 0;
    change->tally = change->to == by->present ? by->tally : NULL;
    const schema_type *type = convert_type(change, by->type);
    if (!type)
        return NULL;
    ARRAY_RESERVE(by->spare, type->root.words + 1);
    memset(by->spare.items, 0, type->root.words * sizeof(uint32_t));
    convert_words(change, by->type, by->words.items, type, by->spare.items);
    return type;
}

static void note_former(carrier *by, const schema *to)
{
    if (by->version && !by->former.count && by->version < to->game_version)
        payload_write(by->type, by->words.items, &by->former);
}

/* Returns the generation that it has reached. */
static const schema *step(carrier *by, const schema *from)
{
    conversion change = {.from = from, .to = schema_next(from)};
    if (by->skips_undone && change.to != by->present && change.to->later->undoes) {
        change.to = schema_next(change.to);
    } else if (by->type->twin) {
        note_former(by, change.to);
        by->type = schema_type_numbered(change.to, by->type->twin);
        return change.to;
    }
    const schema_type *type = try_generation(by, &change);
    while (change.error.code && change.to != by->present) {
        change.to = schema_next(change.to);
        type = try_generation(by, &change);
    }
    note_former(by, change.to);
    if (change.error.code) {
        payload_write(by->type, by->words.items, &by->unfit);
        by->misfit = by->misfit.code ? by->misfit : change.error;
    }
    word_list old_words = by->words;
    by->words = by->spare;
    by->spare = old_words;
    by->type = type;
    return change.to;
}

void carrier_run(carrier *by)
{
    by->unfit.count = 0;
    const schema *at = schema_of_number(by->present, by->type->number);
    while (by->type && at != by->present)
        at = step(by, at);
}

bool carrier_rewrite(carrier *by, cursor payload, buffer *out)
{
    by->version = 0;
    if (!carrier_load(by, (cursor[]){payload}))
        return false;
    carrier_run(by);
    if (by->unfit.count)
        put_bytes(out, payload.at, payload.left);
    else if (by->type)
        payload_write(by->type, by->words.items, out);
    return by->type || by->unfit.count;
}

void carrier_release(carrier *by)
{
    free(by->words.items);
    free(by->spare.items);
    free(by->former.items);
    free(by->unfit.items);
}

static bool is_present(const schema *present, const schema_type *type)
{
    return type->number / GENERATION_NUMBERS == present->generation;
}

const schema_type *payload_read(const schema *present, cursor *in, word_list *words, bool *fits)
{
    const schema_type *type = read_as_it_is(present, in, words);
    if (type && !is_present(present, type)) {
        g_auto(carrier)
            by = {.present = present, .skips_undone = true, .type = type, .words = *words};
        carrier_run(&by);
        *words = by.words;
        by.words = (word_list){0};
        if (fits && by.unfit.count)
            *fits = false;
        type = by.type;
    }
    return type != &present->builtin ? type : NULL;
}

const schema_type *payload_type(const schema *present, cursor payload, bool *fits)
{
    const schema_type *type = schema_type_numbered(present, take_varint((cursor[]){payload}));
    if (!type || is_present(present, type))
        return payload.left && type != &present->builtin ? type : NULL;
    word_list words = {0};
    type = payload_read(present, &payload, &words, fits);
    free(words.items);
    return type;
}
