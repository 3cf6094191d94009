/* A snapshot's body depends only on its view and its base, and an entity's delta only on the base's
   age. Each is coded once a frame, so a crowd costs little more than copying bits. */
#include "quake/mirror/stage.h"

#include "quake/protocol/delta.h"

#include <glib.h>

void q3_stage_forget_codes(q3_stage *stage)
{
    for (uint32_t index = 0; index < stage->bodies.capacity; index++) {
        g_free(stage->bodies.entries[index].value);
        stage->bodies.entries[index] = (id_map_entry){0};
    }
    stage->bodies.count = 0;
    for (uint32_t ages = stage->coded_ages; ages; ages &= ages - 1)
        memset(stage->entity_pieces[__builtin_ctz(ages)], 0, sizeof stage->entity_pieces[0]);
    stage->coded_ages = 0;
    stage->coded.count = 0;
    put_u8(&stage->coded, 0); /* So that no piece starts at 0. */
    stage->coded_moment = stage->moment;
}

static q3_piece keep(q3_stage *stage, const q3_writer *written)
{
    q3_piece piece = {stage->coded.count, written->bits};
    put_bytes(&stage->coded, written->bytes, q3_writer_size(written));
    buffer_room(&stage->coded, sizeof(uint64_t));
    return piece;
}

static void put_piece(const q3_stage *stage, q3_writer *out, q3_piece piece)
{
    q3_put_coded(out, stage->coded.items + piece.start, piece.bits);
}

static q3_piece code_entity(q3_stage *stage, uint32_t number, uint32_t age)
{
    const q3_entity *base =
        age ? &q3_stage_moment(stage, stage->moment - age)->scene.things[number].entity
            : &stage->baselines[number];
    q3_writer out;
    q3_writer_reset(&out);
    q3_put_entity(&out, number, base, &q3_stage_scene(stage)->things[number].entity, !age);
    stage->coded_ages |= 1U << age;
    return keep(stage, &out);
}

static void put_entities(q3_stage *stage, q3_writer *out, const q3_entity_set *seen, q3_view base)
{
    q3_entity_set known = base.moment ? q3_stage_moment(stage, base.moment)->sights[base.eye].seen
                                      : (q3_entity_set){0};
    q3_entity_set either = known;
    for (size_t word = 0; word < COUNT_OF(either.words); word++)
        either.words[word] |= seen->words[word];
    Q3_SET_EACH (number, &either) {
        if (!q3_set_has(seen, number)) {
            q3_put_removal(out, number);
            continue;
        }
        uint32_t age = q3_set_has(&known, number) ? stage->moment - base.moment : 0;
        q3_piece *piece = &stage->entity_pieces[age][number];
        if (!piece->start)
            *piece = code_entity(stage, number, age);
        put_piece(stage, out, *piece);
    }
    q3_put(out, Q3_NO_ENTITY, Q3_ENTITY_BITS);
}

static q3_player shown_player(q3_stage *stage, q3_view view)
{
    q3_player player = view.moment ? *q3_stage_player(stage, view) : (q3_player){0};
    if (view.following)
        player.words[Q3_PLAYER_FLAGS] |= Q3_FLAG_FOLLOWING;
    /* A client whose moves are never applied shows that its connection is interrupted. */
    if (view.moment && view.eye == Q3_CAMERA)
        player.words[Q3_PLAYER_TIME] = q3_stage_moment(stage, view.moment)->scene.outline.time_ms;
    return player;
}

/* NULL if it fits no message. */
static q3_piece *code_body(q3_stage *stage, q3_view view, q3_view base)
{
    const q3_sight *sight = q3_stage_sight(stage, view.eye);
    q3_writer out;
    q3_writer_reset(&out);
    uint32_t area_bytes = (q3_map_area_count(stage->map) + 7) / 8;
    q3_put(&out, area_bytes, 8);
    for (uint32_t index = 0; index < area_bytes; index++)
        q3_put(&out, sight->hidden_areas[index], 8);
    q3_player before = shown_player(stage, base);
    q3_player now = shown_player(stage, view);
    q3_put_player(&out, &before, &now);
    put_entities(stage, &out, &sight->seen, base);
    if (out.overflowed)
        return NULL;
    q3_piece body = keep(stage, &out);
    return g_memdup2(&body, sizeof body);
}

static uint64_t key_of(const q3_stage *stage, q3_view view)
{
    return view.moment ? (stage->moment - view.moment + 1) << 8 | view.eye << 1 | view.following
                       : 0;
}

void q3_stage_put_view(q3_stage *stage, q3_writer *out, q3_view view, q3_view base)
{
    if (stage->coded_moment != stage->moment)
        q3_stage_forget_codes(stage);
    uint64_t key = key_of(stage, view) << 16 | key_of(stage, base);
    q3_piece *body = id_map_get(&stage->bodies, key);
    if (!body && (body = code_body(stage, view, base)))
        id_map_put(&stage->bodies, key, body);
    if (body)
        put_piece(stage, out, *body);
    else
        out->overflowed = true;
}
