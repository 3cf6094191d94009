/* A world in which traders circle through every zone and pay each other numbered coins. Each coin
   earns its receiver a receipt, so a player sees any input or event that is lost or doubled. */
#include "schema.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const throng_vec3 middle = {64, 64, 0};

static void obey(throng_world *world, throng_id trader, const char *word)
{
    if (strcmp(word, "enter") == 0)
        throng_enter(world, trader, "vault", 0, middle);
    else if (strcmp(word, "leave") == 0)
        throng_teleport(world, trader, (throng_place){middle});
    else if (strcmp(word, "crash") == 0)
        throng_send(world, 0, trader, ledger_poison());
    else if (strcmp(word, "borrow") == 0)
        throng_timer_start(world, trader, "loan", 30 * 60, 0, ledger_coin());
}

static void add_gold(throng_world *world, throng_id id, int32_t amount)
{
    ledger_trader *trader = ledger_trader_edit(world, id);
    ledger_trader_set_gold(trader, ledger_trader_gold(trader) + amount);
}

static void input(throng_world *world, const throng_event *event)
{
    if (event->type == LEDGER_ORDER) {
        obey(world, event->to, ledger_order_read(event).word);
        return;
    }
    ledger_pay pay = ledger_pay_read(event);
    add_gold(world, event->to, -1);
    throng_send(world, event->to, pay.to, ledger_coin(.number = pay.number));
}

static void event(throng_world *world, const throng_event *event)
{
    if (event->type == LEDGER_POISON) {
        raise(SIGSEGV);
        return;
    }
    add_gold(world, event->to, 1);
    throng_tell(world, 0, event->to, ledger_receipt(.number = ledger_coin_read(event).number));
}

static void returned(throng_world *world, const throng_event *event)
{
    add_gold(world, event->to, 1);
}

static void tick(throng_world *world)
{
    LEDGER_EACH_TRADER(world, trader)
    {
        float angle = (float)throng_time(world) + (float)(trader->id % 1000);
        throng_vec3 goal = {middle.x + 40 * cosf(angle), middle.y + 40 * sinf(angle), 0};
        throng_place place = throng_where(world, trader->id);
        throng_move(world, trader->id,
                    throng_vec3_scale(throng_vec3_sub(goal, place.position), 0.2F));
        ledger_trader_set_in_vault(trader, place.instance != 0);
    }
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = LEDGER_SCHEMA_HASH,
    .input = input,
    .event = event,
    .returned = returned,
    .tick = tick,
};
