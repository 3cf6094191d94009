#include "servers.h"

#include "cluster/log/redis_names.h"
#include "test.h"

#include <arpa/inet.h>
#include <glib/gstdio.h>
#include <hiredis/hiredis.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PASSWORD "open sesame%"

static int free_port(void)
{
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof place;
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(descriptor, (struct sockaddr *)&place, size), 0);
    getsockname(descriptor, (struct sockaddr *)&place, &size);
    close(descriptor);
    return ntohs(place.sin_port);
}

static void describe(GString *text, const redisReply *reply)
{
    if (reply->type == REDIS_REPLY_INTEGER)
        g_string_append_printf(text, "%lld", reply->integer);
    else if (reply->str)
        g_string_append_printf(text, reply->type == REDIS_REPLY_ERROR ? "-%s" : "%s", reply->str);
    for (size_t index = 0; index < reply->elements; index++) {
        describe(text, reply->element[index]);
        g_string_append_c(text, ' ');
    }
}

const char *servers_try(const test_servers *servers, int server, const char *format, ...)
{
    static char answer[8192];
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) words = NULL;
    int count;
    assert_true(g_shell_parse_argv(command, &count, &words, NULL));

    redisContext *context = redisConnect("127.0.0.1", servers->ports[server]);
    freeReplyObject(redisCommand(context, "AUTH %s", PASSWORD));
    redisReply *reply = redisCommandArgv(context, count, (const char **)words, NULL);
    g_autoptr(GString) text = g_string_new(reply ? "" : "-no answer");
    if (reply)
        describe(text, reply);
    g_strlcpy(answer, text->str, sizeof answer);
    freeReplyObject(reply);
    redisFree(context);
    return answer;
}

const char *servers_expect_success(const char *answer)
{
    if (*answer == '-')
        fail_msg("Redis says %s", answer);
    return answer;
}

int servers_find_owner(const test_servers *servers, const char *key)
{
    int server = 0;
    while (g_str_has_prefix(servers_try(servers, server, "EXISTS %s", key), "-MOVED"))
        server++;
    return server;
}

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_one(test_servers *servers, int server)
{
    int port = servers->ports[server];
    g_autofree char *command = g_strdup_printf(
        "%s --bind 127.0.0.1 --port %d --save '' --dbfilename %d.rdb --requirepass '%s' "
        "--masterauth '%s' --repl-diskless-sync-delay 0 --cluster-enabled %s "
        "--cluster-port %d --cluster-config-file %d.conf",
        getenv("REDIS_SERVER") ? getenv("REDIS_SERVER") : "redis-server", port, port, PASSWORD,
        PASSWORD, servers->count > 1 ? "yes" : "no", servers->bus_ports[server], port);
    g_auto(GStrv) words = NULL;
    assert_true(g_shell_parse_argv(command, NULL, &words, NULL));
    assert_true(
        g_spawn_async(servers->folder, words, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                      end_with_parent, NULL, &servers->processes[server], NULL));
    UNTIL (*servers_try(servers, server, "DBSIZE") != '-')
        continue;
}

static void form_cluster(const test_servers *servers)
{
    for (int server = 0; server < servers->count; server++) {
        servers_ask(servers, server, "CLUSTER SET-CONFIG-EPOCH %d", server + 1);
        servers_ask(servers, server, "CLUSTER ADDSLOTSRANGE %d %d",
                    REDIS_SLOTS * server / servers->count,
                    REDIS_SLOTS * (server + 1) / servers->count - 1);
        for (int other = 0; other < server; other++)
            servers_ask(servers, other, "CLUSTER MEET 127.0.0.1 %d %d", servers->ports[server],
                        servers->bus_ports[server]);
    }
    for (int server = 0; server < servers->count; server++) {
        UNTIL (strstr(servers_ask(servers, server, "CLUSTER INFO"), "cluster_state:ok"))
            g_usleep(10000);
    }
}

void servers_start(test_servers *servers, int count)
{
    *servers = (test_servers){count, .folder = g_dir_make_tmp("throng-log-XXXXXX", NULL)};
    for (int server = 0; server < count; server++) {
        servers->ports[server] = free_port();
        servers->bus_ports[server] = free_port();
        start_one(servers, server);
    }
    if (count > 1)
        form_cluster(servers);
    g_autofree char *url =
        g_strdup_printf("redis://:open%%20sesame%%25@127.0.0.1:%d", servers->ports[0]);
    assert_true(redis_address_parse(url, &servers->address, NULL));
}

static void kill_one(const test_servers *servers, int server)
{
    kill(servers->processes[server], SIGKILL);
    waitpid(servers->processes[server], NULL, 0);
}

void servers_restart(test_servers *servers, int server)
{
    kill_one(servers, server);
    start_one(servers, server);
}

void servers_stop(test_servers *servers)
{
    for (int server = 0; server < servers->count; server++)
        kill_one(servers, server);
    g_autoptr(GDir) folder = g_dir_open(servers->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(servers->folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(servers->folder);
    g_free(servers->folder);
}
