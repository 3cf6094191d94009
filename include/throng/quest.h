/* Adaptive quests: camps that players can defeat, and quests that are bound to whichever camp can
   take them. See docs/quests.md.

   There are three things. A *zone* is what a designer wrote, and never changes. Its one *board* is
   the state of its camps. Each player has a *log*. Boards and logs are plain data with no pointers,
   to copy, store or send as bytes. No function takes both, so they may live on different machines.
   Nothing here does I/O, reads a clock or draws a random number.

   A zone may be used from any number of threads; a board or a log from one at a time. */
#ifndef THRONG_QUEST_H
#define THRONG_QUEST_H

#include <throng/geometry.h>

enum {
    THRONG_QUEST_MAX_QUESTS = 256,
    THRONG_QUEST_MAX_SITES = 256,
    THRONG_QUEST_MAX_TASKS = 16, /* In one log. */
    THRONG_QUEST_NONE = 0xffff,  /* In place of an index. */
};

/* Zones --------------------------------------------------------------------------------------- */

typedef struct throng_quest_zone throng_quest_zone;

typedef struct throng_quest_problem {
    uint32_t line; /* 0 if it is about no one line. */
    bool warning;  /* The zone can be used all the same. */
    const char *message;
} throng_quest_problem;

typedef struct throng_quest_zone_options {
    uint32_t size; /* sizeof(throng_quest_zone_options) */
    uint32_t reserved;
    const char *file; /* What to call the text in errors. */
    const char *text; /* YAML, of `text_size` bytes. */
    size_t text_size;
    const char *variant; /* One of the zone's `variants`, or NULL. */
    /* "aggressive", "defeatable", "adaptive-type" or "adaptive-class"; NULL for the zone's own. */
    const char *model;
    /* If set, hears of every problem, in order of line. The problem lasts for the call. */
    void (*problem)(void *context, const throng_quest_problem *problem);
    /* If set, gives the zone all its memory, zeroed. The zone then lasts as long as that does. */
    void *(*allocate)(void *context, size_t size);
    void *context;
} throng_quest_zone_options;

/* Reads and checks a zone. Returns NULL on failure, with the first error as "FILE:LINE: ...". */
THRONG_API throng_quest_zone *throng_quest_zone_create(const throng_quest_zone_options *options,
                                                       throng_error *error);
/* Does nothing for NULL, or for a zone made with `allocate`. */
THRONG_API void throng_quest_zone_destroy(throng_quest_zone *zone);

typedef struct throng_quest_hub {
    const char *name, *place;
    throng_vec3 at;
} throng_quest_hub;

typedef struct throng_quest_mob {
    const char *name, *plural;
} throng_quest_mob;

/* Room for one camp: a region, or a part of one. */
typedef struct throng_quest_site {
    const char *place;
    throng_vec3 min, max;
    uint32_t capacity; /* Of mobs. */
} throng_quest_site;

typedef struct throng_quest_item {
    const char *name;
    uint32_t count;
} throng_quest_item;

typedef struct throng_quest {
    const char *name;
    const char *title, *text; /* With slots: see throng_quest_fill. */
    uint32_t hub;             /* Where it is handed out. */
    uint32_t ends_at;         /* Where it is turned in: another hub, for a delivery. */
    uint32_t count;           /* Of kills; 0 for a delivery. */
    uint32_t reward;
    uint32_t item_count;
    const throng_quest_item *items;
} throng_quest;

/* These belong to the zone, and are NULL past the last. Sites depend on the model. */
THRONG_API const throng_quest_hub *throng_quest_hub_at(const throng_quest_zone *zone,
                                                       uint32_t index);
THRONG_API const throng_quest_mob *throng_quest_mob_at(const throng_quest_zone *zone,
                                                       uint32_t index);
THRONG_API const throng_quest_site *throng_quest_site_at(const throng_quest_zone *zone,
                                                         uint32_t index);
THRONG_API const throng_quest *throng_quest_at(const throng_quest_zone *zone, uint32_t index);

/* What passes between a log and the board ----------------------------------------------------- */

/* A quest as one player got it. While `site` is set, it holds a claim that keeps the camp alive. */
typedef struct throng_quest_task {
    uint32_t layout; /* Of the zone that bound it. */
    uint16_t quest;
    uint16_t mob;  /* THRONG_QUEST_NONE for a delivery. */
    uint16_t site; /* THRONG_QUEST_NONE for a delivery, or once it is complete or suspended. */
    uint16_t kills;
    uint16_t place; /* The site that its text names, which stays when the claim goes. */
    uint16_t unused;
} throng_quest_task;

typedef struct throng_quest_request {
    uint32_t wanted[THRONG_QUEST_MAX_QUESTS / 32]; /* A bit for each quest. */
    uint32_t idle; /* Nonzero if the player has nothing else to do, and so takes a busy camp. */
} throng_quest_request;

/* Writes a quest's `title` or `text` with its slots filled in for this task, cut between characters
   to fit `size` bytes with the zero. */
THRONG_API void throng_quest_fill(const throng_quest_zone *zone, const throng_quest_task *task,
                                  const char *pattern, char *text, size_t size);

/* The board ----------------------------------------------------------------------------------- */

enum {
    THRONG_QUEST_EMPTY = 0,    /* No camp has been here. */
    THRONG_QUEST_OPEN = 1,     /* Quests can be bound to it. */
    THRONG_QUEST_CLOSED = 2,   /* It lasts only until its claims are gone. */
    THRONG_QUEST_DEFEATED = 3, /* The site is empty again. */
};

/* A spawn point. The game writes `visitors`, and only reads the rest. */
typedef struct throng_quest_camp {
    uint32_t state;
    uint32_t mob;
    uint32_t serial;   /* Rises when the camp goes. Remove the mobs of an earlier serial. */
    uint32_t strength; /* The population that it keeps up, which kills wear down. */
    uint32_t worn;     /* Nonzero once they have brought it to the floor. */
    uint32_t alive;
    uint32_t claims;
    uint32_t visitors; /* Players who are at the site to hunt. */
    uint32_t births;   /* Mobs for the game to spawn after the latest step. */
    float growth;      /* Towards the next birth. */
    float wear;        /* Towards the next loss of strength. */
    float seconds;     /* Since it was defeated. */
} throng_quest_camp;

/* Only the first throng_quest_board_size bytes are used, and need storing. */
typedef struct throng_quest_board {
    uint32_t version, layout;
    throng_quest_camp camps[THRONG_QUEST_MAX_SITES]; /* One for each site. */
} throng_quest_board;

THRONG_API size_t throng_quest_board_size(const throng_quest_zone *zone);
/* Call on a zeroed board to start it, and on a stored one before use. If the zone's sites or mobs
   have changed, its camps start afresh. False if a later release wrote it, or it is damaged. */
THRONG_API bool throng_quest_board_open(const throng_quest_zone *zone, throng_quest_board *board);
/* Lets time pass. Spawn each camp's `births` afterwards, marked with its site and serial. */
THRONG_API void throng_quest_board_step(const throng_quest_zone *zone, throng_quest_board *board,
                                        float seconds);
/* A mob has died. One of an earlier serial is ignored. */
THRONG_API void throng_quest_board_kill(const throng_quest_zone *zone, throng_quest_board *board,
                                        uint32_t site, uint32_t serial);
/* Binds what it can of a request, and returns how many tasks it wrote: at most
   THRONG_QUEST_MAX_TASKS. Each must be accepted by the log, or released. */
THRONG_API uint32_t throng_quest_board_assign(const throng_quest_zone *zone,
                                              throng_quest_board *board,
                                              const throng_quest_request *request,
                                              throng_quest_task *tasks);
/* Ends a task's claim, if it has one. Call it once for each. */
THRONG_API void throng_quest_board_release(const throng_quest_zone *zone, throng_quest_board *board,
                                           const throng_quest_task *task);

/* A log --------------------------------------------------------------------------------------- */

typedef struct throng_quest_log {
    uint32_t version, count;
    uint32_t done[THRONG_QUEST_MAX_QUESTS / 32]; /* A bit for each quest turned in. */
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
} throng_quest_log;

enum {
    THRONG_QUEST_HUNTING = 0,
    THRONG_QUEST_COMPLETE = 1,  /* It can be turned in. */
    THRONG_QUEST_SUSPENDED = 2, /* Its hub will bind it again, with the kills so far. */
};

THRONG_API int32_t throng_quest_task_state(const throng_quest_zone *zone,
                                           const throng_quest_task *task);

/* A log as a game keeps it. It knows its quests by id, so the zone's may be moved and removed.
   Only the first throng_quest_stored_log_size bytes need storing; the rest are zero. */
typedef struct throng_quest_stored_log {
    throng_quest_log log;
    uint32_t keys[THRONG_QUEST_MAX_QUESTS];
} throng_quest_stored_log;

typedef struct throng_quest_claims {
    uint32_t count;
    throng_quest_task tasks[THRONG_QUEST_MAX_TASKS];
} throng_quest_claims;

/* Call on a zeroed one to start it, and on a stored one before using its `log`. It takes the bytes
   of a bare log too. If the zone's sites or mobs have changed, its hunts are suspended. Tasks whose
   quest has left the zone are removed: release each of `dropped`. False if a later release wrote
   it, or it is damaged. */
THRONG_API bool throng_quest_stored_log_open(const throng_quest_zone *zone,
                                             throng_quest_stored_log *stored,
                                             throng_quest_claims *dropped);
THRONG_API size_t throng_quest_stored_log_size(const throng_quest_stored_log *stored);
/* The same for a bare log, which knows quests by index, and so suits only a zone whose quests keep
   their order. */
THRONG_API bool throng_quest_log_open(const throng_quest_zone *zone, throng_quest_log *log);
/* Turns in one complete quest that ends at this hub, and returns it for the game to pay; or NULL.
   No quest is returned twice for one log. */
THRONG_API const throng_quest *throng_quest_log_turn_in(const throng_quest_zone *zone,
                                                        throng_quest_log *log, uint32_t hub);
/* Writes what to ask the board for at this hub. False if the hub has nothing for this player. */
THRONG_API bool throng_quest_log_request(const throng_quest_zone *zone, const throng_quest_log *log,
                                         uint32_t hub, throng_quest_request *request);
/* False if the log has that quest already, is not ready for it, or is full: release the task then.
 */
THRONG_API bool throng_quest_log_accept(const throng_quest_zone *zone, throng_quest_log *log,
                                        const throng_quest_task *task);
/* Counts a kill towards one task. True if that completed it: release `claim` then. */
THRONG_API bool throng_quest_log_kill(const throng_quest_zone *zone, throng_quest_log *log,
                                      uint32_t site, uint32_t mob, throng_quest_task *claim);
/* Gives up a hunt, as a player who leaves must. True if there was one: release `claim` then. */
THRONG_API bool throng_quest_log_suspend(throng_quest_log *log, uint32_t index,
                                         throng_quest_task *claim);

#endif
