/* The game in world/, on two zones that meet at x = 200. Its callbacks only keep records. */
#pragma once

#include "debugger.h"
#include "trial_schema.h"

/* Long enough for a change to reach every shard and player. */
enum { SETTLE_TICKS = 8 };

typedef struct heard_event {
    uint32_t type, number;
    throng_id to, from;
    uint64_t tick;
    bool returned;
} heard_event;

typedef struct trial_record {
    test_stand *stand;
    heard_event events[256];
    uint32_t event_count;
    uint32_t world_starts, instance_starts, joins, leaves, unjoined_ticks;
    throng_id cave_rock; /* In the latest instance. */
    trial_order order;   /* The latest. */
    uint32_t line_count;
    char line[128];
} trial_record;

extern trial_record trial;

void trial_start(uint64_t seed);
/* Fills in the zones, nodes and log. */
void trial_start_with(stand_options options);
int trial_set_up(void **state);
int trial_tear_down(void **state);
#define TRIAL(name) cmocka_unit_test_setup_teardown(name, trial_set_up, trial_tear_down)

stand_player *join_at(const char *account, float x, float y);
void teleport(throng_id entity, throng_place place);
/* Makes the entity on the home shard. */
throng_id make_badge(void);
/* The number in the player's next note, or 0 if there is none. */
uint32_t next_note(const stand_player *player);

int run_area_tests(void);
int run_clock_tests(void);
int run_entity_tests(void);
int run_event_tests(void);
int run_field_tests(void);
int run_old_world_tests(void);
int run_player_tests(void);
int run_query_tests(void);
