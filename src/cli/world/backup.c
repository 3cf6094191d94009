#include "cli/world/backup.h"

#include "cli/output.h"
#include "cli/serving.h"
#include "server/data/backup.h"

typedef json_t *backup_action(const char *folder, const char *store_url, const char *file,
                              throng_error *error);

static int perform(const command_usage *usage, backup_action *act, int argc, char **argv)
{
    g_autofree char *data = NULL;
    g_autofree char *store = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data, "The world's data folder (" DEFAULT_DATA ")",
         "DIR"},
        {"store", 0, 0, G_OPTION_ARG_STRING, &store,
         "Its PostgreSQL, if it has one (or set THRONG_STORE)", "URL"},
        JSON_FLAG(as_json),
        {0},
    };
    if (!command_parse(usage, flags, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    json_t *result =
        act(data ? data : DEFAULT_DATA, store ? store : getenv("THRONG_STORE"), argv[1], &error);
    if (!result)
        return command_fail(&error);
    output_result(result, as_json);
    return EXIT_SUCCESS;
}

int backup_command(int argc, char **argv)
{
    const command_usage usage = {
        "throng admin backup",
        "FILE",
        "Copies the store and the keys into one file. The world may be running.",
        "throng admin backup nightly.backup --data /var/lib/throng",
        1,
        1};
    return perform(&usage, data_back_up, argc, argv);
}

int restore_command(int argc, char **argv)
{
    const command_usage usage = {
        "throng admin restore",
        "FILE",
        "Puts a backup in place of a stopped world's store and keys, and keeps what it replaces in "
        "the data folder. If the world has a Redis, start it next with --from-save.",
        "throng admin restore nightly.backup --data /var/lib/throng",
        1,
        1};
    return perform(&usage, data_restore, argc, argv);
}
