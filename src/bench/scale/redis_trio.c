#include "bench/scale/redis_trio.h"

#include "base/error.h"
#include "cluster/log/redis_log.h"

#include <netinet/in.h>
#include <unistd.h>

enum { TRIES = 100, TRY_US = 100000 };

/* Each server needs two: one for clients, and one for the others. */
static void find_ports(int ports[2 * TRIO])
{
    int sockets[2 * TRIO];
    for (int index = 0; index < 2 * TRIO; index++) {
        struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof place;
        sockets[index] = socket(AF_INET, SOCK_STREAM, 0);
        if (bind(sockets[index], (struct sockaddr *)&place, size) == 0)
            getsockname(sockets[index], (struct sockaddr *)&place, &size);
        ports[index] = ntohs(place.sin_port);
    }
    for (int index = 0; index < 2 * TRIO; index++)
        close(sockets[index]);
}

static bool start_server(local_process *server, const char *folder, const int *ports,
                         throng_error *error)
{
    g_autofree char *port = g_strdup_printf("%d", ports[0]);
    g_autofree char *bus_port = g_strdup_printf("%d", ports[1]);
    const char *const words[] = {"--bind",
                                 "127.0.0.1",
                                 "--port",
                                 port,
                                 "--dir",
                                 folder,
                                 "--save",
                                 "",
                                 "--cluster-enabled",
                                 "yes",
                                 "--cluster-port",
                                 bus_port,
                                 "--cluster-config-file",
                                 port,
                                 NULL};
    *server = (local_process){.program = "redis-server", .arguments = g_strdupv((char **)words)};
    return local_start(server, error) || error_prefix(error, "this needs Redis installed");
}

static bool join_servers(const int *ports)
{
    g_autofree char *first = g_strdup_printf("127.0.0.1:%d", ports[0]);
    g_autofree char *second = g_strdup_printf("127.0.0.1:%d", ports[2]);
    g_autofree char *third = g_strdup_printf("127.0.0.1:%d", ports[4]);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    local_command command = {.words = (const char *[]){"redis-cli", "--cluster", "create", first,
                                                       second, third, "--cluster-yes", NULL},
                             .output = &output,
                             .complaint = &complaint};
    return local_run(&command, NULL) && !command.wait_status;
}

/* A master refuses all for its first seconds. */
static bool are_all_up(const int *ports)
{
    for (int index = 0; index < TRIO; index++) {
        g_autofree char *port = g_strdup_printf("%d", ports[2 * index]);
        g_autofree char *output = NULL;
        local_command command = {
            .words = (const char *[]){"redis-cli", "-p", port, "cluster", "info", NULL},
            .output = &output};
        if (!local_run(&command, NULL) || !strstr(output, "cluster_state:ok"))
            return false;
    }
    return true;
}

static bool await(bool (*attempt)(const int *), const int *ports)
{
    for (int tries = 0; tries < TRIES; tries++) {
        if (attempt(ports))
            return true;
        g_usleep(TRY_US);
    }
    return false;
}

bool redis_trio_start(redis_trio *trio, const char *folder, throng_error *error)
{
    int ports[2 * TRIO];
    find_ports(ports);
    *trio = (redis_trio){0};
    for (int index = 0; index < TRIO; index++) {
        if (!start_server(&trio->servers[index], folder, ports + 2 * index, error))
            return false;
    }
    if (!await(join_servers, ports) || !await(are_all_up, ports))
        return error_set(error, THRONG_FAILED, "redis-cli could not make a cluster");
    g_autofree char *url = g_strdup_printf("redis://127.0.0.1:%d", ports[0]);
    return redis_address_parse(url, &trio->address, error) &&
           redis_log_check(&trio->address, error);
}

void redis_trio_stop(redis_trio *trio)
{
    for (int index = 0; index < TRIO; index++)
        local_stop(&trio->servers[index]);
}
