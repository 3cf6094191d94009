/* The protocol's promises, among simulated peers. */
#include "overlay/scene.h"
#include "overlay/sim/truth.h"
#include "test.h"

static double distance(point a, point b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

static void route(scene *world, uint32_t from, point to)
{
    swarm *network = &world->swarm;
    assert_true(throng_overlay_route(network->nodes[from].peer, to.x, to.y, "hello", 5,
                                     network->now_ms, NULL));
    swarm_reschedule(network, from);
}

static void broadcast(scene *world, uint32_t from, point centre, double radius)
{
    swarm *network = &world->swarm;
    assert_true(throng_overlay_broadcast(network->nodes[from].peer, centre.x, centre.y, radius,
                                         NULL, 0, network->now_ms, NULL));
    swarm_reschedule(network, from);
}

static uint32_t nearest_to(const swarm *network, point place)
{
    uint32_t best = 0;
    for (uint32_t index = 1; index < network->count; index++) {
        const node *each = &network->nodes[index];
        if (each->peer &&
            distance(each->place, place) < distance(network->nodes[best].place, place))
            best = index;
    }
    return best;
}

/* Sends from node 0 to many points, and expects each message once, at the nearest peer. */
static void check_routes(scene *world)
{
    uint32_t expected[SCENE_MAX_PEERS] = {0};
    for (int sent = 0; sent < 200; sent++) {
        point target = scene_any_place(world);
        expected[nearest_to(&world->swarm, target)]++;
        route(world, 0, target);
    }
    swarm_run(&world->swarm, 15000);
    assert_memory_equal(world->heard, expected, sizeof expected);
}

TEST(peers_that_all_join_at_once_find_their_neighbours)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        scene *world = scene_settled(100, seed);
        assert_int_equal(count_wrong_rings(&world->swarm), 0);
        scene_free(world);
    }
}

TEST(joining_by_a_peer_that_is_still_joining_is_quick)
{
    scene *world = scene_new(202, 20);
    for (uint32_t index = 0; index < 200; index++)
        scene_add(world, index, scene_any_place(world));
    swarm_run(&world->swarm, 15000);
    scene_add(world, 200, (point){150, 150});
    swarm_start(&world->swarm, 201, (point){850, 850});
    swarm_join(&world->swarm, 201, 200);
    swarm_run(&world->swarm, 3000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    scene_free(world);
}

TEST(routes_arrive_exactly_once_despite_loss)
{
    scene *world = scene_settled(100, 4);
    world->swarm.loss = 0.1;
    check_routes(world);
    scene_free(world);
}

TEST(routes_go_around_peers_that_have_just_died)
{
    scene *world = scene_settled(100, 5);
    for (uint32_t index = 1; index <= 10; index++)
        swarm_stop(&world->swarm, index);
    check_routes(world);
    scene_free(world);
}

TEST(a_broadcast_reaches_just_those_in_its_disc_despite_loss)
{
    scene *world = scene_settled(100, 6);
    world->swarm.loss = 0.1;
    uint32_t expected[SCENE_MAX_PEERS] = {0};
    for (int sent = 0; sent < 20; sent++) {
        point centre = scene_any_place(world);
        broadcast(world, sent, centre, 15 * sent);
        for (uint32_t index = 0; index < 100; index++)
            expected[index] += distance(world->swarm.nodes[index].place, centre) <= 15 * sent;
    }
    swarm_run(&world->swarm, 10000);
    assert_memory_equal(world->heard, expected, sizeof expected);
    scene_free(world);
}

TEST(a_goodbye_closes_the_gap_before_any_timeout)
{
    scene *world = scene_settled(60, 7);
    throng_overlay_leave(world->swarm.nodes[30].peer);
    swarm_stop(&world->swarm, 30);
    assert_true(count_wrong_rings(&world->swarm) > 0);
    swarm_run(&world->swarm, 1500);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    scene_free(world);
}

TEST(silent_failures_are_repaired_within_ten_seconds)
{
    scene *world = scene_settled(150, 8);
    for (uint32_t index = 0; index < 45; index++)
        swarm_stop(&world->swarm, index);
    swarm_run(&world->swarm, 10000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    scene_free(world);
}

TEST(a_peer_that_loses_everyone_around_it_finds_the_rest)
{
    scene *world = scene_settled(100, 9);
    const contact_table *around = &world->swarm.nodes[50].peer->contacts;
    for (uint32_t index = 0; index < around->all.count; index++)
        swarm_stop(&world->swarm, swarm_index_at(&around->all.items[index].remote.card.address));
    swarm_run(&world->swarm, 10000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    scene_free(world);
}

TEST(a_broken_network_becomes_one_world_again)
{
    scene *world = scene_settled(40, 10);
    world->swarm.broken = true;
    swarm_run(&world->swarm, 20000);
    assert_true(count_wrong_rings(&world->swarm) > 30);
    world->swarm.broken = false;
    swarm_run(&world->swarm, 40000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    scene_free(world);
}

TEST(a_peer_restarted_at_the_same_address_replaces_its_old_self)
{
    scene *world = scene_settled(30, 11);
    swarm_stop(&world->swarm, 7);
    scene_add(world, 7, scene_any_place(world));
    swarm_run(&world->swarm, 10000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    scene_free(world);
}

TEST(teleports_land_even_when_everyone_jumps_at_once)
{
    scene *world = scene_settled(60, 12);
    for (uint32_t jumpers = 1; jumpers <= 60; jumpers += 59) {
        for (uint32_t index = 0; index < jumpers; index++)
            swarm_move(&world->swarm, index, scene_any_place(world));
        swarm_run(&world->swarm, jumpers == 1 ? 2000 : 10000);
        assert_int_equal(count_wrong_rings(&world->swarm), 0);
    }
    scene_free(world);
}

TEST(two_peers_keep_finding_each_other)
{
    scene *world = scene_settled(2, 13);
    for (int round = 0; round < 6; round++) {
        swarm_move(&world->swarm, round % 2, scene_any_place(world));
        if (round >= 3)
            swarm_move(&world->swarm, 1 - round % 2, scene_any_place(world));
        swarm_run(&world->swarm, 3000);
        assert_true(truth_all_neighbours_right(&world->swarm));
        assert_true(throng_overlay_joined(world->swarm.nodes[round % 2].peer));
    }
    scene_free(world);
}

TEST(the_last_peer_in_a_world_can_teleport_and_still_hear_itself)
{
    scene *world = scene_settled(2, 14);
    swarm_stop(&world->swarm, 1);
    swarm_run(&world->swarm, 6000);
    swarm_move(&world->swarm, 0, (point){SCENE_SIZE, SCENE_SIZE});
    swarm_run(&world->swarm, 6000);
    assert_true(throng_overlay_joined(world->swarm.nodes[0].peer));
    broadcast(world, 0, (point){SCENE_SIZE, SCENE_SIZE}, 10);
    assert_int_equal(world->heard[0], 1);
    scene_free(world);
}

TEST(walkers_that_cross_the_world_leave_it_in_order)
{
    scene *world = scene_settled(60, 15);
    for (int step = 0; step < 150; step++) {
        for (uint32_t index = 0; index < 30; index++) {
            point place = world->swarm.nodes[index].place;
            swarm_move(&world->swarm, index, (point){place.x * 0.994 + 3, place.y * 0.997});
        }
        swarm_run(&world->swarm, 100);
    }
    swarm_run(&world->swarm, 4000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    scene_free(world);
}

static void check_awkward_layout(point (*place_of)(uint32_t index))
{
    enum { PEERS = 36 };
    scene *world = scene_new(PEERS, 16);
    for (uint32_t index = 0; index < PEERS; index++)
        scene_add(world, index, place_of(index));
    swarm_run(&world->swarm, 10000);
    assert_true(truth_all_neighbours_right(&world->swarm));
    broadcast(world, 3, place_of(20), 2 * SCENE_SIZE);
    route(world, 5, place_of(30));
    swarm_run(&world->swarm, 8000);
    uint32_t routed = 0;
    for (uint32_t index = 0; index < PEERS; index++) {
        bool at_target = distance(place_of(index), place_of(30)) == 0;
        assert_in_range(world->heard[index], 1, at_target ? 2 : 1);
        routed += world->heard[index] - 1;
    }
    assert_int_equal(routed, 1);
    scene_free(world);
}

static point on_one_spot(uint32_t index)
{
    (void)index;
    return (point){500, 500};
}

static point on_a_line(uint32_t index)
{
    return (point){25.0 * (index * 7 % 36), 0};
}

static point on_a_grid(uint32_t index)
{
    uint32_t row = index / 6;
    return (point){125.0 * (index % 6), 125.0 * row};
}

TEST(coincident_collinear_and_cocircular_peers_work)
{
    check_awkward_layout(on_one_spot);
    check_awkward_layout(on_a_line);
    check_awkward_layout(on_a_grid);
}

TEST(peers_with_the_very_same_site_step_aside)
{
    scene *world = scene_new(3, 17);
    for (uint32_t index = 0; index < 3; index++) {
        throng_overlay *peer = swarm_start(&world->swarm, index, on_one_spot(index));
        peer->jitter = world->swarm.nodes[0].peer->jitter;
        peer->site = peer->focus = world->swarm.nodes[0].peer->site;
    }
    swarm_join(&world->swarm, 1, 0);
    swarm_join(&world->swarm, 2, 0);
    swarm_run(&world->swarm, 5000);
    for (uint32_t index = 0; index < 3; index++)
        assert_int_equal(world->swarm.nodes[index].peer->contacts.ring.count, 2);
    scene_free(world);
}

TEST(nearby_lists_everyone_in_view)
{
    scene *world = scene_new(80, 18);
    for (uint32_t index = 0; index < 80; index++) {
        point place = scene_any_place(world);
        scene_add(world, index, (point){place.x / 8, place.y / 8});
    }
    swarm_run(&world->swarm, 8000);
    const node *nodes = world->swarm.nodes;
    for (uint32_t index = 0; index < 80; index++) {
        throng_overlay_contact nearby[80];
        size_t count = throng_overlay_nearby(nodes[index].peer, nearby, 80);
        int unseen = -1; /* Itself. */
        for (uint32_t other = 0; other < 80; other++)
            unseen += distance(nodes[index].place, nodes[other].place) <= SCENE_VIEW;
        for (size_t place = 0; place < count; place++)
            unseen -= nearby[place].in_view;
        assert_int_equal(unseen, 0);
    }
    scene_free(world);
}

TEST(a_crush_shrinks_the_reach_and_keeps_the_neighbours)
{
    enum { PEERS = 200 };
    scene *world = scene_new(PEERS, 19);
    for (uint32_t index = 0; index < PEERS; index++) {
        point place = scene_any_place(world);
        scene_add(world, index, (point){place.x / 100, place.y / 100});
    }
    swarm_run(&world->swarm, 7000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    uint32_t contacts = 0;
    for (uint32_t index = 0; index < PEERS; index++)
        contacts += world->swarm.nodes[index].peer->contacts.all.count;
    assert_in_range(contacts / PEERS, CONTACTS_MAX_IN_REACH, 180);
    scene_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peers_that_all_join_at_once_find_their_neighbours),
        cmocka_unit_test(joining_by_a_peer_that_is_still_joining_is_quick),
        cmocka_unit_test(routes_arrive_exactly_once_despite_loss),
        cmocka_unit_test(routes_go_around_peers_that_have_just_died),
        cmocka_unit_test(a_broadcast_reaches_just_those_in_its_disc_despite_loss),
        cmocka_unit_test(a_goodbye_closes_the_gap_before_any_timeout),
        cmocka_unit_test(silent_failures_are_repaired_within_ten_seconds),
        cmocka_unit_test(a_peer_that_loses_everyone_around_it_finds_the_rest),
        cmocka_unit_test(a_broken_network_becomes_one_world_again),
        cmocka_unit_test(a_peer_restarted_at_the_same_address_replaces_its_old_self),
        cmocka_unit_test(teleports_land_even_when_everyone_jumps_at_once),
        cmocka_unit_test(two_peers_keep_finding_each_other),
        cmocka_unit_test(the_last_peer_in_a_world_can_teleport_and_still_hear_itself),
        cmocka_unit_test(walkers_that_cross_the_world_leave_it_in_order),
        cmocka_unit_test(coincident_collinear_and_cocircular_peers_work),
        cmocka_unit_test(peers_with_the_very_same_site_step_aside),
        cmocka_unit_test(nearby_lists_everyone_in_view),
        cmocka_unit_test(a_crush_shrinks_the_reach_and_keeps_the_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
