/* A world whose gold comes only from gifts and answers, and goes only by withdrawals, so that a
   test can count it. Customers roam through every zone, and pay whoever is near. */
#include "schema.h"

#include <string.h>

typedef struct settings {
    uint32_t statues;
    bool restless;
    bool refunds; /* What is not paid comes back to the payer or their wallet too. */
} settings;

static const void *load(throng_loader *loader)
{
    settings *given = throng_loader_allocate(loader, sizeof *given);
    given->statues = (uint32_t)throng_loader_setting(loader, "statues", 0);
    given->restless = throng_loader_setting(loader, "restless", 0) != 0;
    given->refunds = throng_loader_setting(loader, "refunds", 0) != 0;
    return given;
}

static throng_place anywhere(throng_world *world)
{
    return (throng_place){{throng_random(world, 0, 120), throng_random(world, 0, 120), 0}};
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)instance;
    if (area)
        return;
    throng_set_name(world, bank_teller_spawn(world)->id, "teller");
    const settings *given = throng_assets(world);
    for (uint32_t count = 0; count < given->statues; count++)
        bank_statue_spawn(world, anywhere(world));
}

static void rejoin(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    bank_customer *customer = bank_customer_edit(world, avatar);
    bank_customer_set_visits(customer, bank_customer_visits(customer) + 1);
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    rejoin(world, avatar, name);
    throng_set_parent(world, bank_wallet_spawn(world)->id, avatar);
}

static bool spend(bank_customer *customer, uint32_t gold)
{
    bool can = bank_customer_gold(customer) >= gold;
    bank_customer_set_gold(customer, bank_customer_gold(customer) - (can ? gold : 0));
    return can;
}

static void input(throng_world *world, const throng_event *event)
{
    const char *word = bank_order_read(event).word;
    if (strcmp(word, "withdraw") == 0 && spend(bank_customer_edit(world, event->to), 3))
        throng_request(world, event->to, "mint", bank_withdraw(.gold = 3));
    else if (strcmp(word, "die") == 0)
        throng_destroy(world, event->to);
}

/* Every event that the world gets has `gold` first. */
static void take_gold(throng_world *world, const throng_event *event)
{
    uint32_t gold = event->words[0];
    bank_teller *teller = bank_teller_edit(world, event->to);
    if (teller) {
        bank_teller_set_gold(teller, bank_teller_gold(teller) + gold);
        return;
    }
    bank_wallet *wallet = bank_wallet_edit(world, event->to);
    if (wallet) {
        bank_wallet_set_gold(wallet, bank_wallet_gold(wallet) + gold);
        return;
    }
    bank_customer *customer = bank_customer_edit(world, event->to);
    wallet = bank_wallet_edit(world, throng_child(world, event->to, 0));
    uint32_t saved = event->type == BANK_PAY ? gold % 2 : 0;
    bank_wallet_set_gold(wallet, bank_wallet_gold(wallet) + saved);
    bank_customer_set_gold(customer, bank_customer_gold(customer) + gold - saved);
    if (event->type == BANK_GIFT) {
        bank_customer_set_gifts(customer, bank_customer_gifts(customer) + 1);
        throng_tell(world, 0, event->to, bank_receipt(.gifts = bank_customer_gifts(customer)));
    } else if (event->type != BANK_PAY) {
        bank_customer_set_answers(customer, bank_customer_answers(customer) + 1);
    }
}

static void bustle(throng_world *world, bank_customer *customer)
{
    throng_id near[3];
    throng_id teller = throng_find_name(world, "teller");
    uint32_t count =
        throng_query_radius(world, throng_where(world, customer->id), 200, BANK_CUSTOMER, near, 3);
    uint32_t gold = 1 + throng_random_below(world, 4);
    uint32_t roll = throng_random_below(world, 100);
    const settings *given = throng_assets(world);
    const throng_id senders[] = {teller, customer->id, throng_child(world, customer->id, 0)};
    if (roll < 30 && teller && spend(customer, gold))
        throng_send(world, senders[given->refunds ? roll % 3 : 0],
                    near[throng_random_below(world, count)], bank_pay(.gold = gold));
    else if (roll >= 85)
        throng_teleport(world, customer->id, anywhere(world));
    else if (roll == 84)
        throng_enter(world, customer->id, "vault", 0, anywhere(world).position);
}

static void tick(throng_world *world)
{
    const settings *given = throng_assets(world);
    BANK_EACH_CUSTOMER (world, customer) {
        if (given->restless && bank_customer_visits(customer))
            bustle(world, customer);
    }
    BANK_EACH_STATUE (world, statue) {
        if ((statue->id + throng_tick(world)) % 10 == 0)
            bank_statue_set_age(statue, bank_statue_age(statue) + 1);
    }
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = BANK_SCHEMA_HASH,
    .load = load,
    .start = start,
    .join = join,
    .rejoin = rejoin,
    .input = input,
    .event = take_gold,
    .returned = take_gold,
    .tick = tick,
};
