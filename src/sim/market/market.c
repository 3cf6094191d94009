#include "schema.h"

enum { PEDLARS = 14, SIDE = 160 };

static throng_vec3 anywhere(throng_world *world)
{
    return (throng_vec3){throng_random(world, 0, SIDE), throng_random(world, 0, SIDE), 0};
}

static bool happens(throng_world *world, float chance)
{
    return throng_random(world, 0, 1) < chance;
}

/* The simulator may crash it here. Nothing that a regular sends or sees is at stake. */
static void take_risk(throng_world *world, bool may)
{
    if (may)
        throng_log(world, "a risk");
}

static const void *load(throng_loader *loader)
{
    uint32_t *edition = throng_loader_allocate(loader, sizeof *edition);
    *edition = (uint32_t)throng_loader_setting(loader, "edition", 1);
    return edition;
}

static uint32_t edition_of(const throng_world *world)
{
    return *(const uint32_t *)throng_assets(world);
}

static void equip(throng_world *world, market_pedlar *pedlar)
{
    market_pedlar_set_edition(pedlar, edition_of(world));
    market_pedlar_set_goal(pedlar, anywhere(world));
    throng_set_parent(world, market_purse_spawn(world)->id, pedlar->id);
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    if (area)
        market_stall_spawn(world, (throng_place){{-500, -500, 0}, instance});
    for (int count = 0; !area && count < PEDLARS; count++) {
        market_pedlar *pedlar = market_pedlar_spawn(world, (throng_place){anywhere(world)});
        market_pedlar_set_gold(pedlar, 1000);
        market_pedlar_set_beads(pedlar, 1000);
        equip(world, pedlar);
        if (count == 0)
            throng_set_name(world, pedlar->id, "banker");
    }
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    market_pedlar *pedlar = market_pedlar_edit(world, avatar);
    market_pedlar_set_is_player(pedlar, true);
    market_pedlar_set_is_visitor(pedlar, *name == 'v');
    take_risk(world, *name == 'v');
    equip(world, pedlar);
    throng_teleport(world, avatar, (throng_place){anywhere(world)});
}

static void leave(throng_world *world, throng_id avatar)
{
    take_risk(world, market_pedlar_is_visitor(market_pedlar_see(world, avatar)));
}

static void count_fault_unless(market_pedlar *pedlar, bool right)
{
    market_pedlar_set_faults(pedlar, market_pedlar_faults(pedlar) + !right);
}

static void migrate(throng_world *world, throng_id entity, const throng_former *former)
{
    market_pedlar *pedlar = market_pedlar_edit(world, entity);
    if (!pedlar)
        return;
    count_fault_unless(pedlar, market_pedlar_edition(pedlar) <= throng_former_version(former));
    market_pedlar_set_edition(pedlar, edition_of(world));
}

static void upgraded(throng_world *world, uint32_t from_version)
{
    (void)from_version;
    throng_send(world, 0, throng_find_name(world, "banker"),
                market_upgrade(.edition = edition_of(world)));
}

static void input(throng_world *world, const throng_event *event)
{
    market_pedlar *pedlar = market_pedlar_edit(world, event->to);
    uint32_t number = market_nudge_read(event).number;
    uint32_t last = market_pedlar_last_nudge(pedlar);
    /* A player counts afresh when the world has gone back to a save. */
    count_fault_unless(pedlar, number == last + 1 || (number > last && number % 65536 == 1));
    market_pedlar_set_last_nudge(pedlar, number);
    throng_tell(world, 0, pedlar->id, market_receipt(.number = number));
}

static void returned(throng_world *world, const throng_event *event)
{
    market_pedlar *pedlar = market_pedlar_edit(world, event->to);
    if (event->type == MARKET_GIFT) {
        take_risk(world, market_pedlar_is_visitor(pedlar));
        market_pedlar_set_beads(pedlar,
                                market_pedlar_beads(pedlar) + market_gift_read(event).beads);
        return;
    }
    count_fault_unless(pedlar, event->from != market_pedlar_landmark(pedlar));
    market_pedlar_set_gold(pedlar, market_pedlar_gold(pedlar) + market_pay_read(event).gold);
}

/* Some come back while a visitor is away, so their numbers only rise. */
static void take_gift(throng_world *world, market_pedlar *pedlar, const throng_event *event)
{
    market_gift gift = market_gift_read(event);
    take_risk(world, gift.is_from_visitor && market_pedlar_is_visitor(pedlar));
    count_fault_unless(pedlar, gift.number > market_pedlar_last_gift_get(pedlar, event->from));
    market_pedlar_last_gift_set(pedlar, event->from, gift.number);
    market_pedlar_set_beads(pedlar, market_pedlar_beads(pedlar) + gift.beads);
}

static void give(throng_world *world, market_pedlar *pedlar, throng_id to)
{
    if (!market_pedlar_beads(pedlar))
        return;
    market_pedlar_set_beads(pedlar, market_pedlar_beads(pedlar) - 1);
    market_pedlar_set_gifts(pedlar, market_pedlar_gifts(pedlar) + 1);
    throng_send(world, pedlar->id, to,
                market_gift(.beads = 1, .number = market_pedlar_gifts(pedlar),
                            .is_from_visitor = market_pedlar_is_visitor(pedlar)));
}

static void event(throng_world *world, const throng_event *event)
{
    market_stall *stall = market_stall_edit(world, event->to);
    if (event->type == MARKET_CLOSE) {
        take_risk(world, true);
        throng_send(world, 0, market_stall_keeper(stall),
                    market_pay(.gold = market_stall_gold(stall)));
        throng_destroy(world, stall->id);
        return;
    }
    if (event->type == MARKET_GIFT) {
        take_gift(world, market_pedlar_edit(world, event->to), event);
        return;
    }
    if (event->type == MARKET_UPGRADE) {
        market_pedlar *banker = market_pedlar_edit(world, event->to);
        count_fault_unless(banker,
                           market_upgrade_read(event).edition != market_pedlar_upgrades(banker));
        market_pedlar_set_upgrades(banker, market_upgrade_read(event).edition);
        return;
    }
    market_pay pay = market_pay_read(event);
    if (stall) {
        market_stall_set_gold(stall, market_stall_gold(stall) + pay.gold);
        return;
    }
    market_pedlar *pedlar = market_pedlar_edit(world, event->to);
    market_purse *purse = market_purse_edit(world, throng_child(world, pedlar->id, 0));
    count_fault_unless(pedlar, purse);
    if (purse)
        market_purse_set_gold(purse, market_purse_gold(purse) + pay.gold % 2);
    market_pedlar_set_gold(pedlar, market_pedlar_gold(pedlar) + pay.gold - pay.gold % 2);
    if (event->from) {
        count_fault_unless(pedlar,
                           pay.number == market_pedlar_paid_by_get(pedlar, event->from) + 1);
        market_pedlar_paid_by_set(pedlar, event->from, pay.number);
    }
}

/* Someone near, who may be a shadow, or else the banker, who may be anywhere. */
static void pay_someone(throng_world *world, market_pedlar *pedlar)
{
    throng_id near[4];
    uint32_t count =
        throng_query_radius(world, throng_where(world, pedlar->id), 25, THRONG_ANY_TYPE, near, 4);
    uint32_t pick = throng_random_below(world, count + 1);
    throng_id payee = pick < count ? near[pick] : throng_find_name(world, "banker");
    const market_pedlar *other = market_pedlar_see(world, payee);
    if (market_pedlar_is_visitor(pedlar) || (other && !market_pedlar_age(other)) ||
        (other && market_pedlar_is_visitor(other))) {
        if (other || pick == count)
            give(world, pedlar, payee);
        return;
    }
    uint32_t gold = 1 + throng_random_below(world, 5);
    uint32_t number = market_pedlar_paid_get(pedlar, payee) + 1;
    if (!payee || gold > market_pedlar_gold(pedlar) ||
        (!market_stall_see(world, payee) && !market_pedlar_paid_set(pedlar, payee, number)))
        return;
    market_pedlar_set_gold(pedlar, market_pedlar_gold(pedlar) - gold);
    throng_send(world, pedlar->id, payee, market_pay(.gold = gold, .number = number));
}

static void open_stall(throng_world *world, const market_pedlar *keeper)
{
    market_stall *stall = market_stall_spawn(world, (throng_place){anywhere(world)});
    market_stall_set_keeper(stall, keeper->id);
    throng_timer_start(world, stall->id, "close", throng_random(world, 0, 1), 0, market_close());
}

/* No directory shard has heard of it, unless its zone has changed since. */
static void greet_landmark(throng_world *world, market_pedlar *pedlar)
{
    throng_place here = throng_where(world, pedlar->id);
    if (market_pedlar_landmark(pedlar))
        throng_send(world, pedlar->id, market_pedlar_landmark(pedlar), market_pay(.gold = 0));
    else if (!here.instance)
        market_pedlar_set_landmark(pedlar, market_stall_spawn(world, here)->id);
}

static void roam(throng_world *world, market_pedlar *pedlar)
{
    throng_place here = throng_where(world, pedlar->id);
    throng_vec3 goal = market_pedlar_goal(pedlar);
    if (throng_vec3_distance(here.position, goal) < 2)
        market_pedlar_set_goal(pedlar, anywhere(world));
    throng_move(world, pedlar->id,
                throng_vec3_polar(throng_vec3_bearing(here.position, goal), 1.5F));
    if (happens(world, here.instance ? 0.03F : 0.003F))
        throng_teleport(world, pedlar->id, (throng_place){anywhere(world)});
    else if (market_pedlar_is_player(pedlar) && happens(world, 0.002F))
        throng_enter(world, pedlar->id, "vault", 0, anywhere(world));
}

static void tick(throng_world *world)
{
    MARKET_EACH_PEDLAR (world, pedlar) {
        /* Until its join has run, nobody knows whether it is a visitor. */
        if (!throng_child(world, pedlar->id, 0))
            continue;
        market_pedlar_set_age(pedlar, market_pedlar_age(pedlar) + 1);
        count_fault_unless(pedlar, throng_find_name(world, "banker"));
        count_fault_unless(pedlar, market_pedlar_edition(pedlar) >= edition_of(world));
        if (happens(world, 0.3F))
            pay_someone(world, pedlar);
        if (!market_pedlar_is_visitor(pedlar) && happens(world, 0.02F))
            open_stall(world, pedlar);
        if (!market_pedlar_is_visitor(pedlar) && happens(world, 0.05F))
            greet_landmark(world, pedlar);
        roam(world, pedlar);
    }
    MARKET_EACH_STALL(world, stall)
    {
        if (!market_stall_keeper(stall))
            continue;
        market_stall_set_ticks(stall, market_stall_ticks(stall) + 1);
        take_risk(world, market_stall_ticks(stall) == 3);
    }
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = MARKET_SCHEMA_HASH,
    .start = start,
    .join = join,
    .leave = leave,
    .input = input,
    .event = event,
    .returned = returned,
    .tick = tick,
    .load = load,
    .migrate = migrate,
    .upgraded = upgraded,
};
