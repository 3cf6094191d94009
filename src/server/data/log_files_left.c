/* The files that a run has left: reading them, and removing them. */
#include "base/error.h"
#include "server/data/log_file_format.h"
#include "server/data/log_files.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct found_file {
    char *path, *bytes; /* The second is NULL if there is no such file. */
    size_t size;
    cursor rest;
    uint64_t number; /* 0 if it ends before its first record does. */
    uint64_t size_before;
    uint32_t version;
    char boot_id[64];
    bool is_whole;
} found_file;

/* False at the end, where a torn record may be left over, or else at damage, which fails `in`. */
static bool take_record(cursor *in, cursor *body)
{
    record_head head;
    if (in->failed || in->left < sizeof head)
        return false;
    memcpy(&head, in->at, sizeof head);
    if (head.complement != ~head.size)
        return cursor_fail(in);
    if (in->left - sizeof head < head.size)
        return false;
    take_span(in, sizeof head);
    *body = take_span(in, head.size);
    return head.checksum == XXH3_64bits(body->at, body->left) || cursor_fail(in);
}

static void take_start(found_file *file)
{
    cursor start;
    if (!take_record(&file->rest, &start))
        return;
    if (take_u8(&start) != RECORD_START)
        cursor_fail(&file->rest);
    file->version = take_u32(&start);
    take_text(&start, file->boot_id, sizeof file->boot_id);
    file->number = take_u64(&start);
    file->size_before = take_u64(&start);
}

static bool read_file(found_file *file, throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    if (!g_file_get_contents(file->path, &file->bytes, &file->size, &problem))
        return problem->code == G_FILE_ERROR_NOENT || problem->code == G_FILE_ERROR_NOTDIR ||
               error_set(error, THRONG_FAILED, "%s", problem->message);
    file->rest = cursor_over(file->bytes, file->size);
    take_start(file);
    return true;
}

static bool replay_frames(cursor body, bool replaces, log_link *link)
{
    link->log->enter(link, take_u64(&body));
    uint32_t stream = take_u32(&body);
    uint64_t keyframe = take_varint(&body);
    uint64_t number = take_varint(&body);
    if (replaces)
        link->log->remove(link, stream, 1);
    for (; body.left && !body.failed; number++) {
        cursor frame = take_blob(&body);
        log_entry entry = {stream, 1, number, body.left ? 0 : keyframe, LOG_ANY_MARK};
        put_bytes(&entry.frame, frame.at, frame.left);
        link->log->append(link, &entry);
    }
    log_news_list answers = {0};
    link->log->poll(link, &answers);
    bool is_accepted = !body.failed;
    for (uint32_t index = 0; index < answers.count; index++)
        is_accepted &= answers.items[index].kind == NEWS_ACCEPTED;
    log_news_release(&answers);
    return is_accepted;
}

static void replay(found_file *file, log_service *log)
{
    log_link *link = log->open(log, (log_waker){0});
    for (cursor body; take_record(&file->rest, &body);) {
        uint8_t kind = take_u8(&body);
        if (kind == RECORD_WHOLE)
            file->is_whole = true;
        else if (!replay_frames(body, kind == RECORD_REPLACE, link))
            cursor_fail(&file->rest);
    }
    link->log->close(link);
}

static log_files_verdict load(found_file *older, found_file *newer, log_service *log,
                              throng_error *error)
{
    g_autofree char *boot_id = log_file_boot_id();
    if (newer->number && strcmp(newer->boot_id, boot_id) != 0) {
        error_set(error, THRONG_FAILED, "is from before the machine last started");
        return LOG_FILES_USELESS;
    }
    if (newer->number && newer->version != LOG_FILES_VERSION) {
        error_set(error, THRONG_INVALID,
                  "%s is of version %u, and this release reads %d; first start and stop the "
                  "release that wrote it",
                  newer->path, newer->version, LOG_FILES_VERSION);
        return LOG_FILES_REFUSED;
    }
    bool follows = older->number + 1 == newer->number && older->size == newer->size_before;
    if (older->number)
        replay(older, log);
    replay(newer, log);
    if (older->rest.failed || newer->rest.failed || (older->number && !follows))
        error_set(error, THRONG_FAILED, "is damaged");
    else if (!older->is_whole && !newer->is_whole)
        error_set(error, THRONG_FAILED, "is incomplete, as after a full disk or a power cut");
    else
        return LOG_FILES_LOADED;
    return LOG_FILES_USELESS;
}

log_files_verdict log_files_load(const char *folder, const char *world, log_service *log,
                                 throng_error *error)
{
    found_file found[2] = {{log_file_path(folder, world, 0)}, {log_file_path(folder, world, 1)}};
    log_files_verdict verdict = LOG_FILES_ABSENT;
    if (!read_file(&found[0], error) || !read_file(&found[1], error)) {
        verdict = LOG_FILES_REFUSED;
    } else if (found[0].bytes || found[1].bytes) {
        int newer = found[1].number > found[0].number;
        verdict = load(&found[1 - newer], &found[newer], log, error);
    }
    for (int index = 0; index < 2; index++) {
        g_free(found[index].path);
        g_free(found[index].bytes);
    }
    return verdict;
}

/* Removing ------------------------------------------------------------------------------------- */

static uint64_t read_number(const char *path)
{
    uint8_t start[256];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t size = read(file, start, sizeof start);
    close(file);
    found_file found = {.rest = cursor_over(start, MAX(size, 0))};
    take_start(&found);
    return found.number;
}

bool log_files_remove(const char *folder, const char *world)
{
    g_autofree char *even = log_file_path(folder, world, 0);
    g_autofree char *odd = log_file_path(folder, world, 1);
    /* The older first, since alone it would pass for all that there was. */
    bool is_even_older = read_number(even) < read_number(odd);
    bool had_older = unlink(is_even_older ? even : odd) == 0;
    bool had_newer = unlink(is_even_older ? odd : even) == 0;
    return had_older || had_newer;
}

GStrv log_files_list_worlds(const char *folder)
{
    g_autoptr(GHashTable) worlds = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_pattern_match_simple(LOG_FILE_PREFIX "*.log?", name))
            continue;
        char *world =
            g_uri_unescape_segment(name + strlen(LOG_FILE_PREFIX), strrchr(name, '.'), NULL);
        if (world && !g_hash_table_contains(worlds, world))
            g_hash_table_add(worlds, world);
        else
            g_free(world);
    }
    return (GStrv)g_hash_table_get_keys_as_array(worlds, NULL);
}
