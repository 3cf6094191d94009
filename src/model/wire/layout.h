/* Which shards exist, what each covers and where it runs. The director writes it to its stream in
   the log; a frame there is a heartbeat, and now and then the whole layout after it. */
#pragma once

#include "base/address.h"
#include "base/bytes.h"
#include "model/wire/fault.h"

#include <throng/geometry.h>

enum { LAYOUT_VERSION = 2, SIGNING_KEY_BYTES = 32, LAYOUT_MAX_SHARDS = 65536 };

/* The store counts entities' ids in blocks of this many, so that no two runs share any. */
#define ID_BLOCK (UINT64_C(1) << 36)

/* Holds its low edges and not its high ones. The outermost reach to infinity. */
typedef struct rectangle {
    float min_x, min_y, max_x, max_y;
} rectangle;

#define EVERYWHERE ((rectangle){-INFINITY, -INFINITY, INFINITY, INFINITY})

static inline bool rectangle_holds(rectangle area, throng_vec3 point)
{
    return point.x >= area.min_x && point.x < area.max_x && point.y >= area.min_y &&
           point.y < area.max_y;
}

static inline rectangle rectangle_grown(rectangle area, float by)
{
    return (rectangle){.min_x = area.min_x - by,
                       .min_y = area.min_y - by,
                       .max_x = area.max_x + by,
                       .max_y = area.max_y + by};
}

static inline bool rectangle_meets(rectangle a, rectangle b)
{
    return a.min_x < b.max_x && b.min_x < a.max_x && a.min_y < b.max_y && b.min_y < a.max_y;
}

static inline bool rectangle_equal(rectangle a, rectangle b)
{
    return a.min_x == b.min_x && a.min_y == b.min_y && a.max_x == b.max_x && a.max_y == b.max_y;
}

/* Whether two different regions share a whole side. */
static inline bool rectangle_shares_side(rectangle a, rectangle b)
{
    bool same_columns = a.min_x == b.min_x && a.max_x == b.max_x;
    bool same_rows = a.min_y == b.min_y && a.max_y == b.max_y;
    return (same_columns && (a.max_y == b.min_y || b.max_y == a.min_y)) ||
           (same_rows && (a.max_x == b.min_x || b.max_x == a.min_x));
}

/* The directory shards divide among them the desks, the entities with `scope: members`, and the
   list of where entities are. Where there are none, the home shard has all that. An instance has
   a shard of its own only when it is busy. */
typedef enum shard_role { SHARD_HOME, SHARD_ZONE, SHARD_INSTANCE, SHARD_DIRECTORY } shard_role;

enum { MOST_HOLDERS = 6 };

/* A node that was given a shard in this epoch. Has no padding. */
typedef struct shard_holder {
    uint32_t node, epoch;
} shard_holder;

/* Who may have a shard's state, in case the log loses it. */
typedef struct shard_custody {
    /* Its earlier nodes, from the last that is known to have run it. Each keeps what it has for as
       long as it is listed. */
    shard_holder holders[MOST_HOLDERS];
    uint32_t holder_count;
    bool is_new;          /* It is not known to have run, so it may have no state at all. */
    uint64_t mark;        /* With which its stream was last allowed to be opened, or 0; */
    uint32_t opens_epoch; /* in this epoch; */
    uint32_t from_epoch;  /* and, unless this is 0, with what its node kept from that one. */
} shard_custody;

/* A lasting area's `instance` lies between this and ID_BLOCK, below every entity's id. This itself
   stands for all areas and instances that have no shards of their own. That zone's replicas each
   take whole ones. */
#define SHARED_AREAS (ID_BLOCK / 2)

static inline bool instance_is_lasting(throng_id instance)
{
    return instance >= SHARED_AREAS && instance < ID_BLOCK;
}

static inline bool instance_is_copy(throng_id instance)
{
    return instance && !instance_is_lasting(instance);
}

/* Zone shards with one region of one area are replicas. */
typedef struct layout_shard {
    uint32_t id; /* Never reused. */
    uint32_t epoch;
    uint32_t node; /* 0 while there is none for it. */
    shard_role role;
    bool closing; /* It hands everything away, and takes nothing. */
    bool is_full; /* An instance that is to take no newcomers. */
    rectangle region;
    throng_id instance;
    /* The ids that it may give to new entities, counted from the run's first block. */
    uint64_t id_offset, id_count;
    uint64_t former_id_offset; /* Of as many that it had before those, or 0. */
    shard_custody custody;
} layout_shard;

static inline bool layout_is_same_zone(const layout_shard *a, const layout_shard *b)
{
    return a->instance == b->instance && rectangle_equal(a->region, b->region);
}

/* Whether nothing can have been written to its stream yet. */
static inline bool layout_shard_is_unopened(const layout_shard *shard)
{
    return shard->custody.is_new && !shard->custody.mark;
}

/* How many batches a shard that has closed took from another. One from source 0 stands for the
   shard itself. They stay until every shard has seen them. */
typedef struct layout_receipt {
    uint32_t shard, source, taken;
    uint64_t revision; /* The first that held it. */
} layout_receipt;

typedef struct layout_node {
    uint32_t id;
    bool draining;
} layout_node;

typedef struct layout_mirror {
    uint32_t id;
    bool draining;
    bool silent;  /* The director has not heard from it just now, so it may be dead. */
    bool crowded; /* It has well over its share of the players, or no room for more. */
    address udp, http;
    char public_host[256]; /* As in its status. */
    bool secure;
    char region[MAX_REGION_BYTES + 1];
    uint32_t refuge, quota; /* If there is a refuge, players beyond the quota are sent there. */
    uint64_t first_spot;    /* Of its territory, or 0 if it has none. See territory.h. */
} layout_mirror;

/* Whether players may be sent there. */
static inline bool layout_mirror_is_open(const layout_mirror *mirror)
{
    return !mirror->draining && !mirror->silent;
}

typedef enum world_trouble { TROUBLE_NONE, TROUBLE_TICKS, TROUBLE_STORE } world_trouble;

/* What the active director's host tells every other host. Has no padding. */
typedef struct world_charter {
    uint8_t admin_digest[32]; /* Lets a mirror check the admin key, which it is not given. */
    uint64_t trouble;         /* A world_trouble. */
} world_charter;

enum { DIGEST_BYTES = 32 };

/* The director's word that the world is to run a release. All zeroes is none. Has no padding. */
typedef struct release_order {
    uint64_t number;             /* Higher for a later one. */
    uint8_t files[DIGEST_BYTES]; /* The release's name: the hash of its manifest. */
    uint8_t lineage[DIGEST_BYTES];
    uint8_t signature[64]; /* Of those three, and the world's name. */
} release_order;

/* Has no padding. */
typedef struct world_releases {
    release_order running;
    release_order next;     /* That every process is to load, before it takes that place. */
    release_order previous; /* What a rollback would go back to. */
    uint64_t since_us;      /* The world time of the last switch, or 0. */
    uint32_t faults_before; /* In the minutes before that. */
    uint32_t generation;    /* Of the running one's schema. */
    /* What the director's own folder held when the world last looked. */
    uint8_t folder[DIGEST_BYTES];
} world_releases;

typedef struct layout {
    uint64_t nonce;    /* Random, for each time that a world begins in a log: its incarnation. */
    uint64_t revision; /* Rises with each change. */
    uint64_t seed;
    uint32_t game_hash;
    uint32_t build; /* Of the module that every node runs; or 0 if they differ. */
    uint32_t last_shard;
    uint32_t first_directory, directories; /* Their numbers are consecutive. */
    uint64_t closed_tick;                  /* The last that any shard which has closed ran. */
    uint64_t next_id_offset;               /* No shard has had the ids from here on. */

    /* These are 0 in a world that has no store. */
    uint64_t identity;       /* Random, for as long as the world lasts. Its store has it too. */
    uint64_t run;            /* Random, for each time that the world begins in a log. */
    uint64_t basis;          /* The number of the save that it began from. */
    uint64_t basis_run;      /* The run that had the store until then. */
    uint64_t first_tick;     /* The one after that save's. */
    uint32_t first_id_block; /* Earlier runs used none after it. */
    bool is_restored;        /* It began with that save's entities, so `start` does not run. */

    uint8_t key_digest[SIGNING_KEY_BYTES]; /* Of the cluster key, which is never in the log. */
    char name[128];                        /* For messages, so it may be cut short. */

    /* These are the active director's. */
    char folder[1024];   /* Of the game. */
    char settings[1024]; /* Those given by --set, a line each. */
    world_charter charter;
    int64_t calendar_us; /* The Unix time of tick 0, had the world never been down. */

    ARRAY(layout_shard) shards;
    ARRAY(layout_node) nodes;
    ARRAY(layout_mirror) mirrors;
    ARRAY(fault_restraint) restraints; /* The oldest first. */
    ARRAY(layout_receipt) receipts;
    ARRAY(uint32_t) keepers; /* Beside the director's own. */
    world_releases releases;
} layout;

/* How every frame of the director's begins. */
typedef struct heartbeat {
    uint64_t epoch;    /* The director's. Never 0. */
    uint64_t world_us; /* See world_clock.h. */
} heartbeat;

/* A director's epoch is a counter, and then in this many bits its id. */
enum { EPOCH_ID_BITS = 20 };

/* A director's wish to have the store note its epoch. `basis` is the one that it took over from. */
typedef struct term_claim {
    uint64_t basis, epoch;
    uint64_t identity, run, saves; /* As in its layout, whose `basis` is the last. */
} term_claim;

/* False if the store has noted a director that this one knows nothing of. */
static inline bool term_claim_holds(term_claim claim, uint64_t noted)
{
    bool is_own = (claim.epoch ^ noted) % (1U << EPOCH_ID_BITS) == 0;
    return noted <= claim.basis || (is_own && noted <= claim.epoch);
}

/* With `plan` NULL, writes only the heartbeat. With `pulse` NULL, that is all zeroes. */
void layout_write(const layout *plan, const heartbeat *pulse, buffer *out);

/* Returns whether the frame held a layout, which then replaces `plan`. `pulse` may be NULL, and is
   left as it was if the frame cannot be read. */
bool layout_read(cursor in, layout *plan, heartbeat *pulse);
void layout_release(layout *plan);

/* NULL if there is none. */
layout_shard *layout_find_shard(const layout *plan, uint32_t id);
layout_node *layout_find_node(const layout *plan, uint32_t id);
layout_mirror *layout_find_mirror(const layout *plan, uint32_t id);

fault_restraint *layout_find_restraint(const layout *plan, uint64_t fault);
/* The restraint that suspends a shard for this build; with build 0, for any. */
const fault_restraint *layout_find_suspension(const layout *plan, uint32_t shard, uint32_t build);

/* Of a shard that has left the layout. */
bool layout_has_receipts(const layout *plan, uint32_t shard);
uint32_t layout_batches_taken(const layout *plan, uint32_t shard, uint32_t source);

/* The shard that has a desk; or that lists an entity, once that has left the one that made it. */
uint32_t layout_directory_of(const layout *plan, throng_id id);

static inline bool layout_has_desks(const layout *plan, const layout_shard *shard)
{
    return shard->role == (plan->directories ? SHARD_DIRECTORY : SHARD_HOME);
}

bool layout_has_keeper(const layout *plan, uint32_t id);
/* The inbox where a desk asks for what the store has. */
uint32_t layout_porter_of(const layout *plan, throng_id desk);
/* The shard that gave an id; 0 if that has closed, or has been given new ids twice since. */
uint32_t layout_maker_of(const layout *plan, throng_id id);

/* A shard's ids lie above this. */
static inline throng_id layout_id_floor(const layout *plan, const layout_shard *shard)
{
    return plan->first_id_block * ID_BLOCK + shard->id_offset;
}

/* How many of its ids a shard has left, if this was the last that it gave. */
uint64_t layout_ids_left(const layout *plan, const layout_shard *shard, throng_id last_id);

/* How many blocks after `first_id_block` this run has begun. */
static inline uint32_t layout_id_blocks(const layout *plan)
{
    return (uint32_t)((plan->next_id_offset - 1) / ID_BLOCK);
}

/* How strongly a replica claims an entity. The strongest has it, so that adding or removing one
   replica moves only its own share. */
uint64_t layout_claim(uint32_t shard, throng_id key);

/* The shard that has a lasting area or an instance, whenever that has none of its own. */
uint32_t layout_sharer_of(const layout *plan, throng_id area);
/* The shard for an entity at this place. `key` picks among replicas. */
uint32_t layout_place(const layout *plan, throng_id instance, throng_vec3 position, throng_id key);

/* Whether its frames are sorted into squares. */
static inline bool layout_has_squares(const layout_shard *shard)
{
    return shard->role == SHARD_ZONE && shard->instance != SHARED_AREAS;
}
