/* What log.h promises, of any log. An entry reads {stream, epoch, number, keyframe, opens}. */
#include "scene.h"

static void take_over(party *who, uint32_t stream, uint64_t epoch, const char *expected)
{
    who->link->log->take_over(who->link, stream, epoch);
    party_expect(who, expected);
}

static void peek(party *who, uint32_t stream, const char *expected)
{
    who->link->log->peek(who->link, stream);
    party_expect(who, expected);
}

static void a_whole_stream_takes_only_its_next_number_from_its_epoch(void **state)
{
    party *writer = party_open(*state, 2);
    party *reader = party_follow(*state, 2);
    party_expect(reader, "restart;frame 1;caught up 1;");
    party_write(writer, (log_entry){2, 1, 3}, "fenced");
    party_write(writer, (log_entry){2, 2, 2}, "fenced");
    party_write(writer, (log_entry){2, 1, 2}, "accepted");
    party_write(writer, (log_entry){2, 1, 2}, "accepted");
    party_write(writer, (log_entry){2, 1, 3}, "accepted");
    party_expect(reader, "frame 2;frame 3;");
}

static void taking_over_fences_the_old_writer(void **state)
{
    const uint64_t epoch = UINT64_MAX - 5; /* A double cannot tell it from its neighbours. */
    party *old = party_open(*state, 2);
    party *heir = party_join(*state);
    take_over(heir, 2, epoch, "restart;frame 1;caught up 1;");
    party_write(old, (log_entry){2, 1, 2}, "fenced");
    party_write(old, (log_entry){2, epoch - 1, 2}, "fenced");
    take_over(old, 2, epoch - 1, "fenced 0;");
    party_append(heir, (log_entry){2, epoch, 2});
    scene_settle(*state);
    heir->link->log->unfollow(heir->link, 2);
    party_expect(heir, "accepted 2;");
    peek(old, 2, "tail 2;");
}

static void a_void_stream_opens_only_by_its_mark(void **state)
{
    party *reader = party_follow(*state, 2);
    party_expect(reader, "void 1;");
    party *writer = party_join(*state);
    party_append(writer, (log_entry){2, 1, 1, 1, reader->mark + 1});
    party_expect(writer, "void 1;");
    take_over(party_join(*state), 2, 5, "void 1;");
    party_write(writer, (log_entry){2, 4, 70, 0, writer->mark}, "fenced");
    party_write(writer, (log_entry){2, 5, 70, 0, writer->mark}, "accepted");
    peek(writer, 2, "tail 0;");
    party_expect(reader, "");
    party_write(writer, (log_entry){2, 5, 71, 70}, "accepted");
    party_expect(reader, "restart;frame 70;frame 71;caught up 71;");
}

static void a_lost_stream_gets_a_new_mark_each_time(void **state)
{
    party *writer = party_open(*state, 2);
    party *reader = party_follow(*state, 2);
    party_expect(reader, "restart;frame 1;caught up 1;");
    scene_lose(*state, 2);
    party_expect(reader, "void 1;");
    scene_lose(*state, 2);
    party_append(writer, (log_entry){2, 1, 2, 2, reader->mark});
    party_expect(writer, "void 2;");
    party_expect(reader, "void 2;");
    party_write(writer, (log_entry){2, 1, 2, 2, reader->mark}, "accepted");
    party_expect(reader, "restart;frame 2;caught up 2;");
}

static void taking_over_half_a_keyframe_makes_it_void(void **state)
{
    party *writer = party_join(*state);
    party_write(writer, (log_entry){2, 2, 1, 0, LOG_ANY_MARK}, "accepted");
    take_over(party_join(*state), 2, 1, "fenced 0;");
    party_write(writer, (log_entry){2, 2, 2}, "accepted");
    take_over(party_join(*state), 2, 3, "void 1;");
    party_append(writer, (log_entry){2, 2, 3, 1});
    party_expect(writer, "void 1;");
    party_write(writer, (log_entry){2, 2, 3, 3, writer->mark}, "fenced");
}

static void a_reader_begins_at_the_last_keyframe(void **state)
{
    party *writer = party_open(*state, 2);
    party_write_all(writer, (log_entry){2, 1, 2}, 1200, 0);
    party_write(writer, (log_entry){2, 1, 1201, 1200}, "accepted");
    party *reader = party_follow(*state, 2);
    party_expect(reader, "restart;frame 1200;frame 1201;caught up 1201;");
    reader->link->log->follow(reader->link, 2);
    party_expect(reader, "restart;frame 1200;frame 1201;caught up 1201;");
}

static void large_frames_come_whole_and_a_restart_in_one_poll(void **state)
{
    party *writer = party_open(*state, 2);
    party *reader = party_follow(*state, 2);
    party_expect(reader, "restart;frame 1;caught up 1;");
    party_write_all(writer, (log_entry){2, 1, 2}, 6, 600 << 10);
    party_write(writer, (log_entry){2, 1, 7}, "accepted");
    party_expect(reader, "frame 2;frame 3;frame 4;frame 5;frame 6;frame 7;");
    g_autofree char *all = items_between("restart;", "frame", 1, 7, "caught up 7;");
    take_over(party_join(*state), 2, 2, all);
}

static void a_higher_epoch_takes_the_layout_but_not_another_incarnation(void **state)
{
    party *first = party_open(*state, DIRECTOR_ADDRESS);
    party *second = party_join(*state);
    party_write(second, (log_entry){DIRECTOR_ADDRESS, 2, 3}, "fenced");
    party_write(second, (log_entry){DIRECTOR_ADDRESS, 2, 2}, "accepted");
    party_write(first, (log_entry){DIRECTOR_ADDRESS, 1, 3}, "fenced");
    first->link->log->enter(first->link, 7);
    party_write(first, (log_entry){DIRECTOR_ADDRESS, 3, 3}, "fenced");
    first->link->log->remove(first->link, DIRECTOR_ADDRESS, 3);
    peek(first, DIRECTOR_ADDRESS, "tail 2;");
}

static void removing_spares_a_higher_epoch(void **state)
{
    party *writer = party_open(*state, 2);
    party *reader = party_join(*state);
    take_over(reader, 2, 2, "restart;frame 1;caught up 1;");
    writer->link->log->remove(writer->link, 2, 1);
    peek(writer, 2, "tail 1;");
    writer->link->log->remove(writer->link, 2, 2);
    peek(writer, 2, "tail 0;");
    party_expect(reader, "void 1;");
}

static void a_sweep_leaves_one_incarnation_and_the_layout(void **state)
{
    enum { STREAMS = 300 };
    party *old = party_join(*state);
    party *young = party_join(*state);
    young->link->log->enter(young->link, UINT64_MAX);
    for (uint32_t stream = 0; stream < STREAMS; stream++)
        party_append(old, (log_entry){stream, 1, 1, 1, LOG_ANY_MARK});
    party_write(young, (log_entry){2, 1, 9, 9, LOG_ANY_MARK}, "accepted");
    scene_settle(*state);
    young->link->log->sweep(young->link);
    scene_settle(*state);
    peek(young, 2, "tail 9;");
    peek(young, DIRECTOR_ADDRESS, "tail 1;");
    party *looker = party_join(*state);
    for (uint32_t stream = 1; stream < STREAMS; stream++)
        peek(looker, stream, "tail 0;");
}

static void a_push_reaches_all_who_listen_in_its_incarnation(void **state)
{
    party *sender = party_listen(*state, 3);
    party_push(sender, 2, "unheard");
    scene_settle(*state);
    party *listeners[] = {party_listen(*state, 2), party_listen(*state, 2)};
    party *director = party_listen(*state, DIRECTOR_ADDRESS);
    party *stranger = party_join(*state);
    stranger->link->log->enter(stranger->link, 7);
    party_push(stranger, 2, "elsewhere");
    party_push(stranger, DIRECTOR_ADDRESS, "status");
    party_push(sender, 2, "one");
    party_push(sender, 2, "two");
    party_expect(listeners[0], "2 got one;2 got two;");
    party_expect(listeners[1], "2 got one;2 got two;");
    party_expect(director, "0 got status;");

    listeners[0]->link->log->listen(listeners[0]->link, 3);
    party_push(sender, 2, "three");
    party_expect(listeners[1], "2 got three;");
    party_expect(listeners[0], "");
}

static void a_closed_links_requests_take_effect(void **state)
{
    party *writer = party_open(*state, 2);
    party_append(writer, (log_entry){2, 1, 2});
    writer->link->log->take_over(writer->link, 2, 2);
    party_append(writer, (log_entry){2, 2, 3});
    g_ptr_array_remove(writer->scene->parties, writer);
    peek(party_join(*state), 2, "tail 3;");
}

static void count_waking(void *count)
{
    ++*(int *)count;
}

static void news_wakes_its_link(void **state)
{
    log_scene *scene = *state;
    int wakings = 0;
    party *writer = party_open(scene, 2);
    party *reader = party_join(scene);
    reader->link->log->close(reader->link);
    reader->link = scene->log->open(scene->log, (log_waker){count_waking, &wakings});
    reader->link->log->listen(reader->link, 2);
    reader->link->log->follow(reader->link, 2);
    scene_settle(scene);
    party_expect(reader, "restart;frame 1;caught up 1;");
    assert_true(wakings > 0);
    wakings = 0;
    party_append(writer, (log_entry){2, 1, 2});
    party_expect(reader, "frame 2;");
    assert_true(wakings > 0);
    wakings = 0;
    party_push(writer, 2, "hello");
    party_expect(reader, "2 got hello;");
    assert_true(wakings > 0);
}

int run_rules(int servers)
{
    const struct CMUnitTest tests[] = {
        SCENE(a_whole_stream_takes_only_its_next_number_from_its_epoch),
        SCENE(taking_over_fences_the_old_writer),
        SCENE(a_void_stream_opens_only_by_its_mark),
        SCENE(a_lost_stream_gets_a_new_mark_each_time),
        SCENE(taking_over_half_a_keyframe_makes_it_void),
        SCENE(a_reader_begins_at_the_last_keyframe),
        SCENE(large_frames_come_whole_and_a_restart_in_one_poll),
        SCENE(a_higher_epoch_takes_the_layout_but_not_another_incarnation),
        SCENE(removing_spares_a_higher_epoch),
        SCENE(a_sweep_leaves_one_incarnation_and_the_layout),
        SCENE(a_push_reaches_all_who_listen_in_its_incarnation),
        SCENE(a_closed_links_requests_take_effect),
        SCENE(news_wakes_its_link),
    };
    return scene_run("rules", servers, tests, COUNT_OF(tests));
}
