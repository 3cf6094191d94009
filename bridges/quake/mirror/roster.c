#include "quake/mirror/state.h"

#include <arpa/inet.h>
#include <sodium.h>

enum {
    REPEAT_US = Q3_SECOND_US / 2,
    LEAVING_US = 10 * Q3_SECOND_US,
    SILENCE_US = 30 * Q3_SECOND_US,
    LOADING_SILENCE_US = 200 * Q3_SECOND_US,
    LEAST_RATE = 1000,
    DEFAULT_RATE = 25000,
    MOST_RATE = 90000,
};

uint64_t q3_roster_hash(const q3_mirror *mirror, const address *place, uint64_t number)
{
    uint8_t hashed[sizeof *place + sizeof number];
    memcpy(mempcpy(hashed, place, sizeof *place), &number, sizeof number);
    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, hashed, sizeof hashed, mirror->options.secret);
    return hash ? hash : 1;
}

/* Challenges use the numbers from 1 to far below these. */
#define QPORT_NUMBERS (UINT64_C(1) << 62)
#define SESSION_NUMBERS (UINT64_C(1) << 63)

static uint64_t qport_key(const q3_mirror *mirror, address place, uint16_t qport)
{
    place.port = 0;
    return q3_roster_hash(mirror, &place, QPORT_NUMBERS + qport);
}

q3_viewer *q3_roster_find(const q3_mirror *mirror, const address *place)
{
    return id_map_get(&mirror->by_address, q3_roster_hash(mirror, place, 0));
}

q3_viewer *q3_roster_find_qport(const q3_mirror *mirror, address place, uint16_t qport)
{
    return id_map_get(&mirror->by_qport, qport_key(mirror, place, qport));
}

void q3_roster_move(q3_viewer *viewer, const address *place)
{
    q3_mirror *mirror = viewer->mirror;
    id_map_remove(&mirror->by_address, q3_roster_hash(mirror, &viewer->place, 0));
    viewer->place = *place;
    id_map_put(&mirror->by_address, q3_roster_hash(mirror, place, 0), viewer);
}

void q3_roster_set_userinfo(q3_viewer *viewer, const char *userinfo)
{
    /* The game bans by `ip`, and obeys a player whose `ip` is "localhost". */
    address place = q3_plain_address(viewer->place);
    char ip[INET6_ADDRSTRLEN];
    inet_ntop(place.version == 6 ? AF_INET6 : AF_INET, place.bytes, ip, sizeof ip);
    g_free(viewer->userinfo);
    viewer->userinfo = q3_info_with(userinfo, "ip", ip);
    viewer->userinfo[strnlen(viewer->userinfo, Q3_TEXT_BYTES - 1)] = 0;

    const char *server = q3_stage_string(viewer->mirror->live, Q3_SERVER_INFO);
    int32_t most_rate = q3_info_number(server, "sv_maxRate", 0);
    int32_t least_rate = q3_info_number(server, "sv_minRate", 0);
    int32_t rate = q3_info_number(userinfo, "rate", DEFAULT_RATE);
    int32_t snapshots = q3_info_number(userinfo, "snaps", 20);
    rate = MIN(rate, most_rate > 0 ? MIN(most_rate, MOST_RATE) : MOST_RATE);
    viewer->rate = MAX(MAX(rate, least_rate), LEAST_RATE);
    viewer->snapshot_interval_ms = 1000 / MAX(snapshots, 1);
}

void q3_roster_ask(q3_viewer *viewer, bool wants_slot)
{
    viewer->asking = true;
    viewer->wants_slot = wants_slot;
    viewer->requested_us = viewer->mirror->now_us;
    q3_request_write(&viewer->mirror->requests, wants_slot ? Q3_REQUEST_PLAY : Q3_REQUEST_WATCH,
                     viewer->session, viewer->userinfo);
}

void q3_roster_add(q3_mirror *mirror, const address *place, uint16_t qport, uint32_t challenge,
                   const char *userinfo)
{
    uint64_t session = q3_roster_hash(mirror, place, SESSION_NUMBERS + mirror->sessions_made++);
    /* Short, since a client's header must code to no more than the bytes that go in clear. */
    uint32_t server_id = 1 + session % INT16_MAX;
    q3_viewer *viewer = *ARRAY_PUSH(mirror->viewers) = g_new(q3_viewer, 1);
    *viewer = (q3_viewer){mirror,
                          session,
                          *place,
                          challenge,
                          {.qport = qport},
                          .connected_us = mirror->now_us,
                          .heard_us = mirror->now_us,
                          .stage = mirror->live,
                          .first_server_id = server_id,
                          .server_id = server_id};
    id_map_put(&mirror->by_session, session, viewer);
    id_map_put(&mirror->by_address, q3_roster_hash(mirror, place, 0), viewer);
    id_map_put(&mirror->by_qport, qport_key(mirror, *place, qport), viewer);
    q3_roster_set_userinfo(viewer, userinfo);
    q3_roster_ask(viewer,
                  !mirror->options.spectators_only && !q3_info_number(userinfo, "spectate", 0));
}

static void unseat(q3_viewer *viewer)
{
    if (viewer->role == Q3_PLAYER)
        viewer->mirror->players[viewer->eye] = NULL;
    viewer->role = Q3_UNPLACED;
}

/* Ends its business with the game server. */
static void withdraw(q3_viewer *viewer, const char *reason)
{
    if (viewer->role == Q3_PLAYER || (viewer->asking && viewer->wants_slot))
        q3_request_write(&viewer->mirror->requests, Q3_REQUEST_LEAVE, viewer->session, reason);
    unseat(viewer);
    viewer->asking = false;
    id_map_remove(&viewer->mirror->by_session, viewer->session);
}

void q3_roster_remove(q3_viewer *viewer, const char *reason)
{
    q3_mirror *mirror = viewer->mirror;
    if (viewer->gone)
        return;
    withdraw(viewer, reason);
    id_map_remove(&mirror->by_address, q3_roster_hash(mirror, &viewer->place, 0));
    if (q3_roster_find_qport(mirror, viewer->place, viewer->channel.qport) == viewer)
        id_map_remove(&mirror->by_qport, qport_key(mirror, viewer->place, viewer->channel.qport));
    viewer->gone = true;
}

/* A client runs commands only as it shows snapshots, so it goes on being sent some. */
void q3_roster_dismiss(q3_viewer *viewer, const char *reason)
{
    if (viewer->farewell || viewer->gone)
        return;
    if (!viewer->answered) {
        q3_door_answer(viewer, reason);
        q3_roster_remove(viewer, "disconnected");
        return;
    }
    withdraw(viewer, "disconnected");
    viewer->eye = Q3_CAMERA;
    g_autofree char *words = g_strdelimit(g_strndup(reason, Q3_TEXT_BYTES / 2), "\"", '\'');
    viewer->farewell = g_strdup_printf("disconnect \"%s\"", words);
    viewer->dismissed_us = viewer->mirror->now_us;
    q3_viewer_clear_backlog(viewer);
    q3_viewer_tell(viewer, viewer->farewell);
}

static void place_viewer(q3_viewer *viewer, q3_role role, uint8_t eye)
{
    q3_mirror *mirror = viewer->mirror;
    viewer->asking = false;
    viewer->role = role;
    viewer->eye = eye;
    viewer->stage = role == Q3_PLAYER ? mirror->live : mirror->delayed;
    viewer->served_moment = 0;
    q3_viewer_unload(viewer);
    if (!viewer->answered)
        q3_door_answer(viewer, NULL);
}

void q3_roster_take_answer(q3_mirror *mirror, const q3_event *event)
{
    q3_viewer *viewer = id_map_get(&mirror->by_session, event->subject);
    if (!viewer || !(viewer->asking || event->kind == Q3_EVENT_DROPPED))
        return;
    if (viewer->role == Q3_SPECTATOR && event->kind != Q3_EVENT_DROPPED) {
        viewer->asking = false;
        q3_viewer_print(viewer, *event->text ? event->text : "No slot is free.");
    } else if (event->kind == Q3_EVENT_WATCH) {
        place_viewer(viewer, Q3_SPECTATOR, Q3_CAMERA);
    } else {
        q3_roster_dismiss(viewer, event->text);
    }
}

void q3_roster_seat(q3_mirror *mirror)
{
    const q3_slot *slots = q3_stage_scene(mirror->live)->slots;
    /* A slot that goes without a word was lost with the game server, or while we were cut off. */
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        q3_viewer *player = mirror->players[slot];
        if (player && player->session != slots[slot].session) {
            unseat(player);
            q3_viewer_unload(player);
            q3_roster_ask(player, true);
        }
    }
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        q3_viewer *holder = id_map_get(&mirror->by_session, slots[slot].session);
        if (holder && holder->role != Q3_PLAYER) {
            place_viewer(holder, Q3_PLAYER, slot);
            mirror->players[slot] = holder;
        }
    }
}

static void tend_viewer(q3_viewer *viewer)
{
    q3_mirror *mirror = viewer->mirror;
    bool loading = viewer->phase != Q3_ACTIVE && viewer->channel.received;
    if (mirror->now_us > viewer->heard_us + (loading ? LOADING_SILENCE_US : SILENCE_US) ||
        (viewer->farewell && mirror->now_us > viewer->dismissed_us + LEAVING_US)) {
        q3_roster_remove(viewer, "timed out");
        return;
    }
    q3_viewer_keep_alive(viewer);
    if (mirror->now_us < viewer->requested_us + REPEAT_US)
        return;
    if (viewer->asking) {
        q3_roster_ask(viewer, viewer->wants_slot);
    } else if (viewer->role == Q3_PLAYER) {
        if (viewer->userinfo_changed)
            q3_request_write(&mirror->requests, Q3_REQUEST_USERINFO, viewer->session,
                             viewer->userinfo);
        viewer->userinfo_changed = false;
        viewer->requested_us = mirror->now_us;
        q3_viewer_pass_moves(viewer, NULL, 0);
    }
}

static void free_viewer(q3_viewer *viewer)
{
    q3_viewer_clear_backlog(viewer);
    for (int index = 0; index < Q3_KEPT_COMMANDS; index++)
        g_free(viewer->commands[index]);
    free(viewer->channel.fragments.items);
    g_free(viewer->userinfo);
    g_free(viewer->farewell);
    g_free(viewer);
}

void q3_roster_tend(q3_mirror *mirror)
{
    mirror->tended_us = mirror->now_us;
    for (uint32_t index = mirror->viewers.count; index--;) {
        q3_viewer *viewer = mirror->viewers.items[index];
        if (!viewer->gone)
            tend_viewer(viewer);
        if (viewer->gone) {
            mirror->viewers.items[index] = mirror->viewers.items[--mirror->viewers.count];
            free_viewer(viewer);
        }
    }
}
