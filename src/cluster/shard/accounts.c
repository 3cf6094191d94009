/* How the directory gives each account one avatar.

   An avatar that departs waits in the directory until a cut has put it in the store. Storing it at
   once would double whatever it had traded, if the world then went back to its last cut. A join for
   an account with no avatar in the world goes by way of the keeper, which adds what the store has.
 */
#include "cluster/shard/world.h"

#include "model/entities/family.h"
#include "model/wire/ticket.h"

static void list(throng_entity *directory, const char *account, throng_id avatar)
{
    entity_attach(directory, ATTACHED_LISTING, listing_hash_account(account),
                  cursor_over(&avatar, sizeof avatar));
}

static throng_id make_avatar(throng_world *world, const char *account)
{
    const throng_box *bounds = throng_geometry_bounds(world->game->geometry);
    throng_place middle = {.position =
                               throng_vec3_scale(throng_vec3_add(bounds->min, bounds->max), 0.5F)};
    throng_entity *avatar = entities_spawn(world, 0, world->game->avatar, middle);
    avatar->resting = true; /* So that no tick meets it before its join. */
    entity_set_wide(avatar, HEAD_OWNER, avatar->id);
    entity_attach(avatar, ATTACHED_ACCOUNT, 0, cursor_over(account, strlen(account) + 1));
    uint64_t born_us = world->tick * world->game->tick_us;
    entity_attach(avatar, ATTACHED_BORN, 0, cursor_over(&born_us, sizeof born_us));
    return avatar->id;
}

/* To the keeper; or to this shard, where it comes before all that is routed in this tick. */
static void send_straight(throng_world *world, uint32_t inbox, const message *sent)
{
    world->scratch.count = 0;
    message_write(&world->scratch, sent->route, sent->kind, sent->to, sent->from, sent->body);
    channels_send(&world->channels, inbox, cursor_over(world->scratch.items, world->scratch.count));
}

/* What waits in the directory is newer than what the store gave. It still goes to the store, which
   so learns whose ids those were. One that comes back is handed to this very shard. */
static void provide_avatar(throng_world *world, throng_entity *directory, const char *account,
                           cursor family, message *join)
{
    uint64_t hash = listing_hash_account(account);
    const attachment *waiting = entity_attachment(directory, ATTACHED_UNSTORED, hash);
    family = waiting ? listing_departed_family(waiting) : family;
    if (family.left) {
        join->to = take_u64((cursor[]){family_begin(family).ids});
        send_straight(
            world, HOME_SHARD,
            &(message){
                .route = ROUTE_HANDOFF, .kind = MESSAGE_HANDOFF, .to = HOME_SHARD, .body = family});
        send_straight(world, HOME_SHARD, join);
    } else {
        join->to = make_avatar(world, account);
        events_write_as(world, DIRECTORY_ID, join);
    }
    list(directory, account, join->to);
}

/* Joins and leaves both pass through here, so that they reach the avatar in order. */
static void pass_to_avatar(throng_world *world, throng_entity *directory, const message *arrived)
{
    cursor body = arrived->body;
    cursor stored = {0};
    bool is_current = false;
    if (arrived->kind == MESSAGE_FETCHED) {
        /* Otherwise the store was read before it had all that the directory has since forgotten. */
        is_current = take_u64(&body) >= listing_counter(directory, COUNTER_STORED);
        stored = take_blob(&body);
    }
    join_ticket ticket;
    cursor rest = body;
    take_u32(&rest);
    if (!ticket_read(&rest, &ticket))
        return;
    message passed = {.route = ROUTE_SYSTEM,
                      .kind = arrived->kind == MESSAGE_LEAVE ? MESSAGE_LEAVE : MESSAGE_JOIN,
                      .to = listing_find(directory, listing_hash_account(ticket.account)),
                      .from = DIRECTORY_ID,
                      .body = body};
    if (passed.to || passed.kind == MESSAGE_LEAVE)
        events_write_as(world, DIRECTORY_ID, &passed);
    else if (is_current || ticket.is_new || !world->plan->run)
        provide_avatar(world, directory, ticket.account, stored, &passed);
    else
        send_straight(
            world, KEEPER_ADDRESS,
            &(message){
                .route = ROUTE_DIRECT, .kind = MESSAGE_JOIN, .to = KEEPER_ADDRESS, .body = body});
}

void accounts_take(throng_world *world, throng_entity *directory, const message *arrived)
{
    if (arrived->kind != MESSAGE_DEPARTED) {
        pass_to_avatar(world, directory, arrived);
        return;
    }
    char account[MAX_ACCOUNT_BYTES + 1];
    cursor family = arrived->body;
    take_text(&family, account, sizeof account);
    places_note_stored(world, family);
    entity_detach(directory, ATTACHED_LISTING, listing_hash_account(account));
    outside_hold_for_store(world, directory, listing_hash_account(account), arrived);
}

static void detach_every(throng_entity *entity, attachment_kind kind)
{
    for (attachment_span left; (left = entity_attachments(entity, kind)).count;)
        entity_detach(entity, kind, left.items[left.count - 1].key);
}

/* Writes the family as it is to come back: in no group, and later than any reader remembers it. */
static void write_for_return(throng_entity *avatar, buffer *out)
{
    entity_list family = {0};
    family_list(avatar, &family);
    for (uint32_t index = 0; index < family.count; index++) {
        throng_entity *member = family.items[index];
        places_note_departure(world_of(avatar), member, HOME_SHARD);
        groups_note_destroyed(world_of(avatar), member);
        detach_every(member, ATTACHED_MEMBER);
        detach_every(member, ATTACHED_GROUP);
        member->words[HEAD_HANDOFFS]++;
    }
    avatar->words[HEAD_MIRROR] = 0;
    entity_detach(avatar, ATTACHED_TIMER, TIMER_GRACE);
    entity_attach(avatar, ATTACHED_TIMER, TIMER_RETURN, TIMER_DUE_AT_ONCE);
    family_write(&family, 0, out);
    for (uint32_t index = 0; index < family.count; index++)
        family.items[index]->words[HEAD_HANDOFFS]--;
    free(family.items);
}

void accounts_note_gone(throng_world *world, throng_entity *avatar, bool to_return)
{
    buffer body = {0};
    put_text(&body, (const char *)entity_attachment(avatar, ATTACHED_ACCOUNT, 0)->bytes);
    if (to_return)
        write_for_return(avatar, &body);
    events_write(world, ROUTE_SYSTEM, MESSAGE_DEPARTED, DIRECTORY_ID, avatar->id,
                 cursor_over(body.items, body.count));
    entity_detach(avatar, ATTACHED_ACCOUNT, 0);
    free(body.items);
}
