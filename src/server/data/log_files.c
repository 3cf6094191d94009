/* Writing the files. */
#include "server/data/log_files.h"

#include "base/clock.h"
#include "server/data/log_file_format.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    LEAST_FILE_BYTES = 1 << 20,
    LOOK_US = 1000000, /* Between looks for deleted files, and between tries after a failure. */
};

char *log_file_path(const char *folder, const char *world, uint64_t number)
{
    g_autofree char *name = g_uri_escape_string(world, NULL, TRUE);
    return g_strdup_printf("%s/" LOG_FILE_PREFIX "%s.log%d", folder, name, (int)(number % 2));
}

char *log_file_boot_id(void)
{
    char *text = NULL;
    return g_file_get_contents("/proc/sys/kernel/random/boot_id", &text, NULL, NULL)
               ? g_strstrip(text)
               : g_strdup("");
}

typedef struct log_files {
    log_journal journal;
    char *paths[2];
    char *boot_id;
    int file;        /* The newer, or -1. */
    int older_file;  /* Likewise. */
    uint64_t number; /* The newer file's. */
    uint64_t size;   /* Likewise. */
    id_map firsts;   /* By a stream's mark, the number of its first frame in the newer file. */
    uint64_t next_measuring_size, next_look_us;
    buffer record;
    int failure; /* An errno. */
    bool has_complained;
} log_files;

static buffer *begin_record(log_files *files, uint8_t kind)
{
    files->record.count = 0;
    put_bytes(&files->record, &(record_head){0}, sizeof(record_head));
    put_u8(&files->record, kind);
    return &files->record;
}

/* Does nothing after a failure. */
static void write_record(log_files *files)
{
    uint8_t *bytes = files->record.items;
    uint32_t size = files->record.count - sizeof(record_head);
    const record_head head = {size, ~size, XXH3_64bits(bytes + sizeof head, size)};
    memcpy(bytes, &head, sizeof head);
    for (size_t done = 0; done < files->record.count && !files->failure;) {
        ssize_t written = write(files->file, bytes + done, files->record.count - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            files->failure = errno;
    }
    files->size += files->record.count;
}

/* Frames from `first` on. One record, so that a torn write cannot leave half of a replacement. */
static void write_frames(log_files *files, uint8_t kind, const log_stream *stream, uint64_t first)
{
    buffer *record = begin_record(files, kind);
    put_u64(record, stream->incarnation);
    put_u32(record, stream->id);
    put_varint(record, stream->keyframe);
    put_varint(record, first);
    for (uint64_t number = first; number <= stream->tail; number++) {
        const log_bytes *frame = stream->frames->pdata[number - log_stream_oldest(stream)];
        put_blob(record, frame->data, frame->size);
    }
    write_record(files);
    if (stream->tail && (kind == RECORD_REPLACE || !id_map_get(&files->firsts, stream->mark)))
        id_map_put(&files->firsts, stream->mark, GSIZE_TO_POINTER(first));
}

/* A stream that is being written has had a keyframe in this file, so this copies only the silent.
 */
static void make_whole(log_files *files, const id_map *streams)
{
    for (uint32_t index = 0; index < streams->capacity; index++) {
        const log_stream *stream = streams->entries[index].value;
        if (!stream || !stream->tail)
            continue;
        uint64_t needed = MAX(stream->keyframe, log_stream_oldest(stream));
        uint64_t first = GPOINTER_TO_SIZE(id_map_get(&files->firsts, stream->mark));
        if (!first || first > needed)
            write_frames(files, RECORD_REPLACE, stream, needed);
    }
    begin_record(files, RECORD_WHOLE);
    write_record(files);
}

static void *close_file(void *file)
{
    close(GPOINTER_TO_INT(file));
    return NULL;
}

/* Closing a large file that has been deleted frees its pages, which no tick should wait for. */
static void close_later(int *file)
{
    if (*file >= 0)
        g_thread_unref(g_thread_new("log files", close_file, GINT_TO_POINTER(*file)));
    *file = -1;
}

/* In place of the older. */
static void begin_file(log_files *files)
{
    files->number++;
    const char *path = files->paths[files->number % 2];
    unlink(path);
    close_later(&files->older_file);
    files->older_file = files->file;
    files->file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (files->file < 0)
        files->failure = errno;
    buffer *record = begin_record(files, RECORD_START);
    put_u32(record, LOG_FILES_VERSION);
    put_text(record, files->boot_id);
    put_u64(record, files->number);
    put_u64(record, files->size);
    files->size = 0;
    write_record(files);
    files->next_measuring_size = LEAST_FILE_BYTES;
    free(files->firsts.entries);
    files->firsts = (id_map){0};
}

static uint64_t count_bytes(const id_map *streams)
{
    uint64_t bytes = 0;
    for (uint32_t index = 0; index < streams->capacity; index++) {
        const log_stream *stream = streams->entries[index].value;
        bytes += stream ? stream->bytes : 0;
    }
    return bytes;
}

static void begin_file_if_outgrown(log_files *files, const id_map *streams)
{
    if (files->size < files->next_measuring_size)
        return;
    files->next_measuring_size = files->size + LEAST_FILE_BYTES / 4;
    if (files->size < 2 * count_bytes(streams))
        return;
    make_whole(files, streams);
    if (!files->failure)
        begin_file(files);
}

/* The older first, since alone it would pass for all that there was. */
static void remove_older(log_files *files)
{
    unlink(files->paths[(files->number + 1) % 2]);
    close_later(&files->older_file);
}

static void begin_afresh(log_files *files, const id_map *streams)
{
    remove_older(files);
    close_later(&files->file);
    files->failure = 0;
    files->number--; /* The same name again, so that there is never an earlier file beside it. */
    begin_file(files);
    make_whole(files, streams);
    if (!files->failure && files->has_complained)
        g_printerr("throng: the log is on disk again\n");
    files->has_complained &= files->failure != 0;
}

/* The store needs the room more. An empty file stays, to tell the next start of the loss. */
static void give_up(log_files *files)
{
    if (!files->has_complained)
        g_printerr(
            "throng: cannot write %s: %s. Play goes on, but until that is cured a kill takes "
            "the world back to its last save\n",
            files->paths[files->number % 2], g_strerror(files->failure));
    files->has_complained = true;
    if (files->file < 0 && files->older_file >= 0) {
        files->file = g_steal_fd(&files->older_file);
        files->number--;
    }
    remove_older(files);
    if (files->file >= 0 && ftruncate(files->file, 0) != 0)
        unlink(files->paths[files->number % 2]);
    close_later(&files->file);
}

static bool is_at(int file, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino &&
           opened.st_dev == named.st_dev;
}

static bool are_in_place(const log_files *files)
{
    return is_at(files->file, files->paths[files->number % 2]) &&
           (files->older_file < 0 ||
            is_at(files->older_file, files->paths[(files->number + 1) % 2]));
}

static void note_change(log_journal *journal, const log_stream *stream, const id_map *streams)
{
    log_files *files = (log_files *)journal;
    uint64_t now_us = clock_monotonic_us();
    bool is_time_to_look = now_us >= files->next_look_us;
    if (is_time_to_look)
        files->next_look_us = now_us + LOOK_US;
    if (is_time_to_look && !are_in_place(files)) {
        begin_afresh(files, streams);
    } else if (files->failure) {
        return;
    } else if (stream->tail) {
        write_frames(files, RECORD_ADD, stream, stream->tail);
        begin_file_if_outgrown(files, streams);
    } else {
        write_frames(files, RECORD_REPLACE, stream, 1);
    }
    if (files->failure)
        give_up(files);
}

log_journal *log_files_open(const char *folder, const char *world)
{
    log_files *files = g_new(log_files, 1);
    *files =
        (log_files){.journal = {note_change},
                    .paths = {log_file_path(folder, world, 0), log_file_path(folder, world, 1)},
                    .boot_id = log_file_boot_id(),
                    .file = -1,
                    .older_file = -1,
                    .number = 2};
    return &files->journal;
}

void log_files_close(log_journal *journal)
{
    log_files *files = (log_files *)journal;
    if (files->file >= 0)
        close(files->file);
    if (files->older_file >= 0)
        close(files->older_file);
    g_free(files->paths[0]);
    g_free(files->paths[1]);
    g_free(files->boot_id);
    free(files->firsts.entries);
    free(files->record.items);
    g_free(files);
}
