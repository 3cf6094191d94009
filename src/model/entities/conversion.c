#include "model/entities/conversion.h"

#include "model/wire/message.h"

static cursor bytes_of(const buffer *bytes)
{
    return cursor_over(bytes->items, bytes->count);
}

/* Within what a count of ticks can hold. */
static double scale_ticks(uint64_t ticks, double scale)
{
    return fmin((double)ticks * scale, 0x1p63);
}

static bool convert_timer(carrier *by, cursor timer, double tick_scale, buffer *out)
{
    uint64_t due = take_varint(&timer);
    uint64_t period = take_varint(&timer);
    put_varint(out, tick_scale == 1 ? due : (uint64_t)scale_ticks(due, tick_scale));
    put_varint(out, period ? (uint64_t)fmax(1, round(scale_ticks(period, tick_scale))) : 0);
    return !timer.left || carrier_rewrite(by, timer, out);
}

static void convert_attachments(const throng_entity *old, const schema *from, throng_entity *entity,
                                carrier *by)
{
    double tick_scale = (double)from->tick_us / by->present->tick_us;
    buffer bytes = {0};
    for (uint32_t index = 0; index < old->attachments.count; index++) {
        const attachment *each = &old->attachments.items[index];
        cursor in = attachment_bytes(each);
        bytes.count = 0;
        bool is_kept = each->kind != ATTACHED_VERSION && each->kind != ATTACHED_UNFIT;
        if (each->kind == ATTACHED_TIMER)
            is_kept = convert_timer(by, in, tick_scale, &bytes);
        else if (each->kind == ATTACHED_MAIL)
            is_kept = carrier_rewrite(by, in, &bytes);
        if (is_kept)
            entity_attach(entity, each->kind, each->key, bytes.count ? bytes_of(&bytes) : in);
    }
    free(bytes.items);
}

/* Nothing has changed in one that did not fit, so it sets out again from what it was. */
static void load(const throng_entity *old, const schema *from, carrier *by)
{
    const attachment *version = entity_attachment(old, ATTACHED_VERSION, 0);
    cursor former = version ? attachment_bytes(version) : (cursor){0};
    by->version = version ? take_count(&former, UINT32_MAX) : from->game_version;
    by->former.count = 0;
    put_bytes(&by->former, former.at, former.left);

    const attachment *unfit = entity_attachment(old, ATTACHED_UNFIT, 0);
    if (unfit && carrier_load(by, (cursor[]){attachment_bytes(unfit)}) &&
        by->type->role == ROLE_ENTITY)
        return;
    by->type = old->type;
    ARRAY_RESERVE(by->words, old->type->root.words);
    memcpy(by->words.items, old->words, old->type->root.words * sizeof(uint32_t));
}

/* The directory's version is the world's. */
static void note_version(throng_entity *entity, carrier *by)
{
    uint32_t present = by->present->game_version;
    bool has_version = entity->type != &by->present->builtin || entity->id == DIRECTORY_ID;
    if (by->version == present || !(has_version || by->unfit.count))
        return;
    buffer bytes = {0};
    put_varint(&bytes, by->version);
    if (by->version < present)
        put_bytes(&bytes, by->former.items, by->former.count);
    entity_attach(entity, ATTACHED_VERSION, 0, bytes_of(&bytes));
    free(bytes.items);
}

throng_entity *entity_convert(const throng_entity *old, carrier *by)
{
    const schema *from = schema_of_number(by->present, old->type->number);
    load(old, from, by);
    carrier_run(by);
    throng_entity *entity = entity_create(old->id, by->type ? by->type : &by->present->builtin);
    if (by->type)
        memcpy(entity->words, by->words.items, by->type->root.words * sizeof(uint32_t));
    memcpy(entity->words, old->words, HEAD_WORDS * sizeof(uint32_t));
    if (by->unfit.count)
        entity_attach(entity, ATTACHED_UNFIT, 0, bytes_of(&by->unfit));
    else if (!by->type)
        entity_attach(entity, ATTACHED_TIMER, TIMER_DOOM, TIMER_DUE_AT_ONCE);
    note_version(entity, by);
    convert_attachments(old, from, entity, by);
    return entity;
}
