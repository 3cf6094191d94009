/* Stating all that is in a square, for a mirror that has begun to follow it. */
#include "cluster/shard/world.h"

#include "model/entities/prefetch.h"

enum { MOST_WANTED_SQUARES = 16384, STATED_BYTES_A_TICK = 256 << 10 };

void squares_take_wanted(throng_world *world, cursor keys)
{
    while (keys.left >= sizeof(uint64_t) && world->wanted_squares.count < MOST_WANTED_SQUARES) {
        uint64_t key = take_u64(&keys);
        if (key)
            id_map_put(&world->wanted_squares, key, world);
    }
}

typedef struct square_member {
    uint64_t square;
    const throng_entity *entity; /* Each square has one more, with none, which comes last. */
} square_member;

typedef ARRAY(square_member) member_list;

static int compare_members(const void *first, const void *second)
{
    const square_member *a = first;
    const square_member *b = second;
    if (a->square != b->square)
        return a->square > b->square ? 1 : -1;
    throng_id a_id = a->entity ? a->entity->id : UINT64_MAX;
    throng_id b_id = b->entity ? b->entity->id : UINT64_MAX;
    return (a_id > b_id) - (a_id < b_id);
}

static member_list list_members(const throng_world *world)
{
    const id_map *wanted = &world->wanted_squares;
    member_list found = {0};
    for (uint32_t index = 0; index < wanted->capacity; index++) {
        if (wanted->entries[index].key)
            *ARRAY_PUSH(found) = (square_member){.square = wanted->entries[index].key};
    }
    for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++) {
        const entity_list *members = &world->censuses[type].members;
        for (uint32_t index = 0; index < members->count; index++) {
            const throng_entity *entity = entity_in_turn(members, index);
            uint64_t key = frame_square_key(frame_square_at(entity_position(entity)));
            if (entity->standing == ENTITY_OWNED && id_map_get(wanted, key))
                *ARRAY_PUSH(found) = (square_member){.square = key, .entity = entity};
        }
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_members);
    return found;
}

/* A square goes whole or not at all. Those that there is no room for wait for the next tick. */
void squares_state_wanted(throng_world *world)
{
    if (!world->wanted_squares.count)
        return;
    member_list found = list_members(world);
    buffer *out = &world->changes.stated_squares;
    buffer entities = {0};
    for (uint32_t index = 0; index < found.count && out->count < STATED_BYTES_A_TICK; index++) {
        const square_member *each = &found.items[index];
        if (each->entity) {
            put_varint(&entities, each->entity->id);
            publish_write_whole(world, each->entity, &entities);
            continue;
        }
        put_u64(out, each->square);
        put_blob(out, entities.items, entities.count);
        entities.count = 0;
        id_map_remove(&world->wanted_squares, each->square);
    }
    free(entities.items);
    free(found.items);
}
