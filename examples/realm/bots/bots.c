/* Realm's bots. Each is a real client, and knows only what a player would.

   Thousands share a core. So a bot steers every tick, as a player does, but decides only every
   few ticks, in turn with the others, and then looks at only a few of the entities in view. */
#include "bots.h"
#include "../walking.h"

float bot_random(bot *self, float low, float high)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (float)(self->random >> 41) * 0x1p-23F;
}

bool bot_now_and_then(bot *self, float seconds)
{
    return bot_random(self, 0, seconds) <
           TICKS_A_DECISION * throng_client_tick_seconds(self->client);
}

void bot_send(bot *self, const char *input, const char *field, double number)
{
    throng_value_set_number(throng_client_begin_input(self->client, input), field, number);
    throng_client_send_input(self->client);
}

void bot_send_id(bot *self, const char *input, const char *field, uint64_t id)
{
    throng_value_set_id(throng_client_begin_input(self->client, input), field, id);
    throng_client_send_input(self->client);
}

/* In every tick, since events that are not taken are dropped. */
static void take_events(bot *self)
{
    for (throng_value event; (event = throng_client_next_event(self->client)).field;) {
        const char *type = throng_value_name(event);
        if (strcmp(type, "chat") == 0)
            social_hear(self, event);
        else if (strcmp(type, "lots_shown") == 0)
            market_see_lots(self, throng_value_at(event, "catalogue"));
        else if (strcmp(type, "mail_shown") == 0)
            market_see_mail(self, throng_value_at(event, "box"));
    }
}

static void decide(bot *self)
{
    self->hero = throng_client_entity(self->client, throng_client_avatar(self->client));
    self->firing = false;
    self->heading = (throng_vec3){0};
    if (!self->hero.field || !throng_client_predicted(self->client).field || !places_learn(self))
        return;
    self->in_dungeon = *throng_client_area(self->client);
    self->position = throng_value_vector(throng_client_predicted(self->client), "position");
    self->now = (double)throng_client_tick(self->client) * throng_client_tick_seconds(self->client);

    social_decide(self);
    market_decide(self);
    if (throng_value_number(self->hero, "health") == 0)
        return;
    perception_look(self);
    fight_use_items(self);
    if (!quests_decide(self) && !fight_decide(self) && !throng_value_id(self->hero, "trade"))
        travel_decide(self);
}

static void steer(const bot *self)
{
    throng_value input = throng_client_begin_input(self->client, "steer");
    throng_value_set_number(input, "x", self->heading.x);
    throng_value_set_number(input, "y", self->heading.y);
    throng_value_set_number(input, "aim", self->aim);
    throng_value_set_number(input, "firing", self->firing);
    throng_client_send_input(self->client);
}

/* Takes the steps that the server has yet to, so that a bot steers from where it will then be. */
static void predict(throng_client *client)
{
    float tick_seconds = (float)throng_client_tick_seconds(client);
    for (throng_value step; (step = throng_client_next_step(client)).field;) {
        float x = (float)throng_value_number(step, "x");
        float y = (float)throng_value_number(step, "y");
        if (throng_value_number(throng_client_predicted(client), "health") > 0)
            throng_client_move(client, walking_stride(x, y, tick_seconds));
    }
}

static void think(throng_client *client, void *memory, uint32_t number, uint64_t seed)
{
    bot *self = memory;
    self->client = client;
    if (self->ticks == 0) {
        self->number = number;
        self->profile = number % PROFILE_COUNT;
        self->random = seed;
        self->circling = 1;
    }
    take_events(self);
    predict(client);
    if ((self->ticks + number) % TICKS_A_DECISION == 0)
        decide(self);
    self->ticks++;
    if (throng_client_step_is_due(client))
        steer(self);
    predict(client);
}

const throng_bot throng_bot_module = {
    .size = sizeof(throng_bot),
    .memory_size = sizeof(bot),
    .think = think,
};
