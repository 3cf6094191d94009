/* What a shard does with whatever has crashed the game, as the layout's restraints direct.

   A message is returned, or else kept in the store. A timer or an entity is held where it is, so it
   is saved and moves as any other. Each is recorded by way of a cut, and so exactly once. */
#include "cluster/shard/world.h"

#include "model/entities/family.h"

enum { SENDER_US = 60000000 };
/* The origin of what is held because the schema cannot hold its values. No restraint has it. */
enum { UNFIT_ORIGIN = 2 };

static uint64_t world_us(const throng_world *world)
{
    return world->tick * world->game->tick_us;
}

static fault_hold read_hold(const attachment *held)
{
    fault_hold hold;
    take_bytes((cursor[]){attachment_bytes(held)}, &hold, sizeof hold);
    return hold;
}

static void send_to_store(throng_world *world, const game_fault *fault)
{
    put_u64(&world->sent, 0);
    uint32_t start = message_begin(&world->sent, ROUTE_SYSTEM, MESSAGE_FAULT, DIRECTORY_ID, 0);
    fault_write(fault, &world->sent);
    message_end(&world->sent, start);
}

static void record(throng_world *world, const call_details *details, fault_hold hold,
                   fault_state state, bool is_in_world)
{
    game_fault fault = {.call = details->call,
                        .id = hold.fault,
                        .origin = hold.origin,
                        .sequence = details->sequence,
                        .from = details->from,
                        .shard = world->self.id,
                        .build = world->game->build,
                        .state = state,
                        .is_returned = details->is_returned,
                        .is_in_world = is_in_world,
                        .payload = details->payload};
    static const char unfit[] = "it holds a value that the schema of this release cannot";
    if (hold.origin == UNFIT_ORIGIN)
        fault.report = cursor_over(unfit, strlen(unfit));
    const char *account =
        details->erased ? details->erased : throng_account(world, details->call.entity);
    g_strlcpy(fault.account, account ? account : "", sizeof fault.account);
    send_to_store(world, &fault);
}

/* It names no build, since none can mend it. */
void faults_keep_row(throng_world *world, throng_id desk, const char *account, cursor insert)
{
    static const char why[] = "its table refused this row, and its entity no longer exists";
    game_fault fault = {.call = {.entity = desk, .kind = CALL_DELIVERY},
                        .id = random_mix(throng_new_id(world)) | 1,
                        .shard = world->self.id,
                        .state = FAULT_KEPT,
                        .report = cursor_over(why, strlen(why)),
                        .payload = insert};
    g_strlcpy(fault.account, account, sizeof fault.account);
    send_to_store(world, &fault);
}

static bool is_same_call(const game_call *first, const game_call *second)
{
    return first->kind == second->kind && first->entity == second->entity &&
           first->cause == second->cause;
}

/* What does not fit is tried again under any later schema too. */
static uint64_t build_for(const throng_world *world, uint64_t origin)
{
    uint64_t generation = origin == UNFIT_ORIGIN ? world->game->schema->generation : 0;
    return generation << 32 | world->game->build;
}

/* The call that crashed has the fault's own id. Whatever is held for its sake gets another. */
static fault_hold hold_for(const throng_world *world, uint64_t origin, const game_call *call)
{
    const fault_restraint *restraint = layout_find_restraint(world->plan, origin);
    uint64_t other = random_mix(random_mix(origin + world->plan->nonce) + call->entity);
    bool is_own = restraint && is_same_call(&restraint->call, call);
    return (fault_hold){.fault = is_own ? origin : random_mix(other + call->cause) | 1,
                        .origin = origin,
                        .build = build_for(world, origin)};
}

/* Quarantine ----------------------------------------------------------------------------------- */

const char *faults_explain(const throng_entity *avatar)
{
    return avatar->is_quarantined
               ? "your character has met a fault in the game, and is kept safe until that is mended"
               : "this part of the world is suspended, after a fault in the game; try again later";
}

bool faults_hold(const throng_world *world, const throng_entity *entity)
{
    return entity->is_quarantined ||
           (world->suspension && entity->type != &world->game->schema->builtin);
}

/* With its whole family, since the game may count on any one of them to find the others. */
static void quarantine(throng_world *world, throng_entity *entity, const fault_restraint *restraint)
{
    if (!entity || entity->is_quarantined ||
        (entity->type == &world->game->schema->builtin && restraint->fault != UNFIT_ORIGIN))
        return;
    call_details details = {
        .call = {.entity = entity->id, .kind = CALL_TICK, .type = entity->type->index}};
    if (!(restraint->measures & MEASURE_SET_ASIDE) && restraint->call.entity == entity->id)
        details.call = restraint->call;
    fault_hold hold = hold_for(world, restraint->fault, &details.call);
    entity_list family = {0};
    family_list(table_root(entity), &family);
    for (uint32_t index = 0; index < family.count; index++)
        entity_attach(family.items[index], ATTACHED_HELD, 0, cursor_over(&hold, sizeof hold));
    sessions_disconnect(world, table_root(entity), faults_explain(entity));
    record(world, &details, hold, FAULT_KEPT, true);
    free(family.items);
}

void faults_keep_unfit(throng_world *world, throng_entity *entity)
{
    const game_call call = {.entity = entity->id,
                            .cause = world->tick,
                            .kind = CALL_MIGRATE,
                            .type = entity->type->index};
    quarantine(world, entity, &(fault_restraint){.call = call, .fault = UNFIT_ORIGIN});
}

static void end_quarantine(throng_world *world, throng_entity *root, fault_state state)
{
    entity_list family = {0};
    family_list(root, &family);
    for (uint32_t index = 0; index < family.count; index++) {
        entity_detach(family.items[index], ATTACHED_HELD, 0);
        timers_adopt(family.items[index]);
    }
    free(family.items);
    /* One whose first join crashed has nothing to keep, and the next join makes another. */
    bool is_ungreeted = throng_account(world, root->id) && !entity_wide(root, HEAD_SESSION);
    if (state == FAULT_DISCARDED || is_ungreeted)
        entities_destroy(world, root);
}

/* Restraints ----------------------------------------------------------------------------------- */

static bool is_silenced(const fault_restraint *restraint, const throng_entity *avatar)
{
    return entity_wide(avatar, HEAD_SESSION) <= session_after(0, restraint->since_us, 0);
}

static bool is_recent(const throng_world *world, const fault_restraint *restraint)
{
    return world_us(world) < restraint->since_us + SENDER_US;
}

static void restrain_sender(throng_world *world, const fault_restraint *restraint)
{
    const game_call *call = &restraint->call;
    throng_entity *avatar = world_owned(world, call->sender);
    if (avatar && is_silenced(restraint, avatar))
        sessions_disconnect(world, avatar, "something that you did has met a fault in the game");
    if (call->kind != CALL_TICK || call->type >= world->game->schema->types.count ||
        !is_recent(world, restraint))
        return;
    const entity_list *alike = &world->censuses[call->type].members;
    for (uint32_t index = 0; index < alike->count; index++) {
        throng_entity *entity = alike->items[index];
        if (entity->standing == ENTITY_OWNED && !entity->spawned &&
            entity_wide(entity, HEAD_OWNER) == call->sender)
            quarantine(world, entity, restraint);
    }
}

static void note_suspension(throng_world *world)
{
    const fault_restraint *found =
        layout_find_suspension(world->plan, world->self.id, world->game->build);
    if (world->suspension && !found)
        timers_adopt_all(world);
    world->suspension = found ? found->fault : 0;
    const entity_list *avatars = &world->censuses[world->game->avatar->index].members;
    for (uint32_t index = 0; found && index < avatars->count; index++) {
        if (avatars->items[index]->standing == ENTITY_OWNED)
            sessions_disconnect(world, avatars->items[index],
                                faults_explain(avatars->items[index]));
    }
}

void faults_obey(throng_world *world)
{
    note_suspension(world);
    for (uint32_t index = 0; index < world->plan->restraints.count; index++) {
        const fault_restraint *restraint = &world->plan->restraints.items[index];
        if (restraint->build != world->game->build)
            continue;
        if (restraint->measures & MEASURE_QUARANTINE)
            quarantine(world, world_owned(world, restraint->call.entity), restraint);
        if (restraint->measures & MEASURE_QUARANTINE_SENDER)
            quarantine(world, world_owned(world, restraint->call.sender), restraint);
        if (restraint->measures & MEASURE_SENDER)
            restrain_sender(world, restraint);
    }
}

static bool forbids(const throng_world *world, const fault_restraint *restraint,
                    const call_details *details)
{
    const game_call *call = &details->call;
    uint32_t measures = restraint->measures;
    bool is_alike = restraint->call.kind == call->kind && restraint->call.type == call->type;
    if (measures & MEASURE_SET_ASIDE && is_same_call(&restraint->call, call))
        return true;
    if (measures & MEASURE_SENDER && restraint->call.sender == call->sender) {
        bool is_session =
            call->kind == CALL_JOIN || call->kind == CALL_LEAVE || call->kind == CALL_MIGRATE;
        if (call->kind == CALL_INPUT ? is_silenced(restraint, details->entity)
                                     : is_alike && !is_session && is_recent(world, restraint))
            return true;
    }
    return is_alike &&
           (measures & MEASURE_TYPE || (measures & MEASURE_NEWCOMERS &&
                                        !calls_is_established(details->entity, world_us(world))));
}

/* The fault that stands in a call's way, or 0. */
static uint64_t find_origin(throng_world *world, throng_entity *entity, const call_details *details)
{
    for (uint32_t index = 0; index < world->plan->restraints.count; index++) {
        const fault_restraint *restraint = &world->plan->restraints.items[index];
        if (restraint->build != world->game->build)
            continue;
        /* It may have come here since the tick began. */
        if (restraint->measures & MEASURE_QUARANTINE &&
            restraint->call.entity == details->call.entity)
            quarantine(world, entity, restraint);
        if (forbids(world, restraint, details))
            return restraint->fault;
    }
    const attachment *held = entity_attachment(entity, ATTACHED_HELD, 0);
    if (held)
        return read_hold(held).fault;
    return details->is_unfit ? UNFIT_ORIGIN : world->suspension;
}

bool faults_intercept(throng_world *world, throng_entity *entity, const call_details *details)
{
    uint64_t origin = find_origin(world, entity, details);
    if (!origin)
        return false;
    call_kind kind = details->call.kind;
    fault_hold hold = hold_for(world, origin, &details->call);
    fault_state state = FAULT_KEPT;
    if (kind == CALL_JOIN || kind == CALL_LEAVE || kind == CALL_MIGRATE ||
        (kind == CALL_TIMER && faults_hold(world, entity)))
        return true;
    if (kind == CALL_TIMER) {
        entity_attach(entity, ATTACHED_HELD, details->call.cause, cursor_over(&hold, sizeof hold));
    } else if (kind == CALL_INPUT || kind == CALL_ENTER ||
               (details->call.entity == DIRECTORY_ID && !details->erased)) {
        state = FAULT_DROPPED;
    } else if (kind == CALL_EVENT && details->from && world->game->callbacks.returned) {
        message refused = *world->arrived;
        refused.kind = MESSAGE_REFUSED;
        events_return(world, &refused);
        state = FAULT_RETURNED;
    }
    if (state == FAULT_KEPT || hold.fault == origin)
        record(world, details, hold, state, kind == CALL_TIMER);
    return true;
}

/* Letting go ----------------------------------------------------------------------------------- */

static void record_end(throng_world *world, throng_id entity, fault_hold hold, fault_state state)
{
    record(world, &(call_details){.call.entity = entity}, hold, state, true);
}

static void let_go(throng_world *world, throng_entity *entity, const attachment *held,
                   fault_state state)
{
    uint64_t key = held->key;
    record_end(world, entity->id, read_hold(held), state);
    if (!key) {
        end_quarantine(world, table_root(entity), state);
        return;
    }
    entity_detach(entity, ATTACHED_HELD, key);
    if (state == FAULT_DISCARDED)
        timers_remove(entity, key);
    timers_adopt(entity);
}

static const attachment *find_untried(const throng_entity *entity)
{
    attachment_span holds = entity_attachments(entity, ATTACHED_HELD);
    for (uint32_t index = 0; index < holds.count; index++) {
        fault_hold hold = read_hold(&holds.items[index]);
        if (hold.build != build_for(world_of(entity), hold.origin))
            return &holds.items[index];
    }
    return NULL;
}

bool faults_may_retry(const throng_entity *entity)
{
    return find_untried(entity);
}

void faults_retry(throng_world *world, throng_entity *entity)
{
    for (const attachment *held; entity->standing == ENTITY_OWNED && (held = find_untried(entity));)
        let_go(world, entity, held, FAULT_RETRIED);
}

/* The keeper repeats it until the record of its end is in the store. */
void faults_take_verdict(throng_world *world, throng_entity *entity, cursor body)
{
    uint64_t fault = take_u64(&body);
    fault_state state = take_u8(&body) == FAULT_DISCARDED ? FAULT_DISCARDED : FAULT_RETRIED;
    attachment_span holds = entity_attachments(entity, ATTACHED_HELD);
    for (uint32_t index = 0; index < holds.count; index++) {
        fault_hold hold = read_hold(&holds.items[index]);
        if (hold.fault != fault)
            continue;
        const fault_restraint *restraint = layout_find_restraint(world->plan, hold.origin);
        if (!restraint || restraint->build != world->game->build)
            let_go(world, entity, &holds.items[index], state);
        return;
    }
    record_end(world, entity->id, (fault_hold){.fault = fault}, state);
}
