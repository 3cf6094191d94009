/* The top-level commands, each in the file or folder of its name. */
#pragma once

/* Content and overlay */
int puzzle_command(int argc, char **argv);
int quest_command(int argc, char **argv);
int forecast_command(int argc, char **argv);
int overlay_command(int argc, char **argv);

/* Worlds */
int admin_command(int argc, char **argv);
int bench_command(int argc, char **argv);
int bots_command(int argc, char **argv);
int director_command(int argc, char **argv);
int map_command(int argc, char **argv);
int mirror_command(int argc, char **argv);
int new_command(int argc, char **argv);
int node_command(int argc, char **argv);
int keeper_command(int argc, char **argv);
int replay_command(int argc, char **argv);
int rerun_command(int argc, char **argv);
int run_command(int argc, char **argv);
int schema_command(int argc, char **argv);
int simulate_command(int argc, char **argv);
int test_command(int argc, char **argv);

/* Bridges */
int quake_command(int argc, char **argv);
