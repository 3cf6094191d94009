#include "content/puzzle/table_file.h"

#include "base/error.h"
#include "content/puzzle/kind.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

enum { FORMAT_VERSION = 1, ALIGNMENT = 64 };

static const char MAGIC[12] = "THRONGTABLE\n";

typedef struct file_header {
    char magic[sizeof MAGIC];
    uint32_t version;
    char kind[32];
    throng_puzzle_setup setup;
    uint64_t bytes; /* Of the file, up to the end of its last whole layer. */
    uint8_t reserved[32];
    uint64_t checksum; /* Of all before it. */
} file_header;

typedef struct layer_header {
    uint64_t pieces, data_bytes, data_checksum;
    throng_puzzle_census census;
    uint8_t reserved[32];
    uint64_t checksum; /* Of all before it. */
} layer_header;

_Static_assert(sizeof(file_header) == 128 && sizeof(layer_header) == 2112, "the format is fixed");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tables are mapped as they are stored");

#define CHECKSUM_OF(header) XXH3_64bits((header), sizeof *(header) - sizeof(header)->checksum)

static uint64_t aligned(uint64_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool fail_system(int32_t code, const char *path, throng_error *error)
{
    return error_set(error, code, "%s: %s", path, g_strerror(errno));
}

static bool fail_damaged(const char *path, const char *how, throng_error *error)
{
    return error_set(error, THRONG_INVALID, "%s is damaged: %s; delete it and build it again", path,
                     how);
}

static bool read_header(const table_file *file, const throng_puzzle_kind *kind, file_header *header,
                        throng_error *error)
{
    struct stat status;
    *header = (file_header){0};
    if (fstat(file->descriptor, &status) != 0 ||
        pread(file->descriptor, header, sizeof *header, 0) < 0)
        return fail_system(THRONG_INVALID, file->path, error);
    if (memcmp(header->magic, MAGIC, sizeof MAGIC) != 0)
        return error_set(error, THRONG_INVALID, "%s is not a puzzle table", file->path);
    if (header->version != FORMAT_VERSION)
        return error_set(error, THRONG_INVALID,
                         "%s has format version %u, and this release reads %d; upgrade Throng",
                         file->path, header->version, FORMAT_VERSION);
    if (header->checksum != CHECKSUM_OF(header) || header->bytes < sizeof *header)
        return fail_damaged(file->path, "its header fails its checksum", error);
    if (header->bytes > (uint64_t)status.st_size)
        return fail_damaged(file->path, "its end is missing", error);
    if (strncmp(header->kind, kind->name, sizeof header->kind) != 0)
        return error_set(error, THRONG_INVALID, "%s is a table for %.31s, not for %s", file->path,
                         header->kind, kind->name);
    return true;
}

/* Returns what is wrong with the layer at `offset`, or NULL after moving past it. */
static const char *take_layer(throng_puzzle_table *table, uint64_t *offset)
{
    const layer_header *header = (const layer_header *)((uint8_t *)table->mapping + *offset);
    uint64_t left = table->mapping_bytes - *offset;
    if (left < sizeof *header || header->checksum != CHECKSUM_OF(header))
        return "a layer's header fails its checksum";
    throng_puzzle_setup setup = table->setup;
    setup.pieces = (uint32_t)header->pieces;
    if (header->pieces > TABLE_MAX_PIECES || !kind_prepare(table->kind, &setup, NULL) ||
        setup.pieces != header->pieces || header->data_bytes > left - sizeof *header ||
        (double)header->data_bytes != table->method->plan(table, setup.pieces).bytes)
        return "a layer has the wrong size";
    uint8_t *data = (uint8_t *)(header + 1);
    if (header->data_checksum != XXH3_64bits(data, header->data_bytes))
        return "a layer fails its checksum";
    table->layers[header->pieces] = (table_layer){.complete = true,
                                                  .data = data,
                                                  .bytes = header->data_bytes,
                                                  .mapped = true,
                                                  .census = header->census};
    *offset += sizeof *header + aligned(header->data_bytes);
    return NULL;
}

static bool map_layers(const table_file *file, throng_puzzle_table *table, throng_error *error)
{
    void *mapping = mmap(NULL, file->bytes, PROT_READ, MAP_SHARED, file->descriptor, 0);
    if (mapping == MAP_FAILED)
        return fail_system(THRONG_FAILED, file->path, error);
    table->mapping = mapping;
    table->mapping_bytes = file->bytes;
    for (uint64_t offset = sizeof(file_header); offset < file->bytes;) {
        const char *fault = take_layer(table, &offset);
        if (fault)
            return fail_damaged(file->path, fault, error);
    }
    return true;
}

static throng_puzzle_table *read_table(table_file *file, const throng_puzzle_kind *kind,
                                       throng_error *error)
{
    file_header header;
    if (!read_header(file, kind, &header, error))
        return NULL;
    if (!kind_prepare(kind, &header.setup, error)) {
        error_prefix(error, "%s", file->path);
        return NULL;
    }
    file->bytes = header.bytes;
    throng_puzzle_table *table = table_create(kind, &header.setup, error);
    if (!table || map_layers(file, table, error))
        return table;
    throng_puzzle_table_destroy(table);
    return NULL;
}

throng_puzzle_table *throng_puzzle_table_open(const throng_puzzle_kind *kind, const char *path,
                                              throng_error *error)
{
    if (!kind_check(kind, error))
        return NULL;
    table_file file = {.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (file.descriptor < 0) {
        fail_system(THRONG_INVALID, path, error);
        return NULL;
    }
    throng_puzzle_table *table = read_table(&file, kind, error);
    table_file_close(&file);
    return table;
}

static bool write_at(const table_file *file, uint64_t offset, const void *data, uint64_t bytes)
{
    for (uint64_t done = 0; done < bytes;) {
        ssize_t written = pwrite(file->descriptor, (const uint8_t *)data + done, bytes - done,
                                 (off_t)(offset + done));
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

/* Records in the header that the file's first `bytes` are complete. */
static bool commit(table_file *file, const throng_puzzle_table *table, uint64_t bytes)
{
    file_header header = {.version = FORMAT_VERSION, .setup = table->setup, .bytes = bytes};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    g_strlcpy(header.kind, table->kind->name, sizeof header.kind);
    header.checksum = CHECKSUM_OF(&header);
    file->bytes = bytes;
    return write_at(file, 0, &header, sizeof header) && fdatasync(file->descriptor) == 0;
}

bool table_file_resume(table_file *file, const char *path, throng_puzzle_table *table,
                       throng_error *error)
{
    *file =
        (table_file){.path = path, .descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
    if (file->descriptor < 0)
        return fail_system(THRONG_INVALID, path, error);
    if (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0)
        return error_set(error, THRONG_FAILED, "%s is being built by another process", path);
    if (lseek(file->descriptor, 0, SEEK_END) == 0)
        return commit(file, table, sizeof(file_header)) || fail_system(THRONG_FAILED, path, error);

    file_header header;
    if (!read_header(file, table->kind, &header, error))
        return false;
    if (!table_same_family(&header.setup, &table->setup))
        return error_set(error, THRONG_INVALID,
                         "%s holds a table for another size or target; save to another file", path);
    file->bytes = header.bytes;
    return map_layers(file, table, error);
}

bool table_file_append(table_file *file, const throng_puzzle_table *table, uint32_t pieces,
                       throng_error *error)
{
    const table_layer *layer = &table->layers[pieces];
    layer_header header = {.pieces = pieces,
                           .data_bytes = layer->bytes,
                           .data_checksum = XXH3_64bits(layer->data, layer->bytes),
                           .census = layer->census};
    header.checksum = CHECKSUM_OF(&header);
    uint64_t data_offset = file->bytes + sizeof header;
    uint64_t end = data_offset + aligned(layer->bytes);
    bool saved = write_at(file, file->bytes, &header, sizeof header) &&
                 write_at(file, data_offset, layer->data, layer->bytes) &&
                 ftruncate(file->descriptor, (off_t)end) == 0 && fdatasync(file->descriptor) == 0 &&
                 commit(file, table, end);
    return saved || fail_system(THRONG_FAILED, file->path, error);
}

double table_file_free_bytes(const table_file *file)
{
    struct statvfs disk;
    if (fstatvfs(file->descriptor, &disk) != 0)
        return INFINITY;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

void table_file_close(table_file *file)
{
    if (file->descriptor < 0)
        return;
    /* The mapping keeps the open file alive, and its lock with it. */
    flock(file->descriptor, LOCK_UN);
    close(file->descriptor);
}
