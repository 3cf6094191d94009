#include "server/last_words.h"

#include "cluster/record/crash.h"
#include "cluster/record/crash_folder.h"
#include "server/backtrace.h"

#include <sodium.h>

enum { CAPTURE_MS = 700, SENDING_MS = 10 };

static void tell(log_link *link, uint32_t inbox, const game_fault *fault)
{
    buffer out = {0};
    uint32_t start = message_begin(&out, ROUTE_DIRECT, MESSAGE_FAULT, inbox, 0);
    fault_write(fault, &out);
    message_end(&out, start);
    link->log->push(link, inbox, cursor_over(out.items, out.count));
    free(out.items);
}

static void turn(uv_loop_t *loop, int milliseconds)
{
    for (; milliseconds > 0; milliseconds--) {
        uv_run(loop, UV_RUN_NOWAIT);
        g_usleep(1000);
    }
}

/* True if it got all of the tick. */
static bool capture_tick(uv_loop_t *loop, crash_capture *capture)
{
    crash_begin(capture);
    for (int left_ms = CAPTURE_MS; left_ms > 0; left_ms--) {
        turn(loop, 1);
        if (crash_poll(capture))
            return true;
    }
    return false;
}

static char *quote_if_needed(const char *path)
{
    return g_regex_match_simple("^[\\w./-]+$", path, 0, 0) ? g_strdup(path) : g_shell_quote(path);
}

static void keep_tick(const char *folder, const crash_capture *capture)
{
    throng_error error;
    g_autofree char *path = crash_folder_make_room(folder, capture->inputs->shard, &error);
    if (!path || !crash_write(capture, path, &error)) {
        g_printerr("throng: cannot keep that tick: %s\n", error.message);
        return;
    }
    g_autofree char *file = quote_if_needed(path);
    g_autofree char *world = quote_if_needed(capture->inputs->plan->folder);
    g_printerr("throng: to run that tick again: gdb -ex run --args throng rerun %s %s\n", file,
               world);
}

static void print_call(const last_words *words)
{
    const game_call *call = &words->fault.call;
    g_autofree char *subject = g_strdup_printf(" for entity %" G_GUINT64_FORMAT, call->entity);
    g_printerr("throng: game code %s on shard %u, in %s%s; see 'throng admin faults'\n",
               words->manner, words->fault.shard, call_kind_name(call->kind),
               call->entity > DIRECTORY_ID ? subject : "");
}

void last_words_say(last_words *words)
{
    game_fault *fault = &words->fault;
    randombytes_buf(&fault->id, sizeof fault->id);
    fault->id |= 1;
    fault->origin = fault->id;
    print_call(words);

    uv_loop_t loop;
    uv_loop_init(&loop);
    log_service *log = host_open_log(words->options, &loop);
    crash_capture capture = {.inputs = words->inputs, .link = log->open(log, (log_waker){0})};
    bool is_whole = capture_tick(&loop, &capture);
    tell(capture.link, DIRECTOR_ADDRESS, fault);
    turn(&loop, 2);

    g_autofree char *backtrace = backtrace_describe(words->frames, words->frame_count);
    g_autofree char *report = g_strdup_printf(
        "%s:\n%s", words->signal ? g_strsignal(words->signal) : words->manner, backtrace);
    g_printerr("%s", report);
    fault->report = cursor_over(report, strlen(report));
    tell(capture.link, KEEPER_ADDRESS, fault);
    if (is_whole)
        keep_tick(words->options->data_folder, &capture);
    turn(&loop, SENDING_MS);
}
