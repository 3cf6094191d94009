/* What a client is sent. */
#include "quake/client/client.h"

#include "quake/protocol/delta.h"

static void set_string(q3_client *client, uint32_t index, const char *text)
{
    g_free(client->strings[index]);
    client->strings[index] = *text ? g_strdup(text) : NULL;
    if (index == Q3_SYSTEM_INFO)
        client->server_id = q3_info_number(text, "sv_serverid", 0);
}

static void run_command(q3_client *client, const char *command)
{
    g_auto(GStrv) words = q3_split(command);
    const char *verb = q3_word(words, 0);
    bool whole = strcmp(verb, "cs") == 0;
    int32_t index;
    if (strcmp(verb, "disconnect") == 0) {
        g_free(client->complaint);
        client->complaint = g_strdup(q3_word(words, 1));
        q3_client_leave(client);
    } else if ((whole || g_str_has_prefix(verb, "bcs")) &&
               q3_parse_number(q3_word(words, 1), 0, Q3_STRINGS - 1, &index)) {
        if (whole || strcmp(verb, "bcs0") == 0 || client->long_string->len > Q3_STRING_BYTES)
            g_string_truncate(client->long_string, 0);
        g_string_append(client->long_string, q3_word(words, 2));
        if (whole || strcmp(verb, "bcs2") == 0)
            set_string(client, index, client->long_string->str);
    }
    if (client->options.on_command)
        client->options.on_command(client->options.user, command);
}

static void read_command(q3_client *client, q3_reader *in)
{
    uint32_t number = q3_take(in, 32);
    char text[Q3_TEXT_BYTES];
    q3_take_text(in, text, sizeof text);
    if (in->failed || number <= client->last_server_command)
        return;
    client->errors += client->gamestates && number != client->last_server_command + 1;
    client->last_server_command = number;
    char **kept = &client->server_commands[number % Q3_KEPT_COMMANDS];
    g_free(*kept);
    *kept = g_strdup(text);
    run_command(client, text);
}

static void read_gamestate(q3_client *client, q3_reader *in)
{
    for (int index = 0; index < Q3_STRINGS; index++)
        g_clear_pointer(&client->strings[index], g_free);
    for (int index = 0; index < Q3_KEPT_SNAPSHOTS; index++)
        client->snapshots[index].sequence = 0;
    g_free(client->baselines);
    client->baselines = g_new0(q3_entity, Q3_ENTITIES);
    client->newest = NULL;
    client->last_server_command = q3_take(in, 32);
    for (uint32_t opcode; (opcode = q3_take(in, 8)) != Q3_SERVER_END && !in->failed;) {
        uint32_t index = q3_take(in, opcode == Q3_SERVER_BASELINE ? Q3_ENTITY_BITS : 16);
        char text[Q3_STRING_BYTES];
        if (opcode == Q3_SERVER_BASELINE) {
            q3_take_entity(in, &client->baselines[index]);
        } else if (opcode == Q3_SERVER_STRING && index < Q3_STRINGS) {
            q3_take_text(in, text, sizeof text);
            set_string(client, index, text);
        } else {
            q3_reader_fail(in);
        }
    }
    client->slot = q3_take(in, 32);
    client->checksum_feed = q3_take(in, 32);
    client->state = Q3_CLIENT_LOADED;
    client->gamestates++;
}

static void read_entities(const q3_client *client, q3_reader *in, const q3_snapshot *base,
                          q3_snapshot *now)
{
    uint32_t old = 0;
    for (uint32_t least = 0; !in->failed;) {
        uint32_t number = q3_take(in, Q3_ENTITY_BITS);
        while (old < base->entities.count && base->entities.items[old].words[0] < number)
            *ARRAY_PUSH(now->entities) = base->entities.items[old++];
        if (number < least || now->entities.count > Q3_SNAPSHOT_ENTITIES)
            q3_reader_fail(in);
        if (number == Q3_NO_ENTITY)
            return;
        bool known = old < base->entities.count && base->entities.items[old].words[0] == number;
        q3_entity entity = known ? base->entities.items[old++] : client->baselines[number];
        entity.words[0] = number;
        if (q3_take_entity(in, &entity))
            *ARRAY_PUSH(now->entities) = entity;
        least = number + 1;
    }
}

static void read_snapshot(q3_client *client, q3_reader *in, const q3_message *bytes)
{
    static const q3_snapshot nothing;
    int32_t time_ms = (int32_t)q3_take(in, 32);
    uint32_t back = q3_take(in, 8);
    uint32_t flags = q3_take(in, 8);
    /* A stock server sends these to a client that is still loading, even across a map change. */
    if (flags & Q3_SNAPSHOT_INACTIVE || !client->baselines)
        return;
    const q3_snapshot *base =
        back ? &client->snapshots[(bytes->sequence - back) % Q3_KEPT_SNAPSHOTS] : &nothing;
    uint32_t area_bytes = q3_take(in, 8);
    if (back >= Q3_KEPT_SNAPSHOTS || (back && base->sequence != bytes->sequence - back) ||
        area_bytes > sizeof base->hidden_areas ||
        (client->newest && time_ms < client->newest->time_ms)) {
        q3_reader_fail(in);
        return;
    }
    q3_snapshot *now = &client->snapshots[bytes->sequence % Q3_KEPT_SNAPSHOTS];
    now->time_ms = time_ms;
    now->flags = flags;
    now->player = base->player;
    now->entities.count = 0;
    for (uint32_t index = 0; index < area_bytes; index++)
        now->hidden_areas[index] = q3_take(in, 8);
    q3_take_player(in, &now->player);
    if (!client->options.blind)
        read_entities(client, in, base, now);
    if (!client->options.blind && q3_take(in, 8) != Q3_SERVER_END)
        q3_reader_fail(in);
    now->sequence = in->failed ? 0 : bytes->sequence;
    if (in->failed)
        return;
    client->newest = now;
    client->state = Q3_CLIENT_PLAYING;
    if (client->options.on_snapshot)
        client->options.on_snapshot(client->options.user, now, bytes->size);
}

bool q3_client_read_message(q3_client *client, q3_message *bytes)
{
    q3_reader in = q3_reader_over(bytes->bytes, bytes->size);
    q3_scramble(bytes->bytes, bytes->size, Q3_SERVER_CLEAR_BYTES,
                client->challenge ^ bytes->sequence,
                q3_kept_command(client->commands, q3_take(&in, 32)));
    in = q3_reader_over(bytes->bytes, bytes->size);
    uint32_t acknowledged = q3_take(&in, 32);
    if (acknowledged > client->last_command)
        return false;
    client->acknowledged_command = MAX(client->acknowledged_command, acknowledged);
    while (!in.failed && client->state != Q3_CLIENT_ENDED) {
        uint32_t opcode = q3_take(&in, 8);
        if (opcode == Q3_SERVER_SNAPSHOT)
            read_snapshot(client, &in, bytes);
        if (opcode == Q3_SERVER_SNAPSHOT || opcode == Q3_SERVER_END)
            break;
        if (opcode == Q3_SERVER_COMMAND)
            read_command(client, &in);
        else if (opcode == Q3_SERVER_GAMESTATE)
            read_gamestate(client, &in);
        else if (opcode != Q3_SERVER_NOTHING)
            q3_reader_fail(&in);
    }
    return !in.failed;
}
