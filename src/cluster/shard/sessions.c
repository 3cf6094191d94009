/* An avatar's tie to its player: which connection speaks for it, how many inputs it has applied,
   and which events the player has yet to get. All of that is in the avatar, and moves with it. */
#include "cluster/shard/world.h"

#include "model/entities/family.h"
#include "model/game/territory.h"
#include "model/wire/packet.h"
#include "model/wire/ticket.h"

enum { MOST_MAIL = 1024, MOST_MAIL_BYTES = 1 << 20, ROLL_CALL_SECONDS = 2 };

/* Whatever is in `scratch`. */
static void send_to_mirror(throng_world *world, uint32_t mirror)
{
    if (mirror & MIRROR_ADDRESS_BIT)
        channels_send(&world->channels, mirror,
                      cursor_over(world->scratch.items, world->scratch.count));
}

static void mark_away(throng_world *world, throng_entity *avatar)
{
    if (!avatar->words[HEAD_MIRROR])
        return;
    entity_set_word(avatar, HEAD_MIRROR, 0);
    timers_start(avatar, TIMER_GRACE, world_ticks_in(world, world->game->grace_seconds));
}

static void refuse(throng_world *world, uint32_t mirror, uint64_t session, cursor why)
{
    world->scratch.count = 0;
    message_write_refusal(&world->scratch, mirror, session, why);
    send_to_mirror(world, mirror);
}

static void disconnect(throng_world *world, throng_entity *avatar, cursor why)
{
    refuse(world, avatar->words[HEAD_MIRROR], entity_wide(avatar, HEAD_SESSION), why);
    mark_away(world, avatar);
}

void sessions_disconnect(throng_world *world, throng_entity *avatar, const char *why)
{
    disconnect(world, avatar, cursor_over(why, strlen(why)));
}

static void refuse_held(throng_world *world, throng_entity *avatar, uint32_t mirror,
                        uint64_t session)
{
    const char *why = faults_explain(avatar);
    refuse(world, mirror, session, cursor_over(why, strlen(why)));
    /* No tick may meet one that `join` has not. */
    if (!avatar->is_quarantined && !entity_wide(avatar, HEAD_SESSION))
        entities_destroy(world, avatar);
}

/* Takes up again what the avatar's departure ended. This runs on its desk's shard. */
static void settle_back_in(throng_world *world, throng_entity *avatar)
{
    entity_skip_mail_numbers(avatar, world->plan->first_id_block);
    throng_group_add(world, instance_group(entity_wide(avatar, HEAD_INSTANCE)), avatar->id);
    entity_list family = {0};
    family_list(avatar, &family);
    for (uint32_t index = 0; index < family.count; index++) {
        directory_list_name_again(world, family.items[index]);
        scope_ask_again(world, family.items[index]);
    }
    free(family.items);
}

static void attach(throng_world *world, throng_entity *avatar, uint32_t mirror,
                   const join_ticket *ticket)
{
    uint64_t current = entity_wide(avatar, HEAD_SESSION);
    *ARRAY_PUSH(world->joined) =
        (joined_player){.avatar = avatar->id, .session = ticket->session, .mirror = mirror};
    /* One that comes from the store has no connection to defend, and its session may be of another
       run. */
    bool is_back = entity_detach(avatar, ATTACHED_TIMER, TIMER_RETURN);
    if (ticket->session < current && !is_back)
        return;
    entity_set_wide(avatar, HEAD_SESSION, ticket->session);
    entity_set_word(avatar, HEAD_MIRROR, mirror);
    entity_detach(avatar, ATTACHED_TIMER, TIMER_GRACE);
    if (is_back)
        settle_back_in(world, avatar);
    const throng_game *game = &world->game->callbacks;
    void (*greet)(throng_world *, throng_id, const char *) = is_back ? game->rejoin : game->join;
    if ((is_back || !current) && greet)
        greet(world, avatar->id, ticket->name);
}

static void take_join(throng_world *world, throng_entity *avatar, cursor body)
{
    join_ticket ticket;
    uint32_t mirror = take_u32(&body);
    if (!ticket_read(&body, &ticket) || avatar->type == &world->game->schema->builtin)
        return;
    if (!calls_begin(world, CALL_JOIN, avatar, (call_details){0})) {
        refuse_held(world, avatar, mirror, ticket.session);
        return;
    }
    attach(world, avatar, mirror, &ticket);
    calls_end(world);
}

static void take_input(throng_world *world, throng_entity *avatar, cursor body)
{
    uint64_t session = take_u64(&body);
    uint32_t number = take_u32(&body);
    if (session != entity_wide(avatar, HEAD_SESSION) ||
        number != avatar->words[HEAD_LAST_INPUT] + 1)
        return;
    entity_set_word(avatar, HEAD_LAST_INPUT, number);
    events_call(world, CALL_INPUT, avatar, (call_details){.from = avatar->id, .payload = body});
}

static bool has_room_for_mail(const throng_entity *avatar)
{
    attachment_span mail = entity_attachments(avatar, ATTACHED_MAIL);
    size_t bytes = 0;
    for (uint32_t index = 0; index < mail.count; index++)
        bytes += mail.items[index].size;
    return mail.count < MOST_MAIL && bytes < MOST_MAIL_BYTES;
}

static void take_mail(throng_world *world, throng_entity *avatar, const message *arrived)
{
    if (!entity_attachment(avatar, ATTACHED_ACCOUNT, 0) || !has_room_for_mail(avatar)) {
        events_return(world, arrived);
        return;
    }
    uint32_t number = avatar->words[HEAD_MAIL_COUNT] + 1;
    entity_set_word(avatar, HEAD_MAIL_COUNT, number);
    /* Numbers wrap, and keys must keep their order. */
    attachment_span mail = entity_attachments(avatar, ATTACHED_MAIL);
    uint64_t newest = mail.count ? mail.items[mail.count - 1].key : number;
    entity_attach(avatar, ATTACHED_MAIL, newest + (number - (uint32_t)newest), arrived->body);
}

static void drop_read_mail(throng_entity *avatar, uint32_t last)
{
    attachment_span mail = entity_attachments(avatar, ATTACHED_MAIL);
    while (mail.count && !is_after((uint32_t)mail.items->key, last)) {
        entity_detach(avatar, ATTACHED_MAIL, mail.items->key);
        mail = entity_attachments(avatar, ATTACHED_MAIL);
    }
}

static void take_steps_ahead(throng_entity *avatar, cursor body)
{
    if (take_u64(&body) == entity_wide(avatar, HEAD_SESSION))
        entity_attach(avatar, ATTACHED_STEPS_AHEAD, 0, take_span(&body, sizeof(uint64_t)));
}

static void take_leave(throng_world *world, throng_entity *avatar, cursor body)
{
    join_ticket ticket;
    uint32_t mirror = take_u32(&body);
    if (mirror && ticket_read(&body, &ticket) &&
        ticket.session == entity_wide(avatar, HEAD_SESSION))
        mark_away(world, avatar);
}

static void take_kick(throng_world *world, throng_entity *avatar, cursor why)
{
    disconnect(world, avatar, why);
    sessions_end(world, avatar, true);
}

void sessions_take(throng_world *world, throng_entity *avatar, message *arrived)
{
    if (arrived->kind == MESSAGE_INPUT)
        take_input(world, avatar, arrived->body);
    else if (arrived->kind == MESSAGE_STEPS_AHEAD)
        take_steps_ahead(avatar, arrived->body);
    else if (arrived->kind == MESSAGE_TELL)
        take_mail(world, avatar, arrived);
    else if (arrived->kind == MESSAGE_MAIL_READ)
        drop_read_mail(avatar, take_u32(&arrived->body));
    else if (arrived->kind == MESSAGE_JOIN)
        take_join(world, avatar, arrived->body);
    else if (arrived->kind == MESSAGE_KICK)
        take_kick(world, avatar, arrived->body);
    else if (arrived->kind == MESSAGE_LEAVE)
        take_leave(world, avatar, arrived->body);
}

void sessions_end(throng_world *world, throng_entity *avatar, bool calls_game)
{
    if (calls_game && !calls_begin(world, CALL_LEAVE, avatar, (call_details){0})) {
        timers_start(avatar, TIMER_GRACE, 1);
        return;
    }
    if (calls_game && world->game->callbacks.leave)
        world->game->callbacks.leave(world, avatar->id);
    if (calls_game)
        calls_end(world);
    if (!throng_account(world, avatar->id))
        return;
    accounts_note_gone(world, avatar, world->plan->run != 0);
    entities_destroy(world, avatar);
}

void sessions_check_mirrors(throng_world *world)
{
    uint64_t second = world->tick / world_ticks_in(world, 1);
    const entity_list *avatars = &world->censuses[world->game->avatar->index].members;
    for (uint32_t index = 0; index < avatars->count; index++) {
        throng_entity *avatar = avatars->items[index];
        if (avatar->standing != ENTITY_OWNED)
            continue;
        if (!layout_find_mirror(world->plan, avatar->words[HEAD_MIRROR]))
            mark_away(world, avatar);
        /* A leave may be lost. The mirror answers this with another if it has no such player. */
        else if ((avatar->id + second) % ROLL_CALL_SECONDS == 0)
            *ARRAY_PUSH(world->joined) =
                (joined_player){.avatar = avatar->id,
                                .session = entity_wide(avatar, HEAD_SESSION),
                                .mirror = avatar->words[HEAD_MIRROR]};
    }
}

static uint32_t owner_of(const throng_world *world, const throng_entity *entity)
{
    return entity->standing == ENTITY_OWNED ? world->self.id : entity->source;
}

void sessions_announce(throng_world *world)
{
    buffer *out = &world->scratch;
    for (uint32_t index = 0; index < world->joined.count; index++) {
        const joined_player *joined = &world->joined.items[index];
        const throng_entity *avatar = table_find(&world->table, joined->avatar);
        out->count = 0;
        uint32_t start =
            message_begin(out, ROUTE_DIRECT, MESSAGE_LOCATED, joined->mirror, joined->avatar);
        put_u64(out, joined->session);
        put_u32(out, avatar ? owner_of(world, avatar) : 0);
        if (avatar)
            put_u64(out,
                    territory_spot(world->plan, &world->game->areas,
                                   entity_wide(avatar, HEAD_INSTANCE), entity_position(avatar)));
        message_end(out, start);
        send_to_mirror(world, joined->mirror);
    }
    world->joined.count = 0;
}

const char *throng_account(const throng_world *world, throng_id avatar)
{
    const throng_entity *entity = table_find(&world->table, avatar);
    const attachment *account = entity ? entity_attachment(entity, ATTACHED_ACCOUNT, 0) : NULL;
    return account ? (const char *)account->bytes : NULL;
}

bool throng_is_connected(const throng_world *world, throng_id avatar)
{
    const throng_entity *entity = table_find(&world->table, avatar);
    return entity && entity->words[HEAD_MIRROR];
}
