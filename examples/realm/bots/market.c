/* The mail and the auction house. Their rows are no entities, so a bot cannot see them. It asks, as
   a player does by opening the market, and acts on the event that answers. */
#include "bots.h"

static const char *const wares[] = {"potion", "ward", "gem"};
enum { WARE_COUNT = sizeof wares / sizeof *wares };

static const char *any_ware(bot *self)
{
    return wares[(int)bot_random(self, 0, WARE_COUNT) % WARE_COUNT];
}

static double count_in_bag(const bot *self, const char *kind)
{
    throng_value bag = throng_value_at(self->hero, "bag");
    double count = 0;
    for (uint32_t slot = 0; slot < throng_value_count(bag, ""); slot++) {
        throng_value item = throng_value_item(bag, slot);
        if (strcmp(throng_value_text(item, "kind"), kind) == 0)
            count += throng_value_number(item, "count");
    }
    return count;
}

/* Begins an input that parts with one item. */
static throng_value begin_giving(bot *self, const char *type, const char *kind)
{
    throng_value input = throng_client_begin_input(self->client, type);
    throng_value_set_text(input, "item.kind", kind);
    throng_value_set_number(input, "item.count", 1);
    return input;
}

static void sell(bot *self)
{
    const char *ware = any_ware(self);
    if (count_in_bag(self, ware) == 0)
        return;
    throng_value input = begin_giving(self, "sell", ware);
    throng_value_set_number(input, "price", floorf(bot_random(self, 2, 9)));
    throng_client_send_input(self->client);
}

static void browse(bot *self)
{
    throng_value input = throng_client_begin_input(self->client, "browse");
    throng_value_set_text(input, "kind", any_ware(self));
    throng_client_send_input(self->client);
}

static void tip_neighbour(bot *self)
{
    if (!perception_neighbour_is_bot(self) || count_in_bag(self, "coin") == 0)
        return;
    throng_value input = begin_giving(self, "post", "coin");
    throng_value_set_id(input, "to", self->neighbour);
    throng_client_send_input(self->client);
}

void market_decide(bot *self)
{
    if (bot_now_and_then(self, 40))
        sell(self);
    if (bot_now_and_then(self, 30))
        browse(self);
    if (bot_now_and_then(self, 60))
        tip_neighbour(self);
    if (bot_now_and_then(self, 30))
        bot_send(self, "check_mail", "", 0);
}

/* Others may reach for the same lot. The server gives it to one, if that one can pay. */
void market_see_lots(bot *self, throng_value catalogue)
{
    if (throng_value_count(catalogue, "lots"))
        bot_send_id(self, "buy", "lot", throng_value_id(catalogue, "lots.0.lot"));
}

/* Collecting shows the mailbox again, so this goes on until that is empty. */
void market_see_mail(bot *self, throng_value mailbox)
{
    if (throng_value_count(mailbox, "parcels"))
        bot_send_id(self, "collect", "letter", throng_value_id(mailbox, "parcels.0.letter"));
}
