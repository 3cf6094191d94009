/* All that the catalog holds about one player. */
#include "base/error.h"
#include "content/catalog/play/play.h"
#include "content/catalog/records.h"

/* Their history at one kind, with every page of it. */
static json_t *export_kind(catalog *self, const char *name, const char *kind, throng_error *error)
{
    json_auto_t *asked = json_pack("{ss si}", "kind", kind, "limit", 1000);
    json_auto_t *whole = NULL;
    do {
        catalog_reply reply = play_history(self, &(catalog_call){.body = asked, .caller = name});
        json_auto_t *page = reply.body;
        if (reply.status != 200) {
            error_set(error, THRONG_FAILED, "%s",
                      json_string_value(json_object_get(page, "error")));
            return NULL;
        }
        json_object_set(asked, "from", json_object_get(page, "older"));
        json_object_del(page, "older");
        if (whole)
            json_array_extend(json_object_get(whole, "attempts"),
                              json_object_get(page, "attempts"));
        else
            whole = json_incref(page);
    } while (json_is_string(json_object_get(asked, "from")));
    return json_incref(whole);
}

json_t *play_export(catalog *self, const char *name, throng_error *error)
{
    json_auto_t *kinds = json_array();
    for (uint32_t index = 0; index < self->kind_count; index++) {
        json_auto_t *history = export_kind(self, name, self->kinds[index].rules->name, error);
        if (!history)
            return NULL;
        if (json_array_size(json_object_get(history, "attempts")))
            json_array_append(kinds, history);
    }
    return json_incref(kinds);
}

static int64_t find_any(catalog *self, const char *name)
{
    return catalog_read_number(STORE_QUERY(
        self->kept, "SELECT number FROM catalog_players WHERE name = $1", sql_text(name)));
}

bool play_erase(catalog *self, const char *name, throng_error *error)
{
    catalog_begin(self, STORE_READ);
    bool has_played = find_any(self, name);
    if (!catalog_commit(self, error) || (has_played && !catalog_settle(self, error)))
        return false;
    if (!has_played)
        return true;
    catalog_begin(self, STORE_WRITE);
    for (int64_t number; (number = find_any(self, name));)
        player_erase(self, number);
    return catalog_commit(self, error);
}
