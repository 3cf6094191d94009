/* A test stand: real directors, keepers, nodes, mirrors and clients in one thread, around a log in
   memory, with simulated time and links that can be slow, lossy or cut. One seed gives one run. */
#pragma once

#include "base/random.h"
#include "cluster/director/director.h"
#include "cluster/keeper/deputy.h"
#include "cluster/keeper/keeper.h"
#include "cluster/keeper/porter.h"
#include "cluster/mirror/mirror.h"
#include "cluster/shard/node.h"
#include "platform/net/link_faults.h"

#include <throng/client.h>

enum { STAND_STEP_US = 10000, MOST_LOG_SERVERS = 3 };

/* Faults put in on purpose, to show that the simulator notices them. */
typedef enum sabotage {
    SABOTAGE_NONE,
    SABOTAGE_FENCE,
    SABOTAGE_VOID,       /* A server that fails over loses its streams' tails, and does not say. */
    SABOTAGE_MARK,       /* Any writer may open a void stream. */
    SABOTAGE_TERM,       /* The store grants every director's claim. */
    SABOTAGE_WALL_CLOCK, /* The roles are told the time by their machines' wall clocks. */
} sabotage;

typedef struct stand_options {
    const loaded_game *game;
    uint64_t seed;
    uint32_t zones, nodes, mirrors, log_servers; /* 0 means 1. */
    uint64_t first_tick;
    uint32_t first_number; /* Of the mirrors' counters. */
    sabotage sabotage;
    cluster_rule broken;
    bool timed;                                                   /* Measure processor time. */
    void (*log)(uint32_t shard, uint64_t tick, const char *line); /* For throng_log. */
    bool (*recall)(void *user, layout *plan, saved_world *saved); /* For directors. */
    void *user;
    int64_t date_offset_us; /* Added to every wall clock. */
    store *kept;            /* In place of `recall`. The active director then has a keeper. */
    /* Leaves that to the caller, and gives the director only a porter. */
    bool has_own_keeper;
    uint32_t keepers; /* Processes. */
} stand_options;

typedef struct test_stand test_stand;

typedef struct stand_process {
    log_service service; /* Its way to the log. */
    test_stand *stand;
    process_role role;
    uint32_t id;
    throng_director *director; /* One of these four. */
    throng_node *node;
    throng_mirror *mirror;
    throng_deputy *deputy;
    throng_keeper *keeper; /* Beside a director, or NULL. */
    throng_porter *porter; /* Beside that, or a deputy. */
    double cpu_seconds;    /* Of a node or mirror, if timed. */
    uint64_t monotonic_us; /* Its machine's, from an origin of its own. */
    breadcrumb trail;
    bool has_crashed; /* In game code, in this step. Nothing that it does from then on counts. */
    const loaded_game *game;              /* The running release's, as far as it knows. */
    uint32_t loaded;                      /* How many of the stand's releases it has. */
    uint64_t last_session, session_nonce; /* That it has issued, and for which world. */

    /* Set these to do it harm. */
    uint64_t paused_until_us;
    uint64_t cut_off_until_us; /* From the log, */
    uint32_t spared_servers;   /* but for these: a bit for each. */
    uint64_t loading_until_us; /* The next release. */
    double push_loss;          /* The share of its pushes that are lost. */
    uint32_t log_delay_us;     /* The most that a request or its news takes. */
    int32_t drift_ppm;         /* How much too fast its machine's clocks run. */
    int64_t wall_error_us;     /* How far ahead its wall clock is set. */
} stand_process;

typedef struct stand_player {
    throng_client *client;
    uint32_t connections; /* How many it has made. It reconnects whenever it is lost. */
    bool lost_payload;    /* Whether any of the last snapshot sent to it was lost. */

    /* Set these as you like. */
    link_faults down, up;
    bool stalled; /* It neither reads nor replies. */
    void *user;

    test_stand *stand;
    join_ticket ticket;
    uint64_t ticket_us, ticket_nonce; /* When that was issued, and for which world. */
    bool wants_to_play;
    stand_process *mirror;
    mirror_player *seat;
    payload_queue to_client, to_mirror;
} stand_player;

struct test_stand {
    stand_options options;
    uint64_t now_us;     /* The true time, which no process knows. */
    uint64_t founded_us; /* When the world had its first tick. */
    rng random;
    log_service *log;
    uint64_t down_until_us[MOST_LOG_SERVERS];
    uint64_t store_down_until_us;     /* For claims. */
    ARRAY(stand_process *) processes; /* Those alive. */
    ARRAY(stand_player *) players;
    /* Sees each payload that a mirror sends, lost or not. May be NULL. */
    void (*wiretap)(stand_player *to, const uint8_t *payload, size_t size);

    ARRAY(const loaded_game *) releases; /* That have been offered. */
    const loaded_game *running;          /* As the log has it. */
    layout logged;
    log_link *log_watch;

    uint32_t last_id;
    uint64_t term; /* What a store would have noted, if there is none. */
    ARRAY(struct slow_link *) links;
    buffer batch;
};

/* An empty store in memory, for `kept`. NULL on failure. */
store *stand_open_store(throng_error *error);
/* To standard error, for `log`. */
void stand_print_game_line(uint32_t shard, uint64_t tick, const char *line);

/* Makes the game's schema go on from the store's, unless it does. */
void stand_follow_store(const loaded_game *game, store *kept);

/* Returns once every shard is running. */
test_stand *stand_create(const stand_options *options);
void stand_destroy(test_stand *stand);

void stand_step(test_stand *stand);
void stand_run_ticks(test_stand *stand, uint32_t ticks);

stand_process *stand_add(test_stand *stand, process_role role);
/* As kill -9 does. The process is freed. */
void stand_crash(stand_process *process);
/* A server of the log loses all that it holds. */
void stand_lose_server(test_stand *stand, uint32_t server);
/* The active one, or NULL. */
throng_director *stand_director(const test_stand *stand);
/* The one beside it, or NULL. */
throng_keeper *stand_keeper(const test_stand *stand);
/* The world time, as a director or mirror reckons it. */
uint64_t stand_world_us(const stand_process *process);
/* The node that has this shard, or NULL. */
stand_process *stand_node_of(const test_stand *stand, uint32_t shard);

/* Takes the game, and has the active director deploy it. False if that cannot now. */
bool stand_deploy(test_stand *stand, loaded_game *game, bool is_rollback);
game_finder stand_finder(test_stand *stand);

/* The player connects at the next step, and is playing some ticks later. */
stand_player *stand_join(test_stand *stand, const char *account,
                         const throng_client_options *options);
/* Leaves, and forgets all, as when its program is started again. */
void stand_restart_client(stand_player *player);
/* Disconnects, and stays away until `wants_to_play` is set again. */
void stand_leave(stand_player *player);
