/* The handshake, and what a client sends. */
#include "quake/client/client.h"

#include "quake/protocol/adaptive.h"
#include "quake/protocol/delta.h"

enum { KNOCK_INTERVAL_US = 1000000, FAREWELLS = 3 };

q3_client *q3_client_create(const q3_client_options *options)
{
    q3_client *client = g_new0(q3_client, 1);
    client->options = *options;
    client->options.userinfo = g_strdup(options->userinfo);
    client->channel = (q3_channel){true, options->qport};
    client->long_string = g_string_new(NULL);
    return client;
}

void q3_client_destroy(q3_client *client)
{
    for (int index = 0; index < Q3_STRINGS; index++)
        g_free(client->strings[index]);
    for (int index = 0; index < Q3_KEPT_SNAPSHOTS; index++)
        free(client->snapshots[index].entities.items);
    for (int index = 0; index < Q3_KEPT_COMMANDS; index++) {
        g_free(client->server_commands[index]);
        g_free(client->commands[index]);
    }
    g_string_free(client->long_string, TRUE);
    free(client->channel.fragments.items);
    g_free((char *)client->options.userinfo);
    g_free(client->baselines);
    g_free(client->complaint);
    g_free(client);
}

static void take_connectionless(q3_client *client, cursor packet)
{
    g_autofree char *text = g_strndup((const char *)packet.at, packet.left);
    g_auto(GStrv) words = q3_split(text);
    const char *verb = q3_word(words, 0);
    int32_t number;
    if (strcmp(verb, "challengeResponse") == 0 && client->state == Q3_CLIENT_CHALLENGING &&
        q3_parse_number(q3_word(words, 1), INT32_MIN, INT32_MAX, &number)) {
        client->challenge = number;
        client->state = Q3_CLIENT_CONNECTING;
        client->knocked_us = 0;
    } else if (strcmp(verb, "connectResponse") == 0 && client->state == Q3_CLIENT_CONNECTING) {
        client->state = Q3_CLIENT_CONNECTED;
        g_clear_pointer(&client->complaint, g_free);
    } else if (g_str_has_prefix(text, "print\n") && client->state < Q3_CLIENT_CONNECTED) {
        g_free(client->complaint);
        client->complaint = g_strchomp(g_strdup(text + strlen("print\n")));
    }
}

void q3_client_receive(q3_client *client, cursor packet)
{
    cursor rest = packet;
    q3_message bytes;
    if (take_u32(&rest) == UINT32_MAX) {
        take_connectionless(client, rest);
    } else if (client->state >= Q3_CLIENT_CONNECTED && client->state != Q3_CLIENT_ENDED &&
               q3_channel_receive(&client->channel, packet, &bytes)) {
        client->channel.received = bytes.sequence;
        client->errors += !q3_client_read_message(client, &bytes);
    }
}

static void knock(q3_client *client)
{
    buffer packet = {0};
    const char *opening = client->state == Q3_CLIENT_CHALLENGING ? Q3_CONNECTIONLESS
                              "getchallenge 1000000000 Quake3Arena"
                                                                 : Q3_CONNECTIONLESS "connect ";
    put_bytes(&packet, opening, strlen(opening));
    if (client->state == Q3_CLIENT_CONNECTING) {
        g_autofree char *text = g_strdup_printf("\"%s\\protocol\\%d\\qport\\%u\\challenge\\%d\"",
                                                client->options.userinfo, Q3_PROTOCOL,
                                                client->channel.qport, (int32_t)client->challenge);
        q3_adaptive_pack(&packet, text);
    }
    client->options.send(client->options.user, packet.items, packet.count);
    free(packet.items);
}

static void send_message(q3_client *client, const q3_move *moves, uint32_t count)
{
    uint32_t last_message = client->channel.received;
    const char *last_command =
        q3_kept_command(client->server_commands, client->last_server_command);
    q3_writer out;
    q3_writer_reset(&out);
    q3_put(&out, client->server_id, 32);
    q3_put(&out, last_message, 32);
    q3_put(&out, client->last_server_command, 32);
    for (uint32_t number = client->acknowledged_command + 1; number <= client->last_command;
         number++) {
        q3_put(&out, Q3_CLIENT_COMMAND, 8);
        q3_put(&out, number, 32);
        q3_put_text(&out, q3_kept_command(client->commands, number));
    }
    if (count && client->state >= Q3_CLIENT_LOADED) {
        bool has_base = client->newest && client->newest->sequence == last_message;
        q3_put(&out, has_base ? Q3_CLIENT_MOVES : Q3_CLIENT_MOVES_NO_BASE, 8);
        q3_put_moves(&out, q3_move_key(client->checksum_feed, last_message, last_command), moves,
                     count);
    }
    q3_put(&out, Q3_CLIENT_END, 8);
    q3_scramble(out.bytes, q3_writer_size(&out), Q3_CLIENT_CLEAR_BYTES,
                client->challenge ^ client->server_id ^ last_message, last_command);
    q3_channel_send(&client->channel, &out, client->options.send, client->options.user);
}

void q3_client_send(q3_client *client, uint64_t now_us, const q3_move *moves, uint32_t count)
{
    if (client->state >= Q3_CLIENT_CONNECTED) {
        if (client->state != Q3_CLIENT_ENDED)
            send_message(client, moves, count);
    } else if (!client->knocked_us || now_us >= client->knocked_us + KNOCK_INTERVAL_US) {
        /* A challenge does not last, so after a refusal start again. */
        if (client->knocked_us && client->complaint)
            client->state = Q3_CLIENT_CHALLENGING;
        client->knocked_us = now_us;
        knock(client);
    }
}

bool q3_client_command(q3_client *client, const char *command)
{
    if (client->last_command - client->acknowledged_command >= Q3_KEPT_COMMANDS - 1)
        return false;
    char **kept = &client->commands[++client->last_command % Q3_KEPT_COMMANDS];
    g_free(*kept);
    *kept = q3_clean_text(g_strndup(command, Q3_TEXT_BYTES - 1));
    return true;
}

void q3_client_leave(q3_client *client)
{
    if (client->state >= Q3_CLIENT_CONNECTED && q3_client_command(client, "disconnect")) {
        for (int sent = 0; sent < FAREWELLS; sent++)
            send_message(client, NULL, 0);
    }
    client->state = Q3_CLIENT_ENDED;
}
