#include "quake/client/swarm.h"

#include "base/clock.h"
#include "base/random.h"
#include "quake/client/client.h"

#include <math.h>

enum {
    TURN_MS = 3,
    PACKET_US = 1000000 / Q3_PACKETS_PER_SECOND,
    JOIN_INTERVAL_US = 2000,
    COMMAND_INTERVAL_US = 1200000, /* A stock server ignores more than one a second. */
    KEPT_PACKETS = 32,
    FULL_SPEED = 127,
    LONGEST_STRIDE = 100, /* Any farther in one snapshot is a teleport. */
};

typedef struct sent_packet {
    int32_t time_ms; /* Of its last move. */
    uint64_t sent_us;
} sent_packet;

typedef struct swarm_bot {
    q3_swarm *swarm;
    uint32_t index;
    udp_socket *udp;
    q3_client *client;
    rng random;
    uint64_t packet_due_us, command_due_us, snapshot_us;
    uint32_t next_command;
    bool has_chosen;

    uint32_t gamestates;
    int64_t clock_offset_ms; /* From ours to the server's. */
    q3_move intent;
    int32_t turn;
    q3_move moves[Q3_PACKET_MOVES]; /* The last packet's new ones, and then this one's. */
    sent_packet packets[KEPT_PACKETS];
    uint32_t packets_sent, packets_applied;
    q3_point position;
} swarm_bot;

struct q3_swarm {
    q3_swarm_options options;
    uv_timer_t timer;
    uint32_t count;
    swarm_bot *bots;
    q3_swarm_results results;
    char *last_sight;
};

static void send_packet(void *sender, const uint8_t *bytes, size_t size)
{
    swarm_bot *bot = sender;
    udp_send(bot->udp, &bot->swarm->options.server, bytes, size);
}

static void on_packet(void *receiver, const address *from, uint8_t *bytes, size_t size)
{
    swarm_bot *bot = receiver;
    if (!address_equal(from, &bot->swarm->options.server))
        return;
    bot->swarm->results.bytes += size;
    q3_client_receive(bot->client, cursor_over(bytes, size));
}

static void on_command(void *receiver, const char *command)
{
    const swarm_bot *bot = receiver;
    if (bot->index || !bot->swarm->options.transcript)
        return;
    g_autofree char *line = g_strescape(command, "\"\\");
    g_printerr("%s\n", line);
}

/* -1 for a weapon that needs none. */
static int32_t ammunition_of(const q3_player *player)
{
    return (int32_t)player->words[Q3_PLAYER_AMMUNITION + player->words[Q3_PLAYER_WEAPON] % 16];
}

static void transcribe_sight(q3_swarm *swarm, const q3_snapshot *snapshot)
{
    const uint32_t *player = snapshot->player.words;
    q3_point at = q3_point_at(&player[Q3_PLAYER_ORIGIN]);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "at %.0f %.0f %.0f ammunition %d hides %02x sees", at.axis[0], at.axis[1],
                    at.axis[2], ammunition_of(&snapshot->player), snapshot->hidden_areas[0]);
    for (uint32_t index = 0; index < snapshot->entities.count; index++)
        g_string_append_printf(line, " %u", snapshot->entities.items[index].words[0]);
    if (g_strcmp0(line->str, swarm->last_sight) != 0)
        g_printerr("%s\n", line->str);
    g_free(swarm->last_sight);
    swarm->last_sight = g_strdup(line->str);
}

static void note_applied_moves(swarm_bot *bot, int32_t applied_ms, uint64_t now_us)
{
    if (bot->packets_sent - bot->packets_applied > KEPT_PACKETS)
        bot->packets_applied = bot->packets_sent - KEPT_PACKETS;
    for (; bot->packets_applied < bot->packets_sent; bot->packets_applied++) {
        const sent_packet *packet = &bot->packets[bot->packets_applied % KEPT_PACKETS];
        if (packet->time_ms > applied_ms)
            break;
        histogram_add(&bot->swarm->results.input_latency_ms, (now_us - packet->sent_us) / 1000);
    }
}

static void on_snapshot(void *receiver, const q3_snapshot *snapshot, size_t message_bytes)
{
    swarm_bot *bot = receiver;
    q3_swarm_results *results = &bot->swarm->results;
    uint64_t now_us = clock_monotonic_us();
    if (!bot->index && bot->swarm->options.trace)
        transcribe_sight(bot->swarm, snapshot);
    results->snapshots++;
    results->snapshot_bytes += message_bytes;
    results->entities += snapshot->entities.count;
    if (bot->snapshot_us)
        results->longest_gap_ms = MAX(results->longest_gap_ms, (now_us - bot->snapshot_us) / 1000);
    bot->snapshot_us = now_us;

    /* Like a stock client, keep a frame behind the server, and change pace gently. */
    int64_t error_ms = snapshot->time_ms - 50 - (int64_t)(now_us / 1000) - bot->clock_offset_ms;
    bot->clock_offset_ms += llabs(error_ms) > 500 ? error_ms : CLAMP(error_ms, -1, 1);
    if (bot->gamestates != bot->client->gamestates) {
        bot->gamestates = bot->client->gamestates;
        bot->packets_applied = bot->packets_sent;
    }
    const uint32_t *player = snapshot->player.words;
    bot->intent.weapon = player[Q3_PLAYER_WEAPON];
    q3_point position = q3_point_at(&player[Q3_PLAYER_ORIGIN]);
    float stride = sqrtf(q3_distance_squared(bot->position, position));
    results->distance += stride < LONGEST_STRIDE ? stride : 0;
    bot->position = position;
    if (!bot->swarm->options.spectate && !(player[Q3_PLAYER_FLAGS] & Q3_FLAG_FOLLOWING))
        note_applied_moves(bot, (int32_t)player[Q3_PLAYER_TIME], now_us);
}

/* About twice a second. Firing also brings the dead back. */
static void change_mind(swarm_bot *bot)
{
    rng *random = &bot->random;
    if (bot->swarm->options.spectate || !random_chance(random, 2.0 / Q3_PACKETS_PER_SECOND))
        return;
    bot->turn = (int32_t)random_between(random, -1200, 1200);
    bot->intent.forward = FULL_SPEED;
    bot->intent.right = (int8_t)(((int)random_below(random, 3) - 1) * FULL_SPEED);
    bot->intent.up = random_chance(random, 0.2) ? FULL_SPEED : 0;
    bot->intent.buttons = random_chance(random, 0.3) ? Q3_BUTTON_ATTACK : 0;
}

static void give_commands(swarm_bot *bot, uint64_t now_us)
{
    const q3_swarm_options *options = &bot->swarm->options;
    if (bot->client->state != Q3_CLIENT_PLAYING || now_us < bot->command_due_us)
        return;
    if (options->spectate && !bot->has_chosen) {
        /* Spread out over the players, which is the most work for a mirror. */
        g_autofree char *follow = g_strdup_printf("follow %u", bot->index % Q3_SLOTS);
        bot->has_chosen = q3_client_command(bot->client, follow);
    } else if (options->commands && options->commands[bot->next_command]) {
        bot->next_command += q3_client_command(bot->client, options->commands[bot->next_command]);
    } else if (!options->spectate && !options->still &&
               !ammunition_of(&bot->client->newest->player) &&
               !(bot->client->newest->player.words[Q3_PLAYER_FLAGS] & Q3_FLAG_FOLLOWING) &&
               bot->intent.weapon) {
        /* A new life brings new bullets, so the load stays the same over a long run. */
        q3_client_command(bot->client, "kill");
    }
    bot->command_due_us = now_us + COMMAND_INTERVAL_US;
}

static void play(swarm_bot *bot, uint64_t now_us)
{
    give_commands(bot, now_us);
    if (bot->client->state != Q3_CLIENT_PLAYING || bot->swarm->options.still) {
        memset(bot->moves, 0, sizeof bot->moves);
        q3_client_send(bot->client, now_us, bot->moves, 1);
        return;
    }
    change_mind(bot);
    uint32_t count = bot->swarm->options.moves_per_packet;
    memcpy(bot->moves, bot->moves + count, count * sizeof *bot->moves);
    for (uint32_t index = 0; index < count; index++) {
        uint64_t sampled_us = now_us - (count - 1 - index) * PACKET_US / count;
        bot->intent.time_ms = (int32_t)((int64_t)(sampled_us / 1000) + bot->clock_offset_ms);
        bot->intent.angles[1] = (bot->intent.angles[1] + bot->turn / (int32_t)count) & UINT16_MAX;
        bot->moves[count + index] = bot->intent;
    }
    bot->packets[bot->packets_sent++ % KEPT_PACKETS] = (sent_packet){bot->intent.time_ms, now_us};
    q3_client_send(bot->client, now_us, bot->moves, 2 * count);
}

static void on_turn(uv_timer_t *timer)
{
    q3_swarm *swarm = timer->data;
    uint64_t now_us = clock_monotonic_us();
    for (swarm_bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++) {
        if (now_us < bot->packet_due_us)
            continue;
        bot->packet_due_us += ((now_us - bot->packet_due_us) / PACKET_US + 1) * PACKET_US;
        play(bot, now_us);
    }
}

/* A stock server gives one address ten challenges and then one a second. So on loopback, where any
   address will do, each bot has its own. */
static address local_address(const address *server, uint32_t index)
{
    if (server->version == 4 && server->bytes[0] == 127)
        return (address){{127, 1, index / 250, 1 + index % 250}, .version = 4};
    return (address){.version = server->version};
}

static bool add_bot(q3_swarm *swarm, uv_loop_t *loop, throng_error *error)
{
    const q3_swarm_options *options = &swarm->options;
    uint32_t index = swarm->count;
    swarm_bot *bot = &swarm->bots[index];
    address local = local_address(&options->server, index);
    *bot = (swarm_bot){swarm, index, udp_open(loop, &local, on_packet, bot, error),
                       .random = random_stream(options->seed, index),
                       .packet_due_us = clock_monotonic_us() + (uint64_t)index * JOIN_INTERVAL_US};
    if (!bot->udp)
        return false;
    /* Not from the seed: the game refuses a second player with the same one. */
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *guid = g_compute_checksum_for_string(G_CHECKSUM_MD5, unique, -1);
    g_autofree char *userinfo = g_strdup_printf(
        "%s\\name\\Bot%u\\model\\sarge\\headmodel\\sarge\\rate\\90000\\snaps\\20\\cl_guid\\%s%s",
        options->userinfo, index + 1, guid, options->spectate ? "\\spectate\\1" : "");
    bot->client =
        q3_client_create(&(q3_client_options){userinfo, udp_address(bot->udp).port, options->blind,
                                              send_packet, on_command, on_snapshot, bot});
    swarm->count++;
    return true;
}

q3_swarm *q3_swarm_start(uv_loop_t *loop, const q3_swarm_options *options, throng_error *error)
{
    q3_swarm *swarm = g_new0(q3_swarm, 1);
    swarm->options = *options;
    swarm->bots = g_new0(swarm_bot, options->count);
    uv_timer_init(loop, &swarm->timer);
    swarm->timer.data = swarm;
    uv_timer_start(&swarm->timer, on_turn, TURN_MS, TURN_MS);
    while (swarm->count < options->count) {
        if (!add_bot(swarm, loop, error)) {
            q3_swarm_finish(swarm);
            return NULL;
        }
    }
    return swarm;
}

void q3_swarm_measure(q3_swarm *swarm)
{
    swarm->results = (q3_swarm_results){0};
}

const q3_swarm_results *q3_swarm_count(q3_swarm *swarm)
{
    q3_swarm_results *results = &swarm->results;
    memset(results, 0, offsetof(q3_swarm_results, snapshots));
    for (uint32_t index = 0; index < swarm->count; index++) {
        const q3_client *client = swarm->bots[index].client;
        bool playing = client->state == Q3_CLIENT_PLAYING;
        results->playing += playing;
        results->following +=
            playing && client->newest->player.words[Q3_PLAYER_FLAGS] & Q3_FLAG_FOLLOWING;
        results->ended += client->state == Q3_CLIENT_ENDED;
        results->refused += client->state < Q3_CLIENT_CONNECTED && client->complaint;
        results->errors += client->errors;
        results->gamestates += client->gamestates;
        if (!results->complaint)
            results->complaint = client->complaint;
    }
    return results;
}

static void on_closed(uv_handle_t *timer)
{
    q3_swarm *swarm = timer->data;
    g_free(swarm->last_sight);
    g_free(swarm->bots);
    g_free(swarm);
}

void q3_swarm_finish(q3_swarm *swarm)
{
    for (swarm_bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++) {
        if (bot->client->state != Q3_CLIENT_ENDED)
            q3_client_leave(bot->client);
        q3_client_destroy(bot->client);
        udp_close(bot->udp);
    }
    uv_close((uv_handle_t *)&swarm->timer, on_closed);
}
