#include "server/local/game_build.h"

#include "base/error.h"
#include "platform/launch/local.h"

static bool has_project(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "CMakeLists.txt", NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "throng_add_game") &&
           g_regex_match_simple("^\\s*project\\s*\\(", text, G_REGEX_MULTILINE | G_REGEX_CASELESS,
                                0);
}

/* Warnings and errors go to standard error as they come. The rest is shown only after a failure. */
static bool run_cmake(const char *folder, const char *const *arguments, throng_error *error)
{
    g_autofree char *home = game_program_folder();
    const char *others = getenv("CMAKE_PREFIX_PATH");
    g_autofree char *prefixes = g_strconcat(home, ":", home, "/..:", others, NULL);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "CMAKE_PREFIX_PATH", prefixes, TRUE);
    g_autofree char *output = NULL;
    local_command cmake = {arguments, folder, environment, &output};
    if (!local_run(&cmake, error))
        return error_prefix(error, "building a game takes cmake, make and a C compiler");
    if (!cmake.wait_status)
        return true;
    g_printerr("%s", output);
    return error_set(error, THRONG_INVALID, "%s does not build; see above", folder);
}

static bool build_target(const char *folder, const char *target, throng_error *error)
{
    g_autofree char *makefile = g_build_filename(folder, "build", "cmake_install.cmake", NULL);
    if (!g_file_test(makefile, G_FILE_TEST_EXISTS)) {
        g_printerr("throng: building %s\n", folder);
        const char *configure[] = {"cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
                                   NULL};
        if (!run_cmake(folder, configure, error))
            return false;
    }
    g_autofree char *jobs = g_strdup_printf("-j%u", g_get_num_processors());
    const char *build[] = {"cmake", "--build", "build", jobs, "--target", target, NULL};
    return run_cmake(folder, build, error);
}

bool game_build(const char *folder, throng_error *error)
{
    return !has_project(folder) || build_target(folder, "all", error);
}

bool game_build_tests(const char *folder, throng_error *error)
{
    if (!has_project(folder))
        return error_set(error, THRONG_INVALID,
                         "%s has no CMake project with throng_add_game; name the game's folder",
                         folder);
    /* The first brings the build up to date with a CMakeLists.txt that has just gained a test. */
    return build_target(folder, "all", error) && build_target(folder, "throng_tests", error);
}
