#include "cli/command.h"
#include "cli/commands.h"
#include "model/game/game.h"
#include "platform/launch/local.h"
#include "server/local/game_build.h"

static bool has_tests(const char *folder)
{
    g_autofree char *list = g_build_filename(folder, "build", "CTestTestfile.cmake", NULL);
    return g_file_test(list, G_FILE_TEST_EXISTS);
}

int test_command(int argc, char **argv)
{
    const command_usage usage = {
        .path = "throng test",
        .arguments = "[WORLD]",
        .summary = "Builds a game and its tests, and runs those with CTest. WORLD may be left out "
                   "in the game's own folder.",
        .example = "throng test my-game",
        .max_arguments = 1,
    };
    if (!command_parse(&usage, (GOptionEntry[]){{0}}, &argc, &argv))
        return EXIT_USAGE;
    g_autofree char *folder = game_find_folder(argc > 1 ? argv[1] : ".");
    throng_error error;
    if (!game_build_tests(folder, &error))
        return command_fail(&error);
    if (!has_tests(folder))
        return command_reject("%s has no tests; add enable_testing() and throng_add_test to its "
                              "CMakeLists.txt",
                              folder);
    const char *words[] = {
        "ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error", NULL};
    local_command ctest = {words, folder};
    if (!local_run(&ctest, &error))
        return command_fail(&error);
    return ctest.wait_status ? EXIT_FAILURE : EXIT_SUCCESS;
}
