/* How a desk gives each account one avatar.

   An avatar that departs is held there until a cut has put it in the store. A join for an account
   with no avatar in the world goes by way of a porter, which adds what the store has. */
#include "cluster/shard/world.h"

#include "model/entities/family.h"
#include "model/wire/ticket.h"

static void list(throng_world *world, const char *account, uint64_t hash, throng_id avatar)
{
    world->scratch.count = 0;
    desk_write_account(avatar, account, &world->scratch);
    records_put(&world->records, RECORD_ACCOUNT, hash,
                cursor_over(world->scratch.items, world->scratch.count));
    directory_announce(world, MESSAGE_NAME, avatar, hash);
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

/* It comes in the next tick, before all that is routed in this one. */
static void send_here(throng_world *world, const message *sent)
{
    world->scratch.count = 0;
    message_write(&world->scratch, sent->route, sent->kind, sent->to, sent->from, sent->body);
    channels_send(&world->channels, world->self.id,
                  cursor_over(world->scratch.items, world->scratch.count));
}

/* A join that has reached its desk. */
typedef struct desk_join {
    join_ticket ticket;
    uint64_t hash;
    cursor family;
    message passed; /* As the avatar is to get it. */
} desk_join;

/* Until events can find the avatar here. No save needs this. */
static void wait_a_tick(throng_world *world, const desk_join *join)
{
    buffer body = {0};
    put_blob(&body, join->family.at, join->family.left);
    put_bytes(&body, join->passed.body.at, join->passed.body.left);
    send_here(world, &(message){.route = ROUTE_INPUT,
                                .kind = MESSAGE_RETURN,
                                .to = join->passed.from,
                                .body = cursor_over(body.items, body.count)});
    free(body.items);
}

/* It is handed to this very shard. */
static void bring_back(throng_world *world, desk_join *join)
{
    join->passed.to = take_u64((cursor[]){family_begin(join->family).ids});
    send_here(world, &(message){.route = ROUTE_HANDOFF,
                                .kind = MESSAGE_HANDOFF,
                                .to = world->self.id,
                                .body = join->family});
    send_here(world, &join->passed);
    list(world, join->ticket.account, join->hash, join->passed.to);
}

/* What the desk holds is newer than what the store gave. It still goes to the store, which so
   learns whose ids those were. */
static void provide_avatar(throng_world *world, desk_join *join)
{
    desk_find_departed(&world->records, join->hash, &join->family);
    if (join->family.left) {
        places_note_return(world, join->family);
        if (world->plan->directories)
            wait_a_tick(world, join);
        else
            bring_back(world, join);
        return;
    }
    join->passed.to = make_avatar(world, join->ticket.account);
    events_write_as(world, join->passed.from, &join->passed);
    list(world, join->ticket.account, join->hash, join->passed.to);
}

/* Joins and leaves both pass through here, so that they reach the avatar in order. */
static void pass_to_avatar(throng_world *world, throng_id desk, const message *arrived)
{
    cursor body = arrived->body;
    bool is_current = arrived->kind == MESSAGE_FETCHED && desks_trust(world, take_u64(&body));
    desk_join join = {0};
    if (arrived->kind == MESSAGE_FETCHED || arrived->kind == MESSAGE_RETURN)
        join.family = take_blob(&body);
    cursor rest = body;
    take_u32(&rest);
    if (!ticket_read(&rest, &join.ticket))
        return;
    join.hash = listing_hash_account(join.ticket.account);
    join.passed = (message){.route = ROUTE_SYSTEM,
                            .kind = arrived->kind == MESSAGE_LEAVE ? MESSAGE_LEAVE : MESSAGE_JOIN,
                            .to = desk_find_avatar(&world->records, join.hash),
                            .from = desk,
                            .body = body};
    if (join.passed.to || join.passed.kind == MESSAGE_LEAVE)
        events_write_as(world, desk, &join.passed);
    else if (arrived->kind == MESSAGE_RETURN && places_are_known(world, join.family))
        bring_back(world, &join);
    else if (arrived->kind == MESSAGE_RETURN)
        wait_a_tick(world, &join);
    else if (is_current || join.ticket.is_new || !world->plan->run)
        provide_avatar(world, &join);
    else
        desks_ask_porter(world, desk, MESSAGE_JOIN, body);
}

static void take_departure(throng_world *world, const message *arrived)
{
    char account[MAX_ACCOUNT_BYTES + 1];
    cursor family = arrived->body;
    take_text(&family, account, sizeof account);
    uint64_t hash = listing_hash_account(account);
    places_note_stored(world, family);
    records_erase(&world->records, RECORD_ACCOUNT, hash);
    directory_announce(world, MESSAGE_UNNAME, arrived->from, hash);
    desks_hold(world, hash, arrived);
}

void accounts_take(throng_world *world, throng_id desk, const message *arrived)
{
    if (arrived->kind == MESSAGE_DEPARTED)
        take_departure(world, arrived);
    else if (arrived->route != ROUTE_RETURNED || arrived->kind == MESSAGE_JOIN)
        pass_to_avatar(world, desk, arrived);
}

static void empty_copies(throng_entity *reader)
{
    attachment_span copies = entity_attachments(reader, ATTACHED_COPY);
    for (uint32_t index = 0; index < copies.count; index++)
        entity_attach(reader, ATTACHED_COPY, copies.items[index].key, (cursor){0});
}

/* Writes the family as it is to come back: in no group, and later than any reader remembers it. */
static void write_for_return(throng_entity *avatar, uint32_t shard, buffer *out)
{
    entity_list family = {0};
    family_list(avatar, &family);
    for (uint32_t index = 0; index < family.count; index++) {
        throng_entity *member = family.items[index];
        places_note_departure(world_of(avatar), member, shard);
        groups_note_destroyed(world_of(avatar), member);
        entity_detach_every(member, ATTACHED_MEMBER);
        entity_detach_every(member, ATTACHED_GROUP);
        empty_copies(member);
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
    const char *account = (const char *)entity_attachment(avatar, ATTACHED_ACCOUNT, 0)->bytes;
    throng_id desk = listing_desk_of(account);
    buffer body = {0};
    put_text(&body, account);
    if (to_return)
        write_for_return(avatar, layout_directory_of(world->plan, desk), &body);
    events_write(world, ROUTE_SYSTEM, MESSAGE_DEPARTED, desk, avatar->id,
                 cursor_over(body.items, body.count));
    entity_detach(avatar, ATTACHED_ACCOUNT, 0);
    free(body.items);
}
