/* A test's players, and what a backend or an operator does to them. */
#include "sim/kit.h"

#include "cluster/accounts/characters.h"
#include "cluster/accounts/erasure.h"
#include "cluster/keeper/accounts.h"
#include "model/schema/payload.h"
#include "model/wire/packet.h"

static void check_account(const throng_test *test, const char *account)
{
    if (!account || !*account || strlen(account) > MAX_ACCOUNT_BYTES)
        throng_test_fail(test, "an account has from 1 to %d bytes", MAX_ACCOUNT_BYTES);
}

static stand_player *find_player(const throng_test *test, const char *account)
{
    check_account(test, account);
    for (uint32_t index = 0; index < test->stand->players.count; index++) {
        if (strcmp(test->stand->players.items[index]->ticket.account, account) == 0)
            return test->stand->players.items[index];
    }
    return NULL;
}

static stand_player *player_of(const throng_test *test, const char *account)
{
    stand_player *player = find_player(test, account);
    if (!player)
        throng_test_fail(test, "'%s' has not joined; call throng_test_join first", account);
    return player;
}

static bool has_answer(throng_test *test, const void *joining)
{
    (void)test;
    const stand_player *player = joining;
    throng_client *client = player->client;
    return !player->wants_to_play ||
           (throng_client_state(client) == THRONG_CLIENT_PLAYING &&
            throng_client_entity(client, throng_client_avatar(client)).field);
}

static throng_id join_as(throng_test *test, const char *account, uint32_t character)
{
    stand_player *player = find_player(test, account);
    if (!player)
        player = stand_join(test->stand, account, NULL);
    if (!player->wants_to_play || player->ticket.character != character) {
        stand_restart_client(player);
        player->ticket.issued_us = test->stand->now_us + 1;
    }
    player->ticket.character = character;
    player->wants_to_play = true;
    kit_wait(test, has_answer, player, "a join");
    return player->wants_to_play ? throng_client_avatar(player->client) : 0;
}

throng_id throng_test_join(throng_test *test, const char *account)
{
    return join_as(test, account, 0);
}

static void commit(throng_test *test, const char *account)
{
    throng_error error;
    if (!keeper_commit(stand_keeper(test->stand), &error))
        throng_test_fail(test, "%s", error.message);
    keeper_check_again(stand_keeper(test->stand), account);
}

throng_id throng_test_join_as(throng_test *test, const char *account, const char *name)
{
    check_account(test, account);
    if (!test->game.accounts.characters || !*name || strlen(name) > MAX_NAME_BYTES)
        throng_test_fail(test,
                         "join_as needs a name of 1 to %d bytes, and 'characters' under "
                         "'accounts' in world.yaml",
                         MAX_NAME_BYTES);
    const account_book book = keeper_begin(stand_keeper(test->stand), STORE_WRITE);
    accounts_enrol(&book, account, true);
    uint32_t character = characters_find(&book, account, name);
    character = character ? character : characters_create(&book, account, name, NULL);
    commit(test, account);
    return character ? join_as(test, account, character) : 0;
}

void throng_test_leave(throng_test *test, const char *account)
{
    stand_player *player = player_of(test, account);
    /* A real client sends what it has queued before it closes. */
    if (player->seat) {
        uint8_t payload[PACKET_MAX_BYTES];
        mirror_receive(player->seat, payload, throng_client_reply(player->client, payload));
    }
    stand_leave(player);
    throng_client_leave(player->client);
}

throng_client *throng_test_client(throng_test *test, const char *account)
{
    return player_of(test, account)->client;
}

/* Inputs and events -----------------------------------------------------------------------------
 */

static uint32_t *pack(const schema_type *type, throng_payload payload)
{
    uint32_t *words = g_new0(uint32_t, type->root.words + 1);
    if (payload.pack)
        payload.pack(payload.value, words);
    return words;
}

bool kit_send_words(throng_client *client, const schema_type *type, const uint32_t *words)
{
    throng_value draft = throng_client_begin_input(client, type->root.name);
    for (uint32_t index = 0; draft.field && index < type->root.words; index++)
        draft.words[index] = quantise_word(&type->words[index], words[index]);
    return throng_client_send_input(client);
}

void throng_test_send(throng_test *test, const char *account, throng_payload input)
{
    const schema_type *type = kit_type(test, input.type, ROLE_INPUT);
    const stand_player *player = player_of(test, account);
    if (!player->wants_to_play)
        throng_test_fail(test, "'%s' cannot send %s, having left or been sent away", account,
                         type->root.name);
    uint32_t *words = pack(type, input);
    bool is_sent = kit_send_words(player->client, type, words);
    g_free(words);
    if (!is_sent)
        throng_test_fail(test, "'%s' has too many inputs waiting to send %s; advance between them",
                         account, type->root.name);
}

static void deliver(throng_test *test, backend_message delivery, throng_payload event)
{
    const schema_type *type = kit_type(test, event.type, ROLE_EVENT);
    uint32_t *words = pack(type, event);
    buffer payload = {0};
    payload_write(type, words, &payload);
    delivery.payload = cursor_over(payload.items, payload.count);
    char key[24];
    g_snprintf(key, sizeof key, "%" G_GUINT64_FORMAT, ++test->deliveries);
    throng_error error = {.message = "there is no such entity in the world"};
    delivery_verdict verdict =
        keeper_deliver(stand_keeper(test->stand), key, "", &delivery, &error);
    free(payload.items);
    g_free(words);
    test->reading->is_current = false;
    if (verdict != DELIVERY_STORED)
        throng_test_fail(test, "cannot deliver %s: %s", type->root.name, error.message);
}

void throng_test_deliver(throng_test *test, const char *account, throng_payload event)
{
    check_account(test, account);
    backend_message delivery = {0};
    g_strlcpy(delivery.account, account, sizeof delivery.account);
    deliver(test, delivery, event);
}

void throng_test_deliver_to(throng_test *test, throng_id entity, throng_payload event)
{
    deliver(test, (backend_message){.entity = entity}, event);
}

/* Kicks and bans --------------------------------------------------------------------------------
 */

bool throng_test_kick(throng_test *test, const char *account)
{
    check_account(test, account);
    return keeper_kick(stand_keeper(test->stand), account, "kicked");
}

static void set_ban(throng_test *test, const char *account, const account_ban *ban)
{
    check_account(test, account);
    throng_error error;
    if (!keeper_ban(stand_keeper(test->stand), account, ban, &error))
        throng_test_fail(test, "%s", error.message);
}

void throng_test_ban(throng_test *test, const char *account)
{
    set_ban(test, account, &(account_ban){BAN_FOR_EVER, BAN_DEFAULT_REASON});
}

void throng_test_unban(throng_test *test, const char *account)
{
    set_ban(test, account, &(account_ban){0});
}

/* Grants and erasure --------------------------------------------------------------------------- */

void throng_test_grant(throng_test *test, const char *account, const char *roles,
                       const char *entitlements)
{
    check_account(test, account);
    const account_book book = keeper_begin(stand_keeper(test->stand), STORE_WRITE);
    accounts_set_grants(&book, account, roles, entitlements);
    commit(test, account);
}

void throng_test_erase(throng_test *test, const char *account)
{
    check_account(test, account);
    const account_book book = keeper_begin(stand_keeper(test->stand), STORE_WRITE);
    erasure_begin(&book, account);
    commit(test, account);
}
