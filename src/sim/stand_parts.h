/* What the files of the stand share. */
#pragma once

#include "sim/stand.h"

/* Any Unix time will do. */
#define STAND_START_US UINT64_C(1800000000000000)

/* stand.c */
/* The time that a process is told. */
uint64_t stand_clock_us(const stand_process *process);
/* The process of the active director, or NULL. */
stand_process *stand_active_director(const test_stand *stand);

/* stand_releases.c */
game_finder releases_finder_of(stand_process *process);
/* Call before each step, and the second before each process has its turn. */
void releases_read_log(test_stand *stand);
void releases_tend(stand_process *process);
void releases_forget(test_stand *stand);

/* slow_link.c: a process's link to the log. */
uint32_t slow_link_server_of(const test_stand *stand, uint32_t stream);
log_link *slow_link_open(log_service *process, log_waker waker);
/* Moves whatever is due along every link. */
void slow_links_advance(test_stand *stand);
void slow_links_release(test_stand *stand);

/* players.c */
extern const mirror_transport players_transport;
/* Gives a mirror the replies that are due, lets it beat, and puts its snapshots in flight. */
void players_run_mirror(stand_process *mirror);
/* Connects, delivers snapshots, and if asked has each client reply. */
void players_advance(test_stand *stand, bool reply);
void players_note_crash(const stand_process *mirror);
void players_release(test_stand *stand);
