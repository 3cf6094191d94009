/* Parties, trades and talk. Bots invite only other bots, and accept whatever a person asks. */
#include "bots.h"

#include <stdio.h>

static void say(bot *self, const char *channel, const char *text)
{
    throng_value input = throng_client_begin_input(self->client, "say");
    throng_value_set_text(input, "channel", channel);
    throng_value_set_text(input, "text", text);
    throng_client_send_input(self->client);
}

static void chat(bot *self)
{
    enum { LINES = 4 };
    static const char *const lines[PROFILE_COUNT][LINES] = {
        [AGGRESSIVE] = {"Who wants a duel?", "Ogres drop gems. Follow me!", "Too easy.",
                        "That top spot is mine."},
        [TEAM_PLAYER] = {"Looking for a party.", "Stay together!", "Anyone for the dungeon?",
                         "Invite me and I'll come along."},
        [SCOUT] = {"The dungeon gate is north-east of town.", "Wolves carry wards.",
                   "Ogres live where the roads end.", "You can't see far at night."},
        [CAMPER] = {"Nice spot, this.", "Slimes drop potions.", "Trading! Fair prices.",
                    "Wounds heal fast in town."},
    };
    /* The larger the crowd, the less each says, so that a person hears about as much anywhere. */
    float crowd = (float)throng_client_entity_count(self->client);
    if (bot_now_and_then(self, 40 + 4 * crowd))
        say(self, "nearby", lines[self->profile][(int)bot_random(self, 0, LINES) % LINES]);
}

void social_hear(bot *self, throng_value chat)
{
    const char *name = throng_value_text(chat, "name");
    float crowd = (float)throng_client_entity_count(self->client);
    if (!*name || perception_is_bot_name(name) || bot_random(self, 0, crowd) > 2)
        return;
    char greeting[96];
    snprintf(greeting, sizeof greeting, "Well met, %s!", name);
    say(self, throng_value_text(chat, "channel"), greeting);
}

/* Sends an input about the neighbour, if that is a bot. */
static void approach(bot *self, const char *input)
{
    if (perception_neighbour_is_bot(self))
        bot_send_id(self, input, "hero", self->neighbour);
}

static throng_value party_of(bot *self)
{
    return throng_client_entity(self->client, throng_value_id(self->hero, "party"));
}

/* The first person in the party, or else its first member. */
static throng_value leader_of(throng_value party, throng_id *id)
{
    char path[32];
    uint32_t leader = 0;
    for (uint32_t index = throng_value_count(party, "mates"); index-- > 0;) {
        snprintf(path, sizeof path, "mates.%u.value.name", index);
        if (!perception_is_bot_name(throng_value_text(party, path)))
            leader = index;
    }
    snprintf(path, sizeof path, "mates.%u.key", leader);
    *id = throng_value_id(party, path);
    snprintf(path, sizeof path, "mates.%u.value", leader);
    return throng_value_at(party, path);
}

bool social_rallying_point(bot *self, throng_vec3 *point, bool *in_dungeon)
{
    throng_id id;
    throng_value leader = leader_of(party_of(self), &id);
    *point = throng_value_vector(leader, "at");
    *in_dungeon = throng_value_number(leader, "in_dungeon") != 0;
    return id && id != throng_client_avatar(self->client);
}

static void manage_party(bot *self)
{
    throng_value party = party_of(self);
    if (throng_value_id(self->hero, "invited_to")) {
        bool from_person = !perception_is_bot_name(throng_value_text(self->hero, "invited_by"));
        bool sociable = self->profile == TEAM_PLAYER || self->profile == AGGRESSIVE;
        bool alone = throng_value_count(party, "mates") <= 1;
        bot_send(self, "answer_invite", "accept", from_person || (sociable && alone));
        if (from_person)
            say(self, "party", "Lead on!");
        return;
    }
    if (self->profile == TEAM_PLAYER && bot_now_and_then(self, 8) &&
        throng_value_count(party, "mates") < 3)
        approach(self, "invite");
    if (!party.field || !bot_now_and_then(self, 60))
        return;
    throng_id id;
    bool led_by_bot = perception_is_bot_name(throng_value_text(leader_of(party, &id), "name"));
    if (led_by_bot && bot_random(self, 0, 1) < 0.25F)
        bot_send(self, "leave_party", "", 0);
}

static void answer_trade_request(bot *self)
{
    throng_id asker = throng_value_id(self->hero, "trade_request.hero");
    if (!asker)
        return;
    throng_value answer = throng_client_begin_input(self->client, "answer_trade");
    throng_value_set_id(answer, "hero", asker);
    throng_value_set_number(answer, "accept", true);
    throng_client_send_input(self->client);
}

/* Offers one stack, and accepts whatever is on the table. A person gets time to think. */
static void manage_trade(bot *self)
{
    throng_value trade = throng_client_entity(self->client, throng_value_id(self->hero, "trade"));
    if (!trade.field) {
        self->trading_since = self->now;
        if (places_is_town(self, self->position, self->in_dungeon) && bot_now_and_then(self, 90))
            approach(self, "open_trade");
        return;
    }
    if (!bot_now_and_then(self, 0.5F))
        return;
    bool first = throng_value_id(trade, "offers.0.trader") == throng_client_avatar(self->client);
    throng_value mine = throng_value_at(trade, first ? "offers.0" : "offers.1");
    uint32_t stacks = throng_value_count(self->hero, "bag");
    if (self->now - self->trading_since > 90)
        bot_send(self, "cancel_trade", "", 0);
    else if (stacks && throng_value_count(mine, "items") == 0)
        bot_send(self, "offer_item", "slot", stacks - 1);
    else if (!throng_value_number(mine, "accepted"))
        bot_send(self, "accept_trade", "revision", throng_value_number(trade, "revision"));
}

void social_decide(bot *self)
{
    chat(self);
    manage_party(self);
    answer_trade_request(self);
    manage_trade(self);
}
