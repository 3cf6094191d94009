/* Packets that belong to no connection: challenges, `connect`, and the server browser's queries.

   Their source may be forged, so nothing is kept for one, and a reply is no longer than its
   request. The stock browser's queries are too short for that and cannot be challenged, so those
   from a local network or from a connected client are answered out of a small ration. */
#include "quake/mirror/state.h"
#include "quake/protocol/adaptive.h"

enum {
    CHALLENGE_PERIOD_US = 30 * Q3_SECOND_US, /* One lasts through its period and the next. */
    RECONNECT_AFTER_US = 3 * Q3_SECOND_US,
    LONGEST_TOKEN = 128,
    RATION_BYTES = 4096, /* The longest status. */
    HOST_BYTES_PER_SECOND = 512,
    ALL_BYTES_PER_SECOND = 4096,
};

typedef struct knock {
    q3_mirror *mirror;
    const address *from;
    size_t size;
} knock;

static bool is_local(const address *from)
{
    address place = q3_plain_address(*from);
    const uint8_t *bytes = place.bytes;
    if (place.version == 6)
        return address_is_loopback(&place) || (bytes[0] & 0xfe) == 0xfc ||
               (bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80);
    return bytes[0] == 127 || bytes[0] == 10 || (bytes[0] == 172 && (bytes[1] & 0xf0) == 16) ||
           (bytes[0] == 192 && bytes[1] == 168) || (bytes[0] == 169 && bytes[1] == 254);
}

static uint64_t time_for(size_t bytes, uint64_t bytes_per_second)
{
    return bytes * Q3_SECOND_US / bytes_per_second;
}

static bool may_reply(const knock *asked, size_t size)
{
    q3_mirror *mirror = asked->mirror;
    if (size <= asked->size)
        return true;
    if (!mirror->options.public_queries && !is_local(asked->from) &&
        !q3_roster_find(mirror, asked->from))
        return false;
    address host = *asked->from;
    host.port = 0;
    uint64_t *own = &mirror->queries_spent_us[q3_roster_hash(mirror, &host, 0) % Q3_QUERY_RATIONS];
    return q3_spend(own, mirror->now_us, time_for(size, HOST_BYTES_PER_SECOND),
                    time_for(RATION_BYTES, HOST_BYTES_PER_SECOND)) &&
           q3_spend(&mirror->all_queries_spent_us, mirror->now_us,
                    time_for(size, ALL_BYTES_PER_SECOND),
                    time_for(4 * RATION_BYTES, ALL_BYTES_PER_SECOND));
}

__attribute__((format(printf, 2, 3))) static void reply(const knock *asked, const char *format, ...)
{
    char packet[RATION_BYTES] = Q3_CONNECTIONLESS;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(packet + 4, sizeof packet - 4, format, arguments);
    va_end(arguments);
    const q3_mirror_options *options = &asked->mirror->options;
    if (may_reply(asked, strlen(packet)))
        options->send(options->user, asked->from, (const uint8_t *)packet, strlen(packet));
}

static uint32_t challenge_for(const knock *asked, uint64_t periods_ago)
{
    uint64_t period = asked->mirror->now_us / CHALLENGE_PERIOD_US + 2 - periods_ago;
    return q3_roster_hash(asked->mirror, asked->from, period) & INT32_MAX;
}

void q3_door_answer(q3_viewer *viewer, const char *refusal)
{
    /* It has answered a challenge. */
    knock verified = {viewer->mirror, &viewer->place, SIZE_MAX};
    if (refusal)
        reply(&verified, "print\n%s\n", refusal);
    else
        reply(&verified, "connectResponse %u", viewer->challenge);
    viewer->answered = !refusal;
}

static const char *find_refusal(const q3_mirror *mirror, const char *userinfo)
{
    if (q3_info_number(userinfo, "protocol", 0) != Q3_PROTOCOL)
        return "This server speaks OpenArena's protocol 71.";
    if (!mirror->live->level)
        return "The match has not started yet.";
    return mirror->viewers.count >= mirror->options.most_viewers ? "This mirror is full." : NULL;
}

static void take_connect(const knock *asked, cursor packed)
{
    char text[Q3_TEXT_BYTES + 2];
    if (!q3_adaptive_unpack(packed, text, sizeof text))
        return;
    g_auto(GStrv) words = q3_split(q3_clean_text(text));
    const char *userinfo = q3_word(words, 0);
    uint32_t challenge = q3_info_number(userinfo, "challenge", -1);
    if (challenge != challenge_for(asked, 0) && challenge != challenge_for(asked, 1)) {
        reply(asked, "print\nBad challenge; reconnect.\n");
        return;
    }
    q3_mirror *mirror = asked->mirror;
    q3_viewer *known = q3_roster_find(mirror, asked->from);
    if (known && known->challenge == challenge &&
        (!known->channel.received || mirror->now_us < known->connected_us + RECONNECT_AFTER_US)) {
        if (known->answered)
            q3_door_answer(known, NULL);
        return;
    }
    if (known)
        q3_roster_remove(known, "reconnected");
    const char *refusal = find_refusal(mirror, userinfo);
    if (refusal)
        reply(&(knock){mirror, asked->from, SIZE_MAX}, "print\n%s\n", refusal);
    else
        q3_roster_add(mirror, asked->from, q3_info_number(userinfo, "qport", 0), challenge,
                      userinfo);
}

static void answer_info(const knock *asked, const char *token)
{
    static const char *const copied[][2] = {{"hostname", "sv_hostname"},
                                            {"mapname", "mapname"},
                                            {"sv_maxclients", "sv_maxclients"},
                                            {"gametype", "g_gametype"},
                                            {"g_needpass", "g_needpass"}};
    const q3_mirror *mirror = asked->mirror;
    g_autoptr(GString) info = g_string_new(NULL);
    for (size_t index = 0; index < COUNT_OF(copied); index++) {
        g_autofree char *value =
            q3_info_text(q3_stage_string(mirror->live, Q3_SERVER_INFO), copied[index][1]);
        g_string_append_printf(info, "\\%s\\%s", copied[index][0], value);
    }
    uint32_t clients = 0;
    uint32_t humans = 0;
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        clients += q3_stage_scene(mirror->live)->slots[slot].status != Q3_SLOT_FREE;
        humans += q3_stage_scene(mirror->live)->slots[slot].session != 0;
    }
    reply(asked,
          "infoResponse\n\\challenge\\%s\\gamename\\Quake3Arena\\protocol\\%d\\pure\\0%s"
          "\\clients\\%u\\g_humanplayers\\%u\\viewers\\%u",
          token, Q3_PROTOCOL, info->str, clients, humans, mirror->by_address.count);
}

static void answer_status(const knock *asked, const char *token)
{
    const q3_stage *stage = asked->mirror->live;
    g_autoptr(GString) players = g_string_new(NULL);
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        const q3_slot *held = &q3_stage_scene(stage)->slots[slot];
        if (held->status == Q3_SLOT_FREE)
            continue;
        g_autofree char *name = q3_stage_player_name(stage, slot);
        g_string_append_printf(players, "%d %u \"%s\"\n",
                               (int32_t)held->player.words[Q3_PLAYER_SCORE],
                               held->player.words[Q3_PLAYER_PING], name);
    }
    reply(asked, "statusResponse\n%s%s%s\n%s", *token ? "\\challenge\\" : "", token,
          q3_stage_string(stage, Q3_SERVER_INFO), players->str);
}

void q3_door_receive(q3_mirror *mirror, const address *from, cursor packet)
{
    static const char connect_word[] = "connect ";
    const knock asked = {mirror, from, packet.left};
    take_u32(&packet);
    cursor packed = packet;
    cursor first = take_span(&packed, strlen(connect_word));
    if (!first.failed && memcmp(first.at, connect_word, first.left) == 0) {
        take_connect(&asked, packed);
        return;
    }
    g_autofree char *line = g_strndup((const char *)packet.at, MIN(packet.left, 2 * LONGEST_TOKEN));
    g_auto(GStrv) words = q3_split(q3_clean_text(line));
    const char *verb = q3_word(words, 0);
    const char *token = q3_word(words, 1);
    bool can_query = mirror->live->level && strlen(token) <= LONGEST_TOKEN && !strchr(token, '\\');
    /* The stock reply repeats the client's number and adds the protocol's. Without them it is
       shorter than the request, and clients take it to mean the format that we speak. */
    if (g_ascii_strcasecmp(verb, "getchallenge") == 0)
        reply(&asked, "challengeResponse %u", challenge_for(&asked, 0));
    else if (can_query && g_ascii_strcasecmp(verb, "getinfo") == 0)
        answer_info(&asked, token);
    else if (can_query && g_ascii_strcasecmp(verb, "getstatus") == 0)
        answer_status(&asked, token);
}
