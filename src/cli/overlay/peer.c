#include "base/error.h"
#include "base/random.h"
#include "cli/overlay/overlay.h"
#include "cli/serving.h"
#include "overlay/host/key_file.h"
#include "overlay/host/page.h"

#include <sodium.h>
#include <stdio.h>

enum { JOIN_PATIENCE_MS = 4000 };

static const command_usage usage = {
    .path = "throng overlay peer",
    .summary =
        "Runs one peer of a world without servers. Its player walks and chats in a browser.\n"
        "Without --join it founds a world, and makes the key that the others need.",
    .example = "throng overlay peer --listen 127.0.0.1:7001 --join 127.0.0.1:7000 "
               "--http 127.0.0.1:8001",
};

#define ANY_PORT "127.0.0.1:0"

typedef struct peer_flags {
    char *listen, *join, *http, *key_file, *name, *at;
    double world_size, view;
} peer_flags;

typedef struct running {
    resident *player;
    page_server *page;
    const char *member;
    uv_timer_t join_check;
} running;

static bool parse_member(const char *text, const address *listen, address *member,
                         throng_error *error)
{
    if (!serving_parse_address("--join", text, ANY_PORT, member, error))
        return false;
    if (member->port == 0 || address_is_wildcard(member))
        return error_set(error, THRONG_INVALID, "--join is %s; give a member's address and port",
                         text);
    if (member->version != listen->version)
        return error_set(error, THRONG_INVALID,
                         "--join is IPv%d but --listen is IPv%d; use one kind", member->version,
                         listen->version);
    return true;
}

/* By default, newcomers appear close enough to the middle to see each other. */
static bool choose_place(const char *at, throng_overlay_options *core, throng_error *error)
{
    if (!at) {
        rng random = {.state = core->seed};
        core->x = (core->world_size + random_between(&random, -0.6, 0.6) * core->view) / 2;
        core->y = (core->world_size + random_between(&random, -0.6, 0.6) * core->view) / 2;
        return true;
    }
    char *comma;
    char *end = NULL;
    core->x = g_ascii_strtod(at, &comma);
    core->y = comma != at && comma[0] == ',' && comma[1] ? g_ascii_strtod(comma + 1, &end) : -1;
    if (end && *end == '\0' && core->x >= 0 && core->x <= core->world_size && core->y >= 0 &&
        core->y <= core->world_size)
        return true;
    return error_set(error, THRONG_INVALID, "--at is '%s'; use X,Y with each from 0 to %g", at,
                     core->world_size);
}

static bool configure(peer_flags *flags, resident_options *options, address *member,
                      throng_error *error)
{
    throng_overlay_options *core = &options->overlay;
    /* Others watch this avatar walk, so it tells them of much smaller steps than routing needs. */
    *core = (throng_overlay_options){.size = sizeof *core,
                                     .world_size = flags->world_size,
                                     .view = flags->view,
                                     .precision = flags->view / 128};
    randombytes_buf(&core->seed, sizeof core->seed);
    if (!flags->name)
        flags->name = g_strdup_printf("Guest %u", randombytes_uniform(900) + 100);
    core->name = flags->name;
    options->join = flags->join ? member : NULL;
    const char *key_file = flags->key_file ? flags->key_file : "throng-data/overlay.key";
    return serving_parse_address("--listen", flags->listen, ANY_PORT, &options->listen, error) &&
           (!flags->join || parse_member(flags->join, &options->listen, member, error)) &&
           choose_place(flags->at, core, error) &&
           (flags->join || key_file_ensure(key_file, error)) &&
           key_file_read(key_file, core->key, error);
}

/* Peers do not answer one whose key differs, so a long silence is the only sign of a wrong key. */
static void check_joined(uv_timer_t *timer)
{
    const running *self = timer->data;
    if (!resident_joined(self->player))
        fprintf(stderr,
                "throng: no answer yet from %s; check the address, and that both peers have the "
                "same key file and --world-size\n",
                self->member);
}

static void stop(void *context)
{
    running *self = context;
    page_close(self->page);
    resident_close(self->player);
    uv_close((uv_handle_t *)&self->join_check, NULL);
}

static void play(uv_loop_t *loop, running *self)
{
    uv_timer_init(loop, &self->join_check);
    self->join_check.data = self;
    if (self->member)
        uv_timer_start(&self->join_check, check_joined, JOIN_PATIENCE_MS, 0);
    address udp = resident_address(self->player);
    address http = page_address(self->page);
    printf("Play at http://%s/\nOthers join with --join %s%s\n", address_format(&http).text,
           address_format(&udp).text,
           address_is_wildcard(&udp) ? ", with this machine's address in place of the zeroes" : "");
    fflush(stdout);
    serving_run_loop(loop, stop, self);
}

static int run(peer_flags *flags)
{
    throng_error error;
    resident_options options;
    address member, http;
    if (!serving_parse_address("--http", flags->http, ANY_PORT, &http, &error) ||
        !configure(flags, &options, &member, &error))
        return command_fail(&error);

    serving_prepare();
    uv_loop_t loop;
    uv_loop_init(&loop);
    running self = {.player = resident_open(&loop, &options, &error), .member = flags->join};
    self.page = self.player ? page_open(&loop, &http, self.player, &error) : NULL;
    int status = self.page ? EXIT_SUCCESS : command_fail(&error);
    if (self.page)
        play(&loop, &self);
    else
        resident_close(self.player);
    uv_run(&loop, UV_RUN_DEFAULT);
    page_free(self.page);
    resident_free(self.player);
    uv_loop_close(&loop);
    return status;
}

int overlay_peer_command(int argc, char **argv)
{
    peer_flags flags = {.world_size = 1024, .view = 32};
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &flags.listen,
         "Where other peers reach this one, over UDP (127.0.0.1, any port)", "ADDR:PORT"},
        {"join", 0, 0, G_OPTION_ARG_STRING, &flags.join, "Any member of the world", "ADDR:PORT"},
        {"http", 0, 0, G_OPTION_ARG_STRING, &flags.http,
         "The page; whoever reaches it is the player (127.0.0.1, any port)", "ADDR:PORT"},
        {"key-file", 0, 0, G_OPTION_ARG_FILENAME, &flags.key_file,
         "The world's key (throng-data/overlay.key)", "FILE"},
        {"name", 0, 0, G_OPTION_ARG_STRING, &flags.name, "The player's name", "NAME"},
        {"at", 0, 0, G_OPTION_ARG_STRING, &flags.at, "Where to appear (near the middle)", "X,Y"},
        {"world-size", 0, 0, G_OPTION_ARG_DOUBLE, &flags.world_size,
         "The world's side, the same for all members (1024)", "METRES"},
        {"view-radius", 0, 0, G_OPTION_ARG_DOUBLE, &flags.view,
         "How far the player sees and is heard (32)", "METRES"},
        {0},
    };
    int status = EXIT_USAGE;
    if (command_parse(&usage, entries, &argc, &argv) &&
        command_check_range("--world-size", flags.world_size, 1, 1e6) &&
        command_check_range("--view-radius", flags.view, 0.1, flags.world_size))
        status = sodium_init() < 0 ? EXIT_FAILURE : run(&flags);
    char *texts[] = {flags.listen, flags.join, flags.http, flags.key_file, flags.name, flags.at};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free(texts[index]);
    return status;
}
