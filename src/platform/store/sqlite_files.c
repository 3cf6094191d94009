#include "platform/store/sqlite_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

struct sqlite_files {
    char *path, *wal_path;
    ino_t database, wal;
    int locks; /* A file of their own: closing the database's would drop SQLite's locks on it. */
};

static ino_t inode_at(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_ino : 0;
}

void sqlite_files_make_private(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    mknod(path, S_IFREG | 0600, 0);
    for (const char *const *ending = (const char *[]){"", "-wal", "-shm", NULL}; *ending;
         ending++) {
        g_autofree char *file = g_strconcat(path, *ending, NULL);
        struct stat facts;
        if (stat(file, &facts) == 0 && facts.st_mode & S_IRWXO)
            chmod(file, facts.st_mode & S_IRWXU);
    }
}

sqlite_files *sqlite_files_note(const char *path)
{
    sqlite_files *files = g_new(sqlite_files, 1);
    *files = (sqlite_files){
        .path = g_strdup(path), .wal_path = g_strconcat(path, "-wal", NULL), .locks = -1};
    files->database = inode_at(files->path);
    files->wal = inode_at(files->wal_path);
    return files;
}

void sqlite_files_free(sqlite_files *files)
{
    if (files->locks >= 0)
        close(files->locks);
    g_free(files->path);
    g_free(files->wal_path);
    g_free(files);
}

bool sqlite_files_copy(sqlite3 *connection, const char *path)
{
    sqlite_files_make_private(path);
    sqlite3 *copy = NULL;
    sqlite3_open(path, &copy);
    sqlite3_backup *copying = sqlite3_backup_init(copy, "main", connection, "main");
    bool is_copied = copying && sqlite3_backup_step(copying, -1) == SQLITE_DONE;
    sqlite3_backup_finish(copying);
    sqlite3_close(copy);
    return is_copied;
}

/* Each lock is one byte. Unlike flock's, these go from exclusive to shared with no gap. */
bool sqlite_files_lock(sqlite_files *files, int32_t lock, bool only_if_first)
{
    g_autofree char *path = g_strconcat(files->path, "-lock", NULL);
    if (files->locks < 0)
        files->locks = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    struct flock range = {.l_type = F_WRLCK, .l_start = lock, .l_len = 1};
    if (only_if_first && fcntl(files->locks, F_OFD_SETLK, &range) != 0 && errno == EAGAIN)
        return false;
    range.l_type = F_RDLCK;
    fcntl(files->locks, F_OFD_SETLKW, &range);
    return true;
}

bool sqlite_files_have_gone(const sqlite_files *files)
{
    return inode_at(files->path) != files->database;
}

/* Left where they are, they would be laid over whatever database comes to this path. */
static void remove_own_journal(const sqlite_files *files)
{
    g_autofree char *index = g_strconcat(files->path, "-shm", NULL);
    if (files->wal && inode_at(files->wal_path) == files->wal) {
        unlink(files->wal_path);
        unlink(index);
    }
}

bool sqlite_files_put_back(const sqlite_files *files, sqlite3 *connection)
{
    remove_own_journal(files);
    if (inode_at(files->path))
        return true;
    g_autofree char *copy = g_strdup_printf("%s-%08x", files->path, g_random_int());
    /* Another connection to the same file may have been quicker. */
    if (sqlite_files_copy(connection, copy) && link(copy, files->path) == 0)
        g_printerr("throng: %s was deleted while in use, and has been written again whole. To "
                   "delete it, stop Throng first\n",
                   files->path);
    unlink(copy);
    return inode_at(files->path);
}
