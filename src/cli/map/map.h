/* What the `throng map` commands share. */
#pragma once

#include "cli/command.h"
#include "model/map/loaded_map.h"

int map_check_command(int argc, char **argv);
int map_path_command(int argc, char **argv);

typedef struct map_call {
    throng_map *map; /* Free it. */
    double radius;
    gboolean json;
} map_call;

/* Reads the shared flags and two of the command's own, and loads the map. Returns an exit code. */
int map_open(map_call *call, const command_usage *usage, const GOptionEntry own_flags[2], int argc,
             char **argv);
