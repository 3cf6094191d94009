/* Clients pay each other. The setting `bug` puts in a mistake for the test kit to find. */
#include "schema.h"

#include <throng/test.h>

#include <stdlib.h>

enum { FIRST_GOLD = 100 };
enum {
    NONE,
    DROPS_RETURNS,
    COUNTS_IN_A_STATIC,
    USES_LIBC,
    EDITS_OTHERS,
    HANGS,
    WRITES_ASSETS,
    EXITS
};

static unsigned pokes_so_far;

static const void *load(throng_loader *loader)
{
    int *assets = throng_loader_allocate(loader, 2 * sizeof(int));
    assets[0] = (int)throng_loader_setting(loader, "bug", NONE);
    return assets;
}

static int bug_of(const throng_world *world)
{
    return *(const int *)throng_assets(world);
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    mint_client_set_gold(mint_client_edit(world, avatar), FIRST_GOLD);
}

static inline __attribute__((always_inline)) void bless(mint_client *client)
{
    mint_client_set_luck(client, 7); /* The faulty line. */
}

static void poke(throng_world *world, mint_client *client, throng_id whom)
{
    if (bug_of(world) == COUNTS_IN_A_STATIC)
        mint_client_set_luck(client, ++pokes_so_far);
    if (bug_of(world) == USES_LIBC)
        mint_client_set_luck(client, (uint32_t)random());
    if (bug_of(world) == EDITS_OTHERS)
        bless(mint_client_edit(world, whom)); /* Its caller. */
    if (bug_of(world) == WRITES_ASSETS)
        ((int *)throng_assets(world))[1]++;
    if (bug_of(world) == EXITS)
        exit(0);
    while (bug_of(world) == HANGS)
        continue;
}

static bool take_gold(mint_client *client, uint8_t gold)
{
    if (mint_client_gold(client) < gold)
        return false;
    mint_client_set_gold(client, mint_client_gold(client) - gold);
    return true;
}

static void input(throng_world *world, const throng_event *event)
{
    mint_client *client = mint_client_edit(world, event->to);
    if (event->type == MINT_WALK) {
        mint_walk walk = mint_walk_read(event);
        throng_move(world, client->id, (throng_vec3){walk.x, walk.y, 0});
    } else if (event->type == MINT_PAY) {
        mint_pay pay = mint_pay_read(event);
        if (pay.to && take_gold(client, pay.gold))
            throng_send(world, client->id, pay.to, mint_payment(.gold = pay.gold));
    } else if (event->type == MINT_PUT_BY) {
        uint8_t gold = mint_put_by_read(event).gold;
        if (throng_timer_left(world, client->id, "savings") < 0 && take_gold(client, gold))
            throng_timer_start(world, client->id, "savings", 3, 0, mint_payment(.gold = gold));
    } else if (event->type == MINT_SHOUT) {
        mint_client_set_shouts(client, mint_client_shouts(client) + 1);
        throng_tell(world, 0, client->id, mint_echo(.text = mint_shout_read(event).text));
    } else {
        poke(world, client, mint_poke_read(event).whom);
    }
}

static void event(throng_world *world, const throng_event *event)
{
    mint_client *client = mint_client_edit(world, event->to);
    uint8_t gold =
        event->type == MINT_GIFT ? mint_gift_read(event).gold : mint_payment_read(event).gold;
    mint_client_set_gold(client, mint_client_gold(client) + gold);
    if (event->type == MINT_GIFT)
        mint_client_set_gifted(client, mint_client_gifted(client) + gold);
}

static void returned(throng_world *world, const throng_event *payment)
{
    if (bug_of(world) != DROPS_RETURNS)
        event(world, payment);
}

bool throng_game_invariant(const throng_test *test)
{
    long missing = 0;
    const mint_client *client;
    for (uint32_t index = 0; (client = throng_test_entity_at(test, MINT_CLIENT, index)); index++)
        missing += (long)FIRST_GOLD + mint_client_gifted(client) - mint_client_gold(client);
    const throng_event *payment;
    for (uint32_t index = 0; (payment = throng_test_event_at(test, MINT_PAYMENT, index)); index++)
        missing -= mint_payment_read(payment).gold;
    return !missing || throng_test_broken(test, "%ld gold is missing", missing);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = MINT_SCHEMA_HASH,
    .load = load,
    .join = join,
    .input = input,
    .event = event,
    .returned = returned,
};
