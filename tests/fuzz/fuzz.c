/* libFuzzer's two entry points. */
#include "fuzz/fuzz.h"

#include <glib/gstdio.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static char *folder;
static GPtrArray *seeds; /* Their paths. */

const char *fuzz_folder(void)
{
    return folder;
}

const char *fuzz_write(const char *name, cursor bytes)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    /* A file that is truncated and written again would be flushed to the disk. */
    g_remove(path);
    g_assert_true(g_file_set_contents_full(path, bytes.left ? (const char *)bytes.at : "",
                                           (gssize)bytes.left, G_FILE_SET_CONTENTS_NONE, 0600,
                                           NULL));
    return path;
}

buffer fuzz_read(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, SOURCE_DIR);
    g_autofree char *contents = NULL;
    size_t size = 0;
    if (!g_file_get_contents(whole, &contents, &size, NULL))
        g_error("cannot read %s", whole);
    buffer bytes = {0};
    put_bytes(&bytes, contents, size);
    return bytes;
}

uint8_t *fuzz_copy(cursor in)
{
    return in.left ? g_memdup2(in.at, in.left) : g_malloc0(1);
}

char *fuzz_text(cursor in)
{
    g_autofree char *padded = g_strndup(in.left ? (const char *)in.at : "", in.left);
    return g_strdup(padded);
}

char *fuzz_take_text(cursor *in)
{
    char *text = fuzz_text(*in);
    take_span(in, MIN(strlen(text) + 1, in->left));
    return text;
}

void fuzz_seed(fuzz_parser *parser, cursor bytes)
{
    uint8_t index = 0;
    while (fuzz_parsers[index] != parser)
        index++;
    buffer input = {0};
    put_u8(&input, index);
    put_bytes(&input, bytes.at, bytes.left);
    g_autofree char *name = g_strdup_printf("seed-%u", seeds->len);
    g_ptr_array_add(seeds, g_strdup(fuzz_write(name, fuzz_over(input))));
    free(input.items);
}

void fuzz_seed_text(fuzz_parser *parser, const char *text)
{
    fuzz_seed(parser, cursor_over(text, strlen(text)));
}

void fuzz_seed_file(fuzz_parser *parser, const char *path)
{
    buffer bytes = fuzz_read(path);
    fuzz_seed(parser, fuzz_over(bytes));
    free(bytes.items);
}

/* Those of the program fuzz_NAME are findings/NAME-WHAT. */
static void add_findings(const char *program)
{
    g_autofree char *target = g_path_get_basename(program);
    g_autofree char *pattern =
        g_strdup_printf("%s/tests/fuzz/findings/%s-*", SOURCE_DIR, target + strlen("fuzz_"));
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t index = 0; index < found.gl_pathc; index++) {
        buffer bytes = fuzz_read(found.gl_pathv[index]);
        g_autofree char *name = g_path_get_basename(found.gl_pathv[index]);
        g_ptr_array_add(seeds, g_strdup(fuzz_write(name, fuzz_over(bytes))));
        free(bytes.items);
    }
    globfree(&found);
}

static void remove_folder(void)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
}

/* GLib's assertions print this way too, and begin with two stars. */
static void print_only_assertions(const char *text)
{
    if (g_str_has_prefix(text, "**"))
        fputs(text, stderr);
}

/* The seeds go in as a flag, since the order of a folder would change from run to run. */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    folder = g_dir_make_tmp("throng-fuzz-XXXXXX", NULL);
    g_assert_nonnull(folder);
    atexit(remove_folder);
    seeds = g_ptr_array_new();
    fuzz_prepare();
    g_set_printerr_handler(print_only_assertions);
    add_findings(**arguments);
    g_ptr_array_add(seeds, NULL);
    g_autofree char *list = g_strjoinv(",", (char **)seeds->pdata);

    static char **extended;
    extended = g_new0(char *, *count + 2);
    memcpy(extended, *arguments, *count * sizeof *extended);
    extended[(*count)++] = g_strconcat("-seed_inputs=", list, NULL);
    *arguments = extended;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    cursor in = cursor_over(bytes, size);
    uint8_t picked = take_u8(&in);
    for (uint8_t index = 0; !in.failed && fuzz_parsers[index]; index++) {
        if (index == picked)
            fuzz_parsers[index](in);
    }
    return 0;
}
