/* The top-level commands, each in the file or folder of its name. */
#pragma once

/* Content and overlay */
int overlay_command(int argc, char **argv);

/* Worlds */
int schema_command(int argc, char **argv);
