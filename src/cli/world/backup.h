/* `throng admin backup` and `restore`, which go to the store and not to a director. */
#pragma once

int backup_command(int argc, char **argv);
int restore_command(int argc, char **argv);
