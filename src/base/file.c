#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>

/* False if there are too many. */
static bool read_within(FILE *file, size_t most_bytes, GString *bytes)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) == 0 && (size_t)facts.st_size > most_bytes)
        return false;
    char block[1 << 16];
    while (!feof(file) && !ferror(file)) {
        size_t size = fread(block, 1, sizeof block, file);
        if (bytes->len + size > most_bytes)
            return false;
        g_string_append_len(bytes, block, (gssize)size);
    }
    return true;
}

char *file_read(const char *path, size_t most_bytes, size_t *size, throng_error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "rbe");
    GString *bytes = g_string_new(NULL);
    bool good = false;
    if (file && !read_within(file, most_bytes, bytes))
        error_set(error, THRONG_INVALID, "%s is over the limit of %zu MiB", path, most_bytes >> 20);
    else if (!file || ferror(file))
        error_set(error, THRONG_INVALID, "%s: %s", path, g_strerror(errno));
    else
        good = true;
    if (file && !is_stdin)
        fclose(file);
    *size = bytes->len;
    return g_string_free(bytes, !good);
}

bool file_begins_with(const char *path, const char *magic)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file && g_mapped_file_get_length(file) >= strlen(magic) &&
           memcmp(g_mapped_file_get_contents(file), magic, strlen(magic)) == 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

void file_remove_folder(const char *path)
{
    enum { MOST_OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
