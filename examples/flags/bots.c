/* Two bots in three raid the other side's base, and the third guards its own half. */
#include <string.h>
#include <throng/client.h>

static const float middle = 60;

static bool is_red(throng_value entity)
{
    return strcmp(throng_value_text(entity, "side"), "red") == 0;
}

/* The nearest enemy on this bot's half, or else its post. */
static throng_vec3 guard(throng_client *client, throng_value self, throng_vec3 post)
{
    throng_vec3 here = throng_value_vector(self, "position");
    float nearest = 25;
    for (uint32_t index = 0; index < throng_client_entity_count(client); index++) {
        throng_value other = throng_client_entity(client, throng_client_entity_at(client, index));
        if (strcmp(throng_value_name(other), "player") != 0 || is_red(other) == is_red(self))
            continue;
        throng_vec3 there = throng_value_vector(other, "position");
        float distance = throng_vec3_distance(here, there);
        if ((there.x < middle) == is_red(self) && distance < nearest) {
            nearest = distance;
            post = there;
        }
    }
    return post;
}

/* Along a lane that is free of walls, and then straight to the base. */
static throng_vec3 raid(throng_value self, float lane)
{
    throng_vec3 here = throng_value_vector(self, "position");
    bool goes_west = is_red(self) == (throng_value_number(self, "has_flag") != 0);
    throng_vec3 base = {goes_west ? 10 : 110, 30, 0};
    if (fabsf(base.x - here.x) < 18)
        return base;
    return (throng_vec3){here.x + (goes_west ? -6.0F : 6.0F), lane, 0};
}

static void think(throng_client *client, void *memory, uint32_t number, uint64_t seed)
{
    (void)memory;
    if (!throng_client_step_is_due(client))
        return;
    static const float lanes[] = {4, 22, 38, 56};
    float lane = lanes[seed % 4];
    throng_value self = throng_client_entity(client, throng_client_avatar(client));
    throng_vec3 post = {is_red(self) ? 40 : 80, lane, 0};
    throng_vec3 goal = number % 3 == 2 ? guard(client, self, post) : raid(self, lane);
    throng_vec3 way = throng_vec3_sub(goal, throng_value_vector(self, "position"));
    way = throng_vec3_scale(way, 1 / fmaxf(3, throng_vec3_length(way)));

    throng_value steer = throng_client_begin_input(client, "steer");
    throng_value_set_number(steer, "x", way.x);
    throng_value_set_number(steer, "y", way.y);
    throng_client_send_input(client);

    if (throng_value_number(self, "has_flag") != 0 && throng_value_count(self, "bag") > 0) {
        throng_client_begin_input(client, "use");
        throng_client_send_input(client);
    }
}

const throng_bot throng_bot_module = {.size = sizeof(throng_bot), .think = think};
