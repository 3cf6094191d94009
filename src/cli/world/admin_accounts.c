/* The commands of the support desk. */
#include "cli/world/admin.h"

#define CHARACTER_FLAG(into, purpose)                                                              \
    {                                                                                              \
        "character", 0, 0, G_OPTION_ARG_STRING, &(into), purpose, "NUMBER"                         \
    }
#define REASON_FLAG(into)                                                                          \
    {                                                                                              \
        "reason", 0, 0, G_OPTION_ARG_FILENAME, &(into), "What the player is told", "TEXT"          \
    }

/* For what a shell passed that is not UTF-8, which JSON cannot hold. */
static int post(const admin_call *call, const char *route, json_t *body)
{
    return body ? admin_print(call, route, body) : command_reject("give all text in UTF-8");
}

static json_t *as_row(const json_t *account)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const json_t *characters = json_object_get(account, "characters");
    for (size_t index = 0; index < json_array_size(characters); index++)
        g_string_append_printf(
            names, "%s%s", index ? ", " : "",
            json_string_value(json_object_get(json_array_get(characters, index), "name")));
    return json_pack("{sO sO sb sO ss}", "account", json_object_get(account, "account"), "in_world",
                     json_object_get(account, "in_world"), "banned",
                     json_is_object(json_object_get(account, "ban")), "seen",
                     json_object_get(account, "seen"), "characters", names->str);
}

int admin_accounts_command(int argc, char **argv)
{
    const command_usage usage = {
        "throng admin accounts", "[SEARCH]",
        "Finds the account with this id, and those with this in a character's name; or lists all.",
        "throng admin accounts ada --limit 20", .max_arguments = 1};
    g_auto(admin_call) call = {0};
    g_autofree char *after = NULL;
    g_autofree char *limit = NULL;
    const GOptionEntry flags[] = {
        {"after", 0, 0, G_OPTION_ARG_FILENAME, &after, "Go on from the last page's 'next'", "NEXT"},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &limit, "The most on a page (50)", "N"},
        ADMIN_FLAGS(call),
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    const char *query[] = {"search", argc > 1 ? argv[1] : NULL, "after", after, "limit", limit,
                           NULL};
    json_t *page = admin_get(&call, "accounts", query, &error);
    json_t *accounts = call.as_json ? NULL : json_object_get(page, "accounts");
    for (size_t index = 0; index < json_array_size(accounts); index++)
        json_array_set_new(accounts, index, as_row(json_array_get(accounts, index)));
    return admin_show(&call, page, &error);
}

int admin_inspect_command(int argc, char **argv)
{
    const command_usage usage = {"throng admin inspect",
                                 "ACCOUNT",
                                 "Shows an account and a character's fields, online or not.",
                                 "throng admin inspect user-1041 --character 2",
                                 1,
                                 1};
    g_auto(admin_call) call = {0};
    g_autofree char *character = NULL;
    const GOptionEntry flags[] = {
        CHARACTER_FLAG(character, "Which one (the one last played)"), ADMIN_FLAGS(call), {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    const char *query[] = {"account", argv[1], "character", character, NULL};
    return admin_show(&call, admin_get(&call, "accounts", query, &error), &error);
}

int admin_kick_command(int argc, char **argv)
{
    const command_usage usage = {"throng admin kick",
                                 "ACCOUNT",
                                 "Ends a player's visit at once. They may join again.",
                                 "throng admin kick user-1041 --reason 'Stuck in a wall'",
                                 1,
                                 1};
    g_auto(admin_call) call = {0};
    g_autofree char *reason = NULL;
    const GOptionEntry flags[] = {REASON_FLAG(reason), ADMIN_FLAGS(call), {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    return post(&call, "kick", json_pack("{ss ss*}", "account", argv[1], "reason", reason));
}

int admin_ban_command(int argc, char **argv)
{
    const command_usage usage = {"throng admin ban",
                                 "ACCOUNT",
                                 "Kicks an account, and refuses all its characters.",
                                 "throng admin ban user-1041 --for 7d --reason Spam",
                                 1,
                                 1};
    g_auto(admin_call) call = {0};
    g_autofree char *reason = NULL;
    double seconds = -1;
    const GOptionEntry flags[] = {
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "How long (for ever)", "SECONDS"},
        REASON_FLAG(reason),
        ADMIN_FLAGS(call),
        {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    return post(&call, "ban",
                json_pack("{ss ss* so*}", "account", argv[1], "reason", reason, "seconds",
                          seconds == -1 ? NULL : json_real(seconds)));
}

static int post_account(const command_usage *usage, int argc, char **argv)
{
    g_auto(admin_call) call = {0};
    const GOptionEntry flags[] = {ADMIN_FLAGS(call), {0}};
    const char *route = strrchr(usage->path, ' ') + 1;
    if (!command_parse(usage, flags, &argc, &argv))
        return EXIT_USAGE;
    return post(&call, route, json_pack("{ss}", "account", argv[1]));
}

int admin_unban_command(int argc, char **argv)
{
    const command_usage usage = {"throng admin unban",           "ACCOUNT", "Lifts a ban.",
                                 "throng admin unban user-1041", 1,         1};
    return post_account(&usage, argc, argv);
}

int admin_revoke_command(int argc, char **argv)
{
    const command_usage usage = {
        "throng admin revoke",
        "ACCOUNT",
        "Ends every credential of an account, and its visit. Its player must sign in again, which "
        "a guest cannot.",
        "throng admin revoke user-1041",
        1,
        1};
    return post_account(&usage, argc, argv);
}

static json_t *split_list(const char *text)
{
    if (!text)
        return NULL;
    json_t *list = json_array();
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    for (char **name = names; *name; name++) {
        if (*g_strstrip(*name))
            json_array_append_new(list, json_string(*name));
    }
    return list;
}

int admin_grant_command(int argc, char **argv)
{
    const command_usage usage = {"throng admin grant",
                                 "ACCOUNT",
                                 "Replaces an account's roles or entitlements, online or not.",
                                 "throng admin grant user-1041 --roles moderator,tester",
                                 1,
                                 1};
    g_auto(admin_call) call = {0};
    g_autofree char *roles = NULL;
    g_autofree char *entitlements = NULL;
    const GOptionEntry flags[] = {
        {"roles", 0, 0, G_OPTION_ARG_FILENAME, &roles, "All its roles; '' for none", "NAME,..."},
        {"entitlements", 0, 0, G_OPTION_ARG_FILENAME, &entitlements, "All its entitlements",
         "NAME,..."},
        ADMIN_FLAGS(call),
        {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    return post(&call, "grant",
                json_pack("{ss so* so*}", "account", argv[1], "roles", split_list(roles),
                          "entitlements", split_list(entitlements)));
}

int admin_send_command(int argc, char **argv)
{
    const command_usage usage = {
        "throng admin send",
        "ACCOUNT TYPE [FIELDS]",
        "Sends an event of the schema, with its fields in JSON. It waits if the player is away.",
        "throng admin send user-1041 gift '{\"gold\": 500}' --id ticket-8812",
        2,
        3};
    g_auto(admin_call) call = {0};
    g_autofree char *character = NULL;
    g_autofree char *id = NULL;
    const GOptionEntry flags[] = {
        CHARACTER_FLAG(character, "For this one only (whichever plays next)"),
        {"id", 0, 0, G_OPTION_ARG_FILENAME, &id, "Makes it safe to repeat (a new one)", "ID"},
        ADMIN_FLAGS(call),
        {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    json_error_t problem;
    json_t *fields = json_loads(argc > 3 ? argv[3] : "{}", 0, &problem);
    if (!fields)
        return command_reject("FIELDS is no JSON: %s; write it like '{\"gold\": 500}'",
                              problem.text);
    id = id ? id : g_uuid_string_random();
    return post(&call, "events",
                json_pack("{ss ss ss so ss*}", "id", id, "account", argv[1], "type", argv[2],
                          "fields", fields, "character", character));
}

int admin_waiting_command(int argc, char **argv)
{
    const command_usage usage = {"throng admin waiting",
                                 "ACCOUNT",
                                 "Lists the events that wait for an account, or cancels one.",
                                 "throng admin waiting user-1041 --cancel 17",
                                 1,
                                 1};
    g_auto(admin_call) call = {0};
    g_autofree char *cancel = NULL;
    g_autofree char *after = NULL;
    const GOptionEntry flags[] = {
        {"cancel", 0, 0, G_OPTION_ARG_STRING, &cancel, "Destroy the one with this number",
         "NUMBER"},
        {"after", 0, 0, G_OPTION_ARG_STRING, &after, "Go on from the last page's 'next'", "NEXT"},
        ADMIN_FLAGS(call),
        {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    if (cancel)
        return post(&call, "waiting/cancel",
                    json_pack("{ss ss}", "account", argv[1], "number", cancel));
    throng_error error;
    const char *query[] = {"account", argv[1], "after", after, NULL};
    return admin_show(&call, admin_get(&call, "waiting", query, &error), &error);
}
