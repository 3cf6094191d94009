#include "cli/commands.h"
#include "cli/output.h"
#include "cli/world/backup.h"
#include "cli/world/hosting.h"
#include "platform/net/web_client.h"

typedef struct admin_action {
    const char *name, *arguments, *summary, *example;
    const char *keys[2]; /* What the route calls each argument. */
    int required;
} admin_action;

static const admin_action actions[] = {
    {"status", NULL, "Show the shards, nodes and mirrors", "throng admin status"},
    {"save", NULL, "Save the world now", "throng admin save"},
    {"split", "SHARD", "Cut a zone in half", "throng admin split 2", {"shard"}, 1},
    {"merge",
     "SHARD OTHER",
     "Join a zone to its neighbour",
     "throng admin merge 2 3",
     {"shard", "other"},
     2},
    {"add-replica",
     "SHARD",
     "Share a crowded zone with one more shard",
     "throng admin add-replica 2",
     {"shard"},
     1},
    {"remove-replica",
     "SHARD",
     "Give a replica's entities to the others",
     "throng admin remove-replica 3",
     {"shard"},
     1},
    {"move",
     "SHARD [NODE]",
     "Run a shard on another node",
     "throng admin move 2",
     {"shard", "node"},
     1},
    {"drain",
     "ID",
     "Empty a node or a mirror, so that it can be stopped",
     "throng admin drain 4711042",
     {"process"},
     1},
};

static int perform(int argc, char **argv)
{
    const admin_action *action = actions;
    while (strcmp(action->name, argv[0]) != 0)
        action++;
    g_autofree char *url = NULL;
    g_autofree char *data = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"url", 0, 0, G_OPTION_ARG_STRING, &url, "The director (http://" DEFAULT_HTTP ")", "URL"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data,
         "Where its admin key is (" DEFAULT_DATA "; or set THRONG_ADMIN_KEY)", "DIR"},
        JSON_FLAG(as_json),
        {0},
    };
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
    throng_error error;
    world_keys keys;
    if (!keys_load(data ? data : DEFAULT_DATA, false, &keys, &error))
        return command_fail(&error);
    json_t *body = action == actions ? NULL : json_object();
    for (int index = 1; index < argc; index++)
        json_object_set_new(body, action->keys[index - 1],
                            json_integer((json_int_t)ids[index - 1]));
    g_autofree char *route = g_strconcat("v1/admin/", action->name, NULL);
    json_t *answer = web_ask(url ? url : "http://" DEFAULT_HTTP, route, keys.admin, body, &error);
    if (!answer)
        return command_fail(&error);
    output_result(answer, as_json);
    return EXIT_SUCCESS;
}

int admin_command(int argc, char **argv)
{
    command commands[COUNT_OF(actions) + 3] = {
        [COUNT_OF(actions)] = {"backup", "Copy the store and keys to a file", backup_command},
        {"restore", "Put a backup in their place", restore_command},
    };
    for (size_t index = 0; index < COUNT_OF(actions); index++)
        commands[index] = (command){actions[index].name, actions[index].summary, perform};
    return command_dispatch("throng admin", commands, argc, argv);
}
