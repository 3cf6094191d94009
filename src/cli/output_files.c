#include "cli/output_files.h"

#include "base/error.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path_of(const GOptionEntry *flag)
{
    return flag->arg == G_OPTION_ARG_FILENAME ? *(char **)flag->arg_data : NULL;
}

static bool is_same_inode(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

/* Devices and pipes lose nothing by being written, so only plain files count. */
static bool would_replace(const char *output, const char *input)
{
    struct stat written;
    struct stat read;
    int failed = strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(input, &read);
    return !failed && stat(output, &written) == 0 && S_ISREG(written.st_mode) &&
           is_same_inode(&written, &read);
}

/* For two outputs, which need not exist yet. */
static bool is_same_new_file(const char *first, const char *second)
{
    g_autofree char *first_name = g_path_get_basename(first);
    g_autofree char *second_name = g_path_get_basename(second);
    g_autofree char *first_folder = g_path_get_dirname(first);
    g_autofree char *second_folder = g_path_get_dirname(second);
    struct stat folders[2];
    if (strcmp(first_name, second_name) != 0 || g_file_test(first, G_FILE_TEST_EXISTS))
        return false;
    return strcmp(first_folder, second_folder) == 0 ||
           (stat(first_folder, &folders[0]) == 0 && stat(second_folder, &folders[1]) == 0 &&
            is_same_inode(&folders[0], &folders[1]));
}

static bool holds_other_than_markup(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    int first = fgetc(file);
    fclose(file);
    return first != EOF && first != '<';
}

static bool clashes(const GOptionEntry *output, const GOptionEntry *other)
{
    if (other == output || !path_of(other) || other->flags & FLAG_UPDATABLE)
        return false;
    return would_replace(path_of(output), path_of(other)) ||
           (other->flags & FLAG_WRITES && is_same_new_file(path_of(output), path_of(other)));
}

static bool check_output(const GOptionEntry *output, const GOptionEntry *flags,
                         char *const *arguments, throng_error *error)
{
    const char *path = path_of(output);
    for (char *const *input = arguments; *input; input++) {
        if (would_replace(path, *input))
            return error_set(error, THRONG_INVALID,
                             "--%s %s would overwrite the input %s; name another file",
                             output->long_name, path, *input);
    }
    for (const GOptionEntry *other = flags; other->long_name; other++) {
        if (clashes(output, other))
            return error_set(error, THRONG_INVALID,
                             "--%s %s would overwrite the file of --%s; name another file",
                             output->long_name, path, other->long_name);
    }
    const char *suffix = strchr(output->arg_description, '.');
    if (suffix && !g_str_has_suffix(path, suffix) && holds_other_than_markup(path))
        return error_set(error, THRONG_INVALID,
                         "--%s %s would overwrite a file of another kind; name a %s file",
                         output->long_name, path, suffix);
    return true;
}

bool output_files_check(const GOptionEntry *flags, char *const *arguments, throng_error *error)
{
    for (const GOptionEntry *flag = flags; flag->long_name; flag++) {
        bool writes_file =
            flag->flags & FLAG_WRITES && path_of(flag) && strcmp(path_of(flag), "-") != 0;
        if (writes_file && !check_output(flag, flags, arguments, error))
            return false;
    }
    return true;
}
