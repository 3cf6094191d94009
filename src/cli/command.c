#include "cli/command.h"

#include "base/suggest.h"
#include "cli/units.h"

#include <math.h>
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
    if (argc > 2 && strcmp(argv[1], "help") == 0) { /* "help run" is "run --help". */
        memmove(argv + 1, argv + 2, (argc - 2) * sizeof *argv);
        argv[argc - 1] = "--help";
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

static const flag_unit *unit_of(const GOptionEntry *flag)
{
    return flag->arg == G_OPTION_ARG_DOUBLE ? units_find(flag->arg_description) : NULL;
}

static char *describe_units_and_example(const command_usage *usage, const GOptionEntry *flags)
{
    GString *text = g_string_new(NULL);
    for (; flags->long_name; flags++) {
        const flag_unit *unit = unit_of(flags);
        if (unit && !strstr(text->str, unit->advice))
            g_string_append_printf(text, "%s: %s.\n", unit->placeholder, unit->advice);
    }
    g_string_append_printf(text, "%sExample:\n  %s\n", text->len ? "\n" : "", usage->example);
    return g_string_free(text, FALSE);
}

static bool read_unit(const GOptionEntry *flag, const char *text)
{
    double *value = flag->arg_data;
    *value = unit_of(flag)->read(text);
    if (isnan(*value))
        command_reject("--%s is '%s'; use %s", flag->long_name, text, unit_of(flag)->advice);
    return !isnan(*value);
}

static bool parse_flags(const command_usage *usage, const GOptionEntry *flags, int *argc,
                        char ***argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->arguments);
    g_autofree char *description = describe_units_and_example(usage, flags);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, description);
    size_t count = 0;
    while (flags[count].long_name)
        count++;
    /* GLib knows no units, so it takes those values as text. */
    g_autofree GOptionEntry *entries = g_memdup2(flags, (count + 1) * sizeof *flags);
    g_autofree char **texts = g_new0(char *, count + 1);
    for (size_t index = 0; index < count; index++) {
        if (unit_of(&flags[index])) {
            entries[index].arg = G_OPTION_ARG_STRING;
            entries[index].arg_data = &texts[index];
        }
    }
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) problem = NULL;
    bool ok = g_option_context_parse(context, argc, argv, &problem);
    if (!ok)
        command_reject("%s; see '%s --help'", problem->message, usage->path);
    for (size_t index = 0; index < count; index++) {
        ok = ok && (!texts[index] || read_unit(&flags[index], texts[index]));
        g_free(texts[index]);
    }
    return ok;
}

bool command_parse(const command_usage *usage, const GOptionEntry *flags, int *argc, char ***argv)
{
    g_set_prgname(usage->path);
    if (!parse_flags(usage, flags, argc, argv))
        return false;
    throng_error error;
    if (*argc - 1 < usage->min_arguments)
        command_reject("'%s' needs %s, as in: %s", usage->path, usage->arguments, usage->example);
    else if (*argc - 1 > usage->max_arguments)
        command_reject("unexpected '%s'; see '%s --help'", (*argv)[usage->max_arguments + 1],
                       usage->path);
    else if (!output_files_check(flags, *argv + 1, &error))
        command_fail(&error);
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
