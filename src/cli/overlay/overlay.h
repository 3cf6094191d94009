/* The subcommands of `throng overlay`. */
#pragma once

int overlay_simulate_command(int argc, char **argv);
int overlay_peer_command(int argc, char **argv);
