/* Each kind's settings and stock. */
#include "content/catalog/design/design.h"

static catalog_reply settings_reply(catalog *self, const catalog_call *call, store_access access)
{
    throng_error error;
    catalog_kind *kind = call_kind(self, call, &error);
    if (!kind)
        return reply_failure(&error);
    catalog_begin(self, access);
    catalog_settings *settings = &catalog_read_kind(self, kind)->settings;
    if (access == STORE_WRITE && !catalog_settings_change(settings, call->body, &error))
        return reply_commit(self, reply_failure(&error));
    kind->is_changed = access == STORE_WRITE;
    return reply_commit(self, reply_ok(catalog_settings_json(settings)));
}

catalog_reply design_read_settings(catalog *self, const catalog_call *call)
{
    return settings_reply(self, call, STORE_READ);
}

catalog_reply design_change_settings(catalog *self, const catalog_call *call)
{
    return settings_reply(self, call, STORE_WRITE);
}

/* Each kind's settings, scale and levels. Needs a transaction. */
static json_t *design_stock_json(catalog *self)
{
    json_t *kinds = json_object();
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++) {
        catalog_read_kind(self, kind);
        json_t *levels = json_array();
        store_rows *rows =
            STORE_QUERY(self->kept,
                        "SELECT level, stocked, stocked - dealt, served, served - dealt"
                        " FROM catalog_levels WHERE kind = $1 ORDER BY level",
                        sql_text(kind->rules->name));
        while (store_next(rows))
            json_array_append_new(
                levels, catalog_row_json(rows, (const char *[]){"level", "stocked", "fresh",
                                                                "served", "reused", NULL}));
        json_object_set_new(kinds, kind->rules->name,
                            json_pack("{so so so}", "settings",
                                      catalog_settings_json(&kind->settings), "scale",
                                      scale_json(&kind->scale), "levels", levels));
    }
    return kinds;
}

catalog_reply design_read_stock(catalog *self, const catalog_call *call)
{
    (void)call;
    catalog_begin(self, STORE_READ);
    return reply_commit(self, reply_ok(design_stock_json(self)));
}
