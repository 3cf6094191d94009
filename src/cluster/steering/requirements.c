/* A join's requirements and a world's offer, as JSON. */
#include "base/error.h"
#include "base/suggest.h"
#include "cluster/steering/scheduler.h"
#include "model/entities/listing.h"

uint32_t offer_hash(const char *account)
{
    return (uint32_t)(listing_hash_account(account) >> 32);
}

static bool read_trait(const json_t *from, const char *key, char *text, throng_error *error)
{
    const json_t *value = json_object_get(from, key);
    return !value || json_is_null(value) ||
           (json_is_string(value) &&
            g_strlcpy(text, json_string_value(value), MOST_TRAIT_BYTES + 1) <= MOST_TRAIT_BYTES) ||
           error_set(error, THRONG_INVALID, "%s must be a string of at most %d bytes", key,
                     MOST_TRAIT_BYTES);
}

static bool read_number(const json_t *from, const char *key, double most, double *number,
                        throng_error *error)
{
    const json_t *value = json_object_get(from, key);
    *number = json_number_value(value);
    return !value || json_is_null(value) ||
           (json_is_number(value) && *number >= 0 && *number <= most) ||
           error_set(error, THRONG_INVALID, "%.40s must be a number from 0 to %.0f", key, most);
}

static bool read_pings(const json_t *pings, join_requirements *needs, throng_error *error)
{
    if (pings && (!json_is_object(pings) || json_object_size(pings) > MOST_REGIONS))
        return error_set(
            error, THRONG_INVALID,
            "pings must give the milliseconds to at most %d regions, as in {\"eu\": 35}",
            MOST_REGIONS);
    const char *region;
    json_t *value;
    json_object_foreach ((json_t *)pings, region, value) {
        region_ping *ping = &needs->pings[needs->ping_count++];
        g_strlcpy(ping->region, region, sizeof ping->region);
        if (!read_number(pings, region, 1e6, &ping->ms, error))
            return error_prefix(error, "pings");
    }
    return needs->ping_count || !needs->latency_ms ||
           error_set(error, THRONG_INVALID,
                     "latency_ms needs pings; measure the URLs of /v1/regions");
}

static bool read_friends(const json_t *friends, join_requirements *needs, throng_error *error)
{
    bool ok = !friends || (json_is_array(friends) && json_array_size(friends) <= MOST_FRIENDS);
    for (size_t index = 0; ok && index < json_array_size(friends); index++) {
        const char *account = json_string_value(json_array_get(friends, index));
        needs->friends[needs->friend_count++] = account ? offer_hash(account) : 0;
        ok = account;
    }
    return ok || error_set(error, THRONG_INVALID, "friends must be an array of at most %d accounts",
                           MOST_FRIENDS);
}

bool requirements_read(const json_t *body, join_requirements *needs, throng_error *error)
{
    static const char *const keys[] = {"latency_ms", "pings",       "bandwidth",  "snapshot_rate",
                                       "game",       "genre",       "difficulty", "min_players",
                                       "friends",    "reservation", NULL};
    json_t *asked = json_object_get(body, "requirements");
    const char *place = json_string_value(json_object_get(body, "queue"));
    *needs = (join_requirements){.is_stated = json_is_object(asked),
                                 .place = place ? g_ascii_strtoull(place, NULL, 16) : 0};
    if (asked && !json_is_null(asked) && !needs->is_stated)
        return error_set(error, THRONG_INVALID, "requirements must be an object");
    const char *key;
    json_t *value;
    json_object_foreach (asked, key, value) {
        if (!g_strv_contains(keys, key))
            return error_set(error, THRONG_INVALID, "there is no requirement '%.60s'; %s", key,
                             suggest(key, keys).text);
    }
    return read_trait(asked, "game", needs->game, error) &&
           read_trait(asked, "genre", needs->genre, error) &&
           read_trait(asked, "difficulty", needs->difficulty, error) &&
           read_trait(asked, "reservation", needs->reservation, error) &&
           read_number(asked, "latency_ms", UINT16_MAX, &needs->latency_ms, error) &&
           read_number(asked, "bandwidth", 1e12, &needs->bandwidth, error) &&
           read_number(asked, "snapshot_rate", 1e6, &needs->snapshot_rate, error) &&
           read_number(asked, "min_players", 1e6, &needs->min_players, error) &&
           read_pings(json_object_get(asked, "pings"), needs, error) &&
           read_friends(json_object_get(asked, "friends"), needs, error);
}

json_t *offer_to_json(const world_offer *offer)
{
    json_t *room = json_object();
    json_t *legs = json_object();
    for (uint32_t index = 0; index < offer->region_count; index++) {
        const char *region = offer->regions[index].name;
        json_object_set_new(room, region, json_integer(offer->regions[index].room));
        json_object_set_new(legs, region, json_real(offer->regions[index].log_ms));
    }
    return json_pack("{ss ss ss sf sf sI sI so so}", "game", offer->game, "genre", offer->genre,
                     "difficulty", offer->difficulty, "bandwidth", offer->bandwidth,
                     "snapshot_rate", offer->snapshot_rate, "players", (json_int_t)offer->players,
                     "waiting", (json_int_t)offer->waiting, "room", room, "log_ms", legs);
}

bool offer_from_json(const json_t *given, world_offer *offer)
{
    offer->players = json_integer_value(json_object_get(given, "players"));
    offer->waiting = json_integer_value(json_object_get(given, "waiting"));
    const char *region;
    json_t *room;
    json_object_foreach (json_object_get(given, "room"), region, room) {
        if (offer->region_count == MOST_REGIONS)
            break;
        g_strlcpy(offer->regions[offer->region_count].name, region, sizeof offer->regions->name);
        offer->regions[offer->region_count].log_ms =
            json_number_value(json_object_get(json_object_get(given, "log_ms"), region));
        offer->regions[offer->region_count++].room = json_integer_value(room);
    }
    const char *online = json_string_value(json_object_get(given, "online"));
    size_t size = 0;
    offer->online.items = online ? (uint32_t *)g_base64_decode(online, &size) : NULL;
    offer->online.count = size / sizeof(uint32_t);
    return read_trait(given, "game", offer->game, NULL) && *offer->game &&
           read_trait(given, "genre", offer->genre, NULL) &&
           read_trait(given, "difficulty", offer->difficulty, NULL) &&
           read_number(given, "bandwidth", 1e12, &offer->bandwidth, NULL) &&
           read_number(given, "snapshot_rate", 1e6, &offer->snapshot_rate, NULL);
}
