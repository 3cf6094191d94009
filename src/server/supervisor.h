/* Starts hosts and other programs on this machine, notices when they end, and stops them. A host is
   a process, unless it runs no game code and its log is in memory. Use it from one thread at a
   time. A process is killed when the thread that started it ends. */
#pragma once

#include "platform/launch/local.h"
#include "server/host.h"

typedef struct supervised {
    const char *name;    /* For messages, such as "a node". */
    throng_host *thread; /* Or NULL, and then: */
    local_process process;
    uint64_t started_us;
    bool has_ended;
    uint32_t crashes; /* Of a node. */
    int exit_code;    /* Once it has; -1 for a signal. */

    bool may_quit; /* Set this if exiting with 0 is no accident, and ends everything. */
    bool is_node, is_director;
    uint32_t hoster, tag; /* For one that steering ordered. */
} supervised;

/* In the order that they were started. All zeroes is an empty one. */
typedef ARRAY(supervised *) supervisor;

/* Both return NULL on failure. `more_flags` ends with NULL, and is only for a process. It may be
   NULL. */
supervised *supervisor_start_host(supervisor *all, const host_options *options,
                                  const char *const *more_flags, throng_error *error);
/* Takes the arguments. */
supervised *supervisor_start_process(supervisor *all, const char *name, local_process process,
                                     throng_error *error);

bool supervised_has_ended(supervised *child);

/* Starts again each process that has ended: a crashed node at once, and others at most once a
   second. Returns NULL, or one that this would not cure: a thread, one that quit or was called
   wrongly, or one that failed while all `is_starting`. */
supervised *supervisor_tend(supervisor *all, bool is_starting, throng_error *error);

/* Both give false, and the error, if a thread had failed or a director could not save. */
bool supervisor_stop(supervisor *all, supervised *child, throng_error *error);
/* The newest first. It is then empty. */
bool supervisor_stop_all(supervisor *all, throng_error *error);

/* The command line for a process with these options, which have one role. */
GStrv supervisor_arguments(const host_options *options, const char *const *more_flags);
