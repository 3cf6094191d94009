#include "bench/scale/members.h"

#include "base/error.h"
#include "bench/scale/roles.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A head of a known size, a u32 count, and that many travellers. */
static bool send_with(int socket, const void *head, size_t size, scale_travellers *travellers)
{
    buffer out = {0};
    put_bytes(&out, head, size);
    put_u32(&out, travellers->count);
    put_bytes(&out, travellers->items, travellers->count * sizeof(scale_traveller));
    travellers->count = 0;
    bool ok = send(socket, out.items, out.count, MSG_NOSIGNAL) == out.count;
    free(out.items);
    return ok;
}

static bool receive(int socket, void *bytes, size_t size)
{
    return !size || recv(socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static bool receive_with(int socket, void *head, size_t size, scale_travellers *travellers)
{
    uint32_t count;
    if (!receive(socket, head, size) || !receive(socket, &count, sizeof count))
        return false;
    ARRAY_RESERVE(*travellers, travellers->count + count + 1);
    travellers->count += count;
    return receive(socket, travellers->items + travellers->count - count,
                   count * sizeof(scale_traveller));
}

_Noreturn static void serve(const scale_member *member, const scale_setup *setup, int socket)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    scale_role *role = role_create(member, setup);
    scale_travellers arrivals = {0};
    scale_travellers departures = {0};
    for (scale_cue cue; role && receive_with(socket, &cue, sizeof cue, &arrivals);) {
        const scale_totals *totals = role_step(role, cue, &arrivals, &departures);
        arrivals.count = 0;
        send_with(socket, totals, sizeof *totals, &departures);
    }
    _exit(EXIT_FAILURE);
}

bool member_start(scale_member *member, const scale_setup *setup, throng_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, THRONG_FAILED, "cannot start a process: %s", g_strerror(errno));
    member->pid = fork();
    if (member->pid == 0)
        serve(member, setup, ends[1]);
    close(ends[1]);
    member->socket = ends[0];
    return member->pid > 0 ||
           error_set(error, THRONG_FAILED, "cannot start a process: %s", g_strerror(errno));
}

void member_stop(scale_member *member)
{
    if (member->pid > 0) {
        kill(member->pid, SIGKILL);
        waitpid(member->pid, NULL, 0);
        close(member->socket);
    }
    free(member->arrivals.items);
}

bool member_cue(scale_member *member, scale_cue cue)
{
    return send_with(member->socket, &cue, sizeof cue, &member->arrivals);
}

bool member_await(scale_member *member, scale_travellers *departures)
{
    return receive_with(member->socket, &member->totals, sizeof member->totals, departures);
}

double process_megabytes(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    const char *line = text ? strstr(text, "VmRSS:") : NULL;
    return line ? g_ascii_strtod(line + strlen("VmRSS:"), NULL) * 1024 / 1e6 : 0;
}
