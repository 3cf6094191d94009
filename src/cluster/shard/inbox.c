/* What a shard does with each message in its inbox. */
#include "cluster/shard/world.h"

#include "model/geometry/boxes.h"

bool inbox_enter_game(throng_world *world, throng_id entity, uint64_t cause)
{
    breadcrumb *trail = world->hooks->trail;
    if (trail) {
        atomic_store_explicit(&trail->shard, world->self.id, memory_order_relaxed);
        atomic_store_explicit(&trail->entity, entity, memory_order_relaxed);
        atomic_store_explicit(&trail->cause, cause, memory_order_relaxed);
    }
    inbox_leave_game(world);
    for (uint32_t index = 0; index < world->plan->culprits.count; index++) {
        const layout_culprit *culprit = &world->plan->culprits.items[index];
        if (culprit->shard == world->self.id && culprit->entity == entity &&
            culprit->cause == cause) {
            throng_log(world,
                       "set aside a message or timer for entity %" G_GUINT64_FORMAT
                       ", which crashed or hung the game",
                       entity);
            return false;
        }
    }
    return true;
}

void inbox_leave_game(throng_world *world)
{
    breadcrumb *trail = world->hooks->trail;
    if (trail)
        atomic_store_explicit(&trail->serial,
                              atomic_load_explicit(&trail->serial, memory_order_relaxed) + 1,
                              memory_order_release);
}

static void take_returned(throng_world *world, throng_entity *entity, message *arrived)
{
    if (arrived->kind <= MESSAGE_GROUP_TELL && entity->type != &world->game->schema->builtin)
        events_call(world, world->game->callbacks.returned, entity->id, arrived->from,
                    arrived->body);
    else if (arrived->kind == MESSAGE_JOINED_GROUP)
        throng_group_remove(world, entity->id, arrived->from);
    else if (arrived->kind == MESSAGE_JOIN || arrived->kind == MESSAGE_DELIVERY)
        directory_take(world, entity, arrived);
}

static void take(throng_world *world, throng_entity *entity, message *arrived, bool set_aside)
{
    bool builtin = entity->type == &world->game->schema->builtin;
    if (message_is_event(arrived->kind) && (builtin || set_aside)) {
        if (arrived->route != ROUTE_RETURNED)
            message_write_returned(&world->entry.messages, arrived);
    } else if (arrived->route == ROUTE_RETURNED) {
        take_returned(world, entity, arrived);
    } else if (arrived->kind == MESSAGE_EVENT) {
        events_call(world, world->game->callbacks.event, entity->id, arrived->from, arrived->body);
    } else if (entity->id == DIRECTORY_ID) {
        if (!set_aside)
            directory_take(world, entity, arrived);
    } else if (arrived->kind == MESSAGE_DELIVERY) {
        if (!set_aside)
            outside_deliver(world, entity, arrived->body);
    } else if (arrived->kind == MESSAGE_ADMIT) {
        throng_teleport(
            world, entity->id,
            (throng_place){.position = take_vec3(&arrived->body), .instance = arrived->from});
    } else if (arrived->kind == MESSAGE_GROUP_EVENT || arrived->kind == MESSAGE_GROUP_TELL ||
               (arrived->kind >= MESSAGE_ADD_MEMBER && arrived->kind <= MESSAGE_LEFT_GROUP)) {
        groups_take(world, entity, arrived);
    } else {
        sessions_take(world, entity, arrived, set_aside);
    }
}

void inbox_take_batch(throng_world *world, cursor batch, uint64_t position)
{
    for (message arrived; message_read(&batch, &arrived);) {
        if (arrived.route == ROUTE_HANDOFF) {
            placement_take_handoff(world, arrived.body);
            continue;
        }
        /* If its entity left in an earlier tick, the log has already forwarded or returned it. */
        throng_entity *entity = world_owned(world, arrived.to);
        if (!entity && id_map_get(&world->just_destroyed, arrived.to))
            message_write_returned(&world->entry.messages, &arrived);
        if (!entity)
            continue;
        bool allowed = inbox_enter_game(world, entity->id, position - batch.left);
        take(world, entity, &arrived, !allowed);
        inbox_leave_game(world);
    }
}
