/* Addresses, and what a process that is starting is told about its Redis. */
#include "scene.h"

static void expect_refusal(const redis_address *where, const char *cause)
{
    throng_error error;
    assert_false(redis_log_check(where, &error));
    assert_contains(error.message, cause);
    assert_null(strstr(error.message, "hunter2"));
}

TEST(an_address_is_written_as_it_is_read)
{
    static const char *const urls[] = {
        "redis://host:6379",
        "redis://:p%40ss%3F@[::1]:7000/3",
        "rediss://me:@host:1?ca=/a%20b.pem&cert=/c.pem&key=/k.pem&members=[::1]:2,other:3",
    };
    for (size_t index = 0; index < COUNT_OF(urls); index++) {
        redis_address where;
        assert_true(redis_address_parse(urls[index], &where, NULL));
        g_autofree char *written = redis_address_format(&where);
        assert_string_equal(written, urls[index]);
    }
    redis_address relative;
    assert_true(redis_address_parse("REDISS://host/?CA=ca.pem", &relative, NULL));
    assert_true(g_path_is_absolute(relative.ca));
}

TEST(a_bad_address_is_explained)
{
    static const char *const cases[][2] = {
        {"host:6379", "not a Redis URL"},
        {"redis://host/one", "not a Redis URL"},
        {"redis://host?ca=ca.pem", "begin with rediss://"},
        {"rediss://host?cacert=ca.pem", "no parameter \"cacert\""},
        {"rediss://host?cert=c.pem", "both cert and key"},
        {"rediss://host?ca", "NAME=VALUE"},
        {"redis://host?members=a:b", "members=HOST:PORT"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        redis_address where;
        throng_error error;
        assert_false(redis_address_parse(cases[index][0], &where, &error));
        assert_contains(error.message, cases[index][1]);
    }
}

static void a_wrong_password_or_file_is_reported(void **state)
{
    redis_address where = ((log_scene *)*state)->servers->address;
    g_strlcpy(where.password, "hunter2", sizeof where.password);
    expect_refusal(&where, "WRONGPASS");
    *where.password = 0;
    expect_refusal(&where, "NOAUTH");
    where.is_secure = true;
    g_strlcpy(where.ca, "/no/such.pem", sizeof where.ca);
    expect_refusal(&where, "/no/such.pem: No such file");
}

static void a_replica_is_refused(void **state)
{
    const test_servers *servers = ((log_scene *)*state)->servers;
    servers_ask(servers, 0, "REPLICAOF 127.0.0.1 %d", servers->ports[0]);
    expect_refusal(&servers->address, "it is a replica");
    servers_ask(servers, 0, "REPLICAOF NO ONE");
}

static void the_rights_in_the_manual_are_enough_and_fewer_are_refused(void **state)
{
    g_autofree char *manual = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/docs/operating.md", &manual, NULL, NULL));
    const char *rights = strstr(manual, "~throng:*");
    assert_non_null(rights);
    test_servers servers = *((log_scene *)*state)->servers;
    servers_ask(&servers, 0, "ACL SETUSER throng on nopass %.*s", (int)strcspn(rights, "\n"),
                rights);
    g_strlcpy(servers.address.user, "throng", sizeof servers.address.user);
    *servers.address.password = 0;
    servers.address.database = 1;
    assert_true(redis_log_check(&servers.address, NULL));
    log_scene *scene = scene_open(&servers);
    party *writer = party_open(scene, 2);
    party *reader = party_follow(scene, 2);
    party_expect(reader, "restart;frame 1;caught up 1;");
    writer->link->log->enter(writer->link, 1);
    writer->link->log->sweep(writer->link);
    party_expect(reader, "void 1;");
    scene_close(scene);

    servers_ask(&servers, 0, "ACL SETUSER throng resetchannels");
    expect_refusal(&servers.address, "may not run SPUBLISH");
    servers_ask(&servers, 0, "ACL SETUSER throng -@scripting");
    expect_refusal(&servers.address, "NOPERM");
}

static void the_layout_is_read_unless_another_release_wrote_the_log(void **state)
{
    log_scene *scene = *state;
    layout plan = {0};
    assert_true(redis_log_read_layout(&scene->servers->address, &plan, NULL));
    assert_int_equal(plan.shards.count, 0);

    *ARRAY_PUSH(plan.shards) = (layout_shard){.id = HOME_SHARD, .epoch = 1};
    log_entry entry = {DIRECTOR_ADDRESS, 1, 1, 1, LOG_ANY_MARK};
    layout_write(&plan, NULL, &entry.frame);
    party_write(party_join(scene), entry, "accepted");
    layout_release(&plan);
    assert_true(redis_log_read_layout(&scene->servers->address, &plan, NULL));
    assert_int_equal(plan.shards.count, 1);

    servers_ask(scene->servers, 0, "HSET throng:world incarnation 0123");
    throng_error error;
    assert_false(redis_log_read_layout(&scene->servers->address, &plan, &error));
    assert_contains(error.message, "--from-save");
}

int run_refusals(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_written_as_it_is_read),
        cmocka_unit_test(a_bad_address_is_explained),
        SCENE(a_wrong_password_or_file_is_reported),
        SCENE(a_replica_is_refused),
        SCENE(the_rights_in_the_manual_are_enough_and_fewer_are_refused),
        SCENE(the_layout_is_read_unless_another_release_wrote_the_log),
    };
    return scene_run("refusals", 1, tests, COUNT_OF(tests));
}
