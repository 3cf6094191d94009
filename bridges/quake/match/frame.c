#include "quake/match/frame.h"

#include "model/wire/patch.h"
#include "quake/protocol/text.h"

static const uint8_t signature[4] = {'T', 'Q', '3', Q3_FORMAT_VERSION};

/* As large as any part of a scene. */
static const q3_slot nothing;

void q3_event_write(buffer *events, q3_event_kind kind, uint64_t subject, const char *text)
{
    put_u8(events, kind);
    put_varint(events, subject);
    put_blob(events, text, strnlen(text, Q3_STRING_BYTES - 1));
}

bool q3_event_read(cursor *events, q3_event *result)
{
    result->kind = take_u8(events);
    result->subject = take_varint(events);
    take_text(events, result->text, sizeof result->text);
    q3_clean_text(result->text);
    return !events->failed;
}

static void write_part(buffer *out, const void *base, const void *now, size_t size)
{
    const uint8_t *old_bytes = base ? base : &nothing;
    const uint8_t *new_bytes = now;
    patch_writer patch = {out};
    for (size_t at = memcmp(old_bytes, now, size) == 0 ? size : 0; at < size; at += 4) {
        uint32_t word;
        memcpy(&word, new_bytes + at, sizeof word);
        if (memcmp(&word, old_bytes + at, sizeof word) != 0)
            patch_add(&patch, at / 4, word);
    }
    patch_finish(&patch);
}

static void read_part(cursor *in, const void *base, void *now, size_t size)
{
    uint32_t words[sizeof nothing / 4];
    memcpy(words, base ? base : &nothing, size);
    patch_read(in, words, size / 4, NULL);
    memcpy(now, words, size);
}

static const q3_thing *find_thing(const q3_scene *scene, uint32_t number)
{
    return scene && q3_set_has(&scene->outline.present, number) ? &scene->things[number] : NULL;
}

void q3_frame_write(buffer *out, const q3_frame *frame, const q3_scene *before, const q3_scene *now)
{
    put_bytes(out, signature, sizeof signature);
    put_varint(out, frame->epoch);
    put_u32(out, frame->level);
    put_u8(out, frame->keyframe);
    put_blob(out, frame->events.at, frame->events.left);
    const q3_scene *base = frame->keyframe ? NULL : before;
    write_part(out, base ? &base->outline : NULL, &now->outline, sizeof(q3_outline));
    for (int slot = 0; slot < Q3_SLOTS; slot++)
        write_part(out, base ? &base->slots[slot] : NULL, &now->slots[slot], sizeof(q3_slot));
    Q3_SET_EACH (number, &now->outline.present)
        write_part(out, find_thing(base, number), &now->things[number], sizeof(q3_thing));
}

bool q3_frame_read(cursor bytes, q3_frame *result)
{
    uint8_t found[sizeof signature];
    take_bytes(&bytes, found, sizeof found);
    result->epoch = take_varint(&bytes);
    result->level = take_u32(&bytes);
    result->keyframe = take_u8(&bytes);
    result->events = take_blob(&bytes);
    result->scene = bytes;
    return !bytes.failed && memcmp(found, signature, sizeof found) == 0;
}

bool q3_frame_apply(const q3_frame *frame, const q3_scene *before, q3_scene *now)
{
    cursor in = frame->scene;
    const q3_scene *base = frame->keyframe ? NULL : before;
    read_part(&in, base ? &base->outline : NULL, &now->outline, sizeof(q3_outline));
    for (int slot = 0; slot < Q3_SLOTS; slot++)
        read_part(&in, base ? &base->slots[slot] : NULL, &now->slots[slot], sizeof(q3_slot));
    Q3_SET_EACH (number, &now->outline.present)
        read_part(&in, find_thing(base, number), &now->things[number], sizeof(q3_thing));
    return !in.failed && !q3_set_has(&now->outline.present, Q3_NO_ENTITY);
}
