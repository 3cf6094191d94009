#include "cli/command.h"

#include "base/suggest.h"

#include <stdio.h>
#include <string.h>

static void list_commands(FILE *stream, const char *path, const command *commands)
{
    fprintf(stream, "Usage: %s COMMAND\n\n", path);
    for (const command *each = commands; each->name; each++)
        fprintf(stream, "  %-15s %s\n", each->name, each->summary);
    fprintf(stream, "\nExample:\n  %s %s --help\n", path, commands->name);
}

int command_dispatch(const char *path, const command *commands, int argc, char **argv)
{
    if (argc < 2) {
        list_commands(stderr, path, commands);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        list_commands(stdout, path, commands);
        return EXIT_SUCCESS;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const command *each = commands; each->name; each++) {
        if (strcmp(each->name, argv[1]) == 0)
            return each->run(argc - 1, argv + 1);
        g_ptr_array_add(names, (char *)each->name);
    }
    g_ptr_array_add(names, NULL);
    return command_reject("'%s %s' is not a command; %s", path, argv[1],
                          suggest(argv[1], (const char *const *)names->pdata).text);
}

bool command_parse(const command_usage *usage, const GOptionEntry *flags, int *argc, char ***argv)
{
    g_set_prgname(usage->path);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->arguments);
    g_autofree char *example = g_strdup_printf("Example:\n  %s\n", usage->example);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, flags, NULL);

    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, argc, argv, &problem))
        command_reject("%s; see '%s --help'", problem->message, usage->path);
    else if (*argc - 1 < usage->min_arguments)
        command_reject("'%s' needs %s, as in: %s", usage->path, usage->arguments, usage->example);
    else if (*argc - 1 > usage->max_arguments)
        command_reject("unexpected '%s'; see '%s --help'", (*argv)[usage->max_arguments + 1],
                       usage->path);
    else
        return true;
    return false;
}

bool command_check_range(const char *flag, double value, double low, double high)
{
    if (value >= low && value <= high)
        return true;
    command_reject("%s is %.10g; use %.10g to %.10g", flag, value, low, high);
    return false;
}

int command_choose(const char *flag, const char *value, const char *const *choices)
{
    for (int index = 0; choices[index]; index++) {
        if (g_ascii_strcasecmp(value, choices[index]) == 0)
            return index;
    }
    command_reject("%s is '%s'; %s", flag, value, suggest(value, choices).text);
    return -1;
}

int command_reject(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "throng: %s\n", message);
    return EXIT_USAGE;
}

int command_fail(const throng_error *error)
{
    fprintf(stderr, "throng: %s\n", error->message);
    return error->code == THRONG_INVALID ? EXIT_USAGE : EXIT_FAILURE;
}
