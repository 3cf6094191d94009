/* `throng schema` alone. The build needs generated code before the whole program exists. */
#include "cli/commands.h"

int main(int argc, char **argv)
{
    return schema_command(argc, argv);
}
