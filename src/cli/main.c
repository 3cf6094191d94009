#include "cli/command.h"
#include "cli/commands.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static const command commands[] = {
    /* Worlds */
    {"schema", "generate C and TypeScript from a schema", schema_command},

    /* Content and overlay */
    {"overlay", "Run or simulate a world without servers", overlay_command},
    {0},
};

int main(int argc, char **argv)
{
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        puts("throng " THRONG_VERSION);
        return EXIT_SUCCESS;
    }
    return command_dispatch("throng", commands, argc, argv);
}
