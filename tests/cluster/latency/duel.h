/* The example's walking and shooting, in an empty land of four zones that meet at 240, 240. */
#pragma once

#include "cluster/shard/debugger.h"
#include "schema.h"

typedef struct duel_record {
    test_stand *stand;
    stand_player *ada, *bob;
    uint32_t hits;     /* On Bob, who takes no harm. */
    double seen_tick;  /* Of Ada's last input. */
    double ticks_back; /* From the tick that applied it. */
} duel_record;

extern duel_record duel;

/* Each way: a round trip of 150 ms and more, with 5% loss. */
#define BAD_LINK ((link_faults){0.05, 0, 75000, 95000})

/* Settings with which the whole welcome goes out in one beat. */
#define QUICK_WELCOME "bandwidth=1000000"

/* Ada stands at 230, 100 and Bob, in the next zone, at 246, 92. Both have this link. */
void duel_start(const char *settings, uint64_t seed, link_faults link);
int duel_stop(void **state);
#define DUEL(name) cmocka_unit_test_teardown(name, duel_stop)

typedef struct intent {
    float x, y, aim;
    bool firing;
} intent;

bool send_steer(const stand_player *player, intent wanted);
void take_steps(const stand_player *player);
/* One frame of a client: it sends the steps that are due, and predicts. */
void play(const stand_player *player, intent wanted);

throng_vec3 predicted(const stand_player *player);
throng_vec3 drawn(const stand_player *viewer, const stand_player *other);

int run_prediction_tests(void);
int run_rewind_tests(void);
