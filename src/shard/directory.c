/* The directory is one entity on the home shard, which every other shard shadows. It knows which
   entity has each name and account, and which instances exist, so it makes avatars and instances.
 */
#include "shard/world.h"

#include "geometry/geometry.h"
#include "wire/ticket.h"

#include <sodium.h>

static const double vacancy_seconds = 2;

/* Players may choose names, so the hash must resist a search for collisions. */
static uint64_t hash_of(char space, const char *name)
{
    const uint8_t key[crypto_generichash_KEYBYTES_MIN] = {(uint8_t)space};
    uint64_t hash[2];
    crypto_generichash((uint8_t *)hash, sizeof hash, (const uint8_t *)name, strlen(name), key,
                       sizeof key);
    return (hash[0] & ~UINT64_C(1)) | (space == 'a');
}

static throng_id look_up(const throng_world *world, uint64_t hash)
{
    const throng_entity *directory = table_find(&world->table, DIRECTORY_ID);
    const attachment *listing =
        directory ? entity_attachment(directory, ATTACHED_LISTING, hash) : NULL;
    cursor bytes = listing ? attachment_bytes(listing) : (cursor){0};
    return take_u64(&bytes);
}

throng_id throng_find_name(const throng_world *world, const char *name)
{
    return look_up(world, hash_of('n', name));
}

throng_id throng_find_account(const throng_world *world, const char *account)
{
    return look_up(world, hash_of('a', account));
}

static void change_listing(throng_world *world, message_kind kind, throng_id entity, uint64_t hash)
{
    throng_entity *directory = world_owned(world, DIRECTORY_ID);
    if (!directory)
        events_post(world, kind, DIRECTORY_ID, entity, hash);
    else if (kind == MESSAGE_NAME)
        entity_attach(directory, ATTACHED_LISTING, hash, cursor_over(&entity, sizeof entity));
    else if (look_up(world, hash) == entity)
        entity_detach(directory, ATTACHED_LISTING, hash);
}

bool throng_set_name(throng_world *world, throng_id entity, const char *name)
{
    throng_entity *found = entities_editable(world, entity);
    if (!found)
        return false;
    /* The hash of an account is odd, and stays. */
    attachment_span names = entity_attachments(found, ATTACHED_NAME);
    for (uint32_t index = 0; index < names.count; index++) {
        uint64_t former = names.items[index].key;
        if (former % 2 == 0) {
            entity_detach(found, ATTACHED_NAME, former);
            change_listing(world, MESSAGE_UNNAME, entity, former);
            break;
        }
    }
    entity_attach(found, ATTACHED_NAME, hash_of('n', name), (cursor){0});
    change_listing(world, MESSAGE_NAME, entity, hash_of('n', name));
    return true;
}

void directory_note_destroyed(throng_world *world, const throng_entity *entity)
{
    attachment_span names = entity_attachments(entity, ATTACHED_NAME);
    for (uint32_t index = 0; index < names.count; index++)
        change_listing(world, MESSAGE_UNNAME, entity->id, names.items[index].key);
}

void directory_found_world(throng_world *world)
{
    entities_spawn(world, DIRECTORY_ID, &world->game->schema->builtin, (throng_place){0});
    if (world->game->callbacks.start)
        world->game->callbacks.start(world, NULL, 0);
}

/* Accounts --------------------------------------------------------------------------------------
 */

static throng_id make_avatar(throng_world *world, const char *account)
{
    const throng_box *bounds = throng_geometry_bounds(world->game->geometry);
    throng_place middle = {throng_vec3_scale(throng_vec3_add(bounds->min, bounds->max), 0.5F)};
    throng_entity *avatar = entities_spawn(world, 0, world->game->avatar, middle);
    avatar->resting = true; /* So that no tick meets it before its join. */
    entity_set_wide(avatar, HEAD_OWNER, avatar->id);
    entity_attach(avatar, ATTACHED_ACCOUNT, 0, cursor_over(account, strlen(account) + 1));
    entity_attach(avatar, ATTACHED_NAME, hash_of('a', account), (cursor){0});
    change_listing(world, MESSAGE_NAME, avatar->id, hash_of('a', account));
    return avatar->id;
}

/* Joins and leaves both pass through here, so that they reach the avatar in order. */
static void pass_to_avatar(throng_world *world, const message *arrived)
{
    join_ticket ticket;
    cursor body = arrived->body;
    take_u32(&body);
    if (!ticket_read(&body, &ticket))
        return;
    if (arrived->route == ROUTE_RETURNED)
        change_listing(world, MESSAGE_UNNAME, arrived->from, hash_of('a', ticket.account));
    throng_id avatar = throng_find_account(world, ticket.account);
    if (!avatar && arrived->kind == MESSAGE_JOIN)
        avatar = make_avatar(world, ticket.account);
    if (avatar)
        message_write(&world->entry.messages, ROUTE_SYSTEM, arrived->kind, avatar, DIRECTORY_ID,
                      arrived->body);
}

/* Instances -------------------------------------------------------------------------------------
 */

bool throng_enter(throng_world *world, throng_id avatar, const char *area, throng_id party,
                  throng_vec3 position)
{
    uint32_t index = 0;
    while (index < world->game->areas.count &&
           strcmp(world->game->areas.items[index].name, area) != 0)
        index++;
    if (index == world->game->areas.count) {
        throng_log(world, "throng_enter: world.yaml has no '%s' under instances", area);
        return false;
    }
    if (!world_owned(world, avatar) || !throng_account(world, avatar))
        return false;
    buffer *out = &world->entry.messages;
    uint32_t start = message_begin(out, ROUTE_SYSTEM, MESSAGE_ENTER, DIRECTORY_ID, avatar);
    put_varint(out, index);
    put_u64(out, party);
    put_vec3(out, position);
    message_end(out, start);
    return true;
}

/* `purpose` is the area and the party. A copy that already counts this avatar comes first. */
static throng_id find_instance(throng_world *world, const throng_entity *directory, cursor purpose,
                               uint32_t capacity, throng_id avatar)
{
    throng_id with_room = 0;
    attachment_span instances = entity_attachments(directory, ATTACHED_INSTANCE);
    for (uint32_t index = 0; index < instances.count; index++) {
        const attachment *listed = &instances.items[index];
        if (listed->size != purpose.left || memcmp(listed->bytes, purpose.at, purpose.left) != 0)
            continue;
        if (entity_attachment(world_owned(world, listed->key), ATTACHED_MEMBER, avatar))
            return listed->key;
        if (!with_room && throng_group_size(world, listed->key) < capacity)
            with_room = listed->key;
    }
    return with_room;
}

/* A new instance runs here until the director gives it a shard of its own. */
static void admit(throng_world *world, throng_entity *directory, const message *arrived)
{
    cursor position = arrived->body;
    cursor purpose = take_span(&position, position.left - sizeof(throng_vec3));
    uint64_t index = take_varint((cursor[]){purpose});
    if (index >= world->game->areas.count)
        return;
    const instance_area *area = &world->game->areas.items[index];
    throng_id instance = find_instance(world, directory, purpose, area->capacity, arrived->from);
    if (!instance) {
        instance = entities_spawn(world, 0, &world->game->schema->builtin, (throng_place){0})->id;
        entity_attach(directory, ATTACHED_INSTANCE, instance, purpose);
        if (world->game->callbacks.start)
            world->game->callbacks.start(world, area->name, instance);
    }
    throng_group_add(world, instance, arrived->from);
    message_write(&world->entry.messages, ROUTE_SYSTEM, MESSAGE_ADMIT, arrived->from, instance,
                  position);
}

void directory_note_vacant(throng_world *world, throng_entity *group)
{
    if (group->type == &world->game->schema->builtin && !throng_group_size(world, group->id))
        timers_start(group, TIMER_VACANCY, world_ticks_in(world, vacancy_seconds));
}

/* The director then closes its shard, whose entities come here and are destroyed. */
void directory_close_if_vacant(throng_world *world, throng_entity *instance)
{
    if (throng_group_size(world, instance->id))
        return;
    entity_detach(world_owned(world, DIRECTORY_ID), ATTACHED_INSTANCE, instance->id);
    entities_destroy(world, instance);
    world->rebalancing = true;
}

void directory_take(throng_world *world, throng_entity *directory, message *arrived)
{
    if (arrived->kind == MESSAGE_JOIN || arrived->kind == MESSAGE_LEAVE)
        pass_to_avatar(world, arrived);
    else if (arrived->kind == MESSAGE_NAME || arrived->kind == MESSAGE_UNNAME)
        change_listing(world, arrived->kind, arrived->from, take_u64(&arrived->body));
    else if (arrived->kind == MESSAGE_ENTER)
        admit(world, directory, arrived);
}
