#include "model/entities/copies.h"

#include "model/entities/family.h"
#include "model/entities/prefetch.h"

/* Those that a newer copy lacks still have the older version. */
static void remove_older(const entity_list *family, uint64_t version)
{
    for (uint32_t index = 0; index < family->count; index++) {
        throng_entity *member = family->items[index];
        if (entity_is_copy(member) && entity_attached_number(member, ATTACHED_EDITION, 0) < version)
            table_remove(member);
    }
}

void copies_unpack(const throng_entity *reader, throng_id original)
{
    const attachment *copy = entity_attachment(reader, ATTACHED_COPY, original);
    cursor bytes = copy ? attachment_bytes(copy) : (cursor){0};
    uint64_t version = take_u64(&bytes);
    throng_entity *known = table_find(reader->table, original);
    if (!bytes.left || (known && known->standing == ENTITY_OWNED) ||
        (known && entity_attached_number(known, ATTACHED_EDITION, 0) >= version))
        return;
    entity_list former = {0};
    if (known)
        family_list(known, &former);
    /* A child that it has let go of may be here as itself by now. */
    for (family_reader family = family_begin(bytes); family.ids.left;) {
        throng_id id = take_u64(&family.ids);
        cursor state = take_blob(&family.entities);
        const throng_entity *twin = table_find(reader->table, id);
        bool is_free = !twin || entity_is_copy(twin) || twin->standing == ENTITY_ADRIFT;
        throng_entity *member =
            is_free && twin != reader ? table_read(reader->table, id, state) : NULL;
        if (!member)
            continue;
        member->standing = ENTITY_FOLLOWED;
        member->source = 0;
        entity_attach_number(member, ATTACHED_EDITION, 0, version);
    }
    remove_older(&former, version);
    free(former.items);
}

void copies_unpack_all(const throng_entity *reader)
{
    attachment_span copies = entity_attachments(reader, ATTACHED_COPY);
    for (uint32_t index = 0; index < copies.count; index++)
        copies_unpack(reader, copies.items[index].key);
}

static bool is_hosted(const throng_entity *reader, copies_host host)
{
    if (!reader || reader->standing == ENTITY_GONE)
        return false;
    return host ? reader->words[HEAD_MIRROR] == host : reader->standing == ENTITY_OWNED;
}

static void review(const throng_entity *reader, throng_id original, copies_host host)
{
    if (is_hosted(reader, host) && entity_attachment(reader, ATTACHED_COPY, original)) {
        copies_unpack(reader, original);
        return;
    }
    throng_entity *copy = table_find(reader->table, original);
    if (!copy || !entity_is_copy(copy))
        return;
    attachment_span readers = entity_attachments(copy, ATTACHED_READER);
    for (uint32_t index = 0; index < readers.count; index++) {
        const throng_entity *other = table_find(reader->table, readers.items[index].key);
        if (is_hosted(other, host) && entity_attachment(other, ATTACHED_COPY, original))
            return;
    }
    entity_list family = {0};
    family_list(copy, &family);
    remove_older(&family, UINT64_MAX);
    free(family.items);
}

void copies_follow(entity_table *table, copies_host host)
{
    for (uint32_t index = 0; index < table->changed.count; index++) {
        const throng_entity *reader = entity_in_turn(&table->changed, index);
        for (uint32_t at = 0; at < reader->reattached.count; at++) {
            if (reader->reattached.items[at].kind == ATTACHED_COPY)
                review(reader, reader->reattached.items[at].key, host);
        }
        if (reader->standing < ENTITY_ADRIFT && !(reader->dirty[0] >> HEAD_MIRROR & 1))
            continue;
        attachment_span copies = entity_attachments(reader, ATTACHED_COPY);
        for (uint32_t at = 0; at < copies.count; at++)
            review(reader, copies.items[at].key, host);
    }
}
