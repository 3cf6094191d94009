/* What only Redis can do to the log: refuse, restart, fail over, and be slow. */
#include "scene.h"

#include "cluster/log/redis_connection.h"
#include "test.h"

static void a_wrong_password_is_reported(void **state)
{
    redis_address server = ((log_scene *)*state)->server;
    throng_error error;
    g_strlcpy(server.password, "hunter2", sizeof server.password);
    assert_false(redis_log_check(&server, &error));
    assert_contains(error.message, "WRONGPASS");
    assert_null(strstr(error.message, "hunter2"));
    *server.password = 0;
    assert_false(redis_log_check(&server, &error));
    assert_contains(error.message, "NOAUTH");
}

static void a_user_who_may_not_run_scripts_is_reported(void **state)
{
    scene_ask_redis(*state, "ACL SETUSER weak on nopass ~* +@all -@scripting");
    redis_address server = ((log_scene *)*state)->server;
    throng_error error;
    g_strlcpy(server.user, "weak", sizeof server.user);
    assert_false(redis_log_check(&server, &error));
    assert_contains(error.message, "NOPERM");
}

static void expect_unfit(log_scene *scene, const char *cause)
{
    throng_error error;
    assert_false(redis_log_check(&scene->server, &error));
    assert_contains(error.message, cause);
}

static void a_server_that_would_evict_or_stop_halfway_is_refused(void **state)
{
    scene_ask_redis(*state, "CONFIG SET maxmemory 1gb maxmemory-policy allkeys-lru");
    expect_unfit(*state, "allkeys-lru; set noeviction");
    scene_ask_redis(*state, "CONFIG SET maxmemory-policy volatile-lru");
    assert_true(redis_log_check(&((log_scene *)*state)->server, NULL));
    scene_ask_redis(*state, "ACL SETUSER default -xtrim");
    expect_unfit(*state, "may not run XTRIM");
    scene_ask_redis(*state, "ACL SETUSER default +xtrim -@admin");
    expect_unfit(*state, "may not run CLIENT UNBLOCK");
}

static void the_rights_in_the_manual_are_enough(void **state)
{
    log_scene *scene = *state;
    scene_ask_redis(scene, "ACL SETUSER throng on nopass ~throng:* +@hash +@stream +eval +evalsha "
                           "+info +keys +unlink +select +client|id +client|unblock");
    scene_ask_redis(scene, "FLUSHDB");
    g_strlcpy(scene->server.user, "throng", sizeof scene->server.user);
    *scene->server.password = 0;
    assert_true(redis_log_check(&scene->server, NULL));
    scene_begin_again(scene);
    scene_set_epoch(scene, 2, 1);
    party *writer = party_start_shard(scene, 2, 20);
    party *inbox = party_read_inbox(scene, 2, 0);
    party_send(writer, ROUTE_EVENT, 20, 20, "allowed");
    party_expect(inbox, "event 20>20 allowed;");
}

/* Turns the loop until Redis has refused something. */
static void await_refusal(log_scene *scene)
{
    static const char command[] = "EVAL return(tonumber(redis.call('INFO','stats')"
                                  ":match('total_error_replies:([0-9]+)'))) 0";
    int64_t end_us = g_get_monotonic_time() + 30000000;
    for (long long before = scene_ask_redis(scene, command);
         scene_ask_redis(scene, command) == before; g_usleep(1000)) {
        assert_true(g_get_monotonic_time() < end_us);
        uv_run(&scene->loop, UV_RUN_NOWAIT);
    }
}

static void refused_writes_pause_the_log_and_lose_nothing(void **state)
{
    static const char *const spells[][2] = {
        {"CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"},
        {"CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0"}};
    party *writer = party_start_shard(*state, 2, 20);
    for (uint64_t spell = 0; spell < COUNT_OF(spells); spell++) {
        scene_ask_redis(*state, spells[spell][0]);
        log_entry entry = {2, 1, 2 + spell};
        add_message(&entry.messages, ROUTE_EVENT, 20, 20, "once");
        party_append(writer, entry);
        await_refusal(*state);
        scene_ask_redis(*state, spells[spell][1]);
        party_expect(writer, spell ? "accepted 3;" : "accepted 2;");
    }
    party_expect(party_read_inbox(*state, 2, 0), "event 20>20 once;event 20>20 once;");
}

static void failing_over_and_back_loses_the_world(void **state)
{
    log_scene *scene = *state;
    party *writer = party_start_shard(scene, 2, 20);
    g_autofree char *demote = g_strdup_printf("REPLICAOF 127.0.0.1 %d", scene->server.port);
    scene_ask_redis(scene, demote);
    expect_unfit(scene, "READONLY");
    scene_ask_redis(scene, "REPLICAOF NO ONE");
    scene_ask_redis(scene, "CLIENT KILL TYPE normal"); /* As Sentinel does. */
    party_append(writer, (log_entry){2, 1, 2});
    party_expect(writer, "lost;");

    scene_begin_again(scene);
    scene_set_epoch(scene, 2, 1);
    party_start_shard(scene, 2, 20);
}

static void a_log_of_another_release_is_left_alone(void **state)
{
    scene_ask_redis(*state, "HSET throng:world version 99");
    long long keys = scene_ask_redis(*state, "DBSIZE");
    party *reader = party_follow(*state, 2);
    await_refusal(*state);
    assert_int_equal(scene_ask_redis(*state, "DBSIZE"), keys);
    scene_ask_redis(*state, "HSET throng:world version 2");
    party_expect(reader, "restart;caught up 0;");
}

/* hiredis reads 16 KiB in each turn of the loop, so a slow loop is a slow link. */
static void a_reply_may_take_longer_than_silence_would(void **state)
{
    log_scene *scene = *state;
    log_entry entry = {2, 1, 1, 1};
    put_u64(&entry.frame, 1);
    g_autofree char *filling = g_strnfill(600 << 10, 'x');
    put_bytes(&entry.frame, filling, strlen(filling));
    party *reader = party_join(scene);
    party_write(reader, entry, "accepted");
    reader->link->log->follow(reader->link, 2);
    log_news_list news = {0};
    for (int turn = 0; !news.count; turn++) {
        assert_true(turn < 300);
        g_usleep(REDIS_TURN_MS * 1000);
        uv_run(&scene->loop, UV_RUN_NOWAIT);
        reader->link->log->poll(reader->link, &news);
    }
    assert_int_equal(news.items[1].kind, NEWS_FRAME);
    log_news_release(&news);
}

static void entries_are_sent_again_after_a_broken_connection(void **state)
{
    party *writer = party_start_shard(*state, 2, 20);
    party *reader = party_follow(*state, 2);
    party *inbox = party_read_inbox(*state, 2, 0);
    party_expect(reader, "restart;frame 1;caught up 1;");
    assert_true(scene_ask_redis(*state, "CLIENT KILL TYPE normal") >= 4);
    log_entry entry = {2, 1, 2};
    add_message(&entry.messages, ROUTE_EVENT, 20, 20, "once");
    party_append(writer, entry);
    party_append(writer, (log_entry){2, 1, 3});
    party_expect(writer, "accepted 2;accepted 3;");
    party_expect(reader, "frame 2;frame 3;");
    party_expect(inbox, "event 20>20 once;");

    scene_ask_redis(*state, "SCRIPT FLUSH");
    party_write(writer, (log_entry){2, 1, 4}, "accepted");
}

static void a_restart_loses_the_world_even_if_redis_saved_it(void **state)
{
    party *writer = party_start_shard(*state, 2, 20);
    party *reader = party_follow(*state, 2);
    party_expect(reader, "restart;frame 1;caught up 1;");
    scene_ask_redis(*state, "SAVE");
    scene_restart_redis(*state);
    assert_true(scene_ask_redis(*state, "DBSIZE") > 1);
    party_append(writer, (log_entry){2, 1, 2});
    party_expect(writer, "lost;");
    party_expect(reader, "lost;");

    scene_begin_again(*state);
    party_expect(party_follow(*state, 2), "restart;caught up 0;");
    assert_int_equal(scene_ask_redis(*state, "DBSIZE"), 1);
}

static void emptying_redis_loses_the_world(void **state)
{
    party *writer = party_start_shard(*state, 2, 20);
    scene_ask_redis(*state, "FLUSHDB");
    party_append(writer, (log_entry){2, 1, 2});
    party_expect(writer, "lost;");
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        IN_REDIS(a_wrong_password_is_reported),
        IN_REDIS(a_user_who_may_not_run_scripts_is_reported),
        IN_REDIS(a_server_that_would_evict_or_stop_halfway_is_refused),
        IN_REDIS(the_rights_in_the_manual_are_enough),
        IN_REDIS(refused_writes_pause_the_log_and_lose_nothing),
        IN_REDIS(failing_over_and_back_loses_the_world),
        IN_REDIS(a_log_of_another_release_is_left_alone),
        IN_REDIS(entries_are_sent_again_after_a_broken_connection),
        IN_REDIS(a_restart_loses_the_world_even_if_redis_saved_it),
        IN_REDIS(emptying_redis_loses_the_world),
    };
    const struct CMUnitTest slow_tests[] = {IN_REDIS(a_reply_may_take_longer_than_silence_would)};
    if (count > 1 && strcmp(arguments[1], "slow") == 0)
        return cmocka_run_group_tests(slow_tests, NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
