/* The directory shards list where entities are, for senders that do not see them.

   An entity is listed only once it leaves the shard that made it, which its id names. So most that
   live briefly are never listed. Notices of one entity keep their order, as all that it sends does.

   An avatar that leaves stays listed until its desk has it. Otherwise an event could come back to
   it, and miss it in both the world and the store. Its flows go there too, where it will return,
   once it is listed again. */
#include "cluster/shard/world.h"

#include "model/entities/family.h"

static void notify(throng_world *world, throng_id id, entity_place place)
{
    put_u64(&world->sent, id);
    message_write(&world->sent, ROUTE_POST, MESSAGE_PLACE, TARGET_DIRECTORY, id,
                  cursor_over(&place, sizeof place));
}

static bool is_listed(const throng_world *world, const throng_entity *entity)
{
    uint64_t number = entity->id - 1 - layout_id_floor(world->plan, &world->self);
    return entity->words[HEAD_HANDOFFS] || number >= world->self.id_count;
}

void places_note_arrival(throng_world *world, const throng_entity *entity)
{
    notify(world, entity->id,
           (entity_place){.shard = world->self.id, .handoffs = entity->words[HEAD_HANDOFFS]});
}

void places_note_departure(throng_world *world, const throng_entity *entity, uint32_t shard)
{
    if (!is_listed(world, entity))
        notify(world, entity->id, (entity_place){.shard = shard, .handoffs = 1});
    id_map_put(&world->departures, entity->id, GUINT_TO_POINTER(shard));
}

void places_note_destroyed(throng_world *world, const throng_entity *entity)
{
    if (is_listed(world, entity) && !id_map_get(&world->departures, entity->id))
        notify(world, entity->id, (entity_place){0});
}

void places_note_stored(throng_world *world, cursor family)
{
    for (cursor ids = family_begin(family).ids; ids.left;)
        notify(world, take_u64(&ids), (entity_place){0});
}

void places_note_return(throng_world *world, cursor family)
{
    for (cursor ids = family_begin(family).ids; ids.left;)
        notify(world, take_u64(&ids), (entity_place){.shard = world->self.id});
}

bool places_are_known(const throng_world *world, cursor family)
{
    for (cursor ids = family_begin(family).ids; ids.left;) {
        if (flows_await_directory(&world->flows, take_u64(&ids)))
            return false;
    }
    return true;
}

void places_take_new_ids(throng_world *world)
{
    throng_id id_floor = layout_id_floor(world->plan, &world->self);
    if (world->last_id >= id_floor)
        return;
    world->last_id = id_floor;
    TABLE_EACH (&world->table, entity) {
        if (entity->standing == ENTITY_OWNED && !entity->words[HEAD_HANDOFFS])
            places_note_arrival(world, entity);
    }
}

void places_take(throng_world *world, cursor notices)
{
    for (message notice; message_read(&notices, &notice);) {
        entity_place place;
        take_bytes(&notice.body, &place, sizeof place);
        if (place.shard && notice.from)
            records_put(&world->records, RECORD_PLACE, notice.from,
                        cursor_over(&place, sizeof place));
        else
            records_erase(&world->records, RECORD_PLACE, notice.from);
    }
}
