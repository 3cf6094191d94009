#include "cli/world/admin.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/world/backup.h"
#include "platform/net/web_client.h"

/* Training on a history can take seconds for each region. */
enum { SEED_PATIENCE_S = 300 };

typedef struct admin_action {
    const char *name, *arguments, *summary, *example;
    const char *keys[2]; /* What the route calls each argument. */
    int required;
    bool holds;
} admin_action;

static const admin_action actions[] = {
    {"status", NULL, "Show the shards, nodes and mirrors", "throng admin status"},
    {"save", NULL, "Save the world now", "throng admin save"},
    {"split", "SHARD", "Cut a zone in half", "throng admin split 2", {"shard"}, 1, true},
    {"merge",
     "SHARD OTHER",
     "Join a zone to its neighbour",
     "throng admin merge 2 3",
     {"shard", "other"},
     2,
     true},
    {"add-replica",
     "SHARD",
     "Share a crowded zone with one more shard",
     "throng admin add-replica 2",
     {"shard"},
     1,
     true},
    {"remove-replica",
     "SHARD",
     "Give a replica's entities to the others",
     "throng admin remove-replica 3",
     {"shard"},
     1,
     true},
    {"move",
     "SHARD [NODE]",
     "Run a shard on another node",
     "throng admin move 2",
     {"shard", "node"},
     1,
     true},
    {"drain",
     "ID",
     "Empty a node or a mirror, so that it can be stopped",
     "throng admin drain 4711042",
     {"process"},
     1},
    {"give-up", NULL, "Stop waiting for what the log lost, and go back to the last save",
     "throng admin give-up"},
    {"release",
     "[SHARD]",
     "Let steering undo changes that were made by hand",
     "throng admin release",
     {"shard"}},
};

json_t *admin_ask_by(const admin_call *call, const char *method, const char *route, json_t *body,
                     throng_error *error)
{
    world_keys keys;
    if (!keys_load(call->data ? call->data : DEFAULT_DATA, false, &keys, error)) {
        json_decref(body);
        return NULL;
    }
    g_autofree char *path = g_strconcat("v1/admin/", route, NULL);
    web_request *request =
        web_request_create(call->url ? call->url : "http://" DEFAULT_HTTP, path, keys.admin, body);
    curl_easy_setopt(request->curl, CURLOPT_CUSTOMREQUEST, method);
    if (strcmp(route, "seed") == 0)
        curl_easy_setopt(request->curl, CURLOPT_TIMEOUT, (long)SEED_PATIENCE_S);
    return web_request_finish(request, curl_easy_perform(request->curl), error);
}

json_t *admin_ask(const admin_call *call, const char *route, json_t *body, throng_error *error)
{
    return admin_ask_by(call, body ? "POST" : "GET", route, body, error);
}

json_t *admin_get(const admin_call *call, const char *route, const char *const *query,
                  throng_error *error)
{
    g_autoptr(GString) whole = g_string_new(route);
    for (const char *const *pair = query; *pair; pair += 2) {
        if (!pair[1])
            continue;
        g_string_append_printf(whole, "%c%s=", strchr(whole->str, '?') ? '&' : '?', *pair);
        g_string_append_uri_escaped(whole, pair[1], NULL, FALSE);
    }
    return admin_ask(call, whole->str, NULL, error);
}

int admin_show(const admin_call *call, json_t *answer, const throng_error *error)
{
    if (!answer)
        return command_fail(error);
    output_result(answer, call->as_json);
    return EXIT_SUCCESS;
}

int admin_print(const admin_call *call, const char *route, json_t *body)
{
    throng_error error;
    return admin_show(call, admin_ask(call, route, body, &error), &error);
}

int admin_finish(const admin_call *call, const char *route, json_t *body)
{
    json_object_set_new(body, "author",
                        json_string(call->author ? call->author : g_get_user_name()));
    return admin_print(call, route, body);
}

void admin_release(admin_call *call)
{
    g_free(call->url);
    g_free(call->data);
    g_free(call->author);
}

static int perform(int argc, char **argv)
{
    const admin_action *action = actions;
    while (strcmp(action->name, argv[0]) != 0)
        action++;
    g_auto(admin_call) call = {0};
    double hold_s = -1;
    GOptionEntry flags[] = {
        ADMIN_FLAGS(call),
        AUTHOR_FLAG(call),
        {"hold", 0, 0, G_OPTION_ARG_DOUBLE, &hold_s,
         "How long steering must not undo it (the world's hold_seconds)", "TIME"},
        {0},
    };
    /* The last two flags are only for those that they apply to. */
    flags[COUNT_OF(flags) - 3 + !!action->keys[0] + action->holds] = (GOptionEntry){0};
    g_autofree char *path = g_strconcat("throng admin ", action->name, NULL);
    const command_usage usage = {path,
                                 action->arguments,
                                 action->summary,
                                 action->example,
                                 action->required,
                                 !!action->keys[0] + !!action->keys[1]};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    guint64 ids[2] = {0};
    for (int index = 1; index < argc; index++) {
        if (!g_ascii_string_to_unsigned(argv[index], 10, 1, UINT32_MAX, &ids[index - 1], NULL))
            return command_reject("'%s' is not an id; see 'throng admin status'", argv[index]);
    }
    if (!action->keys[0])
        return admin_print(&call, action->name, action == actions ? NULL : json_object());
    json_t *body = json_object();
    for (int index = 1; index < argc; index++)
        json_object_set_new(body, action->keys[index - 1],
                            json_integer((json_int_t)ids[index - 1]));
    if (hold_s >= 0)
        json_object_set_new(body, "hold_seconds", json_real(hold_s));
    return admin_finish(&call, action->name, body);
}

int admin_command(int argc, char **argv)
{
    command commands[COUNT_OF(actions) + 32] = {
        [COUNT_OF(actions)] = {"actions", "List what steering and operators have done",
                               admin_actions_command},
        {"deploy", "Ship a game's folder to the running world", admin_deploy_command},
        {"rollback", "Go back to the release before this one", admin_rollback_command},
        {"faults", "List, retry or discard what has crashed game code", admin_faults_command},
        {"announce", "Tell steering of a crowd to come", admin_announce_command},
        {"cancel", "Call off an event or a reservation", admin_cancel_command},
        {"seed", "Give steering a history of player counts", admin_seed_command},
        {"backup", "Copy the store and keys to a file", backup_command},
        {"restore", "Put a backup in their place", restore_command},
        {"accounts", "Find accounts by id or by part of a name", admin_accounts_command},
        {"inspect", "Show an account, and one of its characters", admin_inspect_command},
        {"kick", "Take a player out of the world", admin_kick_command},
        {"ban", "Kick an account, and refuse it", admin_ban_command},
        {"unban", "Lift a ban", admin_unban_command},
        {"revoke", "End every credential of an account", admin_revoke_command},
        {"grant", "Set an account's roles or entitlements", admin_grant_command},
        {"send", "Send an account an event", admin_send_command},
        {"waiting", "List or cancel the events that wait for an account", admin_waiting_command},
        {"export", "Print all that is held about an account", admin_export_command},
        {"erase", "Erase an account for good", admin_erase_command},
        {"erasures", "List the erased, or erase them again after a restore",
         admin_erasures_command},
        {"keys", "List, add or revoke keys with a role", admin_keys_command},
        {"record", "List who did what with a key", admin_record_command},
    };
    for (size_t index = 0; index < COUNT_OF(actions); index++)
        commands[index] = (command){actions[index].name, actions[index].summary, perform};
    return command_dispatch("throng admin", commands, argc, argv);
}
