/* What a release is made of: its manifest, a world's lineage, and its files on their way. */
#include "cluster/log/memory_log.h"
#include "fuzz/fuzz.h"
#include "model/schema/lineage.h"
#include "model/schema/payload.h"
#include "model/schema/tools.h"
#include "server/release/courier.h"
#include "server/release/release.h"

#include <glib/gstdio.h>

#define INBOX (MIRROR_ADDRESS_BIT | 7)

static digest_text shelved; /* Of the one file that stays on the shelf. */

static void check_within(const char *path)
{
    g_autofree char *joined = g_build_filename("/tree", path, "x", NULL);
    g_autofree char *resolved = g_canonicalize_filename(joined, NULL);
    g_assert_true(g_str_has_prefix(resolved, "/tree/"));
}

/* In place of unpacking it, this checks where that would write. */
static void manifest(cursor in)
{
    g_autoptr(GBytes) bytes = g_bytes_new(in.at, in.left);
    const digest_text name = digest_of(bytes);
    g_autofree char *path = g_strdup(fuzz_write(name.text, in));
    release_order order = {0};
    throng_error error;
    digest_parse(name.text, order.files);
    json_auto_t *read = release_read_manifest(fuzz_folder(), order.files, &error);
    const char *file;
    json_t *digest;
    json_object_foreach (json_object_get(read, "files"), file, digest)
        check_within(file);
    if (read)
        check_within(json_string_value(json_object_get(read, "home")));
    g_strfreev(release_list_missing(fuzz_folder(), order.files));
    g_ptr_array_unref(release_map(fuzz_folder(), &order));
    if (strcmp(name.text, shelved.text) != 0)
        g_remove(path);
}

static void carry_forward(const schema *last, const schema_type *type)
{
    g_autofree uint32_t *ones = g_new(uint32_t, type->root.words + 1);
    for (uint32_t index = 0; index < type->root.words; index++)
        ones[index] = 1;
    buffer payload = {0};
    word_list words = {0};
    payload_write(type, ones, &payload);
    payload_read(last, (cursor[]){fuzz_over(payload)}, &words, NULL);
    free(words.items);
    free(payload.items);
}

/* A value of each type of the first generation is read by the last. */
static void lineage(cursor in)
{
    schema *last = lineage_read(in, 40000);
    if (!last)
        return;
    const schema *first = schema_of_number(last, 0);
    for (uint32_t index = 0; index < first->types.count; index++)
        carry_forward(last, &first->types.items[index]);
    buffer again = {0};
    lineage_write(last, &again);
    schema *copy = lineage_read(fuzz_over(again), 0);
    g_assert_true(copy && lineage_includes(last, copy));
    schema_free(copy);
    schema_free(last);
    free(again.items);
}

static void question(cursor in)
{
    log_service *log = memory_log_create();
    log_link *link = log->open(log, (log_waker){0});
    link->log->listen(link, DIRECTOR_SHELF);
    link->log->push(link, DIRECTOR_SHELF, in);
    courier_answer(link, fuzz_folder());
    link->log->close(link);
    log->destroy(log);
}

/* A blob for each. */
static void answers(cursor in)
{
    log_service *log = memory_log_create();
    courier fetcher = {log->open(log, (log_waker){0}), fuzz_folder(), .inbox = INBOX};
    log_link *link = fetcher.link;
    link->log->listen(link, INBOX);
    courier_begin(&fetcher, (char *[]){shelved.text, NULL}, 1);
    throng_error error;
    while (in.left && courier_update(&fetcher, 2, &error))
        link->log->push(link, INBOX, take_blob(&in));
    courier_update(&fetcher, 3, &error);
    courier_release(&fetcher);
    link->log->close(link);
    log->destroy(log);
}

fuzz_parser *const fuzz_parsers[] = {manifest, lineage, question, answers, NULL};

static void seed_lineage(void)
{
    schema *first = schema_load(SOURCE_DIR "/src/sim/market/schema.yaml", NULL);
    schema *second = schema_load(SOURCE_DIR "/src/sim/market/next/schema.yaml", NULL);
    first->tick_us = 40000;
    second->tick_us = 20000;
    lineage_follow(second, first);
    buffer bytes = {0};
    lineage_write(second, &bytes);
    fuzz_seed(lineage, fuzz_over(bytes));
    free(bytes.items);
    schema_free(second);
}

static void seed_courier(const char *contents)
{
    uint8_t digest[DIGEST_BYTES];
    digest_parse(shelved.text, digest);
    buffer bytes = {0};
    put_u32(&bytes, INBOX);
    put_bytes(&bytes, digest, sizeof digest);
    put_varint(&bytes, 2);
    fuzz_seed(question, fuzz_over(bytes));
    bytes.count = 0;
    for (size_t offset = 0; contents[offset]; offset++) {
        put_varint(&bytes, sizeof digest + 3);
        put_bytes(&bytes, digest, sizeof digest);
        put_bytes(&bytes, (uint8_t[]){strlen(contents), offset, contents[offset]}, 3);
    }
    fuzz_seed(answers, fuzz_over(bytes));
    free(bytes.items);
}

void fuzz_prepare(void)
{
    static const char contents[] = "a: b";
    g_autoptr(GBytes) bytes = g_bytes_new_static(contents, strlen(contents));
    g_assert_true(shelf_put(fuzz_folder(), bytes, &shelved, NULL));
    g_autofree char *text =
        g_strdup_printf("{\"version\":1,\"home\":\"a/.b\",\"origin\":null,\"settings\":\"\","
                        "\"files\":{\"game/.../world.yaml\":\"%s\"}}",
                        shelved.text);
    release_order first = {0};
    digest_text name;
    g_autoptr(GBytes) sample = g_bytes_new(text, strlen(text));
    g_assert_true(shelf_put(fuzz_folder(), sample, &name, NULL) &&
                  digest_parse(name.text, first.files));
    json_auto_t *read = release_read_manifest(fuzz_folder(), first.files, NULL);
    g_assert_nonnull(read); /* This is the sample of version 1, too. */
    fuzz_seed_text(manifest, text);
    seed_lineage();
    seed_courier(contents);
}
