#include "quake/cli/local_match.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/net/udp.h"
#include "quake/match/frame.h"
#include "quake/match/request.h"
#include "server/supervisor.h"

enum {
    LATELY_US = 500000,
    REDIS_PATIENCE_US = 30000000,
    SILENCE_US = 30000000, /* A game server that writes no frame for this long has hung. */
};

typedef struct match_mirror {
    address udp;
    supervised *child;
} match_mirror;

struct q3_local_match {
    char *home, *url;
    redis_address redis_server;
    supervisor children;
    supervised *redis, *game; /* The first is NULL if the caller named one. */
    local_process game_to_start;
    ARRAY(match_mirror) mirrors;

    uv_loop_t loop;
    log_service *log;
    log_link *link;
    bool caught_up, has_run, has_level;
    uint64_t old_epoch; /* Of a match that was in the log before ours. */
    uint64_t frame_us;
};

static void open_log(q3_local_match *match)
{
    match->log = redis_log_create(&match->loop, &match->redis_server);
    match->link = match->log->open(match->log, (log_waker){0});
    match->link->log->follow(match->link, Q3_MATCH_STREAM);
}

static void close_log(q3_local_match *match)
{
    match->link->log->close(match->link);
    match->log->destroy(match->log);
}

static bool start_redis(q3_local_match *match, throng_error *error)
{
    local_process process;
    match->url = q3_home_prepare_redis(match->home, &process, error);
    if (match->url)
        match->redis = supervisor_start_process(&match->children, "Redis", process, error);
    if (!match->redis)
        return false;
    while (!hosting_find_log(match->url, &match->redis_server, error)) {
        if (supervised_has_ended(match->redis) ||
            clock_monotonic_us() > match->redis->started_us + REDIS_PATIENCE_US)
            return false;
        g_usleep(10000);
    }
    return true;
}

/* Opening the ports here shows whether they are free, and picks them if asked for port 0. */
static bool choose_ports(q3_local_match *match, const q3_local_options *options,
                         throng_error *error)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)udp_close);
    for (int index = 0; index < options->mirrors; index++) {
        address place = options->udp;
        place.port += place.port ? index : 0;
        udp_socket *trial = udp_open(&match->loop, &place, NULL, NULL, error);
        if (!trial)
            return false;
        g_ptr_array_add(trials, trial);
        *ARRAY_PUSH(match->mirrors) = (match_mirror){.udp = udp_address(trial)};
    }
    return true;
}

static bool start_mirror(q3_local_match *match, match_mirror *mirror, const q3_mirror_flags *flags,
                         throng_error *error)
{
    g_autofree char *delay = g_strdup_printf("%g", flags->delay_seconds);
    g_autofree char *viewers = g_strdup_printf("%d", flags->most_viewers);
    address_text udp = address_format(&mirror->udp);
    char **arguments = g_strdupv((char *[]){
        "quake", "mirror", "--udp", udp.text, "--delay", delay, "--players", "--max-viewers",
        viewers, flags->public_queries ? "--public-queries" : NULL, NULL});
    mirror->child = supervisor_start_process(&match->children, "a mirror",
                                             (local_process){.arguments = arguments}, error);
    return mirror->child;
}

static void read_log(q3_local_match *match)
{
    uv_run(&match->loop, UV_RUN_NOWAIT);
    log_news_list news = {0};
    match->link->log->poll(match->link, &news);
    for (const log_news *each = news.items; news.items && each < news.items + news.count; each++) {
        q3_frame frame;
        match->caught_up |= each->kind == NEWS_CAUGHT_UP || each->kind == NEWS_VOID;
        if (each->kind != NEWS_FRAME || !q3_frame_read(log_cursor(each->bytes), &frame))
            continue;
        if (!match->caught_up)
            match->old_epoch = frame.epoch;
        match->has_run |= frame.level && frame.epoch != match->old_epoch;
        match->frame_us = clock_monotonic_us();
        match->has_level = frame.level;
    }
    log_news_release(&news);
}

static bool start_all(q3_local_match *match, const q3_local_options *options, throng_error *error)
{
    match->url = g_strdup(options->log);
    if (!(match->home = q3_home_create(error)) ||
        !q3_home_prepare_game(match->home, &options->game, &match->game_to_start, error) ||
        !choose_ports(match, options, error) ||
        !(match->url ? hosting_find_log(match->url, &match->redis_server, error)
                     : start_redis(match, error)))
        return false;
    open_log(match);
    for (uint64_t end_us = clock_monotonic_us() + REDIS_PATIENCE_US; !match->caught_up;) {
        read_log(match);
        if (clock_monotonic_us() > end_us)
            return error_set(error, THRONG_FAILED, "Redis does not answer");
        g_usleep(1000);
    }
    for (uint32_t index = 0; index < match->mirrors.count; index++) {
        if (!start_mirror(match, &match->mirrors.items[index], &options->mirror, error))
            return false;
    }
    match->game =
        supervisor_start_process(&match->children, "the game server", match->game_to_start, error);
    match->game_to_start = (local_process){0};
    if (match->game)
        match->game->may_quit = true;
    return match->game;
}

q3_local_match *q3_local_start(const q3_local_options *options, throng_error *error)
{
    q3_local_match *match = g_new0(q3_local_match, 1);
    uv_loop_init(&match->loop);
    if (start_all(match, options, error))
        return match;
    q3_local_stop(match);
    return NULL;
}

void q3_local_stop(q3_local_match *match)
{
    /* The mirrors first and all at once: they need frames to see their clients off. */
    for (uint32_t index = 0; index < match->mirrors.count; index++) {
        const supervised *mirror = match->mirrors.items[index].child;
        if (mirror && mirror->process.pid)
            kill(mirror->process.pid, SIGTERM);
    }
    for (uint32_t index = 0; index < match->mirrors.count; index++) {
        if (match->mirrors.items[index].child)
            supervisor_stop(&match->children, match->mirrors.items[index].child, NULL);
    }
    if (match->link)
        close_log(match);
    supervisor_stop_all(&match->children, NULL);
    g_strfreev(match->game_to_start.arguments);
    uv_run(&match->loop, UV_RUN_DEFAULT);
    uv_loop_close(&match->loop);
    if (match->home)
        q3_home_destroy(match->home);
    free(match->mirrors.items);
    g_free(match->url);
    g_free(match);
}

q3_local_state q3_local_tend(q3_local_match *match, throng_error *error)
{
    read_log(match);
    const supervised *game = match->game;
    if (game->process.pid &&
        clock_monotonic_us() > MAX(match->frame_us, game->started_us) + SILENCE_US)
        kill(game->process.pid, SIGKILL);
    const supervised *ended = supervisor_tend(&match->children, !match->has_run, error);
    if (!ended)
        return match->has_run ? Q3_LOCAL_RUNNING : Q3_LOCAL_STARTING;
    if (ended != game || game->exit_code != EXIT_SUCCESS)
        return Q3_LOCAL_FAILED;
    if (match->has_run)
        return Q3_LOCAL_QUIT;
    error_set(error, THRONG_INVALID, "the game server has no such map; check --map");
    return Q3_LOCAL_FAILED;
}

json_t *q3_local_describe(const q3_local_match *match)
{
    json_t *mirrors = json_array();
    for (uint32_t index = 0; index < match->mirrors.count; index++) {
        const match_mirror *mirror = &match->mirrors.items[index];
        json_array_append_new(mirrors,
                              json_pack("{ss si}", "udp", address_format(&mirror->udp).text, "pid",
                                        mirror->child->process.pid));
    }
    /* A Redis that the caller named may have a password that is not ours to print. */
    bool own = match->redis && match->redis->process.pid;
    return json_pack("{ss* so* si so}", "log", own ? match->url : NULL, "redis_pid",
                     own ? json_integer(match->redis->process.pid) : NULL, "game_pid",
                     match->game->process.pid, "mirrors", mirrors);
}

bool q3_local_is_listening(const q3_local_match *match)
{
    return match->has_level && match->game->process.pid &&
           match->frame_us > match->game->started_us &&
           clock_monotonic_us() < match->frame_us + LATELY_US;
}

void q3_local_console(q3_local_match *match, const char *line)
{
    buffer requests = {0};
    q3_request_write(&requests, Q3_REQUEST_CONSOLE, 0, line);
    q3_requests_send(&requests, match->link);
    free(requests.items);
}
