/* The subcommands of `throng bench`. What they measure is in src/bench. */
#pragma once

#include "cli/command.h"

int bench_views_command(int argc, char **argv);
int bench_cluster_command(int argc, char **argv);
int bench_scale_command(int argc, char **argv);
int bench_steering_command(int argc, char **argv);
int bench_catalog_command(int argc, char **argv);
