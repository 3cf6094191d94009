/* Keys with a role, and the record of what was done with them. */
#include "cli/world/admin.h"

int admin_keys_command(int argc, char **argv)
{
    const command_usage usage = {
        .path = "throng admin keys",
        .summary = "Lists the keys with a role, or adds or revokes one. A new key is shown only "
                   "once. Its holder gives it to the console, or sets THRONG_ADMIN_KEY.",
        .example = "throng admin keys --add maria --role support"};
    g_auto(admin_call) call = {0};
    g_autofree char *added = NULL;
    g_autofree char *role = NULL;
    g_autofree char *revoked = NULL;
    const GOptionEntry flags[] = {
        {"add", 0, 0, G_OPTION_ARG_FILENAME, &added, "Make a key for this holder", "NAME"},
        {"role", 0, 0, G_OPTION_ARG_STRING, &role, "Its role: read, support or operate", "ROLE"},
        {"revoke", 0, 0, G_OPTION_ARG_FILENAME, &revoked, "End this holder's key", "NAME"},
        ADMIN_FLAGS(call),
        {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    if (!added != !role || (added && revoked))
        return command_reject("give --add with --role, or --revoke, or neither");
    if (!added && !revoked)
        return admin_print(&call, "keys", NULL);
    json_t *body = json_pack("{ss ss*}", "name", added ? added : revoked, "role", role);
    return body ? admin_print(&call, added ? "keys" : "keys/revoke", body)
                : command_reject("give the name in UTF-8");
}

int admin_record_command(int argc, char **argv)
{
    const command_usage usage = {.path = "throng admin record",
                                 .summary = "Lists who did what with a key, the newest first.",
                                 .example = "throng admin record --account user-1041"};
    g_auto(admin_call) call = {0};
    g_autofree char *account = NULL;
    g_autofree char *by = NULL;
    g_autofree char *before = NULL;
    g_autofree char *limit = NULL;
    const GOptionEntry flags[] = {
        {"account", 0, 0, G_OPTION_ARG_FILENAME, &account, "Only what was done to this", "ACCOUNT"},
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &by, "Only what this key's holder did", "NAME"},
        {"before", 0, 0, G_OPTION_ARG_STRING, &before, "Go on from the last page's 'next'", "NEXT"},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &limit, "The most on a page (50)", "N"},
        ADMIN_FLAGS(call),
        {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    const char *query[] = {"account", account, "by", by, "before", before, "limit", limit, NULL};
    json_t *page = admin_get(&call, "record", query, &error);
    const json_t *actions = call.as_json ? NULL : json_object_get(page, "actions");
    for (size_t index = 0; index < json_array_size(actions); index++)
        json_object_del(json_array_get(actions, index), "id");
    return admin_show(&call, page, &error);
}
