/* What the files of the keeper share. */
#pragma once

#include "cluster/keeper/keeper.h"
#include "cluster/post/cut.h"
#include "model/entities/listing.h"
#include "model/schema/convert.h"

typedef struct kept_stream {
    shard_copy copy;
    uint64_t tail;    /* As the log last gave it. */
    bool is_past_cut; /* A frame of a later tick is held back. */
} kept_stream;

/* A kick is sent until the avatar has gone. */
typedef struct pending_kick {
    throng_id avatar;
    uint64_t session, sent_us;
    char *reason;
} pending_kick;

/* How the keys of some deliveries begin: a backend's events, and the retries of faults. */
#define EVENT_KEY "event "
#define RETRY_KEY "retry "

enum { KEEPER_RETRY_US = 1000000 }; /* After the store has failed. */

typedef enum cut_phase {
    CUT_NONE,
    CUT_CATCHING_UP, /* With all that the log had when the cut began. */
    CUT_GATHERING,   /* Until every shard has reached the cut's tick. */
    CUT_CHECKING,    /* That those which have not are really silent. */
} cut_phase;

struct throng_keeper {
    const loaded_game *game;
    log_link *link;
    store *kept;
    sql_value world; /* Its name. */
    keeper_status status;
    uint64_t now_us, unix_us;
    buffer outbox;

    log_news_list news; /* Frames wait here while they may lie beyond a cut. */
    layout plan;
    uint64_t layout_number; /* Of the last frame. */
    ARRAY(kept_stream *) streams;
    cut_phase phase;
    uint64_t cut_tick, phase_us;
    uint32_t peeks_awaited;
    buffer in_flight; /* The messages of a cut that is complete. */
    uint64_t cut_us, next_cut_us, earliest_cut_us;
    uint64_t cut_wanted;
    bool just_saved;

    uint64_t stored; /* The directory's serial, as far as the store has its things. */
    uint64_t told_commits, told_us; /* What the directory was last told of the store, and when. */

    GHashTable *present; /* The session of each account whose avatar is in the world. */
    buffer joins;        /* That wait for the keeper to be ready. */
    GPtrArray *arrivals; /* Accounts that have joined, to look up. */
    uint64_t next_greeting_us;
    ARRAY(pending_kick) kicks;

    buffer reports;       /* Of faults, that are not yet stored. */
    uint64_t noted_fault; /* The newest restraint that has a row. */
    uint64_t next_report_us;
    uint32_t judged_build;
    bool faults_are_settled; /* No row waits for its verdict to be carried out. */
    uint64_t next_verdicts_us;

    uint64_t issued, sent, delivered, done; /* Sequence numbers of deliveries. */
    uint64_t progress_us;
    uint64_t next_request_us; /* When the store may next hold one that is due. */
};

/* tracking.c */
/* Takes the log's news. True if the tables now stand exactly at the cut. */
bool tracking_advance(throng_keeper *keeper);
void tracking_begin_cut(throng_keeper *keeper);
void tracking_end_cut(throng_keeper *keeper);
bool tracking_is_caught_up(const throng_keeper *keeper);
bool tracking_awaits_first_tick(const throng_keeper *keeper);
const throng_entity *tracking_directory(const throng_keeper *keeper);
void tracking_release(throng_keeper *keeper);

/* transactions.c. Every use of the store goes through these. */
/* Makes the store take this run's saves, and no other's. */
bool transaction_claim(throng_keeper *keeper);
/* The transaction fails unless the store is still this run's, and has all that it was given. */
void transaction_begin(throng_keeper *keeper, store_access access);
bool transaction_commit(throng_keeper *keeper, throng_error *error);
/* Tells the directory how far the store has come. */
void transaction_tell_log(throng_keeper *keeper);
__attribute__((format(printf, 2, 3))) void transaction_note_damage(throng_keeper *keeper,
                                                                   const char *format, ...);

/* save.c */
void save_cut(throng_keeper *keeper);

/* visitors.c */
void visitors_answer_joins(throng_keeper *keeper);
void visitors_note_change(throng_keeper *keeper, const throng_entity *avatar);
/* Sends away those of the arrivals who are banned, and gives the rest what waited for them. */
void visitors_greet(throng_keeper *keeper);
void visitors_repeat_kicks(throng_keeper *keeper);
/* These are for within a transaction. The second fills in the account whose stored avatar is, or
   holds, the delivery's entity; or returns false. */
void visitors_store_departure(throng_keeper *keeper, cursor body);
bool visitors_find_account(throng_keeper *keeper, backend_message *delivery);

/* deliveries.c. All but the first are for within a transaction. */
void deliveries_send(throng_keeper *keeper);
void deliveries_insert(throng_keeper *keeper, const char *key, const char *digest,
                       const backend_message *delivery);
/* Numbers the deliveries that wait for this account; "" for those to entities. */
void deliveries_issue(throng_keeper *keeper, const char *account);
/* How many a complete cut holds with none of them still on its way, and noting those. */
uint64_t deliveries_count_settled(const throng_keeper *keeper);
void deliveries_mark_done(throng_keeper *keeper, uint64_t tick);
/* These keep what found no recipient in the world, if that may come back with an avatar. */
void deliveries_put_back(throng_keeper *keeper, const char *id, backend_message delivery);
void deliveries_keep_stranded(throng_keeper *keeper, const char *key, cursor returned);

/* fault_rows.c */
/* Records what dying nodes have reported, and what the layout restrains. */
void fault_rows_update(throng_keeper *keeper);
/* These two are for within a transaction. The first takes a shard's record. */
void fault_rows_store(throng_keeper *keeper, cursor body);
void fault_rows_keep_undelivered(throng_keeper *keeper, const char *id,
                                 const backend_message *delivery);
/* A fault's id as the store has it. Free it with g_free. */
char *fault_rows_format_id(uint64_t id);
const fault_restraint *fault_rows_find_restraint(const throng_keeper *keeper, const char *id);

/* verdicts.c */
void verdicts_carry_out(throng_keeper *keeper);

/* requests.c. For within a transaction. */
void requests_store(throng_keeper *keeper, const char *id, backend_message request);

/* upgrade.c: rewrites saved bytes for the present schema and tick rate. */
typedef struct upgrade {
    conversion change;
    double tick_scale;
    uint32_t mail_gap;
    const loaded_game *game; /* For its areas. */
} upgrade;

/* False if its type is gone. */
bool upgrade_payload(upgrade *up, cursor payload, buffer *out);
void upgrade_family(upgrade *up, cursor family, buffer *out);
/* Writes the message, unless nothing is left of it. Hand-offs are aimed by `plan`. */
void upgrade_message(upgrade *up, const message *saved, const layout *plan, buffer *out);
