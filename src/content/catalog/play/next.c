/* Giving a player their next puzzle. */
#include "base/error.h"
#include "content/catalog/play/attempt.h"
#include "content/catalog/play/play.h"
#include "content/catalog/play/series.h"

typedef struct puzzle_request {
    catalog_kind *kind;
    const char *id, *pack;
    int64_t level, place;
    bool wants_daily;
} puzzle_request;

static bool read_request(catalog *self, const catalog_call *call, puzzle_request *request,
                         throng_error *error)
{
    *request = (puzzle_request){.kind = call_kind(self, call, error)};
    if (!request->kind ||
        !call_count(call, "level", 1, CATALOG_MAX_LEVEL, &request->level, error) ||
        !call_text(call, "id", &request->id, error) ||
        !call_text(call, "pack", &request->pack, error) ||
        !call_count(call, "place", 1, PACK_MAX_PUZZLES, &request->place, error) ||
        !call_flag(call, "daily", &request->wants_daily, error))
        return false;
    int wishes = (request->level != 0) + (request->id != NULL) + (request->pack != NULL) +
                 request->wants_daily;
    if (wishes > 1)
        return error_set(error, THRONG_INVALID, "send only one of level, id, pack and daily");
    if (request->place && !request->pack)
        return error_set(error, THRONG_INVALID, "place needs a pack");
    return true;
}

static catalog_reply offer_dealt(catalog *self, const char *player, const puzzle_request *request)
{
    dealer deal = dealer_for(self, request->kind, player);
    int64_t attempt = dealer_deal(&deal, request->level);
    if (attempt)
        return attempt_offer(self, attempt);
    catalog_reply refusal =
        reply_error(409,
                    "every level is exhausted: the stock of %s has nothing new for this player; "
                    "add some with 'throng puzzle stock'",
                    request->kind->rules->name);
    json_object_set_new(refusal.body, "exhausted", json_true());
    return refusal;
}

catalog_reply play_next(catalog *self, const catalog_call *call)
{
    catalog_reply refusal;
    const char *player = call_player(call, &refusal);
    if (!player)
        return refusal;
    throng_error error;
    puzzle_request request;
    if (!read_request(self, call, &request, &error))
        return reply_failure(&error);
    if (request.id)
        return series_offer_link(self, player, request.id);
    if (request.pack)
        return series_offer_pack(self, player, request.pack, request.place);
    if (request.wants_daily)
        return series_offer_daily(self, player, request.kind);
    return offer_dealt(self, player, &request);
}
