/* The top-level commands, each in the file or folder of its name. */
#pragma once

/* Content and overlay */

/* Worlds */
int schema_command(int argc, char **argv);
