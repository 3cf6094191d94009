#include "scene.h"

#include "cluster/log/memory_log.h"
#include "cluster/log/redis_names.h"

/* Scenes --------------------------------------------------------------------------------------- */

static void free_party(void *freed)
{
    party *who = freed;
    who->link->log->close(who->link);
    g_string_free(who->heard, TRUE);
    g_free(who);
}

log_scene *scene_open(test_servers *servers)
{
    log_scene *scene = g_new(log_scene, 1);
    *scene = (log_scene){.parties = g_ptr_array_new_with_free_func(free_party),
                         .marks = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                         .servers = servers};
    uv_loop_init(&scene->loop);
    scene->log = servers ? redis_log_create(&scene->loop, &servers->address) : memory_log_create();
    return scene;
}

void scene_close(log_scene *scene)
{
    g_ptr_array_unref(scene->parties);
    g_array_unref(scene->marks);
    scene->log->destroy(scene->log);
    uv_run(&scene->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&scene->loop), 0);
    g_free(scene);
}

int scene_begin(void **state)
{
    test_servers *servers = *state;
    for (int server = 0; servers && server < servers->count; server++)
        servers_ask(servers, server, "FLUSHALL");
    *state = scene_open(servers);
    return 0;
}

int scene_end(void **state)
{
    scene_close(*state);
    return 0;
}

int scene_run(const char *name, int servers, const struct CMUnitTest *tests, size_t count)
{
    test_servers started;
    if (servers)
        servers_start(&started, servers);
    g_autofree struct CMUnitTest *given = g_memdup2(tests, count * sizeof *tests);
    for (size_t index = 0; index < count; index++)
        given[index].initial_state = servers ? &started : NULL;
    print_message("%s, on %d servers\n", name, servers);
    int failed = _cmocka_run_group_tests(name, given, count, NULL, NULL);
    if (servers)
        servers_stop(&started);
    return failed;
}

void scene_settle(log_scene *scene)
{
    UNTIL (!scene->servers || redis_log_is_idle(scene->log))
        uv_run(&scene->loop, UV_RUN_NOWAIT);
}

void scene_lose(log_scene *scene, uint32_t stream)
{
    const redis_name key = redis_stream_name(0, 0, stream);
    if (scene->servers)
        servers_ask(scene->servers, servers_find_owner(scene->servers, key.text), "DEL %s",
                    key.text);
    else
        memory_log_lose(party_join(scene)->link, stream);
}

/* Parties -------------------------------------------------------------------------------------- */

party *party_join(log_scene *scene)
{
    party *who = g_new(party, 1);
    *who = (party){scene, scene->log->open(scene->log, (log_waker){0}), g_string_new("")};
    g_ptr_array_add(scene->parties, who);
    return who;
}

party *party_open(log_scene *scene, uint32_t stream)
{
    party *who = party_join(scene);
    party_write(who, (log_entry){stream, 1, 1, 1, LOG_ANY_MARK}, "accepted");
    return who;
}

party *party_follow(log_scene *scene, uint32_t stream)
{
    party *who = party_join(scene);
    who->link->log->follow(who->link, stream);
    return who;
}

party *party_listen(log_scene *scene, uint32_t inbox)
{
    party *who = party_join(scene);
    who->link->log->listen(who->link, inbox);
    scene_settle(scene);
    return who;
}

static guint place_of_mark(GArray *marks, uint64_t mark)
{
    assert_true(mark && mark != LOG_ANY_MARK);
    guint place = 0;
    while (place < marks->len && g_array_index(marks, uint64_t, place) != mark)
        place++;
    if (place == marks->len)
        g_array_append_val(marks, mark);
    return place + 1;
}

static void check_frame(const log_news *news)
{
    cursor frame = log_cursor(news->bytes);
    assert_int_equal(take_u64(&frame), news->number);
    bool is_intact = true;
    for (uint32_t at = 0; at < frame.left; at++)
        is_intact &= frame.at[at] == (uint8_t)at;
    assert_true(is_intact);
}

static void describe(party *who, const log_news *news)
{
    static const char *const names[] = {
        [NEWS_FRAME] = "frame",   [NEWS_CAUGHT_UP] = "caught up", [NEWS_ACCEPTED] = "accepted",
        [NEWS_FENCED] = "fenced", [NEWS_TAIL] = "tail",
    };
    if (news->kind == NEWS_FRAME)
        check_frame(news);
    if (news->kind == NEWS_RESTART) {
        g_string_append(who->heard, "restart;");
    } else if (news->kind == NEWS_MESSAGES) {
        g_string_append_printf(who->heard, "%u got %.*s;", news->stream,
                               (int)MIN(news->bytes->size, 16), news->bytes->data);
    } else if (news->kind == NEWS_VOID) {
        who->mark = news->number;
        g_string_append_printf(who->heard, "void %u;", place_of_mark(who->scene->marks, who->mark));
    } else {
        g_string_append_printf(who->heard, "%s %" G_GUINT64_FORMAT ";", names[news->kind],
                               news->number);
    }
}

void party_hear(party *who)
{
    uv_run(&who->scene->loop, UV_RUN_NOWAIT);
    log_news_list news = {0};
    who->link->log->poll(who->link, &news);
    bool is_catching_up = false;
    for (uint32_t index = 0; index < news.count; index++) {
        describe(who, &news.items[index]);
        is_catching_up |= news.items[index].kind == NEWS_RESTART;
        is_catching_up &= news.items[index].kind != NEWS_CAUGHT_UP;
    }
    assert_false(is_catching_up);
    log_news_release(&news);
}

static size_t count_items(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == ';';
    return count;
}

void party_expect(party *who, const char *expected)
{
    int64_t end_us = g_get_monotonic_time() + PATIENCE_US;
    party_hear(who);
    while (count_items(who->heard->str) < count_items(expected) &&
           g_get_monotonic_time() < end_us) {
        g_usleep(100);
        party_hear(who);
    }
    assert_string_equal(who->heard->str, expected);
    g_string_truncate(who->heard, 0);
}

log_entry entry_padded(log_entry entry, uint32_t size)
{
    put_u64(&entry.frame, entry.number);
    uint8_t *padding = buffer_room(&entry.frame, size);
    for (uint32_t at = 0; at < size; at++)
        padding[at] = (uint8_t)at;
    entry.frame.count += size;
    return entry;
}

void party_append(party *who, log_entry entry)
{
    if (!entry.frame.count)
        entry = entry_padded(entry, 300);
    who->link->log->append(who->link, &entry);
    assert_null(entry.frame.items);
}

void party_write(party *who, log_entry entry, const char *verdict)
{
    g_autofree char *expected = g_strdup_printf("%s %" G_GUINT64_FORMAT ";", verdict, entry.number);
    party_append(who, entry);
    party_expect(who, expected);
}

void party_push(party *who, uint32_t inbox, const char *text)
{
    who->link->log->push(who->link, inbox, cursor_over(text, strlen(text)));
}

char *items_between(const char *before, const char *kind, uint64_t first, uint64_t last,
                    const char *after)
{
    GString *text = g_string_new(before);
    for (uint64_t number = first; number <= last; number++)
        g_string_append_printf(text, "%s %" G_GUINT64_FORMAT ";", kind, number);
    return g_string_free(g_string_append(text, after), FALSE);
}

void party_write_all(party *who, log_entry first, uint64_t last, uint32_t size)
{
    g_autofree char *expected = items_between("", "accepted", first.number, last, "");
    for (; first.number <= last; first.number++)
        party_append(who, entry_padded(first, size));
    party_expect(who, expected);
}
