/* The log's rules, held against both the memory log and a real Redis. */
#include "scene.h"

#include "test.h"

static void only_the_next_frame_of_the_epoch_is_accepted(void **state)
{
    party *old = party_start_shard(*state, 2, 20);
    party_write(old, (log_entry){2, 1, 3}, "fenced");
    party_write(old, (log_entry){2, 2, 2}, "fenced");
    party_write(old, (log_entry){9, 1, 1}, "fenced");
    scene_set_epoch(*state, 2, 2);

    log_entry late = {2, 1, 2};
    add_message(&late.messages, ROUTE_EVENT, 20, 20, "late");
    *ARRAY_PUSH(late.destroyed) = 20;
    party_write(old, late, "fenced");
    party_write(old, (log_entry){2, 1, 1}, "fenced");

    log_entry next = {2, 2, 2};
    add_message(&next.messages, ROUTE_EVENT, 20, 20, "next");
    party_write(party_join(*state), next, "accepted");
    party_expect(party_read_inbox(*state, 2, 0), "event 20>20 next;");
    party_expect(party_follow(*state, 2), "restart;frame 1;frame 2;caught up 2;");
}

static void a_cut_gives_each_tail_and_what_is_unread(void **state)
{
    party *writer = party_start_shard(*state, 2, 20);
    party *reader = party_read_inbox(*state, 2, 0);
    party_send(writer, ROUTE_EVENT, 20, 20, "read");
    party_expect(reader, "event 20>20 read;");
    log_entry entry = {2, 1, 2, .inbox_position = reader->position};
    add_message(&entry.messages, ROUTE_EVENT, 20, 20, "unread");
    party_write(writer, entry, "accepted");
    writer->link->log->cut(writer->link, 1, (const uint32_t[]){2, 9}, 2);
    party_expect(writer, "2 at 2;event 20>20 unread;9 at 0;");
}

static void an_entry_sent_twice_takes_effect_once(void **state)
{
    party *writer = party_start_shard(*state, 2, 20);
    for (int copy = 0; copy < 2; copy++) {
        log_entry entry = {2, 1, 2};
        add_message(&entry.messages, ROUTE_EVENT, 20, 20, "once");
        party_write(writer, entry, "accepted");
    }
    party_expect(party_read_inbox(*state, 2, 0), "event 20>20 once;");
    party_expect(party_follow(*state, 2), "restart;frame 1;frame 2;caught up 2;");
}

static void a_higher_epoch_takes_over_the_layout(void **state)
{
    log_scene *scene = *state;
    party *standby = party_join(scene);
    const uint64_t epoch = UINT64_C(5000) << 20 | 77;
    party_write(standby, (log_entry){DIRECTOR_ADDRESS, epoch, 3}, "fenced");
    party_write(standby, (log_entry){DIRECTOR_ADDRESS, epoch, 4}, "accepted");

    log_entry stale = {DIRECTOR_ADDRESS, 1, 5};
    *ARRAY_PUSH(stale.epochs) = (log_epoch){2, 9};
    party_write(scene->director, stale, "fenced");
    party_write(standby, (log_entry){DIRECTOR_ADDRESS, epoch, 5}, "accepted");
    party_start_shard(scene, 2, 20);
}

static void messages_reach_the_owner_in_order(void **state)
{
    const uint32_t mirror = MIRROR_ADDRESS_BIT | 5;
    party *two = party_start_shard(*state, 2, 20);
    party_start_shard(*state, 3, 30);
    party *inbox = party_read_inbox(*state, 3, 0);
    log_entry entry = {2, 1, 2};
    add_message(&entry.messages, ROUTE_EVENT, 30, 20, "a");
    add_message(&entry.messages, ROUTE_DIRECT, mirror, 20, "b");
    add_message(&entry.messages, ROUTE_SYSTEM, 30, 20, "c");
    party_write(two, entry, "accepted");
    party_expect(inbox, "event 20>30 a;system 20>30 c;");
    uint64_t position = inbox->position;
    party_send(two, ROUTE_INPUT, 30, 0, "d");
    party_expect(inbox, "input 0>30 d;");
    party_expect(party_read_inbox(*state, 3, position), "input 0>30 d;");
    party_expect(party_read_inbox(*state, mirror, 0), "direct 20>2147483653 b;");
}

static void a_handoff_takes_unread_messages_along_in_order(void **state)
{
    party *two = party_start_shard(*state, 2, 20);
    party *inbox = party_read_inbox(*state, 2, 0);
    party_send(two, ROUTE_EVENT, 20, 7, "read");
    party_expect(inbox, "event 7>20 read;");
    party_send(two, ROUTE_EVENT, 20, 7, "first");
    party_send(two, ROUTE_INPUT, 20, 0, "second");

    log_entry entry = {2, 1, 2, .inbox_position = inbox->position};
    add_message(&entry.messages, ROUTE_EVENT, 20, 7, "third");
    add_handoff(&entry.messages, 3, 20);
    party_write(two, entry, "accepted");
    party_send(two, ROUTE_EVENT, 20, 7, "fourth");
    party_expect(party_read_inbox(*state, 3, 0), "handoff 20;event 7>20 first;input 0>20 second;"
                                                 "event 7>20 third;event 7>20 fourth;");
}

static void what_cannot_be_delivered_returns(void **state)
{
    party *two = party_start_shard(*state, 2, 20);
    party_start_shard(*state, 3, 30);
    party_send(two, ROUTE_EVENT, 20, 30, "unread");
    log_entry entry = {2, 1, 2};
    *ARRAY_PUSH(entry.destroyed) = 20;
    add_message(&entry.messages, ROUTE_INPUT, 20, 30, "input");
    add_message(&entry.messages, ROUTE_EVENT, 99, 98, "orphan");
    add_message(&entry.messages, ROUTE_EVENT, 99, 0, "no one's");
    add_message(&entry.messages, ROUTE_SYSTEM, 99, 30, "nowhere");
    party_write(two, entry, "accepted");
    party_expect(party_read_inbox(*state, 3, 0), "returned 20>30 unread;returned 99>30 nowhere;");
}

static void an_event_that_misses_its_sender_too_goes_to_the_directory(void **state)
{
    party *two = party_start_shard(*state, 2, 20);
    party_start_shard(*state, HOME_SHARD, DIRECTORY_ID);
    party_send(two, ROUTE_EVENT, 99, 98, "gold");
    party_send(two, ROUTE_EVENT, DIRECTORY_ID, 0, "end");
    party_expect(party_read_inbox(*state, HOME_SHARD, 0),
                 "stranded: returned 99>98 gold;event 0>1 end;");
}

static void a_full_inbox_refuses_inputs_and_returns_events(void **state)
{
    party *two = party_start_shard(*state, 2, 20);
    party *three = party_start_shard(*state, 3, 30);
    g_autofree char *filling = g_strnfill(LOG_INBOX_BYTES, 'x');
    log_entry entry = {3, 1, 2};
    add_message(&entry.messages, ROUTE_EVENT, 20, 30, filling);
    add_message(&entry.messages, ROUTE_INPUT, 20, 0, "dropped");
    add_message(&entry.messages, ROUTE_EVENT, 20, 30, "refused");
    add_message(&entry.messages, ROUTE_SYSTEM, 20, 30, "taken");
    party_write(three, entry, "accepted");
    party_expect(party_read_inbox(*state, 3, 0), "returned 20>30 refused;");
    party *inbox = party_read_inbox(*state, 2, 0);
    party_expect(inbox, "event 30>20 xxxxxxxx;system 30>20 taken;");

    party_write(two, (log_entry){2, 1, 2, .inbox_position = inbox->position}, "accepted");
    party_send(two, ROUTE_INPUT, 20, 0, "room");
    party_expect(inbox, "input 0>20 room;");
}

static void a_shard_closes_only_with_nothing_unread(void **state)
{
    party *two = party_start_shard(*state, 2, 20);
    party *three = party_join(*state);
    log_entry there = {2, 1, 2};
    add_handoff(&there.messages, 3, 20);
    party_write(two, there, "accepted");
    party_write(three, (log_entry){3, 1, 1, 1, .close = true}, "accepted");

    party *inbox = party_read_inbox(*state, 3, 0);
    party_expect(inbox, "handoff 20;");
    log_entry back = {3, 1, 2, .inbox_position = inbox->position, .close = true};
    add_handoff(&back.messages, 2, 20);
    party_write(three, back, "closed");

    log_entry again = {2, 1, 3};
    add_handoff(&again.messages, 3, 20);
    party_write(two, again, "accepted");
    party_expect(party_read_inbox(*state, HOME_SHARD, 0), "handoff 20;");

    scene_set_epoch(*state, 3, 0);
    party_write(three, (log_entry){3, 1, 3}, "fenced");
    party_expect(party_follow(*state, 3), "restart;caught up 0;");
}

static void a_reader_that_falls_behind_starts_from_the_keyframe(void **state)
{
    party *writer = party_start_shard(*state, 2, 20);
    party *reader = party_follow(*state, 2);
    party_expect(reader, "restart;frame 1;caught up 1;");
    party_send(writer, ROUTE_EVENT, 20, 0, "unread");
    party_write(writer, (log_entry){2, 1, 2}, "accepted");
    party_expect(reader, "frame 2;");

    /* A process of its own, so that its loop can stand still while the other writes. */
    log_scene other = *(log_scene *)*state;
    uv_loop_init(&other.loop);
    other.log = other.redis ? redis_log_create(&other.loop, &other.server) : other.log;
    writer = party_join(&other);
    for (uint64_t number = 3; number <= 300; number++)
        party_append(writer, (log_entry){2, 1, number, number == 299 ? 298 : 0});
    g_free(party_await(writer, "accepted 300;"));
    g_ptr_array_remove(other.parties, writer);
    if (other.redis)
        other.log->destroy(other.log);
    uv_run(&other.loop, UV_RUN_DEFAULT);
    uv_loop_close(&other.loop);

    /* A read that was already waiting may bring a few frames first. */
    g_autofree char *heard = party_await(reader, "caught up 300;");
    assert_contains(heard, "restart;frame 298;frame 299;frame 300;caught up 300;");
    party_expect(party_read_inbox(*state, 2, 0), "event 0>20 unread;");
}

static void a_direct_inbox_keeps_only_the_latest(void **state)
{
    party *sender = party_start_shard(*state, 2, 20);
    party_send(sender, ROUTE_DIRECT, DIRECTOR_ADDRESS, 0, "oldest");
    for (int index = 1; index <= LOG_DIRECT_BATCHES; index++)
        party_send(sender, ROUTE_DIRECT, DIRECTOR_ADDRESS, 0, index == 1 ? "kept" : "more");
    party_write(sender, (log_entry){2, 1, 2}, "accepted");
    g_autofree char *heard = party_await(party_read_inbox(*state, DIRECTOR_ADDRESS, 0), "more;");
    assert_true(g_str_has_prefix(heard, "direct 0>0 kept;"));

    party *fresh = party_read_inbox(*state, DIRECTOR_ADDRESS, LOG_INBOX_END);
    party_write(fresh, (log_entry){2, 1, 3}, "accepted");
    party_send(sender, ROUTE_DIRECT, DIRECTOR_ADDRESS, 0, "new");
    party_expect(fresh, "direct 0>0 new;");
}

static void a_dropped_mirror_leaves_nothing_and_can_still_hear(void **state)
{
    log_scene *scene = *state;
    party *sender = party_start_shard(scene, 2, 20);
    long long keys = 0;
    for (uint32_t mirror = MIRROR_ADDRESS_BIT + 1; mirror < MIRROR_ADDRESS_BIT + 5; mirror++) {
        party *reader = party_read_inbox(scene, mirror, 0);
        for (int life = 0; life < 2; life++) {
            party_send(sender, ROUTE_DIRECT, mirror, 0, "hello");
            g_free(party_await(reader, "hello;"));
            scene_set_epoch(scene, mirror, 0);
        }
        keys = keys || !scene->redis ? keys : scene_ask_redis(scene, "DBSIZE");
    }
    if (scene->redis)
        assert_int_equal(scene_ask_redis(scene, "DBSIZE"), keys);
}

#define IN_BOTH(test) {#test " (memory)", test, scene_in_memory, scene_end}, IN_REDIS(test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH(only_the_next_frame_of_the_epoch_is_accepted),
        IN_BOTH(a_cut_gives_each_tail_and_what_is_unread),
        IN_BOTH(an_entry_sent_twice_takes_effect_once),
        IN_BOTH(a_higher_epoch_takes_over_the_layout),
        IN_BOTH(messages_reach_the_owner_in_order),
        IN_BOTH(a_handoff_takes_unread_messages_along_in_order),
        IN_BOTH(what_cannot_be_delivered_returns),
        IN_BOTH(an_event_that_misses_its_sender_too_goes_to_the_directory),
        IN_BOTH(a_full_inbox_refuses_inputs_and_returns_events),
        IN_BOTH(a_shard_closes_only_with_nothing_unread),
        IN_BOTH(a_reader_that_falls_behind_starts_from_the_keyframe),
        IN_BOTH(a_direct_inbox_keeps_only_the_latest),
        IN_BOTH(a_dropped_mirror_leaves_nothing_and_can_still_hear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
