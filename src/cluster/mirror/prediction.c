/* The mirror's share of hiding latency: exact state for prediction, the pace of steps, and what a
   player claims to have seen. */
#include "cluster/mirror/state.h"

#include "model/wire/patch.h"

/* How many steps may arrive at once, after a stall. A client keeps no more than this unapplied. */
enum { STEP_BANK_US = 1000000 };

uint32_t prediction_own_bytes(const loaded_game *game)
{
    return game->latency.step ? (1 + game->latency.words) * (1 + sizeof(uint32_t)) : 0;
}

void prediction_write_own(const mirror_player *player, buffer *out)
{
    const latency_settings *latency = &player->mirror->game->latency;
    const throng_entity *avatar = player->avatar;
    uint32_t words[1 + MAX_PREDICTED_WORDS] = {avatar->words[HEAD_TELEPORTS]};
    uint32_t count = 1;
    for (uint32_t index = 0; index < latency->field_count; index++) {
        const schema_field *field = latency->fields[index];
        bool is_real = field->kind >= FIELD_FLOAT && field->kind <= FIELD_QUATERNION;
        for (uint32_t at = field->offset; at < field->offset + field->words; at++)
            words[count++] = is_real ? avatar->words[at]
                                     : quantise_word(&avatar->type->words[at], avatar->words[at]);
    }
    patch_write_whole(out, words, count);
}

/* An earlier connection may have spoken for the avatar until now, so nothing is saved up. */
void prediction_begin(mirror_player *player)
{
    const throng_mirror *mirror = player->mirror;
    const attachment *ahead = entity_attachment(player->avatar, ATTACHED_STEPS_AHEAD, 0);
    cursor bytes = ahead ? attachment_bytes(ahead) : (cursor){0};
    uint64_t stepped_until_us = take_u64(&bytes);
    player->stepped_until_us =
        CLAMP(stepped_until_us, mirror->beat_world_us, mirror->beat_world_us + STEP_BANK_US);
    player->last_seen = mirror->tick * SEEN_STEPS_A_TICK;
}

static void tell_avatar_of_debt(const mirror_player *player)
{
    const uint64_t body[] = {player->session, player->stepped_until_us};
    message_write(inputs_lane_of(player), ROUTE_INPUT, MESSAGE_STEPS_AHEAD, player->avatar_id, 0,
                  cursor_over(body, sizeof body));
}

bool prediction_allow_step(mirror_player *player)
{
    uint64_t now_us = player->mirror->beat_world_us;
    uint32_t tick_us = player->mirror->game->tick_us;
    if (player->stepped_until_us + STEP_BANK_US < now_us)
        player->stepped_until_us = now_us - STEP_BANK_US;
    /* The last beat may be two ticks ago. */
    if (player->stepped_until_us > now_us + 2 * (uint64_t)tick_us)
        return false;
    /* A little under a tick, so that a client whose clock runs fast builds no backlog. */
    player->stepped_until_us += tick_us - tick_us / 100;
    if (player->stepped_until_us > now_us)
        tell_avatar_of_debt(player);
    return true;
}

uint64_t prediction_take_seen(mirror_player *player, cursor *input)
{
    uint64_t newest = player->mirror->tick * SEEN_STEPS_A_TICK;
    int16_t claimed_age = input->left ? (int16_t)((uint16_t)newest - take_u16(input)) : 0;
    uint64_t seen = newest - MIN((uint64_t)MAX(claimed_age, 0), newest);
    /* Time runs forwards, so a cheat cannot pick the best moment of the past for each shot. */
    player->last_seen = MAX(player->last_seen, seen);
    return player->last_seen;
}
