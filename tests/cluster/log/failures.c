/* What only Redis can do to the log: refuse, restart, fail over, move slots, and be slow. */
#include "cluster/log/redis_connection.h"
#include "cluster/log/redis_names.h"
#include "scene.h"

/* Stream 2 with one frame, a reader of it, and a listener to its inbox. */
typedef struct play {
    log_scene *scene;
    test_servers *servers;
    party *writer, *reader, *listener;
    redis_name key;
    int owner;
} play;

static play begin_play(log_scene *scene)
{
    play begun = {scene, scene->servers, party_open(scene, 2), .key = redis_stream_name(0, 0, 2)};
    begun.reader = party_follow(scene, 2);
    begun.listener = party_listen(scene, 2);
    begun.owner = servers_find_owner(scene->servers, begun.key.text);
    party_expect(begun.reader, "restart;frame 1;caught up 1;");
    return begun;
}

static void expect_inbox_to_work(const play *it)
{
    UNTIL (it->listener->heard->len) {
        party_push(it->writer, 2, "again");
        party_hear(it->listener);
    }
}

/* Entry `number` finds it void, and then opens it. */
static void expect_loss_and_refill(const play *it, uint64_t number, const char *void_news)
{
    party_append(it->writer, (log_entry){2, 1, number});
    party_expect(it->writer, void_news);
    party_expect(it->reader, void_news);
    party_write(it->writer, (log_entry){2, 1, number, number, it->writer->mark}, "accepted");
    g_autofree char *end = items_between("", "caught up", number, number, "");
    g_autofree char *restart = items_between("restart;", "frame", number, number, end);
    party_expect(it->reader, restart);
}

static void await_error(const play *it, const char *kind)
{
    UNTIL (strstr(servers_ask(it->servers, it->owner, "INFO errorstats"), kind))
        uv_run(&it->scene->loop, UV_RUN_NOWAIT);
}

static void refused_writes_pause_the_log_and_keep_their_order(void **state)
{
    play it = begin_play(*state);
    servers_ask(it.servers, it.owner, "CONFIG SET maxmemory 1");
    party_append(it.writer, (log_entry){2, 1, 2});
    party_append(it.writer, (log_entry){2, 1, 4}); /* It writes nothing, so it is not refused. */
    party_append(it.writer, (log_entry){2, 1, 3});
    it.writer->link->log->remove(it.writer->link, 2, 1);
    await_error(&it, "OOM");
    servers_ask(it.servers, it.owner, "CONFIG SET maxmemory 0");
    party_expect(it.writer, "accepted 2;fenced 4;accepted 3;");
}

static void broken_connections_and_lost_scripts_lose_nothing(void **state)
{
    play it = begin_play(*state);
    servers_ask(it.servers, it.owner, "CLIENT KILL TYPE normal");
    servers_ask(it.servers, it.owner, "CLIENT KILL TYPE pubsub");
    party_write_all(it.writer, (log_entry){2, 1, 2}, 3, 0);
    servers_ask(it.servers, it.owner, "SCRIPT FLUSH");
    party_write_all(it.writer, (log_entry){2, 1, 4}, 5, 0);
    party_expect(it.reader, "frame 2;frame 3;frame 4;frame 5;");
    expect_inbox_to_work(&it);
}

static void a_reader_that_missed_too_much_restarts(void **state)
{
    play it = begin_play(*state);
    servers_ask(it.servers, it.owner, "CLIENT KILL TYPE pubsub");
    log_scene *other = scene_open(it.servers);
    party *writer = party_join(other);
    party_write_all(writer, (log_entry){2, 1, 2}, 99, 0);
    party_write(writer, (log_entry){2, 1, 100, 100}, "accepted");
    scene_close(other);
    party_expect(it.reader, "restart;frame 100;caught up 100;");
    assert_string_equal(servers_ask(it.servers, it.owner, "HEXISTS %s 35", it.key.text), "0");
    assert_string_equal(servers_ask(it.servers, it.owner, "HEXISTS %s 36", it.key.text), "1");
}

static void a_restart_makes_streams_void_even_if_redis_saved_them(void **state)
{
    play it = begin_play(*state);
    servers_ask(it.servers, it.owner, "SAVE");
    servers_restart(it.servers, it.owner);
    assert_string_equal(servers_ask(it.servers, it.owner, "DBSIZE"), "1");
    expect_loss_and_refill(&it, 2, "void 1;");
    expect_inbox_to_work(&it);
}

static void only_void_streams_expire(void **state)
{
    play it = begin_play(*state);
    servers_ask(it.servers, it.owner, "FLUSHALL");
    party_expect(it.reader, "void 1;");
    const char *expires = "EVAL \"return redis.call('TTL', KEYS[1]) > 3600 and 1 or 0\" 1";
    assert_string_equal(servers_ask(it.servers, it.owner, "%s %s", expires, it.key.text), "1");
    party_write(it.writer, (log_entry){2, 1, 2, 2, it.reader->mark}, "accepted");
    assert_string_equal(servers_try(it.servers, it.owner, "TTL %s", it.key.text), "-1");
}

static void links_share_two_connections(void **state)
{
    play it = begin_play(*state);
    for (uint32_t stream = 3; stream < 20; stream++) {
        party_open(it.scene, stream);
        party_follow(it.scene, stream);
        party_listen(it.scene, stream);
    }
    UNTIL (strstr(servers_ask(it.servers, it.owner, "INFO clients"), "connected_clients:3\r"))
        continue;
}

/* One server ----------------------------------------------------------------------------------- */

static void a_failover_and_back_is_seen_by_a_connection_that_outlives_it(void **state)
{
    play it = begin_play(*state);
    servers_ask(it.servers, 0, "REPLICAOF 127.0.0.1 %d", it.servers->ports[0]);
    servers_ask(it.servers, 0, "REPLICAOF NO ONE");
    expect_loss_and_refill(&it, 2, "void 1;");
}

static void databases_are_apart(void **state)
{
    play it = begin_play(*state);
    test_servers elsewhere = *it.servers;
    elsewhere.address.database = 3;
    log_scene *other = scene_open(&elsewhere);
    party *stranger = party_listen(other, 2);
    party_write(stranger, (log_entry){2, 1, 2, 2, LOG_ANY_MARK}, "accepted");
    party_push(stranger, 2, "theirs");
    party_expect(stranger, "2 got theirs;");
    stranger->link->log->sweep(stranger->link);
    scene_settle(other);
    scene_close(other);
    party_push(it.writer, 2, "ours");
    party_expect(it.listener, "2 got ours;");
    party_write(it.writer, (log_entry){2, 1, 2}, "accepted");
    party_expect(it.reader, "frame 2;");
}

/* A cluster ------------------------------------------------------------------------------------ */

static void streams_spread_evenly_over_their_named_slots(void **state)
{
    const test_servers *servers = ((log_scene *)*state)->servers;
    int counts[MOST_SERVERS] = {0};
    for (uint32_t stream = 0; stream < 30; stream++) {
        const redis_name names[] = {redis_stream_name(0, 5, stream),
                                    redis_inbox_name(0, 5, stream | MIRROR_ADDRESS_BIT)};
        for (size_t index = 0; index < COUNT_OF(names); index++) {
            const char *slot = servers_ask(servers, 0, "CLUSTER KEYSLOT %s", names[index].text);
            assert_int_equal(g_ascii_strtoull(slot, NULL, 10), names[index].slot);
        }
        counts[servers_find_owner(servers, names[0].text)]++;
    }
    for (int server = 0; server < servers->count; server++)
        assert_in_range(counts[server], 9, 11);
}

static void set_slot(const play *it, int server, const char *how, int named)
{
    g_autofree char *id = g_strdup(servers_ask(it->servers, named, "CLUSTER MYID"));
    servers_ask(it->servers, server, "CLUSTER SETSLOT %d %s %s", it->key.slot, how, id);
}

static void play_goes_on_at_each_stage_of_a_slots_move(void **state)
{
    play it = begin_play(*state);
    int heir = (it.owner + 1) % it.servers->count;
    servers_ask(it.servers, heir, "SCRIPT FLUSH");
    set_slot(&it, heir, "IMPORTING", it.owner);
    set_slot(&it, it.owner, "MIGRATING", heir);
    party_write(it.writer, (log_entry){2, 1, 2}, "accepted");
    party_expect(it.reader, "frame 2;");

    servers_ask(it.servers, it.owner, "MIGRATE 127.0.0.1 %d %s 0 5000 AUTH '%s'",
                it.servers->ports[heir], it.key.text, it.servers->address.password);
    expect_loss_and_refill(&it, 3, "void 1;");
    party_write_all(it.writer, (log_entry){2, 1, 4}, 6, 0);
    party_expect(it.reader, "frame 4;frame 5;frame 6;");

    for (int step = 0; step < it.servers->count; step++)
        set_slot(&it, (heir + step) % it.servers->count, "NODE", heir);
    party_write_all(it.writer, (log_entry){2, 1, 7}, 9, 0);
    party_expect(it.reader, "frame 7;frame 8;frame 9;");
    expect_inbox_to_work(&it);
}

static void a_cluster_is_found_by_any_member_that_lives(void **state)
{
    test_servers servers = *((log_scene *)*state)->servers;
    assert_true(redis_log_find_members(&servers.address, NULL));
    assert_int_equal(servers.address.member_count, 2);
    g_autofree char *url = redis_address_format(&servers.address);
    assert_true(redis_address_parse(url, &servers.address, NULL));
    servers.address.port = servers.bus_ports[0]; /* It hangs up on us. */
    assert_true(redis_log_check(&servers.address, NULL));
    log_scene *other = scene_open(&servers);
    party_open(other, DIRECTOR_ADDRESS);
    scene_close(other);
}

/* Slow ones ------------------------------------------------------------------------------------ */

static void forgetting_empties_every_master(void **state)
{
    log_scene *scene = *state;
    for (uint32_t stream = 0; stream < 9; stream++)
        party_open(scene, stream);
    assert_true(redis_log_forget(&scene->servers->address, NULL));
    for (int server = 0; server < scene->servers->count; server++)
        assert_string_equal(servers_ask(scene->servers, server, "DBSIZE"), "0");
}

static void a_server_that_stalls_is_left_and_found_again(void **state)
{
    play it = begin_play(*state);
    kill(it.servers->processes[0], SIGSTOP);
    party_append(it.writer, (log_entry){2, 1, 2});
    for (int turn = 0; turn < 3500 / REDIS_TURN_MS; turn++) {
        g_usleep(REDIS_TURN_MS * 1000);
        party_hear(it.writer);
    }
    kill(it.servers->processes[0], SIGCONT);
    party_expect(it.writer, "accepted 2;");
    party_expect(it.reader, "frame 2;");
    expect_inbox_to_work(&it);
}

static void a_keyframe_may_be_larger_than_redis_holds_for_a_subscriber(void **state)
{
    play it = begin_play(*state);
    servers_ask(it.servers, 0, "CONFIG RESETSTAT");
    party_write_all(it.writer, (log_entry){2, 1, 2}, 3, 40 << 20);
    party_expect(it.reader, "frame 2;frame 3;");
    assert_contains(servers_ask(it.servers, 0, "INFO stats"), "total_connections_received:1\r");
}

int run_failures(int servers)
{
    const struct CMUnitTest common[] = {
        SCENE(refused_writes_pause_the_log_and_keep_their_order),
        SCENE(broken_connections_and_lost_scripts_lose_nothing),
        SCENE(a_reader_that_missed_too_much_restarts),
        SCENE(only_void_streams_expire),
        SCENE(links_share_two_connections),
        SCENE(a_restart_makes_streams_void_even_if_redis_saved_them),
    };
    const struct CMUnitTest alone[] = {
        SCENE(a_failover_and_back_is_seen_by_a_connection_that_outlives_it),
        SCENE(databases_are_apart),
    };
    const struct CMUnitTest clustered[] = {
        SCENE(streams_spread_evenly_over_their_named_slots),
        SCENE(play_goes_on_at_each_stage_of_a_slots_move),
        SCENE(a_cluster_is_found_by_any_member_that_lives),
        SCENE(forgetting_empties_every_master),
    };
    return scene_run("failures", servers, common, COUNT_OF(common)) +
           (servers == 1 ? scene_run("alone", servers, alone, COUNT_OF(alone))
                         : scene_run("cluster", servers, clustered, COUNT_OF(clustered)));
}

int run_slow_failures(void)
{
    const struct CMUnitTest tests[] = {
        SCENE(forgetting_empties_every_master),
        SCENE(a_server_that_stalls_is_left_and_found_again),
        SCENE(a_keyframe_may_be_larger_than_redis_holds_for_a_subscriber),
    };
    return scene_run("slow failures", 1, tests, COUNT_OF(tests));
}
