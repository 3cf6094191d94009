/* A group lists its members, to send to them. Each member lists its groups, so that a mirror knows
   what a player may see. Every change goes through the group, which keeps the two in step. */
#include "cluster/shard/world.h"

#include "model/entities/copies.h"

static bool is_full(const throng_entity *group, throng_id member)
{
    return group && group->type->is_scoped &&
           entity_attachments(group, ATTACHED_MEMBER).count >= MOST_READERS &&
           !entity_attachment(group, ATTACHED_MEMBER, member);
}

void groups_change(throng_world *world, message_kind kind, throng_id group, throng_id member,
                   throng_id sender)
{
    throng_entity *owned = world_owned(world, group);
    if (!member || (group && group < FIRST_DESK + DESK_COUNT))
        return;
    if (!owned) {
        events_write_as(world, sender,
                        &(message){.route = ROUTE_SYSTEM,
                                   .kind = kind,
                                   .to = group,
                                   .body = cursor_over(&member, sizeof member)});
    } else if (kind == MESSAGE_REMOVE_MEMBER) {
        if (entity_detach(owned, ATTACHED_MEMBER, member))
            events_post(world, MESSAGE_LEFT_GROUP, member, group, 0);
        instances_note_left(world, owned, member);
    } else if (is_full(owned, member)) {
        throng_log(world, "throng_group_add: a %s has at most %d members, as its scope is members",
                   owned->type->root.name, MOST_READERS);
    } else if (!entity_attachment(owned, ATTACHED_MEMBER, member)) {
        entity_attach(owned, ATTACHED_MEMBER, member, (cursor){0});
        events_post(world, MESSAGE_JOINED_GROUP, member, group, 0);
    }
}

static void change(throng_world *world, message_kind kind, throng_id group, throng_id member)
{
    bool is_by_member = !world->speaker && world_owned(world, member);
    groups_change(world, kind, group, member, is_by_member ? member : world->speaker);
}

bool throng_group_add(throng_world *world, throng_id group, throng_id member)
{
    bool has_room = !is_full(table_find(&world->table, group), member);
    if (has_room || world_owned(world, group))
        change(world, MESSAGE_ADD_MEMBER, group, member);
    return has_room;
}

void throng_group_remove(throng_world *world, throng_id group, throng_id member)
{
    change(world, MESSAGE_REMOVE_MEMBER, group, member);
}

static attachment_span members_of(const throng_world *world, throng_id group)
{
    const throng_entity *entity = table_find(&world->table, group);
    return entity ? entity_attachments(entity, ATTACHED_MEMBER) : (attachment_span){0};
}

uint32_t throng_group_size(const throng_world *world, throng_id group)
{
    return members_of(world, group).count;
}

throng_id throng_group_member(const throng_world *world, throng_id group, uint32_t index)
{
    attachment_span members = members_of(world, group);
    return index < members.count ? members.items[index].key : 0;
}

void groups_take(throng_world *world, throng_entity *entity, message *arrived)
{
    if (arrived->kind == MESSAGE_JOINED_GROUP) {
        entity_attach(entity, ATTACHED_GROUP, arrived->from, (cursor){0});
    } else if (arrived->kind == MESSAGE_LEFT_GROUP) {
        entity_detach(entity, ATTACHED_GROUP, arrived->from);
    } else if (arrived->kind == MESSAGE_ADD_MEMBER || arrived->kind == MESSAGE_REMOVE_MEMBER) {
        change(world, arrived->kind, entity->id, take_u64(&arrived->body));
    } else {
        message copy = *arrived;
        copy.route = ROUTE_EVENT;
        copy.kind = arrived->kind == MESSAGE_GROUP_TELL ? MESSAGE_TELL : MESSAGE_EVENT;
        attachment_span members = entity_attachments(entity, ATTACHED_MEMBER);
        for (uint32_t index = 0; index < members.count; index++) {
            copy.to = members.items[index].key;
            events_write_as(world, entity->id, &copy);
        }
    }
}

void groups_note_destroyed(throng_world *world, const throng_entity *entity)
{
    attachment_span members = entity_attachments(entity, ATTACHED_MEMBER);
    for (uint32_t index = 0; index < members.count; index++)
        events_post(world, MESSAGE_LEFT_GROUP, members.items[index].key, entity->id, 0);
    attachment_span groups = entity_attachments(entity, ATTACHED_GROUP);
    for (uint32_t index = 0; index < groups.count; index++)
        groups_change(world, MESSAGE_REMOVE_MEMBER, groups.items[index].key, entity->id,
                      entity->id);
}
