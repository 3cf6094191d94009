#include "quake/cli/home.h"

#include "base/address.h"
#include "base/error.h"
#include "base/file.h"
#include "model/game/game.h"
#include "quake/protocol/protocol.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sodium.h>

#define MODULE_NAME "qagamex86_64.so"
#define SCRIPT_NAME "throng.cfg"

/* The engine opens no socket, tells no master server, and loads the shim. */
static const char *const fixed_settings[][2] = {
    {"net_enabled", "0"},   {"dedicated", "1"},     {"sv_master1", "\"\""}, {"sv_master2", "\"\""},
    {"sv_master3", "\"\""}, {"sv_master4", "\"\""}, {"sv_master5", "\"\""}, {"sv_pure", "0"},
    {"vm_game", "0"},       {"fs_game", "\"\""},
};

char *q3_home_create(throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    char *home = g_dir_make_tmp("throng-quake-XXXXXX", &problem);
    if (!home)
        error_set(error, THRONG_FAILED, "%s", problem->message);
    return home;
}

void q3_home_destroy(char *home)
{
    file_remove_folder(home);
    g_free(home);
}

static bool write_file(const char *path, const char *text, throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &problem) ||
           error_set(error, THRONG_FAILED, "%s", problem->message);
}

static bool add_link(const char *folder, const char *target, throng_error *error)
{
    g_autofree char *whole = g_canonicalize_filename(target, NULL);
    g_autofree char *name = g_path_get_basename(target);
    g_autofree char *link = g_build_filename(folder, name, NULL);
    return symlink(whole, link) == 0 ||
           error_set(error, THRONG_FAILED, "cannot link to %s: %s", whole, g_strerror(errno));
}

/* The engine rewrites its own settings file, which would reach through a link. */
static bool link_files(const char *folder, const char *files, throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GDir) listing = g_dir_open(files, 0, &problem);
    if (!listing)
        return error_set(error, THRONG_INVALID, "--files: %s", problem->message);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(files, name, NULL);
        if (!g_strv_contains(
                (const char *[]){MODULE_NAME, SCRIPT_NAME, "q3config_server.cfg", NULL}, name) &&
            !add_link(folder, path, error))
            return false;
    }
    return true;
}

static bool link_shim(const char *folder, throng_error *error)
{
    g_autofree char *beside = game_program_folder();
    g_autofree char *built = g_build_filename(beside, "quake", MODULE_NAME, NULL);
    g_autofree char *installed = g_build_filename(beside, "../lib/throng/quake", MODULE_NAME, NULL);
    const char *shim = g_file_test(installed, G_FILE_TEST_EXISTS) ? installed : built;
    if (!g_file_test(shim, G_FILE_TEST_EXISTS))
        return error_set(error, THRONG_FAILED, "%s is missing; build the program again", shim);
    return add_link(folder, shim, error);
}

static bool add_setting(GString *script, const char *setting, throng_error *error)
{
    size_t key_length = strspn(setting, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (!key_length || setting[key_length] != '=' || strpbrk(setting, "\"\r\n"))
        return error_set(error, THRONG_INVALID,
                         "--set is '%s'; write KEY=VALUE on one line, with no quotes in it",
                         setting);
    g_autofree char *key = g_strndup(setting, key_length);
    for (size_t index = 0; index < G_N_ELEMENTS(fixed_settings); index++) {
        if (g_ascii_strcasecmp(key, fixed_settings[index][0]) == 0)
            return error_set(error, THRONG_INVALID,
                             "--set cannot change %s, which the bridge needs as it is", key);
    }
    g_string_append_printf(script, "set %s \"%s\"\n", key, setting + key_length + 1);
    return true;
}

static bool write_script(const char *folder, const q3_game_flags *flags, throng_error *error)
{
    if (!*flags->map ||
        flags->map[strspn(flags->map, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.")])
        return error_set(error, THRONG_INVALID, "--map is '%s'; give a map's name, such as oa_dm1",
                         flags->map);
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "set sv_maxclients %d\nset sv_hostname Throng\n", Q3_SLOTS);
    for (char **setting = flags->settings; setting && *setting; setting++) {
        if (!add_setting(script, *setting, error))
            return false;
    }
    /* With no such map the engine would idle. The shim empties this setting as a level starts. */
    g_string_append_printf(script, "set throng_no_map quit\nmap %s\nvstr throng_no_map\n",
                           flags->map);
    for (char **line = flags->commands; line && *line; line++)
        g_string_append_printf(script, "%s\n", *line);
    g_autofree char *path = g_build_filename(folder, SCRIPT_NAME, NULL);
    return write_file(path, script->str, error);
}

bool q3_home_prepare_game(const char *home, const q3_game_flags *flags, local_process *process,
                          throng_error *error)
{
    g_autofree char *folder = g_build_filename(home, "baseoa", NULL);
    g_mkdir(folder, 0700);
    if (!write_script(folder, flags, error) ||
        (flags->files && !link_files(folder, flags->files, error)))
        return false;
    g_autofree char *server = g_find_program_in_path(flags->server);
    if (!server || !g_file_test(flags->game, G_FILE_TEST_IS_REGULAR))
        return error_set(error, THRONG_INVALID,
                         "there is no %s; install Debian's openarena-server, or give %s",
                         server ? flags->game : flags->server, server ? "--game" : "--server");
    g_autofree char *game = g_canonicalize_filename(flags->game, NULL);
    g_setenv("THRONG_QUAKE_GAME", game, TRUE);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t index = 0; index < G_N_ELEMENTS(fixed_settings); index++)
        g_strv_builder_add_many(builder, "+set", fixed_settings[index][0], fixed_settings[index][1],
                                NULL);
    g_strv_builder_add_many(builder, "+set", "fs_homepath", home, "+exec", SCRIPT_NAME, NULL);
    *process = (local_process){g_strv_builder_end(builder), .program = flags->server};
    return link_shim(folder, error);
}

static uint16_t find_free_port(void)
{
    struct sockaddr_storage place;
    socklen_t size = address_to_socket(&(address){{127, 0, 0, 1}, 0, 4}, &place);
    int trial = socket(AF_INET, SOCK_STREAM, 0);
    if (trial < 0)
        return 0;
    if (bind(trial, (struct sockaddr *)&place, size) == 0)
        getsockname(trial, (struct sockaddr *)&place, &size);
    close(trial);
    return address_from_socket(&place).port;
}

char *q3_home_prepare_redis(const char *home, local_process *process, throng_error *error)
{
    g_autofree char *program = g_find_program_in_path("redis-server");
    if (!program) {
        error_set(error, THRONG_INVALID, "there is no redis-server; install it, or give --log");
        return NULL;
    }
    /* Whoever can write to the log has the game's console. */
    uint8_t secret[16];
    char password[2 * sizeof secret + 1];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(password, sizeof password, secret, sizeof secret);
    uint16_t port = find_free_port();
    g_autofree char *path = g_build_filename(home, "redis.conf", NULL);
    g_autofree char *settings =
        g_strdup_printf("bind 127.0.0.1\nport %u\nsave \"\"\nrequirepass %s\n", port, password);
    if (!write_file(path, settings, error))
        return NULL;
    *process = (local_process){g_strdupv((char *[]){path, "--dir", (char *)home, NULL}),
                               .program = "redis-server"};
    return g_strdup_printf("redis://:%s@127.0.0.1:%u", password, port);
}
